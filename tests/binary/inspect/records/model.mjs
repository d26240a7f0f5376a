// A model of MeshFleet's record checks. It is not MeshFleet, and shares no code with it or with ours.
// Fields are used as they come, so a missing or mistyped one does what JavaScript makes of it, as
// it does there. Where MeshFleet would end with a TypeError, so does this.

import { checkCouncil } from "./council_model.mjs";
import { checkDiscussions } from "./discussion_model.mjs";

const { entries, values } = Object;
const { isFinite } = Number;

const tables = "fleets agents messages inboxes capabilities receipts ratifications".split(" ");

const isBlank = (text) => typeof text !== "string" || !text.trim();
const isUsable = (id) => !isBlank(id) && !["undefined", "null"].includes(id.trim());
const isLive = (agent) => !["complete", "failed", "interrupted"].includes(agent.status);
const isListOf = (list, isItem) => Array.isArray(list) && list.every(isItem);
const isWord = (text) => typeof text === "string" && text !== "";
const recipientsOf = (message) => message.recipients ?? [message.to_agent_id];

function isSameModel(...names) {
  if (!names.every(Boolean)) return false;
  const [one, other] = names.map((name) => name.toLowerCase());
  const bare = (name) => name.replace(/^[^/]+\/(?=.)/s, "");
  return one === other || bare(one) === other || one === bare(other);
}

function load(document) {
  const ledger = {};
  for (const table of tables) ledger[table] = document[table] || {};
  if (typeof document.schema_version === "number" && document.schema_version >= 2) return ledger;

  ledger.receipts = { ...ledger.receipts };
  for (const { id, to_agent_id, timestamp, acknowledged } of values(ledger.messages)) {
    const ack = { message_id: id, agent_id: to_agent_id, action: "ack", timestamp };
    if (acknowledged) ledger.receipts[`${id}:${to_agent_id}:ack`] ||= ack;
  }
  return ledger;
}

/** Makes a reporter for each record, whose functions return the condition that they are given. */
function reporters(findings) {
  return (table, usualSubject) => {
    const report = (severity) => (check, isFound, subject) => {
      if (isFound)
        findings.push({ severity, check: `${table}.${check}`, subject: subject ?? usualSubject });
      return isFound;
    };
    return { error: report("error"), warning: report("warning") };
  };
}

function checkFleet({ agents }, key, fleet, { error, warning }) {
  const { id, status } = fleet;
  error("key_mismatch", isWord(id) && id !== key, key);
  error("invalid_timestamp", !isFinite(fleet.created_at));
  const members = values(agents).filter((agent) => agent.fleet_id === id);
  if (members.length === 0) return;

  const those = (wanted) => members.filter((agent) => agent.status === wanted);
  const crashed = those("interrupted").some((agent) => agent.stopped_reason === "server_crash");
  const blamesCrash = status === "abandoned" && "stopped_reason" in fleet;
  error("crash_provenance_unsupported", blamesCrash && !crashed);
  if (members.some(isLive)) {
    error("sealed_with_live_agents", status === "complete" || status === "failed");
    return;
  }
  const failed = those("failed").length > 0;
  error("sealed_lattice_mismatch", status === "complete" && (failed || those("interrupted")[0]));
  warning("sealed_lattice_mismatch", status === "failed" && !failed);
  warning("unreconciled_status", status === "running" || status === "pending");
}

function checkAgent({ fleets }, key, agent, report) {
  const { error, warning } = report;
  error("key_mismatch", isWord(agent.id) && agent.id !== key, key);
  const [start, end] = ["started_at", "completed_at"].map((time) =>
    error("invalid_timestamp", time in agent && !isFinite(agent[time])) ? NaN : agent[time],
  );
  if (error("empty_fleet_id", isBlank(agent.fleet_id))) return;

  const fleet = fleets[agent.fleet_id];
  if (!warning("orphan_fleet", !fleet))
    for (const time of [start, end]) error("tampered_timestamp", time < fleet.created_at);
  error("tampered_timestamp", end < start);

  error("completed_while_live", isLive(agent) && "completed_at" in agent);
  for (const field of ["stopped_reason", "result_contract", "result_artifacts"])
    error(`${field}_while_live`, isLive(agent) && field in agent);
  if ("runtime_attempts" in agent) {
    const repeats = (runtime, at, all) => at > 0 && runtime === all[at - 1];
    error("runtime_attempt_duplicated", agent.runtime_attempts.some(repeats));
  }
  checkResult(agent, report);
  if (agent.status === "complete" && "requested_model" in agent) checkModel(agent, report);
}

function checkResult(agent, { error }) {
  const { result_artifacts: artifacts, result_contract: contract } = agent;
  // No revision that was read has both kinds of check, and the published corpus wants one finding.
  if (artifacts === undefined) {
    const isBanked = agent.status === "complete" && contract !== undefined;
    error("complete_with_non_ok_contract", isBanked && contract !== "ok");
  } else {
    error("result_artifacts_invalid", !isListOf(artifacts, isWord) || artifacts.length === 0);
    error("result_artifacts_without_ok", contract !== "ok");
  }
}

