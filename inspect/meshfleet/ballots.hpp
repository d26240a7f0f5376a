#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "inspect/meshfleet/records.hpp"
#include "mesh/councils/vote_action.hpp"

namespace meshledger::inspect {

/// A receipt on a proposal that is a vote.
struct Ballot : mesh::VoteAction {
  /// Whether its action has no sequence in it.
  bool is_bare = false;
  Field time;

  /// Nothing if the receipt is no vote.
  static std::optional<Ballot> in(Field receipt);
  /// The highest sequence counts, then the later time, and then a decline.
  bool outranks(const Ballot& other) const;
};

/// The ballot that counts for each agent, of those cast by `time` or of all. They point into
/// `proposal`.
std::map<std::string_view, Ballot> counted_ballots(const Thread& proposal,
                                                   std::optional<double> time = std::nullopt);

}  // namespace meshledger::inspect
