// The model's `discussion.` checks.

const version = "discussion/v1";
const endings = ["completed", "failed", "deadman"];

const isWord = (text) => typeof text === "string" && text !== "";
const isWithin = (number, low, high) => Number.isInteger(number) && low <= number && number <= high;
const distinct = (items, field) => new Set(items.map((item) => item[field]));

function parsed(text) {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

function isPolicy(policy) {
  const { participants: pair, max_turns, turn_timeout_ms, conversation_deadline } = Object(policy);
  return (
    Array.isArray(pair) &&
    pair.length === 2 &&
    pair.every(isWord) &&
    pair[0] !== pair[1] &&
    isWithin(max_turns, 2, 32) &&
    isWithin(turn_timeout_ms, 1000, 300000) &&
    Number.isFinite(conversation_deadline)
  );
}

function envelopeOf({ payload }) {
  const it = parsed(payload);
  const isWhole =
    [it.$meshfleet, it.discussion_id, it.attempt_id].every(isWord) &&
    isWithin(it.turn, 1, Infinity) &&
    (it.reply_to === null || isWord(it.reply_to)) &&
    ["question", "result"].includes(it.kind) &&
    typeof it.body === "string" &&
    typeof it.close === "boolean" &&
    (!("policy" in it) || isPolicy(it.policy));
  return isWhole ? it : undefined;
}

/** What the action of a discussion's receipt says. A root's `turn.sent` has the state `sent`. */
function stepOf({ action }) {
  const form =
    /^discussion\.(?:wake\.(reserved|started|completed|failed|deadman)|turn\.sent)\.v1:(\d+):([^:]+)$/;
  const [, state = "sent", digits, attempt] = form.exec(action) ?? [];
  const turn = Number(digits);
  return isWithin(turn, 1, 2 ** 53 - 1) ? { state, turn, attempt } : undefined;
}

class Discussion {
  isInvalid = false;
  /** The ids of messages that need no `unreachable_envelope`. */
  explained = new Set();
  counted = new Set();

  constructor(ledger, id, on) {
    Object.assign(this, { ledger, id, on });
    this.messages = Object.values(ledger.messages).filter((each) => each.correlation_id === id);
  }

  /** A finding is about the discussion if it names no message. */
  report(severity, check, isFound, message) {
    if (isFound && message) this.explained.add(message);
    return this.on(message ?? this.id)[severity](check, isFound);
  }

  warn(...finding) {
    return this.report("warning", ...finding);
  }

  invalidate(check, isFound, message) {
    this.isInvalid ||= isFound;
    return this.report("error", check, isFound, message);
  }

  check() {
    const isReal = this.messages.some((each) => envelopeOf(each)?.$meshfleet === version);
    if (this.warn("unparseable_candidate", !isReal)) return;

    this.letters = this.readLetters();
    this.root = this.findRoot();
    if (this.root) {
      this.eligible = this.letters.filter((each) => each !== this.root && this.isEligible(each));
      this.attempts = this.readAttempts();
      const heads = this.walk();
      for (const { id } of this.letters)
        this.warn("unreachable_envelope", id !== this.root.id && !this.explained.has(id), id);
      this.checkTurns(heads);
      this.checkReservations();
    }
    const running = [...this.counted].filter(({ state }) => !endings.includes(state));
    this.report("error", "derive_invalid", this.isInvalid || running.length > 1);
  }

  /** The messages whose envelopes hold. Of two with one id, the later takes the other's place. */
  readLetters() {
    const letters = new Map();
    for (const message of this.messages) {
      const { id, payload, to_agent_id } = message;
      const envelope = envelopeOf(message);
      const isBroadcast = to_agent_id === "*" || "recipients" in message;
      const isDropped =
        this.warn("invalid_envelope", !envelope, id) ||
        this.warn("payload_too_large", Buffer.byteLength(payload) > 65536, id) ||
        this.warn("invalid_version", envelope.$meshfleet !== version, id) ||
        this.report("error", "broadcast_forbidden", isBroadcast, id) ||
        this.warn("correlation_mismatch", envelope.discussion_id !== this.id, id) ||
        this.invalidate("child_policy_forbidden", envelope.turn > 1 && "policy" in envelope, id);
      if (isDropped) continue;
      const isOpening = envelope.turn === 1 && envelope.reply_to === null;
      letters.set(id, {
        ...message,
        from: message.from_agent_id,
        to: to_agent_id,
        envelope,
        isOpening,
      });
    }
    return [...letters.values()];
  }

  findRoot() {
    const roots = this.letters.filter(({ id, type, from, to, isOpening, envelope }) => {
      const [asker, peer] = envelope.policy?.participants ?? [];
      return (
        isOpening &&
        !this.warn("root_not_question", type !== "question" || envelope.kind !== type, id) &&
        !this.warn("root_missing_policy", !envelope.policy, id) &&
        !this.warn("root_participant_mismatch", from !== asker || to !== peer, id)
      );
    });
    this.invalidate("no_valid_root", roots.length === 0);
    for (const { id } of roots.slice(1)) this.invalidate("duplicate_root", true, id);
    if (roots.length !== 1) return undefined;
    this.warn("root_close_forbidden", roots[0].envelope.close, roots[0].id);
    return roots[0];
  }

  isEligible({ id, fleet_id, type, from, to, isOpening, envelope }) {
    const isBetweenThem = [this.root.from, this.root.to].every((name) => [from, to].includes(name));
    const faults = [
      this.invalidate("wrong_fleet", fleet_id !== this.root.fleet_id, id),
      this.invalidate("participant_violation", !isBetweenThem, id),
      this.invalidate("kind_type_mismatch", !isOpening && type !== envelope.kind, id),
    ];
    return !isOpening && !faults.includes(true);
  }

  /** A wake receipt with a good note, as a list of one or none. */
  readWake(receipt) {
    const { message_id: head, agent_id: agent, timestamp } = receipt;
    if (!distinct(this.messages, "id").has(head)) return [];
    if (!receipt.action.startsWith("discussion.")) return [];
    const step = stepOf(receipt);
    if (!step || step.state === "sent") {
      const isRoots = step?.turn === 1 && step.attempt === this.root.envelope.attempt_id;
      this.warn("unmatched_receipt", !isRoots, head);
      return [];
    }
    const note = parsed(receipt.note);
    const { deadline, reply_message_id: reply } = note;
    const isGood =
      note.discussion_id === this.id &&
      note.head_message_id === head &&
      Number.isFinite(deadline) &&
      (isWord(reply) || (reply === undefined && step.state !== "completed"));
    if (this.warn("malformed_receipt_note", !isGood, head)) return [];
    return [{ ...step, head, agent, timestamp, deadline, reply }];
  }

  readAttempts() {
    const wakes = Object.values(this.ledger.receipts).flatMap((receipt) => this.readWake(receipt));
    return [...distinct(wakes, "attempt")].flatMap((attempt) =>
      this.readAttempt(wakes.filter((wake) => wake.attempt === attempt)),
    );
  }

  readAttempt(wakes) {
    const { head, agent, turn, deadline } = wakes[0];
    const { conversation_deadline, max_turns } = this.root.envelope.policy;
    const ends = wakes.filter(({ state }) => endings.includes(state));
    const completions = ends.filter(({ state }) => state === "completed");
    const isTorn =
      ["head", "turn", "agent", "deadline"].some((field) => distinct(wakes, field).size > 1) ||
      distinct(ends, "state").size > 1 ||
      distinct(completions, "reply").size > 1;
    const letter = [this.root, ...this.eligible].find(({ id }) => id === head);
    if (
      this.warn("attempt_missing_reservation", !distinct(wakes, "state").has("reserved"), head) ||
      this.invalidate("attempt_identity_conflict", isTorn, head) ||
      this.warn("receipt_on_invalid_head", !letter, head) ||
      this.warn("unauthorized_attempt_agent", agent !== letter.to, head)
    )
      return [];

    const limit = Math.min(deadline, conversation_deadline);
    const [end] = ends.filter(
      ({ state, timestamp }) =>
        !this.warn("late_completion", state === "completed" && !(timestamp <= limit), head),
    );
    const isOverBudget = this.warn("attempt_beyond_budget", turn > max_turns, head);
    return [{ ...(end ?? wakes.find(({ state }) => state === "reserved")), isOverBudget }];
  }

  /** The attempts on a head from the next turn on, up to a gap or the first that did not fail. */
  attemptsAfter({ id, envelope }) {
    const run = [];
    do {
      const turn = envelope.turn + run.length + 1;
      const next = this.attempts.find((each) => each.head === id && each.turn === turn);
      if (!next || next.isOverBudget) break;
      run.push(next);
    } while (run.at(-1).state === "failed");
    return run;
  }

  /** The replies to a head that a completed attempt stands for. */
  repliesTo(head) {
    return this.eligible.flatMap((letter) => {
      const { id, from, to, envelope } = letter;
      if (envelope.reply_to !== head.id) return [];
      if (this.invalidate("invalid_sender", from !== head.to || to !== head.from, id)) return [];
      const attempt = this.attempts.find(
        (each) =>
          each.attempt === envelope.attempt_id &&
          each.state === "completed" &&
          each.head === head.id &&
          each.turn === envelope.turn &&
          each.reply === id,
      );
      if (this.warn("unauthorized_reply", !attempt, id)) return [];
      this.explained.add(id);
      return { letter, attempt };
    });
  }

  /** Counts the attempts on a head, and gives the next head if there is one. */
  advance(head) {
    const count = (attempts) => attempts.forEach((attempt) => this.counted.add(attempt));
    const replies = this.repliesTo(head);
    if (replies.length === 0) count(this.attemptsAfter(head));
    for (const { letter } of replies) this.invalidate("fork", replies.length > 1, letter.id);
    if (replies.length !== 1 || replies[0].attempt.isOverBudget) return undefined;

    const [{ letter, attempt }] = replies;
    const skipped = this.attemptsAfter(head).filter(({ turn }) => turn < attempt.turn);
    if (skipped.at(-1)?.state === "deadman") return count(skipped);
    const failures = skipped.filter(({ state }) => state === "failed");
    attempt.isJump = head.envelope.turn + failures.length + 1 !== attempt.turn;
    if (this.invalidate("ordinal_discontinuity", attempt.isJump, head.id)) return undefined;
    count([...failures, attempt]);
    return letter;
  }

  /** The ids of the heads that were reached. */
  walk() {
    const heads = [];
    for (let head = this.root; head;) {
      heads.push(head.id);
      head = head !== this.root && head.envelope.close ? undefined : this.advance(head);
    }
    return heads;
  }

  checkTurns(heads) {
    const allowed = this.attempts.filter(({ isOverBudget }) => !isOverBudget);
    for (const each of allowed)
      this.warn("receipt_on_invalid_head", !this.counted.has(each) && !each.isJump, each.head);
    const reached = allowed.filter(({ head }) => heads.includes(head));
    for (const { turn, head } of reached)
      this.invalidate("duplicate_turn", reached.filter((each) => each.turn === turn)[1], head);
    const turns = [...distinct(reached, "turn")];
    const isStray = (turn) => !isWithin(turn, 2, turns.length + 1);
    this.invalidate("ordinal_discontinuity", turns.some(isStray));
  }

  /** Reads the reservations again, by the key of their message, and believes their notes. */
  checkReservations() {
    const { messages, receipts } = this.ledger;
    const claimedHeads = new Map();
    for (const receipt of Object.values(receipts)) {
      const step = messages[receipt.message_id]?.correlation_id === this.id && stepOf(receipt);
      if (step?.state !== "reserved") continue;
      const { head_message_id: head } = parsed(receipt.note);
      claimedHeads.set(
        step.attempt,
        typeof head === "string" ? head : claimedHeads.get(step.attempt),
      );
    }
    if (this.root.id !== "") {
      this.warn("budget_turns_mismatch", this.counted.size < claimedHeads.size);
      this.report("error", "budget_turns_mismatch", this.counted.size > claimedHeads.size);
    }
    for (const { state, attempt, reply } of this.counted) {
      if (state !== "completed") continue;
      const envelope = envelopeOf(messages[reply] || {});
      const agrees =
        envelope?.discussion_id === this.id &&
        envelope.attempt_id === attempt &&
        [undefined, envelope.reply_to].includes(claimedHeads.get(attempt));
      this.report("error", "reply_target_mismatch", !agrees, reply);
    }
  }
}

export function checkDiscussions(ledger, on) {
  const isMarked = (message) => message.correlation_id && message.payload.includes(`"${version}"`);
  for (const id of distinct(Object.values(ledger.messages).filter(isMarked), "correlation_id"))
    new Discussion(ledger, id, on).check();
}
