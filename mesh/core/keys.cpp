#include "mesh/core/keys.hpp"

#include "mesh/core/aliases.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {
namespace keys {

Key<RequestKeyed> request(const Actor& actor, std::string_view tool, std::string_view key) {
  return {'k', {name_of(actor.kind), actor.id.str(), tool, key}};
}

Key<FleetCreated> fleet(const FleetId& fleet) { return {'f', {fleet.str()}}; }
Key<FleetStatusChanged> fleet_status(const FleetId& fleet) { return {'F', {fleet.str()}}; }
Key<FleetTimeoutSet> timeout(const FleetId& fleet) { return {'O', {fleet.str()}}; }
Key<AgentSpawned> members(const FleetId& fleet) { return {'A', {fleet.str()}}; }
Key<AgentSpawned> agent(const AgentId& agent) { return {'a', {agent.str()}}; }
Key<AgentSpawned> children(const AgentId& parent) { return {'p', {parent.str()}}; }

Key<FleetCreated> fleets_named(std::string_view name) { return {'N', {name}}; }

Key<FleetCreated> named_fleets(const std::optional<Repository>& repository) {
  return {'P', {repository.value_or(Repository{}).str()}};
}

Key<AgentJoined> joining(const AgentId& agent) { return {'j', {agent.str()}}; }
Key<AgentJoined> joining(const PublicKey& key) { return {'K', {key.view()}}; }
Key<AgentJoined> joins(const FleetId& fleet) { return {'J', {fleet.str()}}; }

Key<AgentJoined> joins(const FleetId& fleet, std::string_view name) {
  return {'J', {fleet.str(), name}};
}

Key<AgentJoined> joins_named(std::string_view name) { return {'S', {name}}; }
Key<RoleChanged> roles(const AgentId& agent) { return {'B', {agent.str()}}; }
Key<AgentLeft> departure(const AgentId& agent) { return {'E', {agent.str()}}; }

Key<AttemptQueued> attempt(const AttemptId& attempt) { return {'t', {attempt.str()}}; }
Key<AttemptQueued> tries(const AgentId& agent) { return {'T', {agent.str()}}; }
Key<AttemptStarted> start(const AttemptId& attempt) { return {'u', {attempt.str()}}; }
Key<AttemptStarted> starts(const AgentId& agent) { return {'U', {agent.str()}}; }
Key<AttemptStarted> holder(const PublicKey& key) { return {'h', {key.view()}}; }
Key<WorkerLaunched> launch(const AttemptId& attempt) { return {'w', {attempt.str()}}; }
Key<SessionReported> session(const AttemptId& attempt) { return {'n', {attempt.str()}}; }
Key<StopRequested> stop_request(const AttemptId& attempt) { return {'x', {attempt.str()}}; }
Key<AttemptEnded> ending(const AttemptId& attempt) { return {'e', {attempt.str()}}; }

Key<MessageSent> messages() { return {'m', {}}; }
Key<MessageSent> message(const MessageId& message) { return {'m', {message.str()}}; }

Key<MessageSeen> sighting(const MessageId& message, const AgentId& agent) {
  return {'s', {message.str(), agent.str()}};
}

Key<MessageAcknowledged> acknowledgement(const MessageId& message, const AgentId& agent) {
  return {'M', {message.str(), agent.str()}};
}

Key<ReceiptWritten> receipt(const MessageId& message, const AgentId& agent,
                            std::string_view action) {
  return {'r', {message.str(), agent.str(), action}};
}

Key<MessageSent> turns(const DiscussionId& discussion) { return {'d', {discussion.str()}}; }
Key<AttemptQueued> wakes(const DiscussionId& discussion) { return {'D', {discussion.str()}}; }
Key<AttemptQueued> wakes(const AgentId& agent) { return {'W', {agent.str()}}; }

Key<CouncilOpened> council(const MessageId& council) { return {'c', {council.str()}}; }

Key<BallotCast> ballots(const MessageId& council, const AgentId& voter) {
  return {'b', {council.str(), voter.str()}};
}

Key<CouncilResolved> resolution(const MessageId& council) { return {'C', {council.str()}}; }
Key<CouncilOpened> councils_on(std::string_view commit) { return {'g', {commit}}; }
Key<CouncilOpened> councils_on(const Digest& patch) { return {'G', {patch.view()}}; }
std::array<eventlog::IndexKey, 4> responses(const MessageId& message) {
  const auto of_anyone = [&](char tag) { return eventlog::IndexKey{tag, {message.str()}}; };
  return {of_anyone('s'), of_anyone('M'), of_anyone('r'), of_anyone('b')};
}

Key<ApproverEnrolled> enrolments() { return {'v', {}}; }
Key<ApproverEnrolled> enrolments(const AgentId& name) { return {'v', {name.str()}}; }
Key<ApproverEnrolled> enrolments(const PublicKey& key) { return {'H', {key.view()}}; }
Key<ApproverReleased> releases(const AgentId& name) { return {'V', {name.str()}}; }

Key<CapabilityRegistered> capability(const AgentId& agent) { return {'y', {agent.str()}}; }
Key<TemplateSaved> fleet_template(std::string_view key) { return {'Y', {key}}; }
Key<TemplateSaved> template_versions(std::string_view name) { return {'X', {name}}; }

Key<WorkReceiptRecorded> work_receipt(std::string_view task, std::int64_t run) {
  return {'0', {task, std::to_string(run)}};
}

Key<A2aMessageReceived> a2a_messages(const FleetId& task) { return {'2', {task.str()}}; }
Key<A2aMessageReceived> a2a_messages_to(std::string_view addressee) { return {'3', {addressee}}; }

Key<A2aMessageReceived> a2a_messages_to(std::string_view addressee, std::string_view context) {
  return {'3', {addressee, context}};
}

Key<LetterFiled> letters(std::string_view id) { return {'4', {id}}; }
Key<LetterRead> reading(Position filing) { return {'5', {to_big_endian(filing.index)}}; }

Key<TextRedacted> redaction(Position event) { return {'z', {to_big_endian(event.index)}}; }
Key<TextRedacted> redactions() { return {'Z', {}}; }

Key<OutcomeImported> imported_outcome(const AgentId& agent) { return {'i', {agent.str()}}; }
Key<AgentLost> loss(const AgentId& agent) { return {'L', {agent.str()}}; }
Key<RemainderImported> remainders(std::string_view key) { return {'R', {key}}; }

Key<AttemptQueued> queued_attempts() { return {'q', {}}; }
Key<AttemptStarted> running_attempts() { return {'l', {}}; }
Key<CouncilOpened> open_councils() { return {'o', {}}; }
Key<OutcomeImported> stranded_agents() { return {'I', {}}; }
Key<PathClaimed> claims(const Repository& repository) { return {'Q', {repository.str()}}; }

Key<PathClaimed> claim(const Repository& repository, std::string_view pattern) {
  return {'Q', {repository.str(), pattern}};
}

}  // namespace keys

