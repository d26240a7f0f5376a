#include "inspect/views/event_views.hpp"

#include <array>

#include "inspect/views/runs/log_lines.hpp"
#include "mesh/councils/vote_action.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/letters/rules.hpp"
#include "mesh/work_receipts/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger::inspect {
namespace {

namespace keys = mesh::keys;

struct LogEntryBuilder {
  const mesh::History& history;
  const Event& whole;

  JsonObject about(const AgentId& agent, std::initializer_list<JsonField> more = {}) const {
    return object_of(
        more, object_of({{"fleet_id", mesh::fleet_of(history, agent)}, {"agent_id", agent}}));
  }

  JsonObject about(const MessageId& message, std::initializer_list<JsonField> more) const {
    const auto sent = history.last(keys::message(message));
    return object_of(more,
                     object_of({{"fleet_id", sent ? std::optional{sent->fleet} : std::nullopt},
                                {"message_id", message}}));
  }

  static JsonObject about(const LetterFiled& letter) {
    return object_of({{"letter_id", letter.letter},
                      {"from", letter.sender},
                      {"to", letter.recipient},
                      {"type", mesh::label_of(letter.type)}});
  }

  LogEntry receipt(const MessageId& message, const AgentId& agent,
                   const std::string& action) const {
    return {"receipt_written", about(message, {{"agent_id", agent}, {"action", action}})};
  }

  LogEntry step(std::string_view name, const auto& event) const {
    return {name, about(event.agent, {{"attempt_id", event.attempt}})};
  }

  static std::optional<std::string_view> words_of(const std::optional<Text>& text) {
    return text ? std::optional{text->content()} : std::nullopt;
  }

  /// Those of task graphs.
  LogEntry operator()(const auto& event) const { return entry_for(history, event); }

  LogEntry operator()(const LedgerCreated& event) const {
    return {"ledger_created", object_of({{"ledger_id", event.ledger}})};
  }
  LogEntry operator()(const RequestKeyed& event) const {
    return {"request_keyed", object_of({{"tool", event.tool}})};
  }
  LogEntry operator()(const FleetCreated& event) const {
    return {"fleet_created", object_of({{"fleet_id", event.fleet}, {"name", event.name}})};
  }

  LogEntry operator()(const FleetStatusChanged& event) const {
    const auto last = history.before(whole.position).last(keys::fleet_status(event.fleet));
    return {"fleet_reconciled", object_of({{"fleet_id", event.fleet},
                                           {"from", last ? last->status : FleetStatus::running},
                                           {"to", event.status},
                                           {"via", whole.actor.id}})};
  }

  LogEntry operator()(const FleetTimeoutSet& event) const {
    return {"fleet_timeout_set",
            object_of({{"fleet_id", event.fleet}, {"timeout_ms", event.timeout.count()}})};
  }

  LogEntry operator()(const AgentSpawned& event) const {
    return {"agent_spawned",
            about(event.agent, {{"role", event.role}, {"agent_file", event.agent_file}})};
  }

  LogEntry operator()(const AgentJoined& event) const {
    return {"agent_joined", about(event.agent, {{"name", event.name}, {"role", event.role}})};
  }
  LogEntry operator()(const RoleChanged& event) const {
    return {"role_changed", about(event.agent, {{"role", event.role}})};
  }
  LogEntry operator()(const AgentLeft& event) const { return {"agent_left", about(event.agent)}; }

  LogEntry operator()(const PathClaimed& event) const {
    return {"path_claimed", about(event.agent, {{"path", event.pattern},
                                                {"expires_at", event.expires_at},
                                                {"reason", words_of(event.reason)}})};
  }

  LogEntry operator()(const ClaimEnded& event) const {
    return {event.has_lapsed ? "claim_lapsed" : "path_released",
            about(event.agent, {{"path", event.pattern}})};
  }

  LogEntry operator()(const AttemptQueued& event) const {
    const auto last = history.before(whole.position).last(keys::tries(event.agent));
    if (event.turn || !last) return step("attempt_queued", event);
    const auto ending = history.last(keys::ending(last->attempt), Reading::with_text);
    auto retry =
        about(event.agent, {{"from_attempt", last->number},
                            {"to_attempt", event.number},
                            {"delay_ms", event.backoff.count()},
                            {"last_error", ending ? words_of(ending->error) : std::nullopt}});
    if (last->runtime == event.runtime) return {"agent_retry_scheduled", std::move(retry)};
    return {"agent_runtime_failover",
            object_of({{"from_runtime", last->runtime}, {"to_runtime", event.runtime}},
                      std::move(retry))};
  }

