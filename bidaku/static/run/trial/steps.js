/** A trial's steps, put on its timeline and measured. tasks/presentation/script.py writes them. */

import { element } from "../dom.js";
import { playThrough, videosIn } from "../media/video.js";
import { frameMs } from "./timeline.js";
import { visible } from "./visible.js";

/**
 * @typedef {object} Step
 * @property {import("./visible.js").Shown[]} [shown]
 * @property {number[]} [sounds]
 * @property {number} [ms]
 * @property {boolean} [opens]
 * @property {boolean} [controls]
 * @property {number} [option]
 *
 * @typedef {object} Timing As tasks/presentation/measured.py reads it.
 * @property {number} began_ms
 * @property {[planned: number, measured: number][]} onsets
 * @property {number} frame_ms
 * @property {number} dropped_frames
 * @property {number} pauses
 *
 * @typedef {object} Playing
 * @property {Screens} screens
 * @property {(import("../media/speaker.js").Sounds | undefined)[]} sounds Each step's.
 * @property {number} gapMs The blank before the first step.
 * @property {() => void} onGap
 * @property {(step: Step) => void} onStep
 */

const TAKEOVER_MS = 40;

/** All that the steps show, laid out beforehand in one place, so that a step only reveals it. */
export class Screens {
  /** @type {Map<string, HTMLElement>} */
  #byContent = new Map();
  /** @type {HTMLElement | undefined} */
  #showing;

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {Step[]} steps
   */
  static async of(stage, steps) {
    const screens = new Screens();
    const distinct = new Map(steps.map(({ shown = [] }) => [JSON.stringify(shown), shown]));
    distinct.delete("[]");
    const made = [...distinct].map(async ([content, shown]) => {
      const screen = element("div", { class: "shown spent" });
      screens.#byContent.set(content, screen);
      screen.append(...(await Promise.all(shown.map((each) => visible(stage, each)))));
    });
    await Promise.all(made);
    return screens;
  }

  get all() {
    return [...this.#byContent.values()];
  }

  /** @param {Step} step */
  show({ shown }) {
    const next = this.#byContent.get(JSON.stringify(shown));
    if (next !== this.#showing) for (const clip of videosIn(this.#showing)) clip.pause();
    this.#showing?.classList.add("spent");
    this.#showing = next;
    this.#showing?.classList.remove("spent");
  }

  /** Play those that are on the screen, from their start. */
  playVideos() {
    return Promise.all(videosIn(this.#showing).map(playThrough));
  }

  /** @param {Step} step How long its longest video lasts, or 0. */
  videoSeconds({ shown }) {
    const clips = videosIn(this.#byContent.get(JSON.stringify(shown)));
    return Math.max(0, ...clips.map((clip) => clip.duration));
  }
}

/**
 * What is on the screen once the steps are over.
 * @param {Step[]} steps
 * @returns {Step}
 */
export function lasting(steps) {
  const { ms, shown } = steps[steps.length - 1];
  return { shown: ms === undefined ? shown : undefined, controls: true };
}

/**
 * Resolves when the trial has opened, or is over.
 * @param {import("./stage.js").Stage} stage
 * @param {Step[]} steps
 * @param {Playing} playing
 * @returns {Promise<void>}
 */
export function playSteps(stage, steps, { screens, sounds, gapMs, onGap, onStep }) {
  const { timeline, isTimed, isPaced, over: signal } = stage;
  /** @type {Timing} */
  const tally = { began_ms: 0, onsets: [], frame_ms: 0, dropped_frames: 0, pauses: 0 };
  const isWatched = isTimed && (screens.all.length > 0 || steps.some(({ opens }) => opens));
  const common = { isWatched, signal, tally };
  let start = 0;
  let delays = 0;

  /** @param {import("./timeline.js").Onset} onset */
  const measure = ({ time, delay, late, timeStamp }) => {
    if (tally.onsets.length === 0) {
      start = time - delay;
      Object.assign(tally, { began_ms: tenths(timeStamp), frame_ms: tenths(frameMs()) });
    }
    delays += delay;
    tally.onsets.push([
      tenths(1000 * (time - delays - start)),
      tenths(1000 * (time + late - start)),
    ]);
    if (isTimed) stage.timing = tally;
  };

  return new Promise((resolve) => {
    /** @param {number} timeStamp */
    const open = (timeStamp) => {
      stage.open(isTimed ? timeStamp : undefined);
      resolve();
    };
    /** @type {import("./timeline.js").Cue[]} */
    const cues = steps.map((step, index) => ({
      ...common,
      seconds: step.ms === undefined ? undefined : step.ms / 1000,
      atLeast: screens.videoSeconds(step),
      sounds: sounds[index],
      draw(onset) {
        measure(onset);
        onStep(step);
        screens.playVideos();
        // A sound starts between frames.
        if (step.opens) open(onset.timeStamp - (step.sounds ? 1000 * onset.late : 0));
      },
    }));
    cues.push({
      ...common,
      awaitsSilence: true,
      draw(onset) {
        measure(onset);
        onStep(isPaced ? {} : lasting(steps));
        if (!isPaced) return open(onset.timeStamp - (steps.at(-1)?.sounds ? 1000 * onset.late : 0));
        stage.controls.disabled = true;
        // This frame is painted before the answer is saved.
        setTimeout(() => signal.aborted || stage.finish());
      },
    });
    // The trial takes over the screen within the blank, where the work delays no step.
    const restMs = gapMs > 2 * TAKEOVER_MS ? gapMs - TAKEOVER_MS : gapMs;
    const before = { ...common, isWatched: false, seconds: (gapMs - restMs) / 1000, draw() {} };
    if (timeline.hasBegun) cues.unshift(before, { ...common, seconds: restMs / 1000, draw: onGap });
    signal.addEventListener("abort", () => resolve());
    if (signal.aborted) resolve();
    else timeline.add(cues, stage.madeAt + gapMs);
  });
}

/** @param {number} ms */
function tenths(ms) {
  return Math.round(10 * ms) / 10;
}
