/** Answers, and a decision to stop, wait here across reloads until the server confirms them. */

import { setup } from "../setup.js";
import { held, isHeldSafely, letGo, letGoOfAllBut } from "../speech/held-recordings.js";
import { markDeviceRecorded, unrecordedDevice } from "./device-report.js";
import { ask } from "./server.js";
import { forget, keep, PERSONAL, recall, recallAll } from "./storage.js";

/**
 * A spoken answer's `audio` is the name of a held recording.
 * @typedef {{trial: number, audio?: string} & Record<string, unknown>} Answer
 */

/** A key for each answer, so that two tabs never overwrite each other's. */
const answerKey = (/** @type {Answer} */ { trial }) => `answer:${setup.token}:${trial}`;
const stopKey = () => `stopped:${setup.token}`;
const conflictKey = (token = setup.token) => `already-answered:${token}`;
const tokenIn = (/** @type {string} */ key) => key.split(":")[1];

export class Outbox {
  /** Settles when everything added so far is stored, or one answer has been refused. */
  sent = Promise.resolve();
  #onConflict;

  /** @param {() => void} onConflict Told when a trial turns out to have had another answer. */
  constructor(onConflict) {
    this.#onConflict = onConflict;
  }

  /** Whether the participant has stopped, and the server may not know. */
  get hasStop() {
    return Boolean(recall(stopKey(), PERSONAL));
  }

  /** The answers that earlier pages of this run could not send. */
  sendLeftovers() {
    for (const [key, answer] of leftAnswers()) if (tokenIn(key) === setup.token) this.#send(answer);
    if (recall(conflictKey(), "sessionStorage")) this.#onConflict();
    forget(conflictKey(), "sessionStorage");
  }

  /**
   * @param {Answer} answer
   * @returns {boolean} Whether it is safe to go on before it is sent.
   */
  add(answer) {
    // One that another tab has yet to send came first, and stands.
    const earlier = recall(answerKey(answer));
    if (earlier) this.#send(earlier);
    const isKept = !earlier && keep(answerKey(answer), answer);
    this.#send(answer);
    return isKept && (!answer.audio || isHeldSafely(answer.audio));
  }

  /**
   * Stop the run, once its answers are stored.
   * @returns {Promise<import("../run.js").Screen>}
   */
  async sendStop() {
    keep(stopKey(), true, PERSONAL);
    // A refused answer is no reason to make somebody go on.
    await this.sent.catch(console.warn);
    return ask("quit", "status", {}).finally(() => forget(stopKey(), PERSONAL));
  }

  /** @param {Answer} answer */
  #send(answer) {
    this.sent = this.sent.then(async () => {
      try {
        const receipt = await deliver({ ...answer, device: unrecordedDevice() });
        if (receipt.already_answered) this.#onConflict();
        else if (receipt.stored) markDeviceRecorded();
      } finally {
        // A refused answer goes too: after a reload its trial is simply asked again.
        await discard(answerKey(answer), answer);
      }
    });
  }
}

/**
 * @param {Answer} answer
 * @param {string} [token]
 * @returns {Promise<{stored?: number, already_answered?: boolean}>}
 */
async function deliver({ audio, ...answer }, token) {
  if (!audio) return ask("answers", "stored", answer, token);
  const wav = await held(audio);
  // Another tab has sent it. Or the browser has lost it, and the trial will be asked again.
  if (!wav) return {};
  const form = new FormData();
  form.set("answer", JSON.stringify(answer));
  form.set("audio", new Blob([wav], { type: "audio/wav" }));
  return ask("recordings", "stored", form, token);
}

/**
 * @param {string} key
 * @param {Answer} answer
 */
async function discard(key, { audio }) {
  forget(key);
  if (audio) await letGo(audio);
}

/** @returns {[string, Answer][]} */
function leftAnswers() {
  return recallAll("answer:").sort(([, a], [, b]) => a.trial - b.trial);
}

/**
 * Send what other runs left on this device: at a study's link, that is all of them.
 * Nothing waits for it. What is refused stays, as it may be for another installation at this address.
 */
export async function sendForOthers() {
  const ofOthers = (/** @type {[string, unknown]} */ [key]) => tokenIn(key) !== setup.token;
  const stops = recallAll("stopped:", PERSONAL).filter(ofOthers);
  for (const [key, answer] of leftAnswers().filter(ofOthers)) {
    const receipt = await deliver(answer, tokenIn(key)).catch(console.warn);
    // They are told if they go on to their run in this tab.
    if (receipt?.already_answered) keep(conflictKey(tokenIn(key)), true, "sessionStorage");
    if (receipt) await discard(key, answer);
  }
  for (const [key] of stops) {
    await ask("quit", "status", {}, tokenIn(key)).then(() => forget(key, PERSONAL), console.warn);
  }
  await letGoOfAllBut(leftAnswers().map(([, { audio }]) => audio));
}
