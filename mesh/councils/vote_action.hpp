#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "schema/events.hpp"

namespace meshledger::mesh {

/// A vote as MeshFleet writes it in a receipt: `r-ack`, then `r-decline:1`, `r-ack:2` and so on.
struct VoteAction {
  bool approve = false;
  std::uint64_t sequence = 0;

  /// Whether `action` is one, or only begins like one.
  static bool resembles(std::string_view action);
  static std::optional<VoteAction> parse(std::string_view action);

  std::string text() const;
  /// As a timeline puts it.
  std::string description() const;
};

/// The action of the receipt that shows a ballot.
std::string action_of(const BallotCast& ballot);

}  // namespace meshledger::mesh
