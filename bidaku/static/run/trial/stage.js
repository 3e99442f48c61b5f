/** One trial on the screen: what it shows, when it may be answered, and what happened meanwhile. */

import { byId, element, pause } from "../dom.js";
import { forgetDraft, keepDraft, recallDraft } from "../saving/drafts.js";
import { wording } from "../setup.js";
import { signsIn, watchForScriptedEvents } from "./automation.js";
import { Countdown } from "./countdown.js";
import { isKey, labelWithKeys } from "./keys.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {object} Trial
 * @property {number} number
 * @property {string} task
 * @property {boolean} retry
 * @property {any} display
 * @property {string[][]} audio Each sound, as the names of its pieces.
 * @property {string[]} images
 *
 * @typedef {(stage: Stage, display: any, toolkit: Toolkit) => Promise<void>} Task
 * @typedef {import("../saving/outbox.js").Answer} Answer
 * @typedef {typeof import("../task-modules.js").toolkit} Toolkit
 */

// The second half of a double click must find nothing to press.
export const SETTLE_MS = 350;

export class Stage {
  /** Everything that gives an answer. It is disabled until `open`. */
  controls = element("fieldset", { class: "controls", disabled: true });
  #over = new AbortController();
  /** Aborted once the trial is answered. */
  over = this.#over.signal;
  /** The gap before the trial counts from here, just after the answer before it. */
  madeAt = performance.now();
  /** @type {number | undefined} The time stamp from which reaction time is counted. */
  openedAt;
  /** @type {{response: unknown, rt_ms: number | null} | undefined} */
  #response;
  /** @type {import("./steps.js").Timing | undefined} */
  timing;
  onShow = () => {};
  /** @type {(answer: Answer) => Answer | Promise<Answer>} Adds what is ready only afterwards. */
  complete = (answer) => answer;
  record = { replays: 0, focus_lost: 0, pasted: false, stalls: 0 };
  /** @type {string[]} The scores that feedback shows, each after the phrase of its name. */
  tallied = [];
  /** @type {(answer: Answer | Promise<Answer>) => void} */
  #resolve = () => {};
  /** @type {() => unknown} */
  #readDraft = () => undefined;

  /**
   * @param {Trial} trial
   * @param {import("../media/speaker.js").Speaker} speaker
   * @param {object} [options]
   * @param {any} [options.given] The response, if the trial is only shown as it was answered.
   * @param {Timeline} [options.timeline] The one that it shares with other paced trials.
   */
  constructor(trial, speaker, { given, timeline } = {}) {
    this.given = given;
    this.isPaced = Boolean(trial.display.paced);
    this.isTimed = "steps" in trial.display || "trial_gap_ms" in trial.display;
    const kind = { hasSound: trial.audio.length > 0, isTimed: this.isTimed };
    this.timeline = timeline ?? new Timeline(speaker, kind);
    /** What a task starts with: typed or marked before a reload, or given as the answer. */
    this.entered =
      given === undefined ? recallDraft(trial) : given?.timed_out ? given.draft : given;
    const limit = trial.display.time_limit_ms;
    /** Whether the trial would end with nobody there. A task that ends its own trials sets it. */
    this.endsByItself = Boolean(limit) || this.isPaced;
    /** A task may take it away before it shows the trial. */
    this.countdown =
      limit && given === undefined && !trial.display.hides_countdown
        ? new Countdown(limit)
        : undefined;
    const marks = { "data-task": trial.task, "data-trial": trial.number };
    this.section = element("section", { class: "trial", tabindex: -1, ...marks });
    this.trial = trial;
    this.speaker = speaker;
    /** @type {Promise<Answer>} */
    this.answered = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    if (given !== undefined) this.close();
  }

