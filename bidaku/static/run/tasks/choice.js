import { element } from "../dom.js";
import { wording } from "../setup.js";
import { present } from "../trial/presenting.js";
import { visible } from "../trial/visible.js";

/** @type {import("../trial/stage.js").Task} */
export default async function choice(stage, display) {
  /** @type {(import("../trial/visible.js").Shown & {sound?: number, turn?: number})[]} */
  const options = display.options;
  const ordinals = options.length > 3 ? [] : [wording.first, wording.second, wording.third];
  const buttons = await Promise.all(
    options.map(async (option, index) => {
      const number = String(index + 1);
      const isInTurn = "sound" in option || "turn" in option;
      const label = isInTurn ? (ordinals[index] ?? number) : await visible(stage, option);
      return stage.button(label, () => index + 1, display.keys?.[index] ?? number);
    }),
  );
  const row = element("div", { class: "options" }, ...buttons);
  const lengths = options.map(({ text = "" }) => text.length);
  row.style.setProperty("--letters", String(Math.max(...lengths)));
  stage.controls.append(row);
  /** @param {number} playing */
  const onSound = (playing) => {
    for (const [index, button] of buttons.entries()) {
      button.classList.toggle("sounding", options[index].sound === playing);
    }
  };
  /** @param {import("../trial/steps.js").Step} step */
  const onStep = ({ option }) => {
    if (!("turn" in options[0])) return;
    for (const [index, button] of buttons.entries()) {
      button.classList.toggle("sounding", index === option);
    }
  };
  await present(stage, display, { onSound, onStep });
}
