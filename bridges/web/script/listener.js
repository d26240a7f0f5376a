// Requests to the listener, and the two ways in which one fails.

import { ticketHeaders } from "./ticket.js";

/** Well past the longest time for which the listener puts off an answer. */
const patience = 60_000;

/** The listener's own no. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   * @param {string} [code]
   */
  constructor(status, message, code) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** No answer came from the listener. The message says what happened instead. */
export class Unanswered extends Error {}

/**
 * @param {Response} response
 * @param {string} text
 */
function failureOf({ status, headers }, text) {
  const { error, code } = headers.get("content-type")?.endsWith("json") ? JSON.parse(text) : {};
  if (typeof error === "string") return new Refused(status, error, code);
  return new Unanswered(`A proxy in front of the listener answered with status ${status}`);
}

/**
 * The text of a successful answer. With a `body`, the request is a POST. A `secret` goes in place
 * of the ticket.
 * @param {string} route
 * @param {{body?: object, left?: AbortSignal, secret?: string}} options
 */
export async function request(route, { body, left, secret } = {}) {
  const timeout = AbortSignal.timeout(patience);
  let response, text;
  try {
    response = await fetch(`web/${route}`, {
      method: body ? "POST" : "GET",
      headers: { ...ticketHeaders(secret), ...(body && { "content-type": "application/json" }) },
      body: JSON.stringify(body),
      // Under the page's own policy, some browsers give a POST the Origin `null`.
      referrerPolicy: "same-origin",
      signal: left ? AbortSignal.any([left, timeout]) : timeout,
    });
    text = await response.text();
  } catch {
    throw new Unanswered(
      timeout.aborted
        ? "The listener has not answered for a minute"
        : `The listener at ${location.host} cannot be reached`,
    );
  }
  if (!response.ok) throw failureOf(response, text);
  return text;
}
