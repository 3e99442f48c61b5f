/** The Design page: what is open, and keeping the page like the study. */

import { pause } from "../run/dom.js";
import { isUncommitted } from "./controls.js";
import { announce, byId, heed, morph, parse } from "./dom.js";
import { idle, isIdle, known, post, sessionState } from "./outbox.js";
import { showTrials } from "./screen.js";
import "./timeline.js";
import "./workbench.js";

/** If the drawing takes longer, the controls are fetched without it. */
const UNDRAWN_AFTER_MS = 300;
const REVIEW_AFTER_MS = 1200;
const REVIEW_POLL_MS = 1000;
const RETRY_MS = 2000;
/** The width below which the page's parts are stacked. */
const NARROW = 832;

const page = byId("design");
const { parts = "", review = "" } = page.dataset;
/** What is open. A phase is also known by its name, since it may be moved. */
const place = shownPlace();
let latest = new AbortController();
let toFocus = decodeURIComponent(location.hash.slice(1));
/** Whether the study has been changed other than by typing in the controls. */
let isReplaced = false;
let panelsAreStale = false;

function shownPlace() {
  const { open = "", phase = "", group = "0" } = byId("controls")?.dataset ?? {};
  return { open, phase, group };
}

/** @param {Partial<typeof place>} to */
function go(to) {
  Object.assign(place, to);
  page.setAttribute("aria-busy", "true");
  idle().then(redraw);
}

async function redraw() {
  if (!isIdle()) return;
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  page.setAttribute("aria-busy", "true");
  const { open } = place;
  const screen = showTrials(place);
  const early = new AbortController();
  const timer = setTimeout(() => {
    load({ undrawn: "yes" }, AbortSignal.any([signal, early.signal])).catch(() => {});
  }, UNDRAWN_AFTER_MS);
  try {
    // One process draws both, and the screen should not wait for the other groups.
    await screen;
    let fresh = await load({}, signal).finally(() => {
      clearTimeout(timer);
      early.abort();
    });
    if (place.open !== open) await showTrials(place);
    while (!("whole" in fresh)) fresh = await load({}, signal);
    signal.throwIfAborted();
    page.removeAttribute("aria-busy");
    if (!("reviewed" in fresh)) await awaitReview(signal);
  } catch {
    if (!signal.aborted) setTimeout(() => signal.aborted || redraw(), RETRY_MS);
  }
}

/**
 * @param {Record<string, string>} more
 * @param {AbortSignal} signal
 */
async function load(more, signal) {
  const reply = await fetch(`${parts}?${new URLSearchParams({ ...place, ...more })}`, { signal });
  if (!reply.ok || reply.redirected) throw new Error(`The server answered ${reply.status}`);
  const fresh = parse(await reply.text());
  signal.throwIfAborted();
  const facts = { ...fresh.getElementById("facts")?.dataset };
  // The file has become readable, or has ceased to be.
  if (Boolean(fresh.getElementById("controls")) !== Boolean(byId("controls"))) location.reload();
  else show(fresh, facts.state ?? "");
  return facts;
}

/**
 * @param {Document} fresh
 * @param {string} state
 */
function show(fresh, state) {
  const isForeign = isReplaced || state !== known.base;
  const [focused, before] = [document.activeElement, shownPlace()];
  const isSamePlace = before.open === fresh.getElementById("controls")?.dataset.open;
  /** @type {Parameters<typeof morph>[2]} */
  const keeps = (field, value) => {
    if (!isSamePlace || isUncommitted(field)) return isSamePlace;
    if (field.dataset.when) return field === focused && !(field.value || value);
    return field === focused && (!isForeign || value === field.defaultValue);
  };
  if (!isSamePlace) byId("controls")?.replaceChildren();
  for (const part of [...fresh.body.children]) {
    if (byId(part.id)) morph(byId(part.id), part, keeps);
  }
  if (panelsAreStale || state !== known.base) announce("study-replaced");
  Object.assign(known, { base: state, state });
  isReplaced = panelsAreStale = false;
  if (!byId("controls")) return;
  byId("controls").inert = false;
  Object.assign(place, shownPlace());
  if (!isSamePlace) announceSection();
  if (focused?.id && document.activeElement === document.body) byId(focused.id)?.focus();
  const address = new URL(location.href);
  address.searchParams.set("open", place.open);
  history.replaceState(null, "", address);
  focusWanted();
  announce("page-shown");
}

