/** How a turn went, as both partners see it. */

import { element } from "../dom.js";
import { wording } from "../setup.js";
import { visible } from "../trial/visible.js";
import { announce } from "./attention.js";
import { showInterlude } from "./waiting-room.js";

/**
 * @typedef {object} Outcome
 * @property {number} turn No other turn of the run has this number.
 * @property {"director" | "matcher"} role This run's, in that turn.
 * @property {boolean} success
 * @property {number} score
 * @property {number} played
 * @property {string} message
 * @property {import("../trial/visible.js").Shown} [target]
 * @property {import("../trial/visible.js").Shown} [chosen] None, if the matcher's time ran out.
 * @property {string[]} images
 * @property {number} seconds
 */

/**
 * @param {Outcome} outcome
 * @param {AbortSignal} over
 */
export async function showOutcome(outcome, over) {
  const { success, message, target, chosen, images } = outcome;
  /**
   * @param {string} caption
   * @param {import("../trial/visible.js").Shown} [shown]
   */
  const figure = async (caption, shown) => {
    const drawn = shown && (await visible({ trial: { images }, over }, shown));
    return drawn && element("figure", {}, drawn, element("figcaption", {}, caption));
  };
  const figures = await Promise.all([
    figure(wording.meant, target),
    !success && figure(wording.chosen, chosen),
  ]);
  if (over.aborted) return;
  const verdict = success ? wording.understood : wording.misunderstood;
  const score = sharedScore(outcome);
  showInterlude(
    "outcome",
    element("h1", { class: `notice ${success ? "right" : ""}` }, verdict),
    messageOf(message),
    element("div", { class: "compared" }, ...figures),
    score,
  );
  announce(`${verdict} ${score.textContent}`);
}

/** @param {Outcome} outcome */
export function sharedScore({ score, played }) {
  const tally = element("b", { dir: "ltr" }, `${score} / ${played}`);
  return element("p", { class: "score" }, `${wording.shared_score}: `, tally);
}

/** @param {string} text What a participant typed, so it is never read as HTML. */
export function messageOf(text) {
  const label = element("span", { class: "spoken-only" }, `${wording.message}: `);
  const marks = { class: "ipa", translate: "no", dir: "auto" };
  return element("p", { class: "message" }, label, element("span", marks, text || "—"));
}
