/** A participant's run, from wherever it had got to. */

import { keepScreenAwake } from "./awake.js";
import { byId } from "./dom.js";
import { listenToTabs, onReturn, removeNotice, showNotice, tellTabs } from "./elsewhere.js";
import { showEnding, showFailure } from "./entry/ending.js";
import { loadAhead, mediaFile } from "./media/files.js";
import { Speaker } from "./media/speaker.js";
import { Game } from "./pairs/game.js";
import { reportDevice, reportDeviceIfNoAnswerDoes } from "./saving/device-report.js";
import { forgetDrafts } from "./saving/drafts.js";
import { Outbox, sendForOthers } from "./saving/outbox.js";
import { ask, load } from "./saving/server.js";
import { wording } from "./setup.js";
import { readyMicrophone } from "./speech/microphone-check.js";
import { showTrial } from "./task-modules.js";
import { cancelFeedback, giveFeedback, giveOverdueFeedback } from "./trial/feedback.js";
import { ignoreHeldKeys, Stage } from "./trial/stage.js";
import { Timeline } from "./trial/timeline.js";
import { announced } from "./waiting.js";

/**
 * @typedef {object} Screen
 * @property {string} status
 * @property {import("./trial/stage.js").Trial[]} trials
 * @property {number} length
 * @property {boolean} reloaded
 * @property {import("./entry/ending.js").Ending} ending
 * @property {boolean} [records] Whether the microphone will be needed.
 * @property {import("./pairs/waiting-room.js").Waiting} [waiting] There are then no trials.
 * @property {number} [progress] The share of the run that is done, while it waits.
 * @property {string} [cue] The server replies to a wait when this changes.
 * @property {number} [pause_ms] How long to leave a busy server before waiting again.
 * @property {string[]} [coming] The pictures of the next trials.
 * @property {import("./pairs/outcome.js").Outcome} [outcome]
 * @property {number} [partner_delay_ms] How long a confederate seems to take over a move.
 */

const TRIALS_AHEAD = 40;
/** More are added this many at a time, so that their sounds come in one request. */
const TRIALS_TOGETHER = 16;

const dialog = /** @type {HTMLDialogElement} */ (byId("quit-dialog"));
const speaker = new Speaker();
const outbox = new Outbox(() => {
  hasConflict = true;
  cancelFeedback();
  giveWay();
});
const running = new AbortController();
const game = new Game(speaker.output, running.signal, showProgress);
/** @type {Stage | undefined} The one on the screen. */
let stage;
/** Whether an answer given here came second, and the participant has yet to acknowledge that. */
let hasConflict = false;
let isLeaving = false;
let isChecking = false;

/** @param {Screen} [first] It comes with a new run, and must otherwise be asked for. */
export function beginRun(first) {
  reportDeviceIfNoAnswerDoes();
  listenToTabs(heedOtherTab);
  outbox.sendLeftovers();
  if (outbox.hasStop) quit();
  // Work that was cut short by stopping may well fail.
  else takeStudy(first).catch((error) => running.signal.aborted || fail(error));
}

/** @param {Screen} [first] */
async function takeStudy(first) {
  keepScreenAwake(running.signal);
  onReturn(checkStillUnanswered, running.signal);
  tellTabs("opened");
  let screen = first ?? (await onceSaved("screen", { load }, wording.loading));
  if (running.signal.aborted) return;
  showProgress(screen);
  await giveOverdueFeedback(speaker);
  if (screen.records) await readyMicrophone(running.signal);
  let { reloaded } = screen;
  if (screen.status === "active") screen = await game.nextToAnswer(screen);
  while (screen.status === "active" && !running.signal.aborted) {
    await takeTrials(screen, reloaded);
    if (running.signal.aborted) return;
    reloaded = false;
    screen = await game.nextToAnswer(await onceSaved("screen"));
  }
  if (!running.signal.aborted) end(screen);
}

/**
 * A paced trial is made ready, and given its time, while the one before it is still playing.
 * @param {Screen} screen
 * @param {boolean} reloaded
 */
async function takeTrials(screen, reloaded) {
  const { trials } = screen;
  /** @type {Timeline | undefined} */
  let timeline;
  for (const [index, trial] of trials.entries()) {
    if (running.signal.aborted) return;
    const horizon = TRIALS_TOGETHER * Math.ceil((index + TRIALS_AHEAD) / TRIALS_TOGETHER);
    loadAhead(trials.slice(index, horizon), screen.coming);
    if (!timeline) {
      showProgress(screen, index);
      await announced(Promise.all(trial.images.map(mediaFile)), wording.loading);
      if (dialog.open) await new Promise((resolve) => dialog.addEventListener("close", resolve));
      if (running.signal.aborted) return;
      if (trial.display.paced) timeline = pacedTimeline(trials.slice(index));
    }
    const next = new Stage(trial, speaker, { timeline });
    game.frame(next, end);
    next.onShow = () => {
      stage = next;
      showProgress(screen, index);
    };
    running.signal.addEventListener("abort", () => next.close(), { signal: next.over });
    const needsMore = trials[index + 1]?.display.paced ? timeline?.needsMore() : undefined;
    const taking = takeTrial(next, reloaded && index === 0);
    if (needsMore) taking.catch((error) => running.signal.aborted || fail(error));
    await Promise.race([taking, needsMore ?? taking]);
    if (!needsMore) timeline = undefined;
  }
}

