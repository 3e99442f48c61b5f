/** Getting a microphone that works: before the first trial, and again whenever it has failed. */

import { byId, element } from "../dom.js";
import { forget, keep, recall } from "../saving/storage.js";
import { setup, wording } from "../setup.js";
import { announced } from "../waiting.js";
import { levelMeter, recordingSign } from "./level-meter.js";
import { Microphone, peakOf } from "./microphone.js";
import { wavOf } from "./wav.js";

const TEST_MS = 3000;
/** 46 dB below full scale. Speech that is quieter cannot be transcribed. */
const AUDIBLE = 0.005;
/** While it is open, wireless headphones play at a telephone's quality. */
const IDLE_MS = 30000;

/** A check holds for one tab: another may be on another device. */
const passKey = () => `microphone:${setup.token}`;
/** @type {{deviceId?: string} | null | undefined} */
let pass;
/** @type {Microphone | undefined} */
let microphone;
/** @type {number | undefined} */
let idling;
/** Why the check is shown again. */
let problem = "";

/**
 * Resolves once the check is passed, or the run has stopped.
 * @param {AbortSignal} running
 */
export async function readyMicrophone(running) {
  running.addEventListener("abort", release);
  pass ??= recall(passKey(), "sessionStorage");
  if (!pass) await check(running, { maySkip: Boolean(document.getElementById("skip")) });
  releaseLater();
}

/**
 * The microphone, for one trial. There is none if the trial is closed meanwhile.
 * @param {AbortSignal} over
 */
export async function microphoneUntil(over) {
  clearTimeout(idling);
  if (pass && !microphone?.isWorking) await announced(open(pass.deviceId, over), wording.loading);
  if (!pass || !microphone?.isWorking) await check(over);
  over.addEventListener("abort", releaseLater);
  return over.aborted ? undefined : microphone;
}

/** A recording was silent, so the check comes again before the next. */
export function doubtMicrophone() {
  forgetMicrophoneCheck();
  problem = wording.microphone_silent;
}

export function forgetMicrophoneCheck() {
  pass = undefined;
  forget(passKey(), "sessionStorage");
}

function release() {
  microphone?.close();
  microphone = undefined;
}

function releaseLater() {
  clearTimeout(idling);
  idling = setTimeout(release, IDLE_MS);
}

/**
 * @param {string | undefined} deviceId
 * @param {AbortSignal} signal
 */
async function open(deviceId, signal) {
  release();
  try {
    microphone = await Microphone.open(deviceId);
    problem = "";
  } catch (error) {
    problem = adviceOn(/** @type {Error} */ (error));
  }
  if (signal.aborted) release();
}

/** @param {Error} error */
function adviceOn({ name }) {
  // A frame that was not given the microphone is refused without anybody being asked.
  const isBarred =
    /** @type {any} */ (document).featurePolicy?.allowsFeature("microphone") === false;
  if (isBarred || name === "NotSupportedError") return wording.microphone_unsupported;
  const isRefused = name === "NotAllowedError" || name === "SecurityError";
  return isRefused ? wording.microphone_refused : wording.microphone_missing;
}

/**
 * @param {AbortSignal} signal
 * @param {{maySkip?: boolean}} [options] A preview can go on as far as its first spoken answer.
 */
async function check(signal, { maySkip = false } = {}) {
  while (!signal.aborted) {
    if (microphone?.isWorking) {
      if (!(await isHeard(microphone, signal))) continue;
      pass = { deviceId: microphone.settings.deviceId };
      keep(passKey(), pass, "sessionStorage");
      byId("stage").replaceChildren();
      return;
    }
    const label = problem ? wording.microphone_retry : wording.microphone_on;
    const buttons = [button(label, "primary"), ...(maySkip ? [button(wording.next)] : [])];
    show(signal, wording.microphone_why, row(buttons));
    if ((await chosen(buttons, signal)) !== buttons[0]) return;
    problem = "";
    show(signal, wording.microphone_asking);
    await open(undefined, signal);
  }
}

/**
 * Record a test, and play it back. Nothing of it leaves the device.
 * @param {Microphone} tested
 * @param {AbortSignal} signal
 */
async function isHeard(tested, signal) {
  const shown = new AbortController();
  const [record, sign] = [button(wording.record, "primary"), recordingSign()];
  const devices = await deviceChoice(tested);
  const meter = levelMeter(tested, shown.signal);
  show(signal, wording.microphone_say, devices?.label, meter, sign, row([record]));
  const choice = await chosen(devices ? [record, devices.menu] : [record], signal);
  let samples;
  if (choice === record) {
    problem = "";
    sign.textContent = wording.recording;
    samples = await tested.record(performance.now(), TEST_MS).samples;
  } else if (choice) await open(devices?.menu.value, signal);
  shown.abort();
  if (!samples) return false;
  if (peakOf(samples) >= AUDIBLE) return soundsClear(wavOf(samples, tested.rate), signal);
  problem = tested.isWorking ? wording.microphone_silent : wording.microphone_missing;
  return false;
}

/**
 * @param {ArrayBuffer} wav
 * @param {AbortSignal} signal
 */
async function soundsClear(wav, signal) {
  const src = URL.createObjectURL(new Blob([wav], { type: "audio/wav" }));
  const player = element("audio", { src, controls: true, autoplay: !signal.aborted });
  const buttons = [button(wording.microphone_good, "primary"), button(wording.microphone_retry)];
  show(signal, wording.microphone_listen, player, row(buttons));
  const choice = await chosen(buttons, signal);
  player.pause();
  URL.revokeObjectURL(src);
  return choice === buttons[0];
}

/** @param {Microphone} inUse */
async function deviceChoice({ settings }) {
  const devices = await navigator.mediaDevices.enumerateDevices();
  const options = devices
    .filter(({ kind, label }) => kind === "audioinput" && label)
    .map(({ deviceId, label }) =>
      element("option", { value: deviceId, selected: deviceId === settings.deviceId }, label),
    );
  if (options.length < 2) return undefined;
  const menu = element("select", {}, ...options);
  return { menu, label: element("label", { class: "field" }, wording.microphone_choice, menu) };
}

/**
 * @param {AbortSignal} signal
 * @param {string} instruction
 * @param {(Node | undefined)[]} parts
 */
function show(signal, instruction, ...parts) {
  if (signal.aborted) return;
  const wayOut = button(wording.no_microphone, "quiet");
  wayOut.addEventListener("click", () => byId("quit").click());
  const section = element(
    "section",
    { class: "trial microphone-check", tabindex: -1 },
    element("h1", { class: "prompt" }, wording.microphone_check),
    problem && element("p", { class: "notice", role: "alert" }, problem),
    element("p", {}, instruction),
    ...parts,
    wayOut,
  );
  byId("stage").replaceChildren(section);
  section.focus();
}

/** @param {string} label */
function button(label, kind = "") {
  return element("button", { type: "button", class: kind }, label);
}

/** @param {Node[]} buttons */
function row(buttons) {
  return element("div", { class: "options" }, ...buttons);
}

/**
 * Resolves with the control that is used first, or with nothing once the signal aborts.
 * @param {(HTMLButtonElement | HTMLSelectElement)[]} controls
 * @param {AbortSignal} signal
 * @returns {Promise<Element | void>}
 */
function chosen(controls, signal) {
  return new Promise((resolve) => {
    for (const control of controls) {
      control.addEventListener(control instanceof HTMLSelectElement ? "change" : "click", () => {
        for (const each of controls) each.disabled = true;
        resolve(control);
      });
    }
    signal.addEventListener("abort", () => resolve());
    if (signal.aborted) resolve();
  });
}
