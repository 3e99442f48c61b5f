/** A participant's run, from wherever it had got to. */

import { keepScreenAwake } from "./awake.js";
import { byId } from "./dom.js";
import { showEnding, showFailure } from "./ending.js";
import { cancelFeedback, giveFeedback, giveOverdueFeedback } from "./feedback.js";
import { loadAhead, mediaFile } from "./media.js";
import { Outbox } from "./outbox.js";
import { ask, load } from "./server.js";
import { wording } from "./setup.js";
import { Speaker } from "./speaker.js";
import { ignoreHeldKeys, Stage } from "./stage.js";
import { TASKS } from "./tasks/index.js";
import { announced } from "./waiting.js";

/**
 * @typedef {object} Screen
 * @property {string} status
 * @property {import("./stage.js").Trial[]} trials
 * @property {number} length
 * @property {boolean} reloaded
 * @property {import("./ending.js").Ending} ending
 */

const TRIALS_AHEAD = 40;

const dialog = /** @type {HTMLDialogElement} */ (byId("quit-dialog"));
const speaker = new Speaker();
const outbox = new Outbox();
const running = new AbortController();
/** @type {Stage | undefined} */
let stage;

/** @param {Screen} [first] It comes with a new run, and must otherwise be asked for. */
export function beginRun(first) {
  takeStudy(first).catch(fail);
}

/** @param {Screen} [first] */
async function takeStudy(first) {
  keepScreenAwake(running.signal);
  outbox.sendLeftovers();
  let screen = first ?? (await onceSaved("screen", { load }, wording.loading));
  showProgress(screen);
  await giveOverdueFeedback(speaker);
  let { reloaded } = screen;
  while (screen.status === "active") {
    for (const [index, trial] of screen.trials.entries()) {
      loadAhead(screen.trials.slice(index, index + TRIALS_AHEAD));
      showProgress(screen, index);
      await announced(Promise.all(trial.images.map(mediaFile)), wording.loading);
      if (dialog.open) await new Promise((resolve) => dialog.addEventListener("close", resolve));
      if (running.signal.aborted) return;
      await takeTrial(trial, reloaded);
      reloaded = false;
    }
    screen = await onceSaved("screen");
  }
  end(screen);
}

/**
 * @param {import("./stage.js").Trial} trial
 * @param {boolean} reloaded
 */
async function takeTrial(trial, reloaded) {
  stage = new Stage(trial, speaker);
  await TASKS[trial.task](stage, trial.display);
  const answer = await stage.answered;
  const isKept = outbox.add({ ...answer, reloaded });
  outbox.sent.catch(fail);
  if (trial.display.feedback) await giveFeedback(stage, answer.response, saved());
  else if (!isKept) await announced(saved(), wording.saving);
}

/** @param {Screen} screen */
function showProgress({ trials, length }, index = 0) {
  const share = trials.length ? (trials[index].number - 1) / length : 1;
  byId("progress").setAttribute("value", String(share));
}

/** Wait until the server has every answer. Closing the page meanwhile draws a warning. */
function saved() {
  /** @param {Event} event */
  const warn = (event) => event.preventDefault();
  window.addEventListener("beforeunload", warn);
  return outbox.sent.finally(() => window.removeEventListener("beforeunload", warn));
}

/**
 * @param {string} action
 * @param {object} [body]
 * @returns {Promise<Screen>}
 */
function onceSaved(action, body, text = wording.saving) {
  const reply = saved().then(() => ask(action, "status", body));
  return announced(reply, text);
}

function stop() {
  running.abort();
  stage?.close();
  speaker.close();
  loadAhead([]);
}

/** @param {Screen} screen */
function end({ status, ending }) {
  stop();
  showEnding(status, ending);
}

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  stop();
  showFailure();
}

/**
 * @param {"quit" | "skip"} action
 * @param {(screen: Screen) => void} afterwards
 */
function breakOff(action, afterwards) {
  stop();
  cancelFeedback();
  onceSaved(action, {}).then(afterwards, fail);
}

ignoreHeldKeys();
byId("quit").addEventListener("click", () => dialog.showModal());
dialog.addEventListener("close", () => dialog.returnValue === "quit" && breakOff("quit", end));
document
  .getElementById("skip")
  ?.addEventListener("click", () => breakOff("skip", () => location.reload()));
