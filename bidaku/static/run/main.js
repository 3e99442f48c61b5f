/** The way into a run: from a study's link, from a reload, or from the run's own link. */

import { byId, element } from "./dom.js";
import { showFailure } from "./entry/ending.js";
import { noteOpening, rememberStart } from "./entry/remembered-runs.js";
import {
  amend,
  holdRun,
  reachedBy,
  reloadedRun,
  showLink,
  state,
  watchPresence,
} from "./entry/tab.js";
import { welcome } from "./entry/welcome.js";
import { beginRun } from "./run.js";
import { ask, load, runAddress } from "./saving/server.js";
import { setup, wording } from "./setup.js";
import { forgetMicrophoneCheck } from "./speech/microphone-check.js";

/** @type {import("./entry/tab.js").Run | undefined} */
let begun;

/**
 * @param {import("./entry/tab.js").Run} run
 * @param {import("./run.js").Screen} [first]
 */
function begin(run, first) {
  setup.token = run.token;
  begun = { token: run.token, started: run.started };
  rememberStart(run);
  watchPresence();
  document.getElementById("welcome")?.remove();
  document.getElementById("skip")?.removeAttribute("hidden");
  byId("running").hidden = false;
  if (setup.memory && wording.interrupted) byId("running").append(ownLink());
  takeUp(first);
}

/** @param {import("./run.js").Screen} [first] */
function takeUp(first) {
  if (!state().beginsSitting) return beginRun(first);
  amend({ beginsSitting: undefined });
  forgetMicrophoneCheck();
  ask("sitting", "status", { load }).then(beginRun, showFailure);
}

/** The one way back that needs neither this tab nor this device. */
function ownLink() {
  const { href } = new URL(runAddress(setup.token), location.href);
  const details = element(
    "details",
    { id: "own-link", class: "hint" },
    element("summary", {}, wording.interrupted),
    element("p", {}, wording.own_link),
    element("p", { translate: "no", dir: "ltr" }, href),
  );
  // It opens at the foot of the screen, and would be out of sight.
  details.addEventListener("toggle", () => details.scrollIntoView({ block: "nearest" }));
  return details;
}

function arrive() {
  const reloaded = reloadedRun();
  const own = setup.ticket ? undefined : setup.offer;
  if (reloaded) return begin(reloaded);
  if (own && noteOpening(own.token) && reachedBy() === "navigate") {
    holdRun(own);
    return begin(own);
  }
  if (document.getElementById("welcome")) return welcome(begin);
  showLink({ justShown: reachedBy() === "reload" ? state().run : undefined });
}

// Back and Forward may be anybody's, so they lead to the link's page, and never into a run.
// A slip of the finger must not cost the run that was on the screen, so that one is offered.
window.addEventListener("popstate", () => {
  showLink({ justShown: byId("running").hidden ? undefined : begun });
});
window.addEventListener("pageshow", (event) => event.persisted && showLink());
// Only an experimenter's preview comes with its token.
if (setup.token) takeUp();
else arrive();
