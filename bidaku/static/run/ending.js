/** The last screen. The server sends a code or a way back only once every answer is stored. */

import { markShared, rememberEnd } from "./device.js";
import { byId, element, prose } from "./dom.js";
import { wording } from "./setup.js";

/**
 * @typedef {{url: string, fields: Record<string, string>}} WayBack
 * @typedef {{code?: string, debrief?: string, returnable?: boolean, way_back?: WayBack}} Ending
 */

/**
 * @param {string} status
 * @param {Ending} ending
 */
export function showEnding(status, { code, debrief, returnable, way_back }) {
  const isRemembered = rememberEnd(Boolean(code));
  const messages = { complete: wording.saved, quit: wording.stopped };
  const message = /** @type {Record<string, string>} */ (messages)[status] ?? wording.screened_out;
  // With a way back, a second code would only get pasted in place of the recruiter's own.
  const onward =
    (way_back && wayBack(way_back)) ||
    (code && completionCode(code)) ||
    (returnable && element("p", {}, wording.return_study));
  const heading = element("h1", {}, wording.finished);
  const more = [isRemembered && offerToForget(), debrief && prose(debrief)];
  showLast(status, heading, element("p", {}, message), onward, ...more);
}

function offerToForget() {
  const button = element("button", { type: "button", class: "quiet" }, wording.forget);
  const offer = element("p", { class: "hint", role: "status" }, wording.remembered, button);
  button.addEventListener("click", () => {
    markShared();
    offer.replaceChildren(wording.forgotten);
  });
  return offer;
}

export function showFailure() {
  const heading = element("h1", { class: "prompt" }, wording.failed);
  showLast("failed", heading, element("p", {}, byId("contact").textContent));
}

/** @param {string} code */
function completionCode(code) {
  const shown = element("output", { class: "code", translate: "no" }, code);
  return element("p", {}, wording.code, " ", shown);
}

/** @param {WayBack} way */
function wayBack({ url, fields }) {
  const inputs = Object.entries(fields).map(([name, value]) =>
    element("input", { type: "hidden", name, value }),
  );
  if (inputs.length === 0)
    return element("a", { class: "button primary", href: url }, wording.go_back);
  const submit = element("button", { class: "primary" }, wording.submit);
  return element("form", { method: "post", action: url }, ...inputs, submit);
}

/**
 * @param {string} status
 * @param {(Node | string | false | undefined)[]} parts
 */
function showLast(status, ...parts) {
  const marks = { class: "trial", "data-ending": status, tabindex: -1 };
  const last = element("section", marks, ...parts);
  byId("ending").replaceChildren(last);
  // Left open, a hidden dialog would still block every click.
  /** @type {HTMLDialogElement} */ (byId("quit-dialog")).close();
  byId("running").hidden = true;
  last.focus();
}
