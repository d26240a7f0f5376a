#include "bridges/a2a/intake.hpp"

#include <fmt/ranges.h>

#include "bridges/a2a/protocol.hpp"
#include "mcp/input/validation.hpp"
#include "mcp/tools/fleets/agent_arguments.hpp"
#include "mcp/tools/messages/payload.hpp"
#include "mesh/messages/rules.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/http/message.hpp"
#include "schema/limits.hpp"

namespace meshledger::a2a {
namespace {

const mcp::InputSchema& message_schema() {
  using namespace mcp::schemas;
  static const auto schema = object(
      {required("messageId", identifier(), ""), required("role", one_of({"ROLE_USER"}), ""),
       required("parts", list_of(any_object(limits::a2a_request_bytes), 1, limits::a2a_parts), ""),
       optional("contextId", text(limits::id_bytes), ""),
       optional("taskId", text(limits::id_bytes), "")});
  return schema;
}

Outcome<A2aPart> part_in(const Json& part) {
  const auto has = [&](std::string_view key) { return !member_of(part, key).is_null(); };
  const auto type = http::media_type_in(text_in(member_of(part, "mediaType")));
  if (has("raw") || has("url") || has("file") ||
      !(type.empty() || type.starts_with("text/") || type.ends_with("json")))
    return refuse(errors::unsupported_content,
                  "a part must be text or JSON data; files are not accepted");
  const auto text = string_in(member_of(part, "text"));
  if (text.has_value() == has("data"))
    return refuse(Refusal::invalid_argument, "a part needs either the string 'text' or 'data'");
  return A2aPart{
      .content = Text::salted(text ? std::string{*text} : to_text(member_of(part, "data"))),
      .is_data = !text};
}

Refusal too_long(std::size_t most) {
  return refuse(Refusal::invalid_argument, "the message is too long; the limit is {} bytes", most);
}

}  // namespace

Outcome<Incoming> Incoming::in(Json message) {
  if (const auto fault = mcp::first_error_in(message, message_schema(), mcp::Quoting::is_refused))
    return fault->within(".message").refusal();
  // Protocol buffers write an absent string as an empty one.
  const auto word = [&](std::string_view key) {
    return std::string{text_in(member_of(message, key))};
  };
  Incoming incoming{.id = word("messageId")};
  if (!word("taskId").empty()) incoming.task = FleetId{word("taskId")};
  if (!word("contextId").empty()) incoming.context = word("contextId");
  for (const auto& each : items_in(member_of(message, "parts"))) {
    auto part = part_in(each);
    if (!part) return part.refusal();
    incoming.parts.push_back(std::move(*part));
  }
  if (is_blank(incoming.words())) return refuse(Refusal::invalid_argument, "the message is blank");
  return incoming;
}

std::string Incoming::words() const {
  std::vector<std::string_view> texts;
  texts.reserve(parts.size());
  for (const auto& part : parts) texts.push_back(part.content.content());
  return fmt::to_string(fmt::join(texts, "\n\n"));
}

Decision open_task(mcp::Call& call, const mesh::RuleContext& context, const Incoming& message,
                   const std::optional<std::string>& addressee, TemplateAgent worker) {
  const auto instructions = trimmed(worker.prompt.content());
  const auto words = message.words();
  if (words.size() > limits::prompt_bytes) return too_long(limits::prompt_bytes);
  worker.prompt =
      Text::salted(instructions.empty() ? words : fmt::format("{}\n\n{}", instructions, words));
  auto fleet = mcp::spawn(call, context, {worker});
  if (!fleet)
    return refuse(Refusal::machine_failure, "no worker can be started: {}",
                  fleet.refusal().message);
  const A2aMessageReceived received{.task = std::get<FleetCreated>(fleet->front()).fleet,
                                    .addressee = addressee,
                                    .context = message.context.value_or(fresh_uuid()),
                                    .message = message.id,
                                    .parts = message.parts};
  return decide(context,
                mesh::ReceiveA2aMessage{.message = received, .delivery = std::move(fleet)});
}

Decision continue_task(const mesh::RuleContext& context, const Incoming& message,
                       const mesh::A2aTask& task) {
  auto words = message.words();
  if (words.size() > limits::payload_bytes) return too_long(limits::payload_bytes);
  if (auto refusal = mcp::check_payload(words)) return *std::move(refusal);
  const mesh::Send mail{.message = MessageId::fresh(),
                        .fleet = task.id(),
                        .sender = AgentId{"a2a-caller"},
                        .recipient = task.worker,
                        .type = MessageType::handoff,
                        .payload = Text::salted(std::move(words))};
  const A2aMessageReceived received{.task = task.id(),
                                    .addressee = task.opening.addressee,
                                    .context = message.context.value_or(task.opening.context),
                                    .message = message.id,
                                    .parts = message.parts};
  return decide(context,
                mesh::ReceiveA2aMessage{.message = received, .delivery = decide(context, mail)});
}

}  // namespace meshledger::a2a
