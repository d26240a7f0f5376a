#pragma once

#include <functional>
#include <map>
#include <string>

#include "approvals/proofs/council_evidence.hpp"
#include "approvals/proofs/mail_signatures.hpp"
#include "platform/formats/json/json.hpp"

/// What a council's evidence says, for people and for programs. All text is safe to print.
namespace meshledger::approvals {

/// What to print in place of some agents' ids.
using AgentLabels = std::map<AgentId, std::string>;
/// Labels such as `builder[5c1e09af]`, for the council's agents that have a name or a role. The
/// short id keeps an agent from passing for a person, or for another agent of the same name.
AgentLabels agent_labels(const mesh::History& history, const CouncilOpened& terms);

/// How a time is put. A proof is read anywhere, so by default it is in UTC.
using TimeWriter = std::function<std::string(Time)>;
std::string in_utc(Time time);

/// Who sent or proposed which text, and for a council its change and its terms.
std::string describe_proposal(const CouncilEvidence& evidence, const AgentLabels& labels,
                              const TimeWriter& when = in_utc);
/// Each voter's last ballot, or silence.
std::string describe_votes(const CouncilEvidence& evidence, const mesh::Council& council,
                           const AgentLabels& labels, const TimeWriter& when = in_utc);
/// Whose approval a council needs, as in "lead and ci" or "2 of ci, lead, qa, including ci".
std::string describe_quorum(const CouncilOpened& terms);
/// As in "commit 1f0c9a7e52d4" or "the 3 commits 9b2e…..1f0c…".
std::string describe(const Change& change);
std::string short_commit(std::string_view id);

/// The proposal, the votes, the outcome and the other responses.
std::string describe_in_full(const CouncilEvidence& evidence, const MailSignatures& signatures);
/// A reviewer's council: who voted how on which change, and the findings if the text is there.
std::string describe_review(const CouncilEvidence& evidence, const TimeWriter& when = in_utc);

/// Appends the run's results, each with the run's sandbox and the key that signed it.
void add_tests(JsonArray& tests, const TestsRan& run);
JsonObject json_of(const Change& change);

}  // namespace meshledger::approvals
