#pragma once

#include "cli/command_line.hpp"
#include "inspect/proofs/proof.hpp"
#include "runtime/gate/gate.hpp"

/// The files that approvals are judged by. What cannot be read throws, with its name and the cause.
namespace meshledger::cli {

/// `value` is the key itself, or a file of it.
eventlog::VerifierKey verifier_key_in(const std::string& value);

Outcome<inspect::Proven> read_proof(const Path& file, const eventlog::VerifierKey& key);

Parameter policy_parameter();
runtime::PolicyFile policy_in(const Given& given);

Parameter repository_parameter();
runtime::Commits commits_in(const Given& given);

}  // namespace meshledger::cli
