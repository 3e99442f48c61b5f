import { countAsTyped } from "../automation.js";
import { element } from "../dom.js";
import { present } from "../presenting.js";
import { wording } from "../setup.js";
import { form, isBlank, textBox, typedIn } from "../typing.js";

/**
 * @param {string} label
 * @returns {import("../stage.js").Task}
 */
function typing(label) {
  return async (stage, display) => {
    const box = textBox("typed", true, stage.entered);
    /** @type {string[]} */
    const symbols = display.symbols ?? [];
    const keys = symbols.map((symbol) => {
      const key = element("button", { type: "button" }, symbol);
      key.addEventListener("click", () => {
        if (box.value.length + symbol.length > box.maxLength) return;
        box.setRangeText(symbol, box.selectionStart ?? 0, box.selectionEnd ?? 0, "end");
        countAsTyped(box, symbol);
        box.focus();
      });
      return key;
    });
    const keyboard = element("div", { class: "symbols ipa", translate: "no" }, ...keys);
    const fields = [
      element("label", { class: "field typed" }, label, box),
      ...(keys.length ? [keyboard] : []),
    ];
    stage.controls.append(form(fields, () => stage.answer(typedIn(box))));
    stage.keepDrafts(() => (isBlank(box.value) ? undefined : typedIn(box)));
    await present(stage, display);
    box.focus();
  };
}

export const typed = typing(wording.your_answer);
export const soundCheck = typing(wording.word_heard);
