import { wording } from "../setup.js";
import { typedInPictures } from "../typing/picture-keyboard.js";
import { typedAnswer } from "../typing/typed-answer.js";

const typedInLetters = typedAnswer(wording.your_answer);

/** @type {import("../trial/stage.js").Task} */
export default function typed(stage, display, toolkit) {
  return (display.keyboard ? typedInPictures : typedInLetters)(stage, display, toolkit);
}
