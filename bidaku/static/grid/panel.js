/** The Design page's panel of words and items: what its cells, buttons and menus do. */

import { addStep } from "../design/undo.js";
import { byId } from "../run/dom.js";
import { listenToIpaKeys } from "./ipa-keyboard.js";
import { listenToKeys } from "./keys.js";
import { hear, load, open, panel, say, send, showFlaw, showKeyboard, view } from "./list.js";
import { record } from "./recorder.js";
import { HEADER, HEAR } from "./view.js";

const TYPING_MS = 300;
const { at, grid } = view;
/** @type {{ field: HTMLTextAreaElement, timer: number } | undefined} Typed, but not yet sent. */
let typing;
/** The cell's text when the cursor came to it, for Escape. */
let entered = "";
/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/** @param {Error} error */
const complain = (error) => say(error.message, "problem");

/** @param {import("./rows.js").Splice | undefined} splice */
function saveRows(splice, typed = "") {
  view.draw();
  if (!splice) return;
  const [old, fresh] = [splice.old, splice.new].map((rows) => JSON.stringify(rows));
  saving = send("rows", { row: String(splice.row), old, new: fresh }).catch((error) =>
    say(`${typed ? `“${typed}” was not` : "Not"} saved. ${error.message}`, "problem"),
  );
}

function commit() {
  const { field, timer } = typing ?? {};
  typing = undefined;
  clearTimeout(timer);
  delete panel.dataset.unsaved;
  const place = field && view.placeOf(field);
  if (!(field && place)) return;
  if (place.row !== HEADER) {
    return saveRows(view.rows.set(place.row, place.column, field.value), field.value);
  }
  const { columns } = view.rows;
  const [column, name] = [columns[place.column], columnName(field.value)];
  field.value = name;
  if (name === column) return;
  columns[place.column] = name;
  saving = send("rename-column", { column, name }).catch(complain);
}

/** @param {string} heading */
function columnName(heading) {
  return heading.normalize("NFC").trim().toLowerCase().split(/\s+/).join("_");
}

/** @param {Promise<unknown>} work Nothing can be typed until the cells have their new places. */
async function waitFor(work) {
  grid.classList.add("waiting");
  const isDone = await work.then(() => true, complain);
  grid.classList.remove("waiting");
  return isDone;
}

/**
 * Send a change that moves cells about.
 * @param {string} command
 * @param {Record<string, string>} [fields]
 */
function reshape(command, fields) {
  return waitFor(send(command, fields));
}

/** @param {string} id Which of a dialog's buttons is pressed? */
async function answerOf(id) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue;
}

/** @param {string} label */
async function nameFor(label) {
  const input = /** @type {HTMLInputElement} */ (byId("grid-name").querySelector("input"));
  byId("grid-name-label").textContent = label;
  input.value = "";
  return (await answerOf("grid-name")) && input.value;
}

/** @param {string} text */
async function paste(text) {
  const [first, ...others] = text.trimEnd().split(/\r\n?|\n/);
  const names = first.split("\t").map(columnName);
  const isNamed = names.length > 1 && names.every((name) => view.rows.columns.includes(name));
  const row = Math.max(view.selection[0], 0);
  let header = isNamed || at.row === HEADER ? "yes" : "no";
  if (header === "no" && others.length && !view.rows.storedIndex(row)) {
    const shown = /** @type {HTMLElement} */ (byId("grid-header").querySelector(".pasted"));
    shown.textContent = first.replaceAll("\t", "  |  ").slice(0, 200);
    header = await answerOf("grid-header");
  }
  if (!header) return;
  const place = { row: String(view.rows.storedIndex(row)), column: String(Math.max(at.column, 0)) };
  // A blank row in the middle of the list takes the pasted rows in, and the others move down.
  const inserts = view.rows.all[row].isStored ? "" : "yes";
  await reshape("paste", { text, header, inserts, ...place });
}

/**
 * @param {string} command
 * @param {Record<string, string>} [fields]
 */
async function begin(command, fields) {
  if (await reshape(command, fields)) view.moveTo(0, 0);
}

function describeRow() {
  const { cells, isRecorded = false } = view.rows.all[at.row];
  return {
    title: `Record row ${at.row + 1}`,
    text: cells[view.rows.columns.indexOf(open.listing?.form ?? "")] ?? cells[0],
    isRecorded,
    isLast: !view.rows.all[at.row + 1]?.isStored,
    replacesVoice: Boolean(open.listing?.replaces_voice),
  };
}

