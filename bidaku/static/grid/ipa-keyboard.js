/** The IPA keyboard. It types at the grid's cursor, and is one stop for the Tab key. */

import { typeInto } from "./keys.js";

/**
 * @param {HTMLElement} keyboard
 * @param {import("./view.js").GridView} view
 */
export function listenToIpaKeys(keyboard, view) {
  const keys = [...keyboard.querySelectorAll("button")];
  const groups = [...keyboard.querySelectorAll("[role=group]")];
  // A click leaves the caret where it is.
  keyboard.addEventListener("mousedown", (event) => event.preventDefault());
  keyboard.addEventListener("click", ({ target, detail }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    if (view.at.column < 0) view.moveTo(view.at.row, 0, { focus: false });
    const field = view.control;
    if (!(field instanceof HTMLTextAreaElement)) return;
    typeInto(field, target.value);
    if (detail) field.focus({ preventScroll: true });
  });
  keyboard.addEventListener("keydown", (event) => {
    const index = keys.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const group = groups.findIndex((each) => each.contains(keys[index]));
    const next = {
      ArrowLeft: keys[index - 1],
      ArrowRight: keys[index + 1],
      ArrowUp: groups[group - 1]?.querySelector("button"),
      ArrowDown: groups[group + 1]?.querySelector("button"),
    }[event.key];
    if (next) {
      [keys[index].tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    } else if (event.key === "Escape" || (event.altKey && event.code === "KeyI")) {
      view.control?.focus();
    } else {
      return;
    }
    event.preventDefault();
  });
}
