/** Recording rows with the microphone, one after another. Each take is saved and played back. */

import { byId } from "../run/dom.js";
import { Microphone } from "../run/speech/microphone.js";
import { wavOf } from "../run/speech/wav.js";

const LONGEST_MS = 9500;
/** The click of the button is no part of the word. */
const CLICK_MS = 100;
const TICK_MS = 80;
const NO_MICROPHONE =
  "The microphone cannot be used. Allow it for this site, which needs HTTPS or localhost, " +
  "and open this again.";

/**
 * @typedef {object} Subject What is being recorded.
 * @property {() => { title: string, text: string, isRecorded: boolean, isLast: boolean,
 *   replacesVoice: boolean }} describe
 * @property {(wav: string) => Promise<void>} save
 * @property {() => Promise<void>} hear
 * @property {() => void} next
 */

const dialog = /** @type {HTMLDialogElement} */ (byId("recorder"));
const meter = /** @type {HTMLMeterElement} */ (dialog.querySelector("meter"));
const [toggle, hear, next, close] = ["record", "hear", "next", "close"].map(
  (name) => /** @type {HTMLButtonElement} */ (byId(`recorder-${name}`)),
);

/** @param {string} textContent */
function say(textContent, className = "") {
  Object.assign(byId("recorder-said"), { textContent, className });
}

/** @param {Error} error */
const complain = (error) => say(error.message, "notice problem");

/** @param {ArrayBuffer} wav */
function base64Of(wav) {
  return btoa(Array.from(new Uint8Array(wav), (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {Subject} subject */
export async function record(subject) {
  /** @type {import("../run/speech/microphone.js").Recording | undefined} */
  let take;
  let isBusy = true;
  const show = () => {
    const { title, text, isRecorded, isLast, replacesVoice } = subject.describe();
    byId("recorder-title").textContent = title;
    byId("recorder-text").textContent = text;
    byId("recorder-voice").hidden = !replacesVoice;
    toggle.textContent = take ? "Stop" : isRecorded ? "Record again" : "Start recording";
    toggle.setAttribute("aria-disabled", String(isBusy && !take));
    [hear.disabled, next.disabled] = [isBusy || !isRecorded, isBusy || isLast];
    dialog.classList.toggle("recording", Boolean(take));
  };
  toggle.onclick = null;
  close.onclick = () => dialog.close();
  hear.onclick = () => subject.hear().catch(complain);
  next.onclick = () => {
    subject.next();
    say("");
    show();
    toggle.focus();
  };
  say("Opening the microphone…");
  show();
  dialog.showModal();
  const closed = new Promise((resolve) =>
    dialog.addEventListener("close", resolve, { once: true }),
  );
  const microphone = await Microphone.open().catch(() => complain(new Error(NO_MICROPHONE)));
  if (!microphone) return closed;
  isBusy = false;
  say("Say it once. The silence around it is cut off.");
  show();
  toggle.onclick = async () => {
    if (isBusy) return take?.endAt(performance.now() - CLICK_MS);
    [isBusy, take] = [true, microphone.record(performance.now() + CLICK_MS, LONGEST_MS)];
    say("Recording. Say it now.");
    show();
    const samples = await take.samples;
    take = undefined;
    if (!dialog.open) return;
    say("Saving…");
    show();
    try {
      await subject.save(base64Of(wavOf(samples, microphone.rate)));
      say("Recorded.");
      await subject.hear();
    } catch (error) {
      complain(/** @type {Error} */ (error));
    }
    isBusy = false;
    show();
  };
  const ticking = setInterval(() => {
    meter.value = Math.max(20 * Math.log10(microphone.level), meter.min);
  }, TICK_MS);
  await closed;
  clearInterval(ticking);
  microphone.close();
}
