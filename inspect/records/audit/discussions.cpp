#include <algorithm>

#include "inspect/records/audit.hpp"
#include "inspect/records/discussion/course.hpp"
#include "projections/envelope.hpp"

namespace meshledger::inspect::audit {
namespace {

using namespace discussion;

std::size_t count_reservations(const std::vector<Thread>& threads) {
  std::set<std::string> attempts;
  for (const auto& thread : threads) {
    for (const auto& receipt : thread.receipts) {
      const auto wake = WakeAction::parse(Field{receipt.record}["action"].text());
      if (wake && wake->state == WakeState::reserved) attempts.insert(wake->attempt);
    }
  }
  return attempts.size();
}

void check_reply(const Context& context, const std::string& id, const Attempt& attempt) {
  const auto envelope = Envelope::in(context.records.thread(attempt.reply).message());
  if (envelope && envelope->discussion == id && envelope->attempt == attempt.id &&
      envelope->reply_to == attempt.head)
    return;
  context.caught.add("discussion.reply_target_mismatch", attempt.reply,
                     "it should be the reply of attempt {} to {}, but is {}", attempt.id,
                     attempt.head, envelope ? "another's" : "missing, or no turn");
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

  Remarks remarks{context.caught, context.anomalies};
  const auto course = derive(id, threads, remarks);
  if (remarks.has_fatal())
    context.caught.add("discussion.derive_invalid", id,
                       "its messages and receipts give no single course");
  if (!course) return;

  if (const auto reserved = count_reservations(threads); reserved > course->counted.size()) {
    context.anomalies.add("discussion.budget_turns_mismatch", id,
                          "{} turns were reserved, and {} count", reserved, course->counted.size());
  }
  for (const auto& attempt : course->counted) {
    if (attempt.state == WakeState::completed) check_reply(context, id, attempt);
  }
}

}  // namespace meshledger::inspect::audit
