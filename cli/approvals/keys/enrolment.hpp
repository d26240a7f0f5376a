#pragma once

#include "cli/command_line.hpp"
#include "schema/events.hpp"

namespace meshledger::cli {

/// Enrols an approver with the key that this machine has under that name, or with a new one. It may
/// ask for a passphrase. Throws CommandRefused if the name is enrolled already.
ApproverEnrolled enrol(const CliArguments& args, const AgentId& name, bool is_machine);

/// Enrols the approver, unless the name has a key already: a further key needs only its entry in
/// the policy. Returns whether it did. Throws CommandRefused if the key is another's.
bool enrol_if_new(const CliArguments& args, const ApproverEnrolled& approver);

/// Those in the policy on this repository's target. None if that cannot be read, which the gate
/// explains.
std::vector<ApproverEnrolled> approvers_of_policy(const Environment& environment);

/// Throws unless a person could be shown this name as it is.
void require_plain_name(const AgentId& name);

}  // namespace meshledger::cli
