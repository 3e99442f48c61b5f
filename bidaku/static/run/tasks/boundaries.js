import { element } from "../dom.js";
import { wording } from "../setup.js";
import { present } from "../trial/presenting.js";
import { visible } from "../trial/visible.js";

/** @type {import("../trial/stage.js").Task} */
export default async function boundaries(stage, display) {
  stage.section.classList.add("wide");
  /** @type {(string | import("../trial/visible.js").Shown)[]} */
  const written = display.syllables;
  const syllables = written.map((each, index) => (typeof each === "string" ? each : index + 1));
  const faces = await Promise.all(
    written.map((each) => (typeof each === "string" ? each : visible(stage, each))),
  );
  const given = stage.entered ?? [];
  const gaps = syllables.slice(1).map((after, index) => {
    const label = `${wording.boundary_between} ${syllables[index]}, ${after}`;
    const pressed = String(given.includes(index + 1));
    const marks = { type: "button", class: "gap", "aria-pressed": pressed, "aria-label": label };
    const gap = element("button", marks);
    gap.addEventListener("click", () => gap.setAttribute("aria-pressed", String(!isMarked(gap))));
    return gap;
  });
  const cuts = () => gaps.flatMap((gap, index) => (isMarked(gap) ? [index + 1] : []));
  const pieces = faces.map((syllable, index) =>
    element("span", {}, element("span", { class: "syllable" }, syllable), gaps[index]),
  );
  stage.controls.append(
    element("div", { class: "sentence ipa", translate: "no", dir: "ltr" }, ...pieces),
    stage.button(wording.next, cuts),
    element("p", { class: "hint" }, wording.boundary_keys),
  );
  stage.keepDrafts(() => (cuts().length ? cuts() : undefined));
  stage.onKey((event) => {
    const at = gaps.findIndex((gap) => gap.matches(":focus"));
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) gaps[Math.min(Math.max(at + step, 0), gaps.length - 1)]?.focus();
    const isOnOtherButton = at < 0 && isPressable(event.target);
    const isNext = event.key === "Enter" && !isOnOtherButton;
    if (isNext) stage.answer(cuts());
    if (step || isNext) event.preventDefault();
  });
  await present(stage, display);
}

/** @param {EventTarget | null} target */
function isPressable(target) {
  return target instanceof Element && target.matches("button, summary");
}

/** @param {HTMLElement} gap */
function isMarked(gap) {
  return gap.getAttribute("aria-pressed") === "true";
}
