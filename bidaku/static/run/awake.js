/**
 * Nobody touches a phone while a long stream plays, so it would lock and stop the sound.
 * @param {AbortSignal} signal Lets the screen sleep again.
 */
export function keepScreenAwake(signal) {
  /** @type {WakeLockSentinel | undefined} */
  let lock;
  const request = async () => {
    if (lock && !lock.released) return;
    const granted = await navigator.wakeLock?.request("screen").catch(() => undefined);
    signal.addEventListener("abort", () => granted?.release());
    lock = granted;
  };
  // A hidden page loses its lock, and some browsers grant one only after a touch.
  for (const chance of ["visibilitychange", "click"]) {
    document.addEventListener(chance, request, { signal, capture: true });
  }
  request();
}