namespace {

using eventlog::IndexChanges;
using eventlog::IndexKey;

/// One member of a key that shrinks.
IndexKey among(const IndexKey& set, const Identifier auto& id) {
  return {set.bytes().front(), {id.str()}};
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
        .added = {keys::attempt(event.attempt), among(keys::queued_attempts(), event.attempt),
                  event.turn ? keys::wakes(event.agent) : keys::tries(event.agent)}};
    if (event.turn) changes.added.push_back(keys::wakes(event.turn->discussion));
    return changes;
  }

  IndexChanges operator()(const AttemptStarted& event) const {
    return {.added = {keys::start(event.attempt), keys::starts(event.agent),
                      keys::holder(event.key), among(keys::running_attempts(), event.attempt)},
            .dropped = {among(keys::queued_attempts(), event.attempt)}};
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
                         .dropped = {among(keys::queued_attempts(), event.attempt),
                                     among(keys::running_attempts(), event.attempt)}};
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
        .added = {keys::council(event.council), among(keys::open_councils(), event.council)}};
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
            .dropped = {among(keys::open_councils(), event.council)}};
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
    if (is_live(event.status)) changes.added.push_back(among(keys::stranded_agents(), event.agent));
    return changes;
  }

  IndexChanges operator()(const RemainderImported& event) const {
    return {.added = {keys::remainders(event.key)}};
  }

  IndexChanges operator()(const AgentLost& event) const {
    return {.added = {keys::loss(event.agent)},
            .dropped = {among(keys::stranded_agents(), event.agent)}};
  }
};

}  // namespace

eventlog::Indexer indexer() {
  return {.version = 8, .changes = [](const Event& event) {
            auto changes = std::visit(EventIndexer{event.actor}, event.body);
            index_inboxes(event, changes);
            index_aliases(event.body, changes);
            return changes;
          }};
}

}  // namespace meshledger::mesh
