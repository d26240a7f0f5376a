#include "mesh/claims/claim.hpp"

#include "mesh/fleets/fleet.hpp"
#include "mesh/sessions/rules.hpp"

namespace meshledger::mesh {

Claims claims_in(const Present& present, const Repository& repository, Reading reading) {
  Claims claims;
  for (const auto& claim : present.all(keys::claims(repository), reading))
    claims.emplace(claim.pattern, claim);
  return claims;
}

bool has_ended_since(const History& history, const AgentId& agent, Position then) {
  if (!history.has(keys::agent(agent)))
    return has_left(history, agent) || history.first(keys::absences(agent), then);
  return !history.before(then).last_that(keys::starts(agent), [&](const AttemptStarted& start) {
    return !history.has(keys::ending(start.attempt));
  });
}

bool has_lapsed(const History& history, const Claim& claim, Time now) {
  return now >= claim.expires_at || has_ended_since(history, claim.agent, claim.position);
}

std::vector<Claim> live_claims(const Present& present, const Repository& repository, Time now) {
  std::vector<Claim> live;
  for (auto& [pattern, claim] : claims_in(present, repository, Reading::with_text)) {
    if (!has_lapsed(present, claim, now)) live.push_back(std::move(claim));
  }
  return live;
}

}  // namespace meshledger::mesh
