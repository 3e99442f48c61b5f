/** Every sound goes through here, the sound check's too, and is timed by the audio clock. */

import { byId, pause } from "./dom.js";
import { mediaFile, PIECE_SECONDS } from "./media.js";

const LEAD_SECONDS = 0.05;
const RESUME_MS = 300;
// As the server cuts a long sound: see stimuli/audio.py.
const OVERLAP_SECONDS = 0.2;
const PIECES_AHEAD = 3;
// Asking Firefox on Linux how late its sound is now and then freezes the tab for good.
const TELLS_LATENCY = !/X11.*Firefox/.test(navigator.userAgent);

/**
 * @typedef {object} Playing
 * @property {number} gap Seconds between sounds.
 * @property {AbortSignal} signal
 * @property {(index: number) => void} onSound Told which sound is playing, or -1.
 * @property {() => void} onStall Told when a piece came too late, and left a gap.
 */

export class Speaker {
  context = new AudioContext();
  #isNeeded = false;
  /** When the latest sound began on the audio clock, moved on by any gaps in it. */
  #origin = 0;

  constructor() {
    // Where the browser allows it, an iPhone's silent switch then leaves the study audible.
    const { audioSession } = /** @type {{audioSession?: {type: string}}} */ (navigator);
    if (audioSession) audioSession.type = "playback";
    this.context.addEventListener("statechange", () => this.#offerStart());
    for (const gesture of ["click", "keydown"]) {
      document.addEventListener(gesture, () => this.#resume(), { capture: true });
    }
  }

  /** In ms, if it is known. */
  get latency() {
    if (!TELLS_LATENCY) return null;
    return Math.round(1000 * ((this.context.outputLatency || 0) + (this.context.baseLatency || 0)));
  }

  /**
   * How many ms of the latest sound had left the loudspeaker when this happened.
   * @param {Event} event
   */
  positionAt(event) {
    const { contextTime = 0, performanceTime = 0 } = TELLS_LATENCY
      ? this.context.getOutputTimestamp()
      : { contextTime: this.context.currentTime, performanceTime: performance.now() };
    return 1000 * (contextTime - this.#origin) + event.timeStamp - performanceTime;
  }

  /**
   * Resolves when the last sound has really been played, so never while audio is suspended.
   * @param {string[][]} sounds Each as the names of its pieces.
   * @param {Playing} playing
   */
  async play(sounds, playing) {
    const firsts = await Promise.all(sounds.map(([name]) => this.#decoded(name)));
    await this.#running();
    let time = this.#soon();
    let announced = Promise.resolve();
    for (const [index, pieces] of sounds.entries()) {
      /** @type {Promise<unknown>[]} */
      const endings = [];
      const before = announced.then(async () => {
        if (index > 0) await pause(1000 * playing.gap);
        playing.onSound(index);
      });
      this.#origin = time;
      for (const [number, name] of pieces.entries()) {
        await endings[number - PIECES_AHEAD];
        const buffer = number ? await this.#decoded(name) : firsts[index];
        if (playing.signal.aborted) return;
        if (number && time < this.context.currentTime) {
          playing.onStall();
          this.#origin += this.#soon() - time;
          time = this.#soon();
        }
        const offset = pieces.length > 1 ? OVERLAP_SECONDS : 0;
        const length = number < pieces.length - 1 ? PIECE_SECONDS : buffer.duration - 2 * offset;
        const source = new AudioBufferSourceNode(this.context, { buffer });
        source.connect(this.context.destination);
        source.start(time, offset, length);
        playing.signal.addEventListener("abort", () => source.stop());
        endings.push(new Promise((resolve) => source.addEventListener("ended", resolve)));
        time += length;
      }
      time = this.#onSample(time + playing.gap);
      announced = Promise.all([before, ...endings]).then(() => playing.onSound(-1));
    }
    await announced;
    this.#isNeeded = false;
    this.#offerStart();
  }

  close() {
    this.#isNeeded = false;
    if (this.context.state !== "closed") this.context.close();
  }

  /** @param {string} name */
  async #decoded(name) {
    return this.context.decodeAudioData(await (await mediaFile(name)).arrayBuffer());
  }

  #soon() {
    return this.#onSample(this.context.currentTime + LEAD_SECONDS);
  }

  /** @param {number} time Between two samples, a piece would be blurred against the next. */
  #onSample(time) {
    return Math.round(time * this.context.sampleRate) / this.context.sampleRate;
  }

  #resume() {
    return this.context.state === "closed" ? undefined : this.context.resume();
  }

  async #running() {
    await Promise.race([this.#resume(), pause(RESUME_MS)]);
    this.#isNeeded = true;
    this.#offerStart();
    while (this.context.state !== "running") {
      await new Promise((resolve) => {
        this.context.addEventListener("statechange", resolve, { once: true });
      });
    }
  }

  #offerStart() {
    const button = byId("start-sound");
    button.hidden = !this.#isNeeded || this.context.state === "running";
    if (!button.hidden) button.focus();
  }
}
