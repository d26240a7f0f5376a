#pragma once

#include <optional>
#include <string>

#include "cli/command_line.hpp"
#include "schema/events.hpp"

/// What `approve` and `decline` ask and say, whether the ledger is here or on another machine.
namespace meshledger::cli {

/// The text of `--note`. Throws if it is too long.
std::optional<Text> note_in(const CliArguments& args);

/// Prints text that is safe to show. With --json, standard output holds the result alone, so the
/// text goes to standard error.
void tell(const CliArguments& args, const std::string& text);

/// At a terminal, throws CommandRefused unless the voter says yes.
void confirm_vote(const CliArguments& args, const ApproverEnrolled& voter, bool approves);

struct VoteReport {
  CouncilOpened terms;
  ApproverEnrolled voter;
  bool approves = false;
  CouncilStatus status{};
  std::optional<LandingId> landing{};
  /// What follows from the ballot, in whole sentences.
  std::string sequel{};

  void print(const CliArguments& args) const;
};

}  // namespace meshledger::cli
