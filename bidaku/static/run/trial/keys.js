/** The keys that answer, by the names that a study gives them. */

import { element } from "../dom.js";
import { wording } from "../setup.js";

/** @type {Record<string, [key: string, hint: string]>} */
const NAMED = {
  space: [" ", wording.space_key],
  enter: ["Enter", "↵"],
  left: ["ArrowLeft", "←"],
  right: ["ArrowRight", "→"],
  up: ["ArrowUp", "↑"],
  down: ["ArrowDown", "↓"],
};

/**
 * @param {KeyboardEvent} event
 * @param {string} key A lower-case character, or a name such as `left`.
 */
export function isKey(event, key) {
  if (key in NAMED) return event.key === NAMED[key][0];
  // On an AZERTY keyboard the key marked 1 types & unless Shift is held.
  const isDigit = event.code === `Digit${key}`;
  // On a Russian or Greek one, no key types a Latin letter.
  const isInPlace = /\P{ASCII}/u.test(event.key) && event.code === `Key${key.toUpperCase()}`;
  return event.key.toLowerCase() === key || isDigit || isInPlace;
}

/**
 * Show on a button the keys that press it, and tell a screen reader of them.
 * @param {HTMLElement} button
 * @param {string[]} keys
 */
export function labelWithKeys(button, keys) {
  const hint = keys.map((key) => NAMED[key]?.[1] ?? key.toUpperCase()).join(" / ");
  const names = keys.map((key) => (key === "space" ? "Space" : (NAMED[key]?.[0] ?? key)));
  button.append(element("kbd", { "aria-hidden": "true" }, hint));
  button.setAttribute("aria-keyshortcuts", names.join(" "));
}
