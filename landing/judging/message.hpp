#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "landing/judging/commit_writer.hpp"
#include "mesh/core/history.hpp"

/// What the commits that land say of themselves.
namespace meshledger::landing {

/// Whether the commit names an agent as its author.
bool is_agents(const CommitWriter::Original& commit);
/// The agent that such a commit names.
AgentId agent_behind(const CommitWriter::Original& commit);

/// For the change as a whole: the caller's own message, else the request if that fits a subject,
/// and then what its authors say of it. `terms` must have been read with its text.
std::string message_of_change(const mesh::History& history, const LandingQueued& terms,
                              std::span<const CommitWriter::Original> commits);

/// What the change was meant to do: what its agent or its run was asked, or else that message, for
/// the commits that `onto` lacks.
std::string request_behind(const mesh::History& history, const LandingQueued& terms,
                           const CommitWriter& writer, const git::CommitId& onto);

/// The lines that name the agents of these commits, and the landing under which the evidence lies.
std::vector<std::string> trailers_for(const LandingQueued& terms,
                                      std::span<const Contribution> authors,
                                      std::span<const CommitWriter::Original> commits);

/// The lines that credit the people whose commits are squashed into one of the first's.
std::vector<std::string> co_authors_of(std::span<const CommitWriter::Original> commits);

/// A person's own trailers stay in the last paragraph, with ours. An agent's words never pass for
/// trailers, so ours then get a paragraph of their own.
std::string with_trailers(const std::string& message, const std::vector<std::string>& trailers,
                          bool is_agents_text);

}  // namespace meshledger::landing
