/**
 * Edits wait here, across reloads, until the server has them. Each is sent with the state of the
 * study that it was made to, so the server can merge it with a colleague's, and take it twice.
 */

import { announce, byId } from "./dom.js";

/**
 * @typedef {object} Edit
 * @property {string} url
 * @property {[string, string][]} fields
 * @property {string} [base] Once it has been sent, this never changes.
 * @property {string} [key] A later edit with the same one takes its place.
 * @property {string} [typed] What would be lost with it.
 * @property {string} [kind] Which part of the page made it.
 *
 * @typedef {{before: string, own: string, state: string} & Record<string, any>} Reply
 */

const LONGEST_PAUSE_MS = 4000;
const LOGGED_OUT_PAUSE_MS = 1000;
const PATIENCE_MS = 30000;
const PASSING = [408, 429, 502, 503, 504];

const bar = byId("saving");
const prefix = `bidaku-edits:${bar.dataset.owner}:`;
const ownKey = prefix + Math.random().toString(36).slice(2);
/** @type {Edit[]} */
const queue = [];
/** @type {Map<Edit, {resolve: (reply: Reply) => void, reject: (error: Error) => void}>} */
const waiting = new Map();
let sending = Promise.resolve();
let isSending = false;
let notBefore = 0;
let isKept = true;

export const known = {
  /** The state that the page's next edit is made to. */
  base: bar.dataset.state ?? "",
  /** The latest state that the server has told of. */
  state: bar.dataset.state ?? "",
  csrf: bar.dataset.csrf ?? "",
};

export function isIdle() {
  return queue.length === 0;
}

export async function idle() {
  notBefore = 0;
  while (isSending) await sending;
}

/**
 * @param {Edit} edit
 * @param {number} [delayMs] For more typing.
 * @returns {Promise<Reply>} It never settles if a later edit takes this one's place.
 */
export function send(edit, delayMs = 0) {
  const last = queue.at(-1);
  if (last?.key && last.key === edit.key && !last.base) waiting.delete(queue.pop() ?? last);
  queue.push(edit);
  notBefore = performance.now() + delayMs;
  byId("refusal").hidden = true;
  keep();
  announce("edit-made");
  begin();
  return new Promise((resolve, reject) => waiting.set(edit, { resolve, reject }));
}

function begin() {
  if (isSending || isIdle()) return;
  isSending = true;
  status("saving", "Saving…");
  sending = sendAll();
}

function keep() {
  try {
    if (isIdle()) localStorage.removeItem(ownKey);
    else localStorage.setItem(ownKey, JSON.stringify({ base: known.base, queue }));
    isKept = true;
  } catch {
    isKept = false;
  }
}

async function sendAll() {
  let refusal = "";
  while (!isIdle()) {
    while (performance.now() < notBefore) await pause(20);
    const [edit] = queue;
    edit.base ??= known.base;
    keep();
    const reply = await deliver(edit);
    if (!reply.error) Object.assign(known, { base: reply.own, state: reply.state });
    queue.shift();
    keep();
    if (reply.error) {
      refusal = reply.error;
      if (!reply.yielded) showRefusal(edit, refusal);
      announce("edit-refused", { edit, yielded: reply.yielded });
      waiting.get(edit)?.reject(new Error(refusal, { cause: reply.yielded }));
    } else {
      announce("edit-saved", { edit, reply });
      waiting.get(edit)?.resolve(reply);
    }
    waiting.delete(edit);
  }
  isSending = false;
  status(refusal ? "trouble" : "saved", refusal ? "The last change was not saved" : "Saved");
  announce("edits-done");
}

/** @param {Edit} edit Resolves once it is saved, or never will be. */
async function deliver(edit) {
  let hasFreshToken = false;
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_PAUSE_MS)) {
    try {
      const reply = await post(edit.url, [...edit.fields, ["base", edit.base ?? ""]]);
      if (PASSING.includes(reply.status)) throw new Error(String(reply.status));
      const content = reply.redirected ? {} : await contentOf(reply);
      if (content.state || content.refused) return content;
      if (reply.status === 409) {
        if (edit.kind === "undo") return content;
        if (!(await choosesOwn(content))) return { ...content, yielded: true };
        edit.fields.push(["overrule", "yes"]);
        continue;
      }
      // The login may have ended, and a new one has another token.
      if (hasFreshToken && content.error) return content;
      hasFreshToken = Boolean(await sessionState());
      if (hasFreshToken) continue;
      status("logged-out", `Not saved yet: you are logged out. ${safety()}`);
      await pause(LOGGED_OUT_PAUSE_MS);
    } catch {
      hasFreshToken = false;
      status("trouble", `Not saved yet: the server cannot be reached. ${safety()}`);
      await pause(wait);
    }
  }
}

