// Falsifies `corpus/records.json` at random.

import { readSource, seeded } from "../../support/home.mjs";

const baseline = readSource("corpus/records.json");

const agents = ["lead", "builder", "tester", "planner", "scout"];
const messages = ["handoff", "notice", "motion", "tip", "ask", "answer", "reply3"];
const oddNames = ["", " ", "*", "ghost", "undefined", "null", "constructor", "a:b", "\ufeff"];
const oddValues = [null, true, false, 0, 1, -1, 2.5, 1e300, "", "3", "x", [], ["x"], {}];
const states = ["reserved", "started", "completed", "failed", "deadman"];
const actions = [
  ...["ack", "seen", "r-ack", "r-decline", "r-ack:0", "r-decline:1", "r-ack:1", "r-ack:2"],
  ...["r-ack:01", "r-decline:", `r-ack:${2 ** 53}`, "discussion.turn.sent.v1:01:t1", "discussion."],
  ...["2:t2", "02:t2", "3:t2", "2:t3", `${2 ** 53}:t3`].flatMap((attempt) =>
    states.map((state) => `discussion.wake.${state}.v1:${attempt}`),
  ),
];
const times = [-1, 0, 150, 3100, 3500, 6000, 20150, 35000, 90000, 90001, 150001].map(
  (offset) => 1790000000000 + offset,
);

/** What a field may plausibly hold, by the first pattern that its name matches. */
const plausible = [
  [/^status$/, "pending running complete failed interrupted abandoned".split(" ")],
  [/^(fleet_id|id)$/, ["build", "survey", ...oddNames]],
  [/(message_id|reply_to|inboxes)$/, [...messages, ...oddNames]],
  [/(agent_id|recipients|voters|signoffs|participants)$/, [...agents, ...agents, ...oddNames]],
  [/(_at|timestamp|deadline)$/, times],
  [/^(turn|max_turns|quorum|schema_version)$/, [0, 1, 2, 3, 4, 5, 33, 2 ** 53]],
  [/^weights$/, [0, 1, 3, 1e6, 1e6 + 1, 1e7]],
  [/^action$/, actions],
  [/^(type|kind)$/, ["question", "result", "alert"]],
  [/^(close|acknowledged)$/, [true, false]],
  [/_model$/, ["large", "other/large", "a/vendor/large", "/large", "vendor/", "small", ""]],
  [/^(attempt_id|discussion_id|correlation_id)$/, ["t1", "t2", "t3", "talk", ""]],
  [/^body$/, ["", "x".repeat(65536)]],
  [/./, ["ok", "refused", "approve", "opencode", "server_crash", "discussion/v2", "", " "]],
];

/** Fields that the baseline's records have seldom or never. */
const optional = {
  fleets: [{ stopped_reason: "server_crash", status: "abandoned" }, { name: "n" }, { run_id: "r" }],
  agents: [
    { stopped_reason: "server_crash", status: "interrupted" },
    { completed_at: times.at(-1), status: "complete" },
    { result_contract: "refused" },
    { result_artifacts: ["notes.md"] },
    { requested_model: "large" },
    { requested_model: "Ä", runtime_model: "ä" },
    { requested_model: "opus", runtime_model: "claude-opus-4", runtime: "claude-cli" },
    ...["warning", "info"].map((severity) => ({
      requested_model: "large",
      diagnostics: [{ severity, code: "MODEL_UNVERIFIED" }],
    })),
  ],
  messages: [
    { recipients: [] },
    { correlation_id: "talk" },
    { correlation_id: "other", payload: '"discussion/v1"' },
  ],
  ratifications: [
    ...["open", "rejected", "expired"].map((status) => ({ status })),
    { silence_policy: "approve", resolved_at: times.at(-1) },
    { weights: { lead: 2 } },
  ],
};

const isObject = (value) => typeof value === "object" && value !== null;

/** Every place in a tree. A list's items, inboxes and weights go by the name of what holds them. */
function placesIn(parent, path = []) {
  return Object.entries(parent).flatMap(([key, value]) => {
    const isItem = Array.isArray(parent) || path.at(-1) === "weights";
    const field = path[0] === "inboxes" ? "inboxes" : isItem ? path.at(-1) : key;
    const place = { parent, key, value, field, path: [...path, key] };
    return [place, ...(isObject(value) ? placesIn(value, place.path) : [])];
  });
}

