#include "mesh/claims/live_claims.hpp"

namespace meshledger::mesh {

LiveClaims::LiveClaims(const Present& present, const Repository& repository, Time now) {
  for (const auto& claim : live_claims(present, repository, now))
    claims_.push_back({.claim = claim, .pattern = patterns::Pattern{claim.pattern}});
}

const Claim* LiveClaims::claim_against(const std::optional<AgentId>& self,
                                       const std::string& file) const {
  const auto path = patterns::Pattern::of_file(file);
  const Claim* first = nullptr;
  for (const auto& [claim, pattern] : claims_) {
    if (!pattern.covers(path)) continue;
    if (claim.agent == self) return nullptr;
    if (first == nullptr) first = &claim;
  }
  return first;
}

}  // namespace meshledger::mesh
