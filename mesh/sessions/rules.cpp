#include "mesh/sessions/rules.hpp"

#include <set>

#include "mesh/core/event_indexer.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

const Tag<SessionStarted> session_starts_tag{'h', 's'};
const Tag<SessionStarted> sessions_of_agent_tag{'h', 'a'};
const Tag<SessionStarted> sessions_in_repository_tag{'h', 'r'};
const Tag<SessionEnded> session_ends_tag{'h', 'e'};
const Tag<SessionEnded> absences_tag{'h', 'w'};
const Tag<SessionEnded> absences_from_fleet_tag{'h', 'g'};
const Tag<SessionStarted> returns_to_fleet_tag{'h', 'b'};
const Tag<PromptGiven> prompts_tag{'h', 'p'};
const Tag<Body> session_texts_tag{'h', 't'};
const Tag<UsageReported> usage_reports_tag{'h', 'u'};
const Tag<Body> recordings_tag{'h', 'i'};
const Tag<FileEdited> edits_of_file_tag{'h', 'f'};
const Tag<FileEdited> edits_with_anchor_tag{'h', 'l'};
const Tag<EditsMissed> missed_edits_tag{'h', 'm'};

Key<SessionEnded> session_ends(const SessionId& session) {
  return {session_ends_tag, {session.str()}};
}

bool has_other_session(const History& history, const SessionStarted& own) {
  const auto is_other = [&](const SessionStarted& start) {
    if (start.session == own.session) return false;
    const auto open = open_session(history, start.session);
    return open && open->agent == own.agent;
  };
  return history.last_that(keys::sessions_of(own.agent), is_other).has_value();
}

bool is_recorder_of(const RuleContext& context, const AgentId& agent, const SessionId& session) {
  const auto& history = context.history;
  if (context.caller.actor == Actor::system()) {
    const AttemptId attempt{session.str()};
    const auto start = history.last(keys::start(attempt));
    return start && start->agent == agent && !history.has(keys::ending(attempt));
  }
  const auto start = open_session(history, session);
  return start && start->agent == agent && context.caller.actor == Actor::joined(agent);
}

}  // namespace

Key<SessionStarted> keys::session_starts(const SessionId& session) {
  return {session_starts_tag, {session.str()}};
}
Key<SessionStarted> keys::sessions_of(const AgentId& agent) {
  return {sessions_of_agent_tag, {agent.str()}};
}
Key<SessionStarted> keys::sessions_in(const Repository& repository, std::string_view host) {
  return {sessions_in_repository_tag, {repository.str(), host}};
}
Key<SessionEnded> keys::absences(const AgentId& agent) { return {absences_tag, {agent.str()}}; }
Key<SessionEnded> keys::absences_from(const FleetId& fleet) {
  return {absences_from_fleet_tag, {fleet.str()}};
}
Key<SessionStarted> keys::returns_to(const FleetId& fleet) {
  return {returns_to_fleet_tag, {fleet.str()}};
}
Key<PromptGiven> keys::prompts(const SessionId& session) { return {prompts_tag, {session.str()}}; }
Key<Body> keys::session_texts(const AgentId& agent) { return {session_texts_tag, {agent.str()}}; }
Key<UsageReported> keys::usage_reports(const SessionId& session) {
  return {usage_reports_tag, {session.str()}};
}
Key<Body> keys::recordings_in(const Repository& repository) {
  return {recordings_tag, {repository.str()}};
}
Key<FileEdited> keys::edits_of(const Repository& repository, std::string_view path) {
  return {edits_of_file_tag, {repository.str(), path}};
}
Key<FileEdited> keys::edits_with(const Repository& repository, Fingerprint anchor) {
  return {edits_with_anchor_tag, {repository.str(), fmt::format("{:x}", anchor)}};
}
Key<EditsMissed> keys::missed_edits(const Repository& repository) {
  return {missed_edits_tag, {repository.str()}};
}

std::optional<Fact<SessionStarted>> open_session(const History& history, const SessionId& session) {
  auto start = history.last(keys::session_starts(session));
  return start && !history.first(session_ends(session), start->position) ? start : std::nullopt;
}

bool is_away(const History& history, const AgentId& agent) {
  const auto absence = history.last(keys::absences(agent));
  return absence && !history.first(keys::sessions_of(agent), absence->position);
}

