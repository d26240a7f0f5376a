// The verifier's report. Its three classes stand apart, and are never added up.

import { h } from "./dom.js";
import { counted, figure, shortId } from "./format.js";
import {
  ago,
  badge,
  code,
  embeddedReport,
  facts,
  heading,
  note,
  notice,
  section,
  table,
} from "./parts.js";
import { hrefOf } from "./routes.js";

/** @param {Audit} audit */
export const verdict = ({ ok, errors }) =>
  ok ? badge("clean", "nothing caught") : badge("caught", `${figure(errors)} caught`);

/** The verifier's sentences have commands in backticks. @param {string} sentence */
const withCode = (sentence) =>
  sentence.split("`").map((piece, index) => (index % 2 ? code(piece) : piece));

const placeNames = { here: "This fleet", elsewhere: "Another fleet" };

/**
 * Leads to what a finding is about. In a report that is its fleet's chapter.
 * @param {NonNullable<Finding["about"]>} about
 */
function referentLink({ kind, id, fleet_id }) {
  const words = `${kind} ${shortId(id)}`;
  const chapter = embeddedReport?.chapters.findIndex(({ fleet }) => fleet.id === fleet_id);
  if (chapter === -1) return words;
  const view = kind === "message" ? hrefOf("fleet", fleet_id, { message: id }) : hrefOf(kind, id);
  return h("a", { href: embeddedReport ? `#chapter-${chapter}` : view }, words);
}

/**
 * @param {Audit} audit
 * @param {Finding["class"]} kind
 * @param {number} count
 */
function findingsOf({ findings }, kind, count) {
  const rows = findings
    .filter((finding) => finding.class === kind)
    .map(({ check, explanation, subject, detail, about, place }) => [
      [withCode(explanation), h("div", {}, code(check))],
      place
        ? placeNames[place]
        : subject && [
            about && referentLink(about),
            subject !== about?.id && h("div", { class: "words" }, subject),
          ],
      detail && h("span", { class: "words" }, detail),
    ]);
  if (count === 0) return h("p", { class: "card plain" }, badge("clean", "none"));
  return [
    table(["Meaning", "Where", "What"], rows),
    count > rows.length &&
      note(
        `${figure(count - rows.length)} more are listed by `,
        code("meshledger verify --json"),
        ".",
      ),
  ];
}

/**
 * @param {Audit} audit
 * @param {number} now
 */
export function auditDetails(audit, now) {
  const { errors, warnings, undetectable, log } = audit;
  return [
    facts({
      Checked: ago(audit.checked_at, now),
      Log: counted(log.events, "event"),
      "Proven complete as of": audit.complete_as_of ? ago(audit.complete_as_of, now) : undefined,
      Redactions: log.redactions,
      Ledger: log.ledger_id && code(log.ledger_id),
      "Merkle root": log.root && code(log.root),
    }),
    section(
      `Caught: ${figure(errors)}`,
      note(
        "Contradictions. If there is one, the record is false: a row, an event or a signature was changed.",
      ),
      findingsOf(audit, "caught", errors),
    ),
    section(
      `Anomalies: ${figure(warnings)}`,
      note("Oddities that an honest ledger can have. They deserve a look, and prove nothing."),
      findingsOf(audit, "anomaly", warnings),
    ),
    section(
      "Undetectable",
      note(
        "What this check cannot rule out, however clean its result. Each clone that runs ",
        code("meshledger sync"),
        " remembers the ledger's checkpoints, and would notice a rewrite of what they cover.",
      ),
      h(
        "ul",
        { class: "card plain spots" },
        undetectable.map(({ detail }) => h("li", {}, withCode(detail))),
      ),
    ),
  ];
}

/** @param {number} progress */
const gauge = (progress) =>
  h(
    "label",
    { class: "card plain gauge" },
    `Replaying the log: ${Math.floor(progress * 100)}%`,
    h("progress", { value: progress }),
  );

/** Opening the view verifies afresh. @type {Show} */
export async function showAudit(_, ask, isFirst) {
  /** @type {{audit: AuditState} & Moment} */
  const { audit, now, events } = await ask("audit", { again: isFirst ? 1 : null });
  const { progress, report, error } = audit;
  const again = () => dispatchEvent(new HashChangeEvent("hashchange"));
  const later = report ? events - report.log.events : 0;
  const result = [
    error && notice("The ledger could not be verified", error),
    later > 0 && note(`${counted(later, "event")} came after this check.`),
    report && auditDetails(report, now),
  ];
  const content = [
    heading("The log, replayed against its hashes, its rules and the tables", "Audit", [
      progress === undefined && report ? verdict(report) : h("span"),
      h("button", { class: "button", onclick: again }, "Verify again"),
    ]),
    progress === undefined ? result : gauge(progress),
  ];
  return { title: "Audit", events, content, staleIn: progress !== undefined && 250 };
}
