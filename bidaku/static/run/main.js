/** The way into a run: from a study's link, from a reload, or from the run's own link. */

import { noteOpening, rememberStart } from "./device.js";
import { byId, element } from "./dom.js";
import { beginRun } from "./run.js";
import { runAddress } from "./server.js";
import { setup, wording } from "./setup.js";
import { holdRun, reachedBy, reloadedRun, showLink, watchPresence } from "./tab.js";
import { welcome } from "./welcome.js";

/**
 * @param {import("./tab.js").Run} run
 * @param {import("./run.js").Screen} [first]
 */
function begin(run, first) {
  setup.token = run.token;
  rememberStart(run);
  watchPresence();
  document.getElementById("welcome")?.remove();
  document.getElementById("skip")?.removeAttribute("hidden");
  byId("running").hidden = false;
  if (setup.memory && wording.interrupted) byId("running").append(ownLink());
  beginRun(first);
}

/** The one way back that needs neither this tab nor this device. */
function ownLink() {
  const { href } = new URL(runAddress(setup.token), location.href);
  return element(
    "details",
    { id: "own-link", class: "hint" },
    element("summary", {}, wording.interrupted),
    element("p", {}, wording.own_link),
    element("p", { translate: "no", dir: "ltr" }, href),
  );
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
  showLink({ wasOnScreen: reachedBy() === "reload" });
}

// Back and Forward may be anybody's, so they lead to the link's page, and never into a run.
window.addEventListener("popstate", () => showLink());
window.addEventListener("pageshow", (event) => event.persisted && showLink());
// Only an experimenter's preview comes with its token.
if (setup.token) beginRun();
else arrive();
