#pragma once

#include "approvals/gate/gate.hpp"
#include "approvals/proofs/proof.hpp"
#include "cli/command_line.hpp"

/// Reads the inputs of the gate and the audit: keys, proofs, the policy and the repository. An
/// input that cannot be read throws, with its name and the cause.
namespace meshledger::cli {

/// `value` is the key itself, or the path of a file that holds the key.
approvals::VerifierKey verifier_key_in(const std::string& value);

Outcome<approvals::Proven> read_proof(const Path& file, const approvals::VerifierKey& key);

Parameter policy_parameter();
/// The file that --policy names, or else the one that is committed on `target`.
approvals::PolicyFile policy_in(const CliArguments& args, const git::Commits& commits,
                                const std::optional<std::string>& target);
/// Its full name. Nothing if it is not clear which it is.
std::optional<std::string> main_branch_of(const git::Commits& commits);
/// The value of --base, or else that main branch.
std::string target_in(const CliArguments& args, const git::Commits& commits);
/// This machine's key of the ledger, if it has made one.
std::optional<PublicKey> own_key_of(const CliArguments& args, const eventlog::Snapshot& log);

Parameter repository_parameter();
Path repository_in(const CliArguments& args);
git::Commits commits_in(const CliArguments& args);

}  // namespace meshledger::cli
