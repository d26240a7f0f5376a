// Approve and Decline. Each opens a form that names what is signed, and a passkey signs it.

import { choice, field, formThatActs } from "./actions.js";
import { revealed } from "./diff.js";
import { h } from "./dom.js";
import { counted, shortId } from "./format.js";
import { Refused, request } from "./listener.js";
import { code, facts, headline, link, listed, named, note } from "./parts.js";
import { passkeyTrouble, randomBytes, signWithPasskey } from "./passkeys.js";
import { hrefOf } from "./routes.js";
import { openSheet, sheetShows } from "./sheet.js";
import { linkWithTicket } from "./ticket.js";
import { prose } from "./trouble.js";
import { commitCode } from "./work.js";

/**
 * What a vote is on, as its view shows it.
 * @typedef {{form: BallotForm, title: string, content?: ChangeContent}} Motion
 * @typedef {"approve" | "decline"} Choice
 */

/** @type {Record<Choice, string>} */
const choiceLabels = { approve: "Approve", decline: "Decline" };

/** @type {(form: BallotForm, origin: string | false) => Passkey[]} */
const passkeysAt = ({ passkeys }, origin) => passkeys.filter((each) => each.origin === origin);

/** @param {Passkey[]} passkeys */
const votersWith = (passkeys) => [...new Set(passkeys.map(({ voter }) => voter))];

/** WebAuthn takes no IP address as a relying party, so this is the same listener by its name. */
const localhostOrigin =
  ["127.0.0.1", "[::1]"].includes(location.hostname) &&
  location.origin.replace(location.hostname, "localhost");

/** @param {string} words */
const caution = (words) => h("p", { class: "failure" }, prose(words), ".");

/** @param {string[]} texts */
function firstFew(texts, count = texts.length) {
  const shown = texts.slice(0, 10).map((text) => h("code", {}, named(revealed(text))));
  return shown.length > 0 && [": ", listed(shown), count > shown.length && " and more"];
}

/**
 * A signature covers every byte of the change. A view has room for less, and only for UTF-8.
 * @param {ReadContent} content
 */
function unseenPart({ files, file_count, base, commit }) {
  const paths = files
    .filter(({ is_cut, is_binary, patch }) => is_cut || is_binary || patch.includes("\ufffd"))
    .map(({ path }) => path);
  const count = paths.length + file_count - files.length;
  if (count === 0) return null;
  const sides = [base, commit].map((id) => id?.slice(0, 12)).join(" ");
  return [
    h(
      "p",
      { class: "failure" },
      `Your signature also covers ${counted(count, "file")} that this page does not show in full`,
      firstFew(paths, count),
      ".",
    ),
    h(
      "label",
      { class: "check" },
      h("input", { type: "checkbox", required: true }),
      h(
        "div",
        {},
        "I have checked that, as with ",
        code(`git ${base ? "diff" : "show"} --text ${sides.trim()}`),
      ),
    ),
  ];
}

/**
 * The new words that could pass for others, such as "admin" with a Cyrillic first letter.
 * @param {ReadContent} content
 */
function lookalikePart({ files }) {
  const words = files
    .flatMap(({ patch }) => patch.split("\n").filter((line) => line.startsWith("+")))
    .flatMap((line) => line.replace(/\\[a-z]/g, " ").match(/\p{L}+/gu) ?? [])
    .filter((word) => /[a-z]/i.test(word) && /[\p{sc=Cyrillic}\p{sc=Greek}]/u.test(word));
  const warning = "These new words mix Latin letters with Cyrillic or Greek ones";
  return (
    words.length > 0 && h("p", { class: "failure" }, warning, firstFew([...new Set(words)]), ".")
  );
}

/**
 * @param {Choice} how
 * @param {Motion} motion
 */
function ballotFields(how, { form, content }) {
  const passkeys = passkeysAt(form, location.origin);
  const voters = votersWith(passkeys);
  const read = content && !("absence" in content) ? content : undefined;
  const warnings = new Set(
    passkeys.flatMap(({ voter, warnings: own }) =>
      own.map((words) => (voters.length > 1 ? `as ${voter}, ${words}` : words)),
    ),
  );
  return [
    facts({
      Council: code(shortId(form.council_id)),
      Commit: commitCode(read?.commit),
      Base: commitCode(read?.base),
      Voter: voters.length === 1 && named(voters[0]),
    }),
    voters.length > 1 &&
      choice(
        "Vote as",
        "voter",
        voters.map((voter) => [voter, voter]),
      ),
    how === "approve" && [
      [...warnings].map(caution),
      read && [lookalikePart(read), unseenPart(read)],
    ],
    field(
      how === "decline" && content
        ? "Your note. With one, the change goes back to the worker that wrote it"
        : "Your note, if you have one",
      h("textarea", { name: "note", rows: 3, autofocus: how === "decline" }),
    ),
  ];
}

