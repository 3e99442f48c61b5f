/** Keeping a box to a study's alphabet. language/typed_alphabet.py refuses all that this does. */

import { element } from "../dom.js";
import { wording } from "../setup.js";

/**
 * Capitals are mended and other characters left out, whether they are typed or pasted.
 * @param {HTMLInputElement} box
 * @param {string[]} units
 * @param {number} longest In characters.
 * @returns {{note: HTMLElement, tidy: () => void, answer: () => string}} `answer` leaves out an
 *   unfinished syllable, and whatever follows it.
 */
export function keepToAlphabet(box, units, longest) {
  const own = units.join("");
  const letters = new Set(own);
  const [lower, upper] = [own === own.toLowerCase(), own === own.toUpperCase()];
  const listed = units.map((unit) => (unit === " " ? wording.space_key : unit)).join(" ");
  const usable = `${wording.alphabet} ${listed}`;
  const note = element("p", { class: "alphabet", id: "alphabet-note", role: "status" }, usable);
  box.setAttribute("aria-describedby", note.id);

  /** @param {string} text */
  const folded = (text) => {
    const cased = lower === upper ? text : lower ? text.toLowerCase() : text.toUpperCase();
    // A phone curls an apostrophe as it is typed.
    const straight = letters.has("’") ? cased : cased.replaceAll("’", "'");
    return straight.normalize("NFC").replace(/\s/gu, " ");
  };
  /** @param {string} text */
  const allowed = (text) => {
    const kept = [...folded(text)].filter((each) => letters.has(each)).join("");
    return [...kept.replace(/ +/g, " ").trimStart().normalize("NFC")];
  };
  const typable = () => allowed(box.value).slice(0, longest).join("");
  const answer = () => wholeUnits(typable(), units).trim();

  const tidy = () => {
    const typed = box.value;
    const caret = allowed(typed.slice(0, box.selectionEnd ?? typed.length));
    const kept = allowed(typed);
    const isTooLong = kept.length > longest;
    // What does not fit is the new text, before the caret, and not the end of the old.
    const excess = Math.min(Math.max(kept.length - longest, 0), caret.length);
    kept.splice(caret.length - excess, excess);
    const text = kept.slice(0, longest).join("");
    if (text !== typed) {
      box.value = text;
      const at = caret.slice(0, caret.length - excess).join("").length;
      box.setSelectionRange(at, at);
    }
    const message = isTooLong ? wording.too_long : usable;
    if (note.textContent !== message) note.textContent = message;
    const hasOthers = [...folded(typed)].some((each) => !letters.has(each));
    note.classList.toggle("refused", isTooLong || hasOthers);
    box.setCustomValidity(answer() === text.trim() ? "" : usable);
  };
  // Changing the box would break off an accent, or a word that a phone is putting together.
  box.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || tidy());
  box.addEventListener("compositionend", tidy);
  box.addEventListener("blur", () => box.value === typable() || tidy());
  tidy();
  return { note, tidy, answer };
}

/**
 * The longest beginning of the text that is made of whole units.
 * @param {string} text
 * @param {string[]} units
 */
function wholeUnits(text, units) {
  const ends = new Set([0]);
  for (const start of ends) {
    for (const unit of units) if (text.startsWith(unit, start)) ends.add(start + unit.length);
  }
  return text.slice(0, Math.max(...ends));
}
