#include "mesh/claims/claim.hpp"
#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Projector::operator()(const PathClaimed& event) const {
  (*this)(
      ClaimEnded{.repository = event.repository, .pattern = event.pattern, .agent = event.agent});
  database_.insert("claims", {{"position", position_},
                              {"repository", event.repository},
                              {"pattern", event.pattern},
                              {"agent_id", event.agent},
                              {"claimed_at", time_},
                              {"expires_at", event.expires_at},
                              {"assurance", assurance_},
                              {"reason", event.reason}});
}

void Projector::operator()(const ClaimEnded& event) const {
  database_.run(
      "UPDATE claims SET ended_at = min(?, expires_at)"
      " WHERE agent_id = ? AND repository = ? AND pattern = ? AND ended_at IS NULL",
      time_, event.agent, event.repository, event.pattern);
}

void Projector::end_claims_of(const AgentId& agent) const {
  const mesh::History history{log_, position_.next()};
  for (const auto position : database_.all<std::uint64_t>(
           "SELECT position FROM claims WHERE agent_id = ? AND ended_at IS NULL", agent)) {
    if (!mesh::has_ended_since(history, agent, {position})) continue;
    database_.run("UPDATE claims SET ended_at = min(?, expires_at) WHERE position = ?", time_,
                  position);
  }
}

void TextEraser::operator()(const PathClaimed& event) const {
  database.run("UPDATE claims SET reason = ? WHERE position = ?", event.reason, position);
}

}  // namespace meshledger::projections
