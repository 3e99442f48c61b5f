import { element } from "../dom.js";
import { wording } from "../setup.js";
import { present } from "../trial/presenting.js";

/** @type {import("../trial/stage.js").Task} */
export default async function slider(stage, display) {
  const { lowest, scale, step } = display;
  /** @type {string[]} */
  const ends = display.ends;
  const line = element("input", {
    type: "range",
    min: String(lowest),
    max: String(scale),
    step,
    class: "unmarked",
    "aria-label": `${display.prompt ?? ""} ${lowest}: ${ends[0]}; ${scale}: ${ends[1]}`,
    "aria-valuetext": wording.mark_line,
  });
  // The browser's own default was the middle of 0 to 100.
  line.value = String((lowest + scale) / 2);
  const status = element("p", { class: "marked", "aria-hidden": "true" }, wording.mark_line);
  const next = stage.button(wording.next, () => line.valueAsNumber);
  next.disabled = true;

  /** @param {number} value */
  const mark = (value) => {
    line.value = String(value);
    line.classList.remove("unmarked");
    line.removeAttribute("aria-valuetext");
    status.textContent = display.show_number ? line.value : "";
    next.disabled = false;
  };
  // Safari on a phone moves a slider only by its thumb, and this one has none at first.
  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (stage.controls.disabled || event.buttons !== 1) return;
    const { left, width, height: thumb } = line.getBoundingClientRect();
    const share = (event.clientX - left - thumb / 2) / (width - thumb);
    const isReversed = getComputedStyle(line).direction === "rtl";
    mark(lowest + (isReversed ? 1 - share : share) * (scale - lowest));
    line.dispatchEvent(new Event("input", { bubbles: true }));
  };
  line.addEventListener("pointerdown", follow);
  line.addEventListener("pointermove", follow);
  line.addEventListener("input", () => mark(line.valueAsNumber));
  line.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !next.disabled) stage.answer(line.valueAsNumber);
  });
  if (stage.entered !== undefined) mark(stage.entered);

  const meanings = element("p", { class: "ends" }, ...ends.map((end) => element("span", {}, end)));
  stage.controls.append(element("div", { class: "scale slider" }, status, line, meanings), next);
  stage.keepDrafts(() => (next.disabled ? undefined : line.valueAsNumber));
  await present(stage, display);
  line.focus({ preventScroll: true });
}
