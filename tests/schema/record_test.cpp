#include "schema/codec/record.hpp"

#include <random>

#include "schema/codec/codec.hpp"
#include "tests/support/bodies.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random_events.hpp"

namespace meshledger::testing {
namespace {

template <class Table>
void check_strings_are_named(const Table* table);

void check_field(std::string_view name, const flatbuffers::String* value) {
  CHECK(value->str() == name);
}
template <class Field>
void check_field(std::string_view /*name*/, const Field& field) {
  if constexpr (requires { codec::Pointee<Field>::Traits::fields_number; })
    check_strings_are_named(field);
}

template <class Table>
void check_strings_are_named(const Table* table) {
  if (table == nullptr) return;
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (check_field(Table::Traits::field_names.at(Index), table->template get_field<Index>()), ...);
  }(std::make_index_sequence<Table::Traits::fields_number>{});
}

template <class... Table>
void check_strings_are_named_in(const wire::Event& event,
                                std::type_identity<std::tuple<Table...>> /*tables*/) {
  (check_strings_are_named(event.body_as<Table>()), ...);
}

TEST_CASE("every kind of event is read back as it was stored") {
  const auto bodies = one_of_each();
  KindNames sampled;
  for (const auto& body : bodies) sampled.insert(kind_of(body));
  REQUIRE(kinds_missing_from(sampled) == KindNames{});
  for (const auto& body : bodies) {
    CAPTURE(kind_of(body));
    const auto bytes = encode_record(event_with(body));
    const auto read = Record{bytes}.event(Reading::with_text);
    CHECK(read == event_with(body));
    CHECK(bytes.size() % 8 == 0);
    for (const auto* text : texts_in(read.body))
      CHECK(text->detached().value().digest() == text->digest());
  }
}

TEST_CASE("a struct's fields are stored under the names that the schema gives them") {
  for (const auto& body : one_of_each()) {
    const auto bytes = encode_record(event_with(body));
    const auto& event = *flatbuffers::GetRoot<wire::Event>(Record{bytes}.event_bytes().data());
    check_strings_are_named_in(event, std::type_identity<codec::Tables>{});
    if (const auto* ending = event.body_as_AttemptEnded()) {
      CHECK(codec::view_of(*ending->error()->digest()) ==
            std::get<AttemptEnded>(body).error.value().digest().view());
    }
  }
}

TEST_CASE("text and its salt lie outside the hashed bytes, which stay the same without them") {
  const auto secret = Text::salted("hunter2");
  ReceiptWritten receipt{
      .message = MessageId{"m"}, .agent = AgentId{"a"}, .action = "x", .note = secret};
  const auto whole = encode_record(event_with(receipt));
  receipt.note = Text{secret.digest(), std::nullopt};
  const auto redacted = encode_record(event_with(receipt));

  CHECK(whole.find("hunter2") != std::string::npos);
  CHECK(redacted.find("hunter2") == std::string::npos);
  CHECK(redacted.find(secret.detached().value().salt.view()) == std::string::npos);
  CHECK(Record{whole}.event_bytes() == Record{redacted}.event_bytes());
  CHECK(Text::salted("hunter2").digest() != secret.digest());
}

TEST_CASE("an event of a later version is refused, not skipped") {
  auto event = event_with(LedgerCreated{});
  event.version = format_version + 1;
  const auto bytes = encode_record(event);
  CHECK_THROWS_AS(Record{bytes}.event(Reading::typed_fields), NewerLedger);
}

TEST_CASE("a time or duration that a JSON number could not hold is damage, wherever it stands") {
  const Duration step{GENERATE(1, -1)};
  const auto farthest = step * latest_milliseconds;
  const auto events_with = [](Duration span) {
    std::vector events(2, event_with(LedgerCreated{}));
    events[0].time = Time{span};
    events[1].original_time = Time{span};
    events.push_back(event_with(FleetTimeoutSet{.fleet = FleetId{"f"}, .timeout = span}));
    events.push_back(event_with(PathClaimed{
        .repository = {}, .pattern = "p", .agent = AgentId{"a"}, .expires_at = Time{span}}));
    return events;
  };
  const auto stored = [](const Event& event) {
    const auto bytes = encode_record(event);
    return Record{bytes}.event(Reading::with_text);
  };
  for (const auto& event : events_with(farthest)) CHECK(stored(event) == event);
  for (const auto& event : events_with(farthest + step))
    CHECK_THROWS_AS(stored(event), DamagedLedger);
}

bool is_refused(const std::string& bytes) {
  try {
    Record{bytes}.event(Reading::with_text);
    return false;
  } catch (const DamagedLedger&) {
    return true;
  } catch (const NewerLedger&) {
    return true;
  }
}

TEST_CASE("damaged bytes are refused or read, and never followed out of the buffer") {
  std::mt19937 random{1};
  int refused = 0;
  for (const auto& body : one_of_each()) {
    const auto whole = encode_record(event_with(body));
    for (int round = 0; round < 500; ++round) {
      auto bytes = whole;
      bytes[random() % bytes.size()] = static_cast<char>(random());
      if (round % 5 == 0) bytes.resize(random() % bytes.size());
      if (is_refused(bytes)) ++refused;
    }
  }
  CHECK(refused > 2000);
}

TEST_CASE("an event that has lost any one field is refused or read") {
  // A table finds each field through an entry of this size, in which zero means absent.
  constexpr auto entry = sizeof(flatbuffers::voffset_t);
  for (const auto& body : one_of_each()) {
    const auto whole = encode_record(event_with(body));
    int refused = 0;
    for (std::size_t at = 0; at < whole.size(); at += entry) {
      if (is_refused(std::string{whole}.replace(at, entry, entry, '\0'))) ++refused;
    }
    CHECK(refused > 0);
  }
}

}  // namespace
}  // namespace meshledger::testing
