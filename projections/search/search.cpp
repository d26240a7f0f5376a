#include "projections/search/search.hpp"

#include <algorithm>
#include <limits>

#include "projections/search/words.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections::search {
namespace {

// The index keeps no text. `facets` has a made-up word for each value that a search may filter by,
// so that a filter narrows the search instead of sifting its results.
constexpr const char* definitions = R"sql(
CREATE VIRTUAL TABLE search USING fts5 (
  words, facets, content = '', columnsize = 0,
  tokenize = "unicode61 remove_diacritics 2 categories 'L* M* N* Co'");
CREATE TABLE searched (last_position INTEGER NOT NULL);
INSERT INTO searched VALUES (0);
)sql";

std::string facet(char kind, std::string_view value) { return kind + to_hex(value) + ' '; }

/// What the row says beside its payload, as the index knows it.
std::string facets_of(const Question& values) {
  std::string facets;
  if (values.fleet) facets += facet('f', values.fleet->str());
  if (values.agent) facets += facet('a', values.agent->str());
  if (values.type) facets += facet('t', name_of(*values.type));
  if (values.correlation) facets += facet('c', values.correlation->str());
  return facets;
}

std::string facet_of(const std::optional<Repository>& repository) {
  return facet('r', repository.value_or(Repository{}).str());
}

/// Empty for the whole ledger.
std::string alternatives_in(const mesh::Scope& scope) {
  if (scope.is_whole()) return "";
  const auto [one, other] = scope.pair();
  return fmt::format("({}OR {}{})", facet_of(one), facet_of(other),
                     scope.reader ? "OR " + facets_of({.agent = scope.reader}) : "");
}

struct Entry {
  std::uint64_t position = 0;
  MessageId id;
  FleetId fleet;
  AgentId sender;
  MessageType type{};
  std::optional<CorrelationId> correlation;
  std::optional<Repository> repository;
  std::string payload;
};

std::string select_entries() {
  return fmt::format(
      "SELECT position, id, fleet_id, from_agent_id, type, correlation_id, repository, {}"
      " FROM messages LEFT JOIN message_repositories ON message_id = id WHERE position > ? ORDER "
      "BY position LIMIT ?",
      message_text_sql);
}

/// Adds the entry, or with the command "delete" removes it.
void apply(sqlite::Database& database, const Entry& entry,
           std::optional<std::string_view> command) {
  auto facets = facets_of({.fleet = entry.fleet,
                           .agent = entry.sender,
                           .type = entry.type,
                           .correlation = entry.correlation});
  facets += facet_of(entry.repository);
  for (const auto& recipient : recipients_of(database, entry.id))
    facets += facets_of({.agent = recipient});
  database.run("INSERT INTO search (search, rowid, words, facets) VALUES (?, ?, ?, ?)", command,
               entry.position, searchable(entry.payload), facets);
}

Position last_indexed(sqlite::Database& database) {
  return {database.first<std::uint64_t>("SELECT last_position FROM searched").value_or(0)};
}

/// In FTS5's query language, where nothing between double quotes is an operator.
std::string query_for(const Question& question) {
  std::string phrases;
  for (const auto& phrase : phrases_in(question.words.value_or("")))
    phrases += fmt::format(R"("{}" )", phrase);

  auto facets = facets_of(question);
  if (const auto places = alternatives_in(question.scope); !places.empty())
    facets += (facets.empty() ? "" : "AND ") + places;
  if (!question.words) return facets.empty() ? "" : fmt::format("facets: ({})", facets);
  return fmt::format("words: ({}){}", phrases,
                     facets.empty() ? "" : fmt::format(" AND facets: ({})", facets));
}

/// The least and the greatest position that a message in the question's window can have.
struct Bounds {
  std::int64_t first = 0;
  std::int64_t last = std::numeric_limits<std::int64_t>::max();
};

Bounds bounds_of(sqlite::Database& database, const Question& question) {
  Bounds bounds;
  if (question.from || question.to) {
    bounds = database
                 .first<Bounds>(
                     "SELECT coalesce(min(+position), 0), coalesce(max(+position), 0)"
                     " FROM timeline WHERE ts >= ? AND ts < ?",
                     question.from.value_or(Time::min()), question.to.value_or(Time::max()))
                 .value_or(bounds);
  }
  if (question.before)
    bounds.last = std::min(bounds.last, static_cast<std::int64_t>(question.before->index) - 1);
  return bounds;
}

}  // namespace

void create_index(sqlite::Database& database) { database.execute(definitions); }

bool trails(sqlite::Database& database, Position end) {
  return database
      .first<bool>("SELECT 1 FROM messages WHERE position > ? AND position < ?",
                   last_indexed(database), end)
      .has_value();
}

void extend_index(sqlite::Database& database) {
  sqlite::Transaction transaction{database, sqlite::Database::Mode::write};
  auto last = last_indexed(database);
  for (auto rows = database.rows(select_entries(), last, limits::events_per_projection_step);
       rows.next();) {
    const auto entry = rows.as<Entry>();
    apply(database, entry, std::nullopt);
    last = {entry.position};
  }
  database.run("UPDATE searched SET last_position = ?", last);
  transaction.commit();
}

void reindexing(sqlite::Database& database, Position message, const std::function<void()>& edit) {
  const auto apply_to_row = [&](std::optional<std::string_view> command) {
    const auto entry = database.first<Entry>(select_entries(), message.index - 1, 1);
    if (entry && entry->position == message.index && message <= last_indexed(database))
      apply(database, *entry, command);
  };
  apply_to_row("delete");
  edit();
  apply_to_row(std::nullopt);
}

std::vector<MessageRow> find(sqlite::Database& database, const Question& question,
                             std::int64_t most) {
  const auto query = query_for(question);
  const auto [first, last] = bounds_of(database, question);
  const auto sql = fmt::format(
      "SELECT {0} FROM {1} {2} BETWEEN ?2 AND ?3 AND timestamp >= ?4 AND timestamp < ?5"
      " ORDER BY {2} DESC LIMIT ?6",
      message_columns,
      query.empty()
          ? "messages WHERE"
          : "search CROSS JOIN messages ON position = search.rowid WHERE search MATCH ?1 AND",
      query.empty() ? "position" : "search.rowid");
  return database.all<MessageRow>(sql, query, first, last, question.from.value_or(Time::min()),
                                  question.to.value_or(Time::max()), most);
}

}  // namespace meshledger::projections::search
