/** Answers wait here, across reloads, until the server confirms that they are on its disk. */

import { ask } from "./server.js";
import { setup } from "./setup.js";
import { forget, keep, recallAll } from "./storage.js";

/** @typedef {{trial: number} & Record<string, unknown>} Answer */

export class Outbox {
  /** Settles when everything added so far is stored, or one answer has been refused. */
  sent = Promise.resolve();

  /** A key for each answer, so that two tabs never overwrite each other's. */
  get prefix() {
    return `answer:${setup.token}:`;
  }

  /** What earlier pages could not send. */
  sendLeftovers() {
    const left = recallAll("answer:").sort(([, a], [, b]) => a.trial - b.trial);
    for (const [key, answer] of left) if (key.startsWith(this.prefix)) this.#send(answer);
    sendForOthers(left.filter(([key]) => !key.startsWith(this.prefix)));
  }

  /**
   * @param {Answer} answer
   * @returns {boolean} Whether it is safe to go on before it is sent.
   */
  add(answer) {
    const isKept = keep(this.prefix + answer.trial, answer);
    this.#send(answer);
    return isKept;
  }

  /** @param {Answer} answer */
  #send(answer) {
    this.sent = this.sent.then(async () => {
      try {
        await ask("answers", "stored", answer);
      } finally {
        // A refused answer goes too: after a reload its trial is simply asked again.
        forget(this.prefix + answer.trial);
      }
    });
  }
}

/**
 * What an earlier person at this computer could not send. Nothing here waits for it.
 * @param {[string, Answer][]} left
 */
async function sendForOthers(left) {
  for (const [key, answer] of left) {
    // A refused one stays: it may belong to another installation at this address.
    await ask("answers", "stored", answer, key.split(":")[1]).then(() => forget(key), console.warn);
  }
}
