/** What a link shows, until somebody agrees or goes back to their run. */

import { byId, element } from "../dom.js";
import { exchange, load } from "../saving/server.js";
import { setup, wording } from "../setup.js";
import { directions } from "./ending.js";
import {
  canRememberCode,
  finishedRun,
  forgetRuns,
  isStorageBlocked,
  keptTicket,
  startedRun,
} from "./remembered-runs.js";
import { schedule, shownTime } from "./sittings.js";
import { amend, holdRun, latestRunOfTab, reachedBy, showLink, state } from "./tab.js";

/**
 * @typedef {import("./tab.js").Run} Run
 * @typedef {(run: Run, first?: import("../run.js").Screen) => void} Begin
 */

/** @param {Begin} begin */
export function welcome(begin) {
  const { notice } = state();
  const offer = setup.sitting ? null : runToOffer();
  amend({ notice: undefined, justShown: undefined, seen: undefined, beginsSitting: undefined });
  if (notice && document.getElementById("join")) say(notice);
  // Giving the study back is the last resort.
  const last = document.querySelector("#recover, #check-again, #coming-back") ?? byId("notice");
  if (setup.directions) last.after(...directions(setup.directions));
  const remembered = startedRun()?.token;
  // While this page stood open, somebody else may have started in another tab.
  const isOutdated = () => !setup.recruited && startedRun()?.token !== remembered;
  if (offer) {
    ask(offer, () => {
      if (!setup.ticket) openOwn(offer.run, begin);
      else if (isOutdated()) showLink();
      else resume(offer.run, begin);
    });
  }

  whenSent("join", (form) => {
    form.ticket.value = keptTicket();
    send(Object.fromEntries(new FormData(form)), begin, (why) => showLink({ notice: why }));
  });
  whenSent("recover", (form) => send({ recovery: form.recovery.value }, begin, say));
  whenSent("return", (form) => {
    const fields = { sitting: setup.ticket, earlier: form.earlier.value };
    send(fields, begin, (why) => {
      say(why);
      byId("notice").scrollIntoView({ block: "nearest" });
    });
  });
  if (setup.sitting) showSitting(setup.sitting, begin, { sitting: setup.ticket });
  const decline = document.getElementById("decline");
  if (decline instanceof HTMLAnchorElement) decline.search = location.search;
  document.getElementById("skip")?.setAttribute("hidden", "");
  allowPresses(true);
}

/**
 * For somebody who is known by an ID or a code, which opens the next sitting and nothing else.
 * @param {import("./sittings.js").Sitting} sitting
 * @param {Begin} begin
 * @param {object} fields
 */
function showSitting(sitting, begin, fields) {
  const times = schedule(sitting, () => send(fields, begin, () => showLink()));
  const run = setup.may_reclaim && !sitting.is_open && startedRun();
  const reclaim = element("button", { type: "button", class: "quiet" }, wording.show_code);
  if (run) reclaim.addEventListener("click", () => resume(run, begin));
  for (const part of document.querySelectorAll("#sitting, #coming-back, #join, #welcome .prose")) {
    part.remove();
  }
  byId("notice").hidden = true;
  byId("notice").after(element("div", { id: "sitting" }, times, run && reclaim));
}

/** @returns {{run: Run, fact: string, claim: string} | null} */
function runToOffer() {
  const claim = wording.resume;
  if (setup.offer) return { run: setup.offer, fact: wording.link_used, claim };
  const shown = reachedBy() === "reload" ? state().justShown : undefined;
  if (shown && !shown.ending) return { run: shown, fact: wording.unfinished, claim };
  if (!setup.memory) return null;
  // Unless the run was just on the screen, somebody else may have come between.
  const started = isStorageBlocked() ? latestRunOfTab() : startedRun();
  if (started) return { run: started, fact: wording.unfinished, claim };
  const finished = shown?.ending === "complete" && canRememberCode() ? shown : finishedRun();
  return finished && { run: finished, fact: wording.already_finished, claim: wording.show_code };
}

/**
 * The denial comes first, so that Tab and Enter never open a run.
 * @param {{run: Run, fact: string, claim: string}} offer
 * @param {() => void} carryOn
 */
function ask({ run, fact, claim }, carryOn) {
  const no = element("button", { type: "button" }, wording.not_me);
  const yes = element("button", { type: "button" }, claim);
  const question = element(
    "div",
    { id: "offer", class: "notice" },
    element("p", {}, fact),
    run.started && shownTime(run.started),
    element("div", {}, no, yes),
  );
  byId("notice").before(question);
  // A recruited person is told that their ID is in use only if this run is not theirs.
  const rest = setup.recruited && !document.getElementById("join") ? following(question) : [];
  const shown = rest.filter((part) => !part.hasAttribute("hidden"));
  for (const part of shown) part.toggleAttribute("hidden", true);
  yes.addEventListener("click", carryOn);
  no.addEventListener("click", () => {
    question.remove();
    for (const part of shown) part.toggleAttribute("hidden", false);
    if (setup.offer) say(wording.not_your_link);
  });
}

/** @param {Element} first */
function following(first) {
  return [...byId("welcome").querySelectorAll(`#${first.id} ~ *`)];
}

/** @param {string} notice */
function say(notice) {
  byId("notice").textContent = notice;
  byId("notice").hidden = false;
}

/** @param {boolean} isAllowed */
function allowPresses(isAllowed) {
  for (const button of byId("welcome").querySelectorAll("button")) button.disabled = !isAllowed;
}

/**
 * Sent by the browser, a form would stay in the history, and be sent again by whoever went Back.
 * @param {string} id
 * @param {(form: HTMLFormElement) => void} handle
 */
function whenSent(id, handle) {
  const form = document.getElementById(id);
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(/** @type {HTMLFormElement} */ (form));
  });
}

/**
 * @param {Run} run
 * @param {Begin} begin
 */
function openOwn(run, begin) {
  holdRun(run);
  begin(run);
}

/**
 * @param {Run} run
 * @param {Begin} begin
 */
function resume(run, begin) {
  send({ resume: run.token }, begin, () => {
    forgetRuns();
    showLink({ run: undefined });
  });
}

/**
 * @param {object} fields
 * @param {Begin} begin
 * @param {(why: string) => void} onRefusal
 */
async function send(fields, begin, onRefusal) {
  allowPresses(false);
  const reply = await exchange(location.href, "token", { ...fields, load }).catch((refusal) => {
    allowPresses(true);
    onRefusal(refusal.message);
  });
  if (!reply) return;
  if (!reply.token) return showSitting(reply.sitting, begin, fields);
  holdRun(reply, reply.edition);
  if ("sitting" in fields) amend({ beginsSitting: true });
  if (reply.edition === setup.edition) begin(reply, reply.screen ?? undefined);
  // The run keeps the wording that it began with, which takes another page.
  else location.reload();
}
