#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

struct Project : Ledger {
  Project() {
    make_repository();
    alice = join("alice");
    bob = join("bob");
  }

  /// "ok", or the code of the refusal.
  std::string claim(const std::string& token, const Names& paths, Fields more = {}) {
    const auto answer =
        ask("claim_paths", object_of(more, object_of({{"paths", paths}, {"token", token}})));
    return answer ? "ok" : std::string{answer.refusal().code.name};
  }

  Names held_by(const Joined& agent) {
    Names paths;
    const auto briefing = call("catch_up", {{"token", agent.token}, {"section", "claims"}});
    for (const auto& each : as_array(briefing.at("claims"))) paths.push_back(str(each.at("path")));
    return paths;
  }

  PathClaimed forged_claim(const Joined& agent, const std::string& pattern) {
    return {.repository = workers::repository_of(log(), path()).value_or(Repository{}),
            .pattern = pattern,
            .agent = AgentId{agent.id},
            .expires_at = now + 1h};
  }

  Joined alice;
  Joined bob;
};

TEST_CASE("an overlapping claim is refused whole, and names the holder") {
  Project project;
  REQUIRE(project.claim(project.alice.token, {"src/*.c"}) == "ok");
  CHECK(project
            .refusal("claim_paths",
                     {{"paths", Names{"free.c", "src/a.*"}}, {"token", project.bob.token}})
            .starts_with(
                "path_claimed: src/a.* overlaps src/*.c, which alice holds for up to 60 min"));
  CHECK(project.held_by(project.bob).empty());
  CHECK(project.claim(project.alice.token, {"src/a.c"}) == "ok");
}

TEST_CASE("a folder that does not exist yet overlaps what could lie in it, whoever is first") {
  const std::string folder =
      GENERATE("api", "src/api", ".github", "docs/v1.2", "conf.d", "App.Tests", "packages/*/lib");
  const std::string glob = "**/*.py";
  const bool is_folder_first = GENERATE(true, false);
  CAPTURE(folder, is_folder_first);
  Project project;
  REQUIRE(project.claim(project.alice.token, {is_folder_first ? folder : glob}) == "ok");
  CHECK(project.claim(project.bob.token, {is_folder_first ? glob : folder}) == "path_claimed");
  CHECK(project.caught() == Checks{});
}

TEST_CASE("a file, or a name with a file's extension, has nothing beneath it") {
  Project project;
  write_file(project.path() / "Makefile", "");
  REQUIRE(project.claim(project.alice.token, {"Makefile", "src/new.cpp", "*.md"}) == "ok");
  CHECK(project.claim(project.bob.token, {"**/*.py"}) == "ok");
}

TEST_CASE("the verifier holds a claim to what it recorded of being a folder") {
  Project project;
  project.claim(project.alice.token, {"**/*.py"});
  auto claim = project.forged_claim(project.bob, "api");
  claim.may_be_folder = GENERATE(false, true);
  project.forge(Actor::joined(AgentId{project.bob.id}), {claim});
  CHECK(project.caught() == (claim.may_be_folder ? Checks{"event.unlawful"} : Checks{}));
}

TEST_CASE("a claim expires at its time, unless it is renewed") {
  Project project;
  project.claim(project.alice.token, {"a", "b"}, {{"ttl_ms", 100}});
  project.now += 99ms;
  CHECK(project.claim(project.bob.token, {"a"}) == "path_claimed");
  project.claim(project.alice.token, {"b"}, {{"ttl_ms", 100}});
  project.now += 1ms;
  CHECK(project.held_by(project.alice) == Names{"b"});
  CHECK(project.claim(project.bob.token, {"a"}) == "ok");
  CHECK(project.claim(project.bob.token, {"b"}) == "path_claimed");
  CHECK(project.caught() == Checks{});
}

