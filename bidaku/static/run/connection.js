/** Requests that are tried again until they get through. It imports nothing: see start.js. */

const LONGEST_PAUSE_MS = 5000;
const FIRST_PATIENCE_MS = 15000;
const QUIET_TROUBLE_MS = 4000;

/** The server understood the request, and will never accept it. */
export class Refusal extends Error {}

/** @type {Set<object>} */
const troubled = new Set();

/**
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} attempt
 * @returns {Promise<T>}
 */
export async function persist(attempt) {
  const started = performance.now();
  let patience = FIRST_PATIENCE_MS;
  try {
    for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_PAUSE_MS)) {
      const signal = AbortSignal.timeout(patience);
      try {
        return await attempt(signal);
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
      // A slow connection is not a broken one: give it longer each time.
      if (signal.aborted) patience *= 2;
      if (performance.now() - started > QUIET_TROUBLE_MS) troubled.add(attempt);
      showTrouble();
      await pauseOrReconnection(wait * (0.5 + Math.random() / 2));
    }
  } finally {
    troubled.delete(attempt);
    showTrouble();
  }
}

function showTrouble() {
  document.getElementById("trouble")?.toggleAttribute("hidden", troubled.size === 0);
}

/** @param {number} milliseconds */
function pauseOrReconnection(milliseconds) {
  const signal = AbortSignal.timeout(Math.round(milliseconds));
  return new Promise((resolve) => {
    signal.addEventListener("abort", resolve);
    window.addEventListener("online", resolve, { signal });
  });
}

/** @param {string} url Not of a page: one that comes in its place is somebody else's. */
export function download(url) {
  return persist(async (signal) => {
    const reply = await fetch(url, { signal });
    const isPage = reply.headers.get("Content-Type")?.startsWith("text/html") ?? true;
    if (!reply.ok || isPage) throw new Error(`${url} did not load`);
    return reply.blob();
  });
}
