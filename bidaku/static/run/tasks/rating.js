import { element } from "../dom.js";
import { present } from "../trial/presenting.js";

/** @type {import("../trial/stage.js").Task} */
export default async function rating(stage, display) {
  const { lowest = 1, scale, keys } = display;
  const labels = Array.from({ length: scale - lowest + 1 }, (_, index) => String(lowest + index));
  // Somebody who typed 10 would have answered 1.
  const ownKeys = keys ?? (labels.every((label) => label.length === 1) ? labels : []);
  const buttons = labels.map((label, index) => {
    const button = stage.button(label.replace("-", "−"), () => index + 1, ownKeys[index]);
    button.className = index + 1 === stage.given ? "option chosen" : "option";
    return button;
  });
  /** @type {string[]} */
  const ends = display.ends;
  buttons[0].setAttribute("aria-label", `${lowest}: ${ends[0]}`);
  buttons[buttons.length - 1].setAttribute("aria-label", `${scale}: ${ends[1]}`);
  const isLong = labels.length > 9;
  // A long scale may wrap, and its ends are then not above their meanings.
  const named = isLong ? [`${lowest}: ${ends[0]}`, `${scale}: ${ends[1]}`] : ends;
  const meanings = element("p", { class: "ends" }, ...named.map((end) => element("span", {}, end)));
  const scaleOf = element("div", { class: "scale" }, element("div", {}, ...buttons), meanings);
  scaleOf.classList.toggle("keyed", Boolean(keys));
  scaleOf.classList.toggle("long", isLong);
  scaleOf.style.setProperty("--per-row", String(labels.length > 11 ? 10 : labels.length));
  stage.controls.append(scaleOf);
  await present(stage, display);
}
