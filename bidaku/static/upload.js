/** Sending files: refused here if they are too large, and otherwise in batches, with progress. */

/** @typedef {{ file: number, request: number, count: number }} Limits In MB, and files. */
/** @typedef {{ next: string, refusals?: string[], replaced?: string[], notes?: string[] }} Reply */

const MEGABYTE = 10 ** 6;
const BATCH_BYTES = 10 * MEGABYTE;

/** @param {File[]} files */
const sizeOf = (files) => files.reduce((sum, file) => sum + file.size, 0);

/**
 * @param {File[]} files
 * @param {number} count
 */
function inBatches(files, count) {
  /** @type {File[][]} */
  const batches = [];
  for (const file of files) {
    const last = batches.at(-1);
    if (last && last.length < count && sizeOf(last) + file.size <= BATCH_BYTES) last.push(file);
    else batches.push([file]);
  }
  return batches;
}

/**
 * `fetch` cannot report an upload's progress.
 * @param {HTMLFormElement} form
 * @param {File[]} files
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<Reply>}
 */
function send(form, files, onProgress) {
  const body = new FormData(form);
  body.delete("files");
  for (const file of files) body.append("files", file);
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      const cut = "The upload was cut off. Check that you are online and logged in, and try again.";
      if (request.response?.next) resolve(request.response);
      else reject(new Error(request.response?.error ?? cut));
    };
    request.send(body);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLProgressElement} bar
 * @param {(text: string, kind?: string) => void} say
 */
async function upload(form, bar, say) {
  /** @type {Limits} */
  const limits = JSON.parse(form.dataset.upload ?? "");
  const chosen = /** @type {File[]} */ (new FormData(form).getAll("files"));
  const files = chosen.filter((file) => {
    const limit = /\.zip$/i.test(file.name) ? limits.request : limits.file;
    if (file.size > limit * MEGABYTE) say(`${file.name} is over the limit of ${limit} MB.`);
    return file.size <= limit * MEGABYTE;
  });
  bar.max = sizeOf(files) || 1;
  if (!("batches" in form.dataset)) {
    if (files.length > limits.count || sizeOf(files) > limits.request * MEGABYTE) {
      return say(
        `Send up to ${limits.count} files and ${limits.request} MB, and add others after.`,
      );
    }
    if (files.length < chosen.length) return;
    return location.assign((await send(form, files, (bytes) => (bar.value = bytes))).next);
  }
  let sent = 0;
  let isWhole = files.length === chosen.length;
  try {
    for (const batch of inBatches(files, limits.count)) {
      const reply = await send(form, batch, (bytes) => (bar.value = sent + bytes));
      const { refusals = [], replaced = [], notes = [] } = reply;
      const more = replaced.length > 5 ? ` and ${replaced.length - 5} more` : "";
      if (replaced.length) say(`Replaced: ${replaced.slice(0, 5).join(", ")}${more}.`, "next");
      for (const refusal of refusals.slice(0, 10)) say(refusal);
      for (const note of notes.slice(0, 10)) say(note, "caution");
      isWhole &&= !refusals.length;
      sent += sizeOf(batch);
    }
    form.reset();
  } finally {
    await showHeldFiles();
  }
  if (isWhole) say("Uploaded.", "message");
}

async function showHeldFiles() {
  const html = await fetch(location.href).then(
    (reply) => reply.text(),
    () => "",
  );
  const held = new DOMParser().parseFromString(html, "text/html").getElementById("held");
  if (held) document.getElementById("held")?.replaceWith(held);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement && form.dataset.upload)) return;
  const [bar, button] = [form.querySelector("progress"), form.querySelector("button")];
  const outcome = form.querySelector("[data-outcome]");
  if (!(bar && button && outcome)) return;
  event.preventDefault();
  /** @param {string} textContent */
  const say = (textContent, kind = "problem") =>
    outcome.append(
      Object.assign(document.createElement("p"), { textContent, className: `notice ${kind}` }),
    );
  outcome.replaceChildren();
  [bar.hidden, button.disabled] = [false, true];
  await upload(form, bar, say).catch((error) => say(error.message));
  [bar.hidden, button.disabled] = [true, false];
});
