#pragma once

#include <string>

#include "approvals/gate/evidence_source.hpp"
#include "cli/command_line.hpp"
#include "cli/workspace.hpp"

namespace meshledger::cli {

/// All that a voter is shown before signing, safe to print: the patch, the proposal, the votes so
/// far, the commits, the tests and the reviews. The patch comes first, so that it scrolls none of
/// the rest away. Throws a CommandRefused if the voter `approves` a patch that cannot be shown.
std::string briefing_for(const CliArguments& args, Workspace& workspace,
                         const approvals::CouncilEvidence& evidence, const mesh::Council& council,
                         const ApproverEnrolled& voter, bool approves);
/// The same in a clone, from git and from what another machine's ledger has `published`.
std::string briefing_for(const CliArguments& args, const approvals::EvidenceSource& published,
                         const approvals::CouncilEvidence& evidence, const mesh::Council& council,
                         const ApproverEnrolled& voter, bool approves);

}  // namespace meshledger::cli
