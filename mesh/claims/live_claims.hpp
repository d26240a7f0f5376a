#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/claims/claim.hpp"
#include "mesh/claims/pattern.hpp"
#include "mesh/core/present.hpp"

namespace meshledger::mesh {

/// A repository's live claims, for asking who may commit a file.
class LiveClaims {
 public:
  LiveClaims(const Present& present, const Repository& repository, Time now);

  /// Another agent's claim that keeps `self` from committing the file, or null. A path that was
  /// taken for a file and became a folder may share files with another's glob. Then both hold
  /// them, or neither could commit them.
  const Claim* claim_against(const std::optional<AgentId>& self, const std::string& file) const;

 private:
  struct CompiledClaim {
    Claim claim;
    patterns::Pattern pattern;
  };

  std::vector<CompiledClaim> claims_;
};

}  // namespace meshledger::mesh
