#include "bridges/listener/side_listener.hpp"

#include "bridges/listener/listener.hpp"
#include "settings/settings.hpp"

namespace meshledger::bridges {
namespace {

std::shared_ptr<Listener> listener_for(const mcp::Services& process, Listener::Options options,
                                       bool may_take_any_port) {
  try {
    return std::make_shared<Listener>(process, options);
  } catch (const std::runtime_error&) {
    // Each agent host runs a server of its own, and only one can have the usual port.
    if (!may_take_any_port) throw;
    options.binding.port = 0;
    return std::make_shared<Listener>(process, options);
  }
}

}  // namespace

SideListener::SideListener(const mcp::Services& process, bool is_workers)
    : process_{process},
      is_workers_{is_workers},
      has_named_port_{!is_workers &&
                      process.worker_settings.environment.find(settings::http_port.name)} {
  // A bad setting is no failure to bind: it stops the server, as any other does.
  const auto& environment = process.worker_settings.environment;
  std::ignore =
      std::tuple{binding_in(environment), settings::most_event_streams.in(environment),
                 settings::http_token.in(environment), settings::older_http_token.in(environment)};
  if (!has_named_port_ || process.tool_filter.is_for_audit()) return;
  if (const auto obstacle = open()) process.warn(*obstacle + "; going on without HTTP");
}

SideListener::~SideListener() { closing_.writer = {}; }

mcp::StreamLocator SideListener::locator() {
  return [this](const mcp::Subscription& stream,
                const std::optional<SecretKey>& secret) -> Outcome<std::string> {
    if (const auto obstacle = stream_url_ ? std::nullopt : open())
      return refuse(Refusal::no_listener, "this server has no HTTP listener: {}", *obstacle);
    return stream_url_(stream, secret);
  };
}

std::optional<std::string> SideListener::open() {
  Listener::Options options{.binding = binding_in(process_.worker_settings.environment),
                            .listed = process_.tool_filter.listing(std::nullopt)};
  if (is_workers_) options.binding = {.host = std::string{settings::http_host.usual}};
  mcp::attempt([&] { options.agents = a2a::served_agents(process_); }, process_.warn);
  try {
    auto listener = listener_for(process_, std::move(options), !has_named_port_);
    stream_url_ = listener->tokens().locator_at(listener->base());
    thread_ = std::jthread{[this, listener = std::move(listener)] {
      try {
        listener->run(closing_.reader);
      } catch (const std::exception& failure) {
        process_.warn(fmt::format("the HTTP listener has stopped: {}", failure.what()));
      }
    }};
    return std::nullopt;
  } catch (const std::exception& failure) {
    return failure.what();
  }
}

}  // namespace meshledger::bridges
