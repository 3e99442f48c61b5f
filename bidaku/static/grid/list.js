/** The list that is open: fetching it, saving its edits, and playing its rows. */

import { save } from "../design/workbench.js";
import { byId } from "../run/dom.js";
import { Rows } from "./rows.js";
import { GridView } from "./view.js";

/**
 * @typedef {object} Listing
 * @property {string} head The controls above the grid.
 * @property {string} list
 * @property {string} title
 * @property {string} kind
 * @property {string[]} columns
 * @property {string[][]} rows
 * @property {string} form The column with the IPA.
 * @property {boolean} replaces_voice Whether a recording would replace a synthesised voice.
 *
 * @typedef {object} Marks
 * @property {[number, string, string][]} flaws
 * @property {Record<number, [string, string]>} pictures
 * @property {number[]} recorded
 */

export const panel = byId("grid-panel");
export const view = new GridView(byId("grid"));
const address = new URLSearchParams(location.search);
const player = new Audio();
export const open = {
  list: address.get("list") ?? "",
  levels: address.get("levels") ?? "{}",
  /** @type {Listing | undefined} */
  listing: undefined,
};
let unsaved = 0;
/** Counts edits and fetches, so that a reply which one has overtaken is dropped. */
let turn = 0;

/** @param {string} text */
export function say(text, kind = "next") {
  const textContent = text.replaceAll("`", "");
  Object.assign(byId("grid-said"), { textContent, className: textContent && `notice ${kind}` });
}

/**
 * @param {string} path
 * @param {Record<string, string>} [more]
 */
async function fetched(path, more = {}) {
  const query = new URLSearchParams({ list: open.list, levels: open.levels, ...more });
  const headers = { Accept: "application/json" };
  const reply = await fetch(`${panel.dataset.url}${path}?${query}`, { headers }).catch(() => null);
  if (reply?.ok && !reply.redirected) return reply;
  const { error } = (await reply?.json().catch(() => null)) ?? {};
  throw new Error(error ?? "The list cannot be fetched. Check that you are online and logged in.");
}

/** Show the list as the server has it, unless more edits are on their way. */
export async function load() {
  const own = ++turn;
  if (unsaved) return;
  panel.setAttribute("aria-busy", "true");
  try {
    /** @type {Listing} */
    const listing = await (await fetched("")).json();
    if (own !== turn) return;
    show(listing);
    // Trying every file can take a while, and typing does not wait for it.
    loadMarks(own, listing.rows.length > 0);
  } catch (error) {
    finish(own, error);
  }
}

/**
 * @param {number} own
 * @param {boolean} hasRows
 */
async function loadMarks(own, hasRows) {
  try {
    const none = { flaws: [], pictures: {}, recorded: [] };
    const marks = hasRows ? await (await fetched("/marks")).json() : none;
    if (own === turn) mark(marks);
    finish(own);
  } catch (error) {
    finish(own, error);
  }
}

/**
 * @param {number} own
 * @param {unknown} [error]
 */
function finish(own, error) {
  if (own !== turn) return;
  if (error instanceof Error) say(error.message, "problem");
  panel.removeAttribute("aria-busy");
}

/** @param {Listing} listing */
function show(listing) {
  const before = open.listing;
  [open.list, open.listing] = [listing.list, listing];
  const head = byId("grid-head");
  const focused = head.contains(document.activeElement) && document.activeElement?.id;
  if (listing.head !== before?.head) head.innerHTML = listing.head;
  if (focused) document.getElementById(focused)?.focus();
  const hasColumns = ["rows", "file"].includes(listing.kind);
  const hasRows = hasColumns || listing.kind === "forms";
  byId("grid-body").hidden = !(listing.columns.length && (hasRows || listing.rows.length));
  for (const tool of panel.querySelectorAll("[data-needs]")) {
    tool.toggleAttribute("hidden", !(tool.matches("[data-needs=rows]") ? hasRows : hasColumns));
  }
  if (!hasRows) showKeyboard(false);
  view.grid.setAttribute("aria-label", listing.title);
  const isAlike = hasRows === view.rows.canGrow && hasColumns === view.canRename;
  // What is being typed is about to be saved, and the list is fetched again after that.
  if ("unsaved" in panel.dataset && listing.list === before?.list) return;
  if (!(isAlike && view.rows.equals(listing.columns, listing.rows))) {
    view.show(new Rows(listing.columns, listing.rows, hasRows), hasColumns);
  }
}

/** @param {boolean} isShown */
export function showKeyboard(isShown) {
  byId("ipa-keys").hidden = !isShown;
  panel.querySelector("[data-do=keyboard]")?.setAttribute("aria-expanded", String(isShown));
}

/** @param {Marks} marks */
function mark({ flaws, pictures, recorded }) {
  const [rows, withRecording] = [view.rows.stored, new Set(recorded)];
  for (const row of view.rows.all) Object.assign(row, { flaws: undefined, picture: undefined });
  rows.forEach((row, index) => {
    const [file, hash] = pictures[index] ?? [];
    if (file) row.picture = `${panel.dataset.url}/picture?${new URLSearchParams({ file, hash })}`;
    row.isRecorded = withRecording.has(index);
  });
  for (const [index, column, message] of flaws) {
    if (rows[index]) rows[index].flaws = (rows[index].flaws ?? new Map()).set(column, message);
  }
  view.grid.classList.toggle("pictured", Object.keys(pictures).length > 0);
  const count = rows.filter((row) => row.flaws).length;
  const textContent = `Go to problem (${count.toLocaleString("en")} row${count > 1 ? "s" : ""})`;
  Object.assign(panel.querySelector("[data-do=next-flaw]") ?? {}, { hidden: !count, textContent });
  view.draw();
  showFlaw();
}

/** Say what is wrong with the row that the cursor is in. */
export function showFlaw() {
  const messages = [...(view.rows.all[view.at.row]?.flaws?.values() ?? [])];
  const textContent = `Row ${view.at.row + 1}: ${messages.join(" ").replaceAll("`", "")}`;
  Object.assign(byId("grid-flaw"), { hidden: !messages.length, textContent });
}

/**
 * Save one change, and then show the list as it has become. It rejects if that is refused.
 * @param {string} command
 * @param {Record<string, string>} [fields]
 */
export async function send(command, fields = {}) {
  // A refusal that comes while this waits its turn has not been read yet, and must stay.
  const complaint = byId("grid-said").matches(".problem") && byId("grid-said").textContent;
  unsaved++;
  turn++;
  panel.setAttribute("aria-busy", "true");
  try {
    const asked = { do: command, list: open.list, levels: open.levels, ...fields };
    const reply = await save(panel.dataset.url ?? "", asked);
    open.list = reply.list || open.list;
    if (reply.note || byId("grid-said").textContent === complaint) say(reply.note);
  } finally {
    unsaved--;
    await load();
  }
}

/** Play the row that the cursor is in: the recording in its cell, or else the row's own sound. */
export async function hear() {
  const row = String(view.rows.storedIndex(view.at.row));
  const column = view.rows.columns[view.at.column] ?? "";
  const sound = await (await fetched("/sound", { row, column })).blob();
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(sound);
  // Another row's sound may interrupt this one, which is not an error.
  await player.play().catch(() => {});
}
