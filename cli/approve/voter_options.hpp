#pragma once

#include <vector>

#include "approvals/signers/key_file.hpp"
#include "mesh/core/history.hpp"

/// The people and machines that vote from this account.
namespace meshledger::cli {

Parameter person_parameter();
/// The one that `--as` names, or else all who are enrolled and have their keys here.
std::vector<ApproverEnrolled> approvers_here(const CliArguments& args,
                                             const mesh::History& history);

KeyFile key_file_of(const Settings& settings, const ApproverEnrolled& approver);

}  // namespace meshledger::cli
