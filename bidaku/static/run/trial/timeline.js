/**
 * The one player. It starts each cue's sounds on the audio clock, and draws the cue in the frame
 * nearest to that time. A cue's time is the one planned for the cue before it plus that cue's
 * length, so errors do not add up. Paced trials share a timeline, and any other has its own.
 */

import { AudioClock, PageClock } from "./clock.js";

/**
 * @typedef {object} Tally What befell one trial.
 * @property {number} dropped_frames
 * @property {number} pauses
 *
 * @typedef {object} Onset
 * @property {number} time When the cue was due, on the timeline's clock.
 * @property {number} delay How much of that was added by pausing for it.
 * @property {number} late How long after that its frame came. All three are in seconds.
 * @property {number} timeStamp That frame's.
 *
 * @typedef {object} Cue
 * @property {number} [seconds] By default, as long as its sounds.
 * @property {number} [atLeast] Or as long as its videos, if that is longer.
 * @property {import("../media/speaker.js").Sounds} [sounds]
 * @property {boolean} [awaitsSilence] Whether it also waits for the end of all earlier sounds.
 * @property {boolean} isWatched Whether the timeline pauses rather than cut its time on screen.
 * @property {(onset: Onset) => void} draw
 * @property {AbortSignal} signal
 * @property {Tally} tally
 *
 * @typedef {Cue & {time: number, delay: number, playing?: AbortController}} Queued
 */

/** A sound is handed over this long before it starts, so a shorter stall cannot delay it. */
const LOOKAHEAD_SECONDS = 0.3;
/** With less notice than this, the start of a sound could be lost. */
const NOTICE_SECONDS = 0.01;
const STALL_SECONDS = 0.1;
/** The next paced trial is made ready this long before it is due. */
const PREPARE_SECONDS = 2;
const FRAMES_KEPT = 61;

const intervals = [1000 / 60];

/** The display's own time between frames. A busy browser makes many of them look longer. */
export function frameMs() {
  return [...intervals].sort((a, b) => a - b)[Math.floor(intervals.length / 4)];
}

export class Timeline {
  /** @type {Queued[]} Those not yet drawn. */
  #queue = [];
  /** @type {Queued | undefined} */
  #current;
  /** @type {Queued[]} Those drawn whose sounds may still be playing. */
  #sounding = [];
  #speaker;
  #clock;
  #isTimed;
  #notBefore = 0;
  #isHeld = false;
  /** @type {AbortController | undefined} */
  #running;
  /** @type {number | undefined} */
  #lastFrame;
  /** @type {(() => void) | undefined} */
  #onRoom;
  #isFed = false;

  /**
   * @param {import("../media/speaker.js").Speaker} speaker
   * @param {{hasSound: boolean, isTimed: boolean}} kind Unless it is timed, a sound plays on in a
   * hidden tab, and its end is counted without the loudspeaker's delay.
   */
  constructor(speaker, { hasSound, isTimed }) {
    this.#speaker = speaker;
    this.#clock = hasSound ? new AudioClock(speaker.output, isTimed) : new PageClock();
    this.#isTimed = isTimed;
  }

