// Times, numbers and names in words.

/** @param {string} id */
export const shortId = (id) => (/[0-9a-f]{8}$/.test(id) ? id.slice(-8) : id);

/** @param {string} name As in `timed_out`. */
export const spaced = (name) => name.replaceAll("_", " ");

/** The listener's words begin in lower case, and end without a stop. @param {string} words */
export const capitalised = (words) => words.replace(/^./, (first) => first.toUpperCase());

/** @param {number} number */
export const figure = (number) => number.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {string} text
 * @param {number} most
 */
export function cut(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/** @param {number} span In milliseconds. */
export function duration(span) {
  /** @type {[number, string][]} */
  const units = [
    [86_400_000, "d"],
    [3_600_000, "h"],
    [60_000, "min"],
    [1000, "s"],
  ];
  const [size, unit] = units.find(([size]) => span >= size) ?? [1, "ms"];
  const count = Math.max(span, 0) / size;
  return `${count < 10 ? Math.floor(count * 10) / 10 : Math.floor(count)}\u00a0${unit}`;
}

/**
 * @param {number} time
 * @param {number} now
 */
export function relative(time, now) {
  if (time > now) return `in ${duration(time - now)}`;
  return now - time < 10_000 ? "just now" : `${duration(now - time)} ago`;
}

/**
 * `YYYY-MM-DD HH:MM:SS.mmm` in the reader's zone. An agent may name a time that no Date holds.
 * @param {number} time
 */
export function stamp(time) {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return local.toJSON()?.replace("T", " ").slice(0, -1) ?? `${time} ms`;
}

export const zone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @param {number} usd */
export const dollars = (usd) => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

/**
 * Empty where the host reported nothing.
 * @param {Spending} spending
 */
export function spent({ tokens, cost }) {
  if (tokens === undefined) return "";
  const count = `${tokens.toLocaleString("en", { notation: "compact" })} tokens`;
  if (cost === "unknown") return tokens > 0 ? count : "cost unknown";
  return tokens > 0 ? `${count} · ${cost}` : cost;
}

/** @param {Tally} tally */
export const support = ({ approving, quorum, is_by_silence }) =>
  `${figure(approving)} of the ${figure(quorum)} needed${is_by_silence ? ", and the rest by silence" : ""}`;
