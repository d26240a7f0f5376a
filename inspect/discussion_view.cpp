#include "inspect/discussion_view.hpp"

#include "inspect/json_views.hpp"

namespace meshledger::inspect {
namespace {

JsonArray transcript_of(sqlite::Database& database, const mesh::Discussion& discussion,
                        bool with_receipts) {
  JsonArray transcript;
  for (const auto& sent : discussion.transcript) {
    const auto message = projections::message_row(database, sent.message);
    if (!message) {
      throw sqlite::Error{sqlite::Error::Cause::altered,
                          fmt::format("the tables lack the message {}", sent.message)};
    }
    transcript.push_back(object_of(
        {{"turn", sent.turn.value_or(Turn{}).number},
         {"message", json_of(*message)},
         {"receipts", with_receipts
                          ? json_of_each(projections::trail_of(database, sent.message).receipts)
                          : JsonArray()}}));
  }
  return transcript;
}

JsonArray attempts_of(sqlite::Database& database, const mesh::Discussion& discussion) {
  JsonArray attempts;
  for (const auto& wake : discussion.wakes) {
    attempts.push_back(object_of({{"attempt_id", wake.attempt},
                                  {"turn", wake.slot.number},
                                  {"agent_id", wake.agent},
                                  {"state", wake.state},
                                  {"deadline", wake.slot.deadline},
                                  {"reply_message_id", wake.reply},
                                  {"error", projections::error_of(database, wake.attempt)}}));
  }
  return attempts;
}

}  // namespace

JsonObject view_of(sqlite::Database& database, const mesh::Discussion& discussion, Time now,
                   bool with_receipts) {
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
      {"transcript", transcript_of(database, discussion, with_receipts)},
      {"attempts", attempts_of(database, discussion)},
      // The rules admit no turn that MeshFleet would list here. A forged one is for the verifier.
      {"integrity_findings", JsonArray()},
  });
}

}  // namespace meshledger::inspect
