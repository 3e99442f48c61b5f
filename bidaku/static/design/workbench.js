/** What any panel of a page that edits a study uses to save, and to learn of other changes. */

import { pause } from "../run/dom.js";
import { announce } from "./dom.js";
import { isIdle, known, send, sessionState } from "./outbox.js";
import "./undo.js";

const POLL_MS = 3000;

/**
 * Save a change as one step of Undo. It is kept and sent again until the server has it.
 * @param {string} url Of a view that calls `saved`.
 * @param {Record<string, string>} fields
 */
export function save(url, fields) {
  return send({ url, fields: Object.entries(fields), kind: "panel" });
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
