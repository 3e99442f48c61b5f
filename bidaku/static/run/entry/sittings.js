/** When a later sitting can begin, in the participant's own time zone, and how to get back to it. */

import { element } from "../dom.js";
import { runAddress } from "../saving/server.js";
import { setup, wording } from "../setup.js";

/**
 * @typedef {object} Sitting
 * @property {string} paused When the sitting before it ended.
 * @property {string} opens
 * @property {string} closes
 * @property {string} now By the server's clock, since the device's may be wrong.
 * @property {boolean} is_open Whether it could begin when the server replied.
 * @property {boolean} [at_once] Whether this is a preview, which need not wait.
 * @property {string} [text] The study's own words about it, as HTML.
 */

const TICK_MS = 1000;

/**
 * @param {string} moment
 * @param {Intl.DateTimeFormatOptions} [format]
 */
export function shownTime(moment, format = { dateStyle: "full", timeStyle: "short" }) {
  const text = new Date(moment).toLocaleString([], format);
  return element("time", { datetime: moment, dir: "auto" }, text);
}

/** @type {Intl.DateTimeFormatOptions} */
const WITH_ZONE = {
  weekday: "long",
  day: "numeric",
  month: "long",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
};

/**
 * The sitting's times, with a button while it is open. A page that is left open keeps up.
 * @param {Sitting} sitting
 * @param {() => void} begin
 */
export function schedule({ opens, closes, now, is_open, at_once }, begin) {
  const standing = element("p", { role: "status" });
  const button = element("button", { type: "button", class: "primary" }, wording.begin_part);
  button.addEventListener("click", begin);
  // Rounded up, so that nobody who comes at the minute shown is too early.
  const firstMinute = new Date(Math.ceil(Date.parse(opens) / 60_000) * 60_000).toISOString();
  const times = element(
    "dl",
    {},
    element("dt", {}, wording.opens),
    element("dd", {}, shownTime(is_open ? opens : firstMinute, WITH_ZONE)),
    element("dt", {}, wording.closes),
    element("dd", {}, shownTime(closes, WITH_ZONE)),
  );
  // Unlike a timer, the date moves on while a device sleeps.
  const skew = Date.parse(now) - Date.now();
  const update = () => {
    const time = Date.now() + skew;
    let stage = time < Date.parse(opens) ? "too_early" : "part_open";
    if (time > Date.parse(closes)) stage = "missed";
    if (standing.dataset.stage === stage) return;
    standing.dataset.stage = stage;
    standing.textContent = wording[stage];
    button.hidden = stage !== "part_open" && !at_once;
  };
  update();
  setInterval(update, TICK_MS);
  return element("div", { class: "schedule" }, standing, times, button);
}

export function howToReturn() {
  if (setup.supervised) return element("p", {}, wording.return_by_number);
  const { href } = new URL(runAddress(setup.token), location.href);
  const how = setup.recruited ? wording.return_by_site : wording.return_by_link;
  const link = element("p", { class: "own-link", translate: "no", dir: "ltr" }, href);
  return element("div", { class: "hint" }, element("p", {}, how), link);
}
