/** An answer typed in pictures. tasks/presentation/picture_keyboard.py reads the keys' numbers. */

import { element } from "../dom.js";
import { wording } from "../setup.js";
import { present } from "../trial/presenting.js";
import { sign } from "../trial/visible.js";

const LONGEST = 200;

/** @type {import("../trial/stage.js").Task} */
export async function typedInPictures(stage, display) {
  /** @type {import("../trial/visible.js").Sign[]} */
  const signs = display.keyboard.spelt[0];
  const faces = await Promise.all(signs.map((each) => sign(stage, each)));
  /** @type {number[]} */
  const typed = String(stage.entered ?? "")
    .split(" ")
    .filter(Boolean)
    .map(Number);
  const marks = { class: "typed-pictures", role: "status", "aria-label": wording.your_answer };
  const line = element("div", marks);
  const answer = () => typed.join(" ");
  const next = stage.button(wording.next, answer);
  const draw = () => {
    line.replaceChildren(...typed.map((number) => copyOf(faces[number - 1])));
    next.disabled = typed.length === 0;
  };
  /** @param {HTMLButtonElement} key @param {() => unknown} change */
  const wired = (key, change) => {
    key.addEventListener("click", () => {
      change();
      draw();
    });
    return key;
  };
  const keys = faces.map((face, index) =>
    wired(
      element("button", { type: "button" }, face),
      () => typed.length < LONGEST && typed.push(index + 1),
    ),
  );
  const erase = element("button", { type: "button", "aria-label": wording.erase }, "⌫");
  keys.push(wired(erase, () => typed.pop()));
  stage.controls.append(
    line,
    element("div", { class: "symbols pictured" }, ...keys),
    next,
    element("p", { class: "hint" }, wording.picture_keys),
  );
  stage.keepDrafts(() => answer() || undefined);
  stage.onKey((event) => {
    const at = keys.findIndex((key) => key.matches(":focus"));
    if (event.key === "Backspace") erase.click();
    else if (event.key === "Enter" && (at >= 0 || event.target === stage.section)) next.click();
    else if (event.key.startsWith("Arrow")) neighbour(keys, Math.max(at, 0), event.key)?.focus();
    else return;
    event.preventDefault();
  });
  draw();
  await present(stage, display);
  keys[0].focus({ preventScroll: true });
}

/**
 * The key that an arrow leads to.
 * @param {HTMLElement[]} keys
 * @param {number} at
 * @param {string} arrow
 */
function neighbour(keys, at, arrow) {
  const across = keys.filter((key) => key.offsetTop === keys[0].offsetTop).length;
  const onward = getComputedStyle(keys[0]).direction === "rtl" ? -1 : 1;
  /** @type {Record<string, number>} */
  const steps = { ArrowLeft: -onward, ArrowRight: onward, ArrowUp: -across, ArrowDown: across };
  return keys[Math.min(at + (steps[arrow] ?? 0), keys.length - 1)];
}

/** A key's picture no longer has an address to load a copy from. @param {HTMLElement} face */
function copyOf(face) {
  if (!(face instanceof HTMLImageElement)) return face.cloneNode(true);
  const size = { width: face.naturalWidth, height: face.naturalHeight };
  const copy = element("canvas", { ...size, role: "img", "aria-label": face.alt });
  copy.getContext("2d")?.drawImage(face, 0, 0);
  return copy;
}
