#pragma once

#include <string>
#include <vector>

#include "approvals/gate/gate.hpp"
#include "platform/formats/json/json.hpp"

/// What the gate has found about a commit, as in-toto statements. docs/guides/attestations.md
/// specifies them. They hold no free text and no local path, so they can be published.
namespace meshledger::approvals {

/// `decisions` are those of `audit_commit`, for the branch `target`, and not from before the
/// policy. The statement of approval is there only if they all pass, since many tools ask no more
/// than whether it exists. There is one of test results for each run that the gate went by.
std::vector<JsonObject> statements_of(const GateDecisions& decisions, const std::string& target,
                                      const git::Commits& commits,
                                      const EvidenceSource& evidence_source);

}  // namespace meshledger::approvals
