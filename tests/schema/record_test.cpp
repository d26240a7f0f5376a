#include "schema/record.hpp"

#include <random>

#include "schema/codec.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

/// One body of each kind, with every field set. Each string is the name of its field.
std::vector<Body> one_of_each() {
  const auto text = Text::seal("text");
  const Vote vote{.voter = AgentId{"voter"}, .approve = true, .sequence = 3};
  const FleetId fleet{"fleet"};
  const AgentId agent{"agent"};
  const AttemptId attempt{"attempt"};
  const MessageId message{"message"};
  const MessageId council{"council"};
  return {
      LedgerCreated{.ledger = LedgerId{"ledger"}},
      RequestKeyed{.tool = "tool", .key = "key", .fingerprint = text},
      FleetCreated{.fleet = fleet, .repository = Repository{"repository"}},
      FleetStatusChanged{.fleet = fleet, .status = FleetStatus::abandoned},
      AgentSpawned{.agent = agent,
                   .fleet = fleet,
                   .role = "role",
                   .prompt = text,
                   .agent_file = "agent_file",
                   .model = "model",
                   .workspace_binding = "workspace_binding",
                   .expects_artifact = true},
      AttemptStarted{.attempt = attempt,
                     .agent = agent,
                     .runtime = "runtime",
                     .host = "host",
                     .directory = "directory",
                     .key = PublicKey::random()},
      WorkerLaunched{.attempt = attempt, .agent = agent, .pid = 7},
      AttemptEnded{.attempt = attempt,
                   .agent = agent,
                   .status = AgentStatus::failed,
                   .result_contract = ResultContract::ok,
                   .stopped_reason = StoppedReason::process_lost,
                   .output = Text::seal("output"),
                   .error = Text::seal("error")},
      MessageSent{.message = message,
                  .fleet = fleet,
                  .sender = AgentId{"sender"},
                  .audience = Audience::fleet,
                  .recipients = {agent, AgentId{"other"}},
                  .type = MessageType::alert,
                  .payload = text,
                  .correlation = CorrelationId{"correlation"}},
      MessageSeen{.message = message, .agent = agent},
      MessageAcknowledged{.message = message, .agent = agent},
      ReceiptWritten{
          .message = message, .agent = agent, .action = "action", .note = Text::seal("note")},
      CouncilOpened{
          .council = council,
          .fleet = fleet,
          .proposer = AgentId{"proposer"},
          .subject = text,
          .payload_digest = Digest::random(),
          .quorum = 2,
          .voters = {{.agent = agent, .weight = 5}, {.agent = AgentId{"other"}}},
          .required_signoffs = {agent},
          .deadline = from_milliseconds(0),
          .silence_policy = SilencePolicy::approve,
          .repository = Repository{"repository"},
          .change = Change{.commit = "commit", .tree = "tree", .patch = Digest::random()}},
      BallotCast{.council = council,
                 .vote = vote,
                 .note = Text::seal("note"),
                 .seal = Seal{.key = PublicKey::random(), .signature = Signature::random()}},
      CouncilResolved{.council = council, .status = CouncilStatus::expired, .counted = {vote}},
  };
}

Event event_with(Body body) {
  return {.position = {9},
          .time = from_milliseconds(5),
          .ends_command = false,
          .actor = Actor::the_operator(),
          .original_time = from_milliseconds(4),
          .body = std::move(body)};
}

template <class Table>
void check_strings_are_named(const Table* table);

void check_field(std::string_view name, const flatbuffers::String* value) {
  CHECK(value->str() == name);
}
void check_field(std::string_view /*name*/, const wire::Change* value) {
  check_strings_are_named(value);
}
void check_field(std::string_view /*name*/, const wire::Vote* value) {
  check_strings_are_named(value);
}
void check_field(std::string_view /*name*/, const auto& /*other*/) {}

template <class Table>
void check_strings_are_named(const Table* table) {
  if (table == nullptr) return;
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (check_field(Table::Traits::field_names.at(Index), table->template get_field<Index>()), ...);
  }(std::make_index_sequence<Table::Traits::fields_number>{});
}

template <class... Table>
void check_strings_are_named_in(const wire::Event& event) {
  (check_strings_are_named(event.body_as<Table>()), ...);
}

TEST_CASE("every kind of event is read back as it was stored") {
  const auto bodies = one_of_each();
  REQUIRE(bodies.size() == std::variant_size_v<Body>);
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
    check_strings_are_named_in<wire::LedgerCreated, wire::RequestKeyed, wire::FleetCreated,
                               wire::AgentSpawned, wire::AttemptStarted, wire::WorkerLaunched,
                               wire::AttemptEnded, wire::MessageSent, wire::MessageSeen,
                               wire::MessageAcknowledged, wire::ReceiptWritten, wire::CouncilOpened,
                               wire::BallotCast>(event);
    if (const auto* ending = event.body_as_AttemptEnded()) {
      CHECK(codec::view_of(*ending->error()->digest()) ==
            std::get<AttemptEnded>(body).error.value().digest().view());
    }
  }
}

TEST_CASE("text and its salt lie outside the hashed bytes, which stay the same without them") {
  const auto secret = Text::seal("hunter2");
  ReceiptWritten receipt{
      .message = MessageId{"m"}, .agent = AgentId{"a"}, .action = "x", .note = secret};
  const auto whole = encode_record(event_with(receipt));
  receipt.note = Text{secret.digest(), std::nullopt};
  const auto redacted = encode_record(event_with(receipt));

  CHECK(whole.find("hunter2") != std::string::npos);
  CHECK(redacted.find("hunter2") == std::string::npos);
  CHECK(redacted.find(secret.detached().value().salt.view()) == std::string::npos);
  CHECK(Record{whole}.event_bytes() == Record{redacted}.event_bytes());
  CHECK(Text::seal("hunter2").digest() != secret.digest());
}

TEST_CASE("an event of a later version is refused, not skipped") {
  auto event = event_with(LedgerCreated{});
  event.version = format_version + 1;
  const auto bytes = encode_record(event);
  CHECK_THROWS_AS(Record{bytes}.event(Reading::typed_fields), NewerLedger);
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
      try {
        Record{bytes}.event(Reading::with_text);
      } catch (const DamagedLedger&) {
        ++refused;
      } catch (const NewerLedger&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 2000);
}

}  // namespace
}  // namespace meshledger::testing
