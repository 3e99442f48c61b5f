/** The page that a study's link opens. */

import { persist } from "./connection.js";
import { byId } from "./dom.js";
import { keep, recall } from "./storage.js";

const { memory } = byId("welcome").dataset;

/** @param {boolean} isAllowed */
function allowPresses(isAllowed) {
  for (const button of document.querySelectorAll("button")) button.disabled = !isAllowed;
}

/**
 * Sent by the browser, a form that is lost leaves only an error page.
 * @param {HTMLFormElement} form
 */
async function send(form) {
  allowPresses(false);
  const reply = await persist(async (signal) => {
    const reply = await fetch(form.action, { method: "POST", body: new FormData(form), signal });
    if (reply.status >= 500) throw new Error(`Unexpected reply: ${reply.status}`);
    return reply;
  });
  // With no run to go to, the server has a page that says why.
  if (reply.redirected) location.assign(reply.url);
  else form.submit();
}

const token = recall(`run:${memory}`);
if (token) {
  byId("resume-token").setAttribute("value", token);
  byId("resume").hidden = false;
}

const ticket = document.querySelector("input[name=ticket]");
if (ticket instanceof HTMLInputElement) {
  // If the reply to an earlier "I agree" was lost, the same ticket leads to the same run.
  ticket.value = recall(`ticket:${memory}`) ?? ticket.value;
  ticket.form?.addEventListener("submit", () => keep(`ticket:${memory}`, ticket.value));
}

for (const form of document.forms) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(form);
  });
}
allowPresses(true);

// A page restored by Back would hand the next person the last one's ticket.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
