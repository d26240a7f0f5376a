#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

struct TemplateLedger : Ledger {
  Json save(const std::string& name,
            const Json& agents = json(R"([{"role": "r", "prompt": "p"}])")) {
    return call("save_fleet_template", {{"name", name}, {"agents", agents}}).at("template");
  }
};

TEST_CASE_METHOD(TemplateLedger, "a template keeps every field of an agent, and trims its words") {
  auto agents = json(R"([{"role": " fixer\n", "prompt": "\u00a0Fix it. ", "runtime": "claude-cli",
      "agent": "medic", "model": "a/b", "access": "write", "cwd": "src", "isolation": "none",
      "workspace_binding": "web", "expects_artifact": false}])");
  const auto saved = save("fix", agents);
  agents.at(0).at("role") = "fixer";
  agents.at(0).at("prompt") = "Fix it.";
  CHECK(is_same_json(saved.at("agents"), agents));

  const auto before = size();
  CHECK(is_same_json(at_pointer(call("spawn_from_template", {{"name", "fix"}}), "/spec/agents"),
                     agents));
  CHECK(size() == before);
  CHECK(call("list_fleet_templates").at("templates") == JsonArray(1, saved));
}

TEST_CASE_METHOD(TemplateLedger, "each save is a version, and all are listed by name") {
  for (int count = 0; count < 10; ++count) save("b");
  save("a");
  const auto all = as_array(call("list_fleet_templates").at("templates"));
  REQUIRE(all.size() == 11);
  CHECK(all.front().at("name") == "a");
  CHECK(all.back().at("version") == 10);
  CHECK(as_array(call("list_fleet_templates", {{"name", "a"}}).at("templates")).size() == 1);
  CHECK(call("spawn_from_template", {{"name", "b"}}).at("version") == 10);
  CHECK(call("spawn_from_template", {{"name", "b"}, {"version", 2}}).at("version") == 2);
  CHECK_THAT(refusal("spawn_from_template", {{"name", "b"}, {"version", 11}}),
             mentions("unknown_template: there is no template b@v11"));
  CHECK_THROWS_WITH(save("a\n"), mentions("'name' must be"));
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(TemplateLedger, "versions go on from the highest that was imported") {
  auto source = meshfleet_ledger();
  auto& templates = as_object(source.at("templates"));
  const auto first = templates.at("pair@v1");
  templates =
      object_of({{"pair@v7", object_of({{"version", 7}}, as_object(first))}, {"pair@v1", first}});
  import(source);
  CHECK(save("pair").at("version") == 8);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(TemplateLedger, "a redacted template cannot be spawned") {
  save("leak");
  redact({{size() - 1}});
  CHECK_THAT(refusal("spawn_from_template", {{"name", "leak"}, {"launch", true}}),
             mentions("leak@v1 were redacted"));
  CHECK(at_pointer(call("list_fleet_templates"), "/templates/0/agents/0/prompt") == "[redacted]");

  auto source = meshfleet_ledger();
  at_pointer(source, "/templates/pair@v1/agents/0/prompt") = "[redacted]";
  Ledger copy;
  copy.import(source);
  CHECK_THAT(copy.refusal("spawn_from_template", {{"name", "pair"}}), mentions("were redacted"));
}

TEST_CASE_METHOD(TemplateLedger, "a worker that may only read saves no template") {
  auto reader = new_agent("f", "reader");
  reader.agent.access = FileAccess::read;
  decide(mesh::SpawnFleet{.fleet = {.fleet = FleetId{"f"}}, .new_agents = {reader}});
  CHECK_THAT(refusal("save_fleet_template", {{"name", "n"},
                                             {"agents", json(R"([{"role": "r", "prompt": "p"}])")},
                                             {"token", start(reader.attempt).secret.token()}}),
             mentions("not_allowed: you may only read"));
}

}  // namespace
}  // namespace meshledger::testing
