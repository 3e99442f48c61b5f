import { element } from "../dom.js";
import { wording } from "../setup.js";
import { present } from "../trial/presenting.js";

/** No single key types these. */
const COMPOSED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/u;

/** @type {import("../trial/stage.js").Task} */
export default async function yesNo(stage, display) {
  const initials = [wording.yes, wording.no].map((label) => [...label.toLowerCase()][0]);
  const areKeys = initials[0] !== initials[1] && !COMPOSED.test(initials.join(""));
  const [yesKey, noKey] = display.keys ?? (areKeys ? initials : ["1", "2"]);
  const yes = stage.button(wording.yes, () => "yes", yesKey);
  const no = stage.button(wording.no, () => "no", noKey);
  stage.controls.append(element("div", { class: "options" }, yes, no));
  // Neither button takes the focus: a habit of pressing Enter would bias the answers.
  await present(stage, display);
}
