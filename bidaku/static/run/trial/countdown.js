/** A trial's time limit, as the seconds left and a bar that shrinks. */

import { element } from "../dom.js";
import { wording } from "../setup.js";

/** A screen reader is warned once, this long before the end of a limit at least twice as long. */
const WARNING_SECONDS = 10;
const TICK_MS = 200;

export class Countdown {
  #text = element("span", { id: "time-left", role: "timer" });
  #warning = element("span", { class: "spoken-only", "aria-live": "polite" });
  #bar = element("i");
  #whole = element("p", { class: "countdown" }, this.#text, this.#bar, this.#warning);
  #limit;

  /** @param {number} limit In ms. */
  constructor(limit) {
    this.#limit = limit;
    this.#text.textContent = timeLeft(limit / 1000);
  }

  /** @param {HTMLElement} trial */
  showIn(trial) {
    // Above the answer, where a phone's keyboard cannot cover it.
    trial.querySelector(".controls")?.before(this.#whole);
    trial.setAttribute("aria-describedby", this.#text.id);
  }

  /** @param {AbortSignal} over */
  run(over) {
    const limit = this.#limit;
    const deadline = performance.now() + limit;
    const isStepped = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const easing = isStepped ? `steps(${Math.ceil(limit / 1000)})` : "linear";
    this.#bar.animate({ transform: ["scaleX(1)", "scaleX(0)"] }, { duration: limit, easing });
    const ticking = setInterval(() => {
      const seconds = Math.max(Math.ceil((deadline - performance.now()) / 1000), 0);
      this.#text.textContent = timeLeft(Math.min(seconds, limit / 1000));
      const isDue = seconds <= WARNING_SECONDS && limit >= 2000 * WARNING_SECONDS;
      if (isDue) this.#warning.textContent ||= this.#text.textContent;
    }, TICK_MS);
    over.addEventListener("abort", () => {
      clearInterval(ticking);
      this.#whole.classList.add("spent");
    });
  }
}

/**
 * @param {number} count
 * @param {"second" | "minute"} [unit]
 */
export function timeLeft(count, unit = "second") {
  const time = inStudysLanguage(count, unit);
  return wording.time_left ? `${wording.time_left}: ${time}` : time;
}

/**
 * @param {number} count
 * @param {"second" | "minute"} unit
 */
function inStudysLanguage(count, unit) {
  try {
    const language = document.documentElement.lang;
    return count.toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
  } catch {
    // A study may give its language a tag that the browser refuses.
    return `${count} ${unit === "second" ? "s" : "min"}`;
  }
}
