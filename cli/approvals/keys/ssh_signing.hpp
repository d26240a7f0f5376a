#pragma once

#include <optional>
#include <string_view>

#include "approvals/signers/ssh_key.hpp"
#include "cli/command_line.hpp"

/// Signing a ballot with an SSH key. Where there is a ledger there are agents, which run as the
/// same user. So there a key that signs with no prompt or touch cannot speak for a person.
namespace meshledger::cli {

/// The option `--ssh-key`.
Parameter ssh_key_parameter();

/// The key that `--ssh-key` names, or else git's `user.signingkey`. Throws if there is neither.
approvals::SshKey ssh_key_in(const CliArguments& args);

/// The keys that the command may act with: the one that `--ssh-key` names, or else all the user's.
std::vector<approvals::SshKey> ssh_keys_in(const CliArguments& args);

/// Throws CommandRefused if `sign_ballot` is sure to. It shows no prompt, so it can spare the voter
/// from reading a patch in vain.
void require_usable(const CliArguments& args, const approvals::SshKey& key, bool is_machine);

/// Takes the passphrase from `--passphrase-file`, if that is given. Throws CommandRefused if the
/// key does not sign, or turns out to sign for any program.
AnySignature sign_ballot(const CliArguments& args, const approvals::SshKey& key,
                         std::string_view statement, bool is_machine);

/// `SshKey::check_agent`, after telling the person what to do with the prompt that it may cause.
std::optional<Refusal> try_ssh_agent(const approvals::SshKey& key);

/// Throws CommandRefused if a file or the SSH agent would let any program sign with the key.
void require_guarded(const approvals::SshKey& key);

}  // namespace meshledger::cli
