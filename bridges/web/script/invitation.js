// The view behind the one-time link of `approver add --passkey`. Its id is the link's secret.

import { h } from "./dom.js";
import { Refused, request } from "./listener.js";
import { code, heading, named, note, notice, verbatim } from "./parts.js";
import { makePasskey, passkeyTrouble } from "./passkeys.js";
import { prose } from "./trouble.js";

const invitationTitle = "Make a passkey";

/** The listener has no other reason to turn the link's secret away. @param {unknown} failure */
const spentLinkNotice = (failure) =>
  failure instanceof Refused && failure.status === 401 && notice([prose(failure.message), "."]);

/** @param {string} entry */
const entryNews = (entry) => [
  h("p", { class: "done" }, "✓ The passkey is made."),
  note(
    "The command has printed the same entry. Commit it under ",
    code("approvers:"),
    " in the policy, and each change that is proposed after that takes this passkey.",
  ),
  verbatim(entry),
];

/**
 * @param {Invitation} invitation
 * @param {string} secret
 */
function invitationForm(invitation, secret) {
  const button = /** @type {HTMLButtonElement} */ (
    h("button", { class: "button primary" }, invitationTitle)
  );
  const outcome = h("div", { role: "alert" });
  button.onclick = async () => {
    button.disabled = true;
    try {
      const body = await makePasskey(invitation);
      const { entry } = JSON.parse(await request("invitation", { body, secret }));
      outcome.replaceChildren(h("div", {}, entryNews(entry)));
      button.remove();
    } catch (failure) {
      const trouble = h("p", { class: "failure" }, passkeyTrouble(failure));
      outcome.replaceChildren(spentLinkNotice(failure) || trouble);
      button.disabled = false;
    }
  };
  return h(
    "div",
    { class: "invitation", "data-key": secret },
    h(
      "p",
      {},
      "With this passkey you approve and decline changes as ",
      h("strong", {}, named(invitation.name)),
      ", on the page at ",
      code(invitation.origin),
      " and nowhere else. Each time, your device asks for your fingerprint, face or PIN.",
    ),
    button,
    outcome,
  );
}

/** @type {Show} */
export async function showInvitation({ id: secret }) {
  let form;
  try {
    form = invitationForm(JSON.parse(await request("invitation", { secret })), secret);
  } catch (failure) {
    form = spentLinkNotice(failure);
    if (!form) throw failure;
  }
  return { title: invitationTitle, content: [heading(null, invitationTitle, null), form] };
}
