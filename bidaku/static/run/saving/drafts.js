/** What has been typed or marked, but not yet answered. Only its own run ever finds it. */

import { setup } from "../setup.js";
import { forget, keep, PERSONAL, recall, recallAll } from "./storage.js";

/** @typedef {import("../trial/stage.js").Trial} Trial */

const KEPT_MS = 7 * 24 * 3600 * 1000;

const prefix = () => `draft:${setup.token}:`;

/**
 * @param {Trial} trial
 * @param {unknown} entered
 */
export function keepDraft({ number }, entered) {
  keep(prefix() + number, { entered, time: Date.now() }, PERSONAL);
}

/** @param {Trial} trial */
export function recallDraft({ number }) {
  return recall(prefix() + number, PERSONAL)?.entered;
}

/** @param {Trial} trial */
export function forgetDraft({ number }) {
  forget(prefix() + number, PERSONAL);
}

/** Forget this run's drafts, and those that anybody abandoned over a week ago. */
export function forgetDrafts() {
  for (const [key, { time }] of recallAll("draft:", PERSONAL)) {
    if (key.startsWith(prefix()) || Date.now() - time > KEPT_MS) forget(key, PERSONAL);
  }
}
