#include "projections/search/search.hpp"

#include <algorithm>
#include <set>

#include "bridges/web/views/views.hpp"
#include "inspect/views/excerpt.hpp"
#include "mesh/core/aliases.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/limits.hpp"
#include "schema/names.hpp"

namespace meshledger::web {
namespace {

using mesh::IdKind;
using projections::MessageRow;

/// The text around the first match, in pieces of which every second one is a match.
std::vector<std::string> excerpt_of(std::string_view payload, const std::string& words) {
  const auto start = inspect::excerpt_start(payload, words);
  const auto text =
      (start > 0 ? "…" : "") + preview_of(payload.substr(start, limits::excerpt_bytes));
  std::vector<std::string> pieces;
  std::size_t done = 0;
  for (const auto [from, to] : inspect::matches_of(text, words)) {
    pieces.push_back(without_colours(text.substr(done, from - done)));
    pieces.push_back(text.substr(from, to - from));
    done = to;
  }
  pieces.push_back(without_colours(text.substr(done)));
  return pieces;
}

JsonObject hit_of(sqlite::Database& database, const MessageRow& message, const std::string& words) {
  return object_of({{"id", message.id},
                    {"fleet_id", message.fleet},
                    {"from", party(database, message.sender)},
                    {"to", party(database, message.recipient)},
                    {"type", message.type},
                    {"timestamp", message.timestamp},
                    {"excerpt", excerpt_of(message.payload.value_or(""), words)}});
}

/// What the log's index knows by exactly these words, however old it is.
class NameLookup {
 public:
  NameLookup(const mesh::Present& present, std::string words)
      : present_{present}, words_{std::move(words)} {}

  /// The words themselves come first, as they may be a whole id.
  std::vector<std::string> ids_of(IdKind kind) const {
    std::vector ids{words_};
    const auto take = [&ids](mesh::IdMatch match) {
      if (std::ssize(ids) < limits::listed_in_view) ids.push_back(std::move(match.id));
      return std::ssize(ids) < limits::listed_in_view;
    };
    std::ranges::for_each(mesh::with_short_id(present_, kind, last_word()), take);
    mesh::for_each_labelled(present_, kind, words_, std::nullopt, take);
    if (kind == IdKind::fleet) {
      for (const auto& named : present_.all(mesh::keys::fleets_named(words_)))
        take({.id = named.fleet.str(), .fleet = named.fleet});
    }
    if (kind == IdKind::agent) {
      for (const auto& joined : joinings()) take({.id = joined.agent.str(), .fleet = joined.fleet});
    }
    return ids;
  }

 private:
  /// Views write a short id as in `team 7b8a95f4`, `#7b8a95f4` and `role[7b8a95f4]`.
  std::string_view last_word() const {
    std::string_view word{words_};
    if (word.ends_with(']')) word.remove_suffix(1);
    return word.substr(word.find_last_of(" #[") + 1);
  }

  /// Under a name, or under an address such as `team/alice`. Newest first.
  std::vector<mesh::Fact<AgentJoined>> joinings() const {
    const auto address = Address::parse(words_);
    auto found = present_.all(mesh::keys::joins_named(address ? address->name : words_));
    std::erase_if(found, [&](const AgentJoined& joined) {
      return address && present_.known(mesh::keys::fleet(joined.fleet)).name != address->fleet;
    });
    std::ranges::reverse(found);
    return found;
  }

  const mesh::Present& present_;
  std::string words_;
};

/// A view ends a long title with an ellipsis, which a pasted title then has too.
std::string without_ellipsis(std::string words) {
  constexpr std::string_view ellipsis = "…";
  if (words.ends_with(ellipsis) && words != ellipsis) words.resize(words.size() - ellipsis.size());
  return words;
}

JsonArray fleets_found(sqlite::Database& database, const NameLookup& lookup,
                       const std::string& words) {
  std::set<FleetId, std::greater<>> ids;
  for (auto& id : lookup.ids_of(IdKind::fleet)) ids.emplace(std::move(id));
  for (auto& id : projections::fleets_like(database, without_ellipsis(words)))
    ids.insert(std::move(id));
  JsonArray fleets;
  for (const auto& id : ids) {
    if (auto fleet = fleet_called(database, id); !fleet.is_null())
      fleets.push_back(std::move(fleet));
  }
  return fleets;
}

JsonArray agents_found(sqlite::Database& database, const NameLookup& lookup,
                       const std::string& words) {
  auto found = projections::agents_like(database, words);
  for (auto& id : lookup.ids_of(IdKind::agent)) {
    auto agent = projections::agent_summary(database, AgentId{std::move(id)});
    if (agent && std::ranges::count(found, agent->id, &projections::AgentSummary::id) == 0)
      found.push_back(*std::move(agent));
  }
  JsonArray agents;
  for (const auto& agent : found)
    agents.emplace_back(
        object_of({{"fleet", fleet_called(database, agent.fleet)}}, json_of(agent)));
  return agents;
}

JsonArray tasks_found(sqlite::Database& database, const mesh::History& history,
                      const NameLookup& lookup) {
  JsonArray tasks;
  for (auto& id : lookup.ids_of(IdKind::task)) {
    const auto task = mesh::Task::load(history, TaskId{std::move(id)}, Reading::with_text);
    if (!task) continue;
    tasks.emplace_back(object_of({{"id", task->id()},
                                  {"name", preview_of(mesh::title_of(*task))},
                                  {"run_id", task->terms.run},
                                  {"fleet", fleet_called(database, task->terms.run)}}));
  }
  return tasks;
}

/// What the words name, as against what they are found in. It adds such messages to `messages`.
JsonObject named_by(sqlite::Database& database, const eventlog::Log& log, const std::string& words,
                    JsonArray& messages) {
  const auto snapshot = log.read();
  const mesh::Present present{snapshot};
  const NameLookup lookup{present, words};
  for (auto& id : lookup.ids_of(IdKind::message)) {
    if (const auto message = projections::message_row(database, MessageId{std::move(id)}))
      messages.emplace_back(hit_of(database, *message, ""));
  }
  return object_of({{"fleets", fleets_found(database, lookup, words)},
                    {"agents", agents_found(database, lookup, words)},
                    {"tasks", tasks_found(database, present, lookup)}});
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
    auto named = before ? JsonObject{} : named_by(database, sources.log, words, messages);
    for (const auto& message : found) messages.emplace_back(hit_of(database, message, words));
    return object_of(
        {{"messages", std::move(messages)}, {"older", older}, {"is_indexing", is_indexing}},
        std::move(named));
  });
}

}  // namespace meshledger::web
