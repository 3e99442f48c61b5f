import { wording } from "../setup.js";
import { present } from "../trial/presenting.js";

/** Items that are faster than this have a pace and not a deadline. */
const BRISK_MS = 3000;

/** @type {import("../trial/stage.js").Task} */
export default async function listen(stage, display) {
  if (display.paced) return present(stage, display);
  if (display.time_limit_ms < BRISK_MS) stage.countdown = undefined;
  const next = stage.button(wording.next, () => null);
  stage.controls.append(next);
  await present(stage, display);
  next.focus();
}
