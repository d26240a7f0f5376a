#include "mcp/tools/messages/payload.hpp"

#include "platform/formats/json/json.hpp"
#include "projections/project/envelope.hpp"

namespace meshledger::mcp {
namespace {

bool poses_as_turn(std::string_view payload) {
  const auto has = [payload](std::string_view part) {
    return payload.find(part) != std::string_view::npos;
  };
  if (!has(projections::envelope_key) && !has("\\u00")) return false;
  const auto json = parse_javascript_json(payload);
  return json &&
         text_in(member_of(*json, projections::envelope_key)) == projections::envelope_version;
}

}  // namespace

std::optional<Refusal> check_payload(std::string_view payload) {
  if (!poses_as_turn(payload)) return std::nullopt;
  return refuse(
      Refusal::invalid_argument,
      "'payload' is a discussion's envelope, which only ask_peer and reply_discussion write");
}

}  // namespace meshledger::mcp
