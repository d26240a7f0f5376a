#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "mesh/core/identity.hpp"

/// The record of what agents do in their hosts: sessions, prompts, commands, edits and usage.
namespace meshledger::mesh {

namespace keys {
Key<SessionStarted> session_starts(const SessionId& session);
Key<SessionStarted> sessions_of(const AgentId& agent);
Key<SessionStarted> sessions_in(const Repository& repository, std::string_view host);
/// The ends of sessions with which the agent went away.
Key<SessionEnded> absences(const AgentId& agent);
Key<SessionEnded> absences_from(const FleetId& fleet);
/// The starts of sessions with which an agent that was away came back.
Key<SessionStarted> returns_to(const FleetId& fleet);
Key<PromptGiven> prompts(const SessionId& session);
/// The agent's prompts and commands.
Key<Body> session_texts(const AgentId& agent);
Key<UsageReported> usage_reports(const SessionId& session);

/// The starts of its sessions, and its edits.
Key<Body> recordings_in(const Repository& repository);
Key<FileEdited> edits_of(const Repository& repository, std::string_view path);
Key<FileEdited> edits_with(const Repository& repository, Fingerprint anchor);
Key<EditsMissed> missed_edits(const Repository& repository);
}  // namespace keys

/// Its last start, unless it has ended since.
std::optional<Fact<SessionStarted>> open_session(const History& history, const SessionId& session);

/// Whether the agent was made for a session, and has none open. It keeps its name and its inbox,
/// but is nobody's peer.
bool is_away(const History& history, const AgentId& agent);

struct EndSession {
  SessionId session;
  std::string reason;
};

struct RecordActivity {
  std::variant<PromptGiven, CommandRan, FileEdited, EditsMissed, UsageReported> activity;
};

/// A joined agent starts its own sessions. A session has one agent at a time.
Decision decide(const RuleContext& context, const SessionStarted& start);
/// Its agent may end it, and so may the program, which finds the hosts that have died.
Decision decide(const RuleContext& context, const EndSession& command);
/// An open session's record is its agent's to write, and a running attempt's is the program's.
Decision decide(const RuleContext& context, const RecordActivity& command);

}  // namespace meshledger::mesh
