/** Noticing that a run has gone on in another tab, or on another device. */

import { setup } from "./setup.js";

/** @typedef {"opened" | "answered" | "stopped" | "ended"} News */

/** After this long without a touch, the participant may have been at another device. */
const AWAY_MS = 30_000;

/** @type {BroadcastChannel | undefined} */
let channel;

/** @param {(news: News) => void} listener Told what this run's other tabs do. */
export function listenToTabs(listener) {
  try {
    channel = new BroadcastChannel(`bidaku:${setup.token}`);
    channel.addEventListener("message", ({ data }) => listener(data));
  } catch {
    // It can be blocked along with storage. The server then tells, as it does between devices.
  }
}

/** @param {News} news */
export function tellTabs(news) {
  channel?.postMessage(news);
}

/**
 * @param {() => void} listener Called when the participant seems to have come back to this page.
 * @param {AbortSignal} signal
 */
export function onReturn(listener, signal) {
  let lastSeen = Date.now();
  const notePresence = () => {
    if (Date.now() - lastSeen > AWAY_MS) listener();
    lastSeen = Date.now();
  };
  for (const type of ["pointermove", "pointerdown", "keydown"]) {
    addEventListener(type, notePresence, { signal, capture: true, passive: true });
  }
  for (const type of ["focus", "online"]) addEventListener(type, listener, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || listener(), { signal });
}
