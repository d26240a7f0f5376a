// The operator's buttons. Each opens a form that names its subject, and only the form acts.

import { h } from "./dom.js";
import { counted, spaced } from "./format.js";
import { Refused, request } from "./listener.js";
import { code, named, note } from "./parts.js";
import { openSheet, sheetShows } from "./sheet.js";
import { explanationOf, prose } from "./trouble.js";

/**
 * @typedef {object} Action
 * @property {string} label Of its button.
 * @property {string} title What precedes the subject's name in its form.
 * @property {string} verb Of the button that acts.
 * @property {(offers: Offers) => Child} fields
 * @property {(reply: any) => Child} news
 */

/** @type {(label: string, control: Element) => Child} */
export const field = (label, control) => h("label", {}, h("span", {}, label), control);

/** @param {string} label */
const textField = (label) =>
  field(label, h("textarea", { name: "text", rows: 4, required: true, autofocus: true }));

/** @type {(label: string, name: string, options: string[][]) => Child} */
export const choice = (label, name, options) =>
  field(
    label,
    h(
      "select",
      { name },
      options.map(([value, words]) => h("option", { value }, words)),
    ),
  );

const messageTypes = ["handoff", "question", "result", "alert", "request_help"];

/** @param {Offers} offers */
const messageFields = ({ readers }) => [
  h(
    "div",
    { class: "choices" },
    readers &&
      choice("To", "agent_id", [["", "Everyone"], ...readers.map(({ id, name }) => [id, name])]),
    choice(
      "Type",
      "type",
      messageTypes.map((type) => [type, spaced(type)]),
    ),
  ),
  textField("Message"),
];

/** @param {{recipients: string[], warning?: string}} reply */
const deliveryNews = ({ recipients, warning }) => [
  `Sent to ${counted(recipients.length, "agent")}. `,
  warning && [prose(warning), "."],
];

/** @param {string} what */
const environmentNote = (what) =>
  note(`${what} with the environment of `, code("meshledger serve"), ".");

/** @type {Record<ActionName, Action>} */
const actions = {
  send: {
    label: "Send a message",
    title: "Write to",
    verb: "Send",
    fields: messageFields,
    news: deliveryNews,
  },
  answer: {
    label: "Answer",
    title: "Answer",
    verb: "Send",
    fields: () => textField("Your answer"),
    news: deliveryNews,
  },
  cancel: {
    label: "Cancel",
    title: "Cancel",
    verb: "Stop the work",
    fields: () => note("Its workers are stopped, and so are any that they started."),
    news: ({ cancelled, still_running }) =>
      `Cancelled. ${counted(cancelled.length, "worker")} had to stop${still_running ? `, and ${still_running} still run` : ""}.`,
  },
  retry: {
    label: "Retry",
    title: "Retry",
    verb: "Run again",
    fields: () => environmentNote("What failed runs again, and so does what depended on it,"),
    news: () => "It is queued to run again.",
  },
  revise: {
    label: "Revise",
    title: "Revise the work of",
    verb: "Send back",
    fields: () => [
      textField("What to change"),
      environmentNote("The worker goes on in its worktree,"),
    ],
    news: () => "It was sent back to its worker.",
  },
  land: {
    label: "Land",
    title: "Land the work of",
    verb: "Queue to land",
    fields: () => [
      note(
        "It is merged onto the target branch and tested, and lands once it has the approvals that the policy asks for. Nothing is pushed.",
      ),
      h(
        "label",
        { class: "check" },
        h("input", { type: "checkbox", name: "accept_flagged" }),
        "I have read its edits to tests and CI",
      ),
    ],
    news: () => "It is in the landing queue, and the page shows how it goes.",
  },
};

