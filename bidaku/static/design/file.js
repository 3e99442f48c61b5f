/** The study's files as text: line numbers, saving as they are typed, and the mistakes' lines. */

import { byId, heed, morph, parse } from "./dom.js";
import { isIdle, known, send } from "./outbox.js";
import "./workbench.js";

const TYPING_MS = 600;

const form = byId("files");
const area = /** @type {HTMLTextAreaElement} */ (byId("file-1"));
const gutter = byId("gutter");
/** @type {WeakSet<Element>} */
const refused = new WeakSet();
let latest = new AbortController();

/** The text area is as tall as its text, so its line numbers never need to scroll. */
function numberLines() {
  area.rows = area.value.split("\n").length + 1;
  while (gutter.children.length > area.rows) gutter.lastChild?.remove();
  while (gutter.children.length < area.rows) gutter.append(document.createElement("div"));
  const lines = [...document.querySelectorAll("[data-line]")].map((x) =>
    x.getAttribute("data-line"),
  );
  for (const [index, number] of [...gutter.children].entries()) {
    number.classList.toggle("marked", lines.includes(String(index + 1)));
  }
}

/** @param {number} line */
function goToLine(line) {
  const start = area.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area.setSelectionRange(start, start);
  area.focus({ preventScroll: true });
  gutter.children[line - 1]?.scrollIntoView({ block: "center" });
}

async function redraw() {
  latest.abort();
  latest = new AbortController();
  const reply = await fetch(location.pathname, { signal: latest.signal }).catch(() => undefined);
  const html = reply?.ok && !reply.redirected && (await reply.text().catch(() => ""));
  if (!html || !isIdle()) return;
  const fresh = parse(html);
  const { selectionStart, selectionEnd } = area;
  for (const id of ["file-mistakes", "other-files", "file-1"]) {
    const part = /** @type {HTMLElement} */ (fresh.getElementById(id));
    morph(byId(id), part, (field) => refused.has(field));
  }
  if (document.activeElement === area && area.selectionEnd !== selectionEnd) {
    area.setSelectionRange(selectionStart, selectionEnd);
  }
  known.base = known.state = fresh.getElementById("saving")?.dataset.state ?? "";
  numberLines();
  form.removeAttribute("aria-busy");
}

form.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement)) return;
  const { name, value } = target;
  /** @type {[string, string][]} */
  const fields = [[name, value]];
  refused.delete(target);
  send({ url: location.pathname, fields, key: name, typed: value }, TYPING_MS).catch(
    (error) => error.cause || refused.add(target),
  );
  numberLines();
});
document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-line]");
  if (button) goToLine(Number(button.getAttribute("data-line")));
});
heed("edit-made", () => {
  latest.abort();
  form.setAttribute("aria-busy", "true");
});
// After the edit's own handlers, which say whether its text is to stay.
heed("edits-done", () => setTimeout(redraw));
heed("changed-elsewhere", redraw);

numberLines();
const line =
  new URLSearchParams(location.search).get("line") ??
  document.querySelector("[data-line]")?.getAttribute("data-line");
if (line) goToLine(Number(line));
