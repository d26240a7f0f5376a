// Where the reader is in a view, so that neither an update nor a way back loses the place.

/**
 * A link is known by its address, and by which it is of those that have that address.
 * @typedef {{scroll: number, href?: string | null, ordinal: number}} Place
 */

/** @param {Place["href"]} href */
const linksTo = (href) =>
  [...document.querySelectorAll("a")].filter((each) => each.getAttribute("href") === href);

/** @returns {Place} */
export function currentPlace() {
  const href = document.activeElement?.getAttribute("href");
  const ordinal = linksTo(href).findIndex((each) => each === document.activeElement);
  return { scroll: scrollY, href, ordinal };
}

/** Gives the focus to the place's link, wherever that now is. @param {Place} place */
export function refocus({ href, ordinal }) {
  const links = linksTo(href);
  (links[ordinal] ?? links[0])?.focus({ preventScroll: true });
}

/** @param {Place} place */
export function returnTo(place) {
  refocus(place);
  scrollTo(0, place.scroll);
}

/** Names the current entry of the browser's history, for as long as the page is loaded. */
export function historyEntry() {
  if (history.state === null) history.replaceState(performance.now(), "");
  return /** @type {number} */ (history.state);
}
