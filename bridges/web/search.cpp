#include "projections/search/search.hpp"

#include "bridges/web/views.hpp"
#include "inspect/views/excerpt.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {
namespace {

using projections::MessageRow;

JsonObject hit_of(sqlite::Database& database, const MessageRow& message, const std::string& words) {
  const std::string_view payload = message.payload ? *message.payload : std::string_view{};
  const auto start = inspect::excerpt_start(payload, words);
  const auto excerpt = payload.substr(start, limits::excerpt_bytes);
  return object_of({{"id", message.id},
                    {"fleet_id", message.fleet},
                    {"from", party(database, message.sender)},
                    {"to", party(database, message.recipient)},
                    {"type", message.type},
                    {"timestamp", message.timestamp},
                    {"excerpt", (start > 0 ? "…" : "") + preview_of(excerpt)}});
}

/// What the words name, as against what they are found in.
JsonObject named_by(sqlite::Database& database, const std::string& words) {
  JsonArray fleets;
  for (const auto& id : projections::fleets_like(database, words))
    fleets.push_back(fleet_called(database, id));
  JsonArray agents;
  for (const auto& agent : projections::agents_like(database, words))
    agents.emplace_back(json_of(agent));
  return object_of({{"fleets", std::move(fleets)}, {"agents", std::move(agents)}});
}

/// By its id, or by the end of that if it is recent.
std::optional<MessageRow> message_called(sqlite::Database& database, const std::string& name) {
  const auto id = projections::recent_message_ending_in(database, name);
  return projections::message_row(database, id.value_or(MessageId{name}));
}

}  // namespace

View search_view(const Sources& sources, const std::string& words, std::optional<Position> before) {
  if (words.size() > limits::search_bytes) {
    return refuse(Refusal::invalid_argument, "a search may have {} bytes at most",
                  limits::search_bytes);
  }
  // One step, so that an index that is far behind holds up nobody. The page asks again.
  const bool is_indexing = sources.store.advance_index();
  return sources.store.ask([&](sqlite::Database& database) {
    auto found = projections::search::find(database, {.words = words, .before = before},
                                           limits::listed_in_view + 1);
    std::optional<std::uint64_t> older;
    if (std::ssize(found) > limits::listed_in_view) {
      found.pop_back();
      older = found.back().position;
    }
    JsonArray messages;
    if (const auto named = before ? std::nullopt : message_called(database, words))
      messages.emplace_back(hit_of(database, *named, ""));
    for (const auto& message : found) messages.emplace_back(hit_of(database, message, words));
    return object_of(
        {{"messages", std::move(messages)}, {"older", older}, {"is_indexing", is_indexing}},
        before ? JsonObject{} : named_by(database, words));
  });
}

}  // namespace meshledger::web
