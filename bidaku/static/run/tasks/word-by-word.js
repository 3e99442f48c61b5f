import { element } from "../dom.js";
import { present } from "../trial/presenting.js";
import { visible } from "../trial/visible.js";

/** @type {import("../trial/stage.js").Task} */
export default async function wordByWord(stage, display) {
  /** @type {import("../trial/visible.js").Shown[][]} */
  const grid = display.grid;
  const columns = grid.map(async (column, place) => {
    const labels = await Promise.all(column.map((shown) => visible(stage, shown)));
    const cells = labels.map((label, row) =>
      place === display.column
        ? stage.button(label, () => row + 1, display.keys?.[row] ?? String(row + 1))
        : element("div", { class: "waiting-word" }, label),
    );
    return element("div", {}, ...cells);
  });
  const layout = display.alone ? "word-grid alone" : "word-grid";
  stage.controls.append(element("div", { class: layout }, ...(await Promise.all(columns))));
  await present(stage, display);
}
