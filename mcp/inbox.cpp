#include "mcp/inbox.hpp"

#include <algorithm>

#include "inspect/json_views.hpp"
#include "inspect/unicode.hpp"
#include "mesh/messages/rules.hpp"

namespace meshledger::mcp {
namespace {

void record_sightings(eventlog::Log& log, const mesh::Caller& reader,
                      const std::vector<MessageId>& messages) {
  auto batch = log.write();
  // The reader may have ended since it was answered, and with it its say in the log.
  if (!mesh::identify(mesh::History{batch}, reader.key)) return;
  for (const auto& message : messages) {
    const mesh::See command{.message = message, .agent = reader.actor.id};
    std::ignore = mesh::execute(batch, reader, mesh::rule_for(command));
  }
  std::move(batch).commit();
}

}  // namespace

JsonObject excerpt_of(const projections::MessageRow& message, std::size_t bytes,
                      std::size_t offset) {
  auto json = inspect::json_of(message);
  const auto payload = message.payload.value_or("");
  if (payload.size() <= bytes && weight_of(json) <= bytes) return json;

  json = object_of(
      {{"payload_truncated", true},
       {"payload_bytes", payload.size()},
       {"payload_offset", offset > 0 ? std::optional{offset} : std::nullopt},
       {"note", "The payload is cut. search_messages with this id as message_id gives it whole."}},
      std::move(json));
  // Escapes make text up to six times as long.
  for (auto kept = bytes;; kept = kept * 7 / 8) {
    json["payload"] = start_of(std::string_view{payload}.substr(offset), kept);
    if (kept == 0 || weight_of(json) <= bytes) return json;
  }
}

Page Courier::deliver(projections::InboxQuestion question, Page page) const {
  question.span.most = page.appetite();
  const auto bytes = page.room();
  for (const auto& entry : services_.store.ask(projections::inbox, question)) {
    auto json = bytes ? excerpt_of(entry.message, *bytes) : inspect::json_of(entry);
    if (!page.add(std::move(json), {entry.message.position})) break;
  }
  hand_over(page.items());
  return page;
}

void Courier::hand_over(const JsonArray& messages) const {
  if (!caller_.actor.is_authenticated()) return;
  const auto log = services_.log.read();
  const mesh::Situation situation{.history = mesh::History{log}, .caller = caller_, .now = {}};
  std::vector<MessageId> unseen;
  for (const auto& message : messages) {
    if (member_of(message, "payload_truncated") == true) continue;
    const MessageId id{std::string{text_in(member_of(message, "id"))}};
    // Asking first spares the write lock when there is nothing to record.
    const auto sighting = decide(situation, mesh::See{.message = id, .agent = caller_.actor.id});
    if (sighting && !sighting->empty()) unseen.push_back(id);
  }
  if (!unseen.empty())
    after_reply_(std::bind_front(record_sightings, std::ref(services_.log), caller_, unseen));
}

}  // namespace meshledger::mcp
