// A change: what was asked, what was written, and all that stands between it and its target.

import { actionBar } from "./actions.js";
import { ballotBar, ballotLink } from "./ballot.js";
import { contentSections } from "./diff.js";
import { h } from "./dom.js";
import { figure, shortId } from "./format.js";
import {
  ago,
  badge,
  code,
  facts,
  heading,
  link,
  listed,
  muted,
  named,
  note,
  section,
  table,
  trail,
  verbatim,
  who,
} from "./parts.js";
import { hrefOf } from "./routes.js";
import { commitCode, reviewTable, testTable } from "./work.js";

/** @param {ChangeView} change */
const testSection = (change) =>
  section(
    "Tests",
    change.failed_setup && note(badge("failed"), " No test ran: ", change.failed_setup),
    testTable(change) ??
      (!change.failed_setup &&
        note(change.is_in_progress ? "None has been run on this work yet." : "None was run.")),
    change.test_output.map(
      ({ name, has_passed, text }) =>
        text &&
        h(
          "details",
          { open: !has_passed, "data-key": name },
          h("summary", {}, "The end of the output of ", named(name)),
          verbatim(text),
        ),
    ),
  );

/**
 * @param {ChangeVote} vote
 * @param {number} now
 * @param {string} shown The id of the view.
 */
function voteCard({ council_id, status, is_moot, quorum, voters, takes_passkeys }, now, shown) {
  const rows = voters.map((voter) => [
    badge(voter.verdict),
    [
      named(voter.name),
      voter.is_person && muted(" (a person)"),
      voter.is_machine && muted(" (a machine)"),
    ],
    voter.is_required && "required",
    voter.time !== undefined && [
      ago(voter.time, now),
      voter.is_signed ? ", signed" : ", not signed",
    ],
    voter.note && h("span", { class: "words lines" }, voter.note),
  ]);
  return h(
    "div",
    { class: "vote", "data-key": council_id },
    h(
      "p",
      {},
      link(hrefOf("council", council_id), `Council ${shortId(council_id)}`),
      " ",
      is_moot ? badge("withdrawn", "superseded") : badge(status),
      muted(` with a quorum of ${figure(quorum)}`),
    ),
    table(["Stance", "Voter", "Signoff", "Ballot", "Note"], rows),
    takes_passkeys && council_id !== shown && ballotLink(council_id),
    status === "open" &&
      !is_moot &&
      note(
        takes_passkeys
          ? "With another key, sign at a terminal: "
          : "A person signs at a terminal, with ",
        code(`meshledger approve ${shortId(council_id)}`),
        ".",
      ),
  );
}

/**
 * @param {NonNullable<ChangeView["landing"]>} landing
 * @param {number} now
 */
const queueSection = (landing, now) =>
  section(
    ["Landing on ", named(landing.target), " ", badge(landing.status)],
    facts({
      "In the queue": landing.place && `number ${landing.place} of ${landing.queue_length}`,
      Since: ago(landing.since, now),
      "Landed as": commitCode(landing.commit),
    }),
    landing.note && verbatim(landing.note),
  );

/**
 * The command that prints the whole patch. A landing has no name at the shell.
 * @param {string} id
 * @param {ChangeView} change
 */
function commandFor(id, { landing, content }) {
  if (id !== landing?.landing_id || "absence" in content) return `meshledger diff ${shortId(id)}`;
  return `git diff ${[content.base, content.commit].map((commit) => commit?.slice(0, 12)).join(" ")}`;
}

/** @type {Show} */
export async function showChange(route, ask) {
  const { id } = route;
  /** @type {ChangeView & Moment} */
  const change = await ask("change", { id });
  const {
    title,
    authors,
    landing,
    approvals,
    is_in_progress,
    ballot_form: form,
    now,
    events,
  } = change;
  const read = "absence" in change.content ? undefined : change.content;
  const state = is_in_progress ? badge("running", "in progress") : landing && badge(landing.status);
  // The patch comes last, or it would push the rest out of sight.
  const content = [
    heading(trail(change.fleet, `change ${shortId(id)}`), title, state),
    facts({
      "Written by": authors.length > 0 && listed(authors.map(who)),
      Base: commitCode(read?.base),
      Commit: commitCode(read?.commit),
    }),
    actionBar(change.offers),
    // A ballot signs the proposal, which often quotes the request.
    change.request &&
      !form?.proposal.includes(change.request) &&
      section("Request", verbatim(change.request)),
    form && section("Proposal", verbatim(form.proposal)),
    testSection(change),
    change.reviews && section("Reviews", reviewTable(change.reviews)),
    approvals.length > 0 &&
      section(
        "Approvals",
        approvals.map((vote) => voteCard(vote, now, id)),
      ),
    landing && queueSection(landing, now),
    contentSections(change.content, commandFor(id, change)),
    form && ballotBar({ form, title, content: change.content }, route),
  ];
  // A worker's edits are no events.
  return { title, events, content, staleIn: is_in_progress && 3000 };
}
