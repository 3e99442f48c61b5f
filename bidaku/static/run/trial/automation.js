/** Signs that a program gave an answer. They are reported with it, and change nothing. */

import { kindOfInput } from "../saving/device-report.js";

const ANSWERING_EVENTS = ["click", "pointerdown", "keydown", "input"];

/** @type {WeakSet<Element>} */
const scriptedTrials = new WeakSet();
/**
 * How many letters came into each box in a way that a person's do.
 * @type {WeakMap<Element, number>}
 */
const typedLetters = new WeakMap();

/**
 * @param {Element} trial
 * @param {AbortSignal} signal
 */
export function watchForScriptedEvents(trial, signal) {
  /** @param {Event} event */
  const note = (event) => event.isTrusted || scriptedTrials.add(trial);
  for (const type of ANSWERING_EVENTS) addEventListener(type, note, { signal, capture: true });
}

/** @param {HTMLInputElement} box */
export function watchTyping(box) {
  let hasKeystroke = false;
  box.addEventListener("keydown", ({ isTrusted, key }) => {
    hasKeystroke = isTrusted && key !== "Enter" && key !== "Tab";
  });
  box.addEventListener("input", (event) => {
    const { isTrusted, inputType, data } = /** @type {InputEvent} */ (event);
    // Composing, pasting and undoing need no key. Nor do a phone's suggestions and dictation.
    const needsKey = inputType === "insertText" && !["touch", "pen"].includes(kindOfInput());
    const isDeletion = inputType?.startsWith("delete");
    if (isTrusted && !isDeletion && (hasKeystroke || !needsKey)) {
      countAsTyped(box, data ?? box.value);
    }
    hasKeystroke = false;
  });
}

/**
 * @param {HTMLInputElement} box
 * @param {string} text
 */
export function countAsTyped(box, text) {
  typedLetters.set(box, (typedLetters.get(box) ?? 0) + letters(text));
}

/**
 * @param {Element} trial
 * @returns {string[]} As app/participants/devices.py names them.
 */
export function signsIn(trial) {
  const boxes = [...trial.querySelectorAll("input")].filter(({ type }) => type === "text");
  const signs = {
    untrusted_events: scriptedTrials.has(trial),
    text_without_keystrokes: boxes.some(isMostlyUntyped),
  };
  return Object.entries(signs).flatMap(([sign, isSeen]) => (isSeen ? [sign] : []));
}

/** @param {HTMLInputElement} box */
function isMostlyUntyped(box) {
  return letters(box.value) > 2 * (typedLetters.get(box) ?? 0);
}

/** @param {string} text An emoji is no letter, since it comes from a palette. */
function letters(text) {
  return text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
}
