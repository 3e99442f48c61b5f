/**
 * Shows and plays trials for an experimenter, with the participants' own code. Nothing is stored.
 * A page that frames this one sends it messages. By itself, it plays the trials of its setup.
 */

import { byId, element, prose } from "../dom.js";
import { loadAhead, mediaFile } from "../media/files.js";
import { Speaker } from "../media/speaker.js";
import { setup, wording } from "../setup.js";
import { letGo } from "../speech/held-recordings.js";
import { readyMicrophone } from "../speech/microphone-check.js";
import { showTrial } from "../task-modules.js";
import { showMark } from "../trial/feedback.js";
import { present } from "../trial/presenting.js";
import { ignoreHeldKeys, Stage } from "../trial/stage.js";
import { lasting } from "../trial/steps.js";
import { Timeline } from "../trial/timeline.js";

/**
 * @typedef {import("../trial/stage.js").Trial & Extras} Trial
 * @typedef {{records?: boolean, ending?: {heading: string, html: string}}} Extras
 * @typedef {object} Order
 * @property {Trial[]} trials
 * @property {boolean} [plays] Otherwise the first trial is shown still, silent and out of reach.
 * @property {string} [marks] The address at which an answer gets its feedback.
 * @property {string} [csrf]
 */

const TRIALS_AHEAD = 6;
const MOST_FILES = 300;
/** The trial before stays this long, while pictures are made. */
const STALE_MS = 400;

const speaker = new Speaker();
let current = new AbortController();
let hasFailed = false;
/** @type {Map<string, Promise<unknown>>} */
const made = new Map();

/** @param {object} news */
function tell(news) {
  if (parent !== window) parent.postMessage(news, location.origin);
}

/** @param {string} text */
function say(text) {
  return element("p", { class: "waiting", lang: "en", dir: "ltr", role: "status" }, text);
}

/**
 * Have the server make a trial's files. A participant's page would ask for ever for one that
 * cannot be made, so each is first asked for here.
 * @param {Trial} trial
 * @param {boolean} withSounds
 */
function makeFiles({ images, audio }, withSounds) {
  /** @param {string} name */
  const make = async (name) => {
    const reply = await fetch(`../media/${name}`, { headers: { Accept: "application/json" } });
    if (reply.ok && !reply.redirected) return reply.blob();
    throw new Error(reply.redirected ? "You are logged out." : (await reply.json()).error);
  };
  const names = [...images, ...(withSounds ? audio.map(([first]) => first) : [])];
  for (const name of names) if (!made.has(name)) made.set(name, make(name));
  return Promise.all(names.map((name) => made.get(name)));
}

/**
 * @param {Trial} trial
 * @param {AbortSignal} signal
 */
async function showStill(trial, signal) {
  if (trial.ending) {
    const { heading, html } = trial.ending;
    const parts = [element("h1", {}, heading), prose(html)];
    return byId("stage").replaceChildren(element("section", { class: "trial" }, ...parts));
  }
  const waiting = setTimeout(() => signal.aborted || byId("stage").replaceChildren(), STALE_MS);
  await makeFiles(trial, false).finally(() => clearTimeout(waiting));
  if (signal.aborted) return;
  // As a trial is shown that ran out of time: with its ways to answer, and nothing entered.
  const stage = new Stage(withLastSight(trial), speaker, { given: { timed_out: true } });
  // One whose pictures come late must not replace the next.
  signal.addEventListener("abort", () => Object.assign(stage, { show() {} }));
  stage.onShow = () => tell({ shown: trial.number });
  await (trial.records ? present(stage, stage.trial.display) : showTrial(stage));
  if (trial.display.start !== "button") return;
  const button = element("button", { class: "play", "data-still": true }, wording.play);
  stage.controls.before(element("div", { class: "player" }, button));
}

/**
 * A trial whose steps leave nothing on the screen is shown at the last that has something.
 * @param {Trial} trial
 */
