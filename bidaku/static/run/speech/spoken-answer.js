/** The task that presents an item, and records the answer. */

import { element } from "../dom.js";
import { wording } from "../setup.js";
import { Countdown } from "../trial/countdown.js";
import { isKey, labelWithKeys } from "../trial/keys.js";
import { present } from "../trial/presenting.js";
import { SETTLE_MS } from "../trial/stage.js";
import { hold } from "./held-recordings.js";
import { recordingSign } from "./level-meter.js";
import { peakOf } from "./microphone.js";
import { doubtMicrophone, microphoneUntil } from "./microphone-check.js";
import { wavOf } from "./wav.js";

/** People press Done as they say their last sound. */
const TAIL_MS = 300;
/** 66 dB below full scale: a microphone that is muted, and not a person who says nothing. */
const SILENT = 0.0005;

/** @type {import("../trial/stage.js").Task} */
export async function spokenAnswer(stage, display) {
  const microphone = await microphoneUntil(stage.over);
  if (!microphone) return;
  const [waits, isSelfEnded] = [display.record_from === "button", display.until === "done"];
  const sign = recordingSign();
  const label = element("span", {}, waits ? wording.record : wording.done);
  const button = element("button", { type: "button", class: "option" }, label);
  labelWithKeys(button, ["space"]);
  stage.controls.append(sign);
  if (waits || isSelfEnded) stage.controls.append(element("div", { class: "options" }, button));
  if (!isSelfEnded && !display.hides_countdown) stage.countdown = new Countdown(display.record_ms);
  stage.endsByItself = !waits;
  await present(stage, display);
  const { openedAt } = stage;
  if (stage.over.aborted || openedAt === undefined) return;

  const startedAt = waits ? await pressed(stage, button, openedAt) : openedAt;
  const recording = microphone.record(startedAt, display.record_ms);
  sign.textContent = wording.recording;
  stage.countdown?.run(stage.over);
  label.textContent = wording.done;
  if (!isSelfEnded) button.style.visibility = "hidden";
  const doneAt = await Promise.race([
    recording.samples.then(() => undefined),
    ...(isSelfEnded ? [pressed(stage, button, startedAt + SETTLE_MS)] : []),
  ]);
  if (doneAt) recording.endAt(doneAt + TAIL_MS);
  stage.complete = async (answer) => {
    const samples = await recording.samples;
    sign.textContent = "";
    if (peakOf(samples) < SILENT) doubtMicrophone();
    return {
      ...answer,
      rt_ms: doneAt ? Math.round(doneAt - openedAt) : null,
      microphone: { ...microphone.granted, start_ms: Math.round(startedAt - openedAt) },
      audio: await hold(wavOf(samples, microphone.rate)),
    };
  };
  stage.answer(null);
}

/**
 * Resolves with the time stamp of a press of the button, or of the space bar.
 * @param {import("../trial/stage.js").Stage} stage
 * @param {HTMLButtonElement} button
 * @param {number} notBefore So that a double press does not end what it has just begun.
 * @returns {Promise<number>}
 */
function pressed(stage, button, notBefore) {
  return new Promise((resolve) => {
    /** @param {Event} event */
    const heed = (event) => {
      event.preventDefault();
      if (event.timeStamp >= notBefore) resolve(event.timeStamp);
    };
    button.addEventListener("click", heed);
    stage.onKey((event) => isKey(event, "space") && heed(event));
  });
}
