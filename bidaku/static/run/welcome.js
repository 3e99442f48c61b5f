/** What a study's link shows, until somebody agrees or goes back to their run. */

import { earlierRuns, forgetRuns, keptTicket } from "./device.js";
import { byId } from "./dom.js";
import { exchange, load, runAddress } from "./server.js";
import { setup } from "./setup.js";

/**
 * @param {(screen: import("./run.js").Screen) => void} begin Given a new run's first trials.
 */
export function welcome(begin) {
  const { started, finished } = earlierRuns();
  if (started || finished) {
    const offer = /** @type {HTMLFormElement} */ (byId(started ? "resume" : "revisit"));
    offer.resume.value = started || finished;
    offer.hidden = false;
  }
  for (const form of byId("welcome").querySelectorAll("form")) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      send(form, begin);
    });
  }
  allowPresses(true);
}

/** @param {boolean} isAllowed */
function allowPresses(isAllowed) {
  for (const button of byId("welcome").querySelectorAll("button")) button.disabled = !isAllowed;
}

/**
 * Sent by the browser, a form that is lost would leave only an error page.
 * @param {HTMLFormElement} form
 * @param {(screen: import("./run.js").Screen) => void} begin
 */
async function send(form, begin) {
  allowPresses(false);
  const isJoining = form.id === "join";
  if (isJoining) form.ticket.value = keptTicket();
  const fields = { ...Object.fromEntries(new FormData(form)), load };
  const reply = await exchange(form.action, "token", fields).catch(() => null);
  if (!reply) {
    if (!isJoining) forgetRuns();
    // With no run to go to, the server has a page that says why.
    return form.submit();
  }
  if (!reply.screen) return location.assign(runAddress(reply.token));
  setup.token = reply.token;
  history.pushState(null, "", runAddress(reply.token));
  byId("welcome").remove();
  byId("running").hidden = false;
  begin(reply.screen);
}
