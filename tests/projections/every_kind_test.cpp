#include "inspect/views/event_views.hpp"
#include "projections/store/tables.hpp"
#include "schema/codec/holds_text.hpp"
#include "schema/codec/record.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"
#include "tests/support/random_events.hpp"

namespace meshledger::testing {
namespace {

template <class... Kind>
KindNames kinds_with_text(std::type_identity<std::variant<Kind...>> /*kinds*/) {
  KindNames names;
  ((holds_text<Kind>() && names.insert(kind_of(Kind{})).second), ...);
  return names;
}

struct EveryKindLedger : Ledger {
  void append_every_kind(unsigned seed) {
    forge(Actor::the_operator(), random_bodies(seed, {size()}));
  }

  Names column_of(const std::string& sql) {
    return store().ask([&](sqlite::Database& database) { return database.all<std::string>(sql); });
  }

  /// Each row, entry of the search index, line of the event log and stored record with the word.
  Names holders_of(const std::string& word) {
    call("search_messages", {{"query", word}});  // Only a search brings its index up to date.
    auto places = dump();
    std::ranges::copy(
        column_of(fmt::format("SELECT 'search|{0}' FROM search WHERE search MATCH '{0}'", word)),
        std::back_inserter(places));
    const auto snapshot = log().read();
    for (const auto& line : inspect::last_log_lines(snapshot, snapshot.end().index))
      places.push_back("line|" + to_text(line));
    for (Position position; position < snapshot.end(); position = position.next())
      places.push_back(fmt::format("record|{}", snapshot.stored(position).value().record));
    std::erase_if(places, [&](const auto& place) { return place.find(word) == std::string::npos; });
    return places;
  }
};

TEST_CASE("a redaction of any kind of event leaves its text in no table, index or line") {
  const auto is_row = [](const std::string& place) {
    return !place.starts_with("line|") && !place.starts_with("record|");
  };
  KindNames redacted;
  KindNames seen_in_rows;
  for (unsigned seed = 0; seed < 8; ++seed) {
    EveryKindLedger ledger;
    ledger.append_every_kind(seed);
    for (Position position, end{ledger.size()}; position < end; position = position.next()) {
      const auto body = ledger.log().read().event(position, Reading::with_text).body;
      if (texts_in(body).empty()) continue;
      const auto kind = kind_of(body);
      CAPTURE(seed, kind);
      if (std::ranges::any_of(ledger.holders_of(secret_at(position)), is_row))
        seen_in_rows.insert(kind);

      ledger.forge(Actor::the_operator(),
                   {TextRedacted{.event = position, .reason = Text::salted("leaked")}});
      CHECK(ledger.holders_of(secret_at(position)) == Names{});
      redacted.insert(kind);
    }
    const auto live = ledger.dump();
    ledger.store().rebuild(ignore_progress);
    CHECK(ledger.dump() == live);
  }
  CHECK(redacted == kinds_with_text(std::type_identity<Kinds>{}));

  // The test shows nothing about a kind whose text never reached a row.
  std::erase_if(redacted, [&](std::string_view kind) { return seen_in_rows.contains(kind); });
  CHECK(redacted == KindNames{"RequestKeyed"});
}

TEST_CASE_METHOD(EveryKindLedger, "every column that may be NULL gets a value from some event") {
  for (unsigned seed = 0; seed < 128; ++seed) append_every_kind(seed);
  Names never_written;
  for (const auto& table : projections::tables) {
    for (const auto& column : column_of(fmt::format(
             R"(SELECT name FROM pragma_table_info('{}') WHERE NOT "notnull")", table.name))) {
      if (column_of(fmt::format("SELECT '' FROM {} WHERE {} NOT NULL", table.name, column)).empty())
        never_written.push_back(fmt::format("{}.{}", table.name, column));
    }
  }
  CHECK(never_written == Names{});
  CHECK(warnings == Names{});
}

TEST_CASE_METHOD(EveryKindLedger, "every table that events fill is among those that are verified") {
  auto unlisted = column_of(
      "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'search%'"
      " AND name NOT LIKE 'sqlite%'");
  for (const auto& table : projections::tables) CHECK(std::erase(unlisted, table.name) == 1);
  CHECK(unlisted == Names{"projected"});
}

}  // namespace
}  // namespace meshledger::testing
