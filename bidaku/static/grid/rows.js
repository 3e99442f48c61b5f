/** A list's rows in the browser. A blank row can be typed in, but only a filled one is stored. */

/**
 * @typedef {object} Row
 * @property {string[]} cells
 * @property {boolean} isStored
 * @property {Map<string, string>} [flaws] Each marked column's message.
 * @property {string} [picture] Its address.
 * @property {boolean} [isRecorded]
 *
 * @typedef {{ row: number, old: string[][], new: string[][] }} Splice
 */

export class Rows {
  /**
   * @param {string[]} columns
   * @param {string[][]} stored
   * @param {boolean} canGrow
   */
  constructor(columns, stored, canGrow) {
    this.columns = columns;
    this.canGrow = canGrow;
    /** @type {Row[]} */
    this.all = stored.map((cells) => ({ cells, isStored: true }));
    this.#endWithBlank();
  }

  get stored() {
    return this.all.filter((row) => row.isStored);
  }

  /**
   * @param {string[]} columns
   * @param {string[][]} stored
   */
  equals(columns, stored) {
    const own = this.stored.map((row) => row.cells);
    return JSON.stringify([this.columns, own]) === JSON.stringify([columns, stored]);
  }

  /** @param {number} index Where does this row stand, or would it, among the stored ones? */
  storedIndex(index) {
    return this.all.slice(0, index).filter((row) => row.isStored).length;
  }

  /**
   * @param {number} index
   * @param {number} column
   * @param {string} text
   * @returns {Splice | undefined}
   */
  set(index, column, text) {
    const row = this.all[index];
    const value = text.normalize("NFC").trim();
    if (row.cells[column] === value) return undefined;
    const old = row.isStored ? [row.cells] : [];
    row.cells = row.cells.map((cell, place) => (place === column ? value : cell));
    row.isStored = row.cells.some(Boolean);
    this.#endWithBlank();
    return { row: this.storedIndex(index), old, new: row.isStored ? [row.cells] : [] };
  }

  /** @param {number} index */
  insertBlank(index) {
    this.all.splice(index, 0, { cells: this.columns.map(() => ""), isStored: false });
  }

  /**
   * @param {number} first
   * @param {number} last
   * @returns {Splice | undefined}
   */
  remove(first, last) {
    const gone = this.all.splice(first, last - first + 1).filter((row) => row.isStored);
    this.#endWithBlank();
    const old = gone.map((row) => row.cells);
    return old.length ? { row: this.storedIndex(first), old, new: [] } : undefined;
  }

  /**
   * The rows as a spreadsheet takes them from the clipboard.
   * @param {number} first
   * @param {number} last
   */
  copied(first, last) {
    /** @param {string} cell */
    const quoted = (cell) => (/[\t\n"]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
    /** @param {string} cell A no-break space keeps `-ka` from being a formula. A paste trims it. */
    const padded = (cell) => (/^(?!-[\d.]+$)[=+\-@]/.test(cell) ? `\u00a0${cell}` : cell);
    const rows = this.all.slice(first, last + 1).filter((row) => row.isStored);
    return rows.map((row) => `${row.cells.map(padded).map(quoted).join("\t")}\n`).join("");
  }

  #endWithBlank() {
    if (this.canGrow && this.all.at(-1)?.isStored !== false) this.insertBlank(this.all.length);
  }
}
