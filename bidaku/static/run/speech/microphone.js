/** An open microphone. It keeps the last moments, so a recording can begin at a time just past. */

import { pause } from "../dom.js";
import { download } from "../saving/connection.js";

const KEPT_SECONDS = 2;
/** Long enough to learn the clock, and for a device's first click to pass. */
const WARM_UP_SECONDS = 0.3;
const STALLED_MS = 3000;
const WATCH_MS = 50;
const HIGHEST_RATE = 96000;
const PROCESSING = /** @type {const} */ ({
  autoGainControl: "gain-control",
  noiseSuppression: "noise-suppression",
  echoCancellation: "echo-cancellation",
});

/**
 * @typedef {object} Chunk
 * @property {Float32Array} samples
 * @property {number} start How many samples came before it.
 * @property {number} origin When the very first sample came, if this chunk was not delayed.
 *
 * @typedef {object} Recording
 * @property {Promise<Float32Array>} samples It is cut short if the microphone fails.
 * @property {(timeStamp: number) => void} endAt
 */

export class Microphone {
  /** @type {Chunk[]} */
  #chunks = [];
  #count = 0;
  #heardAt = performance.now();
  /** @type {Set<(chunk?: Chunk) => void>} */
  #listeners = new Set();
  #track;
  #context;
  /** @type {AudioNode[]} Firefox stops a source that nothing refers to. */
  #nodes = [];

  /**
   * Ask for the microphone, with the browser's processing off. It throws as `getUserMedia` does.
   * @param {string} [deviceId]
   */
  static async open(deviceId) {
    if (!navigator.mediaDevices?.getUserMedia || !window.AudioWorkletNode) {
      throw new DOMException("This page cannot record.", "NotSupportedError");
    }
    // An iPhone refuses to record in a session that is for playback alone.
    const { audioSession } = /** @type {{audioSession?: {type: string}}} */ (navigator);
    if (audioSession) audioSession.type = "play-and-record";
    const off = Object.fromEntries(Object.keys(PROCESSING).map((name) => [name, false]));
    const audio = { ...off, deviceId: deviceId ? { exact: deviceId } : undefined };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const microphone = new Microphone(stream.getAudioTracks()[0]);
    await microphone.#listenTo(stream).catch((error) => {
      microphone.close();
      throw error;
    });
    return microphone;
  }

  /** @param {MediaStreamTrack} track */
  constructor(track) {
    this.#track = track;
    /** @type {MediaTrackSettings & {latency?: number}} */
    this.settings = track.getSettings();
    // At the device's own rate, nothing is resampled.
    const { sampleRate } = this.settings;
    this.#context = new AudioContext({
      sampleRate: sampleRate && Math.min(sampleRate, HIGHEST_RATE),
    });
  }

  /** @param {MediaStream} stream */
  async #listenTo(stream) {
    const context = this.#context;
    const worklet = new URL("./capture.js", import.meta.url).href;
    // Into the browser's cache, since a worklet is asked for only once.
    await download(worklet);
    await context.audioWorklet.addModule(worklet);
    const mono = { channelCount: 1, channelCountMode: /** @type {const} */ ("explicit") };
    const capture = new AudioWorkletNode(context, "capture", mono);
    capture.port.onmessage = ({ data }) => this.#receive(data);
    const source = context.createMediaStreamSource(stream);
    // It puts out only silence, but some browsers run only what leads to the loudspeaker.
    source.connect(capture).connect(context.destination);
    this.#nodes.push(source, capture);
    context.resume().catch(() => {});
    this.#heardAt = performance.now();
    while (this.#count < WARM_UP_SECONDS * this.rate) {
      if (this.#hasFailed) throw new DOMException("No samples came.", "NotReadableError");
      await pause(WATCH_MS);
    }
  }

  get rate() {
    return this.#context.sampleRate;
  }

  get #hasFailed() {
    return this.#track.readyState === "ended" || performance.now() - this.#heardAt > STALLED_MS;
  }

  get isWorking() {
    return !this.#hasFailed && !this.#track.muted && this.#context.state === "running";
  }

  /** The highest of the latest samples, from 0 to 1. */
  get level() {
    return Math.max(0, ...this.#chunks.slice(-8).map(({ samples }) => peakOf(samples)));
  }

  /** What the browser really granted, as app/participants/recordings.py reads it. */
  get granted() {
    const { settings } = this;
    const names = /** @type {(keyof typeof PROCESSING)[]} */ (Object.keys(PROCESSING));
    /** @type {string[]} */
    const processing = names.filter((name) => settings[name]).map((name) => PROCESSING[name]);
    if ((settings.sampleRate ?? this.rate) !== this.rate) processing.push("resampling");
    const isTold = processing.length > 0 || names.some((name) => name in settings);
    const input_latency_ms = settings.latency ? Math.round(1000 * settings.latency) : null;
    return { processing: isTold ? processing : null, input_latency_ms };
  }

  /**
   * @param {number} timeStamp When it begins: now, or up to two seconds ago.
   * @param {number} longestMs
   * @returns {Recording}
   */
  record(timeStamp, longestMs) {
    const first = Math.max(this.#sampleAt(timeStamp), this.#chunks[0].start);
    const whole = new Float32Array(this.#samplesIn(longestMs));
    let { length } = whole;
    const samples = new Promise((resolve) => {
      /** @param {Chunk} [chunk] */
      const take = (chunk) => {
        if (chunk) copy(chunk.samples, whole, chunk.start - first);
        const reached = (chunk ? chunk.start + chunk.samples.length : this.#count) - first;
        if (reached < length && (chunk || !this.#hasFailed)) return;
        this.#listeners.delete(take);
        clearInterval(watching);
        resolve(whole.subarray(0, Math.max(Math.min(length, reached), 1)));
      };
      const watching = setInterval(take, WATCH_MS);
      this.#listeners.add(take);
      for (const chunk of this.#chunks) take(chunk);
    });
    /** @param {number} end */
    const endAt = (end) => {
      length = Math.min(length, this.#samplesIn(end - timeStamp));
    };
    return { samples, endAt };
  }

  close() {
    this.#track.stop();
    for (const node of this.#nodes) node.disconnect();
    this.#context.close().catch(() => {});
  }

  /** @param {number} ms */
  #samplesIn(ms) {
    return Math.round((ms * this.rate) / 1000);
  }

  /** @param {number} timeStamp Which sample reached the microphone then? */
  #sampleAt(timeStamp) {
    // A message can only be late, so the promptest one tells how the two clocks stand.
    const origin = Math.min(...this.#chunks.map((chunk) => chunk.origin));
    return this.#samplesIn(timeStamp - origin + 1000 * (this.settings.latency ?? 0));
  }

  /** @param {Float32Array} samples */
  #receive(samples) {
    const start = this.#count;
    this.#count += samples.length;
    this.#heardAt = performance.now();
    const chunk = { samples, start, origin: this.#heardAt - (1000 * this.#count) / this.rate };
    this.#chunks.push(chunk);
    if (start - this.#chunks[0].start > KEPT_SECONDS * this.rate) this.#chunks.shift();
    for (const listener of this.#listeners) listener(chunk);
  }
}

/**
 * @param {Float32Array} part
 * @param {Float32Array} whole
 * @param {number} at What falls outside is left out.
 */
function copy(part, whole, at) {
  if (at < whole.length)
    whole.set(part.subarray(Math.max(-at, 0), whole.length - at), Math.max(at, 0));
}

/** @param {Float32Array} samples */
export function peakOf(samples) {
  return samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
}
