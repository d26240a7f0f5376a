#pragma once

#include <optional>
#include <random>

#include "tests/simulation/landing_checker.hpp"
#include "tests/support/landing.hpp"

namespace meshledger::testing {

/// What the players of one seed share: a real log, refs that outlive a crash, and chance.
class LandingWorld {
 public:
  LandingWorld(Ledger& ledger, unsigned seed) : ledger_{ledger}, random_{seed}, seed_{seed} {}

  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(random_() % bound); }
  bool one_in(std::size_t bound) { return below(bound) == 0; }
  /// No other seed has it, and no earlier call, even one that a crash undid.
  std::string fresh(std::string_view word) { return fmt::format("{}{}.{}", word, seed_, ++names_); }

  eventlog::Batch& batch() { return batch_ ? *batch_ : batch_.emplace(ledger_.log().write()); }
  mesh::Present present() { return mesh::Present{batch()}; }

  void commit() {
    std::move(batch()).commit();
    batch_.reset();
  }

  /// Loses all that was not committed.
  void crash() { batch_.reset(); }

  /// Returns whether the rules accept it.
  bool ask(const auto& command, const Actor& actor = Actor::system()) {
    const auto caller = mesh::identify(present(), actor);
    return static_cast<bool>(mesh::execute(batch(), *caller, mesh::rule_for(command)));
  }

  /// Records a run of the tests that has this outcome.
  TestRunId test(const std::string& commit, bool passes,
                 const std::optional<AgentId>& agent = std::nullopt) {
    const auto run = run_on(present().ledger(), commit, passes, agent);
    mesh::record(batch(), mesh::RecordTests{.run = run});
    return run.id;
  }

  Refs refs{{"main", {"pushed-main"}}, {"release", {"pushed-release"}}};

 private:
  Ledger& ledger_;
  std::mt19937 random_;
  unsigned seed_;
  unsigned names_ = 0;
  std::optional<eventlog::Batch> batch_;
};

}  // namespace meshledger::testing
