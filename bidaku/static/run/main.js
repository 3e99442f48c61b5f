/** The way into a run: from a study's link, or from the run's own address. */

import { rememberStart } from "./device.js";
import { beginRun } from "./run.js";
import { setup } from "./setup.js";
import { welcome } from "./welcome.js";

/** @param {import("./run.js").Screen} [first] */
function begin(first) {
  rememberStart();
  beginRun(first);
}

// Back and Forward move between the link and the run. Neither may show what the last person left.
window.addEventListener("popstate", () => location.reload());
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
if (setup.token) begin();
else welcome(begin);
