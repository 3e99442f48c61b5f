/** How something that a trial shows is drawn. The server's side is tasks/presentation/shown.py. */

import { element } from "../dom.js";
import { picture } from "../media/files.js";
import { isVideo, video } from "../media/video.js";
import { wording } from "../setup.js";

/**
 * @typedef {number | string} Sign One of the trial's pictures, or text.
 * @typedef {{text?: string, picture?: number, scene?: number[], spelt?: Sign[][]}} Shown
 * @typedef {{trial: {images: string[]}, over: AbortSignal}} Showing A stage, or an outcome.
 */

const MOST_IN_ONE_ROW = 3;

/**
 * Text or pictures, ready to be painted.
 * @param {Showing} stage
 * @param {Shown} shown
 * @returns {Promise<HTMLElement>}
 */
export async function visible(stage, { text = "", picture: index, scene, spelt }) {
  /** @param {Sign[]} signs */
  const all = (signs) => Promise.all(signs.map((each) => sign(stage, each)));
  if (scene) {
    const made = element("span", { class: "scene" }, ...(await all(scene)));
    const across = scene.length > MOST_IN_ONE_ROW ? Math.sqrt(scene.length) : scene.length;
    made.style.setProperty("--across", String(Math.ceil(across)));
    made.classList.toggle("full-row", scene.length === MOST_IN_ONE_ROW);
    return made;
  }
  if (!spelt) return sign(stage, index ?? text);
  const signs = spelt.flat();
  if (signs.length === 1) return sign(stage, signs[0]);
  const words = (await Promise.all(spelt.map(all))).map((word) => element("span", {}, ...word));
  const made = element("span", { class: "spelt" }, ...words);
  made.style.setProperty("--across", String(Math.max(...spelt.map((word) => word.length))));
  return made;
}

/**
 * A picture's description would give the study away, so it is only numbered.
 * @param {Showing} stage
 * @param {Sign} given
 * @returns {Promise<HTMLElement>}
 */
export async function sign(stage, given) {
  if (typeof given === "string") {
    return element("span", { class: "written ipa", translate: "no", dir: "auto" }, given);
  }
  const [name, label] = [stage.trial.images[given], `${wording.picture} ${given + 1}`];
  if (isVideo(name)) return video(name, label, stage.over);
  return Object.assign(await picture(name), { alt: label });
}
