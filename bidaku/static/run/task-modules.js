/** Each task's module shows its trials. Ours are in the page's script, and plug-ins' are not. */

import { addStyleSheet, element, pause } from "./dom.js";
import { download } from "./saving/connection.js";
import { code, wording } from "./setup.js";
import { present } from "./trial/presenting.js";
import { visible } from "./trial/visible.js";
import { form, textBox, typedIn } from "./typing/boxes.js";

/** @type {Promise<unknown> | undefined} */
let loaded;

/** What a plug-in's module is given, since it cannot know the addresses of ours. */
export const toolkit = { element, form, pause, present, textBox, typedIn, visible, wording };

/**
 * Load every task, since the network may drop later. A browser asks for a module only once, so a
 * plug-in's files are first got into its cache.
 */
export function loadTasks() {
  loaded ??= Promise.all(code.files.map(download)).then(() =>
    Promise.all([
      ...code.files.filter((file) => file.endsWith(".css")).map(addStyleSheet),
      ...Object.values(code.tasks).map((address) => import(address)),
    ]),
  );
  return loaded;
}

/** @param {import("./trial/stage.js").Stage} stage */
export async function showTrial(stage) {
  await loadTasks();
  /** @type {{default: import("./trial/stage.js").Task}} */
  const module = await import(code.tasks[stage.trial.task]);
  await module.default(stage, stage.trial.display, toolkit);
}
