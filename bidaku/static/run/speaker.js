/** Every sound goes through here, the sound check's too, and is timed by the audio clock. */

import { AudioOutput } from "./audio-output.js";
import { pause } from "./dom.js";
import { mediaFile, PIECE_SECONDS } from "./media.js";

// As the server cuts a long sound: see stimuli/audio.py.
const OVERLAP_SECONDS = 0.2;
const PIECES_AHEAD = 3;

/**
 * @typedef {object} Playing
 * @property {number} gap Seconds between sounds.
 * @property {AbortSignal} signal
 * @property {(index: number) => void} onSound Told which sound is playing, or -1.
 * @property {() => void} onStall Told of each gap: a piece came late, or the device stopped.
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
   * Resolves when the last sound has really been played, so never while audio is suspended.
   * @param {string[][]} sounds Each as the names of its pieces.
   * @param {Playing} playing
   */
  async play(sounds, { gap, signal, onSound, onStall }) {
    const { output } = this;
    const firsts = await Promise.all(sounds.map(([name]) => this.#decoded(name)));
    await output.ready();
    let time = output.soon;
    let announced = Promise.resolve();
    for (const [index, pieces] of sounds.entries()) {
      /** @type {Promise<void>[]} */
      const endings = [];
      const before = announced.then(async () => {
        if (index > 0) await pause(1000 * gap);
        onSound(index);
      });
      this.#origin = time;
      for (const [number, name] of pieces.entries()) {
        await endings[number - PIECES_AHEAD];
        const buffer = number ? await this.#decoded(name) : firsts[index];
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
      time = output.onSample(time + gap);
      announced = Promise.all([before, ...endings]).then(() => onSound(-1));
    }
    await announced;
  }

  /** @param {string} name */
  async #decoded(name) {
    return this.output.decode(await (await mediaFile(name)).arrayBuffer());
  }
}
