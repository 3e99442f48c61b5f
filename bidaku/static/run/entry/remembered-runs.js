/**
 * What this device remembers of a study, so that its link can lead back to a run.
 * A recruiter's link is one person's. A plain link is anybody's, so it leads to a run only while
 * nobody else has started one here. A supervised sitting has no `memory`, and leaves nothing.
 */

import { forget, keep, recall, recallAll } from "../saving/storage.js";
import { setup } from "../setup.js";

const TICKET = `ticket:${setup.memory}`;
const STARTED = `run:${setup.memory}`;
const STARTED_AT = `started-at:${setup.memory}`;
const FINISHED = `finished:${setup.memory}`;
const ENDED = `ended:${setup.memory}`;
const SHARED_IN_STUDY = `shared:${setup.memory}`;
const SHARED = "shared";

/** @typedef {import("./tab.js").Run} Run */

/** Enough of a token to tell runs apart, and too little to open one. */
const shortened = (/** @type {string} */ token) => token.slice(0, 8);

/** If the reply to an earlier "I agree" was lost, the same ticket leads to the same run. */
export function keptTicket() {
  if (!setup.memory) return setup.ticket;
  const ticket = recall(TICKET) ?? setup.ticket;
  keep(TICKET, ticket);
  return ticket;
}

/** @returns {Run | null} */
export function startedRun() {
  const token = recall(STARTED);
  return token && { token, started: recall(STARTED_AT) };
}

/** @returns {Run | null} */
export function finishedRun() {
  const token = recall(FINISHED);
  return token && { token };
}

export function forgetRuns() {
  for (const key of [STARTED, STARTED_AT, FINISHED]) forget(key);
}

export function isStorageBlocked() {
  const isKept = keep("probe", true);
  forget("probe");
  return !isKept;
}

function isShared() {
  return !setup.recruited && Boolean(recall(SHARED) || recall(SHARED_IN_STUDY));
}

/** @param {Run} run */
export function rememberStart({ token, started }) {
  if (!setup.memory) return;
  forget(TICKET);
  const earlier = [STARTED, FINISHED, ENDED].map((key) => recall(key));
  if (earlier.some((other) => other && !token.startsWith(other))) {
    // With two people's runs here, "That was me" could be true and still open the wrong one.
    forgetRuns();
    keep(SHARED_IN_STUDY, true);
  }
  if (isShared()) return;
  keep(STARTED, token);
  keep(STARTED_AT, started);
}

export function rememberEnd() {
  if (setup.recruited || recall(STARTED) !== setup.token) return;
  forget(STARTED);
  forget(STARTED_AT);
  // This person may come back for their code, and must not be offered the next one's run.
  keep(ENDED, shortened(setup.token));
}

/**
 * A run's own link stays in the browser's history, from where anybody could open it again.
 * @param {string} token
 * @returns {boolean} Whether this device knows that it has not been opened here before.
 */
export function noteOpening(token) {
  const key = `opened:${shortened(token)}`;
  // The first release kept no starting time, and left the link in the history of every run.
  const isInHistory = recall(FINISHED) || recall(ENDED) || (recall(STARTED) && !recall(STARTED_AT));
  const isFirst = !recall(key) && !isInHistory && !isShared();
  return Boolean(setup.memory) && keep(key, true) && isFirst;
}

export function canRememberCode() {
  return Boolean(setup.memory) && !setup.recruited && !isShared() && !isStorageBlocked();
}

export function isCodeRemembered() {
  return recall(FINISHED) === setup.token;
}

export function rememberCode() {
  keep(FINISHED, setup.token);
}

export function markShared() {
  forgetRuns();
  for (const [ofAnyStudy] of recallAll("finished:")) forget(ofAnyStudy);
  keep(SHARED, true);
}
