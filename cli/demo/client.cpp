#include "cli/demo/client.hpp"

#include <stdexcept>

#include <unistd.h>

#include "runtime/runtime.hpp"

namespace meshledger::cli::demo {

Client::Client(const Settings& settings)
    : server_{
          {.program = settings.program,
           .arguments = {"mcp", "--ledger", settings.ledger().string()},
           .environment = {fmt::format("{}={}", runtime::variables::token,
                                       settings.token.value_or(""))},
           .descriptors = {requests_.reader.number(), replies_.writer.number(), STDERR_FILENO}}} {
  // Without our copies of its ends, each side sees when the other has gone.
  requests_.reader = {};
  replies_.writer = {};
  request("initialize", {{"protocolVersion", "2025-11-25"},
                         {"capabilities", Json::object()},
                         {"clientInfo", {{"name", "meshledger-demo"}, {"version", "1"}}}});
  requests_.writer.write(to_text({{"jsonrpc", "2.0"}, {"method", "notifications/initialized"}}) +
                         '\n');
}

Client::~Client() {
  requests_.writer = {};
  server_.wait();
}

JsonInput Client::call(std::string_view tool, const Json& arguments) {
  const auto result = request("tools/call", {{"name", tool}, {"arguments", arguments}});
  if (result.value("isError", false)) throw std::runtime_error{result.at("content").dump()};
  return result.at("structuredContent");
}

JsonInput Client::request(std::string_view method, const Json& params) {
  requests_.writer.write(
      to_text({{"jsonrpc", "2.0"}, {"id", ++last_id_}, {"method", method}, {"params", params}}) +
      '\n');
  while (!lines_.has_ended()) {
    if (const auto line = lines_.next()) return JsonInput::parse(line->text).at("result");
    lines_.fill();
  }
  throw std::runtime_error{"the server ended without a reply"};
}

}  // namespace meshledger::cli::demo
