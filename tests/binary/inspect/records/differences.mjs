// Where our findings may differ from the model's. Each entry is named after its row of the table in
// docs/reference/meshfleet.md. A finding is a line, `SEVERITY CHECK SUBJECT`.

import { modelFindings } from "./model.mjs";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value) => typeof value === "string";
const isNames = (value) => Array.isArray(value) && value.every(isText);
const isExact = (value) => typeof value === "number" && value < 2 ** 53;
const isWeight = (weight) => weight === null || Number.isFinite(weight);
const recordsOf = (ledger, table) => Object.values(ledger[table] ?? {});
const idOf = (table, record) => record?.[table === "ratifications" ? "message_id" : "id"];

const tables = ["fleets", "agents", "messages", "capabilities", "receipts", "ratifications"];

/** The fields that JavaScript would convert for a check, and what each should be. */
const types = {
  fleets: { created_at: Number.isFinite },
  agents: { runtime_attempts: isNames, requested_model: isText, runtime_model: isText },
  messages: {
    id: isText,
    timestamp: Number.isFinite,
    to_agent_id: isText,
    recipients: isNames,
    correlation_id: isText,
    payload: isText,
    fleet_id: isText,
  },
  receipts: { message_id: isText, agent_id: isText, action: isText, timestamp: Number.isFinite },
  ratifications: {
    message_id: isText,
    quorum: isExact,
    voters: isNames,
    required_signoffs: isNames,
    weights: (weights) => isObject(weights) && Object.values(weights).every(isWeight),
    deadline: Number.isFinite,
    resolved_at: Number.isFinite,
  },
};

const hasMistypedValue = (ledger) =>
  tables.some((table) =>
    recordsOf(ledger, table).some(
      (record) =>
        !isObject(record) ||
        Object.entries(types[table] ?? {}).some(([field, isRight]) =>
          (record[field] ?? null) === null
            ? table === "receipts" && field !== "timestamp"
            : !isRight(record[field]),
        ),
    ),
  );

function hasHugeTurn({ payload }) {
  try {
    return JSON.parse(payload).turn >= 2 ** 53;
  } catch {
    return false;
  }
}

const without = (pattern) => (lines) => lines.filter((line) => !pattern.test(line));

/**
 * Each may `mend` the ledger before the model sees it, or, `when` it applies, `blur` both sets of
 * findings. With `isCaught`, we must report an error all the same.
 */
export const differences = [
  {
    name: "A list that is missing",
    mend(ledger) {
      for (const agent of recordsOf(ledger, "agents").filter(isObject))
        if (agent.runtime_attempts === null) agent.runtime_attempts = [];
      for (const message of recordsOf(ledger, "messages").filter(isObject)) message.payload ??= "";
      for (const council of recordsOf(ledger, "ratifications").filter(isObject)) {
        council.voters ??= [];
        council.required_signoffs ??= [];
        council.weights ??= {};
      }
    },
  },
  {
    name: "An id such as `constructor`",
    mend(ledger) {
      for (const table of tables) ledger[table] = Object.assign(Object.create(null), ledger[table]);
    },
  },
  {
    name: "A `complete` agent whose result was not accepted",
    when: () => true,
    blur: (lines, { isModel }) =>
      lines.map((line) =>
        isModel ? line.replace(/^error(?= agent\.complete_with_non_ok)/, "warning") : line,
      ),
  },
  {
    name: "Fields of our own export",
    when: (ledger) => recordsOf(ledger, "fleets").some((fleet) => fleet?.name || fleet?.run_id),
    blur: without(/ fleet\.(crash_|sealed_|unreconciled_)/),
  },
  {
    name: "Fields of our own export",
    when: (ledger) => recordsOf(ledger, "agents").some((agent) => agent?.runtime === "claude-cli"),
    blur: without(/ agent\.requested_model_mismatch/),
  },
  {
    name: "A record without an id",
    when: (ledger) =>
      ["fleets", "agents", "messages", "ratifications"].some((table) =>
        recordsOf(ledger, table).some((record) => !isText(idOf(table, record))),
      ),
    blur: (lines) =>
      lines.map((line) => line.replace(/^(\S+ (fleet|agent|message|ratification)\.\S+) .*/s, "$1")),
  },
  {
    name: "A record without an id",
    when: (ledger) =>
      recordsOf(ledger, "messages").some(
        (each) => each?.correlation_id && !(isText(each.id) && each.id),
      ),
    blur: without(/ discussion\./),
  },
  {
    name: "Two messages with one id",
    when: (ledger) => {
      const ids = recordsOf(ledger, "messages").map((message) => message?.id);
      return new Set(ids.filter(isText)).size < ids.filter(isText).length;
    },
    blur: without(/ discussion\./),
    isCaught: true,
  },
  {
    name: "A whole number from 2^53 up",
    when: (ledger) => recordsOf(ledger, "messages").filter(isObject).some(hasHugeTurn),
    blur: without(/ discussion\./),
  },
  { name: "A value of the wrong type", when: hasMistypedValue, blur: () => [], isCaught: true },
];

export const unreadable = {
  name: "A file of another shape",
  when: (ledger) =>
    ![undefined, null, 0, 1, 2].includes(ledger.schema_version) ||
    [...tables, "inboxes"].some((table) => !isObject(ledger[table] ?? {})) ||
    !recordsOf(ledger, "inboxes").every(isNames),
};

const linesOf = (findings) =>
  findings.map(({ severity, check, subject }) => `${severity} ${check} ${subject}`);

function modelLines(ledger, now) {
  try {
    return linesOf(modelFindings(ledger, now));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return [`error TypeError ${error.message}`];
  }
}

/**
 * Compares the model's findings in an export with ours, allowing for one listed difference after
 * another until they agree. `needed` names the last that was allowed for.
 */
export function compare(text, findings, now) {
  const ledger = JSON.parse(text);
  const isCaught = findings.some(({ severity }) => severity === "error");
  const blurs = [];
  const sides = () =>
    [modelLines(ledger, now), linesOf(findings)].map((lines, side) =>
      blurs.reduce((rest, blur) => blur(rest, { isModel: side === 0 }), lines).sort(),
    );
  let [model, ours] = sides();
  let needed;
  for (const difference of differences) {
    if (model.join("\n") === ours.join("\n")) break;
    difference.mend?.(ledger);
    if (difference.when?.(ledger) && (isCaught || !difference.isCaught))
      blurs.push(difference.blur);
    [model, ours] = sides();
    needed = difference.name;
  }
  return { model, ours, needed };
}
