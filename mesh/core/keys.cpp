#include "mesh/core/keys.hpp"

#include "mesh/core/aliases.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/runs/keys.hpp"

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
  return {tags::joins, {fleet.str(), name}};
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

}  // namespace keys

namespace {

using eventlog::IndexChanges;

/// One member of the set that has this tag.
template <class Kind>
PresentKey<Kind> among(const PresentTag<Kind>& set, const Identifier auto& id) {
  return {set, {id.str()}};
}

struct EventIndexer {
  const Actor& actor;

  /// Those of task graphs.
  IndexChanges operator()(const auto& event) const { return index_changes_of(event); }

  IndexChanges operator()(const LedgerCreated& /*event*/) const { return {}; }

  IndexChanges operator()(const RequestKeyed& event) const {
    return {.added = {keys::request(actor, event.tool, event.key)}};
  }

  IndexChanges operator()(const FleetCreated& event) const {
    if (!event.name)
      return {.added = {keys::fleet(event.fleet), keys::fleets_started_by(actor.id)}};
    return {.added = {keys::fleet(event.fleet), keys::fleets_named(*event.name),
                      keys::named_fleets(event.repository)}};
  }

  IndexChanges operator()(const AgentJoined& event) const {
    return {.added = {keys::joining(event.agent), keys::joining(event.key),
                      keys::joins(event.fleet, event.name), keys::joins_named(event.name)}};
  }

  IndexChanges operator()(const RoleChanged& event) const {
    return {.added = {keys::roles(event.agent)}};
  }

  IndexChanges operator()(const AgentLeft& event) const {
    return {.added = {keys::departure(event.agent)}};
  }

  IndexChanges operator()(const PathClaimed& event) const {
    const auto key = keys::claim(event.repository, event.pattern);
    return {.added = {key}, .dropped = {key}};
  }

  IndexChanges operator()(const ClaimEnded& event) const {
    return {.dropped = {keys::claim(event.repository, event.pattern)}};
  }

  IndexChanges operator()(const FleetStatusChanged& event) const {
    return {.added = {keys::fleet_status(event.fleet)}};
  }

  IndexChanges operator()(const FleetTimeoutSet& event) const {
    return {.added = {keys::timeout(event.fleet)}};
  }

  IndexChanges operator()(const AgentSpawned& event) const {
    IndexChanges changes{.added = {keys::agent(event.agent), keys::members(event.fleet)}};
    if (event.parent) changes.added.push_back(keys::children(*event.parent));
    return changes;
  }

  IndexChanges operator()(const AttemptQueued& event) const {
    IndexChanges changes{
        .added = {keys::attempt(event.attempt), among(tags::queued_attempts, event.attempt),
                  event.turn ? keys::wakes(event.agent) : keys::tries(event.agent)}};
    if (event.turn) changes.added.push_back(keys::wakes(event.turn->discussion));
    return changes;
  }

  IndexChanges operator()(const AttemptStarted& event) const {
    return {.added = {keys::start(event.attempt), keys::starts(event.agent),
                      keys::holder(event.key), among(tags::running_attempts, event.attempt)},
            .dropped = {among(tags::queued_attempts, event.attempt)}};
  }

  IndexChanges operator()(const WorkerLaunched& event) const {
    return {.added = {keys::launch(event.attempt)}};
  }

  IndexChanges operator()(const SessionReported& event) const {
    return {.added = {keys::session(event.attempt)}};
  }

  IndexChanges operator()(const StopRequested& event) const {
    return {.added = {keys::stop_request(event.attempt)}};
  }

  IndexChanges operator()(const AttemptEnded& event) const {
    IndexChanges changes{.added = {keys::ending(event.attempt)},
                         .dropped = {among(tags::queued_attempts, event.attempt),
                                     among(tags::running_attempts, event.attempt)}};
    if (const auto& limit = event.usage_limit) {
      changes.added.push_back(keys::usage_limits());
      changes.added.push_back(keys::usage_limits(limit->host, limit->runtime));
    }
    return changes;
  }