/** @type {Record<string, (button?: HTMLButtonElement) => unknown>} */
const commands = {
  open(button) {
    open.list = button?.value ?? "";
    say("");
    view.moveTo(0, 0, { focus: false });
    grid.scrollTo(0, 0);
    waitFor(load());
  },
  "new-list": () => begin("new-list"),
  "own-words": () => begin("own-words"),
  "own-syllables": () => begin("own-syllables"),
  "remove-list": () => reshape("remove-list"),
  async "second-list"() {
    const name = await nameFor("Name of the new list");
    if (name) await begin("new-list", { name });
  },
  "insert-row"() {
    if (!view.rows.canGrow) return;
    view.rows.insertBlank(view.selection[0]);
    view.moveTo(view.selection[0], 0);
  },
  "remove-rows"() {
    if (!view.rows.canGrow || at.row === HEADER) return;
    const [first, last] = view.selection;
    saveRows(view.rows.remove(first, last));
    view.moveTo(first, at.column);
  },
  async "add-column"() {
    const name = await nameFor("Name of the new column");
    if (name && (await reshape("add-column", { name }))) view.moveTo(0, Infinity);
  },
  "remove-column": () =>
    reshape("remove-column", { column: view.rows.columns[Math.max(at.column, 0)] }),
  keyboard: () => showKeyboard(Boolean(byId("ipa-keys").hidden)),
  "to-keyboard"() {
    showKeyboard(view.rows.canGrow);
    /** @type {HTMLElement} */ (byId("ipa-keys").querySelector("[tabindex='0']")).focus();
  },
  "next-flaw"() {
    const { all, columns } = view.rows;
    const later = all.findIndex((row, index) => row.flaws && index > at.row);
    const row = later < 0 ? all.findIndex((each) => each.flaws) : later;
    view.moveTo(row, Math.max(0, ...[...(all[row].flaws ?? [])].map(([x]) => columns.indexOf(x))));
  },
  async hear() {
    await saving;
    if (view.rows.all[at.row]?.isStored) await hear().then(() => say(""), complain);
  },
  async record() {
    if (!view.rows.all[at.row]?.isStored) return;
    // Closing the dialog gives the focus back to the row at which it was opened.
    let { row } = at;
    await record({
      describe: describeRow,
      async save(wav) {
        await send("record", { wav, row: String(view.rows.storedIndex(row)) });
        view.rows.all[row].isRecorded = true;
      },
      hear,
      next: () => view.moveTo(++row, at.column, { focus: false }),
    });
    view.moveTo(row, at.column);
  },
};

listenToKeys(view, {
  commit,
  run: (name) => commands[name](),
  revert() {
    const field = view.control;
    if (field instanceof HTMLTextAreaElement) {
      clearTimeout(typing?.timer);
      [field.value, typing] = [entered, { field, timer: 0 }];
      commit();
    }
    view.moveTo(at.row, at.column);
  },
});
listenToIpaKeys(byId("ipa-keys"), view);

grid.addEventListener("beforeinput", (event) => {
  if (grid.matches(".waiting")) event.preventDefault();
});

grid.addEventListener("input", ({ target: field }) => {
  if (!(field instanceof HTMLTextAreaElement)) return;
  clearTimeout(typing?.timer);
  // Half a name must not rename a column, nor a cell that is being retyped remove its row.
  const canWait = at.row === HEADER || !field.value.trim();
  typing = { field, timer: canWait ? 0 : setTimeout(commit, TYPING_MS) };
  panel.dataset.unsaved = "";
});

grid.addEventListener("focusout", commit);

grid.addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  // What is not yet saved is the cell's own to undo.
  if (typing || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  byId(key === "y" || event.shiftKey ? "redo" : "undo").click();
});

grid.addEventListener("focusin", ({ target }) => {
  const place = view.placeOf(target);
  if (place && (place.row !== at.row || place.column !== at.column)) {
    view.moveTo(place.row, place.column, { focus: false });
  }
  entered = target instanceof HTMLTextAreaElement ? target.value : "";
  showFlaw();
});

grid.addEventListener("mousedown", (event) => {
  const place = view.placeOf(event.target);
  const isNumber = event.target instanceof HTMLSpanElement;
  if (!place || place.row === HEADER) return;
  if (!(isNumber || (event.shiftKey && place.row !== at.row))) {
    at.anchor = at.row;
    return view.draw();
  }
  event.preventDefault();
  commit();
  view.moveTo(place.row, place.column, { extend: event.shiftKey });
});

grid.addEventListener("copy", (event) => {
  const [first, last] = view.selection;
  if (first === last) return;
  event.clipboardData?.setData("text/plain", view.rows.copied(first, last));
  event.preventDefault();
});

grid.addEventListener("paste", (event) => {
  const copied = event.clipboardData?.getData("text/plain") ?? "";
  // A language's words are often written in a line, with commas between them.
  const text = open.listing?.kind === "forms" ? copied.replace(/, */g, "\n") : copied;
  if (!(view.rows.canGrow && /[\t\r\n]/.test(text))) return;
  event.preventDefault();
  commit();
  paste(text);
});

panel.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button");
  if (!button) return;
  const place = view.placeOf(button);
  if (place) view.moveTo(place.row, place.column);
  const name = place ? (place.column === HEAR ? "hear" : "record") : button.dataset.do;
  if (name) commands[name](button);
});

panel.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement)) return;
  const { factor, roleOf: role } = target.dataset;
  if (role) reshape("role", { role, column: target.value });
  if (factor) {
    open.levels = JSON.stringify({ ...JSON.parse(open.levels), [factor]: target.value });
    waitFor(load());
  }
});

addEventListener("pagehide", commit);

async function loadIfShown() {
  commit();
  if (!panel.closest("[hidden]")) await load();
}

for (const name of ["study-replaced", "section-opened"]) {
  document.addEventListener(name, loadIfShown);
}

const address = new URLSearchParams(location.search);
const [before, after] = [address.get("before"), address.get("after")];
if (before && after) {
  // “Use this list” is on another page, and can be undone here.
  addStep({ before, after, said: "Use this list" });
  history.replaceState(history.state, "", "?open=words");
}

loadIfShown().then(() => {
  const column = view.rows.columns.indexOf(address.get("column") ?? "");
  if (address.has("row")) view.moveTo(Number(address.get("row")) - 1 || 0, Math.max(column, 0));
});
