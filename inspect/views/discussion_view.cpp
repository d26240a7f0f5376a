#include "inspect/views/discussion_view.hpp"

#include "inspect/meshfleet/discussion/derivation.hpp"
#include "inspect/meshfleet/table_records.hpp"
#include "inspect/views/json_views.hpp"
#include "inspect/views/mail.hpp"
#include "mesh/messages/inbox.hpp"

namespace meshledger::inspect {
namespace {

/// The store then sets the tables aside, rebuilds them, and asks again.
[[noreturn]] void throw_altered(const MessageId& message) {
  throw sqlite::Error{sqlite::Error::Cause::altered,
                      fmt::format("the tables and the log differ on the message {}", message)};
}

JsonArray transcript_of(sqlite::Database& database, const mesh::History& history,
                        const mesh::Discussion& discussion, bool with_receipts) {
  JsonArray transcript;
  for (const auto& sent : discussion.transcript) {
    const auto message = logged_message(history, sent.message);
    if (!message) throw_altered(sent.message);
    transcript.emplace_back(object_of(
        {{"turn", sent.turn.value_or(Turn{}).number},
         {"message", json_of(*message)},
         {"receipts", with_receipts
                          ? json_of_each(logged_trail(history, database, sent.message).receipts)
                          : JsonArray()}}));
  }
  return transcript;
}

/// An imported discussion is derived from rows, so those are first compared with the log.
void check_thread(sqlite::Database& database, const mesh::History& history,
                  const DiscussionId& id) {
  for (const auto& sent : mesh::imported_thread(history, id)) {
    const auto row = projections::message_row(database, sent.message);
    if (!row || row->correlation != id || row->sender != sent.sender ||
        row->payload != entry_of(history, sent).message.payload)
      throw_altered(sent.message);
  }
}

std::optional<std::string> error_at(const mesh::History& history, const AttemptId& attempt) {
  const auto ending = history.last(mesh::keys::ending(attempt), Reading::with_text);
  return ending && ending->error ? std::optional<std::string>{ending->error->content()}
                                 : std::nullopt;
}

JsonArray attempts_of(const mesh::History& history, const mesh::Discussion& discussion) {
  JsonArray attempts;
  for (const auto& wake : discussion.wakes) {
    attempts.emplace_back(object_of({{"attempt_id", wake.attempt},
                                     {"turn", wake.slot.number},
                                     {"agent_id", wake.agent},
                                     {"state", wake.state},
                                     {"deadline", wake.slot.deadline},
                                     {"reply_message_id", wake.reply},
                                     {"error", error_at(history, wake.attempt)}}));
  }
  return attempts;
}

/// The course in the terms of our own discussions.
mesh::Discussion discussion_of(const DiscussionId& id,
                               const discussion::DerivedDiscussion& derived) {
  const auto time_of = [](double milliseconds) {
    return ceil<Duration>(to_fractional_time(milliseconds));
  };
  mesh::Discussion result{
      .id = id,
      .policy = {.max_turns = static_cast<std::uint32_t>(derived.policy.max_turns),
                 .deadline = time_of(derived.policy.deadline),
                 .turn_timeout = Duration{derived.policy.turn_timeout}},
      .transcript = {},
      .wakes = {}};
  for (const auto& post : derived.transcript) {
    auto& sent = result.transcript.emplace_back();
    sent.message = MessageId{std::string{post.id}};
    sent.fleet = FleetId{std::string{post.fleet.text()}};
    sent.sender = AgentId{std::string{post.sender.text()}};
    sent.recipients.emplace_back(std::string{post.recipient.text()});
    sent.turn = Turn{.number = static_cast<std::uint32_t>(post.turn),
                     .attempt = AttemptId{post.attempt},
                     .closes = post.closes && post.turn > 1};
  }
  for (const auto& attempt : derived.counted) {
    result.wakes.push_back(
        {.attempt = AttemptId{attempt.id},
         .agent = AgentId{attempt.agent},
         .slot = {.discussion = id,
                  .number = static_cast<std::uint32_t>(attempt.turn),
                  .head = MessageId{attempt.head},
                  .deadline = time_of(attempt.deadline)},
         .state = attempt.state,
         .reply = attempt.reply.empty() ? std::nullopt : std::optional{MessageId{attempt.reply}}});
  }
  return result;
}

}  // namespace

JsonObject view_of(sqlite::Database& database, const eventlog::Log& log,
                   const mesh::Discussion& discussion, Time now, bool with_receipts) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto& policy = discussion.policy;
  return object_of({
      {"discussion_id", discussion.id},
      {"root_message_id", discussion.root().message},
      {"fleet_id", discussion.root().fleet},
      {"participants", discussion.participants()},
      {"policy", object_of({{"participants", discussion.participants()},
                            {"max_turns", policy.max_turns},
                            {"conversation_deadline", policy.deadline},
                            {"turn_timeout_ms", policy.turn_timeout.count()}})},
      {"status", discussion.status(now)},
      {"head_message_id", discussion.head().message},
      {"turns_used", discussion.turns_used()},
      {"turns_remaining", discussion.turns_remaining()},
      {"transcript", transcript_of(database, history, discussion, with_receipts)},
      {"attempts", attempts_of(history, discussion)},
      // The rules admit no turn that MeshFleet would list here. A forged one is for the verifier.
      {"integrity_findings", JsonArray()},
  });
}

std::optional<JsonObject> view_of_imported(sqlite::Database& database, const eventlog::Log& log,
                                           const DiscussionId& id, Time now, bool with_receipts) {
  check_thread(database, mesh::History{log.read()}, id);
  const auto threads = TableRecords{database}.correlated(id.str());
  Findings findings{SIZE_MAX};
  discussion::DiscussionFindings remarks{findings, findings};
  const auto derived = derive(id.str(), threads, remarks);
  if (!derived) return std::nullopt;

  auto view = view_of(database, log, discussion_of(id, *derived), now, with_receipts);
  for (const auto& finding : findings.kept()) {
    const auto check = finding.check().id();
    as_array(view.at("integrity_findings"))
        .emplace_back(object_of({{"code", check.substr(check.find('.') + 1)},
                                 {"message_id", finding.subject()},
                                 {"detail", finding.detail()}}));
  }
  return view;
}

}  // namespace meshledger::inspect
