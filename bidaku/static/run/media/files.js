/** Sounds and pictures, fetched ahead of need and kept until their trial is past. */

import { download, downloadTogether } from "../saving/connection.js";
import { fromChunks, isChunked } from "./chunks.js";

/** As the server cuts a long sound: see stimuli/media/audio.py. */
export const PIECE_SECONDS = 10;
/** A long sound plays on through an outage of this length. */
const SPARE_SECONDS = 30;
/** A connection may become this much slower than it has been. */
const SLOWDOWN = 1.25;
/** As many as the server sends in one reply. */
const MOST_TOGETHER = 16;

/** @typedef {{blob: Blob, secondsTaken: number}} Loaded */

/** @type {Map<string, Promise<Loaded>>} */
const files = new Map();
/** @type {WeakMap<string[], Map<number, Int16Array>>} What each sound's pieces have brought. */
const chunksOf = new WeakMap();
/** @type {Set<string>} */
let wanted = new Set();
let isLoadingAhead = false;

/** @param {string} name */
function load(name) {
  const started = performance.now();
  const file =
    files.get(name) ??
    download(`../media/${name}`).then((blob) => ({
      blob,
      secondsTaken: (performance.now() - started) / 1000,
    }));
  files.set(name, file);
  return file;
}

/**
 * One request for each would spend most of a slow connection's time in waiting.
 * @param {string[]} names
 */
function loadTogether(names) {
  /** @type {Map<string, (loaded: Loaded) => void>} */
  const awaited = new Map();
  for (const name of names) files.set(name, new Promise((arrive) => awaited.set(name, arrive)));
  let lastArrival = performance.now();
  return downloadTogether("../media/together", names, (name, blob) => {
    awaited.get(name)?.({ blob, secondsTaken: (performance.now() - lastArrival) / 1000 });
    lastArrival = performance.now();
  });
}

/** @param {string} name */
export async function mediaFile(name) {
  return (await load(name)).blob;
}

/**
 * A piece of a sound, as a file that a browser can decode. Ask for the pieces in their order.
 * @param {string[]} pieces
 * @param {number} number
 */
export async function soundFile(pieces, number) {
  const file = await (await mediaFile(pieces[number])).arrayBuffer();
  if (!isChunked(pieces[number])) return file;
  const known = chunksOf.get(pieces) ?? new Map();
  chunksOf.set(pieces, known);
  return fromChunks(file, known);
}

/**
 * Fetch these trials' files in order in the background, and let go of all others.
 * @param {import("../trial/stage.js").Trial[]} trials In the order of need.
 * @param {string[]} [others] Files that are wanted after those.
 */
export async function loadAhead(trials, others = []) {
  const ofTrials = trials.flatMap(({ audio, images }) => [...images, ...audio.flat()]);
  wanted = new Set([...ofTrials, ...others]);
  for (const name of files.keys()) if (!wanted.has(name)) files.delete(name);
  if (isLoadingAhead) return;
  isLoadingAhead = true;
  for (let names = nextWanted(); names.length; names = nextWanted()) {
    await (names.length > 1 ? loadTogether(names) : load(names[0]));
  }
  isLoadingAhead = false;
}

/** The next file, and if it is a compressed sound, those that come straight after it. */
function nextWanted() {
  const next = [...wanted].filter((name) => !files.has(name)).slice(0, MOST_TOGETHER);
  const other = next.findIndex((name) => !(isChunked(name) || name.endsWith(".flac")));
  return other < 0 ? next : next.slice(0, other || 1);
}

/**
 * Wait until the rest of a sound should arrive in time. A gap would be heard as a word's end.
 * @param {string[]} pieces
 * @param {(share: number) => void} onProgress Told how much of the wait is over, if it goes on.
 */
export async function loadHeadStart(pieces, onProgress) {
  let secondsTaken = 0;
  for (const [index, name] of pieces.entries()) {
    secondsTaken += (await load(name)).secondsTaken;
    const loaded = index + 1;
    const needed = headStart(pieces.length, secondsTaken / loaded);
    if (loaded >= needed) return;
    onProgress(loaded / needed);
  }
}

/**
 * How many of a sound's pieces must be here before it starts.
 * @param {number} count
 * @param {number} secondsEach How long one takes to load.
 */
export function headStart(count, secondsEach) {
  const untilLastIsDue = (count - 1) * PIECE_SECONDS - SPARE_SECONDS;
  const arriving = untilLastIsDue > 0 ? Math.floor(untilLastIsDue / (SLOWDOWN * secondsEach)) : 0;
  return Math.min(count, Math.max(count - arriving, SPARE_SECONDS / PIECE_SECONDS + 1));
}

/**
 * A picture that is ready to be painted.
 * @param {string} name
 */
export async function picture(name) {
  const image = new Image();
  image.src = URL.createObjectURL(await mediaFile(name));
  image.draggable = false;
  await image.decode();
  URL.revokeObjectURL(image.src);
  return image;
}