  LogEntry operator()(const AttemptStarted& event) const { return step("attempt_started", event); }
  LogEntry operator()(const WorkerLaunched& event) const { return step("worker_launched", event); }
  LogEntry operator()(const SessionReported& event) const {
    return step("session_reported", event);
  }
  LogEntry operator()(const StopRequested& event) const { return step("stop_requested", event); }

  LogEntry operator()(const AttemptEnded& event) const {
    const auto last = history.last(keys::tries(event.agent));
    if (!last || last->attempt != event.attempt) return step("attempt_ended", event);
    if (event.status == AgentStatus::complete) return step("agent_completed", event);
    if (event.status == AgentStatus::interrupted) {
      const auto start = history.last(keys::start(event.attempt));
      return recovery(event.agent, start ? std::optional{start->time} : std::nullopt);
    }
    if (event.stopped_reason == StoppedReason::timeout) {
      return {"agent_fleet_timeout", about(event.agent, {{"reason", words_of(event.error)},
                                                         {"timed_out_at", whole.time}})};
    }
    return {"agent_failed_permanent", about(event.agent, {{"attempts", last->number},
                                                          {"last_error", words_of(event.error)}})};
  }

  LogEntry operator()(const AgentLost& event) const {
    const auto imported = history.last(keys::imported_outcome(event.agent));
    return recovery(event.agent, imported ? imported->started_at : std::nullopt);
  }

  LogEntry recovery(const AgentId& agent, std::optional<Time> started) const {
    return {"agent_interrupted_recovered",
            about(agent, {{"started_at", started},
                          {"recovered_at", whole.time},
                          {"stopped_reason", StoppedReason::process_lost}})};
  }

  LogEntry operator()(const MessageSent& event) const {
    return {"message_sent", about(event.message, {{"agent_id", event.sender},
                                                  {"type", event.type},
                                                  {"recipients", event.recipients}})};
  }

  LogEntry operator()(const MessageSeen& event) const {
    return {"message_seen", about(event.message, {{"agent_id", event.agent}})};
  }
  LogEntry operator()(const MessageAcknowledged& event) const {
    return receipt(event.message, event.agent, "ack");
  }
  LogEntry operator()(const ReceiptWritten& event) const {
    return receipt(event.message, event.agent, event.action);
  }

  LogEntry operator()(const DiscussionEscalated& event) const {
    return {"discussion_escalated", about(event.head, {{"discussion_id", event.discussion}})};
  }

  LogEntry operator()(const CouncilOpened& event) const {
    return {"ratification_opened",
            about(event.council, {{"agent_id", event.proposer}, {"quorum", event.quorum}})};
  }

  LogEntry operator()(const BallotCast& event) const {
    return receipt(event.council, event.vote.voter, mesh::action_of(event));
  }

  LogEntry operator()(const CouncilResolved& event) const {
    const auto previous = history.event_at({whole.position.index - 1});
    const bool is_by_vote =
        previous && !previous->ends_command && std::holds_alternative<BallotCast>(previous->body);
    return {
        "ratification_resolved",
        about(event.council, {{"status", event.status}, {"via", is_by_vote ? "vote" : "sweep"}})};
  }

  LogEntry operator()(const ApproverEnrolled& event) const {
    return {"approver_enrolled", object_of({{"agent_id", event.name},
                                            {"public_key", event.key.hex()},
                                            {"is_machine", event.is_machine}})};
  }

  LogEntry operator()(const ApproverReleased& event) const {
    return {"approver_released", object_of({{"agent_id", event.name}})};
  }

  LogEntry operator()(const CapabilityRegistered& event) const {
    return {
        "capability_registered",
        object_of({{"fleet_id", event.fleet}, {"agent_id", event.agent}, {"role", event.role}})};
  }

  LogEntry operator()(const TemplateSaved& event) const {
    return {"template_saved", object_of({{"template", event.key()}})};
  }

  LogEntry operator()(const RoutingOutcomeRecorded& event) const {
    return {
        "routing_outcome_recorded",
        about(event.agent, {{"capability_key", event.capability_key}, {"success", event.success}})};
  }

