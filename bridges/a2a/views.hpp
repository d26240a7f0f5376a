#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bridges/a2a/agents_file.hpp"
#include "mesh/a2a/rules.hpp"
#include "platform/formats/json/json_fwd.hpp"

/// Tasks and agents as the objects of A2A 1.0.
namespace meshledger::a2a {

std::string_view name_of(mesh::A2aTask::State state);

struct Detail {
  /// The last so many of its messages. By default all.
  std::optional<std::size_t> history{};
  bool has_artifacts = true;
};

JsonObject json_of(const mesh::History& history, const mesh::A2aTask& task, const Detail& detail);

/// The events that tell a stream of the state that the task has come to.
std::vector<JsonObject> updates_on(const mesh::History& history, const mesh::A2aTask& task);

/// `url` is that under which the agent's routes lie.
JsonObject card_of(const ServedAgent& agent, const std::string& url);

/// With its text. Nothing until the worker has had its last attempt.
std::optional<mesh::Fact<AttemptEnded>> ending_of(const mesh::History& history,
                                                  const AgentId& worker);

}  // namespace meshledger::a2a
