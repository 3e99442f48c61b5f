/** What this device remembers of a study, so that its link can lead back to a run. */

import { setup } from "./setup.js";
import { forget, keep, recall, recallAll } from "./storage.js";

const TICKET = `ticket:${setup.memory}`;
const STARTED = `run:${setup.memory}`;
const FINISHED = `finished:${setup.memory}`;
const SHARED = "shared";

/** If the reply to an earlier "I agree" was lost, the same ticket leads to the same run. */
export function keptTicket() {
  const ticket = recall(TICKET) ?? setup.ticket;
  keep(TICKET, ticket);
  return ticket;
}

/** @returns {{started: string | null, finished: string | null}} Their tokens. */
export function earlierRuns() {
  return { started: recall(STARTED), finished: recall(FINISHED) };
}

export function forgetRuns() {
  forget(STARTED);
  forget(FINISHED);
}

export function rememberStart() {
  if (!setup.memory) return;
  const finished = recall(FINISHED);
  // A second run shows that people take turns here, and none may see another's code.
  if (finished && finished !== setup.token) markShared();
  keep(STARTED, setup.token);
  forget(TICKET);
}

/**
 * A recruiter's link is one person's, and goes on leading to their run. A plain link is anybody's.
 * @param {boolean} hasCode
 * @returns {boolean} Whether a plain link will offer to show that code again.
 */
export function rememberEnd(hasCode) {
  if (!setup.memory || setup.recruited) return false;
  forgetRuns();
  return hasCode && !recall(SHARED) && keep(FINISHED, setup.token);
}

export function markShared() {
  forgetRuns();
  for (const [ofAnyStudy] of recallAll("finished:")) forget(ofAnyStudy);
  keep(SHARED, true);
}