function checkModel({ requested_model, runtime_model, diagnostics }, { error, warning }) {
  const admits = (note) => note?.code === "MODEL_UNVERIFIED" && note.severity === "warning";
  if (runtime_model !== undefined)
    error("requested_model_mismatch", !isSameModel(requested_model, runtime_model));
  else if (Array.isArray(diagnostics) && diagnostics.some(admits))
    warning("requested_model_unverified", true);
  else error("requested_model_unobserved", true);
}

function checkCapability({ agents, fleets }, key, capability, { error, warning }) {
  const { agent_id, fleet_id, role, skills } = capability ?? {};
  const owner = [agent_id, key].find(isUsable);
  if (error("missing_agent_id", !owner)) return;
  warning("key_mismatch", !isUsable(agent_id));
  const hasSkills = isListOf(skills, (skill) => typeof skill === "string");
  if (error("unroutable", isBlank(role) || !hasSkills)) return;
  warning("key_mismatch", owner !== key);
  if (warning("unknown_agent", !agents[owner], owner)) return;
  if (error("empty_fleet_id", isBlank(fleet_id))) return;
  if (warning("orphan_fleet", !fleets[fleet_id])) return;
  warning("fleet_mismatch", agents[owner].fleet_id !== fleet_id);
}

/** Whether the receipt is an ack that counts. */
function checkReceipt({ agents, messages }, key, receipt, { error, warning }) {
  const { message_id, agent_id, action, timestamp } = receipt;
  const message = messages[message_id];
  const isUntimed = (other) => other.id === message.id && !isFinite(other.timestamp);
  if (
    error("missing_agent_id", !isUsable(agent_id)) ||
    error("missing_action", isBlank(action)) ||
    error("key_mismatch", key !== `${message_id}:${agent_id}:${action}`) ||
    error("orphan_message", !message) ||
    values(messages).some(isUntimed)
  )
    return false;

  const isNamed = agent_id !== "*";
  warning("unknown_agent", isNamed && !agents[agent_id]);
  const isAck = action === "ack";
  const isForeign = isAck && isNamed && !recipientsOf(message).includes(agent_id);
  error("non_recipient_ack", isForeign);
  if (error("invalid_timestamp", !isFinite(timestamp))) return false;
  return !error("before_message", timestamp < message.timestamp) && isAck && !isForeign;
}

function checkMessage({ agents, fleets, acks }, key, message, { error, warning }) {
  const { id, acknowledged } = message;
  error("key_mismatch", isWord(id) && id !== key, key);
  error("invalid_timestamp", !isFinite(message.timestamp));
  if (error("empty_fleet_id", isBlank(message.fleet_id))) return;

  const fleet = fleets[message.fleet_id];
  const recipients = recipientsOf(message);
  if (!warning("orphan_fleet", !fleet)) {
    error("tampered_timestamp", message.timestamp < fleet.created_at);
    const isStranger = (name) => isWord(name) && name !== "*" && !agents[name];
    warning("unknown_recipient", recipients.some(isStranger));
  }
  if (error("vacuous_ack", acknowledged && recipients.length === 0)) return;
  const isAcked = recipients.every((name) => acks.has(`${id}:${name}:ack`));
  error("ack_flag_mismatch", acknowledged && !isAcked);
  warning("ack_flag_mismatch", !acknowledged && isAcked);
}

function checkInbox({ agents, messages, acks }, owner, queue, { error, warning }) {
  warning("unknown_agent", queue?.length && !agents[owner]);
  for (const id of queue) {
    const entry = `${owner}:${id}`;
    if (error("dangling_message", !messages[id], entry)) continue;
    error("acked_still_queued", acks.has(`${id}:${owner}:ack`), entry);
    const recipients = recipientsOf(messages[id]);
    const isForAll = recipients.length === 1 && recipients[0] === "*";
    error("non_recipient", !isForAll && !recipients.includes(owner), entry);
  }
}

/** The severity, check and subject of each finding in an export. */
export function modelFindings(document, now) {
  const findings = [];
  const on = reporters(findings);
  const ledger = { ...load(document), now, acks: new Set(), isBlank };

  for (const [key, fleet] of entries(ledger.fleets))
    checkFleet(ledger, key, fleet, on("fleet", fleet.id));
  for (const [key, agent] of entries(ledger.agents))
    checkAgent(ledger, key, Object(agent), on("agent", agent.id));
  for (const [key, capability] of entries(ledger.capabilities))
    checkCapability(ledger, key, capability, on("capability", key));
  for (const [key, receipt] of entries(ledger.receipts))
    if (checkReceipt(ledger, key, receipt, on("receipt", key))) ledger.acks.add(key);
  for (const [key, message] of entries(ledger.messages))
    checkMessage(ledger, key, message, on("message", message.id));
  for (const [owner, queue] of entries(ledger.inboxes))
    checkInbox(ledger, owner, queue, on("inbox", owner));
  for (const [key, council] of entries(ledger.ratifications))
    checkCouncil(ledger, key, council, on("ratification", council.message_id));
  checkDiscussions(ledger, (subject) => on("discussion", subject));
  return findings;
}
