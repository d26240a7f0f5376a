#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcp/executor/tool.hpp"
#include "platform/http/url.hpp"

/// The operator's file of the agents that are served by A2A, and of those that tasks may go to.
/// Both readers throw, naming the file and the key, if it is wrong.
namespace meshledger::a2a {

struct ServedAgent {
  std::string name;
  std::string description;
  /// What each of its workers is started as. The prompt goes before the caller's words.
  TemplateAgent worker;
};

struct RemoteAgent {
  http::Url card;
  std::optional<std::string> token{};
  std::optional<Path> authorities{};
};

std::vector<ServedAgent> served_agents(const mcp::Services& process);

/// Also throws if there is none of that id, or if a variable that it uses is not set.
RemoteAgent remote_agent(const Environment& environment, std::string_view id);

}  // namespace meshledger::a2a
