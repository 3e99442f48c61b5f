import { element } from "../dom.js";
import { countAsTyped } from "../trial/automation.js";
import { present } from "../trial/presenting.js";
import { keepToAlphabet } from "./alphabet.js";
import { form, isBlank, textBox, typedIn } from "./boxes.js";

/**
 * The task that presents an item, and takes one line of text.
 * @param {string} label
 * @returns {import("../trial/stage.js").Task}
 */
export function typedAnswer(label) {
  return async (stage, display) => {
    const box = textBox("typed", true, stage.entered);
    const limited = display.alphabet && keepToAlphabet(box, display.alphabet, display.max_length);
    const answer = () => (limited ? limited.answer() : typedIn(box));
    /** @type {string[]} */
    const symbols = display.symbols ?? [];
    const keys = symbols.map((symbol) => {
      const key = element("button", { type: "button" }, symbol);
      key.addEventListener("click", () => {
        if (box.value.length + symbol.length > box.maxLength) return;
        box.setRangeText(symbol, box.selectionStart ?? 0, box.selectionEnd ?? 0, "end");
        countAsTyped(box, symbol);
        limited?.tidy();
        box.focus();
      });
      return key;
    });
    const keyboard = element("div", { class: "symbols ipa", translate: "no" }, ...keys);
    const fields = [
      element("label", { class: "field typed" }, label, box),
      ...(keys.length ? [keyboard] : []),
      ...(limited ? [limited.note] : []),
    ];
    stage.controls.append(form(fields, () => stage.answer(answer())));
    stage.keepDrafts(() => (isBlank(answer()) ? undefined : answer()));
    await present(stage, display);
    box.focus();
  };
}
