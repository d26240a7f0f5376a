#include "cli/maintain/cluster/replica_status.hpp"

#include <fmt/ranges.h>

#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/nats/login.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

std::string_view state_of(const eventlog::StreamStatus::Server& server) {
  if (server.is_leader) return "leader";
  return server.is_current ? "current" : "behind";
}

}  // namespace

ReplicaStatus ReplicaStatus::of(const eventlog::Log& log, const Binding& binding) {
  ReplicaStatus standing{.binding = binding, .end = log.read().end(), .root = {}};
  try {
    log.refresh();
    standing.trouble = log.staleness();
    if (!standing.trouble) standing.stream = eventlog::look_up_stream(binding.address, {});
  } catch (const eventlog::Unreachable& failure) {
    standing.trouble = failure.what();
  } catch (const eventlog::Diverged& divergence) {
    standing.trouble = divergence.what();
  }
  const auto snapshot = log.read();
  if (standing.stream) standing.lag = snapshot.end().index - standing.end.index;
  standing.end = snapshot.end();
  standing.root = snapshot.root(snapshot.end());
  return standing;
}

JsonObject ReplicaStatus::json() const {
  auto json = object_of({{"ok", !trouble},
                         {"host", binding.host},
                         {"stream", binding.address.stream},
                         {"urls", eventlog::without_logins(binding.address.servers)},
                         {"position", end.index},
                         {"root", root.hex()},
                         {"lag", lag},
                         {"error", trouble}});
  if (!stream) return json;
  JsonArray servers;
  for (const auto& server : stream->servers)
    servers.push_back(object_of({{"name", server.name}, {"state", state_of(server)}}));
  return object_of({{"sequence", stream->last_sequence},
                    {"replicas", stream->replicas},
                    {"servers", std::move(servers)}},
                   std::move(json));
}

std::string ReplicaStatus::text() const {
  std::string text;
  const auto line = [&text](std::string_view label, const std::string& value) {
    text += fmt::format("{:10}{}\n", label, printable(value));
  };
  line("Host", binding.host);
  line("Stream", fmt::format("{} at {}", binding.address.stream,
                             fmt::join(eventlog::without_logins(binding.address.servers), ", ")));
  if (stream) {
    std::vector<std::string> servers;
    for (const auto& server : stream->servers)
      servers.push_back(fmt::format("{} ({})", server.name, state_of(server)));
    line("Servers", stream->replicas == 1 ? "one, so the stream does not outlive it"
                                          : fmt::to_string(fmt::join(servers, ", ")));
  }
  line("Position", counted(end.index, "event"));
  if (!lag) line("Lag", "unknown");
  if (lag) line("Lag", lag == 0U ? "none" : counted(*lag, "event") + ", now caught up");
  line("Root", root.hex());
  if (trouble) line("Trouble", *trouble);
  return text;
}

}  // namespace meshledger::cli
