/**
 * Tells a browser that lacks what the study needs so, before it can take a place. In any other, it
 * asks for the page's script until that arrives, where a browser by itself would ask only once.
 * It has to run in old browsers: no module, and only the syntax of ES5.
 */

// biome-ignore-all lint/complexity/useArrowFunction: ES5 has no arrow functions.
(function () {
  // AbortSignal.timeout is the newest thing that we use: Safari 16, Chrome 103 and Firefox 100.
  var isSupported =
    typeof AbortSignal === "function" &&
    typeof AbortSignal.timeout === "function" &&
    typeof AudioContext === "function" &&
    typeof HTMLDialogElement === "function";
  var script = /** @type {HTMLScriptElement} */ (document.getElementById("script"));
  var tries = 0;
  var patienceMs = 15000;
  /** @type {number | undefined} */
  var timer;

  function isAwaited() {
    return Boolean(document.querySelector("#overdue.withheld"));
  }

  function refuse() {
    var advice = /** @type {HTMLElement} */ (document.getElementById("overdue"));
    /** @type {HTMLElement} */ (document.getElementById("old-browser")).removeAttribute("hidden");
    /** @type {HTMLElement} */ (document.getElementById("running")).setAttribute("hidden", "");
    advice.setAttribute("hidden", "");
    advice.className = "";
  }

  /** @param {number} milliseconds */
  function askAgainIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(function () {
      var copy = document.createElement("script");
      if (!isAwaited()) return;
      copy.type = "module";
      // A browser remembers that an address failed.
      copy.src = script.src.concat("&try=", String(++tries));
      watch(copy);
      document.head.appendChild(copy);
    }, milliseconds);
  }

  /** @param {HTMLScriptElement} asked */
  function watch(asked) {
    asked.onerror = function () {
      askAgainIn(Math.min(250 * (tries + 1), 5000));
    };
    // It arrived whole and did not start, so its syntax is too new for this browser.
    asked.onload = function () {
      if (isAwaited()) refuse();
    };
    // A slow connection is not a broken one: give it longer each time.
    askAgainIn(patienceMs * (tries + 1));
  }

  if (isSupported) watch(script);
  else refuse();
})();
