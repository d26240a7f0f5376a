// The small pieces that the views share.

import { h } from "./dom.js";
import { cut, relative, shortId, spaced, spent, stamp } from "./format.js";
import { homeOf, hrefOf, isRun } from "./routes.js";

/** @type {WholeReport | null} */
export const embeddedReport = JSON.parse(document.getElementById("report")?.textContent ?? "null");

/** Each state has a mark and a word, so that its colour only helps. */
const looks = [
  ["good", "✓", "complete completed achieved ratified approves clean authenticated acknowledged"],
  ["good", "✓", "passed approved landed read"],
  ["busy", "●", "running starting joined claimed open waiting_children waiting_result"],
  ["busy", "●", "ready_to_resume handing_over moving awaiting_work awaiting_review"],
  ["bad", "✕", "failed timed_out rejected declines caught declined refused"],
  ["bad", "!", "lost interrupted abandoned unjudged"],
  ["wary", "!", "silent deadline unacknowledged expired partial not_achieved blocked anomaly"],
  ["wary", "!", "flaky revised flagged unread stuck budget_low budget_exhausted"],
  ["wary", "✕", "denied"],
  ["wary", "?", "approving offered waiting_provider asserted awaiting_approval awaiting_merge"],
  ["calm", "–", "skipped cancelled left withdrawn discarded none"],
].map(([tone, mark, states]) => ({ tone, mark, states: states.split(" ") }));

/** @param {string} state */
export const lookOf = (state) =>
  looks.find(({ states }) => states.includes(state)) ?? { tone: "calm", mark: "○" };

/** @param {string} state */
export function badge(state, words = spaced(state)) {
  const { tone, mark } = lookOf(state);
  return h("span", { class: `badge ${tone}` }, h("span", { "aria-hidden": "true" }, mark), words);
}

/** @param {Assurance} assurance */
export function assured(assurance) {
  const title = {
    authenticated: "Done with the agent's or the person's own key",
    asserted: "Done in this name by a caller who showed no key",
    imported: "Taken from another system's records",
  }[assurance];
  return h("span", { title }, badge(assurance));
}

/** A name that someone chose, kept from reordering the words around it. @param {Child} name */
export const named = (name) => h("bdi", {}, name);

/**
 * A report has no other views to go to.
 * @param {string} href
 * @param {Child[]} children
 */
export const link = (href, ...children) =>
  embeddedReport ? h("span", {}, children) : h("a", { href }, children);

/** @param {Party} party */
export const who = ({ id, name, is_agent, is_machine }) => {
  if (is_agent) return link(hrefOf("agent", id), named(name));
  return is_machine
    ? h("span", {}, named(name), " (a machine)")
    : named(id === "*" ? "everyone" : name);
};

/**
 * @param {Child[]} items
 * @returns {Child[]}
 */
export const listed = (items, between = ", ") =>
  items.filter(Boolean).map((item, index) => [index > 0 && between, item]);

/** @param {number | undefined} time */
export const at = (time) =>
  time !== undefined && h("time", { title: stamp(time) }, stamp(time).replace(/\.\d+$/, ""));

/**
 * A report is read later, so it gives the time itself.
 * @param {number | undefined} time
 * @param {number} now
 */
export const ago = (time, now) =>
  embeddedReport || time === undefined
    ? at(time)
    : h("time", { title: stamp(time) }, relative(time, now));

/** @param {Child[]} children */
export const muted = (...children) => h("span", { class: "muted" }, children);

/** A kind of thing, in faint words that stay together. @param {string} name */
export const tag = (name) => h("span", { class: "muted route" }, spaced(name));

/** @param {Child[]} children */
export const note = (...children) => h("p", { class: "note" }, children);

/** @param {string} text */
export const code = (text) => h("code", {}, text);

/** Someone's own words, whole. @param {string} text */
export const verbatim = (text) => h("pre", { tabindex: text.length > 500 ? 0 : null }, text);

/**
 * @param {Child} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  const head = h("h2", {}, title);
  return h("section", { "data-key": head.firstChild?.textContent }, head, children);
}

/**
 * @param {Child} title
 * @param {Child[]} advice
 */
export const notice = (title, ...advice) =>
  h("div", { class: "notice" }, h("strong", {}, title), h("p", {}, advice));

/**
 * A row is known by what it links to, and failing that by its times.
 * @param {Element[]} cells
 */
function rowKeyOf(cells) {
  /** @type {(selector: string, attribute: string) => string} */
  const all = (selector, attribute) =>
    cells
      .flatMap((cell) => [...cell.querySelectorAll(selector)])
      .map((each) => each.getAttribute(attribute))
      .join();
  return all("a", "href") || all("time", "title");
}

/**
 * A column in which no row has anything is left out. On a narrow screen each cell has its heading
 * beside it.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows, chosen = -1) {
  const columns = [...headings.keys()].filter((column) => rows.some((row) => row[column]));
  const head = columns.map((column) => h("th", { scope: "col" }, headings[column]));
  const body = rows.map((row, index) => {
    const cells = columns.map((column) => h("td", { "data-label": headings[column] }, row[column]));
    return h(
      "tr",
      { "aria-current": index === chosen && "true", "data-key": rowKeyOf(cells) },
      cells,
    );
  });
  const whole = h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  return h("div", { class: "card scrolls" }, whole);
}

/** Those without a value are left out. @param {Record<string, Child>} values */
export const facts = (values) =>
  h(
    "dl",
    {},
    Object.entries(values)
      .filter(([, value]) => value)
      .map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/**
 * @param {string} path
 * @returns {Child}
 */
export const repositoryTitle = (path) => [
  named(path.replace(/\/\.git$/, "").replace(/.*\//, "")),
  " ",
  muted(path),
];

/** @param {Fleet} fleet */
export const kindOf = ({ kind }) => (kind === "thread" ? "messages only" : kind);

/** As much of a title as a heading has room for. @param {string} title */
export const headline = (title) => cut(title, 100);

/** The whole of a title that its heading cuts short. @param {string} title */
export const overflowOf = (title) => headline(title) !== title && verbatim(title);

/**
 * @param {Child} above
 * @param {string} title
 * @param {Child} state
 */
export const heading = (above, title, state) =>
  h(
    "header",
    {},
    h("p", { class: "above" }, above),
    h("div", { class: "title" }, h("h1", { tabindex: -1 }, headline(title)), state),
  );

/**
 * @param {Fleet | null} fleet
 * @param {string} here
 */
export const trail = (fleet, here) =>
  listed(
    [!embeddedReport && fleet && link(homeOf(fleet), named(headline(fleet.title))), here],
    " / ",
  );

/**
 * What a fleet's timeline and its run both begin with.
 * @param {Fleet} fleet
 * @param {string} view
 */
export function fleetHeading(fleet, view, status = fleet.status) {
  /** @type {(to: string, label: string) => Child} */
  const tab = (to, label) =>
    h("a", { href: hrefOf(to, fleet.id), "aria-current": to === view && "page" }, label);
  return [
    heading(`${kindOf(fleet)} ${shortId(fleet.id)}`, fleet.title, status && badge(status)),
    facts({
      Repository: fleet.repository,
      Started: at(fleet.created_at),
      Ended: at(fleet.completed_at),
      Agents: fleet.agents,
      Spent: spent(fleet),
    }),
    isRun(fleet) &&
      !embeddedReport &&
      h(
        "nav",
        { class: "tabs", "aria-label": "This run" },
        tab("run", "Tasks"),
        tab("fleet", "Timeline"),
      ),
  ];
}
