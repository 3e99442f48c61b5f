/** Every sound goes through here, the sound check's too, and is timed by the audio clock. */

import { pause } from "../dom.js";
import { AudioOutput } from "./audio-output.js";
import { PIECE_SECONDS, soundFile } from "./files.js";

// As the server cuts a long sound: see stimuli/media/audio.py.
const OVERLAP_SECONDS = 0.2;
const PIECES_AHEAD = 3;

/**
 * @typedef {object} Playing
 * @property {number} gap Seconds between sounds.
 * @property {(index: number) => void} onSound Told which sound is playing, or -1.
 * @property {() => void} onStall Told of each gap: a piece came late, or the device stopped.
 *
 * @typedef {object} Sounds Some sounds that are ready to be played one after another.
 * @property {number} seconds Infinite until the last piece of a long one has its time.
 * @property {(time: number, signal: AbortSignal) => Promise<void>} play Resolves when the last has
 * really been played, so never while audio is suspended.
 */

export class Speaker {
  output = new AudioOutput();
  /** When the latest sound began on the audio clock, moved on by any gaps in it. */
  #origin = 0;

  /**
   * How many ms of the latest sound had left the loudspeaker when this happened.
   * @param {Event} event
   */
  positionAt(event) {
    return 1000 * (this.output.heardAt(event) - this.#origin);
  }

  /**
   * Decode the sounds, and wait until the browser allows them.
   * @param {string[][]} sounds Each as the names of its pieces.
   * @param {Playing} playing
   * @returns {Promise<Sounds>}
   */
  async prepare(sounds, playing) {
    const firsts = await Promise.all(sounds.map((pieces) => this.#decoded(pieces, 0)));
    await this.output.ready();
    const gap = this.output.onSample(playing.gap);
    const whole = firsts.reduce((sum, { duration }) => sum + duration, gap * (firsts.length - 1));
    /** @type {Sounds} */
    const prepared = {
      seconds: sounds.some((pieces) => pieces.length > 1) ? Infinity : whole,
      play: (time, signal) =>
        this.#play(sounds, firsts, { ...playing, gap }, time, signal, (end) => {
          prepared.seconds = end - time;
        }),
    };
    return prepared;
  }

  /**
   * @param {string[][]} sounds
   * @param {AudioBuffer[]} firsts Each one's first piece.
   * @param {Playing} playing
   * @param {number} time
   * @param {AbortSignal} signal
   * @param {(end: number) => void} onScheduled
   */
  async #play(sounds, firsts, { gap, onSound, onStall }, time, signal, onScheduled) {
    const { output } = this;
    let announced = Promise.resolve();
    for (const [index, pieces] of sounds.entries()) {
      /** @type {Promise<void>[]} */
      const endings = [];
      const start = index ? output.onSample(time + gap) : time;
      const before = announced.then(async () => {
        await pause(1000 * (start - output.now));
        if (!signal.aborted) onSound(index);
      });
      time = start;
      this.#origin = time;
      for (const number of pieces.keys()) {
        if (number) await endings[number - PIECES_AHEAD];
        const buffer = number ? await this.#decoded(pieces, number) : firsts[index];
        if (signal.aborted) return;
        if (number && time < output.now) {
          onStall();
          const { soon } = output;
          this.#origin += soon - time;
          time = soon;
        }
        const offset = pieces.length > 1 ? OVERLAP_SECONDS : 0;
        const length = number < pieces.length - 1 ? PIECE_SECONDS : buffer.duration - 2 * offset;
        endings.push(
          output.play({ buffer, time, offset, length, onInterruption: onStall }, signal),
        );
        time += length;
      }
      announced = Promise.all([before, ...endings]).then(() => onSound(-1));
    }
    onScheduled(time);
    await announced;
  }

  /**
   * @param {string[]} pieces
   * @param {number} number
   */
  async #decoded(pieces, number) {
    return this.output.decode(await soundFile(pieces, number));
  }
}
