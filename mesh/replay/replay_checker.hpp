#pragma once

#include <map>
#include <optional>
#include <span>

#include "eventlog/snapshot.hpp"
#include "mesh/claims/claim.hpp"
#include "mesh/core/decision.hpp"

namespace meshledger::mesh {

/// An event that the rules would not have produced.
struct Violation {
  Position position;
  Refusal refusal;
};

/// Decides stored commands again, with the rules that decide live ones, each on the log as it stood
/// before.
class ReplayChecker {
 public:
  /// `log` must outlive the checker.
  explicit ReplayChecker(const eventlog::Snapshot& log) : log_{log} {}

  /// Is given every command in turn. Returns the first of its events that the rules would have
  /// refused, or decided otherwise.
  std::optional<Violation> check_command(std::span<const Event> command);

 private:
  /// Removes from `events` those that one decision accounts for.
  std::optional<Violation> take_decision(std::span<const Event>& events);
  /// What the rules decide in place of the first of `events` and those that it brings along.
  Decision decide_again(std::span<const Event> events);
  void take(const Event& event);

  const eventlog::Snapshot& log_;
  Position import_end_;
  /// The newest so far. An event that claimed an older one would be held to older rules.
  std::uint32_t format_ = 0;
  /// A caller is identified before its command, which may be the one that ends it.
  Position command_start_;
  std::map<Repository, Claims> claims_;
};

}  // namespace meshledger::mesh