Decision decide(const RuleContext& context, const SessionStarted& start) {
  const auto& history = context.history;
  if (context.caller.actor != Actor::joined(start.agent))
    return refuse(Refusal::not_allowed, "only a joined agent itself can start its session");
  if (start.repository != repository_of(history, start.agent))
    return refuse(Refusal::not_allowed, "a session belongs to the repository of its agent");
  if (const auto open = open_session(history, start.session)) {
    if (open->agent == start.agent) return nothing();
    return refuse(Refusal::id_taken, "session {} is agent {}'s", start.session, open->agent);
  }
  auto started = start;
  started.returns_to =
      is_away(history, start.agent) ? fleet_of(history, start.agent) : std::nullopt;
  return emit(started);
}

Decision decide(const RuleContext& context, const EndSession& command) {
  const auto& history = context.history;
  const auto start = open_session(history, command.session);
  if (!start) return nothing();
  const auto& actor = context.caller.actor;
  if (actor != Actor::system() && actor != Actor::joined(start->agent))
    return refuse(Refusal::not_allowed, "session {} is another agent's", command.session);
  const auto member = history.last(keys::joining(start->agent));
  SessionEnded end{.agent = start->agent, .session = command.session, .reason = command.reason};
  if (member && member->is_for_session && !has_other_session(history, *start)) {
    end.away_from = member->fleet;
    for (const auto& peer : joined_members_of(history, member->fleet)) {
      if (peer.agent != end.agent) end.staying.push_back(peer.agent);
    }
  }
  return emit(end);
}

Decision decide(const RuleContext& context, const RecordActivity& command) {
  const auto record_if_allowed = [&context](const auto& event) -> Decision {
    if (is_recorder_of(context, event.agent, event.session)) return emit(event);
    return refuse(Refusal::not_allowed, "{} is not an open session that you record for agent {}",
                  event.session, event.agent);
  };
  return std::visit(record_if_allowed, command.activity);
}

IndexChanges EventIndexer::operator()(const SessionStarted& event) const {
  IndexChanges changes{
      .added = {keys::session_starts(event.session), keys::sessions_of(event.agent)}};
  if (event.returns_to) changes.added.push_back(keys::returns_to(*event.returns_to));
  if (const auto& repository = event.repository) {
    changes.added.push_back(keys::sessions_in(*repository, event.host));
    changes.added.push_back(keys::recordings_in(*repository));
  }
  return changes;
}

IndexChanges EventIndexer::operator()(const SessionEnded& event) const {
  IndexChanges changes{.added = {session_ends(event.session)}};
  if (event.away_from) {
    changes.added.push_back(keys::absences(event.agent));
    changes.added.push_back(keys::absences_from(*event.away_from));
  }
  return changes;
}

IndexChanges EventIndexer::operator()(const PromptGiven& event) const {
  return {.added = {keys::prompts(event.session), keys::session_texts(event.agent)}};
}

IndexChanges EventIndexer::operator()(const CommandRan& event) const {
  return {.added = {keys::session_texts(event.agent)}};
}

IndexChanges EventIndexer::operator()(const FileEdited& event) const {
  IndexChanges changes{.added = {keys::edits_of(event.repository, event.path),
                                 keys::recordings_in(event.repository)}};
  for (const auto anchor : std::set(event.anchors.begin(), event.anchors.end()))
    changes.added.push_back(keys::edits_with(event.repository, anchor));
  return changes;
}

IndexChanges EventIndexer::operator()(const EditsMissed& event) const {
  return {.added = {keys::missed_edits(event.repository)}};
}

IndexChanges EventIndexer::operator()(const UsageReported& event) const {
  return {.added = {keys::usage_reports(event.session)}};
}

Decision Redecider::operator()(const SessionStarted& event) const { return decide(context, event); }

Decision Redecider::operator()(const SessionEnded& event) const {
  return decide(context, EndSession{.session = event.session, .reason = event.reason});
}

Decision Redecider::operator()(const PromptGiven& event) const {
  return decide(context, RecordActivity{event});
}

Decision Redecider::operator()(const CommandRan& event) const {
  return decide(context, RecordActivity{event});
}

Decision Redecider::operator()(const FileEdited& event) const {
  return decide(context, RecordActivity{event});
}

Decision Redecider::operator()(const EditsMissed& event) const {
  return decide(context, RecordActivity{event});
}

Decision Redecider::operator()(const UsageReported& event) const {
  return decide(context, RecordActivity{event});
}

}  // namespace meshledger::mesh
