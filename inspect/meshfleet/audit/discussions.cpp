#include <algorithm>

#include "inspect/meshfleet/audit.hpp"
#include "inspect/meshfleet/discussion/derivation.hpp"
#include "projections/project/envelope.hpp"

namespace meshledger::inspect::audit {
namespace {

using namespace discussion;

/// A discussion's receipts name a message by its id, even if it is filed under another key.
std::vector<Thread> with_receipts_by_id(const Records& records, std::vector<Thread> threads) {
  for (auto& thread : threads) {
    const auto id = own_name(thread.message()["id"], thread.key);
    if (id != thread.key) thread.receipts = records.thread(id).receipts;
  }
  return threads;
}

/// The attempts that have a `reserved` receipt, sound or not, and the head that its note names.
using Reservations = std::map<std::string, std::optional<std::string>>;

Reservations reservations_in(const std::vector<Thread>& threads) {
  Reservations reservations;
  for (const auto receipt : receipts_in_order(threads)) {
    const auto wake = WakeAction::parse(receipt["action"].text());
    if (!wake || wake->state != WakeState::reserved) continue;
    auto& head = reservations[wake->attempt];
    const auto note = parse_javascript_json(receipt["note"].text());
    if (!note) continue;
    if (const auto named = Field{*note}["head_message_id"].string()) head = *named;
  }
  return reservations;
}

void check_reply(const Context& context, const std::string& id, const Attempt& attempt,
                 const std::optional<std::string>& head) {
  const auto envelope = Envelope::in(context.records.thread(attempt.reply).message());
  if (envelope && envelope->discussion == id && envelope->attempt == attempt.id &&
      (!head || envelope->reply_to == head))
    return;
  context.caught.add("discussion.reply_target_mismatch", attempt.reply,
                     "it should be the reply of attempt {} to {}, but is {}", attempt.id,
                     head.value_or(attempt.head),
                     envelope ? "another's" : "missing, or not a turn");
}

}  // namespace

void check_discussion(const Context& context, const std::string& id) {
  const auto threads = context.records.correlated(id);
  if (threads.empty()) return;
  const bool has_envelope = std::ranges::any_of(threads, [](const Thread& thread) {
    const auto envelope = Envelope::in(thread.message());
    return envelope && envelope->version == projections::envelope_version;
  });
  if (!has_envelope) {
    context.anomalies.add("discussion.unparseable_candidate", id,
                          "none of its {} messages is a turn", threads.size());
    return;
  }

  DiscussionFindings findings{context.caught, context.anomalies};
  const auto joined = with_receipts_by_id(context.records, threads);
  const auto derived = derive(id, joined, findings);
  if (findings.has_fatal())
    context.caught.add("discussion.derive_invalid", id,
                       "its messages and receipts do not form one sequence of turns");
  if (!derived) return;

  auto reservations = reservations_in(threads);
  if (const auto counted = derived->counted.size(); counted != reservations.size()) {
    (counted > reservations.size() ? context.caught : context.anomalies)
        .add("discussion.budget_turns_mismatch", id, "{} turns were reserved, and {} count",
             reservations.size(), counted);
  }
  for (const auto& attempt : derived->counted) {
    if (attempt.state == WakeState::completed)
      check_reply(context, id, attempt, reservations[attempt.id]);
  }
}

}  // namespace meshledger::inspect::audit
