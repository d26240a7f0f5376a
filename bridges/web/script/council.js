// A council: the weight against its quorum, and how each voter stands.

import { ballotBar, ballotLink } from "./ballot.js";
import { contentSections } from "./diff.js";
import { h } from "./dom.js";
import { figure, shortId, support } from "./format.js";
import {
  ago,
  assured,
  at,
  badge,
  code,
  facts,
  heading,
  link,
  listed,
  muted,
  named,
  note,
  overflowOf,
  section,
  table,
  trail,
  verbatim,
  who,
} from "./parts.js";
import { proofButton } from "./proof.js";
import { hrefOf } from "./routes.js";
import { changeLink, landingSection } from "./work.js";

/** @param {CouncilView} council */
function scale(council) {
  const { approving, declining, pending, quorum } = council;
  const total = Math.max(approving + declining + pending, quorum);
  /** @type {(weight: number) => string} */
  const share = (weight) => `${(100 * weight) / total}%`;
  /** @type {(kind: string, weight: number) => Child} */
  const part = (kind, weight) => h("div", { class: kind, style: `width: ${share(weight)}` });
  return h(
    "div",
    { class: "card tally" },
    h(
      "p",
      {},
      h("strong", {}, support(council)),
      muted("By weight:"),
      badge("approves", `${figure(approving)} approving`),
      badge("waiting", `${figure(pending)} silent`),
      badge("declines", `${figure(declining)} declining`),
    ),
    h(
      "div",
      { class: "scale", "aria-hidden": "true" },
      [part("for", approving), part("undecided", pending), part("against", declining)],
      h("span", { class: "quorum", style: `right: calc(100% - ${share(quorum)})` }, "quorum"),
    ),
  );
}

/** @param {Seat} seat */
const stanceOf = ({ ballots }) =>
  ballots.length === 0 ? "silent" : ballots[ballots.length - 1].approve ? "approves" : "declines";

/**
 * @param {Ballot} ballot
 * @param {number} index
 * @param {Ballot[]} all
 */
function ballotLine({ approve, time, assurance, key, key_label, note: reason }, index, all) {
  const isReplaced = index < all.length - 1;
  return h(
    "li",
    { class: isReplaced && "replaced" },
    listed(
      [
        `${index > 0 ? "Re-cast: " : ""}${approve ? "yes" : "no"}`,
        at(time),
        assured(assurance),
        key && h("code", { title: key }, key_label),
        isReplaced && "replaced",
      ],
      " · ",
    ),
    reason && h("div", { class: "words" }, reason),
  );
}

/** @param {Seat} seat */
const seatRow = (seat) => [
  badge(stanceOf(seat)),
  [who(seat.voter), seat.is_person && muted(" (a person)")],
  figure(seat.weight),
  seat.is_required && "required",
  seat.ballots.length > 0
    ? h("ol", { class: "ballots" }, seat.ballots.map(ballotLine))
    : muted(
        "No ballot. ",
        seat.seen_at === undefined
          ? "The proposal is not known to have been seen."
          : ["Saw the proposal at ", at(seat.seen_at), "."],
      ),
];

/** @param {CouncilView} council */
function whoVoted({ seats }) {
  /** @type {(seats: Seat[]) => Child} */
  const names = (some) => listed(some.map(({ voter }) => named(voter.name)));
  const required = seats.filter((seat) => seat.is_required);
  /** @type {(stance: string, some: Seat[]) => Seat[]} */
  const those = (stance, some) => some.filter((seat) => stanceOf(seat) === stance);
  const [declining, missing] = [those("declines", required), those("silent", required)];
  const silent = those("silent", seats);
  const lacking = listed(
    [
      declining.length > 0 && ["declined by ", names(declining)],
      missing.length > 0 && ["missing from ", names(missing)],
    ],
    "; ",
  );
  return facts({
    "Required signoffs":
      required.length > 0 && (lacking.length > 0 ? lacking : ["all given: ", names(required)]),
    Silent: silent.length > 0 ? names(silent) : "nobody",
  });
}

/**
 * @param {CouncilView} council
 * @param {number} now
 */
export function councilDetails(council, now) {
  const { run_id, task_id, deadline } = council;
  const silence = council.silence_policy === "approve" ? "approves" : "abstains";
  return [
    facts({
      "Proposed by": [who(council.proposer), " ", assured(council.assurance)],
      Opened: at(council.opened_at),
      Deadline: deadline !== undefined && [ago(deadline, now), `; then silence ${silence}`],
      Settled: at(council.resolved_at),
      On: council.change,
      Change: council.change && changeLink(council.id),
      Starts: run_id && link(hrefOf("run", run_id, { task: task_id }), "a task"),
      Kind: council.is_review && "an agent's review, which approves nothing for people",
      Takes: council.requires_signatures && "only signed ballots",
    }),
    council.is_moot && note("What it was opened for has gone on without it, so no vote is needed."),
    overflowOf(council.subject),
    council.proposal && verbatim(council.proposal),
    scale(council),
    whoVoted(council),
    table(["Stance", "Voter", "Weight", "Signoff", "Ballots"], council.seats.map(seatRow)),
    council.content && contentSections(council.content, `meshledger diff ${shortId(council.id)}`),
  ];
}

/** @type {Show} */
export async function showCouncil(route, ask) {
  const { id } = route;
  /** @type {CouncilView & Moment} */
  const council = await ask("council", { id });
  if (council.change) council.content = (await ask("change", { id })).content;
  const content = [
    heading(trail(council.fleet, `council ${shortId(id)}`), council.subject, badge(council.status)),
    council.takes_passkeys && ballotLink(id),
    councilDetails(council, council.now),
    landingSection(council.landings),
    section(
      "Proof",
      proofButton(id, "Download the proof"),
      note(
        "It holds the proposal and every ballot, under a signed checkpoint. Anyone can check it ",
        "without the ledger: ",
        code("meshledger check-proof FILE --key KEY"),
        ", with what ",
        code("meshledger key"),
        " prints.",
        council.resolved_at === undefined && " No outcome is recorded yet, so it passes no gate.",
      ),
    ),
    council.ballot_form && ballotBar({ form: council.ballot_form, title: council.subject }, route),
  ];
  return { title: council.subject, events: council.events, content };
}
