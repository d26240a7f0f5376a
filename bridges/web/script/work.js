// A change on its way to its target: its tests, its reviews and its landings.

import { h } from "./dom.js";
import { duration, shortId, spaced } from "./format.js";
import {
  at,
  badge,
  code,
  embeddedReport,
  facts,
  link,
  listed,
  muted,
  named,
  note,
  section,
  table,
  tag,
  verbatim,
  who,
} from "./parts.js";
import { hrefOf } from "./routes.js";

/** @param {string | undefined} id */
export const commitCode = (id) => id && h("code", { title: id }, id.slice(0, 12));

/** @param {Assessment} assessment */
export function testTable({ tests = [], failing_on_base = [], sandbox }) {
  if (tests.length === 0) return null;
  const rows = tests.map(({ name, status, exit_code, duration_ms, flaky }) => [
    badge(flaky ? "flaky" : status),
    [named(name), failing_on_base.includes(name) && muted(" (it fails on the base too)")],
    exit_code ? `${exit_code}` : "",
    duration(duration_ms),
  ]);
  return [
    table(["Result", "Test", "Exit status", "Took"], rows),
    note(
      "meshledger ran these itself, on commit ",
      commitCode(tests[0].commit),
      sandbox === "off" ? ", without a sandbox." : ".",
    ),
  ];
}

/** @param {Review} review */
const reviewRow = ({ reviewer, runtime, verdict, findings }) => [
  badge(verdict, verdict === "none" ? "no ballot" : verdict),
  link(hrefOf("agent", reviewer), shortId(reviewer)),
  runtime,
  findings && h("span", { class: "words lines" }, findings),
];

/** @param {Review[]} reviews */
export const reviewTable = (reviews) =>
  table(["Verdict", "Reviewer", "Runtime", "Findings"], reviews.map(reviewRow));

/** A report has no view to go to. @param {string} id */
export const changeLink = (id) =>
  !embeddedReport && link(hrefOf("change", id), "Diff, tests and approvals");

/** @param {Assessment} assessment */
export const assessmentOf = (assessment) => [
  assessment.failed_setup && note(badge("failed"), " No test ran: ", assessment.failed_setup),
  testTable(assessment),
  assessment.reviews && reviewTable(assessment.reviews),
];

/** @param {Landing} landing */
function landingCard(landing) {
  const { id, title, stage, authors, council_id } = landing;
  return h(
    "div",
    { class: "card letter" },
    h("h3", {}, named(title), " ", badge(stage), " ", muted(`landing ${shortId(id)}`)),
    facts({
      Change: changeLink(id),
      Queued: at(landing.queued_at),
      [stage === "landed" ? "Landed" : "Last step"]: at(landing.since),
      "Written by":
        authors.length > 0 &&
        listed(authors.map((author) => link(hrefOf("agent", author), shortId(author)))),
      Onto: commitCode(landing.onto),
      Result: commitCode(landing.result),
      "Pull request": landing.pull_request && code(landing.pull_request),
      Council: council_id && link(hrefOf("council", council_id), shortId(council_id)),
      "To approve":
        stage === "awaiting_approval" &&
        council_id &&
        code(`meshledger approve ${shortId(council_id)}`),
    }),
    landing.note && verbatim(landing.note),
    assessmentOf(landing),
  );
}

/** @param {Landing[]} landings */
export const landingSection = (landings) =>
  landings.length > 0 && section("Landings", landings.map(landingCard));

/** @param {WorkStep[]} steps */
export const workSection = (steps) =>
  steps.length > 0 &&
  section(
    "Tests, revisions and landings",
    table(
      ["When", "Step", "Outcome", "Agent", "Detail"],
      steps.map(({ time, kind, action, agent, summary }) => [
        at(time),
        tag(kind),
        kind === "revision" ? badge("revised", spaced(action)) : badge(action),
        agent && who(agent),
        summary && h("span", { class: "words" }, summary),
      ]),
    ),
  );
