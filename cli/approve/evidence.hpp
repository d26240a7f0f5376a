#pragma once

#include "approvals/gate/gate.hpp"
#include "approvals/proofs/proof.hpp"
#include "cli/command_line.hpp"

/// The files that approvals are judged by. What cannot be read throws, with its name and the cause.
namespace meshledger::cli {

/// `value` is the key itself, or a file of it.
approvals::VerifierKey verifier_key_in(const std::string& value);

Outcome<approvals::Proven> read_proof(const Path& file, const approvals::VerifierKey& key);

Parameter policy_parameter();
approvals::PolicyFile policy_in(const CliArguments& args);

Parameter repository_parameter();
git::Commits commits_in(const CliArguments& args);

}  // namespace meshledger::cli
