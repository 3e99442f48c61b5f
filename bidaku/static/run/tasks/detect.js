import { element, pause } from "../dom.js";
import { wording } from "../setup.js";
import { isKey, labelWithKeys } from "../trial/keys.js";
import { present } from "../trial/presenting.js";

const MOST_PRESSES = 5000;
const GAP_SECONDS = 1.5;

/** @type {import("../trial/stage.js").Task} */
export default async function detect(stage, display) {
  stage.endsByItself = true;
  stage.tallied = ["targets", "hits", "false_alarms"];
  const watched = display.stream_steps && watchedStream(display);
  /** @type {number[]} */
  const presses = [];
  /** @param {Event} event */
  const press = (event) => {
    // The press is then meant for the button that turns the sound on.
    if (stage.speaker.output.isHeldUp) return;
    event.preventDefault();
    if (stage.controls.disabled || presses.length >= MOST_PRESSES) return;
    presses.push(Math.max(Math.round((watched ?? stage.speaker).positionAt(event)), 0));
    button.animate({ scale: [0.94, 1] }, 150);
  };
  const label = watched ? wording.seen_it : wording.heard_it;
  const button = element("button", { type: "button", class: "option press" }, label);
  labelWithKeys(button, display.keys ?? ["space"]);
  /** @type {string[]} */
  const keys = display.keys ?? ["space", "enter"];
  // A finger going down is timed as a key is. A click comes only when it lifts.
  button.addEventListener("pointerdown", press);
  stage.onKey((event) => keys.some((key) => isKey(event, key)) && press(event));
  const cue = element("p", { class: "cue" }, watched ? wording.look_for : wording.listen_for);
  stage.controls.append(cue, button);
  const begin = () => {
    cue.classList.add("spent");
    stage.open();
  };
  /** @param {import("../trial/steps.js").Step} step */
  const onStep = (step) => {
    stage.section.classList.remove("unrevealed");
    if (watched.reached(step)) begin();
  };
  /** @param {number} playing */
  const onSound = (playing) => {
    if (playing >= 0) stage.section.classList.remove("unrevealed");
    if (playing === stage.trial.audio.length - 1) begin();
  };
  await present(stage, display, watched ? { onStep } : { onSound, gap: GAP_SECONDS });
  if (stage.over.aborted) return;
  await pause(display.window_ms);
  stage.answer(presses);
}

/**
 * The time within a stream that is shown. It counts from the frame of the latest step, so that a
 * pause moves no press away from its target.
 * @param {{steps: import("../trial/steps.js").Step[], stream_steps: number}} display
 */
function watchedStream({ steps, stream_steps }) {
  const [first, last] = [steps.at(-stream_steps), steps.at(-1)];
  let [hasBegun, planned, length, since] = [false, 0, 0, 0];
  let isOver = false;
  return {
    /** @param {import("../trial/steps.js").Step} step Is told of each, and says if the stream is on. */
    reached(step) {
      hasBegun ||= step === first;
      if (!hasBegun || isOver) return hasBegun;
      planned += length;
      [length, since, isOver] = [
        step.ms ?? 0,
        Number(document.timeline.currentTime),
        step === last,
      ];
      return true;
    },
    /** @param {Event} event */
    positionAt: ({ timeStamp }) =>
      planned + Math.min(timeStamp - since, isOver ? Infinity : length),
  };
}