/** @param {Response} reply A proxy refuses in HTML. */
function contentOf(reply) {
  return reply.status === 413
    ? { error: "That is too large to send.", refused: true }
    : reply.json();
}

function safety() {
  return isKept ? "Your changes are kept in this browser." : "Keep this page open.";
}

/**
 * @param {string} url
 * @param {[string, string][]} fields
 */
export function post(url, fields = []) {
  return fetch(url, {
    method: "POST",
    headers: { Accept: "application/json", "X-CSRFToken": known.csrf },
    body: new URLSearchParams(fields),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
}

/** @returns {Promise<{state?: string, reviewed?: boolean} | undefined>} Nothing, if logged out. */
export async function sessionState() {
  const reply = await fetch(bar.dataset.poll ?? "", { headers: { Accept: "application/json" } });
  if (reply.redirected) return undefined;
  const content = await reply.json();
  known.csrf = content.csrf ?? known.csrf;
  return content;
}

/**
 * @param {{error: string, theirs: string[]}} conflict
 * @returns {Promise<boolean>}
 */
async function choosesOwn({ error, theirs }) {
  const box = byId("conflict");
  byId("conflict-text").textContent = error;
  const lines = theirs.map((line) => {
    const tag = { "+": "ins", "-": "del" }[line[0]] ?? "span";
    return Object.assign(document.createElement(tag), { textContent: line });
  });
  Object.assign(byId("conflict-lines"), { hidden: lines.length === 0 }).replaceChildren(...lines);
  status("trouble", "Not saved yet: choose whose change stands");
  box.hidden = false;
  const isOwn = await new Promise((resolve) => {
    byId("keep-mine").onclick = () => resolve(true);
    byId("keep-theirs").onclick = () => resolve(false);
  });
  box.hidden = true;
  // What was typed there since has been given up too.
  while (!isOwn && queue[0].key && queue[1]?.key === queue[0].key) queue.splice(1, 1);
  status("saving", "Saving…");
  return isOwn;
}

/**
 * @param {Edit} edit
 * @param {string} refusal
 */
function showRefusal({ typed = "", kind }, refusal) {
  // Another panel says so itself, unless the edit is from before a reload.
  if (kind === "panel") return;
  byId("refusal-text").textContent = refusal.replaceAll("`", "");
  Object.assign(byId("refusal-typed"), { hidden: kind !== "recovered" || !typed }).textContent =
    typed;
  byId("refusal").hidden = false;
}

/**
 * @param {string} kind
 * @param {string} text
 */
function status(kind, text) {
  bar.dataset.status = kind;
  byId("saving-status").textContent = text;
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Take over what earlier pages could not send. */
function recover() {
  try {
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(prefix))) {
      const left = JSON.parse(localStorage.getItem(key) ?? "");
      left.queue[0].base ??= left.base;
      queue.push(...left.queue.map((/** @type {Edit} */ edit) => ({ ...edit, kind: "recovered" })));
      keep();
      localStorage.removeItem(key);
    }
  } catch {
    // Storage may be blocked.
  }
  begin();
}

addEventListener("beforeunload", (event) => {
  announce("page-leaving");
  if (!isIdle()) event.preventDefault();
});
// A link leaves once the edits are saved, so that its page has them.
document.addEventListener("click", async (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href]:not([target])");
  const isPlain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey);
  if (!(link instanceof HTMLAnchorElement) || !isPlain || bar.dataset.status !== "saving") return;
  if (link.pathname === location.pathname && !link.search.includes("list=")) return;
  event.preventDefault();
  await idle();
  location.assign(link.href);
});
recover();
