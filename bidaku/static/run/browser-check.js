/**
 * Tells a browser that lacks what the study needs so, before it can take a place.
 * It has to run in those very browsers: no module, and only the syntax of ES5.
 */

// biome-ignore lint/complexity/useArrowFunction: ES5 has no arrow functions.
(function () {
  // AbortSignal.timeout is the newest thing that we use: Safari 16, Chrome 103 and Firefox 100.
  var isSupported =
    typeof AbortSignal === "function" &&
    typeof AbortSignal.timeout === "function" &&
    typeof AudioContext === "function" &&
    typeof HTMLDialogElement === "function";
  var notice = document.getElementById("old-browser");
  var advice = document.getElementById("overdue");
  var running = document.getElementById("running");
  if (isSupported || !notice || !advice || !running) return;
  notice.removeAttribute("hidden");
  running.setAttribute("hidden", "");
  advice.setAttribute("hidden", "");
  advice.className = "";
})();