function withLastSight(trial) {
  /** @type {import("../trial/steps.js").Step[]} */
  const steps = trial.display.steps ?? [];
  const [last] = steps.filter(({ shown }) => shown?.length).slice(-1);
  if (!last || lasting(steps).shown) return trial;
  return { ...trial, display: { ...trial.display, steps: [{ ...last, ms: undefined }] } };
}

/**
 * @param {Order} order
 * @param {AbortSignal} signal
 */
async function play(order, signal) {
  const { trials } = order;
  if (trials.some(({ records }) => records)) await readyMicrophone(signal);
  /** @type {Timeline | undefined} */
  let timeline;
  for (const [index, trial] of trials.entries()) {
    const coming = trials.slice(index, index + TRIALS_AHEAD);
    await Promise.all((timeline || !trial.display.paced ? [trial] : coming).map(prepare));
    if (signal.aborted) return;
    for (const each of coming) prepare(each).catch(() => {});
    if (trial.display.paced) {
      const hasSound = trials.slice(index).some(({ audio }) => audio.length);
      timeline ??= new Timeline(speaker, { hasSound, isTimed: true });
    }
    const stage = new Stage(trial, speaker, { timeline });
    stage.onShow = () => {
      byId("progress").setAttribute("value", String(index / trials.length));
      tell({ shown: trial.number });
    };
    signal.addEventListener("abort", () => stage.close());
    const needsMore = trials[index + 1]?.display.paced ? timeline?.needsMore() : undefined;
    const taking = take(stage, order, signal);
    await Promise.race([taking, needsMore ?? taking]);
    if (!needsMore) timeline = undefined;
  }
  if (signal.aborted) return;
  byId("progress").setAttribute("value", "1");
  tell({ ended: true });
  if (own.trials) offer(own, "That was the last trial.");
}

/** @param {Trial} trial */
async function prepare(trial) {
  await makeFiles(trial, true);
  await Promise.all(trial.images.map(mediaFile));
}

/**
 * @param {Stage} stage
 * @param {Order} order
 * @param {AbortSignal} signal
 */
async function take(stage, { marks = "", csrf = "" }, signal) {
  await showTrial(stage);
  const { response, audio } = await stage.answered;
  if (audio) await letGo(audio);
  if (!stage.trial.display.feedback) return;
  const reply = await fetch(marks, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrf },
    body: JSON.stringify({ trial: stage.trial.number, response }),
    signal,
  });
  const mark = await reply.json();
  if (!reply.ok) throw new Error(mark.error);
  await showMark(mark, stage);
}

/** @param {Order} order */
async function obey(order) {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  if (made.size > MOST_FILES || hasFailed) {
    made.clear();
    loadAhead([]);
  }
  hasFailed = false;
  // A still trial must not take the focus from the control that is being typed in.
  document.body.inert = !order.plays;
  document.body.classList.toggle("still", !order.plays);
  byId("progress").setAttribute("value", "0");
  byId("start-sound").hidden = true;
  try {
    if (order.trials.length === 0) byId("stage").replaceChildren();
    else if (order.plays) await play(order, signal);
    else await showStill(order.trials[0], signal);
  } catch (error) {
    hasFailed = true;
    if (signal.aborted) return;
    const { message } = /** @type {Error} */ (error);
    byId("stage").replaceChildren(say(message));
    tell({ failed: message });
  }
}

/**
 * Sound needs a press first.
 * @param {Order} order
 * @param {string} text
 */
function offer(order, text) {
  const button = element("button", { type: "button", class: "primary" }, wording.play);
  button.addEventListener("click", () => obey({ ...order, plays: true }));
  byId("stage").replaceChildren(element("section", { class: "trial" }, say(text), button));
}

const own = /** @type {Order} */ (/** @type {unknown} */ (setup));
ignoreHeldKeys();
if (own.trials) offer(own, "Turn your sound on. Nothing is stored.");
window.addEventListener("message", ({ source, origin, data }) => {
  if (source === parent && origin === location.origin) obey(data);
});
document.addEventListener("click", () => document.body.inert && tell({ pressed: true }));
tell({ ready: true });
