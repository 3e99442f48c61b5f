/** Requests that are tried again until they get through. */

const LONGEST_PAUSE_MS = 5000;
const FIRST_PATIENCE_MS = 15000;
const QUIET_TROUBLE_MS = 4000;

/** The server understood the request, and will never accept it. */
export class Refusal extends Error {
  /** Whether the run is no longer there, as after an erasure. */
  isGone = false;
}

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

/**
 * @param {string} url Not of a page: one that comes in its place is somebody else's.
 * @param {AbortSignal} signal
 */
async function fetchFile(url, signal) {
  const reply = await fetch(url, { signal });
  const isPage = reply.headers.get("Content-Type")?.startsWith("text/html") ?? true;
  if (!reply.ok || isPage) throw new Error(`${url} did not load`);
  return reply;
}

/** @param {string} url */
export function download(url) {
  return persist(async (signal) => (await fetchFile(url, signal)).blob());
}

/**
 * A reply has the first of the files, as many as the server sees fit. Each is handed over as soon
 * as it is here, and is not asked for again if the rest of the reply is lost.
 * @param {string} url
 * @param {string[]} names
 * @param {(name: string, blob: Blob) => void} onFile
 */
export async function downloadTogether(url, names, onFile) {
  let done = 0;
  while (done < names.length) {
    const before = done;
    await persist(async (signal) => {
      const reply = await fetchFile(`${url}?names=${names.slice(done).join(",")}`, signal);
      for await (const blob of filesIn(reply)) onFile(names[done++], blob);
      if (done === before) throw new Error(`${url} had no whole file`);
    });
  }
}

/** @param {Response} reply Each file in it comes after its length, in four bytes. It may break off. */
async function* filesIn(reply) {
  if (reply.headers.get("Content-Type") !== "application/x-bidaku-files") return;
  const reader = /** @type {ReadableStream<Uint8Array>} */ (reply.body).getReader();
  /** @type {Uint8Array} */
  let rest = new Uint8Array();
  /** @param {number} length */
  const take = async (length) => {
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length; ) {
      const part = rest.length ? rest : (await reader.read().catch(() => undefined))?.value;
      if (!part) return undefined;
      bytes.set(part.subarray(0, length - filled), filled);
      rest = part.subarray(length - filled);
      filled += part.length;
    }
    return bytes;
  };
  for (let head = await take(4); head; head = await take(4)) {
    const content = await take(new DataView(head.buffer).getUint32(0, true));
    if (content) yield new Blob([content]);
  }
}
