#include "cli/client.hpp"

#include <csignal>
#include <stdexcept>

#include <sys/wait.h>
#include <unistd.h>

#include "mcp/protocol/protocol.hpp"

namespace meshledger::cli {

Client::Client(const Settings& settings, Instant deadline)
    : server_{start_child(
          {.program = settings.program,
           .arguments = {"mcp", "--ledger", settings.ledger().string()},
           .environment = settings.environment,
           .directory = std::filesystem::current_path(),
           .descriptors = {requests_.reader.number(), replies_.writer.number(), STDERR_FILENO}})},
      deadline_{deadline} {
  // Without our copies of its ends, each side sees when the other has gone.
  requests_.reader = {};
  replies_.writer = {};
  request("initialize", {{"protocolVersion", mcp::legacy_revisions.front()},
                         {"capabilities", JsonObject{}},
                         {"clientInfo", object_of({{"name", "meshledger"}, {"version", "1"}})}});
  send({{"method", "notifications/initialized"}});
}

Client::~Client() {
  requests_.writer = {};
  waitpid(server_, nullptr, 0);
}

Json Client::call(std::string_view tool, std::initializer_list<JsonField> arguments) {
  begin_call(tool, object_of(arguments));
  return end_call();
}

void Client::begin_call(std::string_view tool, JsonObject arguments) {
  ask("tools/call", {{"name", tool}, {"arguments", std::move(arguments)}});
}

Json Client::end_call() {
  auto result = next_result();
  if (member_of(result, "isError") == true) throw std::runtime_error{to_text(result)};
  return std::move(result.at("structuredContent"));
}

Json Client::request(std::string_view method, std::initializer_list<JsonField> params) {
  ask(method, params);
  return next_result();
}

void Client::ask(std::string_view method, std::initializer_list<JsonField> params) {
  last_method_ = method;
  send({{"id", ++last_id_}, {"method", method}, {"params", object_of(params)}});
}

Json Client::next_result() {
  while (!lines_.has_ended()) {
    if (const auto line = lines_.next()) {
      auto reply = parse_json(line->text);
      if (!reply) throw std::runtime_error{reply.error()};
      return std::move(reply->at("result"));
    }
    if (!wait_for_input({replies_.reader.number()}, deadline_)) {
      kill(server_, SIGKILL);
      throw std::runtime_error{fmt::format("the server did not answer {} in time", last_method_)};
    }
    lines_.fill();
  }
  throw std::runtime_error{"the server ended without a reply"};
}

void Client::send(std::initializer_list<JsonField> message) const {
  requests_.writer.write(to_text(object_of(message, object_of({{"jsonrpc", "2.0"}}))) + '\n');
}

}  // namespace meshledger::cli
