/** A game for two: all that comes between its trials, and what each trial says of its turn. */

import { element, pause } from "../dom.js";
import { loadAhead } from "../media/files.js";
import { ask } from "../saving/server.js";
import { keep, recall } from "../saving/storage.js";
import { setup, wording } from "../setup.js";
import { Countdown } from "../trial/countdown.js";
import { announce, chime, flagTitle, isAway, prepareAnnouncements } from "./attention.js";
import { messageOf, sharedScore, showOutcome } from "./outcome.js";
import { showInterlude, WaitingRoom } from "./waiting-room.js";

/**
 * @typedef {import("../run.js").Screen} Screen
 *
 * @typedef {object} Turn
 * @property {number} number
 * @property {number} of
 * @property {"director" | "matcher"} role
 * @property {number | null} seconds Those left when its screen was sent. A learner sets no limit.
 * @property {string} [message]
 */

/** Long enough to read, and for the chime to end before a trial's own sound. */
const FOUND_MS = 1200;
const OVERDUE_CHECK_MS = 2000;

const seenKey = () => `outcome:${setup.token}`;

export class Game {
  #output;
  #running;
  #onScreen;
  /** @type {import("./outcome.js").Outcome | undefined} The latest. */
  #outcome;
  /** @type {WaitingRoom | undefined} */
  #room;
  #receivedAt = 0;
  /** @type {number | undefined} Since when there has been nothing to press. */
  #idleSince;

  /**
   * @param {import("../media/audio-output.js").AudioOutput} output
   * @param {AbortSignal} running
   * @param {(screen: Screen) => void} onScreen Told of each screen that is waited at.
   */
  constructor(output, running, onScreen) {
    this.#output = output;
    this.#running = running;
    this.#onScreen = onScreen;
  }

  /**
   * Show outcomes, and wait for the partner, until there is a trial to take or the run has ended.
   * @param {Screen} screen It has just arrived.
   * @returns {Promise<Screen>}
   */
  async nextToAnswer(screen) {
    this.#idleSince = performance.now();
    try {
      while (!this.#running.aborted) {
        this.#receivedAt = performance.now();
        await this.#showNews(screen);
        if (!screen.waiting || this.#running.aborted) break;
        this.#onScreen(screen);
        this.#waitFor(screen.waiting.for).endsAt(this.#in(screen.waiting.seconds_left));
        if (screen.pause_ms) await pause(screen.pause_ms);
        screen = await ask("wait", "status", { cue: screen.cue, played: screen.outcome?.played });
      }
    } finally {
      this.#leaveRoom();
    }
    return screen;
  }

  /**
   * Head a trial of the game with its turn, and give it the time that is left.
   * @param {import("../trial/stage.js").Stage} stage
   * @param {(screen: Screen) => void} onEnd Told if the run ends while the trial is unanswered.
   */
  frame(stage, onEnd) {
    /** @type {Turn | undefined} */
    const turn = stage.trial.display.turn;
    if (!turn) return;
    // The blank before a trial is there to catch a double click, and the wait has done that.
    stage.madeAt = this.#idleSince ?? stage.madeAt;
    const count = element("span", { dir: "ltr" }, `${turn.number} / ${turn.of}`);
    const role = element("p", { class: "role" }, wording[turn.role]);
    const standing = [element("p", {}, `${wording.turn} `, count), role, this.#score()];
    const message = turn.role === "matcher" && messageOf(turn.message ?? "");
    const marks = { class: "turn", "data-role": turn.role };
    stage.section.append(element("div", marks, element("div", {}, ...standing), message));
    announce(`${wording.your_turn}. ${role.textContent}. ${message ? message.textContent : ""}`);
    if (isAway()) flagTitle(wording.your_turn);
    if (document.hidden) chime(this.#output, this.#running);
    if (turn.seconds === null) return;
    const left = Math.max(this.#in(turn.seconds) - performance.now(), 0);
    // A trial that has a limit of its own shows that one.
    if (!stage.trial.display.time_limit_ms) {
      stage.countdown = new Countdown(1000 * Math.max(Math.floor(left / 1000), 1));
      stage.countdown.run(stage.over);
    }
    watchOverdue(stage, left, onEnd).catch(console.warn);
  }

  /** @param {Screen} screen */
  async #showNews(screen) {
    const { outcome, waiting, trials, coming = [], partner_delay_ms: delayMs = 0 } = screen;
    const turn = trials[0]?.display.turn;
    if (!outcome && !waiting && !turn && !this.#room) return;
    prepareAnnouncements();
    loadAhead(trials, [...(outcome?.images ?? []), ...coming]);
    if (this.#room?.awaited === "partner" && waiting?.for !== "partner") {
      this.#leaveRoom();
      if (screen.status === "active") await this.#greetPartner();
    }
    const seen = this.#outcome?.turn ?? recall(seenKey(), "sessionStorage");
    if (outcome && outcome.turn !== seen) {
      if (outcome.role === "director") await this.#letConfederateThink(delayMs);
      this.#leaveRoom();
      await this.#dwellOn(outcome);
    }
    this.#outcome = outcome ?? this.#outcome;
    if (turn?.role === "matcher") await this.#letConfederateThink(delayMs);
  }

  async #greetPartner() {
    showInterlude("found", element("h1", {}, wording.partner_found));
    announce(wording.partner_found);
    flagTitle(wording.partner_found);
    chime(this.#output, this.#running);
    await pause(FOUND_MS);
  }

  /** @param {import("./outcome.js").Outcome} outcome */
  async #dwellOn(outcome) {
    const over = new AbortController();
    this.#running.addEventListener("abort", () => over.abort(), { signal: over.signal });
    if (outcome.seconds && !this.#running.aborted) {
      await showOutcome(outcome, over.signal);
      await pause(1000 * outcome.seconds);
    }
    over.abort();
    // Only now, so that a reload in the middle of it shows it again.
    keep(seenKey(), outcome.turn, "sessionStorage");
  }

  /** @param {number} delayMs A learner moves at once, where a person would not. */
  async #letConfederateThink(delayMs) {
    if (!delayMs) return;
    this.#waitFor("move");
    await pause(delayMs);
  }

  /** @param {import("./waiting-room.js").Waiting["for"]} awaited */
  #waitFor(awaited) {
    if (this.#room?.awaited !== awaited) this.#leaveRoom();
    this.#room ??= new WaitingRoom(awaited, this.#score(), this.#running);
    return this.#room;
  }

  #leaveRoom() {
    this.#room?.close();
    this.#room = undefined;
  }

  #score() {
    return this.#outcome && sharedScore(this.#outcome);
  }

  /** @param {number} seconds As the latest screen counts them. */
  #in(seconds) {
    return this.#receivedAt + 1000 * seconds;
  }
}

/**
 * Only the server can say that a turn is lost, so the trial stays open until it does.
 * @param {import("../trial/stage.js").Stage} stage
 * @param {number} leftMs
 * @param {(screen: Screen) => void} onEnd
 */
async function watchOverdue(stage, leftMs, onEnd) {
  await pause(leftMs);
  while (!stage.over.aborted) {
    /** @type {Screen} */
    const screen = await ask("screen", "status");
    if (screen.status !== "active" && !stage.over.aborted) return onEnd(screen);
    await pause(OVERDUE_CHECK_MS);
  }
}
