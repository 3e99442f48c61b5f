/**
 * Make an element. Children that are strings stay text, whatever they contain.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | number>} [attributes]
 * @param {(Node | string | false | null | undefined)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @param {string} html Markdown that the server has rendered, with raw HTML escaped.
 * @param {string[]} [images] Those of its trial.
 */
export function prose(html, images = []) {
  const made = element("div", { class: "prose", dir: "auto" });
  made.innerHTML = html;
  for (const picture of made.querySelectorAll("[data-picture]")) {
    picture.setAttribute("src", `../media/${images[Number(picture.getAttribute("data-picture"))]}`);
  }
  // Following a link must not take the participant away from the run.
  for (const link of made.querySelectorAll("a")) link.target = "_blank";
  return made;
}

/** @param {string} href Resolves once it applies, or has failed. */
export function addStyleSheet(href) {
  return new Promise((settle) => {
    const link = element("link", { rel: "stylesheet", href });
    document.head.append(Object.assign(link, { onload: settle, onerror: settle }));
  });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
