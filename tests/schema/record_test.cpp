#include "schema/record.hpp"

#include <random>

#include "schema/codec.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

// One body of each kind, with every field set. Each string is the name of its field.

AttemptEnded whole_ending() {
  return {.attempt = AttemptId{"attempt"},
          .agent = AgentId{"agent"},
          .status = AgentStatus::failed,
          .result_contract = ResultContract::ok,
          .stopped_reason = StoppedReason::process_lost,
          .output = Text::seal("output"),
          .error = Text::seal("error"),
          .summary = Text::seal("summary"),
          .artifacts = {{.path = "path", .digest = Digest::random()}, {.path = "folder"}},
          .diagnostics = {{.code = "code", .message = Text::seal("message")}},
          .output_file = OutputFile{.bytes = 9, .digest = Digest::random(), .is_answer_cut = true},
          .last_output_at = from_milliseconds(3),
          .observed_model = "observed_model",
          .observed_agent = "observed_agent",
          .usage = Usage{.input_tokens = 1, .output_tokens = 2, .cost = 0},
          .worktree = WorktreeState{.path = "path",
                                    .branch = "branch",
                                    .base = "base",
                                    .commit = "commit",
                                    .has_uncommitted_changes = true,
                                    .changed_files = {"a"},
                                    .changed_count = 2}};
}

std::vector<Body> those_of_workers() {
  const FleetId fleet{"fleet"};
  const AgentId agent{"agent"};
  const AttemptId attempt{"attempt"};
  const TurnSlot slot{.discussion = DiscussionId{"discussion"},
                      .number = 2,
                      .head = MessageId{"head"},
                      .deadline = from_milliseconds(7),
                      .hourly_quota = 60};
  return {
      FleetCreated{.fleet = fleet, .repository = Repository{"repository"}},
      FleetStatusChanged{.fleet = fleet, .status = FleetStatus::abandoned},
      FleetTimeoutSet{.fleet = fleet, .timeout = Duration{8}},
      AgentSpawned{.agent = agent,
                   .fleet = fleet,
                   .role = "role",
                   .prompt = Text::seal("prompt"),
                   .agent_file = "agent_file",
                   .model = "model",
                   .workspace_binding = "workspace_binding",
                   .expects_artifact = true,
                   .access = FileAccess::read,
                   .isolation = Isolation::worktree,
                   .parent = AgentId{"parent"},
                   .depth_limit = 4},
      AttemptQueued{.attempt = attempt,
                    .agent = agent,
                    .runtime = "runtime",
                    .host = "host",
                    .directory = "directory",
                    .allowance = {.overall = 5, .per_runtime = 6},
                    .number = 2,
                    .backoff = Duration{9},
                    .requester = AgentId{"requester"},
                    .turn = slot},
      AttemptStarted{.attempt = attempt, .agent = agent, .key = PublicKey::random()},
      WorkerLaunched{.attempt = attempt, .agent = agent, .pid = 7},
      SessionReported{.attempt = attempt, .agent = agent, .session = "session"},
      StopRequested{.attempt = attempt, .agent = agent},
      whole_ending(),
      DiscussionEscalated{.discussion = slot.discussion, .head = slot.head},
  };
}

std::vector<Body> one_of_each() {
  const auto text = Text::seal("text");
  const Vote vote{.voter = AgentId{"voter"}, .approve = true, .sequence = 3};
  const FleetId fleet{"fleet"};
  const AgentId agent{"agent"};
  const MessageId message{"message"};
  const MessageId council{"council"};
  const Turn turn{.number = 1,
                  .attempt = AttemptId{"attempt"},
                  .reply_to = MessageId{"reply_to"},
                  .closes = true,
                  .policy = DiscussionPolicy{.max_turns = 3,
                                             .deadline = from_milliseconds(2),
                                             .turn_timeout = Duration{1},
                                             .escalates = true}};
  std::vector<Body> bodies{
      LedgerCreated{.ledger = LedgerId{"ledger"}},
      RequestKeyed{.tool = "tool", .key = "key", .fingerprint = text},
      MessageSent{.message = message,
                  .fleet = fleet,
                  .sender = AgentId{"sender"},
                  .audience = Audience::fleet,
                  .recipients = {agent, AgentId{"other"}},
                  .type = MessageType::alert,
                  .payload = text,
                  .correlation = CorrelationId{"correlation"},
                  .turn = turn},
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
  std::ranges::move(those_of_workers(), std::back_inserter(bodies));
  return bodies;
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
                               wire::AgentSpawned, wire::AttemptQueued, wire::SessionReported,
                               wire::StopRequested, wire::DiscussionEscalated, wire::AttemptStarted,
                               wire::WorkerLaunched, wire::AttemptEnded, wire::MessageSent,
                               wire::MessageSeen, wire::MessageAcknowledged, wire::ReceiptWritten,
                               wire::CouncilOpened, wire::BallotCast>(event);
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
