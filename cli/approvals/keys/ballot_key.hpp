#pragma once

#include <optional>
#include <string>

#include "approvals/signers/ssh_key.hpp"
#include "cli/command_line.hpp"
#include "mesh/core/history.hpp"

namespace meshledger::cli {

/// The key with which a voter at this machine signs in one council.
class BallotKey {
 public:
  /// Chooses the one that `--ssh-key` names. Without that, an SSH key that the council pins comes
  /// before the enrolled key, which the policy may not list. Throws CommandRefused if the key is
  /// known to be of no use. `args` must outlive this.
  BallotKey(const CliArguments& args, const mesh::History& history, const CouncilOpened& terms,
            ApproverEnrolled voter);

  /// The voter, with the chosen key.
  const ApproverEnrolled& voter() const { return voter_; }
  /// Its file or its fingerprint, for a message.
  std::string label() const;

  /// It may prompt, and wait for a touch. Throws CommandRefused.
  AnySignature sign(std::string_view statement) const;

 private:
  const CliArguments& args_;
  ApproverEnrolled voter_;
  /// Nothing for a key file of meshledger's.
  std::optional<approvals::SshKey> ssh_key_;
};

}  // namespace meshledger::cli
