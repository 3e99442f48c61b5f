/** The dashboard's moving parts: confirming, copying, playing, and regions that stay fresh. */

import { playable } from "./playable.js";

const POLL_MS = 1500;
const COPIED_MS = 1500;
const player = new Audio();

document.addEventListener("click", async (event) => {
  const button = event.target instanceof Element && event.target.closest("button");
  if (!button) return;
  if (button.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  if (button.dataset.play) {
    player.src = await playable(button.dataset.play);
    // A second click interrupts the first sound, which is not an error.
    player.play().catch(() => {});
  }
  const source = document.getElementById(button.dataset.copy ?? "");
  if (source instanceof HTMLInputElement || source instanceof HTMLTextAreaElement) {
    source.select();
    // Only HTTPS and localhost have a clipboard. Elsewhere the text is left selected.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.value);
    button.textContent = "Copied";
    setTimeout(() => Object.assign(button, { textContent: "Copy" }), COPIED_MS);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && "submit" in target.dataset) target.form?.submit();
});

/**
 * Replace those of the region's parts that have changed, and leave the rest as they are.
 * @param {HTMLElement} region
 */
async function refresh(region) {
  const { live, csrf } = region.dataset;
  const options = csrf ? { method: "POST", headers: { "X-CSRFToken": csrf } } : {};
  const reply = await fetch(live || location.href, options);
  if (reply.redirected && !csrf) return location.assign(reply.url);
  if (!reply.ok || reply.redirected) throw new Error(`The server answered ${reply.status}`);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of [...region.children]) {
    const update = fresh.getElementById(part.id);
    if (!update && !csrf) return location.reload();
    if (!update || update.isEqualNode(part)) continue;
    document.adoptNode(update);
    // Swapped only once its pictures are ready, so that nothing flickers.
    await Promise.allSettled([...update.querySelectorAll("img")].map((image) => image.decode()));
    part.replaceWith(update);
  }
}

/** @param {HTMLElement} region */
async function keepFresh(region) {
  while (region.dataset.csrf || region.querySelector("[data-busy]")) {
    try {
      if (!document.hidden) await refresh(region);
      region.classList.remove("stale");
    } catch {
      region.classList.add("stale");
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

for (const region of document.querySelectorAll("[data-live]")) {
  if (region instanceof HTMLElement) keepFresh(region);
}
