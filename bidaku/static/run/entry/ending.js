/** The last screen. The server sends a code or a way back only once every answer is stored. */

import { byId, element, prose } from "../dom.js";
import { Refusal } from "../saving/connection.js";
import { setup, wording } from "../setup.js";
import {
  canRememberCode,
  forgetRuns,
  isCodeRemembered,
  markShared,
  rememberCode,
  rememberEnd,
  startedRun,
} from "./remembered-runs.js";
import { howToReturn, schedule } from "./sittings.js";
import { amend, noteEnd, state } from "./tab.js";

/**
 * @typedef {{url: string, fields: Record<string, string>}} CompletionLink
 * @typedef {{returnable?: boolean, completion_link?: CompletionLink}} Directions
 * @typedef {import("./sittings.js").Sitting} Sitting
 * @typedef {Directions & {code?: string, debrief?: string, sitting?: Sitting}} Ending
 */

/** A window can open at once, and its first sight must still be that of an ending. */
const JUST_NOW_MS = 10 * 60 * 1000;
/** @type {Record<string, string>} */
const MESSAGES = {
  complete: wording.saved,
  quit: wording.stopped,
  paused: wording.part_finished,
  missed: wording.missed,
  unpaired: wording.unpaired,
  "partner-left": wording.partner_left,
  dropped: wording.dropped,
};

/**
 * @param {string} status
 * @param {Ending} ending
 */
export function showEnding(status, { code, debrief, returnable, completion_link, sitting }) {
  // Between sittings, the link must still lead back to the run.
  if (status !== "paused") rememberEnd();
  noteEnd(status === "paused" ? undefined : status);
  const message = MESSAGES[status] ?? wording.screened_out;
  // With a way back, a second code would only get pasted in place of the recruiter's own.
  const onward =
    code && !completion_link ? [completionCode(code)] : directions({ returnable, completion_link });
  const heading = element("h1", {}, wording.finished);
  if (status === "missed" && onward.length) onward.unshift(element("p", {}, wording.earlier_claim));
  if (sitting) {
    const hasJustPaused = Date.parse(sitting.now) - Date.parse(sitting.paused) < JUST_NOW_MS;
    const isBack = sitting.is_open && !hasJustPaused;
    const next = nextSitting(sitting, isBack);
    // Whoever comes back in time is here to go on, and no longer to claim the earlier part.
    if (isBack) return showLast(status, next, earlierPart(onward));
    onward.push(next);
  }
  const more = [
    code && canRememberCode() && (sitting ? offerToForget() : offerToRemember()),
    debrief && prose(debrief),
    setup.supervised && !setup.offer && nextParticipant(),
  ];
  showLast(status, heading, element("p", {}, message), ...onward, ...more);
}

/**
 * @param {Sitting} sitting
 * @param {boolean} isBack
 */
function nextSitting(sitting, isBack) {
  const begin = () => {
    // The run's own code has stopped for good, so the sitting gets a new page.
    amend({ beginsSitting: true, seen: Date.now(), run: state().run ?? { token: setup.token } });
    location.reload();
  };
  const heading = element(isBack ? "h1" : "h2", {}, wording.next_part);
  const times = schedule(sitting, begin);
  const parts = isBack ? [times] : [sitting.text && prose(sitting.text), times, howToReturn()];
  return element("div", { id: "sitting" }, heading, ...parts);
}

/** @param {Node[]} claim */
function earlierPart(claim) {
  if (claim.length === 0) return false;
  const summary = element("summary", {}, wording.earlier_code);
  return element("details", { id: "earlier-part" }, summary, element("div", {}, ...claim));
}

/** @param {Directions} given */
export function directions({ returnable, completion_link }) {
  const parts = [
    returnable && element("p", {}, wording.return_study),
    completion_link && completionLink(completion_link),
  ];
  return parts.flatMap((part) => part || []);
}

/** The next person could ask for a remembered code, so only its owner can have it remembered. */
function offerToRemember() {
  const offer = element("p", { class: "hint", role: "status" });
  const button = element("button", { type: "button", class: "quiet" });
  const show = () => {
    const isRemembered = isCodeRemembered();
    offer.replaceChildren(isRemembered ? wording.remembered : wording.forgotten);
    button.textContent = isRemembered ? wording.forget : wording.remember;
    button.hidden = !canRememberCode();
  };
  button.addEventListener("click", () => {
    if (isCodeRemembered()) forgetCode();
    else rememberCode();
    show();
  });
  show();
  return element("div", {}, offer, button);
}

/** A paused run is remembered unasked, as any unfinished one is, and leads to its code. */
function offerToForget() {
  const button = element("button", { type: "button", class: "quiet" }, wording.forget);
  button.addEventListener("click", () => {
    forgetCode();
    button.replaceWith(element("p", { class: "hint", role: "status" }, wording.forgotten));
  });
  return button;
}

function forgetCode() {
  markShared();
  // Or a reload would still show it.
  amend({ run: undefined });
}

function nextParticipant() {
  const button = element("button", { type: "button", class: "quiet" }, wording.next_participant);
  button.addEventListener("click", () => location.replace(location.pathname));
  return button;
}

/** @param {unknown} error */
export function showFailure(error) {
  // A reload would not help somebody whose run has been erased.
  const isGone = error instanceof Refusal && error.isGone;
  if (isGone) {
    if (startedRun()?.token === setup.token) forgetRuns();
    amend({ run: undefined });
  }
  const heading = element("h1", { class: "prompt" }, isGone ? wording.stopped : wording.failed);
  showLast(isGone ? "erased" : "failed", heading, element("p", {}, byId("contact").textContent));
}

/** @param {string} code */
function completionCode(code) {
  const shown = element("output", { class: "code", translate: "no" }, code);
  return element("p", {}, wording.code, " ", shown);
}

/** @param {CompletionLink} way */
function completionLink({ url, fields }) {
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