  #watchParticipant() {
    const signal = this.over;
    watchForScriptedEvents(this.section, signal);
    window.addEventListener("blur", () => this.record.focus_lost++, { signal });
    byId("quit").addEventListener("click", () => this.record.focus_lost++, { signal });
    document.addEventListener("paste", () => Object.assign(this.record, { pasted: true }), {
      signal,
    });
  }

  /** @param {Node[]} parts */
  show(...parts) {
    // The run may have stopped while this trial's pictures loaded.
    if (this.over.aborted && this.given === undefined) return;
    if (this.trial.retry && this.given === undefined) {
      this.section.append(element("p", { class: "notice", role: "alert" }, wording.try_again));
    }
    if (!this.section.isConnected) this.#watchParticipant();
    this.onShow();
    this.section.append(...parts);
    this.countdown?.showIn(this.section);
    byId("stage").replaceChildren(this.section);
    this.section.focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }

  /**
   * After a blank, show a trial that has no sound and open it at the same moment.
   * @param {Node[]} parts
   */
  async showSilent(...parts) {
    this.show(...parts, this.controls);
    this.section.style.visibility = "hidden";
    await pause(SETTLE_MS);
    this.section.style.visibility = "";
    this.section.focus({ preventScroll: true });
    this.open();
  }

  /** @param {number} [timeStamp] Reaction time is counted from here. */
  open(timeStamp = performance.now()) {
    if (this.over.aborted || this.openedAt !== undefined) return;
    this.controls.disabled = false;
    this.openedAt = timeStamp;
    const limit = this.trial.display.time_limit_ms;
    if (!limit) return;
    this.countdown?.run(this.over);
    const left = timeStamp + limit - performance.now();
    pause(Math.ceil(left)).then(() => this.answer({ timed_out: true, draft: this.#readDraft() }));
  }

  /**
   * Keep what is being entered across a reload, and send it if the time runs out.
   * @param {() => unknown} read Gives it as a response, or undefined while there is nothing.
   */
  keepDrafts(read) {
    this.#readDraft = read;
    const save = () => this.controls.disabled || keepDraft(this.trial, read());
    for (const change of ["input", "click"]) this.controls.addEventListener(change, save);
  }

  /**
   * @param {string | Node} label
   * @param {() => unknown} response
   * @param {string} [key] A key that also presses it, and is shown on it.
   */
  button(label, response, key) {
    const button = element("button", { type: "button", class: key ? "option" : "primary" }, label);
    const press = () => {
      button.classList.add("chosen");
      this.answer(response());
    };
    button.addEventListener("click", (event) => event.detail <= 1 && press());
    if (key) {
      button.classList.toggle("chosen", response() === this.given);
      labelWithKeys(button, [key]);
      this.onKey((event) => {
        if (!isKey(event, key)) return;
        // Space and the arrows would also scroll the page.
        event.preventDefault();
        press();
      });
    }
    return button;
  }

  /** @param {(event: KeyboardEvent) => void} listener Called only while the trial is open. */
  onKey(listener) {
    document.addEventListener(
      "keydown",
      (event) => {
        const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
        const isElsewhere = document.querySelector("dialog[open]");
        if (!this.controls.disabled && !isShortcut && !isElsewhere) listener(event);
      },
      { signal: this.over },
    );
  }

  /** @param {unknown} response */
  answer(response) {
    if (this.controls.disabled) return;
    this.controls.disabled = true;
    // A busy page hears of a press some time after it was made.
    const time = window.event?.timeStamp ?? performance.now();
    const rt_ms = Math.max(Math.round(10 * (time - (this.openedAt ?? time))) / 10, 0);
    this.#response = { response, rt_ms };
    if (!this.isPaced) this.finish();
  }

  /** End the trial. A paced one ends with its steps, whether or not it has been answered. */
  finish() {
    const isMissed = this.openedAt !== undefined;
    const unanswered = isMissed ? { timed_out: true, draft: this.#readDraft() } : null;
    const output_latency_ms = this.trial.audio.length ? this.speaker.output.latency : null;
    this.close();
    forgetDraft(this.trial);
    const answer = {
      trial: this.trial.number,
      ...(this.#response ?? { response: unanswered, rt_ms: null }),
      output_latency_ms,
      ...this.record,
      timing: this.timing,
      signs: signsIn(this.section),
    };
    this.#resolve(this.complete(answer));
  }

  close() {
    this.controls.disabled = true;
    this.#over.abort();
  }
}

/** A held key answers one trial, and not the next one too. It still repeats in text and arrows. */
export function ignoreHeldKeys() {
  /** @param {KeyboardEvent} event */
  const ignore = (event) => {
    const isTyping = event.target instanceof HTMLInputElement && event.key !== "Enter";
    if (!event.repeat || isTyping || /^(Arrow|Tab|Page)/.test(event.key)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  window.addEventListener("keydown", ignore, { capture: true });
}
