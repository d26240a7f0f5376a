#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcp/executor/tool.hpp"
#include "mesh/a2a/rules.hpp"

/// From a message as a caller sends it, to a worker that has it.
namespace meshledger::a2a {

struct Incoming {
  std::string id;
  /// The task that it continues.
  std::optional<FleetId> task{};
  std::optional<std::string> context{};
  std::vector<A2aPart> parts{};

  /// Takes text and data, and no files.
  static Outcome<Incoming> in(Json message);

  /// Its parts as one text.
  std::string words() const;
};

/// Decides on a new task, whose worker's prompt is `worker`'s and then the message.
Decision open_task(mcp::Call& call, const mesh::RuleContext& context, const Incoming& message,
                   const std::optional<std::string>& addressee, TemplateAgent worker);

/// Decides on mail to the worker of a task that is under way.
Decision continue_task(const mesh::RuleContext& context, const Incoming& message,
                       const mesh::A2aTask& task);

}  // namespace meshledger::a2a
