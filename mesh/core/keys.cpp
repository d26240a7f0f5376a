#include "mesh/core/keys.hpp"

#include "mesh/core/aliases.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/messages/people.hpp"

namespace meshledger::mesh {
namespace {
namespace tags {

const Tag<RequestKeyed> request{'k'};

const Tag<FleetCreated> fleet{'f'};
const Tag<FleetStatusChanged> fleet_status{'F'};
const Tag<FleetTimeoutSet> timeout{'O'};
const Tag<AgentSpawned> members{'A'};
const Tag<AgentSpawned> agent{'a'};
const Tag<AgentSpawned> children{'p'};

const Tag<FleetCreated> fleets_named{'N'};
const Tag<FleetCreated> named_fleets{'P'};
const Tag<AgentJoined> joining{'j'};
const Tag<AgentJoined> joining_by_key{'K'};
const Tag<AgentJoined> joins{'J'};
const Tag<AgentJoined> joins_by_name{'j', 'n'};
const Tag<AgentJoined> joins_named{'S'};
const Tag<RoleChanged> roles{'B'};
const Tag<AgentLeft> departure{'E'};

const Tag<AttemptQueued> attempt{'t'};
const Tag<AttemptQueued> tries{'T'};
const Tag<AttemptStarted> start{'u'};
const Tag<AttemptStarted> starts{'U'};
const Tag<AttemptStarted> holder{'h'};
const Tag<WorkerLaunched> launch{'w'};
const Tag<SessionReported> session{'n'};
const Tag<StopRequested> stop_request{'x'};
const Tag<AttemptEnded> ending{'e'};

const Tag<MessageSent> messages{'m'};
const Tag<MessageSeen> sighting{'s'};
const Tag<MessageSeen> sightings_by{'s', 'a'};
const Tag<MessageAcknowledged> acknowledgement{'M'};
const Tag<ReceiptWritten> receipt{'r'};

const Tag<MessageSent> turns{'d'};
const Tag<AttemptQueued> wakes_in_discussion{'D'};
const Tag<AttemptQueued> wakes_of_agent{'W'};

const Tag<CouncilOpened> council{'c'};
const Tag<BallotCast> ballots{'b'};
const Tag<CouncilResolved> resolution{'C'};
const Tag<CouncilOpened> councils_on_commit{'g'};
const Tag<CouncilOpened> councils_on_patch{'G'};

const Tag<ApproverEnrolled> enrolments{'v'};
const Tag<ApproverEnrolled> enrolments_of_key{'H'};
const Tag<ApproverReleased> releases{'V'};

const Tag<CapabilityRegistered> capability{'y'};
const Tag<TemplateSaved> fleet_template{'Y'};
const Tag<TemplateSaved> template_versions{'X'};
const Tag<WorkReceiptRecorded> work_receipt{'0'};

const Tag<A2aMessageReceived> a2a_messages{'2'};
const Tag<A2aMessageReceived> a2a_messages_to{'3'};
const Tag<LetterFiled> letters{'4'};
const Tag<LetterRead> reading{'5'};

const Tag<TextRedacted> redaction{'z'};
const Tag<TextRedacted> redactions{'Z'};

const Tag<OutcomeImported> imported_outcome{'i'};
const Tag<AgentLost> loss{'L'};
const Tag<RemainderImported> remainders{'R'};

const PresentTag<AttemptQueued> queued_attempts{'q'};
const PresentTag<AttemptStarted> running_attempts{'l'};
const PresentTag<CouncilOpened> open_councils{'o'};
const PresentTag<OutcomeImported> stranded_agents{'I'};
const PresentTag<PathClaimed> claims{'Q'};

}  // namespace tags
}  // namespace

namespace keys {

Key<RequestKeyed> request(const Actor& actor, std::string_view tool, std::string_view key) {
  return {tags::request, {name_of(actor.kind), actor.id.str(), tool, key}};
}

Key<FleetCreated> fleet(const FleetId& fleet) { return {tags::fleet, {fleet.str()}}; }
Key<FleetStatusChanged> fleet_status(const FleetId& fleet) {
  return {tags::fleet_status, {fleet.str()}};
}
Key<FleetTimeoutSet> timeout(const FleetId& fleet) { return {tags::timeout, {fleet.str()}}; }
Key<AgentSpawned> members(const FleetId& fleet) { return {tags::members, {fleet.str()}}; }
Key<AgentSpawned> agent(const AgentId& agent) { return {tags::agent, {agent.str()}}; }
Key<AgentSpawned> children(const AgentId& parent) { return {tags::children, {parent.str()}}; }

Key<FleetCreated> fleets_named(std::string_view name) { return {tags::fleets_named, {name}}; }

Key<FleetCreated> named_fleets(const std::optional<Repository>& repository) {
  return {tags::named_fleets, {repository.value_or(Repository{}).str()}};
}

Key<AgentJoined> joining(const AgentId& agent) { return {tags::joining, {agent.str()}}; }
Key<AgentJoined> joining(const Signer& key) { return {tags::joining_by_key, {key.view()}}; }
Key<AgentJoined> joins(const FleetId& fleet) { return {tags::joins, {fleet.str()}}; }

Key<AgentJoined> joins(const FleetId& fleet, std::string_view name) {
  return {tags::joins_by_name, {fleet.str(), name}};
}

Key<AgentJoined> joins_named(std::string_view name) { return {tags::joins_named, {name}}; }
Key<RoleChanged> roles(const AgentId& agent) { return {tags::roles, {agent.str()}}; }
Key<AgentLeft> departure(const AgentId& agent) { return {tags::departure, {agent.str()}}; }

Key<AttemptQueued> attempt(const AttemptId& attempt) { return {tags::attempt, {attempt.str()}}; }
Key<AttemptQueued> tries(const AgentId& agent) { return {tags::tries, {agent.str()}}; }
Key<AttemptStarted> start(const AttemptId& attempt) { return {tags::start, {attempt.str()}}; }
Key<AttemptStarted> starts(const AgentId& agent) { return {tags::starts, {agent.str()}}; }
Key<AttemptStarted> holder(const Signer& key) { return {tags::holder, {key.view()}}; }
Key<WorkerLaunched> launch(const AttemptId& attempt) { return {tags::launch, {attempt.str()}}; }
Key<SessionReported> session(const AttemptId& attempt) { return {tags::session, {attempt.str()}}; }
Key<StopRequested> stop_request(const AttemptId& attempt) {
  return {tags::stop_request, {attempt.str()}};
}
Key<AttemptEnded> ending(const AttemptId& attempt) { return {tags::ending, {attempt.str()}}; }

Key<MessageSent> messages() { return {tags::messages, {}}; }
Key<MessageSent> message(const MessageId& message) { return {tags::messages, {message.str()}}; }

Key<MessageSeen> sighting(const MessageId& message, const AgentId& agent) {
  return {tags::sighting, {message.str(), agent.str()}};
}

Key<MessageSeen> sightings_by(const AgentId& agent) { return {tags::sightings_by, {agent.str()}}; }

Key<MessageAcknowledged> acknowledgement(const MessageId& message, const AgentId& agent) {
  return {tags::acknowledgement, {message.str(), agent.str()}};
}

Key<ReceiptWritten> receipt(const MessageId& message, const AgentId& agent,
                            std::string_view action) {
  return {tags::receipt, {message.str(), agent.str(), action}};
}

Key<MessageSent> turns(const DiscussionId& discussion) { return {tags::turns, {discussion.str()}}; }
Key<AttemptQueued> wakes(const DiscussionId& discussion) {
  return {tags::wakes_in_discussion, {discussion.str()}};
}
Key<AttemptQueued> wakes(const AgentId& agent) { return {tags::wakes_of_agent, {agent.str()}}; }

Key<CouncilOpened> council(const MessageId& council) { return {tags::council, {council.str()}}; }

Key<BallotCast> ballots(const MessageId& council, const AgentId& voter) {
  return {tags::ballots, {council.str(), voter.str()}};
}

Key<CouncilResolved> resolution(const MessageId& council) {
  return {tags::resolution, {council.str()}};
}
Key<CouncilOpened> councils_on(std::string_view commit) {
  return {tags::councils_on_commit, {commit}};
}
Key<CouncilOpened> councils_on(const Digest& patch) {
  return {tags::councils_on_patch, {patch.view()}};
}

std::array<HistoryKey, 4> responses(const MessageId& message) {
  const auto& id = message.str();
  return {Key{tags::sighting, {id}}, Key{tags::acknowledgement, {id}}, Key{tags::receipt, {id}},
          Key{tags::ballots, {id}}};
}

Key<ApproverEnrolled> enrolments() { return {tags::enrolments, {}}; }
Key<ApproverEnrolled> enrolments(const AgentId& name) { return {tags::enrolments, {name.str()}}; }
Key<ApproverEnrolled> enrolments(const Signer& key) {
  return {tags::enrolments_of_key, {key.view()}};
}
Key<ApproverReleased> releases(const AgentId& name) { return {tags::releases, {name.str()}}; }

Key<CapabilityRegistered> capability(const AgentId& agent) {
  return {tags::capability, {agent.str()}};
}
Key<TemplateSaved> fleet_template(std::string_view key) { return {tags::fleet_template, {key}}; }
Key<TemplateSaved> template_versions(std::string_view name) {
  return {tags::template_versions, {name}};
}

Key<WorkReceiptRecorded> work_receipt(std::string_view task, std::int64_t run) {
  return {tags::work_receipt, {task, std::to_string(run)}};
}

Key<A2aMessageReceived> a2a_messages(const FleetId& task) {
  return {tags::a2a_messages, {task.str()}};
}
Key<A2aMessageReceived> a2a_messages_to(std::string_view addressee) {
  return {tags::a2a_messages_to, {addressee}};
}

Key<A2aMessageReceived> a2a_messages_to(std::string_view addressee, std::string_view context) {
  return {tags::a2a_messages_to, {addressee, context}};
}

Key<LetterFiled> letters(std::string_view id) { return {tags::letters, {id}}; }
Key<LetterRead> reading(Position filing) { return {tags::reading, {to_big_endian(filing.index)}}; }

Key<TextRedacted> redaction(Position event) {
  return {tags::redaction, {to_big_endian(event.index)}};
}
Key<TextRedacted> redactions() { return {tags::redactions, {}}; }

Key<OutcomeImported> imported_outcome(const AgentId& agent) {
  return {tags::imported_outcome, {agent.str()}};
}
Key<AgentLost> loss(const AgentId& agent) { return {tags::loss, {agent.str()}}; }
Key<RemainderImported> remainders(std::string_view key) { return {tags::remainders, {key}}; }

PresentKey<AttemptQueued> queued_attempts() { return {tags::queued_attempts, {}}; }
PresentKey<AttemptStarted> running_attempts() { return {tags::running_attempts, {}}; }
PresentKey<CouncilOpened> open_councils() { return {tags::open_councils, {}}; }
PresentKey<OutcomeImported> stranded_agents() { return {tags::stranded_agents, {}}; }
PresentKey<PathClaimed> claims(const Repository& repository) {
  return {tags::claims, {repository.str()}};
}

PresentKey<PathClaimed> claim(const Repository& repository, std::string_view pattern) {
  return {tags::claims, {repository.str(), pattern}};
}

PresentKey<AttemptQueued> queued_attempt(const AttemptId& attempt) {
  return {tags::queued_attempts, {attempt.str()}};
}

PresentKey<AttemptStarted> running_attempt(const AttemptId& attempt) {
  return {tags::running_attempts, {attempt.str()}};
}

PresentKey<CouncilOpened> open_council(const MessageId& council) {
  return {tags::open_councils, {council.str()}};
}

PresentKey<OutcomeImported> stranded_agent(const AgentId& agent) {
  return {tags::stranded_agents, {agent.str()}};
}

}  // namespace keys

eventlog::Indexer indexer() {
  return {.version = 14, .changes = [](const Event& event) {
            auto changes = std::visit(EventIndexer{event.actor}, event.body);
            index_inboxes(event, changes);
            index_questions(event, changes);
            index_aliases(event.body, changes);
            return changes;
          }};
}

}  // namespace meshledger::mesh
