#include "mcp/inbox.hpp"

#include <algorithm>

#include "inspect/json_views.hpp"
#include "mesh/messages/rules.hpp"
#include "schema/unicode.hpp"

namespace meshledger::mcp {
namespace {

void record_sightings(eventlog::Log& log, const mesh::Caller& reader,
                      const std::vector<MessageId>& messages) {
  log.transact([&](eventlog::Batch& batch) {
    // The reader may have ended since it was answered, and with it its say in the log.
    if (!mesh::identify(mesh::History{batch}, reader.key)) return;
    for (const auto& message : messages) {
      const mesh::See command{.message = message, .agent = reader.actor.id};
      std::ignore = mesh::execute(batch, reader, mesh::rule_for(command));
    }
  });
}

}  // namespace

Letter Letter::within(std::size_t bytes, const projections::MessageRow& message,
                      std::size_t offset) {
  auto json = inspect::json_of(message);
  const auto payload = message.payload.value_or("");
  if (payload.size() <= bytes && weight_of(json) <= bytes)
    return {.message = message, .json = std::move(json)};

  json = object_of(
      {{"payload_truncated", true},
       {"payload_bytes", payload.size()},
       {"payload_offset", offset > 0 ? std::optional{offset} : std::nullopt},
       {"note", "The payload is cut. search_messages with this id as message_id gives it whole."}},
      std::move(json));
  // Escapes make text up to six times as long.
  for (auto kept = limits::excerpt_bytes;; kept = kept * 7 / 8) {
    json["payload"] = start_of(std::string_view{payload}.substr(offset), kept);
    if (kept == 0 || weight_of(json) <= limits::excerpt_bytes) break;
  }
  return {.message = message, .json = std::move(json), .is_whole = false};
}

Page Courier::deliver(projections::InboxQuestion question, Page page) const {
  question.span.most = page.appetite();
  const auto bytes = page.room();
  for (const auto& entry : services_.store.ask(projections::inbox, question)) {
    auto letter = bytes ? Letter::within(*bytes, entry.message)
                        : Letter{.message = entry.message, .json = inspect::json_of(entry)};
    if (!hand_over(std::move(letter), page)) break;
  }
  return page;
}

bool Courier::hand_over(Letter letter, Page& page) const {
  if (!page.add(std::move(letter.json), {letter.message.position})) return false;
  if (letter.is_whole && caller_.actor.is_authenticated()) note_sighting(letter.message.id);
  return true;
}

void Courier::note_sighting(const MessageId& message) const {
  // Cut off from its cluster, the write would only keep the next call waiting.
  if (services_.log.staleness()) return;
  // Asking first spares the write lock when there is nothing to record.
  const auto log = services_.log.read();
  const auto sighting = decide({.history = mesh::History{log}, .caller = caller_, .now = {}},
                               mesh::See{.message = message, .agent = caller_.actor.id});
  if (!sighting || sighting->empty()) return;
  if (sightings_->empty()) {
    after_reply_([&log = services_.log, reader = caller_, messages = sightings_] {
      record_sightings(log, reader, std::exchange(*messages, {}));
    });
  }
  sightings_->push_back(message);
}

}  // namespace meshledger::mcp
