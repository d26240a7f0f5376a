#pragma once

#include <array>
#include <string_view>

#include "mesh/core/key.hpp"

namespace meshledger::mesh {

/// The keys that several features look up.
namespace keys {

Key<RequestKeyed> request(const Actor& actor, std::string_view tool, std::string_view key);

Key<FleetCreated> fleet(const FleetId& fleet);
Key<FleetStatusChanged> fleet_status(const FleetId& fleet);
Key<FleetTimeoutSet> timeout(const FleetId& fleet);
Key<AgentSpawned> members(const FleetId& fleet);
Key<AgentSpawned> agent(const AgentId& agent);
Key<AgentSpawned> children(const AgentId& parent);

/// In any repository.
Key<FleetCreated> fleets_named(std::string_view name);
Key<FleetCreated> named_fleets(const std::optional<Repository>& repository);
Key<AgentJoined> joining(const AgentId& agent);
Key<AgentJoined> joining(const Signer& key);
Key<AgentJoined> joins(const FleetId& fleet);
Key<AgentJoined> joins(const FleetId& fleet, std::string_view name);
/// In any fleet.
Key<AgentJoined> joins_named(std::string_view name);
Key<RoleChanged> roles(const AgentId& agent);
Key<AgentLeft> departure(const AgentId& agent);

Key<AttemptQueued> attempt(const AttemptId& attempt);
/// Those at the agent's own task.
Key<AttemptQueued> tries(const AgentId& agent);
Key<AttemptStarted> start(const AttemptId& attempt);
/// Of all the agent's attempts, at turns too.
Key<AttemptStarted> starts(const AgentId& agent);
Key<AttemptStarted> holder(const Signer& key);
Key<WorkerLaunched> launch(const AttemptId& attempt);
Key<SessionReported> session(const AttemptId& attempt);
Key<StopRequested> stop_request(const AttemptId& attempt);
Key<AttemptEnded> ending(const AttemptId& attempt);

Key<MessageSent> messages();
Key<MessageSent> message(const MessageId& message);
Key<MessageSeen> sighting(const MessageId& message, const AgentId& agent);
Key<MessageSeen> sightings_by(const AgentId& agent);
Key<MessageAcknowledged> acknowledgement(const MessageId& message, const AgentId& agent);
Key<ReceiptWritten> receipt(const MessageId& message, const AgentId& agent,
                            std::string_view action);

Key<MessageSent> turns(const DiscussionId& discussion);
Key<AttemptQueued> wakes(const DiscussionId& discussion);
Key<AttemptQueued> wakes(const AgentId& agent);

Key<CouncilOpened> council(const MessageId& council);
Key<BallotCast> ballots(const MessageId& council, const AgentId& voter);
Key<CouncilResolved> resolution(const MessageId& council);
Key<CouncilOpened> councils_on(std::string_view commit);
/// Those whose change has this patch, as a whole or in its last commit.
Key<CouncilOpened> councils_on(const Digest& patch);
/// Every sighting, acknowledgement, receipt and ballot of a message, whoever made it.
std::array<HistoryKey, 4> responses(const MessageId& message);

Key<ApproverEnrolled> enrolments();
Key<ApproverEnrolled> enrolments(const AgentId& name);
Key<ApproverEnrolled> enrolments(const Signer& key);
Key<ApproverReleased> releases(const AgentId& name);

Key<CapabilityRegistered> capability(const AgentId& agent);
/// By `name@vN`.
Key<TemplateSaved> fleet_template(std::string_view key);
Key<TemplateSaved> template_versions(std::string_view name);
Key<WorkReceiptRecorded> work_receipt(std::string_view task, std::int64_t run);

Key<A2aMessageReceived> a2a_messages(const FleetId& task);
/// Those of all that agent's tasks, or of those in one context.
Key<A2aMessageReceived> a2a_messages_to(std::string_view addressee);
Key<A2aMessageReceived> a2a_messages_to(std::string_view addressee, std::string_view context);

Key<LetterFiled> letters(std::string_view id);
Key<LetterRead> reading(Position filing);

Key<TextRedacted> redaction(Position event);
Key<TextRedacted> redactions();

Key<OutcomeImported> imported_outcome(const AgentId& agent);
Key<AgentLost> loss(const AgentId& agent);
/// By the record's key, in any collection.
Key<RemainderImported> remainders(std::string_view key);

PresentKey<AttemptQueued> queued_attempts();
PresentKey<AttemptStarted> running_attempts();
PresentKey<CouncilOpened> open_councils();
/// Agents that were imported while at work.
PresentKey<OutcomeImported> stranded_agents();
/// Those that no event has ended or replaced. Some may have lapsed.
PresentKey<PathClaimed> claims(const Repository& repository);
PresentKey<PathClaimed> claim(const Repository& repository, std::string_view pattern);

// Each of these is one member of a set above, which events add to the set and drop from it.
PresentKey<AttemptQueued> queued_attempt(const AttemptId& attempt);
PresentKey<AttemptStarted> running_attempt(const AttemptId& attempt);
PresentKey<CouncilOpened> open_council(const MessageId& council);
PresentKey<OutcomeImported> stranded_agent(const AgentId& agent);

}  // namespace keys

/// Files each event under its keys. Every Log of a ledger is opened with this.
eventlog::Indexer indexer();

}  // namespace meshledger::mesh
