/** After a practice trial. The server marks the answer, so the browser never holds the key. */

import { element, pause } from "../dom.js";
import { ask } from "../saving/server.js";
import { forget, keep, PERSONAL, recall } from "../saving/storage.js";
import { setup, wording } from "../setup.js";
import { showTrial } from "../task-modules.js";
import { announced } from "../waiting.js";
import { SETTLE_MS, Stage } from "./stage.js";
import { visible } from "./visible.js";

/**
 * @typedef {object} Mark
 * @property {boolean} correct
 * @property {Record<string, number | null>} scores
 * @property {string} [text] The right answer, written out.
 * @property {import("./visible.js").Shown} [shown] Or in pictures.
 * @property {number} [option] Or its number.
 */

const dueKey = () => `feedback:${setup.token}`;

/**
 * @param {Stage} stage
 * @param {unknown} response
 * @param {Promise<void>} saved Settles when the response is stored.
 */
export async function giveFeedback(stage, response, saved) {
  keep(dueKey(), { trial: stage.trial, response }, PERSONAL);
  const mark = saved.then(() => markOf(stage.trial));
  await showMark(await announced(mark, wording.saving, stage.section), stage);
}

/**
 * Feedback that a reload cut off, under its trial as it was answered. No sound is played again.
 * @param {import("../media/speaker.js").Speaker} speaker
 */
export async function giveOverdueFeedback(speaker) {
  const due = recall(dueKey(), PERSONAL);
  // It is refused if its answer was, and that trial is then asked again.
  const mark = due && (await markOf(due.trial).catch(console.warn));
  if (!mark) return cancelFeedback();
  const stage = new Stage(due.trial, speaker, { given: due.response });
  await showTrial(stage);
  await showMark(mark, stage);
}

export function cancelFeedback() {
  forget(dueKey(), PERSONAL);
}

/**
 * @param {import("./stage.js").Trial} trial
 * @returns {Promise<Mark>}
 */
function markOf({ number }) {
  return ask(`feedback/${number}`, "correct");
}

/**
 * @param {Mark} mark
 * @param {Stage} stage
 */
export async function showMark({ correct, scores, text, shown, option = 0 }, stage) {
  const { section: trial, tallied } = stage;
  const verdict = correct ? wording.right : scores.timed_out ? wording.too_slow : wording.wrong;
  const isSilent = stage.trial.audio.length === 0;
  /** @type {Record<string, string>} */
  const labels = { ...wording, targets: isSilent ? wording.sightings : wording.targets };
  const tallies = tallied
    .filter((name) => name in scores)
    .map((name) => element("span", { class: "tally" }, `${labels[name]}: ${scores[name]}`));
  const written = shown
    ? await visible(stage, shown)
    : text && element("span", { class: "ipa", translate: "no", dir: "auto" }, text);
  const solution = !correct && written && element("span", {}, ` ${wording.solution}: `, written);
  trial.querySelectorAll(".option")[option - 1]?.classList.add("solution");
  if (!correct) trial.querySelector(".chosen")?.classList.add("mistake");
  const spent = trial.querySelectorAll(".controls :is(.primary, .hint, .symbols, .press, .cue)");
  for (const part of spent) part.remove();
  const next = element(
    "button",
    { type: "button", class: "primary", disabled: true },
    wording.next,
  );
  const marks = { class: `notice ${correct ? "right" : ""}`, role: "alert" };
  trial.append(element("p", marks, verdict, solution, ...tallies), next);
  await pause(SETTLE_MS);
  Object.assign(next, { disabled: false }).focus();
  await new Promise((resolve) => next.addEventListener("click", resolve));
  next.disabled = true;
  cancelFeedback();
}
