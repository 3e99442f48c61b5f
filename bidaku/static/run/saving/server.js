/** What a page asks of the server. */

import { setup } from "../setup.js";
import { persist, Refusal } from "./connection.js";

const REFUSALS = [400, 404, 409, 413];

/** Lets the server count this load of the page once, however often a request is repeated. */
export const load = Math.floor(Math.random() * 1e9);

/**
 * @param {string} url
 * @param {string} expected A field that only our own reply has: a hotel's login page is no receipt.
 * @param {object} [body] With one, the request is a POST: of a form as it is, or else of JSON.
 */
export function exchange(url, expected, body) {
  const isForm = body instanceof FormData;
  return persist(async (signal) => {
    const reply = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: {
        Accept: "application/json",
        ...(!isForm && { "Content-Type": "application/json" }),
      },
      body: isForm ? body : body && JSON.stringify(body),
      credentials: "omit",
      signal,
    });
    const content = await reply.json();
    if (REFUSALS.includes(reply.status) && content.error) {
      throw Object.assign(new Refusal(content.error), { isGone: reply.status === 404 });
    }
    if (!reply.ok || !(expected in content)) throw new Error(`Unexpected reply: ${reply.status}`);
    return content;
  });
}

/** @param {string} token */
export function runAddress(token) {
  return `../run/${token}`;
}

/**
 * An exchange about a run.
 * @param {string} action The last part of the URL.
 * @param {string} expected
 * @param {object} [body]
 * @param {string} [token]
 */
export function ask(action, expected, body, token = setup.token) {
  return exchange(`${runAddress(token)}/${action}`, expected, body);
}
