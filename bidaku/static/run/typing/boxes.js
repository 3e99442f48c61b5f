/** Boxes to type in, and the form around them. */

import { element } from "../dom.js";
import { wording } from "../setup.js";
import { countAsTyped, watchTyping } from "../trial/automation.js";

const LONGEST = 2000;
/** Safari ends a composition before it reports the Enter that did so, and gives only this code. */
const COMPOSING_KEY_CODE = 229;

/**
 * A box whose text the browser leaves alone.
 * @param {string} name
 * @param {boolean} required
 * @param {string} [entered]
 */
export function textBox(name, required, entered = "") {
  const box = element("input", {
    type: "text",
    name,
    required,
    maxlength: LONGEST,
    dir: "auto",
    autocomplete: "off",
    autocorrect: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  box.value = entered;
  countAsTyped(box, entered);
  watchTyping(box);
  return box;
}

/** @param {string} text */
export function isBlank(text) {
  return /^[\s\p{Cc}\p{Cf}]*$/u.test(text);
}

/** @param {HTMLInputElement} box Half an emoji is mended, since the server could not store it. */
export function typedIn(box) {
  return box.value.replace(/\p{Surrogate}/gu, "\ufffd");
}

/**
 * Fields, and a button that sends them once the required ones are filled in.
 * Enter sends a form that asks one thing. In a longer one it only leads to the next question.
 * @param {HTMLElement[]} fields
 * @param {() => void} send
 */
export function form(fields, send) {
  const button = element("button", { type: "button", class: "primary" }, wording.next);
  const made = element("form", {}, ...fields, button);
  const questions = fields.filter((field) => field.querySelector("input"));
  const sendIfFilledIn = () => {
    for (const box of made.querySelectorAll("input")) {
      // Once it is empty, the browser asks for it in the participant's own language.
      if (box.type === "text" && box.required && isBlank(box.value)) box.value = "";
    }
    if (made.reportValidity()) send();
  };
  button.addEventListener("click", sendIfFilledIn);
  made.addEventListener("submit", (event) => event.preventDefault());
  for (const [index, question] of questions.entries()) {
    question.addEventListener("keydown", (event) => {
      const isComposing = event.isComposing || event.keyCode === COMPOSING_KEY_CODE;
      if (event.key !== "Enter" || isComposing) return;
      event.preventDefault();
      if (questions.length === 1) sendIfFilledIn();
      // Never on to the button, which the next space of somebody still typing would press.
      else focusOn(questions[index + 1]);
    });
  }
  return made;
}

/** @param {HTMLElement} [question] */
function focusOn(question) {
  const inputs = [...(question?.querySelectorAll("input") ?? [])];
  (inputs.find((input) => input.checked) ?? inputs[0])?.focus();
}
