/** Undo and redo. A step is two states of the study, so it leaves a colleague's changes alone. */

import { announce, byId, heed, takesText } from "./dom.js";
import { idle, send } from "./outbox.js";

/**
 * @typedef {object} Step
 * @property {string} before
 * @property {string} after
 * @property {string} said
 * @property {string} [key] Of the control that was typed in.
 * @property {number} [time]
 * @property {Record<string, string>} [place] What was open.
 */

const MOST_STEPS = 200;
const SAME_STEP_MS = 3000;

const { owner, restore = "" } = byId("saving").dataset;
const storageKey = `bidaku-undo:${owner}`;
/** @type {{undo: Step[], redo: Step[]}} */
const steps = { undo: [], redo: [], ...recalled() };
let turn = Promise.resolve();

function recalled() {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
  } catch {
    return {};
  }
}

function show() {
  for (const [name, list] of Object.entries(steps)) {
    const said = list.at(-1)?.said;
    const button = byId(name);
    // A disabled button would drop the focus.
    button.setAttribute("aria-disabled", String(list.length === 0));
    button.title = said ? `${button.textContent?.trim()}: ${said}` : "";
  }
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(steps));
  } catch {
    // The steps then last as long as the page.
  }
}

/** @param {Step} step */
export function addStep(step) {
  if (step.before === step.after) return;
  const last = steps.undo.at(-1);
  const goesOn = step.key && last?.key === step.key && last.after === step.before;
  if (goesOn && Date.now() - (last.time ?? 0) < SAME_STEP_MS) {
    steps.undo.pop();
    step.before = last.before;
  }
  if (step.before !== step.after) steps.undo.push({ ...step, time: Date.now() });
  steps.undo = steps.undo.slice(-MOST_STEPS);
  steps.redo = [];
  show();
}

/** @param {"undo" | "redo"} way */
async function take(way) {
  await idle();
  const step = steps[way].pop();
  if (!step) return;
  const fields = /** @type {[string, string][]} */ ([["to", step.before]]);
  const reply = await send({ url: restore, fields, base: step.after, kind: "undo" }).catch(
    () => {},
  );
  if (reply) {
    const before = reply.before === reply.state ? step.after : reply.before;
    const back = { said: step.said, place: step.place, before, after: reply.state };
    steps[way === "undo" ? "redo" : "undo"].push(back);
    announce("step-taken", step.place);
  }
  show();
}

/** @param {"undo" | "redo"} way */
function takeInTurn(way) {
  turn = turn.then(() => take(way));
}

heed("edit-saved", ({ edit, reply }) => {
  if (edit.kind === "undo") return;
  // A repeated request finds its change made already.
  const before =
    reply.before === reply.state && reply.own === reply.state ? edit.base : reply.before;
  const { open, phase = "" } = Object.fromEntries(edit.fields);
  const place = open ? { open, phase } : undefined;
  addStep({ before, after: reply.state, said: reply.said ?? "", key: edit.key, place });
});

byId("undo").addEventListener("click", () => takeInTurn("undo"));
byId("redo").addEventListener("click", () => takeInTurn("redo"));
document.addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  // A text field has an undo of its own.
  if ((key !== "z" && key !== "y") || event.defaultPrevented || takesText(event.target)) return;
  event.preventDefault();
  takeInTurn(key === "y" || event.shiftKey ? "redo" : "undo");
});
show();