  /** Whether anything has been added, so that what comes next has its time already. */
  get hasBegun() {
    return Boolean(this.#current ?? this.#queue[0]);
  }

  /**
   * @param {Cue[]} cues
   * @param {number} notBefore The earliest time stamp at which the very first cue may come.
   */
  add(cues, notBefore) {
    this.#notBefore = notBefore;
    this.#queue.push(...cues.map((cue) => ({ ...cue, time: Infinity, delay: 0 })));
    this.#isFed = true;
    if (this.#running) return;
    this.#running = new AbortController();
    const { signal } = this.#running;
    document.addEventListener("visibilitychange", () => this.#heedAbsence(), { signal });
    this.#clock.use(true);
    this.#heedAbsence();
    requestAnimationFrame(this.#onFrame);
  }

  /** @returns {Promise<void>} Resolves once more has been added, and that is near its end. */
  needsMore() {
    this.#isFed = false;
    return new Promise((resolve) => {
      this.#onRoom = resolve;
    });
  }

  /** @param {number} begun */
  #onFrame = (begun) => {
    // A busy page may be given a frame only after the display has moved on to a later one.
    const frame = frameMs();
    const timeStamp = begun + frame * Math.max(Math.floor((performance.now() - begun) / frame), 0);
    this.#queue = this.#queue.filter(({ signal }) => !signal.aborted);
    this.#heedAbsence();
    if (!this.#isHeld) {
      this.#countFrames(timeStamp);
      this.#advance(timeStamp);
    }
    if (this.#queue.length) return void requestAnimationFrame(this.#onFrame);
    this.#running?.abort();
    this.#running = this.#lastFrame = undefined;
    this.#hold(false);
    this.#clock.use(false);
  };

  #heedAbsence() {
    const isAway = document.hidden || Boolean(document.querySelector("dialog[open]"));
    if (isAway) this.#lastFrame = undefined;
    this.#hold(isAway && this.#isTimed);
  }

  /** @param {boolean} isHeld */
  #hold(isHeld) {
    if (isHeld === this.#isHeld) return;
    this.#isHeld = isHeld;
    this.#clock.hold(isHeld);
    document.dispatchEvent(new CustomEvent("timelinehold", { detail: isHeld }));
    const tally = this.#tally;
    if (isHeld && tally) tally.pauses++;
  }

  /** That of the trial whose turn it is. */
  get #tally() {
    return this.#queue[0]?.tally;
  }

  /** @param {number} timeStamp */
  #countFrames(timeStamp) {
    const interval = timeStamp - (this.#lastFrame ?? timeStamp);
    this.#lastFrame = timeStamp;
    if (interval < 1 || !this.#tally) return;
    this.#tally.dropped_frames += Math.max(Math.round(interval / frameMs()) - 1, 0);
    if (intervals.push(interval) > FRAMES_KEPT) intervals.shift();
  }

  /** @param {number} timeStamp */
  #advance(timeStamp) {
    const now = this.#clock.at(timeStamp);
    const frame = frameMs() / 1000;
    const horizon = Math.max(now, this.#clock.soon) + LOOKAHEAD_SECONDS;
    const earlier = [...this.#sounding];
    let previous = this.#current;
    let mayDraw = true;
    for (const cue of [...this.#queue]) {
      let time = previous ? previous.time + lengthOf(previous) : this.#start(cue, timeStamp, now);
      if (cue.awaitsSilence) time = Math.max(time, ...earlier.splice(0).map(silenceAfter));
      time += cue.delay;
      cue.time = time;
      if (time > now + PREPARE_SECONDS) return;
      this.#pauseIfLate(cue, now, frame);
      if (cue.sounds && !cue.playing && cue.time < horizon) this.#startSounds(cue);
      if (cue.sounds) earlier.push(cue);
      mayDraw &&= cue.time <= now + frame / 2;
      if (mayDraw) {
        this.#draw(cue, now, timeStamp);
        // However late it is, it gets a frame of its own.
        mayDraw = !cue.isWatched || lengthOf(cue) === 0;
      }
      previous = cue;
    }
    // After this frame is painted, since making a trial ready is the heaviest work there is.
    if (!this.#isFed || !this.#onRoom) return;
    setTimeout(this.#onRoom);
    this.#onRoom = undefined;
  }

  /**
   * The first cue's time. It falls on a frame, so that jitter does not move steps between frames.
   * @param {Queued} cue
   * @param {number} timeStamp
   * @param {number} now
   */
  #start(cue, timeStamp, now) {
    if (cue.time < Infinity) return cue.time - cue.delay;
    const frame = frameMs() / 1000;
    const forGap = Math.round((this.#notBefore - timeStamp) / 1000 / frame);
    const forSound = Math.ceil((this.#clock.soon - now) / frame);
    return this.#clock.onSample(now + frame * Math.max(forGap, forSound, 0));
  }

  /**
   * Put off a cue, and so all that follow it, if it would lose much of its time.
   * @param {Queued} cue
   * @param {number} now
   * @param {number} frame
   */
  #pauseIfLate(cue, now, frame) {
    const allowed = Math.min(Math.max(lengthOf(cue) / 2 || Infinity, 1.5 * frame), STALL_SECONDS);
    let time = cue.isWatched && now - cue.time > allowed ? now : cue.time;
    if (cue.sounds && !cue.playing && time < this.#speaker.output.now + NOTICE_SECONDS) {
      time = this.#clock.soon;
    }
    if (time === cue.time) return;
    const delay = this.#clock.onSample(time - cue.time);
    cue.delay += delay;
    cue.time += delay;
    cue.tally.pauses++;
    for (const later of this.#queue) {
      if (later === cue || !later.playing || later.time <= this.#speaker.output.now) continue;
      later.playing.abort();
      later.playing = undefined;
    }
  }

  /** @param {Queued} cue */
  #startSounds(cue) {
    const playing = new AbortController();
    cue.playing = playing;
    cue.signal.addEventListener("abort", () => playing.abort());
    cue.sounds?.play(this.#clock.onSample(cue.time), playing.signal);
  }

  /**
   * @param {Queued} cue
   * @param {number} now
   * @param {number} timeStamp
   */
  #draw(cue, now, timeStamp) {
    this.#queue.shift();
    this.#current = cue;
    if (cue.awaitsSilence) this.#sounding = [];
    if (cue.sounds) this.#sounding.push(cue);
    cue.draw({ time: cue.time, delay: cue.delay, late: now - cue.time, timeStamp });
  }
}

/** @param {Cue} cue */
function lengthOf({ seconds, sounds, atLeast = 0 }) {
  return seconds ?? Math.max(sounds?.seconds ?? 0, atLeast);
}

/** @param {Queued} cue */
function silenceAfter({ time, sounds }) {
  return time + (sounds?.seconds ?? 0);
}
