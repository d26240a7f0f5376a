#pragma once

#include <string>

#include "approvals/proofs/proof.hpp"
#include "platform/formats/json/json.hpp"

/// What a council's evidence says, for people and for programs. All text is safe to print.
namespace meshledger::approvals {

/// Who sent or proposed which text, and for a council its change and its terms.
std::string describe_proposal(const CouncilEvidence& evidence);
/// Each voter's last ballot, or silence.
std::string describe_votes(const CouncilEvidence& evidence, const mesh::Council& council);
/// As in "commit 1f0c9a7e52d4" or "the 3 commits 9b2e…..1f0c…".
std::string describe(const Change& change);
std::string short_commit(std::string_view id);

/// Those, and what rests on signatures, what on the key's holder, and what on nobody.
std::string text_of(const Proven& proven);
JsonObject json_of(const Proven& proven);
JsonObject json_of(const Change& change);

}  // namespace meshledger::approvals