class Mutant {
  ledger = JSON.parse(baseline);

  constructor(below) {
    this.pick = (choices) => structuredClone(choices[below(choices.length)]);
    this.place = (isWanted = () => true) => {
      const places = placesIn(this.ledger).filter(
        (place) => place.path[0] !== "templates" && isWanted(place),
      );
      return places[below(places.length)] ?? { parent: {}, path: [], value: [] };
    };
  }

  valueFor(field) {
    return this.pick(plausible.find(([names]) => names.test(field))[1]);
  }

  record(table) {
    const isRecord = ({ path, value }) => path.length === 2 && isObject(value);
    return this.place((place) => isRecord(place) && (!table || place.path[0] === table));
  }

  /** Files a record under `key`, unless an earlier edit took its table. */
  file(table, key, record) {
    if (isObject(this.ledger[table])) this.ledger[table][key] = record;
  }

  fileReceipt(receipt) {
    this.file("receipts", `${receipt.message_id}:${receipt.agent_id}:${receipt.action}`, receipt);
  }

  set() {
    const { parent, key, field } = this.place(({ value }) => !isObject(value));
    parent[key] = this.valueFor(field);
  }

  delete() {
    const { parent, key } = this.place();
    if (Array.isArray(parent)) parent.splice(key, 1);
    else delete parent[key];
  }

  push() {
    const { value, field } = this.place((place) => Array.isArray(place.value));
    value.push(this.valueFor(field));
  }

  retype() {
    const { parent, key, value } = this.place();
    parent[key] = this.pick([...oddValues, null, null, String(value), [value]]);
  }

  extend() {
    const table = this.pick(Object.keys(optional));
    Object.assign(this.record(table).value, this.pick(optional[table]));
  }

  /** Moves or copies a record to another key. */
  rekey() {
    const { parent, key, value } = this.record();
    if (this.pick([true, false])) delete parent[key];
    parent[this.pick([...oddNames, ...agents, ...messages])] = structuredClone(value);
  }

  swapIds() {
    const { path, value: one } = this.record(this.pick(["fleets", "agents", "messages"]));
    const other = this.record(path[0]).value;
    [one.id, other.id] = [other.id, one.id];
  }

  /** Adds a changed copy of a receipt, under the right key. */
  copyReceipt() {
    const field = this.pick(["action", "action", "agent_id", "message_id"]);
    const receipt = structuredClone(this.record("receipts").value);
    this.fileReceipt({ ...receipt, [field]: this.valueFor(field) });
  }

  /** Adds an attempt at a turn to the discussion, and the reply if it completes. */
  addTurn() {
    const [head, from, to] = this.pick([
      ["ask", "scout", "planner"],
      ["answer", "planner", "scout"],
      ["answer", "planner", "scout"],
      ["reply3", "scout", "planner"],
    ]);
    const turn = this.pick([2, 3, 3, 3, 4, 4, 5]);
    const [id, attempt_id] = [`reply${turn}`, this.pick([`t${turn}`, `u${turn}`])];
    const ending = this.pick([...states, "completed", "failed"]);
    const note = { discussion_id: "talk", head_message_id: head, deadline: times.at(-2) };
    const timestamp = times.at(-3);
    for (const state of ["reserved", ending]) {
      const action = `discussion.wake.${state}.v1:${turn}:${attempt_id}`;
      const full = state === "completed" ? { ...note, reply_message_id: id } : { ...note };
      this.fileReceipt({ message_id: head, agent_id: from, action, timestamp, note: full });
    }
    if (ending !== "completed") return;
    const { answer } = JSON.parse(baseline).messages;
    Object.assign(answer.payload, { turn, attempt_id, reply_to: head });
    this.file("messages", id, { ...answer, id, from_agent_id: from, to_agent_id: to, timestamp });
  }
}

const edits = "set set set delete push retype extend rekey swapIds copyReceipt addTurn".split(" ");

/** Gives the text of one export after another, each with one to three edits. */
export function mutantsFrom(seed) {
  const below = seeded(seed);
  const asText = (key, value) =>
    ["payload", "note"].includes(key) && isObject(value) ? JSON.stringify(value) : value;
  return () => {
    const mutant = new Mutant(below);
    for (let left = below(3); left >= 0; --left) mutant[mutant.pick(edits)]();
    return JSON.stringify(mutant.ledger, asText);
  };
}
