/** Ways to reach somebody who is not looking at the page, or cannot see it. */

import { byId, element } from "../dom.js";

const RATE = 24_000;
const NOTES_HZ = [660, 880];
const NOTE_SECONDS = 0.3;
const LOUDNESS = 0.2;

const ownTitle = document.title;
const spoken = element("p", { class: "spoken-only", "aria-live": "polite" });

/** A screen reader heeds only a region that was on the page before its text changed. */
export function prepareAnnouncements() {
  if (!spoken.isConnected) byId("running").append(spoken);
}

/** @param {string} text It is read out in full, though the screen may have moved on. */
export function announce(text) {
  spoken.textContent = text;
}

export function isAway() {
  return document.hidden || !document.hasFocus();
}

/** @param {string} text The tab's title, until the participant is back. */
export function flagTitle(text) {
  document.title = `● ${text}`;
  const back = new AbortController();
  const restore = () => {
    if (isAway()) return;
    document.title = ownTitle;
    back.abort();
  };
  const watching = setInterval(restore, 1000);
  back.signal.addEventListener("abort", () => clearInterval(watching));
}

/**
 * Two soft notes, if the browser allows sound without asking.
 * @param {import("../media/audio-output.js").AudioOutput} output
 * @param {AbortSignal} signal
 */
export function chime(output, signal) {
  if (!output.isRunning) return;
  const each = NOTE_SECONDS * RATE;
  const buffer = new AudioBuffer({ length: each * NOTES_HZ.length, sampleRate: RATE });
  const samples = buffer.getChannelData(0);
  for (const index of samples.keys()) {
    const share = (index % each) / each;
    const envelope = Math.min(30 * share, 1) * (1 - share) ** 2;
    const hertz = NOTES_HZ[Math.floor(index / each)];
    samples[index] = LOUDNESS * envelope * Math.sin((2 * Math.PI * hertz * index) / RATE);
  }
  const whole = { buffer, offset: 0, length: buffer.duration };
  output.play({ ...whole, time: output.soon, onInterruption() {} }, signal);
}
