/** How much of a long sound is left: a bar that shrinks, and the minutes. */

import { element } from "../dom.js";
import { timeLeft } from "../trial/countdown.js";
import { PIECE_SECONDS } from "./files.js";

/** Changes come at random times. At a steady beat, they could be taken for the ends of words. */
const SHORTEST_MS = 1500;
const LONGEST_MS = 4500;

export class StreamProgress {
  #text = element("span", { role: "timer" });
  #bar = element("i");
  /** It keeps its room while nothing plays, so that nothing moves. */
  whole = element("p", { class: "countdown stream-progress spent" }, this.#text, this.#bar);
  /** @type {number | undefined} */
  #timer;
  #output;

  /**
   * @param {import("./audio-output.js").AudioOutput} output
   * @param {AbortSignal} over
   */
  constructor(output, over) {
    this.#output = output;
    // Or its line would have no height at first.
    this.#text.textContent = timeLeft(1, "minute");
    over.addEventListener("abort", () => this.follow([]));
  }

  /** @param {string[]} pieces Those of the sound that starts now. A short one shows nothing. */
  follow(pieces) {
    clearTimeout(this.#timer);
    this.whole.classList.toggle("spent", pieces.length < 2);
    if (pieces.length < 2) return;
    // The last piece is shorter, by an amount that is not known until it has come.
    const seconds = (pieces.length - 0.5) * PIECE_SECONDS;
    const end = this.#output.now + seconds;
    const update = () => {
      const left = Math.max(end - this.#output.now, 1);
      this.#text.textContent = timeLeft(Math.ceil(left / 60), "minute");
      this.#bar.style.transform = `scaleX(${left / seconds})`;
      this.#timer = setTimeout(update, SHORTEST_MS + Math.random() * (LONGEST_MS - SHORTEST_MS));
    };
    update();
  }
}
