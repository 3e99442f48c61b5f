/**
 * The loudspeaker and its clock. On an iPhone, a call can leave an audio context that refuses to
 * resume, or says that it is running while its clock stands still. Only a new context cures that,
 * so times here are on a clock of our own, which carries on from one context to the next.
 */

import { byId, pause } from "../dom.js";

const LEAD_SECONDS = 0.05;
const RESUME_MS = 300;
const WATCH_MS = 100;
/** Wireless headphones can take most of this to wake. */
const FROZEN_MS = 1500;
/** No loudspeaker is this far behind its context. */
const LONGEST_LAG_SECONDS = 1;
// Asking Firefox on Linux how late its sound is now and then freezes the tab for good.
const TELLS_LATENCY = !/X11.*Firefox/.test(navigator.userAgent);

/**
 * @typedef {object} Piece Part of a buffer, and when to play it. All times are in seconds.
 * @property {AudioBuffer} buffer
 * @property {number} time
 * @property {number} offset
 * @property {number} length
 * @property {() => void} onInterruption
 *
 * @typedef {Piece & {source?: AudioBufferSourceNode, finish: () => void}} Scheduled
 */

export class AudioOutput {
  #button = byId("start-sound");
  #context = new AudioContext();
  /** The time on our clock at which the context's own began. */
  #epoch = 0;
  /** @type {Set<Scheduled>} */
  #scheduled = new Set();
  #isAwaited = false;
  #isNeeded = false;
  #isPaused = false;
  #isClosed = false;
  #quietUntil = 0;
  #lastMoved = { time: 0, at: 0 };
  /** @type {number | undefined} */
  #watching;

