#include <random>

#include "schema/record.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// Makes random calls, of which many are refused, among a few names so that they meet.
class Crowd {
 public:
  explicit Crowd(unsigned seed) : random_{seed} { spawn(); }

  void act() {
    ledger.now += std::chrono::milliseconds{below(40) - 10};
    const auto roll = below(100);
    if (roll < 4) {
      spawn();
    } else if (roll < 8) {
      ledger.end(pick(workers_), pick(std::vector{AgentStatus::complete, AgentStatus::failed,
                                                  AgentStatus::interrupted}));
    } else if (roll < 10) {
      ledger.close();
    } else {
      call();
    }
  }

  Ledger ledger;

 private:
  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }

  /// Prefers the last few.
  template <class T>
  T pick(const std::vector<T>& choices) {
    const auto among = std::min<std::size_t>(choices.size(), below(4) == 0 ? 100 : 4);
    return choices[choices.size() - 1 - (random_() % among)];
  }

  void spawn() {
    const auto& fleet = fleets_.emplace_back(fmt::format("f{}", fleets_.size()));
    for (const auto& worker : ledger.enlist(fleet, {fleet + "a", fleet + "b", fleet + "c"}))
      workers_.push_back(worker);
  }

  JsonObject arguments() {
    const auto worker = pick(workers_);
    auto given = object_of(
        {{"agent_id", worker.id},
         {"from_agent_id", worker.id},
         {"proposer", pick(workers_).id},
         {"to_agent_id", pick(Names{pick(workers_).id, pick(workers_).id, "*", "stranger"})},
         {"fleet_id", pick(fleets_)},
         {"message_id", pick(messages_)},
         {"type", "alert"},
         {"payload", std::string(static_cast<std::size_t>(below(3)), 'p')},
         {"subject", "s"},
         {"action", pick(Names{"seen", "noted", "ack"})},
         {"approve", below(3) > 0},
         {"quorum", 1 + below(3)}});
    if (below(2) == 0) given["token"] = worker.secret.token();
    if (below(3) == 0) given["note"] = "n";
    if (below(3) == 0) given["deadline"] = to_milliseconds(ledger.now) + below(200);
    if (below(3) == 0) given["silence_policy"] = "approve";
    if (below(5) == 0) given["weights"] = object_of({{worker.id, 1 + below(3)}});
    if (below(5) == 0) given["required_signoffs"] = to_json(Names{worker.id});
    if (below(5) == 0) given["idempotency_key"] = std::to_string(below(20));
    return given;
  }

  void call() {
    static const Names tools{"send_message",       "send_messages",       "get_inbox",
                             "ack_message",        "ack_message",         "receipt",
                             "open_ratification",  "open_ratification",   "cast_vote",
                             "cast_vote",          "cast_vote",           "cast_vote",
                             "tally_ratification", "sweep_ratifications", "get_receipts"};
    auto given = arguments();
    given["messages"] = to_json(std::vector{arguments(), arguments()});
    const auto answer = ledger.ask(tools[random_() % tools.size()], given);
    if (!answer) REQUIRE(answer.refusal().code != Refusal::machine_failure);
    if (answer && answer->contains("message_id"))
      messages_.push_back(str(answer->at("message_id")));
  }

  std::mt19937 random_;
  Names fleets_;
  Names messages_{"none"};
  std::vector<Worker> workers_;
};

TEST_CASE("after any commands, rebuilt projections equal the live ones and verify finds no error") {
  std::set<std::string_view> kinds;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    Crowd crowd{seed};
    auto& ledger = crowd.ledger;
    for (int step = 0; step < 300; ++step) crowd.act();
    CHECK(ledger.caught() == Checks{});

    const auto live = ledger.dump();
    CHECK(ledger.caught() == Checks{});
    ledger.store().rebuild(unwatched);
    CHECK(ledger.dump() == live);
    CHECK(ledger.warnings == Names{});

    const auto log = ledger.log().read();
    for (Position position; position < log.end(); position = position.next()) {
      kinds.insert(kind_of(log.event(position, Reading::typed_fields).body));
    }
  }
  // All but WorkerLaunched, which takes a process.
  CHECK(kinds.size() == std::variant_size_v<Body> - 1);
}

}  // namespace
}  // namespace meshledger::testing