  IndexChanges operator()(const MessageSent& event) const {
    IndexChanges changes{.added = {keys::message(event.message)}};
    if (event.turn && event.correlation) changes.added.push_back(keys::turns(*event.correlation));
    return changes;
  }

  IndexChanges operator()(const DiscussionEscalated& /*event*/) const { return {}; }

  IndexChanges operator()(const MessageSeen& event) const {
    return {.added = {keys::sighting(event.message, event.agent)}};
  }

  IndexChanges operator()(const MessageAcknowledged& event) const {
    return {.added = {keys::acknowledgement(event.message, event.agent)}};
  }

  IndexChanges operator()(const ReceiptWritten& event) const {
    return {.added = {keys::receipt(event.message, event.agent, event.action)}};
  }

  IndexChanges operator()(const CouncilOpened& event) const {
    IndexChanges changes{
        .added = {keys::council(event.council), among(tags::open_councils, event.council)}};
    if (const auto& change = event.change) {
      changes.added.push_back(keys::councils_on(change->commit));
      changes.added.push_back(keys::councils_on(change->patch));
      if (change->last_patch != change->patch)
        changes.added.push_back(keys::councils_on(change->last_patch));
    }
    return changes;
  }

  IndexChanges operator()(const BallotCast& event) const {
    return {.added = {keys::ballots(event.council, event.vote.voter)}};
  }

  IndexChanges operator()(const CouncilResolved& event) const {
    return {.added = {keys::resolution(event.council)},
            .dropped = {among(tags::open_councils, event.council)}};
  }

  IndexChanges operator()(const ApproverEnrolled& event) const {
    return {.added = {keys::enrolments(event.name), keys::enrolments(event.key)}};
  }
  IndexChanges operator()(const ApproverReleased& event) const {
    return {.added = {keys::releases(event.name)}};
  }
  IndexChanges operator()(const CapabilityRegistered& event) const {
    return {.added = {keys::capability(event.agent)}};
  }

  IndexChanges operator()(const TemplateSaved& event) const {
    return {.added = {keys::fleet_template(event.key()), keys::template_versions(event.name)}};
  }

  IndexChanges operator()(const RoutingOutcomeRecorded& /*event*/) const { return {}; }

  IndexChanges operator()(const WorkReceiptRecorded& event) const {
    return {.added = {keys::work_receipt(event.task, event.run)}};
  }

  IndexChanges operator()(const A2aMessageReceived& event) const {
    IndexChanges changes{.added = {keys::a2a_messages(event.task)}};
    if (event.addressee)
      changes.added.push_back(keys::a2a_messages_to(*event.addressee, event.context));
    return changes;
  }

  IndexChanges operator()(const LetterFiled& event) const {
    return {.added = {keys::letters(event.letter)}};
  }

  IndexChanges operator()(const LetterRead& event) const {
    return {.added = {keys::reading(event.filing)}};
  }

  IndexChanges operator()(const TextRedacted& event) const {
    return {.added = {keys::redaction(event.event), keys::redactions()}};
  }

  IndexChanges operator()(const ImportBegan& /*event*/) const { return {}; }
  IndexChanges operator()(const InboxImported& /*event*/) const { return {}; }

  IndexChanges operator()(const OutcomeImported& event) const {
    IndexChanges changes{.added = {keys::imported_outcome(event.agent)}};
    if (is_live(event.status)) changes.added.push_back(among(tags::stranded_agents, event.agent));
    return changes;
  }

  IndexChanges operator()(const RemainderImported& event) const {
    return {.added = {keys::remainders(event.key)}};
  }

  IndexChanges operator()(const AgentLost& event) const {
    return {.added = {keys::loss(event.agent)},
            .dropped = {among(tags::stranded_agents, event.agent)}};
  }
};

}  // namespace

eventlog::Indexer indexer() {
  return {.version = 9, .changes = [](const Event& event) {
            auto changes = std::visit(EventIndexer{event.actor}, event.body);
            index_inboxes(event, changes);
            index_aliases(event.body, changes);
            return changes;
          }};
}

}  // namespace meshledger::mesh
