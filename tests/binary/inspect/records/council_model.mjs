// The model's `ratification.` checks.

const isWithin = (number, low, high) => Number.isInteger(number) && low <= number && number <= high;

function weigh({ weights }, voters) {
  const isListed = (voter) => weights !== undefined && Object.hasOwn(weights, voter);
  return voters.reduce((sum, voter) => sum + (isListed(voter) ? weights[voter] : 1), 0);
}

/** Every receipt on the proposal that is meant as a vote. `seq` is NaN if it is malformed. */
function ballotsOn({ receipts }, id) {
  return Object.values(receipts).flatMap(({ message_id, agent_id, action, timestamp }) => {
    const [, side, digits] = /^r-(ack|decline)(?::(.*))?$/s.exec(action) ?? [];
    if (message_id !== id || !side) return [];
    const isBare = digits === undefined;
    const isWellFormed = isBare || (/^(0|[1-9]\d*)$/.test(digits) && digits < 2 ** 53);
    const seq = isWellFormed ? Number(digits ?? 0) : NaN;
    return { voter: agent_id, isYes: side === "ack", seq, isBare, timestamp };
  });
}

function checkTerms(council, { error }) {
  const { message_id: id, quorum, voters } = council;
  error("invalid_quorum", !isWithin(quorum, 1, Infinity));
  for (const [name, weight] of Object.entries(council.weights ?? {})) {
    error("weight_for_non_voter", !voters.includes(name), `${id}:${name}`);
    error("invalid_weight", !isWithin(weight, 1, 1e6), `${id}:${name}`);
  }
  const distinct = [...new Set(voters)];
  error("total_weight_exceeded", weigh(council, distinct) > 1e7);
  error("quorum_exceeds_voters", quorum > weigh(council, distinct));
  error("duplicate_voters", distinct.length !== voters.length);
}

function checkVoter(votes, subject, { error, warning }) {
  const seqs = new Set(votes.map((vote) => vote.seq));
  const isSplit = (some) => new Set(some.map((vote) => vote.isYes)).size === 2;
  for (const seq of seqs) {
    const same = votes.filter((vote) => vote.seq === seq);
    const isOldPair = same.length === 2 && isSplit(same) && same.every((vote) => vote.isBare);
    error("duplicate_vote_seq", same.length > 1 && !isOldPair, subject);
  }
  error("vote_seq_gap", Math.max(...seqs) >= seqs.size, subject);
  warning("vote_recast", isSplit(votes), subject);
}

function recount(council, votes, time) {
  const { voters, quorum, required_signoffs: signoffs } = council;
  const later = (one, other) => {
    const order = ["seq", "timestamp"].find((field) => one[field] !== other[field]);
    return (order ? other[order] > one[order] : !other.isYes) ? other : one;
  };
  const answerOf = (voter) => {
    const cast = votes.filter((vote) => vote.voter === voter && vote.timestamp <= time);
    return cast.length > 0 ? cast.reduce(later).isYes : undefined;
  };
  const [yes, silent] = [true, undefined].map((answer) =>
    weigh(
      council,
      voters.filter((voter) => answerOf(voter) === answer),
    ),
  );
  const isOver = time >= council.deadline;
  const support = isOver && council.silence_policy === "approve" ? yes + silent : yes;
  if (signoffs.map(answerOf).includes(false) || !(yes + silent >= quorum)) return "rejected";
  if (signoffs.every(answerOf) && support >= quorum) return "ratified";
  return isOver ? "expired" : "open";
}

export function checkCouncil(ledger, key, council, report) {
  const { error, warning } = report;
  const { message_id: id, fleet_id, voters, status } = council;
  const proposal = ledger.messages[id];
  error("key_mismatch", typeof id === "string" && id && id !== key, key);
  const isElsewhere =
    proposal && ledger.fleets[proposal.fleet_id] && proposal.fleet_id !== fleet_id;
  if (!error("empty_fleet_id", ledger.isBlank(fleet_id)))
    if (!warning("orphan_fleet", !ledger.fleets[fleet_id])) warning("fleet_mismatch", isElsewhere);
  checkTerms(council, report);
  if (error("orphan_proposal", !proposal)) return;

  council.required_signoffs.forEach((name) => error("signoff_not_voter", !voters.includes(name)));
  const votes = ballotsOn(ledger, id).filter(
    ({ voter, seq }) =>
      !error("malformed_vote_action", Number.isNaN(seq), `${id}:${voter}`) &&
      !warning("vote_from_non_voter", !voters.includes(voter), `${id}:${voter}`),
  );
  for (const voter of new Set(votes.map((vote) => vote.voter))) {
    const own = votes.filter((vote) => vote.voter === voter);
    checkVoter(own, `${id}:${voter}`, report);
  }
  const time = council.resolved_at ?? ledger.now;
  warning("status_mismatch", status !== "open" && status !== recount(council, votes, time));
}
