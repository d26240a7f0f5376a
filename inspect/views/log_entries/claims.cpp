#include "inspect/views/log_entries/log_entry_builder.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const PathClaimed& event) const {
  return {"path_claimed", about(event.agent, {{"path", event.pattern},
                                              {"expires_at", event.expires_at},
                                              {"reason", content_of(event.reason)}})};
}

LogEntry LogEntryBuilder::operator()(const ClaimEnded& event) const {
  return {event.has_lapsed ? "claim_lapsed" : "path_released",
          about(event.agent, {{"path", event.pattern}})};
}

}  // namespace meshledger::inspect
