/** The participant's screen and an example participant's trials. See run/preview/player.js. */

import { announce, byId, morph, parse } from "./dom.js";
import { known } from "./outbox.js";

/**
 * @typedef {import("../run/preview/player.js").Trial & {heard?: string}} Trial
 * @typedef {{open: string, group: string}} Place
 */

const pane = byId("example");
const frame = /** @type {HTMLIFrameElement} */ (byId("screen"));
/** @type {{trials: Trial[], note: string, wording: string, marks: string}} */
let example = { trials: [], note: "", wording: "", marks: "" };
let place = { open: "", group: "" };
let [person, first, chosen] = [0, 0, 0];
let [isReady, isPlaying] = [false, false];
let latest = new AbortController();
let shown = "";
/** @type {Map<string, string>} */
const addresses = new Map();

/** @param {Place} wanted */
export async function showTrials({ open, group }) {
  if (!pane) return;
  if (open !== place.open) [first, chosen] = [0, 0];
  place = { open, group };
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  const query = new URLSearchParams({ ...place, person: String(person), first: String(first) });
  pane.setAttribute("aria-busy", "true");
  try {
    const reply = await fetch(`${pane.dataset.trials}?${query}`, { signal });
    const { html, ...fresh } = await reply.json();
    if (reply.status === 503)
      return void setTimeout(() => signal.aborted || showTrials(place), 500);
    if (!reply.ok) throw new Error(fresh.error);
    morph(byId("trials"), parse(html).body.children[0]);
    if (fresh.wording !== example.wording && fresh.wording) loadFrame();
    fresh.trials.forEach(keepPictures);
    example = { ...fresh, wording: fresh.wording || example.wording };
    chosen = Math.max(Math.min(chosen, example.trials.length - 1), 0);
    // Only a change to the study stops the play.
    const now = JSON.stringify([open, group, person, first, example.marks]);
    if (now !== shown || !isPlaying) order(false);
    shown = now;
    markRow();
  } catch {
    if (signal.aborted) return;
    example = { ...example, trials: [], note: "The trials could not be fetched." };
    order(false);
  }
  pane.removeAttribute("aria-busy");
}

/**
 * A picture's address has the study's state in it. The first one stays good, and is loaded already.
 * @param {Trial & {pictures?: string[]}} trial
 */
function keepPictures({ images, pictures = [] }) {
  for (const [index, picture] of pictures.entries()) {
    images[index] = addresses.get(picture) ?? images[index];
    addresses.set(picture, images[index]);
  }
}

function loadFrame() {
  isReady = false;
  // Setting `src` would add a step to the Back button's history.
  frame.contentWindow?.location.replace(`${pane.dataset.screen}?group=${place.group}`);
}

/** @param {boolean} plays */
function order(plays) {
  const { trials, note, marks } = example;
  isPlaying = plays;
  byId("play").textContent = plays ? "Stop" : "Play";
  byId("play").setAttribute("aria-disabled", String(!trials[0]?.task));
  Object.assign(byId("screen-note"), { hidden: !note }).textContent = note;
  pane.toggleAttribute("data-playing", plays);
  frame.tabIndex = plays ? 0 : -1;
  const message = { trials: trials.slice(chosen), plays, marks, csrf: known.csrf };
  if (isReady) frame.contentWindow?.postMessage(message, location.origin);
  if (plays) frame.focus();
}

function markRow() {
  const textContent = example.trials[chosen]?.heard ?? "";
  Object.assign(byId("heard"), { hidden: !textContent, textContent });
  for (const [index, row] of [...pane.querySelectorAll("tbody tr")].entries()) {
    row.querySelector("button")?.setAttribute("aria-pressed", String(index === chosen));
  }
}

/** Scroll the list, and not the page. */
function scrollToRow() {
  const row = pane.querySelectorAll("tbody tr")[chosen];
  const list = row?.closest(".trial-list");
  if (row instanceof HTMLElement && list) list.scrollTop = row.offsetTop - list.clientHeight / 2;
}

addEventListener("message", ({ source, data }) => {
  if (!pane || source !== frame.contentWindow) return;
  if (data.ready) isReady = true;
  if (data.ended) chosen = 0;
  if (data.pressed && example.trials[0]?.task) order(true);
  if (data.ready || data.ended) order(isPlaying && !data.ended);
  if (data.shown && isPlaying) {
    chosen = example.trials.findIndex(({ number }) => number === data.shown);
    scrollToRow();
  }
  if (data.failed) Object.assign(byId("screen-note"), { hidden: false }).textContent = data.failed;
  markRow();
});

pane?.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  const button = target.closest("button");
  const row = target.closest("tbody tr");
  if (row instanceof HTMLTableRowElement) {
    chosen = row.sectionRowIndex;
    markRow();
    return order(false);
  }
  if (button?.id === "play") {
    return example.trials[0]?.task && order(!isPlaying);
  }
  if (button?.id === "another") person++;
  else if (button?.dataset.first) [first, chosen] = [Number(button.dataset.first), 0];
  else return;
  showTrials(place);
});

pane?.addEventListener("change", () => {
  const levels = [...pane.querySelectorAll("select")];
  const cell = levels.reduce((sum, { length, selectedIndex }) => sum * length + selectedIndex, 0);
  announce("group-chosen", String(cell));
});
