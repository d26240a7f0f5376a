#pragma once

#include <vector>

#include "cli/command_line.hpp"
#include "mesh/core/history.hpp"

/// The options `--as` and `--ssh-key`, which choose the approver that a command acts for.
namespace meshledger::cli {

Parameter voter_parameter();

/// The approvers who have a key on this machine, each once: a key file of meshledger's, or an SSH
/// key that is enrolled or that a council pins. With `--ssh-key`, only that key's holder.
std::vector<ApproverEnrolled> approvers_here(const CliArguments& args,
                                             const mesh::History& history);

/// The approver that `--as` names, or else all who are here. Throws CommandRefused if there is
/// none.
std::vector<ApproverEnrolled> voters_in(const CliArguments& args, const mesh::History& history);

}  // namespace meshledger::cli
