#pragma once

#include <optional>
#include <vector>

#include "mesh/identity.hpp"

/// People, who vote under their own names with keys of their own.
namespace meshledger::mesh {

struct Enrol {
  ApproverEnrolled approver;
};

struct Release {
  AgentId name;
};

/// Only the operator enrols, with a name and a key that nobody has now.
Decision decide(const Situation& situation, const Enrol& command);

/// The person casts no more ballots. Those already cast stand.
Decision decide(const Situation& situation, const Release& command);

/// Nothing unless a person of that name is enrolled, and not released.
std::optional<Fact<ApproverEnrolled>> approver_named(const History& history, const AgentId& name);
std::optional<Fact<ApproverEnrolled>> approver_with(const History& history, const PublicKey& key);
/// Oldest first.
std::vector<Fact<ApproverEnrolled>> approvers_in(const History& history);

}  // namespace meshledger::mesh
