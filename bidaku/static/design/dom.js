/** Finding the page's parts, and bringing them up to date with no loss of focus or typed text. */

export { byId } from "../run/dom.js";

/**
 * @param {string} name
 * @param {unknown} [detail]
 */
export function announce(name, detail) {
  document.dispatchEvent(new CustomEvent(name, { detail }));
}

/**
 * @param {string} name
 * @param {(detail: any) => void} listener
 */
export function heed(name, listener) {
  document.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
}

/**
 * @param {unknown} node
 * @returns {node is HTMLInputElement | HTMLTextAreaElement}
 */
export function takesText(node) {
  if (node instanceof HTMLTextAreaElement) return true;
  return node instanceof HTMLInputElement && !["checkbox", "radio", "hidden"].includes(node.type);
}

/**
 * Make an element like a fresh one from the server, changing only what differs. What the server
 * marks with `data-pending` is not known yet, and stays as it was.
 * @param {Element} old
 * @param {Element} fresh
 * @param {(field: HTMLInputElement | HTMLTextAreaElement, value: string) => boolean} keeps
 */
export function morph(old, fresh, keeps = () => false) {
  if (fresh.hasAttribute("data-pending")) return old.setAttribute("data-pending", "");
  // A field that was opened for a value of one's own is not in the server's page.
  const another = old.querySelector(":scope > input.another:enabled");
  if (takesText(another) && another.matches(":focus") && keeps(another, "")) return;
  const value = takesText(fresh) || fresh instanceof HTMLSelectElement ? fresh.value : "";
  const typed = takesText(old) && keeps(old, value) ? old.value : undefined;
  const isChecked = fresh instanceof HTMLInputElement && fresh.checked;
  for (const { name } of [...old.attributes]) {
    const isUsers = name === "open" || name === "style";
    if (!fresh.hasAttribute(name) && !isUsers) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, fresh, keeps);
  if (old instanceof HTMLInputElement) old.checked = isChecked;
  if (takesText(old) || old instanceof HTMLSelectElement) {
    // Setting even the same text would move the caret.
    if (old.value !== (typed ?? value)) old.value = typed ?? value;
  }
}

/** @type {typeof morph} */
function morphChildren(old, fresh, keeps) {
  const spare = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((x) => x.nodeName === child.nodeName && idOf(x) === idOf(child));
    return { child, own: at < 0 ? undefined : spare.splice(at, 1)[0] };
  });
  for (const each of spare) each.remove();
  let place = old.firstChild;
  for (const { child, own } of pairs) {
    if (own instanceof Element && child instanceof Element) morph(own, child, keeps);
    else if (own && own.nodeValue !== child.nodeValue) own.nodeValue = child.nodeValue;
    const node = own ?? child;
    // Moving an element takes the focus from it, so others are moved round the one that has it.
    while (place && place !== node && node.contains(document.activeElement)) {
      place = place.nextSibling;
    }
    if (node === place) place = place.nextSibling;
    else old.insertBefore(node, place);
  }
}

/**
 * An element with no id goes by the first that is inside it.
 * @param {Node} node
 */
function idOf(node) {
  return node instanceof Element ? node.id || (node.querySelector("[id]")?.id ?? "") : "";
}

/** @param {string} html */
export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}
