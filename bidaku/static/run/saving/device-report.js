/** What only the page can tell of its device. It goes with the first answer, or else by itself. */

import { setup } from "../setup.js";
import { runAddress } from "./server.js";

const PATIENCE_MS = 5000;
const POINTERS = ["mouse", "touch", "pen"];

let lastPointer = "";
let isRecorded = false;
addEventListener("pointerdown", notePointer, { capture: true });

/** @param {PointerEvent} event */
function notePointer({ pointerType }) {
  lastPointer = pointerType;
}

export function kindOfInput() {
  if (POINTERS.includes(lastPointer)) return lastPointer;
  if (matchMedia("(pointer: coarse)").matches) return "touch";
  return matchMedia("(pointer: fine)").matches ? "mouse" : "keyboard";
}

/** The report, until the server has it. */
export function unrecordedDevice() {
  if (isRecorded) return undefined;
  const has_touchscreen = navigator.maxTouchPoints > 1;
  return { input: kindOfInput(), has_touchscreen, webdriver: Boolean(navigator.webdriver) };
}

export function markDeviceRecorded() {
  isRecorded = true;
}

/** For somebody who leaves before their first answer. */
export function reportDeviceIfNoAnswerDoes() {
  setTimeout(reportDevice, PATIENCE_MS);
  addEventListener("pagehide", reportDevice);
  document.addEventListener("visibilitychange", () => document.hidden && reportDevice());
}

/** It is tried once, and outlives the page. Nothing waits for it. */
export function reportDevice() {
  if (isRecorded) return;
  fetch(`${runAddress(setup.token)}/device`, {
    method: "POST",
    headers: { Accept: "application/json", "Content-Type": "application/json" },
    body: JSON.stringify(unrecordedDevice()),
    credentials: "omit",
    keepalive: true,
  })
    .then((reply) => reply.json())
    .then(({ recorded }) => recorded && markDeviceRecorded(), console.warn);
}
