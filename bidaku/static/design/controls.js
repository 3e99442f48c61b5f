/** Saving each control as it is changed, and the buttons that mend problems. */

import { byId, heed, takesText } from "./dom.js";
import { send } from "./outbox.js";

const TYPING_MS = 200;

const { controls = "", fix = "" } = byId("design").dataset;
/** @type {WeakSet<Element>} Fields with text that the server does not have. */
const uncommitted = new WeakSet();

/** @param {Element} field */
export function isUncommitted(field) {
  return uncommitted.has(field);
}

/**
 * @param {HTMLFormElement} form
 * @param {[string, string][]} fields
 * @returns {[string, string][]}
 */
function about({ dataset: { open = "", phase = "" } }, fields) {
  return [["open", open], ["phase", phase], ...fields];
}

/**
 * @param {EventTarget | null} field
 * @param {boolean} isFinished
 */
function saveControl(field, isFinished) {
  const isField = takesText(field) || field instanceof HTMLInputElement;
  if (!(isField || field instanceof HTMLSelectElement)) return;
  const { form, name } = field;
  if (form?.id !== "controls" || !name) return;
  if (takesText(field)) {
    const waits = field.dataset.when === "change";
    if (waits && !isFinished) return void uncommitted.add(field);
    // It was saved as it was typed, or when Enter was pressed.
    if (isFinished && !(waits && uncommitted.has(field))) return;
  } else if (!isFinished) return;
  uncommitted.delete(field);
  const values = new FormData(form).getAll(name).map(String);
  const fields = about(
    form,
    (values.length ? values : [""]).map((value) => [name, value]),
  );
  const key = isFinished ? undefined : `${form.dataset.open} ${name}`;
  const edit = { url: controls, fields, key, typed: values.join("\n"), kind: "control" };
  send(edit, isFinished ? 0 : TYPING_MS).catch((error) => {
    if (takesText(field) && !error.cause) uncommitted.add(field);
  });
}

/** A name is saved only when it is finished, which leaving the page must count as. */
function finishTyping() {
  const field = document.activeElement;
  if (field instanceof HTMLElement && field.dataset.when && uncommitted.has(field)) {
    saveControl(field, true);
  }
}

document.addEventListener("input", ({ target }) => saveControl(target, false));
document.addEventListener("change", ({ target }) => saveControl(target, true));
heed("page-leaving", finishTyping);
addEventListener("pagehide", finishTyping);

document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (event.key !== "Enter" || event.isComposing || event.defaultPrevented) return;
  if (!(field instanceof HTMLInputElement) || field.form?.id !== "controls") return;
  // It would press the form's first button.
  event.preventDefault();
  finishTyping();
});

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("button");
  if (!button || event.defaultPrevented) return;
  const { form, name, value } = button;
  /** @type {import("./outbox.js").Edit | undefined} */
  let edit;
  if (name === "do" && form?.id === "controls") {
    edit = { url: controls, fields: about(form, [[name, value]]) };
  } else if (name === "fix") edit = { url: fix, fields: [[name, value]] };
  if (!edit) return;
  event.preventDefault();
  // The second half of a double click would act on a study that has changed under it.
  if (event.detail <= 1) send(edit).catch(() => {});
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.matches("#controls, .accept")) return;
  event.preventDefault();
  if (form.id === "controls") return;
  const fields = /** @type {[string, string][]} */ ([...new FormData(form)]);
  send({ url: fix, fields }).catch(() => {});
});
