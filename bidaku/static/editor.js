/** The study editor: line numbers, going to an error, and guarding what has not been saved. */

/** Where the page was scrolled to and what was unfolded, so that saving does not lose them. */
const PLACE = "bidaku-editor-place";

/**
 * The text area is as tall as its text, so its line numbers never need to scroll.
 * @param {HTMLElement} editor
 * @param {HTMLTextAreaElement} area
 */
function numberLines(editor, area) {
  const gutter = Object.assign(document.createElement("div"), { className: "gutter" });
  gutter.setAttribute("aria-hidden", "true");
  editor.prepend(gutter);
  const renumber = () => {
    area.rows = area.value.split("\n").length + 1;
    while (gutter.children.length > area.rows) gutter.lastChild?.remove();
    while (gutter.children.length < area.rows) gutter.append(document.createElement("div"));
  };
  renumber();
  area.addEventListener("input", renumber);

  const line = Number(editor.dataset.line);
  const marked = gutter.children[line - 1];
  if (!marked) return;
  marked.className = "marked";
  const start = area.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area.setSelectionRange(start, start);
  area.focus({ preventScroll: true });
  marked.scrollIntoView({ block: "center" });
}

const editor = document.querySelector(".code-editor");
const area = editor?.querySelector("textarea");
if (editor instanceof HTMLElement && area) numberLines(editor, area);

/** @type {{ page?: string, top?: number, open?: string[] }} */
const place = JSON.parse(sessionStorage.getItem(PLACE) ?? "{}");
sessionStorage.removeItem(PLACE);
if (place.page === location.pathname && !document.querySelector(".phase[data-added]")) {
  for (const id of place.open ?? []) document.getElementById(id)?.setAttribute("open", "");
  if (!editor?.querySelector(".marked")) scrollTo({ top: place.top ?? 0 });
}

const next =
  document.querySelector(".settings [aria-invalid]") ??
  document.querySelector("[data-added] input, [data-added] + .field input");
if (next instanceof HTMLElement) {
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "center" });
}

/**
 * Leaving the page for an error would lose what was typed, so first see that it can be saved.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function saveIfPossible(form, button) {
  form.inert = true;
  const reply = await fetch(form.dataset.editor ?? "").catch(() => null);
  const html = reply?.ok && !reply.redirected ? await reply.text() : "";
  const token = new DOMParser()
    .parseFromString(html, "text/html")
    .querySelector("[name=csrf_token]");
  if (!token) {
    form.inert = false;
    return alert(
      "Not saved: you are offline or logged out. Keep this page open, log in from another tab " +
        "if need be, and save again.",
    );
  }
  form.querySelector("[name=csrf_token]")?.replaceWith(token);
  if (button instanceof HTMLButtonElement && button.name) {
    const { name, value } = button;
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  delete form.dataset.unsaved;
  const open = [...form.querySelectorAll("details[id][open]")].map(({ id }) => id);
  sessionStorage.setItem(PLACE, JSON.stringify({ page: location.pathname, top: scrollY, open }));
  form.submit();
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form instanceof HTMLFormElement && form.dataset.editor) {
    event.preventDefault();
    saveIfPossible(form, submitter);
  }
});

document.querySelector("[data-editor]")?.addEventListener("input", ({ currentTarget }) => {
  if (currentTarget instanceof HTMLElement) currentTarget.dataset.unsaved = "";
});

addEventListener("pageshow", () => document.querySelector("[inert]")?.removeAttribute("inert"));

addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-unsaved]")) event.preventDefault();
});