/**
 * @param {Choice} how
 * @param {BallotForm} form
 * @returns {(values: Record<string, any>) => Promise<Child>}
 */
function ballotCaster(how, form) {
  const passkeys = passkeysAt(form, location.origin);
  const salt = [...randomBytes()].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  /** One whose reply was lost is sent again, and not signed again. @type {Map<string, object>} */
  const signed = new Map();
  return async ({ voter = passkeys[0].voter, note: words }) => {
    const approve = how === "approve";
    const reason = words?.trim() || undefined;
    const ballot = { council_id: form.council_id, voter, approve, note: reason, salt };
    const key = JSON.stringify(ballot);
    if (!signed.has(key)) {
      const { challenge } = JSON.parse(await request("challenge", { body: ballot }));
      const own = passkeys.filter((each) => each.voter === voter);
      signed.set(key, { ...ballot, ...(await signWithPasskey(own, challenge)) });
    }
    try {
      const { status, sequel } = JSON.parse(await request("ballot", { body: signed.get(key) }));
      const news = ` ${approve ? "approved" : "declined"} it, with a signed ballot.`;
      return [named(voter), `${news} The council is ${status}. ${sequel}`];
    } catch (failure) {
      if (failure instanceof Refused) signed.delete(key);
      throw failure;
    }
  };
}

/** Those that have not voted yet, with what was typed into them. @type {Map<string, Element>} */
const ballotDrafts = new Map();

/**
 * @param {Choice} how
 * @param {Motion} motion
 */
function openBallot(how, motion) {
  const { form, title } = motion;
  if (localhostOrigin && passkeysAt(form, location.origin).length === 0) {
    const view = hrefOf(motion.content ? "change" : "council", form.council_id, { vote: how });
    return location.assign(linkWithTicket(localhostOrigin, view));
  }
  const key = `${how} ${form.council_id}`;
  const draft =
    ballotDrafts.get(key) ??
    formThatActs({
      fields: ballotFields(how, motion),
      button: h("button", { class: `button primary ${how}` }, "Sign with a passkey"),
      waiting: "Waiting for your passkey…",
      act: ballotCaster(how, form),
      explain: passkeyTrouble,
      onDone: () => ballotDrafts.delete(key),
    });
  ballotDrafts.set(key, draft);
  if (!sheetShows(draft)) openSheet([`${choiceLabels[how]} `, named(headline(title))], draft);
}

/** @param {BallotForm} form */
function elsewhereNote({ passkeys }) {
  const places = new Set(passkeys.map(({ voter, origin }) => `${origin} (${voter})`));
  return note(
    `A passkey signs only at the address where it was made, and none of this council's was made at ${location.origin}. To vote, open the page at `,
    listed([...places].map(named), " or "),
    ".",
  );
}

/**
 * The buttons, for a view that shows just what the ballot signs. They stay in sight while it is read.
 * @param {Motion} motion
 * @param {Route} route With `vote`, the reader has pressed a button at this listener's IP address.
 */
export function ballotBar(motion, { view, id, params }) {
  const { form, content } = motion;
  const isHere = passkeysAt(form, location.origin).length > 0;
  if (!isHere && passkeysAt(form, localhostOrigin).length === 0)
    return h("div", { class: "ballot-bar" }, elsewhereNote(form));
  const isShown = !form.obstacle && !(content && "absence" in content);
  /** @type {Choice[]} */
  const choices = isShown ? ["approve", "decline"] : ["decline"];
  const pressed = choices.find((how) => how === params.vote);
  if (pressed && isHere) {
    delete params.vote;
    history.replaceState(history.state, "", hrefOf(view, id));
    queueMicrotask(() => openBallot(pressed, motion));
  }
  return h(
    "div",
    { class: "ballot-bar actions" },
    choices.map((how) =>
      h(
        "button",
        { class: "button", "data-key": how, onclick: () => openBallot(how, motion) },
        choiceLabels[how],
      ),
    ),
    form.obstacle && caution(form.obstacle),
  );
}

/** For a view that may show something else than the council's change. @param {string} council */
export const ballotLink = (council) =>
  h("p", {}, link(hrefOf("change", council), "Read the change, and vote with a passkey"));
