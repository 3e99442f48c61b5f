/** Noticing that a run has gone on in another tab, or on another device. */

import { byId, element } from "./dom.js";
import { setup, wording } from "./setup.js";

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

/**
 * Say so in place of the trial. The stage is hidden, since work under way may still write to it.
 * @param {string} text
 * @param {() => void} carryOn
 */
export function showNotice(text, carryOn) {
  removeNotice();
  const button = element("button", { type: "button", class: "primary" }, wording.carry_on);
  button.addEventListener("click", carryOn);
  const marks = { id: "elsewhere", class: "trial", tabindex: -1 };
  const notice = element("section", marks, element("p", { role: "alert" }, text), button);
  byId("stage").hidden = true;
  byId("stage").after(notice);
  notice.focus();
}

/** It leaves the stage empty. */
export function removeNotice() {
  document.getElementById("elsewhere")?.remove();
  byId("stage").replaceChildren();
  byId("stage").hidden = false;
}
