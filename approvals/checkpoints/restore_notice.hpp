#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "approvals/checkpoints/checkpoint.hpp"

namespace meshledger::approvals {

/// The ledger's own word that its log was put back on purpose, so that checkpoints which it had
/// signed no longer hold. Whoever could rewrite the log could sign one too. So a notice explains an
/// alarm, and only a person can end it.
struct RestoreNotice {
  Time time;
  /// The longest log that was given up.
  TreeHead abandoned;
  /// The restored log, which all later checkpoints extend.
  TreeHead resumed;

  /// What the operator tells the team, and they accept it by.
  std::string id() const;
  /// A clause that begins with "on" and the date.
  std::string describe() const;
  /// One line of a file of notices. docs/reference/log-format.md specifies it.
  std::string signed_with(const SecretKey& key) const;

  /// The notices among `lines` that the key signed. It passes over all else.
  static std::vector<RestoreNotice> all_in(std::string_view lines, const PublicKey& key);
};

}  // namespace meshledger::approvals
