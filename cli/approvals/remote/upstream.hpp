#pragma once

#include "approvals/sync/exchange.hpp"
#include "cli/command_line.hpp"
#include "landing/remote/pushed_target.hpp"

namespace meshledger::cli {

/// The target of the command's repository, as it was last fetched.
landing::PushedTarget pushed_target_in(const CliArguments& args);

/// The remote that a command exchanges evidence with, and the target there.
class Upstream {
 public:
  /// The remote is the argument REMOTE, or else the one that the target is pulled from. Throws if
  /// there is none. `args` must outlive the upstream.
  Upstream(const CliArguments& args, landing::PushedTarget target);
  explicit Upstream(const CliArguments& args) : Upstream{args, pushed_target_in(args)} {}

  /// The remote's name or URL, without credentials.
  std::string name() const;
  const landing::PushedTarget& target() const { return target_; }

  approvals::Exchange open_exchange() const;
  /// Fetches the evidence and the target, and reads the target's policy anew.
  void fetch(const approvals::Exchange& exchange);

  /// Says why a clone without a ledger has no key to go by.
  [[noreturn]] void reject_unpinned() const;

 private:
  const CliArguments& args_;
  landing::PushedTarget target_;
  git::Remote remote_;
};

}  // namespace meshledger::cli
