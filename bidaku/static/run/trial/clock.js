/** What steps are timed by. Times are in seconds, and stand still while the clock is held. */

/** @typedef {PageClock | AudioClock} Clock */

/** For silent trials, which must not wait for permission to make a sound. */
export class PageClock {
  #heldMs = 0;
  /** @type {number | undefined} */
  #heldSince;

  /** @param {number} timeStamp A frame's. */
  at(timeStamp) {
    return (timeStamp - this.#heldMs) / 1000;
  }

  /** The earliest time at which a sound could start. */
  get soon() {
    return 0;
  }

  /** @param {number} time */
  onSample(time) {
    return time;
  }

  /** @param {boolean} isHeld */
  hold(isHeld) {
    const now = performance.now();
    this.#heldMs += now - (this.#heldSince ?? now);
    this.#heldSince = isHeld ? now : undefined;
  }

  /** @param {boolean} _isInUse */
  use(_isInUse) {}
}

/** The loudspeaker's, so that pictures never drift away from sounds. */
export class AudioClock {
  #output;
  #allowsForDelay;

  /**
   * @param {import("../media/audio-output.js").AudioOutput} output
   * @param {boolean} allowsForDelay Whether a sound's time is when it is heard, or when it is sent.
   */
  constructor(output, allowsForDelay) {
    this.#output = output;
    this.#allowsForDelay = allowsForDelay;
  }

  /** @param {number} timeStamp */
  at(timeStamp) {
    return this.#allowsForDelay ? this.#output.heardAt({ timeStamp }) : this.#output.now;
  }

  get soon() {
    return this.#output.soon;
  }

  /** @param {number} time */
  onSample(time) {
    return this.#output.onSample(time);
  }

  /** @param {boolean} isHeld */
  hold(isHeld) {
    this.#output.hold(isHeld);
  }

  /** @param {boolean} isInUse */
  use(isInUse) {
    this.#output.need(isInUse);
  }
}
