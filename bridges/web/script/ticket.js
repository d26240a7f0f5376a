// The ticket that opens the page's routes. A tab keeps it until it is closed, and gives it to a new
// tab of the same origin. No other port of the host is ever sent it.

const ticketKey = `meshledger ticket ${location.pathname}`;
/** How long a tab without a ticket waits for another's, before it asks the listener without one. */
const siblingPatience = 300;

/** Takes it out of the address bar, or else asks the other tabs. Resolves when that is settled. */
export function signIn() {
  const given = new URLSearchParams(location.search).get("ticket");
  if (given) sessionStorage.setItem(ticketKey, given);
  if (location.search) history.replaceState(history.state, "", location.pathname + location.hash);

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
 * @param {string} route
 * @param {AbortSignal} [signal]
 */
export function fetchWithTicket(route, signal) {
  const ticket = sessionStorage.getItem(ticketKey);
  return fetch(`web/${route}`, {
    signal,
    headers: ticket ? { authorization: `Bearer ${ticket}` } : {},
  });
}
