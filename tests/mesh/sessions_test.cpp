#include "tests/support/sessions.hpp"

#include "mesh/fleets/fleet.hpp"
#include "mesh/sessions/lines.hpp"
#include "mesh/sessions/rules.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

PromptGiven prompt_in(const std::string& session, const Worker& agent) {
  return {.agent = AgentId{agent.id}, .session = SessionId{session}, .prompt = Text::salted("Go.")};
}

TEST_CASE("only a session's own agent writes its record, and only while it is open") {
  Ledger ledger;
  const auto own = join_for_session(ledger);
  const auto other = join_for_session(ledger);
  const mesh::RecordActivity prompt{prompt_in("s", own)};
  const mesh::EndSession end{.session = SessionId{"s"}, .reason = "other"};
  CHECK(ledger.decide(prompt, own) == "not_allowed");
  CHECK(ledger.decide(start_of_session(ledger, own, "s"), other) == "not_allowed");
  CHECK(ledger.decide(start_of_session(ledger, own, "s"), own) == "SessionStarted");
  CHECK(ledger.decide(start_of_session(ledger, other, "s"), other) == "id_taken");

  CHECK(ledger.decide(prompt, other) == "not_allowed");
  CHECK(ledger.decide(prompt) == "not_allowed");
  CHECK(ledger.decide_as_operator(prompt) == "not_allowed");
  CHECK(ledger.decide(prompt, own) == "PromptGiven");
  CHECK(ledger.decide(end, other) == "not_allowed");
  CHECK(ledger.decide(end) == "SessionEnded");
  CHECK(ledger.decide(prompt, own) == "not_allowed");
  CHECK(ledger.caught() == Checks{});

  ledger.forge(Actor::joined(AgentId{other.id}), {prompt_in("s", own)});
  CHECK_FALSE(ledger.caught().empty());
}

TEST_CASE("a worker's record is the program's to write, while its attempt runs") {
  Ledger ledger;
  const auto worker = ledger.start_agents("f", {"a"}).front();
  const mesh::RecordActivity prompt{prompt_in(worker.attempt.str(), worker)};
  CHECK(ledger.decide(prompt, worker) == "not_allowed");
  CHECK(ledger.decide(prompt) == "PromptGiven");
  ledger.end(worker, AgentStatus::complete);
  CHECK(ledger.decide(prompt) == "not_allowed");
}

TEST_CASE("an agent that was made for a session is away only when all its sessions have ended") {
  Ledger ledger;
  const auto agent = join_for_session(ledger);
  const auto is_present = [&] {
    return mesh::is_present(mesh::History{ledger.log().read()}, AgentId{agent.id});
  };
  for (const auto* session : {"first", "second"})
    ledger.decide(start_of_session(ledger, agent, session), agent);
  ledger.decide(mesh::EndSession{.session = SessionId{"second"}, .reason = "other"});
  CHECK(is_present());
  ledger.decide(mesh::EndSession{.session = SessionId{"first"}, .reason = "other"});
  CHECK_FALSE(is_present());
  ledger.decide(start_of_session(ledger, agent, "first"), agent);
  CHECK(is_present());
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("a line's fingerprint is as the log's format says, however the file was saved") {
  // The start of `printf 'int a=1;' | sha256sum`, and of the same for nothing.
  const Fingerprints expected{mesh::Lines::edge, 0xf9353672, 0xe3b0c442, mesh::Lines::edge};
  for (const auto* content :
       {"int a=1;\n\n", "\tint  a = 1 ;\r\n \r\n", "\xEF\xBB\xBFint a = 1;\n "})
    CHECK(mesh::Lines{content}.fingerprints == expected);
  CHECK(mesh::Lines{"inta=1;\n\n"}.fingerprints != expected);
}

}  // namespace
}  // namespace meshledger::testing
