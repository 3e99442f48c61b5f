/** The first module of a page's script. It runs the entry, once the page has its styles. */

import { addStyleSheet, byId } from "./dom.js";
import { download } from "./saving/connection.js";
import { code } from "./setup.js";
import { loadTasks } from "./task-modules.js";

/** A style sheet that failed to load does not say so, and a browser asks for it only once. */
async function requireStyles() {
  if (getComputedStyle(document.documentElement).getPropertyValue("--has-styles")) return;
  const { href } = /** @type {HTMLLinkElement} */ (byId("styles"));
  await download(href);
  await addStyleSheet(href);
}

/** @param {HTMLElement} advice What to do if the page cannot start. */
async function start(advice) {
  advice.classList.remove("withheld");
  advice.hidden = true;
  try {
    await requireStyles();
    await import(code.entry);
    // Plug-ins come while the consent page is being read.
    await loadTasks();
    advice.remove();
  } catch (error) {
    console.error(error);
    // Nobody is to take a place who cannot go on.
    document.querySelector("#join button")?.setAttribute("disabled", "");
    // Code that arrived whole and cannot be read is too new for this browser.
    (error instanceof SyntaxError ? byId("old-browser") : advice).removeAttribute("hidden");
  }
}

// start.js may have asked for the script again, and the first copy to arrive does the work.
// In a browser that is too old, it has taken the advice away, and nothing starts.
const advice = document.querySelector("#overdue.withheld");
if (advice instanceof HTMLElement) start(advice);
