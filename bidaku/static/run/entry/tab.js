/**
 * What a tab knows of its run. It is kept in the history entry's state, which outlasts a reload
 * even where storage is blocked, and which no history list or address bar shows.
 */

const EDITION = "study-edition";
const AWAY_MS = 10 * 60 * 1000;
const NOTE_EVERY_MS = 5000;
/** The link's, and the run's own. */
const ENTRIES_OF_RUN = 2;

/**
 * @typedef {{token: string, started?: string, ending?: string}} Run
 * @typedef {object} State
 * @property {Run} [run]
 * @property {number} [seen] When the participant last pressed something.
 * @property {number} [entries] How long the tab's history was when the run began in it.
 * @property {Run} [justShown] The run that was on the screen just before this page.
 * @property {string} [notice] Why the page before this one was refused.
 * @property {boolean} [beginsSitting] Whether the participant has just asked for the next sitting.
 */

/** @returns {State} */
export function state() {
  return history.state ?? {};
}

/** @returns {string} How this page was reached: `navigate`, `reload` or `back_forward`. */
export function reachedBy() {
  // A browser that put a tab to sleep loads it again by itself.
  if ("wasDiscarded" in document && document.wasDiscarded) return "reload";
  const [entry] = performance.getEntriesByType("navigation");
  return /** @type {PerformanceNavigationTiming | undefined} */ (entry)?.type ?? "reload";
}

/** Only a reload by somebody who was just here goes on unasked: the screen showed their run. */
export function reloadedRun() {
  const { run, seen = 0 } = state();
  return reachedBy() === "reload" && Date.now() - seen < AWAY_MS ? run : undefined;
}

/** This entry's unfinished run, unless the history has since grown by enough to hold another. */
export function latestRunOfTab() {
  const { run, entries = 0 } = state();
  return history.length < entries + ENTRIES_OF_RUN && !run?.ending ? run : undefined;
}

/** @param {string} [edition] With one, the address gives a page for a run, and else the link's. */
function address(edition) {
  const url = new URL(location.href);
  if (edition) url.searchParams.set(EDITION, edition);
  else url.searchParams.delete(EDITION);
  return url;
}

/**
 * @param {Run} run
 * @param {string} [edition] The run's own, unless this is the run's own link.
 */
export function holdRun({ token, started }, edition) {
  const held = { run: { token, started }, seen: Date.now() };
  // The link's entry stays behind for the next person, with nothing of anybody's run in it.
  history.replaceState(edition ? null : held, "");
  if (edition) history.pushState(held, "", address(edition));
  amend({ entries: history.length });
}

export function watchPresence() {
  const note = () => {
    const { seen = 0 } = state();
    if (seen && Date.now() - seen > NOTE_EVERY_MS) amend({ seen: Date.now() });
  };
  // On release, so that this never delays a timed press.
  for (const type of ["pointerup", "keyup"]) window.addEventListener(type, note, true);
}

/** @param {string} [ending] The run's status, unless it is only between sittings. */
export function noteEnd(ending) {
  const { run } = state();
  if (run) amend({ run: { ...run, ending }, seen: Date.now() });
}

/** @param {State} changes */
export function amend(changes) {
  history.replaceState({ ...state(), ...changes }, "");
}

/** @param {State} [told] What the link's page is to know. */
export function showLink(told) {
  history.replaceState({ run: latestRunOfTab(), entries: state().entries, ...told }, "", address());
  location.reload();
}