/** @param {import("./trial/stage.js").Trial[]} trials They begin with those that are to share it. */
function pacedTimeline(trials) {
  const first = trials.find(({ audio, display }) => audio.length || !display.paced);
  return new Timeline(speaker, { hasSound: Boolean(first?.display.paced), isTimed: true });
}

/**
 * @param {Stage} taken
 * @param {boolean} reloaded
 */
async function takeTrial(taken, reloaded) {
  await showTrial(taken);
  const answer = await taken.answered;
  const isKept = outbox.add({ ...answer, reloaded });
  tellTabs("answered");
  outbox.sent.catch(fail);
  if (taken.trial.display.feedback) await giveFeedback(taken, answer.response, saved());
  else if (!isKept && taken.isPaced) saved().catch(console.warn);
  else if (!isKept) await announced(saved(), wording.saving);
}

/** @param {Screen} screen */
function showProgress({ trials, length, progress = 1 }, index = 0) {
  const share = trials.length ? (trials[index].number - 1) / length : progress;
  byId("progress").setAttribute("value", String(share));
}

/**
 * Closing the page before the work is done draws a warning.
 * @template T
 * @param {Promise<T>} work
 */
function guarded(work) {
  /** @param {Event} event */
  const warn = (event) => event.preventDefault();
  window.addEventListener("beforeunload", warn);
  return work.finally(() => window.removeEventListener("beforeunload", warn));
}

/** Wait until the server has every answer. */
function saved() {
  return guarded(outbox.sent);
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

/** @param {import("./elsewhere.js").News} news */
function heedOtherTab(news) {
  if (isLeaving) return;
  if (news === "stopped") quit();
  else if (news === "answered") giveWay();
  else if (news === "ended" && !hasConflict) catchUp();
  // Left to itself, this tab would talk over the new one, or let its trials time out.
  else if (news === "opened" && (document.hidden || stage?.endsByItself)) giveWay();
}

/** Ask the server whether another device has answered the trial that is on the screen. */
async function checkStillUnanswered() {
  const asked = stage;
  if (isChecking || !asked || asked.over.aborted) return;
  isChecking = true;
  /** @type {Screen | undefined} */
  const screen = await ask("screen", "status").catch(console.warn);
  isChecking = false;
  if (!screen || asked.over.aborted) return;
  // A game can end with no word from this participant.
  if (asked.trial.display.turn && screen.status !== "active") end(screen);
  else if (!screen.trials.some(({ number }) => number === asked.trial.number)) giveWay();
}

/** The run has gone on elsewhere. Ask nothing more here until the participant says so. */
function giveWay() {
  if (isLeaving) return;
  stop();
  showNotice(hasConflict ? wording.already_answered : wording.elsewhere, catchUp);
}

/** Go to wherever the run has got to. */
function catchUp() {
  hasConflict = false;
  stop();
  removeNotice();
  onceSaved("screen", undefined, wording.loading).then((screen) => {
    if (hasConflict || isLeaving) return;
    if (screen.status === "active") location.reload();
    else end(screen);
  }, fail);
}

function stop() {
  running.abort();
  speaker.output.close();
  loadAhead([]);
}

/** Stop for good: nothing that another tab does matters here any more. */
function leave() {
  isLeaving = true;
  stop();
  cancelFeedback();
  forgetDrafts();
  removeNotice();
}

/** @param {Screen} screen */
function end({ status, ending }) {
  leave();
  tellTabs("ended");
  showEnding(status, ending);
}

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  stop();
  showFailure(error);
}

function quit() {
  leave();
  reportDevice();
  announced(guarded(outbox.sendStop()), wording.saving).then(end, fail);
  tellTabs("stopped");
}

function skipPhase() {
  leave();
  onceSaved("skip", {}).then(() => location.reload(), fail);
}

ignoreHeldKeys();
// Once the page has said whose run it is, if it is anybody's yet.
setTimeout(sendForOthers);
byId("quit").addEventListener("click", () => dialog.showModal());
dialog.addEventListener("close", () => dialog.returnValue === "quit" && quit());
document.getElementById("skip")?.addEventListener("click", skipPhase);
