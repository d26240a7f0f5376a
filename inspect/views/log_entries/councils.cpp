#include "inspect/views/log_entries/log_entry_builder.hpp"
#include "mesh/councils/vote_action.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const CouncilOpened& event) const {
  return {"ratification_opened",
          about(event.council, {{"agent_id", event.proposer}, {"quorum", event.quorum}})};
}

LogEntry LogEntryBuilder::operator()(const BallotCast& event) const {
  return receipt_entry(event.council, event.vote.voter, mesh::action_of(event));
}

LogEntry LogEntryBuilder::operator()(const CouncilResolved& event) const {
  const auto previous = history.event_at({whole.position.index - 1});
  const bool is_by_vote =
      previous && !previous->ends_command && std::holds_alternative<BallotCast>(previous->body);
  return {"ratification_resolved",
          about(event.council, {{"status", event.status}, {"via", is_by_vote ? "vote" : "sweep"}})};
}

LogEntry LogEntryBuilder::operator()(const ApproverEnrolled& event) const {
  return {"approver_enrolled", object_of({{"agent_id", event.name},
                                          {"public_key", event.key.hex()},
                                          {"is_machine", event.is_machine}})};
}

LogEntry LogEntryBuilder::operator()(const ApproverReleased& event) const {
  return {"approver_released", object_of({{"agent_id", event.name}})};
}

}  // namespace meshledger::inspect
