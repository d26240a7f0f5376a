#pragma once

#include <optional>
#include <set>
#include <string>

#include "mesh/claims/claim.hpp"
#include "mesh/core/identity.hpp"

/// These rules are handed the repository's claims, since the index cannot tell the verifier which
/// ones stood in the past.
namespace meshledger::mesh {

struct ClaimPaths {
  Repository repository;
  AgentId agent;
  std::set<std::string> patterns;
  Time expires_at;
  std::optional<Text> reason{};
  /// Those of `patterns` that also overlap whatever could lie beneath them.
  std::set<std::string> possible_folders{};
};

struct ReleasePaths {
  Repository repository;
  AgentId agent;
  /// `**` stands for all that the agent holds.
  std::set<std::string> patterns;
};

/// Grants all of the patterns, or none if one overlaps another agent's claim. Claiming one's own
/// pattern again renews it. Claims that have lapsed are cleared first.
Decision decide(const RuleContext& context, const ClaimPaths& command, const Claims& claims);

/// Ends each of the agent's claims that one of the patterns includes.
Decision decide(const RuleContext& context, const ReleasePaths& command, const Claims& claims);

/// One claim's end, alone. Its holder may give it up, and anyone may clear it once it has lapsed.
Decision decide(const RuleContext& context, const ClaimEnded& ending, const Claims& claims);

}  // namespace meshledger::mesh
