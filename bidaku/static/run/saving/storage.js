/** The browser's storage, which may be blocked or full. Nothing here throws. */

import { setup } from "../setup.js";

/** @typedef {"localStorage" | "sessionStorage"} Area */

const PREFIX = "bidaku:";

/**
 * Where to keep what is one person's own. A supervised sitting leaves nothing on the device.
 * @type {Area}
 */
export const PERSONAL =
  "supervised" in setup && setup.supervised ? "sessionStorage" : "localStorage";

/**
 * @template T
 * @param {Area} area
 * @param {(storage: Storage) => T} use
 */
function attempt(area, use) {
  if (setup.keeps_nothing) return null;
  try {
    return use(window[area]);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 * @param {Area} [area]
 * @returns {boolean} Whether it will outlast the page.
 */
export function keep(key, value, area = "localStorage") {
  return attempt(area, (storage) => storage.setItem(PREFIX + key, JSON.stringify(value))) !== null;
}

/**
 * @param {string} key
 * @param {Area} [area]
 */
export function recall(key, area = "localStorage") {
  return attempt(area, (storage) => JSON.parse(storage.getItem(PREFIX + key) ?? "null"));
}

/**
 * @param {string} start What the keys begin with.
 * @param {Area} [area]
 * @returns {[string, any][]} Each key, with its value.
 */
export function recallAll(start, area = "localStorage") {
  const keys = attempt(area, (storage) => Object.keys(storage)) ?? [];
  const wanted = keys.filter((key) => key.startsWith(PREFIX + start));
  const names = wanted.map((key) => key.slice(PREFIX.length));
  return names.flatMap((name) => (recall(name, area) ? [[name, recall(name, area)]] : []));
}

/**
 * @param {string} key
 * @param {Area} [area]
 */
export function forget(key, area = "localStorage") {
  attempt(area, (storage) => storage.removeItem(PREFIX + key));
}
