// The ticket that opens the page's routes. A tab keeps it until it is closed, and gives it to a new
// tab of the same origin. No other port of the host is ever sent it.

const ticketKey = `meshledger ticket ${location.pathname}`;
/** How long a tab without a ticket waits for another's, before it asks the listener without one. */
const siblingPatience = 300;

/** Moves a ticket out of the address bar. The one that can act comes as `#act=TICKET`. */
export function takeTicket() {
  const [, acting, view = location.hash] = location.hash.match(/^#act=(\w*)(.*)/) ?? [];
  const given = acting ?? new URLSearchParams(location.search).get("ticket");
  if (given) sessionStorage.setItem(ticketKey, given);
  if (given || location.search) history.replaceState(history.state, "", location.pathname + view);
}

/** Takes it out of the address bar, or else asks the other tabs. Resolves when that is settled. */
export function signIn() {
  takeTicket();
  const siblings = new BroadcastChannel(ticketKey);
  return new Promise((resolve) => {
    siblings.onmessage = ({ data }) => {
      const own = sessionStorage.getItem(ticketKey);
      if (!data && own) siblings.postMessage(own);
      if (data && !own) resolve(sessionStorage.setItem(ticketKey, data));
    };
    if (sessionStorage.getItem(ticketKey)) return resolve(undefined);
    siblings.postMessage("");
    setTimeout(resolve, siblingPatience);
  });
}

/**
 * A link to a view that takes this tab's ticket along.
 * @param {string} origin Another name of this same listener.
 * @param {string} view
 */
export const linkWithTicket = (origin, view) =>
  `${origin}${location.pathname}#act=${sessionStorage.getItem(ticketKey)}${view}`;

/** @returns {Record<string, string>} */
export function ticketHeaders(ticket = sessionStorage.getItem(ticketKey)) {
  return ticket ? { authorization: `Bearer ${ticket}` } : {};
}
