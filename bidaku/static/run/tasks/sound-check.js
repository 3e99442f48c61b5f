import { wording } from "../setup.js";
import { typedAnswer } from "../typing/typed-answer.js";

export default typedAnswer(wording.word_heard);
