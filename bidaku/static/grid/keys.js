/** The grid's keyboard, as in a spreadsheet. */

import { HEADER } from "./view.js";

/**
 * @typedef {object} Actions
 * @property {() => void} commit Save what is typed at the cursor.
 * @property {() => void} revert
 * @property {(name: string) => void} run
 */

/**
 * @param {import("./view.js").GridView} view
 * @param {Actions} actions
 */
export function listenToKeys(view, actions) {
  let isLeaving = false;
  view.grid.addEventListener("keydown", (event) => {
    if (event.isComposing || ["Shift", "Control", "Alt", "Meta"].includes(event.key)) return;
    const mayLeave = isLeaving;
    isLeaving = event.key === "Escape";
    if (event.key === "Tab" && mayLeave) return;
    const field = event.target instanceof HTMLTextAreaElement ? event.target : null;
    const command = commandOf(event);
    const move = command ? undefined : moveOf(event, field, view);
    if (command || move) {
      actions.commit();
      if (command) actions.run(command);
      const extend = event.shiftKey && !["Tab", "Enter"].includes(event.key);
      if (move) view.moveTo(move[0], move[1], { extend });
    } else if (event.key === "Escape") {
      actions.revert();
    } else if (field && event.key === "F2") {
      field.setSelectionRange(field.value.length, field.value.length);
    } else if (field && event.key === "Enter") {
      if (!field.readOnly && view.at.row !== HEADER) typeInto(field, "\n");
    } else if (["Delete", "Backspace"].includes(event.key) && view.at.anchor !== view.at.row) {
      actions.run("remove-rows");
    } else {
      return;
    }
    event.preventDefault();
  });
}

/**
 * @param {HTMLTextAreaElement} field
 * @param {string} text
 */
export function typeInto(field, text) {
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {KeyboardEvent} event */
function commandOf({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  if (key === "Enter" && (ctrlKey || metaKey)) return shiftKey ? "record" : "hear";
  if (!altKey || ctrlKey) return undefined;
  return { Insert: "insert-row", Delete: "remove-rows", KeyI: "to-keyboard" }[code];
}

/**
 * Where a key takes the cursor. Inside a text, the arrows first move through it.
 * @param {KeyboardEvent} event
 * @param {HTMLTextAreaElement | null} field
 * @param {import("./view.js").GridView} view
 * @returns {number[] | undefined}
 */
function moveOf({ key, shiftKey, altKey, ctrlKey, metaKey }, field, view) {
  const { row, column } = view.at;
  const [lastRow, lastColumn] = [view.rows.all.length - 1, view.rows.columns.length - 1];
  const { value = "", selectionStart: start = 0, selectionEnd: end = 0 } = field ?? {};
  const isWhole = start === 0 && end === value.length;
  const step = shiftKey ? -1 : 1;
  if (altKey) return undefined;
  if (ctrlKey || metaKey) {
    const filled = lastRow - Number(view.rows.canGrow);
    const ends = { Home: [0, 0], End: [filled, lastColumn] };
    return { ...ends, ArrowUp: [0, column], ArrowDown: [filled, column] }[key];
  }
  switch (key) {
    case "Enter":
      return field ? [row + step, column] : undefined;
    case "Tab": {
      const next = column + step;
      if (next <= lastColumn && (next >= 0 || step > 0)) return [row, Math.max(next, 0)];
      // The blank row at the end is followed by another once something is typed in it.
      const isAtEnd = step > 0 ? row === lastRow && !(value && view.rows.canGrow) : row <= 0;
      return isAtEnd ? undefined : [row + step, step > 0 ? 0 : lastColumn];
    }
    case "ArrowUp":
      return isWhole || !value.slice(0, start).includes("\n") ? [row - 1, column] : undefined;
    case "ArrowDown":
      return isWhole || !value.slice(end).includes("\n") ? [row + 1, column] : undefined;
    case "ArrowLeft":
      return !shiftKey && (isWhole || end === 0) ? [row, column - 1] : undefined;
    case "ArrowRight":
      return !shiftKey && (isWhole || start === value.length) ? [row, column + 1] : undefined;
    case "PageUp":
      return [Math.max(row - view.rowsInView, 0), column];
    case "PageDown":
      return [row + view.rowsInView, column];
    default:
      return undefined;
  }
}
