#include "runtime/runtime.hpp"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/predicate.hpp>

namespace meshledger::runtime {
namespace {

bool is_version(std::string_view label) {
  constexpr std::size_t longest = 64;
  const auto is_plain = [](unsigned char character) { return std::isalnum(character) != 0; };
  const auto is_allowed = [&](char character) {
    return is_plain(static_cast<unsigned char>(character)) || character == '.' ||
           character == '+' || character == '-';
  };
  return !label.empty() && label.size() <= longest &&
         is_plain(static_cast<unsigned char>(label.front())) &&
         std::ranges::all_of(label, is_allowed);
}

}  // namespace

std::optional<std::string> Runtime::objection_to(const AgentSpawned& agent) const {
  const auto takes_no = [this](std::string_view argument) {
    return fmt::format("the runtime {} takes no '{}'", id, argument);
  };
  if (agent.model && models == Models::none) return takes_no("model");
  if (agent.agent_file && !takes_agent) return takes_no("agent");
  if (kind == Kind::text && agent.workspace_binding) return takes_no("workspace_binding");
  if (kind == Kind::text && agent.expects_artifact) return takes_no("expects_artifact");
  return std::nullopt;
}

Runtime text_runtime(std::string id, const Environment& environment, const std::string& prefix,
                     void (*prepare)(const Briefing&, Invocation&)) {
  Runtime runtime{.id = std::move(id),
                  .kind = Runtime::Kind::text,
                  .remedy = fmt::format("set {0}_COMMAND to its program, and {0}_VERSION", prefix),
                  .prepare = prepare};
  const auto program = environment.find(prefix + "_COMMAND");
  if (!program) return runtime;
  if (!is_version(environment.find(prefix + "_VERSION").value_or(""))) {
    environment.reject(prefix + "_VERSION",
                       fmt::format("a label such as 1.2.0, since {}_COMMAND is set", prefix));
  }
  runtime.command = {*program, "Carry out the request that is on standard input."};
  return runtime;
}

}  // namespace meshledger::runtime