  constructor() {
    // Where the browser allows it, an iPhone's silent switch then leaves the study audible.
    const { audioSession } = /** @type {{audioSession?: {type: string}}} */ (navigator);
    if (audioSession) audioSession.type = "playback";
    for (const gesture of ["click", "keydown"]) {
      document.addEventListener(gesture, () => this.#resume(), { capture: true });
    }
    this.#button.addEventListener("click", () => this.#replaceContext());
  }

  /** In seconds. It stands still while nothing can play. */
  get now() {
    return this.#epoch + this.#context.currentTime;
  }

  /** The earliest time at which a sound can still start whole. */
  get soon() {
    return this.onSample(this.now + LEAD_SECONDS);
  }

  /** Whether a sound would play now, with no press to allow it. */
  get isRunning() {
    return this.#context.state === "running";
  }

  /** Whether a sound is waiting for the participant to turn it on. */
  get isHeldUp() {
    return !this.#button.hidden;
  }

  /** In ms, or null if the browser does not say. Its `baseLatency` alone would be too low. */
  get latency() {
    const seconds = TELLS_LATENCY && this.#context.outputLatency;
    return seconds ? Math.round(1000 * (seconds + (this.#context.baseLatency || 0))) : null;
  }

  /** @param {number} time Between two samples, a piece would be blurred against the next. */
  onSample(time) {
    return Math.round(time * this.#context.sampleRate) / this.#context.sampleRate;
  }

  /**
   * The time of what was leaving the loudspeaker when this happened.
   * @param {{timeStamp: number}} event
   */
  heardAt(event) {
    const { currentTime } = this.#context;
    const sinceEvent = (performance.now() - event.timeStamp) / 1000;
    return this.#epoch + currentTime - this.#lagBehind(currentTime) - sinceEvent;
  }

  /** @param {ArrayBuffer} file */
  decode(file) {
    return this.#context.decodeAudioData(file);
  }

  /** Resolves once sound is allowed. If the browser wants a press first, a button asks for it. */
  async ready() {
    await Promise.race([this.#resume(), pause(RESUME_MS)]);
    this.#isAwaited = true;
    this.#startWatching();
    while (!this.#isClosed && this.#context.state !== "running") await pause(WATCH_MS);
    this.#isAwaited = false;
  }

  /**
   * @param {Piece} piece
   * @param {AbortSignal} signal
   * @returns {Promise<void>} Resolves when it has been played, or is cut off by the signal.
   */
  play(piece, signal) {
    return new Promise((resolve) => {
      const finish = () => {
        this.#scheduled.delete(scheduled);
        signal.removeEventListener("abort", cutOff);
        resolve();
      };
      const cutOff = () => {
        scheduled.source?.stop();
        finish();
      };
      /** @type {Scheduled} */
      const scheduled = { ...piece, finish };
      signal.addEventListener("abort", cutOff);
      this.#scheduled.add(scheduled);
      this.#start(scheduled, 0);
      this.#startWatching();
    });
  }

  /** @param {boolean} isNeeded Whether something waits for the clock, even between sounds. */
  need(isNeeded) {
    this.#isNeeded = isNeeded;
    this.#startWatching();
  }

  /** @param {boolean} isHeld While it is, the clock stands still, and all sounds with it. */
  hold(isHeld) {
    this.#isPaused = isHeld;
    this.#lastMoved = { time: this.now, at: performance.now() };
    if (isHeld) this.#context.suspend().catch(() => {});
    else this.#resume();
    // The context takes a moment to run again, and that is no reason to offer the button.
    this.#quietUntil = performance.now() + RESUME_MS;
  }

  close() {
    this.#isClosed = true;
    this.#watch();
    this.#context.close().catch(() => {});
  }

  /**
   * How far the loudspeaker is behind the context, in seconds. The browser's timestamp of its
   * output is believed only if it agrees with the context's own clock.
   * @param {number} currentTime
   */
  #lagBehind(currentTime) {
    const { sampleRate } = this.#context;
    const stamp = TELLS_LATENCY ? this.#context.getOutputTimestamp?.() : undefined;
    const { contextTime = Number.NaN, performanceTime = Number.NaN } = stamp ?? {};
    const sinceStamp = (performance.now() - performanceTime) / 1000;
    // From 15.1 until 2024, Safari divided the stamp's time by the sample rate.
    const lags = [contextTime * sampleRate, contextTime].map((at) => currentTime - at - sinceStamp);
    const agreeing = lags.find((lag) => lag > -LEAD_SECONDS && lag < LONGEST_LAG_SECONDS);
    return agreeing ?? (this.latency ?? 0) / 1000;
  }

  /**
   * @param {Scheduled} piece
   * @param {number} skipped The seconds of it that were already played.
   */
  #start(piece, skipped) {
    const source = new AudioBufferSourceNode(this.#context, { buffer: piece.buffer });
    piece.source = source;
    source.addEventListener("ended", () => piece.source === source && piece.finish());
    source.connect(this.#context.destination);
    const when = Math.max(piece.time + skipped - this.#epoch, 0);
    source.start(when, piece.offset + skipped, piece.length - skipped);
  }

  /** A refusal is no failure: the button then offers a new context. */
  async #resume() {
    if (!this.#isClosed && !this.#isPaused) await this.#context.resume().catch(() => {});
  }

  /** Carry on from where the sound stopped. It must happen within the participant's press. */
  #replaceContext() {
    const reached = this.now;
    this.#context.close().catch(() => {});
    this.#context = new AudioContext();
    this.#resume();
    this.#epoch = this.onSample(reached - this.#context.currentTime - LEAD_SECONDS);
    this.#lastMoved = { time: this.now, at: performance.now() };
    for (const piece of this.#scheduled) {
      const skipped = Math.max(reached - piece.time, 0);
      if (skipped < piece.length) this.#start(piece, skipped);
      else piece.finish();
    }
  }

  #startWatching() {
    if (this.#watching === undefined) {
      this.#lastMoved = { time: this.now, at: performance.now() };
      this.#watching = setInterval(() => this.#watch(), WATCH_MS);
    }
    this.#watch();
  }

  /** Offer the button for as long as a sound is wanted and the clock does not move. */
  #watch() {
    if (!this.#isClosed && (this.#isPaused || performance.now() < this.#quietUntil)) return;
    const isInUse = this.#isAwaited || this.#isNeeded || this.#scheduled.size > 0;
    const isWanted = !this.#isClosed && isInUse;
    if (this.now !== this.#lastMoved.time)
      this.#lastMoved = { time: this.now, at: performance.now() };
    const isFrozen = performance.now() - this.#lastMoved.at > FROZEN_MS;
    const isHeldUp = isWanted && (isFrozen || this.#context.state !== "running");
    const isNews = isHeldUp && !this.isHeldUp;
    this.#button.hidden = !isHeldUp;
    if (isNews) {
      this.#button.focus();
      const [current] = this.#scheduled;
      if (current && current.time < this.now) current.onInterruption();
    }
    if (!isWanted) {
      clearInterval(this.#watching);
      this.#watching = undefined;
    }
  }
}