  LogEntry operator()(const WorkReceiptRecorded& event) const {
    return {"work_receipt_recorded", object_of({{"source", mesh::work_receipt_source},
                                                {"task_id", event.task},
                                                {"run_id", event.run},
                                                {"assignee", event.assignee},
                                                {"terminal_outcome", event.outcome},
                                                {"result_contract", event.result_contract},
                                                {"quality_gate", event.quality_gate},
                                                {"recorded_at", to_seconds(whole.happened_at())}})};
  }

  LogEntry operator()(const A2aMessageReceived& event) const {
    return {"a2a_message_received", object_of({{"fleet_id", event.task},
                                               {"addressee", event.addressee},
                                               {"context_id", event.context}})};
  }

  LogEntry operator()(const LetterFiled& event) const {
    return {event.was_found ? "letter_found" : "letter_sent", about(event)};
  }

  LogEntry operator()(const LetterRead& event) const {
    return {"letter_read", about(mesh::letter_at(history, event.filing).value_or(LetterFiled{}))};
  }

  LogEntry operator()(const TextRedacted& event) const {
    return {"text_redacted",
            object_of({{"of_event", event.event.index}, {"reason", event.reason.content()}})};
  }

  LogEntry operator()(const ImportBegan& event) const {
    return {"import_began", object_of({{"source", event.source}, {"events", event.events}})};
  }

  LogEntry operator()(const OutcomeImported& event) const {
    return {"outcome_imported", about(event.agent, {{"status", event.status}})};
  }
  LogEntry operator()(const InboxImported& event) const {
    return {"inbox_imported", about(event.agent)};
  }

  LogEntry operator()(const RemainderImported& event) const {
    return {"remainder_imported",
            object_of({{"collection", event.collection}, {"key", event.key}})};
  }
};

std::string detail_of(const JsonObject& line) {
  constexpr std::size_t longest_value = 60;
  constexpr std::array<std::string_view, 6> shown_elsewhere{"event", "timestamp", "position",
                                                            "actor", "assurance", "attempt_id"};
  std::string detail;
  for (const auto& member : line) {
    const std::string_view key = member.first;
    if (std::ranges::count(shown_elsewhere, key) > 0) continue;
    const auto& json = member.second;
    auto value = json.is_string() ? std::string{text_in(json)} : to_text(json);
    if (json.is_array()) value = fmt::to_string(as_array(json).size());
    if (key.ends_with("_id")) {
      // A name that someone chose says more whole.
      constexpr std::size_t uuid_length = 36;
      detail += fmt::format("{}={} ", key == "message_id" ? "msg" : key.substr(0, key.find('_')),
                            value.size() >= uuid_length ? short_form(value) : value);
    } else {
      detail += fmt::format("{}={} ", key, cut(value, longest_value));
    }
  }
  return detail;
}

}  // namespace

JsonObject log_line_of(const mesh::History& history, const Event& event) {
  const auto [name, fields] =
      std::visit(LogEntryBuilder{.history = history, .whole = event}, event.body);
  auto line = object_of({{"event", name}, {"timestamp", event.happened_at()}});
  add_missing_members(line, fields);
  return object_of({{"position", event.position.index},
                    {"actor", event.actor.id},
                    {"assurance", event.actor.assurance}},
                   std::move(line));
}

JsonArray last_log_lines(const eventlog::Snapshot& log, std::uint64_t count) {
  JsonArray lines;
  const auto end = log.end();
  for (Position position{end.index - std::min(count, end.index)}; position < end;
       position = position.next()) {
    lines.push_back(log_line_of(mesh::History{log}, log.event(position, Reading::with_text)));
  }
  return lines;
}

std::string text_of_log_lines(const JsonArray& lines) {
  std::vector<std::vector<std::string>> rows{
      {"POSITION", "TIMESTAMP", "EVENT", "ASSURANCE", "DETAIL"}};
  for (const auto& line : lines) {
    rows.push_back({to_text(line.at("position")),
                    format_time(from_milliseconds(as_integer(line.at("timestamp")))),
                    std::string{text_in(line.at("event"))},
                    std::string{text_in(line.at("assurance"))}, detail_of(as_object(line))});
  }
  return columns(rows);
}

}  // namespace meshledger::inspect
