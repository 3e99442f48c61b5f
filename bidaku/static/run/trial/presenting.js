/** Showing and playing an item, before its trial can be answered. */

import { element, pause, prose } from "../dom.js";
import { loadHeadStart } from "../media/files.js";
import { StreamProgress } from "../media/stream-progress.js";
import { loopSilently, mayPlay, videosIn } from "../media/video.js";
import { wording } from "../setup.js";
import { SETTLE_MS } from "./stage.js";
import { lasting, playSteps, Screens } from "./steps.js";

/**
 * @typedef {object} Display
 * @property {string} [prompt]
 * @property {string} [start]
 * @property {number} [replay]
 * @property {number} [gap_ms]
 * @property {number} [trial_gap_ms]
 * @property {import("./steps.js").Step[]} [steps]
 * @property {import("./visible.js").Shown[]} [shown] Without steps: all is shown, as all is played.
 *
 * @typedef {object} Options
 * @property {(index: number) => void} [onSound] Told which sound is playing, or -1.
 * @property {(step: import("./steps.js").Step) => void} [onStep]
 * @property {number} [gap] The seconds between sounds, unless the study sets them.
 */

const GAP_SECONDS = 0.5;

/**
 * Take the trial through its steps. It resolves once the trial is open, or else over.
 * @param {import("./stage.js").Stage} stage
 * @param {Display} display
 * @param {Options} [options]
 */
export async function present(stage, display, { onSound, onStep, gap = GAP_SECONDS } = {}) {
  const { audio } = stage.trial;
  const { prompt = "", trial_gap_ms: gapMs = audio.length ? 0 : SETTLE_MS } = display;
  const all = audio.length ? [...audio.keys()] : undefined;
  const steps = display.steps ?? [{ shown: display.shown, sounds: all, controls: true }];
  const screens = await Screens.of(stage, steps);
  /** @param {import("./steps.js").Step} step */
  const draw = (step) => {
    screens.show(step);
    if (reveals(step)) stage.section.classList.remove("unrevealed", "blank");
    if (reveals(step)) videosIn(stage.controls).forEach(loopSilently);
    onStep?.(step);
  };
  const parts = [
    element("h1", { class: "prompt", dir: "auto", hidden: !prompt }, prompt),
    ...(screens.all.length ? [element("div", { class: "screens" }, ...screens.all)] : []),
  ];
  stage.section.classList.toggle("stepped", Boolean(display.steps));
  if (stage.given !== undefined) {
    draw(lasting(steps));
    return stage.show(...parts, stage.controls);
  }

  const button = element("button", { type: "button", class: "play", disabled: true });
  const bars = Array.from({ length: 5 }, () => element("i"));
  // Beside timed pictures or text, they would draw the eye away.
  const hasWaves =
    audio.length > 0 && !(display.steps && (screens.all.length || steps.some(reveals)));
  const waves = element("span", { class: "waves", "aria-hidden": "true" }, ...bars);
  const clips = screens.all.flatMap(videosIn);
  const hasMedia = audio.length + clips.length > 0;
  // Only a video that stays on the screen can be seen again.
  const replay = audio.length || screens.videoSeconds(lasting(steps)) ? (display.replay ?? 0) : 0;
  const isRefused = !(await mayPlay(clips));
  const waits = isRefused || (display.start === "button" && Boolean(hasMedia || display.steps));
  if (hasWaves || waits || replay) {
    parts.push(element("div", { class: "player" }, hasWaves && waves, button));
  }
  const hasStream = hasWaves && audio.some((pieces) => pieces.length > 1);
  const progress = hasStream ? new StreamProgress(stage.speaker.output, stage.over) : undefined;
  if (progress) parts.push(progress.whole);
  // With no gap, the ways to answer stay on the screen from one trial to the next.
  const isUnbroken = display.trial_gap_ms === 0 && reveals(steps[0]);
  if (stage.isTimed) stage.section.classList.toggle("unrevealed", !isUnbroken);
  else if (hasMedia) draw(steps[0]);
  else stage.section.classList.add("blank");
  const show = () => stage.show(...parts, stage.controls);
  if (!stage.timeline.hasBegun || isRefused) show();

  button.textContent = wording.loading;
  for (const pieces of audio) {
    await loadHeadStart(pieces, (share) => {
      button.textContent = `${wording.loading} ${Math.round(100 * share)}%`;
    });
  }
  if (waits) {
    Object.assign(button, { textContent: wording.play, disabled: false }).focus();
    await new Promise((resolve) => {
      button.addEventListener("click", () => resolve(mayPlay(clips)), { once: true });
    });
  }
  Object.assign(button, { textContent: wording.replay, disabled: true, hidden: !replay });
  /** @param {number[]} indices */
  const prepare = (indices) =>
    stage.speaker.prepare(
      indices.map((index) => audio[index]),
      {
        gap: display.gap_ms === undefined ? gap : display.gap_ms / 1000,
        onStall: () => stage.record.stalls++,
        onSound: (place) => {
          waves.classList.toggle("sounding", place >= 0);
          progress?.follow(audio[indices[place]] ?? []);
          onSound?.(indices[place] ?? -1);
        },
      },
    );
  const sounds = await Promise.all(steps.map((step) => step.sounds && prepare(step.sounds)));
  await playSteps(stage, steps, { screens, sounds, gapMs, onGap: show, onStep: draw });
  if (!audio.length && !stage.isTimed) stage.section.focus({ preventScroll: true });
  const inOrder = steps.flatMap((step) => step.sounds ?? []);
  offerReplays(stage, button, replay, async () => {
    const again = inOrder.length ? await prepare(inOrder) : undefined;
    await Promise.all([again?.play(stage.speaker.output.soon, stage.over), screens.playVideos()]);
  });
}

/** @param {import("./steps.js").Step} step Does it show the ways to answer? */
function reveals({ controls, opens }) {
  return controls || opens;
}

/**
 * @param {import("./stage.js").Stage} stage
 * @param {HTMLButtonElement} button
 * @param {number} most
 * @param {() => Promise<void>} playAgain
 */
function offerReplays(stage, button, most, playAgain) {
  const offer = () => {
    button.disabled = stage.over.aborted || stage.record.replays >= most;
  };
  button.addEventListener("click", async () => {
    button.disabled = true;
    stage.record.replays++;
    await playAgain();
    offer();
  });
  stage.over.addEventListener("abort", offer);
  offer();
}

/**
 * The task that shows a text, with one button.
 * @param {string} label
 * @returns {import("./stage.js").Task}
 */
export function textPage(label) {
  return async (stage, display) => {
    const next = stage.button(label, () => {
      // A phone may have no such thing, and a frame may forbid it.
      if (display.fullscreen) document.documentElement.requestFullscreen?.().catch(() => {});
      return null;
    });
    next.disabled = Boolean(display.wait_ms);
    stage.controls.append(next);
    const waited = display.wait_ms && pause(display.wait_ms);
    if (stage.trial.audio.length) {
      stage.section.append(prose(display.html, stage.trial.images));
      await present(stage, display);
    } else await stage.showSilent(prose(display.html, stage.trial.images));
    await waited;
    next.disabled = false;
    next.focus({ preventScroll: true });
  };
}
