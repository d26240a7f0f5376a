#include "tests/support/sessions.hpp"

#include <map>
#include <random>
#include <set>

#include "mesh/fleets/fleet.hpp"
#include "mesh/fleets/joining.hpp"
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

TEST_CASE("a team's members are those present, oldest first, however sessions came and went") {
  Ledger ledger;
  std::mt19937 random{GENERATE(1U, 2U, 3U)};
  std::vector<Worker> agents;
  std::set<std::string> away;
  std::set<std::string> gone;
  std::map<Position, std::vector<AgentId>> expected;
  for (int step = 0; step < 120; ++step) {
    if (agents.empty() || random() % 5 == 0) {
      agents.push_back(join_for_session(ledger));
      ledger.decide(start_of_session(ledger, agents.back(), agents.back().id), agents.back());
    } else if (const auto& agent = agents.at(random() % agents.size()); gone.contains(agent.id)) {
      continue;
    } else if (random() % 10 == 0) {
      gone.insert(agent.id);
      ledger.decide(mesh::Leave{AgentId{agent.id}}, agent);
    } else if (away.erase(agent.id) > 0) {
      ledger.decide(start_of_session(ledger, agent, agent.id), agent);
    } else {
      away.insert(agent.id);
      ledger.decide(mesh::EndSession{.session = SessionId{agent.id}, .reason = "other"});
    }
    auto& present = expected[ledger.log().read().end()];
    for (const auto& each : agents) {
      if (!away.contains(each.id) && !gone.contains(each.id)) present.emplace_back(each.id);
    }
  }

  const auto log = ledger.log().read();
  const auto team = mesh::fleet_of(mesh::History{log}, AgentId{agents.front().id}).value();
  for (const auto& [end, present] : expected)
    CHECK(mesh::members_besides(mesh::History{log, end}, team, everyone()) == present);
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("a session's end that leaves a peer out of the team is caught") {
  Ledger ledger;
  const auto peer = join_for_session(ledger);
  const auto agent = join_for_session(ledger);
  ledger.decide(start_of_session(ledger, agent, "s"), agent);
  SessionEnded end{.agent = AgentId{agent.id}, .session = SessionId{"s"}, .reason = "other"};
  end.away_from = mesh::fleet_of(mesh::History{ledger.log().read()}, end.agent);
  const bool is_honest = GENERATE(true, false);
  if (is_honest) end.staying = {AgentId{peer.id}};
  ledger.forge(Actor::system(), {end});
  CHECK(ledger.caught().empty() == is_honest);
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
