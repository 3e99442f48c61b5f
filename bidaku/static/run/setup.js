/** What the server wrote into the page. */

import { byId } from "./dom.js";

/**
 * @typedef {object} Setup
 * @property {string} token The run's, once it has begun in this page.
 * @property {string} [ticket] What an agreement is sent with.
 * @property {string} [edition] The version and revision that a link's page is worded as.
 * @property {string} [memory] The name under which a device may remember the run.
 * @property {boolean} [recruited] Whether the address has a recruiter's ID in it.
 * @property {boolean} [supervised]
 * @property {import("./entry/tab.js").Run} [offer] The run that the address itself leads to.
 * @property {import("./entry/ending.js").Directions} [directions] For somebody who cannot take part.
 * @property {import("./entry/sittings.js").Sitting} [sitting] The one that the address's ID has to come.
 * @property {boolean} [may_reclaim] Whether this address suits the earlier sitting's way back.
 * @property {boolean} [keeps_nothing] Whether the page is to leave the browser's storage alone.
 */

/** @type {Setup} */
export const setup = JSON.parse(byId("setup").textContent ?? "");
/** @type {Record<string, string>} */
export const wording = JSON.parse(byId("wording").textContent ?? "");
/** @type {{entry: string, tasks: Record<string, string>, files: string[]}} Files are plug-ins'. */
export const code = JSON.parse(byId("code").textContent ?? "");
