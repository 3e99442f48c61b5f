/** What any panel of a page that edits a study uses to save, and to learn of other changes. */

import { pause } from "../run/dom.js";
import { announce } from "./dom.js";
import { idle, isIdle, known, send, sessionState } from "./outbox.js";
import { addStep } from "./undo.js";

const POLL_MS = 3000;

/**
 * Save a change as one step of Undo. It is kept and sent again until the server has it.
 * @param {string} url Of a view that calls `saved`.
 * @param {Record<string, string>} fields
 */
export function save(url, fields) {
  return send({ url, fields: Object.entries(fields), kind: "panel" });
}

/** Take in a change that this page has made by other means, such as an upload. */
export async function refresh() {
  await idle();
  const state = (await sessionState())?.state;
  if (!state) return;
  addStep({ before: known.state, after: state, said: "Upload" });
  Object.assign(known, { state, base: state });
  announce("edits-done");
}

async function watchColleagues() {
  for (;;) {
    await pause(POLL_MS);
    if (document.hidden || !isIdle()) continue;
    const { state } = known;
    const latest = await sessionState().catch(() => undefined);
    const isNews = latest?.state && latest.state !== known.base;
    if (isNews && isIdle() && state === known.state) announce("changed-elsewhere");
  }
}

watchColleagues();
