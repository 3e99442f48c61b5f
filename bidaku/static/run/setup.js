/** What the server wrote into the page. */

import { byId } from "./dom.js";

/**
 * At a study's link there is a ticket, and no token until the run begins.
 * A preview has no `memory`, the name under which a device remembers a person's run.
 * @type {{token: string, ticket?: string, memory?: string, recruited?: boolean}}
 */
export const setup = JSON.parse(byId("setup").textContent ?? "");
/** @type {Record<string, string>} */
export const wording = JSON.parse(byId("wording").textContent ?? "");
