#include <random>

#include <fmt/ranges.h>

#include "mesh/routing/directory.hpp"
#include "mesh/routing/words.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

double score_of(std::string_view description, std::string_view role, std::string_view skills,
                const Taxonomy& taxonomy = {}) {
  mesh::Directory directory;
  directory.describe(AgentId{"a"}, std::string{role}, skills);
  const auto matches =
      directory.matches_for({.description = std::string{description}, .taxonomy = taxonomy});
  return matches.empty() ? 0 : matches.front().score;
}

TEST_CASE("a literal match scores above 2, and one through synonyms below 1") {
  CHECK(score_of("fix the db", "Backend engineer", "sql api") == 2 + (1.0 / 12));
  CHECK(score_of("SQL", "sql admin", "sql") == 2 + (2.0 / 10));
  CHECK(score_of("grpc", "x", "backend") == 1.0 / 6 / 2);
  CHECK(score_of("constructor", "x", "y") == 0);
  CHECK(score_of("a ? é", "a", "é") == 0);
  CHECK(score_of("ÉTUDE\u00a0zz", "Études", "") == 2.5);
  CHECK(score_of("ΟΔΟΣ", "οδος", "") == 3);
}

TEST_CASE("a head yields its members, and any other member its family") {
  CHECK(mesh::keywords_of("go") == Names{"go", "golang"});
  CHECK(mesh::keywords_of("ci") == Names{"ci", "continuous-integration"});
  CHECK(mesh::keywords_of("(jsx)") == Names{"jsx", "react", "react.js", "reactjs"});
}

TEST_CASE("keywords are found wherever they lie, even within each other") {
  for (unsigned seed = 1; seed <= 300; ++seed) {
    std::mt19937 random{seed};
    const auto letters = [&](std::size_t count) {
      std::string word;
      while (count-- > 0) word += random() % 2 == 0 ? "x" : "é";
      return word;
    };
    std::set<std::string> words;
    while (words.size() < 6) words.insert(letters(2 + (random() % 4)));
    const auto role = letters(8);
    const auto found = std::ranges::count_if(
        words, [&](const std::string& word) { return role.find(word) != std::string::npos; });
    CHECK(score_of(fmt::to_string(fmt::join(words, " ")), role, "") ==
          (found == 0 ? 0 : 2 + (static_cast<double>(found) / 6)));
  }
}

TEST_CASE("a taxonomy credits a node, its parent, its children and its grandchildren") {
  const Taxonomy taxonomy{{"plants", {{"trees", {"oak", "elm"}}, {"herbs", {"mint"}}}}};
  CHECK(score_of("tree", "", "trees", taxonomy) == 3.5);
  CHECK(score_of("tree", "", "oak", taxonomy) == 0.25);
  CHECK(score_of("tree", "Plants", "", taxonomy) == 0.25);
  CHECK(score_of("plant", "", "mint", taxonomy) == 1.0 / 3 / 2);
  CHECK(score_of("oak", "", "trees", taxonomy) == 0.25);
  CHECK(score_of("oak", "plants", "elm herbs", taxonomy) == 0);
}

TEST_CASE("a premade agent's skills are the first 15 telling words of its description") {
  CHECK(mesh::skills_in("Expert in SQL: tunes the (slow) queries, and CI/Docker.") ==
        Names{"sql", "tunes", "slow", "queries", "docker"});
  CHECK(mesh::skills_in(fmt::to_string(fmt::join(Names(20, "word"), " "))).size() == 15);
}

struct Routed : Ledger {
  void offer(const std::string& agent, const Names& skills) {
    call("register_capability",
         {{"agent_id", agent}, {"fleet_id", "f"}, {"role", "r"}, {"skills", skills}});
  }

  void judge(const std::string& agent, const std::string& key, bool success) {
    call("record_routing_outcome",
         {{"agent_id", agent}, {"capability_key", key}, {"success", success}});
  }

  std::string route(std::optional<std::string> key = {}, double most = 9) {
    const auto reply =
        call("route_work", {{"description", "zig"}, {"top_n", most}, {"capability_key", key}});
    Names found;
    for (const auto& match : items_in(reply.at("matches")))
      found.push_back(str(match.at("agent_id")) + '=' + to_text(match.at("weight")));
    return fmt::to_string(fmt::join(found, " "));
  }
};

TEST_CASE_METHOD(Routed, "outcomes last, and count for all work or for one key") {
  for (int round = 0; round < 4; ++round) judge("b", "port", true);
  for (const auto* agent : {"c", "b", "a"}) offer(agent, {"zig"});
  for (int round = 0; round < 4; ++round) judge("a", "docs", false);
  offer("a", {"Zig"});
  close();
  CHECK(route() == "b=3.75 c=3 a=2.25");
  CHECK(route("docs") == "b=3 c=3 a=2.25");
  CHECK(route("other", 2.9) == "a=3 b=3");
  CHECK(route({}, 0).empty());
  CHECK(route({}, -1).empty());
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(Routed, "a server's answers follow every change, and a rebuild of edited tables") {
  offer("a", {"zig"});
  dump();
  edit_rows("UPDATE capabilities SET agent_id = 'impostor'");
  CHECK(route() == "impostor=3");
  store().rebuild(ignore_progress);
  CHECK(route() == "a=3");
  for (const auto* key : {"k", "k", "l", "l"}) {
    judge("a", key, true);
    route();
  }
  offer("b", {std::string{"x\0zig", 5}});
  CHECK(route() == "a=3.75 b=3");
  offer("a", {"go"});
  CHECK(route() == "b=3");
}

TEST_CASE_METHOD(Routed, "a capability replaces the last, and the same one writes nothing") {
  offer("a", {"zig"});
  const auto before = size();
  offer("a", {"zig"});
  CHECK(size() == before);
  offer("a", {});
  CHECK(route().empty());
}

TEST_CASE_METHOD(Routed, "a capability belongs to a real name, its own fleet and its caller") {
  const auto workers = start_agents("f", {"a", "b"});
  start_agents("g", {"c"});
  const auto refused = [&](Fields more) {
    return refusal_of(
        "register_capability",
        object_of(more, object_of({{"fleet_id", "f"}, {"role", "r"}, {"skills", Names{}}})));
  };
  CHECK_THAT(refused({{"agent_id", "undefined"}}), mentions("'agent_id' must name an agent"));
  CHECK_THAT(refused({{"agent_id", " null "}}), mentions("'agent_id' must name an agent"));
  CHECK_THAT(refused({{"agent_id", "*"}}), mentions("'agent_id' must name an agent"));
  CHECK_THAT(refused({{"agent_id", "c"}}), mentions("'fleet_id' must be g"));
  CHECK_THAT(refused({{"agent_id", "b"}, {"token", workers[0].secret.token()}}),
             mentions("not_allowed"));
  CHECK(call("register_capability",
             {{"role", "r"}, {"skills", Names{}}, {"token", workers[0].secret.token()}}) ==
        json(R"({"ok": true, "agent_id": "a", "fleet_id": "f"})"));

  forge(workers[0].actor(),
        {CapabilityRegistered{
            .agent = AgentId{"b"}, .fleet = FleetId{"f"}, .role = "r", .skills = {}}});
  CHECK(caught() == Checks{"event.unlawful"});
}

}  // namespace
}  // namespace meshledger::testing
