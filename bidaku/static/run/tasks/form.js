import { element } from "../dom.js";
import { wording } from "../setup.js";
import { form, textBox, typedIn } from "../typing/boxes.js";

/**
 * @typedef {object} Question
 * @property {string} name
 * @property {string} ask
 * @property {string[]} options
 * @property {[number, number]} [between]
 * @property {boolean} required
 */

/**
 * @param {Question} question
 * @param {string} [entered]
 */
function field({ name, ask, options, between, required }, entered) {
  const optional = !required && element("small", {}, ` (${wording.optional})`);
  if (options.length === 0) {
    const label = element("span", {}, ask, optional);
    const box = textBox(name, required, entered);
    if (between) Object.assign(box, { type: "number", min: between[0], max: between[1] });
    return element("label", { class: "field" }, label, box);
  }
  const radios = options.map((value) =>
    element(
      "label",
      { class: "radio" },
      element("input", { type: "radio", name, value, required, checked: value === entered }),
      value,
    ),
  );
  return element("fieldset", { class: "field" }, element("legend", {}, ask, optional), ...radios);
}

/** @param {HTMLInputElement} input A box for numbers also takes `2e1` and `20.0`. */
function answerIn(input) {
  return input.type === "number" && input.value ? String(input.valueAsNumber) : typedIn(input);
}

/** @type {import("../trial/stage.js").Task} */
export default async function questions(stage, display) {
  /** @type {Question[]} */
  const asked = display.questions;
  const entered = new Map(Object.entries(stage.entered ?? {}));
  const fields = asked.map((question) => field(question, entered.get(question.name)));
  const answers = () => {
    const inputs = [...stage.controls.querySelectorAll("input")];
    const given = inputs.filter((input) => input.type !== "radio" || input.checked);
    return Object.fromEntries(given.map((input) => [input.name, answerIn(input)]));
  };
  stage.controls.append(form(fields, () => stage.answer(answers())));
  stage.keepDrafts(answers);
  await stage.showSilent(element("h1", { dir: "auto" }, display.prompt));
}
