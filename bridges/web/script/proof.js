// Downloading a proof. A plain link could not show the ticket without holding it.

import { h } from "./dom.js";
import { shortId } from "./format.js";
import { queryOf } from "./routes.js";
import { fetchWithTicket } from "./ticket.js";

/** @param {string} id */
async function saveProof(id) {
  const response = await fetchWithTicket(`proof${queryOf({ id })}`);
  if (!response.ok) throw new Error((await response.json()).error);
  const href = URL.createObjectURL(await response.blob());
  /** @type {HTMLElement} */ (h("a", { href, download: `${shortId(id)}.proof.json` })).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {string} id Of a council or a message.
 * @param {string} label
 */
export function proofButton(id, label) {
  /** @param {Event} click */
  const onclick = (click) => {
    click.preventDefault();
    saveProof(id).catch((failure) => alert(`There is no proof: ${failure.message}`));
  };
  return h("a", { class: "button", href: location.hash, onclick }, label);
}