function announceSection() {
  byId("lists").hidden = place.open !== "words";
  announce("section-opened", place.open);
  // On a narrow screen the rows scroll sideways.
  for (const open of page.querySelectorAll("[aria-current]")) {
    const row = open.closest("ol, nav");
    const { left, width } = open.getBoundingClientRect();
    row?.scrollBy(left + (width - innerWidth) / 2, 0);
  }
}

function focusWanted() {
  const target = toFocus && byId(toFocus);
  toFocus = "";
  if (!target) return;
  for (let outer = target.closest("details"); outer; ) {
    outer.open = true;
    outer = outer.parentElement?.closest("details") ?? null;
  }
  const field = "input:not([type=hidden]), select, textarea, button, [tabindex]";
  const inner = target.matches(field) ? target : target.querySelector(field);
  if (inner instanceof HTMLElement) inner.focus({ preventScroll: true });
  const title = innerWidth > NARROW ? "nearest" : "start";
  target.scrollIntoView({ block: target.id === "open-title" ? title : "center" });
}

/** @param {AbortSignal} signal */
async function awaitReview(signal) {
  await pause(REVIEW_AFTER_MS);
  do {
    signal.throwIfAborted();
    await post(review);
    await pause(REVIEW_POLL_MS);
  } while (!(await sessionState())?.reviewed);
  await load({}, signal);
}

/** @param {URL} address */
function follow({ searchParams, hash }) {
  toFocus = decodeURIComponent(hash.slice(1));
  const group = searchParams.get("group") ?? place.group;
  go({ open: searchParams.get("open") ?? "", phase: "", group });
}

page.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || link.pathname !== location.pathname || event.ctrlKey || event.metaKey) return;
  const address = new URL(link.href);
  // The grid reads its row from the address, when the page loads.
  if (address.searchParams.has("list") || link.getAttribute("href")?.startsWith("#")) return;
  event.preventDefault();
  if (!address.searchParams.has("group") && place.group !== "0") {
    address.searchParams.set("group", place.group);
  }
  history.pushState(null, "", address);
  follow(address);
  toFocus ||= link.closest("#timeline") && innerWidth > NARROW ? "" : "open-title";
});
addEventListener("popstate", () => follow(new URL(location.href)));

heed("group-chosen", (group) => {
  const address = new URL(location.href);
  address.searchParams.set("group", group);
  history.replaceState(null, "", address);
  go({ group });
});
heed("edit-made", () => {
  latest.abort();
  page.setAttribute("aria-busy", "true");
  byId("controls")?.setAttribute("aria-busy", "true");
});
heed("edit-saved", ({ edit, reply }) => {
  const isStillOpen = Object.fromEntries(edit.fields).open === place.open;
  if (reply.open && (isStillOpen || edit.kind === "phases")) {
    Object.assign(place, { open: reply.open, phase: reply.phase });
    toFocus = reply.focus || toFocus;
  }
  isReplaced ||= edit.kind !== "control" || reply.own !== reply.state;
  panelsAreStale ||= edit.kind !== "panel" || reply.own !== reply.state;
});
heed("edit-refused", ({ yielded }) => {
  isReplaced ||= Boolean(yielded);
});
heed("step-taken", (where) => where && go(where));
heed("edits-done", redraw);
heed("changed-elsewhere", () => page.hasAttribute("aria-busy") || redraw());

if (byId("controls")) announceSection();
focusWanted();
redraw();
