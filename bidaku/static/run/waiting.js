import { byId, element } from "./dom.js";

const QUIET_MS = 300;

/**
 * Wait for the work, and say so if it takes a while.
 * @template T
 * @param {Promise<T>} work
 * @param {string} text
 * @param {Element} [trial] One that stays on the screen meanwhile.
 */
export async function announced(work, text, trial) {
  const note = element("p", { class: "waiting", role: "status" }, text);
  const show = () => (trial ? trial.append(note) : byId("stage").replaceChildren(note));
  const timer = setTimeout(show, QUIET_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    if (trial) note.remove();
  }
}