TEST_CASE("a claim ends when its holder leaves, or its attempt is over") {
  Project project;
  const auto worker = project.start_agents("f", {"w"}).front();
  project.supervise({worker});
  project.claim(project.alice.token, {"a"});
  project.claim(worker.secret.token(), {"w"});
  CHECK(project.claim(project.bob.token, {"w"}) == "path_claimed");

  project.call("leave_fleet", {{"token", project.alice.token}});
  project.end(worker, AgentStatus::failed);
  const auto open = project.store().ask([](sqlite::Database& database) {
    return database.first<int>("SELECT count(*) FROM claims WHERE ended_at IS NULL");
  });
  CHECK(open == 0);
  CHECK(project.claim(project.bob.token, {"a", "w"}) == "ok");
  CHECK(project.refusal("claim_paths", {{"paths", Names{"x"}}, {"agent_id", "w"}})
            .starts_with("not_allowed"));
  CHECK(project.caught() == Checks{});
}

TEST_CASE("an agent releases its own claims within the paths, and the operator anyone's") {
  Project project;
  project.claim(project.alice.token, {"src/a.c", "src/lib/*.h", "docs/*.md", "top.c"});
  const auto release = [&](const Names& paths, const Joined& agent) {
    return project.call("release_paths", {{"paths", paths}, {"token", agent.token}}).at("count");
  };
  CHECK(release({"src"}, project.bob) == 0);
  CHECK(release({"docs/one.md"}, project.alice) == 0);
  CHECK(release({"src"}, project.alice) == 2);
  CHECK(project.refusal("release_paths", {{"agent_id", "alice"}, {"token", project.bob.token}})
            .starts_with("not_allowed"));
  CHECK(project.call("release_paths", {{"agent_id", "alice"}}).at("released") ==
        json(R"(["docs/*.md", "top.c"])"));
  CHECK(project.caught() == Checks{});
}

TEST_CASE("every spelling of a path is one claim") {
  Project project;
  std::filesystem::create_directories(project.path() / "src");
  std::filesystem::create_directory_symlink("src", project.path() / "link");
  project.claim(project.alice.token,
                {"./src//a.c", "x/../src/a.c", (project.path() / "src/a.c").string(), "link/a.c",
                 " src/a.c\r\n", "src", "new/", "{b,c}.h"});
  CHECK(project.held_by(project.alice) == Names{"b.h", "c.h", "new/**", "src/**", "src/a.c"});
  CHECK(project.claim(project.bob.token, {"."}) == "path_claimed");
  for (const auto& path :
       Names{"../a", "/etc/passwd", "..", std::string(17, '?'), std::string{"a\0b", 3}})
    CHECK(project.claim(project.bob.token, {path}) == "invalid_argument");
}

TEST_CASE("a repository holds a bounded number of claims, and a reply lists what fits") {
  Project project;
  for (int batch = 0; batch < 10; ++batch) {
    Names paths;
    for (int index = 0; index < 200; ++index)
      paths.push_back(fmt::format("{}/{:060}", batch, index));
    const auto reply =
        project.call("claim_paths", {{"paths", paths}, {"token", project.alice.token}});
    CHECK(reply.at("count") == 200);
    CHECK(to_text(reply).size() < 8000);
  }
  CHECK(project.claim(project.bob.token, {"one-more"}) == "too_many_claims");
  CHECK(project.claim(project.alice.token, {fmt::format("0/{:060}", 0)}) == "ok");
}

TEST_CASE("the verifier catches an overlapping claim, even after both have been released") {
  Project project;
  project.claim(project.alice.token, {"src/**"});
  project.forge(Actor::joined(AgentId{project.bob.id}),
                {project.forged_claim(project.bob, "src/a.c")});
  for (const auto* agent : {"alice", "bob"}) project.call("release_paths", {{"agent_id", agent}});
  CHECK(project.caught() == Checks{"event.unlawful"});
}

TEST_CASE("the verifier catches an agent that ends another's live claim") {
  Project project;
  project.claim(project.alice.token, {"a"});
  const auto claim = project.forged_claim(project.alice, "a");
  project.forge(Actor::joined(AgentId{project.bob.id}),
                {ClaimEnded{.repository = claim.repository,
                            .pattern = "a",
                            .agent = claim.agent,
                            .has_lapsed = GENERATE(true, false)}});
  CHECK(project.caught() == Checks{"event.unlawful"});
}

}  // namespace
}  // namespace meshledger::testing