/** Unlike `crypto.randomUUID`, this works over plain HTTP too. */
const freshKey = () => `page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;

/** Those that have not acted yet, with what was typed into them. @type {Map<string, Element>} */
const drafts = new Map();

/** @param {HTMLFormElement} form */
const valuesIn = (form) =>
  Object.fromEntries(
    [...new FormData(form)]
      .filter(([, value]) => value !== "")
      .map(([name, value]) => [name, name === "accept_flagged" || value]),
  );

/**
 * @param {unknown} failure
 * @returns {Child}
 */
function adviceOn(failure) {
  if (failure instanceof Refused && failure.code === "idempotency_key_reused")
    return "Your earlier try did go through, as it read then. Press again to send this one as well.";
  const isInDoubt = !(failure instanceof Refused) || failure.code === "outcome_unknown";
  return [
    explanationOf(failure),
    isInDoubt && " Pressing again is safe: it will not be done twice.",
  ];
}

/**
 * A form that does one thing, and then gives way to the news of it. After a failure it stays.
 * @param {object} parts
 * @param {Child} parts.fields
 * @param {Child} parts.button
 * @param {string} parts.waiting
 * @param {(values: Record<string, any>) => Promise<Child>} parts.act Gives the news.
 * @param {(failure: unknown) => Child} parts.explain
 * @param {() => void} parts.onDone
 */
export function formThatActs({ fields, button, waiting, act, explain, onDone }) {
  const controls = /** @type {HTMLFieldSetElement} */ (h("fieldset", {}, fields, button));
  const outcome = h("div", { role: "alert" });
  const form = /** @type {HTMLFormElement} */ (h("form", {}, controls, outcome));
  form.onsubmit = async (submission) => {
    submission.preventDefault();
    if (controls.disabled) return;
    const values = valuesIn(form);
    controls.disabled = true;
    outcome.replaceChildren(h("p", { class: "muted" }, waiting));
    try {
      outcome.replaceChildren(h("p", { class: "done" }, "✓ ", await act(values)));
      controls.remove();
      onDone();
    } catch (failure) {
      outcome.replaceChildren(h("p", { class: "failure" }, explain(failure)));
      controls.disabled = false;
    }
    // The focus was lost with the controls, unless the reader has gone on to something else.
    if (document.activeElement === document.body)
      (form.querySelector("button") ?? form.closest("dialog")?.querySelector("button"))?.focus();
  };
  form.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  return form;
}

/**
 * All tries of one form have one idempotency key, so the ledger carries out at most one of them.
 * @param {ActionName} name
 * @param {Offers} offers
 * @param {() => void} onDone
 */
function actionForm(name, offers, onDone) {
  const { verb, fields, news } = actions[name];
  let idempotency_key = freshKey();
  /** @param {object} values */
  const act = async (values) => {
    const body = { ...offers.subject, ...values, idempotency_key };
    try {
      return news(JSON.parse(await request(`act/${name}`, { body })));
    } catch (failure) {
      if (failure instanceof Refused && failure.code === "idempotency_key_reused")
        idempotency_key = freshKey();
      throw failure;
    }
  };
  return formThatActs({
    fields: fields(offers),
    button: h("button", { class: `button primary ${name}` }, verb),
    waiting: "Waiting for the listener…",
    act,
    explain: adviceOn,
    onDone,
  });
}

/**
 * @param {ActionName} name
 * @param {Offers} offers
 */
function openForm(name, offers) {
  const key = JSON.stringify([name, offers.subject]);
  const form = drafts.get(key) ?? actionForm(name, offers, () => drafts.delete(key));
  drafts.set(key, form);
  if (!sheetShows(form)) openSheet([`${actions[name].title} `, named(offers.name)], form);
}

/**
 * Nothing where the listener offers nothing, as for a link that only reads.
 * @param {Offers | undefined | false} offers
 */
export const actionBar = (offers) =>
  offers &&
  offers.actions.length > 0 &&
  h(
    "div",
    { class: "actions" },
    offers.actions.map((name) =>
      h(
        "button",
        { class: "button", "data-key": name, onclick: () => openForm(name, offers) },
        actions[name].label,
      ),
    ),
  );
