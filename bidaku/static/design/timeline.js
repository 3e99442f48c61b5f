/** Adding, moving, copying and removing phases: by buttons, by keys and by dragging. */

import { byId, heed } from "./dom.js";
import { send } from "./outbox.js";

const page = byId("design");
const DRAGGED = "application/x-bidaku-phase";
/** @type {(() => void)[]} Each waits for the page to show the last, which renumbers the phases. */
const actions = [];
let isActing = false;
/** @type {HTMLElement | undefined} */
let dragged;
/** @type {{open: string, phase: string} | undefined} Where a new phase goes, if that was chosen. */
let after;

/**
 * @param {string} action
 * @param {() => Record<string, string> | undefined} fieldsNow
 */
function act(action, fieldsNow) {
  actions.push(() => {
    const own = fieldsNow();
    if (!own) return actOnNext();
    const { open = "", phase = "" } = byId("controls").dataset;
    const fields = Object.entries({ open, phase, ...own });
    byId("controls").inert = true;
    send({ url: `${page.dataset.phases}${action}`, fields, kind: "phases" }).catch(() => {});
  });
  if (!isActing) actOnNext();
}

function actOnNext() {
  const next = actions.shift();
  isActing = Boolean(next);
  next?.();
}

/**
 * @param {string} name
 * @param {(index: number) => number} place
 */
function move(name, place) {
  act("move", () => {
    const blocks = [...page.querySelectorAll(".row-of-phases:first-child .block")];
    const block = blocks.find((each) => each.getAttribute("data-name") === name);
    const index = Number(block?.getAttribute("data-index"));
    const to = place(index);
    if (!block || to === index || to < 0 || to >= blocks.length) return undefined;
    byId("moved").textContent = `${name} moves to place ${to + 1} of ${blocks.length}.`;
    return { open: `phase-${index}`, phase: name, to: String(to) };
  });
}

/** @param {Event} event */
function blockAt({ target }) {
  const block = target instanceof Element && target.closest(".block");
  return block instanceof HTMLElement ? block : undefined;
}

page.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("button");
  if (!button || button.getAttribute("aria-disabled") === "true") return;
  const { action } = button.dataset;
  if (!action) return;
  const dialog = /** @type {HTMLDialogElement} */ (byId("adding"));
  const step = { earlier: -1, later: 1 }[action];
  if (action === "offer") {
    after = undefined;
    showAfter();
    dialog.showModal();
  } else if (step) move(byId("controls").dataset.phase ?? "", (index) => index + step);
  else {
    dialog.close();
    const fields = { offer: button.value, ...(action === "add" && after) };
    if (action !== "cancel" && event.detail <= 1) act(action, () => fields);
  }
});

page.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement && target.id === "add-after")) return;
  after = { open: target.value, phase: target.selectedOptions[0].text };
});

/** The page may be redrawn while the dialog is open. */
function showAfter() {
  for (const option of /** @type {HTMLSelectElement} */ (byId("add-after")).options) {
    option.selected = after ? option.value === after.open : option.defaultSelected;
  }
}

page.addEventListener("keydown", (event) => {
  const block = blockAt(event);
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!block || !step || !event.shiftKey) return;
  event.preventDefault();
  move(block.dataset.name ?? "", (index) => index + step);
});

/** @param {DragEvent} event Returns the block under it, and whether it is over its far half. */
function landing(event) {
  const block = blockAt(event);
  if (!dragged || !block || block.dataset.name === dragged.dataset.name) return undefined;
  const { left, width } = block.getBoundingClientRect();
  return { block, isAfter: event.clientX > left + width / 2 };
}

function clearLanding() {
  for (const each of page.querySelectorAll("[data-landing]")) each.removeAttribute("data-landing");
}

page.addEventListener("dragstart", (event) => {
  dragged = blockAt(event);
  if (!dragged || !event.dataTransfer) return;
  // Or it would be dragged as a link, which a field would take as text.
  event.dataTransfer.clearData();
  event.dataTransfer.setData(DRAGGED, dragged.dataset.name ?? "");
  event.dataTransfer.effectAllowed = "move";
});
page.addEventListener("dragover", (event) => {
  const over = landing(event);
  clearLanding();
  if (!over) return;
  event.preventDefault();
  over.block.dataset.landing = over.isAfter ? "after" : "before";
});
page.addEventListener("drop", (event) => {
  const over = landing(event);
  if (!over) return;
  event.preventDefault();
  const gap = Number(over.block.dataset.index) + Number(over.isAfter);
  move(dragged?.dataset.name ?? "", (index) => (gap > index ? gap - 1 : gap));
});
page.addEventListener("dragend", () => {
  dragged = undefined;
  clearLanding();
});

heed("page-shown", showAfter);
heed("page-shown", () => isActing && actOnNext());
