/** Videos, which are loaded whole before their trial and stop whenever it does. */

import { element } from "../dom.js";
import { mediaFile } from "./files.js";

/** @param {string} name */
export function isVideo(name) {
  return /\.(mp4|webm)$/.test(name);
}

/**
 * A video whose first frame is ready to be painted.
 * @param {string} name
 * @param {string} label
 * @param {AbortSignal} signal Ends its trial.
 */
export async function video(name, label, signal) {
  const src = URL.createObjectURL(await mediaFile(name));
  const marks = { playsinline: true, disablepictureinpicture: true, preload: "auto" };
  const made = element("video", { src, "aria-label": label, ...marks });
  // Its menu would let it be skipped or slowed.
  made.addEventListener("contextmenu", (event) => event.preventDefault());
  await new Promise((resolve, reject) => {
    made.addEventListener("loadeddata", resolve);
    made.addEventListener("error", () => reject(new Error(`This browser cannot play ${name}.`)));
    made.load();
  });
  let isHeld = false;
  /** @param {Event} event */
  const onHold = (event) => {
    const wasHeld = isHeld;
    isHeld = /** @type {CustomEvent<boolean>} */ (event).detail && !made.paused;
    if (isHeld) made.pause();
    else if (wasHeld) resume(made);
  };
  document.addEventListener("timelinehold", onHold, { signal });
  signal.addEventListener("abort", () => {
    made.pause();
    URL.revokeObjectURL(src);
  });
  return made;
}

/** @param {Element | undefined} part */
export function videosIn(part) {
  return [...(part?.querySelectorAll("video") ?? [])];
}

/**
 * Play from the start. It resolves at the end, or when the video is stopped.
 * @param {HTMLVideoElement} clip
 */
export async function playThrough(clip) {
  if (clip.currentTime > 0) clip.currentTime = 0;
  await resume(clip);
  await new Promise((resolve) => clip.addEventListener("pause", resolve, { once: true }));
}

/** Options play side by side, so they are silent. @param {HTMLVideoElement} clip */
export function loopSilently(clip) {
  resume(Object.assign(clip, { muted: true, loop: true }));
}

/**
 * Whether the browser lets these play now. Asking during a press gets its leave for later too.
 * @param {HTMLVideoElement[]} clips
 */
export async function mayPlay(clips) {
  const refusals = clips.map((clip) => {
    const playing = clip.play();
    clip.pause();
    return playing.catch((error) => error.name === "NotAllowedError");
  });
  return !(await Promise.all(refusals)).includes(true);
}

/** Being stopped before it has begun is no fault. @param {HTMLVideoElement} clip */
function resume(clip) {
  return clip.play().catch((error) => {
    if (error.name !== "AbortError") throw error;
  });
}
