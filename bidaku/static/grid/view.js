/** The grid on the screen. Only the rows in view, and the one with the cursor, are in the page. */

import { element } from "../run/dom.js";
import { Rows } from "./rows.js";

/** @typedef {import("./rows.js").Row} Row */

export const HEADER = -1;
/** A row's buttons stand before its first column. */
export const HEAR = -2;
const RECORD = -1;
const SPARE_ROWS = 6;
const LEAST_HEIGHT = 600;
const WIDTHS = { least: 10, most: 30, sample: 200 };

export class GridView {
  rows = new Rows([], [], false);
  /** The cursor, and the other end of the selected rows. */
  at = { row: 0, column: 0, anchor: 0 };
  canRename = false;
  /** @type {Map<Row, HTMLElement>} */
  #drawn = new Map();
  #head = element("div", { role: "row", class: "grid-row head", "aria-rowindex": 1 });
  #body = element("div", { role: "rowgroup", class: "grid-rows" });

  /** @param {HTMLElement} grid */
  constructor(grid) {
    this.grid = grid;
    this.#head.dataset.row = String(HEADER);
    grid.append(this.#head, this.#body);
    grid.addEventListener("scroll", () => this.draw(), { passive: true });
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(grid);
  }

  /** The first and last of the selected rows. */
  get selection() {
    const ends = [this.at.row, this.at.anchor].map((row) => Math.max(row, 0));
    return [Math.min(...ends), Math.max(...ends)];
  }

  get rowsInView() {
    return Math.floor(this.grid.clientHeight / this.#rowHeight) - 1;
  }

  get #rowHeight() {
    return this.#head.getBoundingClientRect().height || 40;
  }

  /**
   * @param {Rows} rows
   * @param {boolean} canRename
   */
  show(rows, canRename) {
    const hadFocus = this.grid.contains(document.activeElement);
    [this.rows, this.canRename] = [rows, canRename];
    this.#drawn.clear();
    this.#body.replaceChildren();
    const corner = element("div", { role: "columnheader", class: "grid-side" }, "Row");
    const names = rows.columns.map((name, column) => {
      const field = canRename && this.#field(column, name, `Name of column ${column + 1}`);
      return element("div", { role: "columnheader" }, field || element("span", {}, name));
    });
    this.#head.replaceChildren(corner, ...names);
    const sample = rows.all.slice(0, WIDTHS.sample);
    const widths = rows.columns.map((name, column) => {
      const longest = Math.max(name.length, ...sample.map((row) => row.cells[column].length));
      return Math.min(Math.max(longest + 4, WIDTHS.least), WIDTHS.most);
    });
    const tracks = widths.map((width) => `minmax(${width}ch, ${width}fr)`);
    this.grid.style.setProperty("--columns", tracks.join(" "));
    this.grid.style.setProperty("--width", `${widths.reduce((sum, width) => sum + width, 0)}ch`);
    this.grid.style.setProperty("--digits", String(Math.max(String(rows.all.length).length, 2)));
    this.grid.setAttribute("aria-readonly", String(!rows.canGrow));
    this.moveTo(this.at.row, this.at.column, { focus: hadFocus });
  }

  /**
   * @param {number} row
   * @param {number} column
   * @param {{ focus?: boolean, extend?: boolean }} [how]
   */
  moveTo(row, column, { focus = true, extend = false } = {}) {
    const { at, rows } = this;
    at.row = Math.max(Math.min(row, rows.all.length - 1), this.canRename && !extend ? HEADER : 0);
    const first = rows.all[at.row]?.isStored ? HEAR : 0;
    at.column = Math.max(Math.min(column, rows.columns.length - 1), first);
    if (!extend) at.anchor = at.row;
    this.draw();
    const control = this.control;
    if (!(focus && control)) return;
    control.focus({ preventScroll: true });
    if (control instanceof HTMLTextAreaElement) control.select();
    control.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.draw();
  }

  /** The field or button at the cursor. */
  get control() {
    const line = this.at.row === HEADER ? this.#head : this.#drawn.get(this.rows.all[this.at.row]);
    const found = line?.querySelector(`[data-column="${this.at.column}"]`);
    return found instanceof HTMLElement ? found : null;
  }

  /** @param {EventTarget | null} target */
  placeOf(target) {
    const line = target instanceof HTMLElement && target.closest("[data-row]");
    if (!(line instanceof HTMLElement && target instanceof HTMLElement)) return null;
    return { row: Number(line.dataset.row), column: Number(target.dataset.column ?? 0) };
  }

  draw() {
    const { all } = this.rows;
    const height = this.#rowHeight;
    const first = Math.floor(this.grid.scrollTop / height) - SPARE_ROWS;
    const count = Math.ceil(Math.max(this.grid.clientHeight, LEAST_HEIGHT) / height);
    const inView = Array.from({ length: count + 2 * SPARE_ROWS }, (_, step) => first + step);
    const wanted = [...new Set([...inView, this.at.row])].filter((index) => all[index]);
    const kept = new Set(wanted.map((index) => all[index]));
    for (const [row, line] of this.#drawn) {
      if (!kept.has(row) && this.#drawn.delete(row)) line.remove();
    }
    /** @type {HTMLElement | undefined} */
    let previous;
    for (const index of wanted.sort((one, other) => one - other)) {
      let line = this.#drawn.get(all[index]);
      if (!line) {
        line = this.#line(all[index]);
        this.#drawn.set(all[index], line);
        if (previous) previous.after(line);
        else this.#body.prepend(line);
      }
      this.#update(line, index);
      previous = line;
    }
    this.grid.style.setProperty("--rows", String(all.length));
    this.grid.setAttribute("aria-rowcount", String(all.length + 1));
    const { control } = this;
    for (const each of this.grid.querySelectorAll("[tabindex='0']")) {
      if (each !== control) each.setAttribute("tabindex", "-1");
    }
    control?.setAttribute("tabindex", "0");
  }

  /**
   * @param {number} column
   * @param {string} value
   * @param {string} [label]
   */
  #field(column, value, label = "") {
    const plain = { autocapitalize: "off", autocorrect: "off", spellcheck: "false", dir: "auto" };
    const own = { rows: 1, wrap: "off", tabindex: -1, "data-column": column, "aria-label": label };
    const field = element("textarea", { ...plain, ...own, readonly: !this.rows.canGrow });
    field.value = value;
    return field;
  }

  /** @param {Row} row */
  #line(row) {
    /** @param {number} column */
    const button = (column) =>
      element("button", { type: "button", tabindex: -1, "data-column": column });
    const parts = [element("span"), button(HEAR), button(RECORD), element("i")];
    const side = element("div", { role: "rowheader", class: "grid-side" }, ...parts);
    const cells = row.cells.map((cell, column) =>
      element("div", { role: "gridcell" }, this.#field(column, cell)),
    );
    return element("div", { role: "row", class: "grid-row" }, side, ...cells);
  }

  /**
   * @param {HTMLElement} line
   * @param {number} index
   */
  #update(line, index) {
    const row = this.rows.all[index];
    const [first, last] = this.selection;
    const isSelected = first < last && first <= index && index <= last;
    const flaws = [...(row.flaws ?? [])];
    const state = JSON.stringify([index, isSelected, row, flaws, this.rows.columns]);
    if (line.dataset.state === state) return;
    Object.assign(line.dataset, { state, row: index });
    line.style.setProperty("--row", String(index));
    line.setAttribute("aria-rowindex", String(index + 2));
    line.setAttribute("aria-selected", String(isSelected));
    line.classList.toggle("blank", !row.isStored);
    line.classList.toggle("recorded", Boolean(row.isRecorded));
    const [number, hear, record, frame] = line.children[0].children;
    number.textContent = String(index + 1);
    /** @type {[Element, string][]} */
    const buttons = [
      [hear, `Hear row ${index + 1}`],
      [record, `Record row ${index + 1}${row.isRecorded ? " again" : ""}`],
    ];
    for (const [button, label] of buttons) {
      for (const name of ["aria-label", "title"]) button.setAttribute(name, label);
    }
    if (frame.firstElementChild?.getAttribute("src") !== row.picture) {
      const alt = `Picture of row ${index + 1}`;
      frame.replaceChildren(...(row.picture ? [element("img", { src: row.picture, alt })] : []));
    }
    line.querySelectorAll("textarea").forEach((field, column) => {
      const name = this.rows.columns[column];
      const flaw = row.flaws?.get(name);
      field.setAttribute("aria-label", `${name}, row ${index + 1}`);
      field.setAttribute("aria-invalid", String(Boolean(flaw)));
      field.title = flaw ?? (row.cells[column].length > WIDTHS.most ? row.cells[column] : "");
      field.parentElement?.classList.toggle("tall", row.cells[column].includes("\n"));
    });
  }
}
