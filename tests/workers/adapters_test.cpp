#include "platform/sqlite/sqlite.hpp"
#include "tests/support/catch.hpp"
#include "workers/output/output_parser.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::testing {
namespace {

std::string step(std::string_view fields) {
  return fmt::format("timestamp=1 level=INFO message=stream session.id=s {}\n", fields);
}

std::string usual_step() {
  return step("providerID=p modelID=m small=false agent=build mode=primary");
}

workers::WorkerOutput parse_opencode(const std::string& log, const Environment& environment = {}) {
  const workers::WorkerSettings worker_settings{environment, "/meshledger"};
  const auto& opencode = *worker_settings.find_runtime("opencode-cli");
  workers::WorkerOutput worker_output;
  workers::OutputParser parser{opencode, worker_output};
  parser.parse_output("{\"type\":\"step_start\",\"sessionID\":\"s\"}\n");
  parser.parse_errors(log);
  parser.finish();
  opencode.conclude({.agent = {},
                     .folder = {"/", AttemptId{"a"}},
                     .directory = "/",
                     .environment = environment,
                     .server = {}},
                    worker_output);
  return worker_output;
}

TEST_CASE("OpenCode's other steps and logged commands cast no doubt on a good run") {
  const auto other = GENERATE(
      as<std::string>{}, step("providerID=q modelID=tiny small=true agent=title mode=primary"),
      step("providerID=q modelID=n small=false agent=explore mode=subagent"),
      step("providerID=p modelID=m small=false agent=compaction mode=primary"),
      step("providerID=p modelID=m small=false agent=build mode=all"),
      "level=INFO message=evaluated pattern=\"grep fallback APIError modelID=x\"\n",
      "\x1b[0m> build · m\x1b[0m\r\n");
  CAPTURE(other);
  const auto worker_output = parse_opencode(usual_step() + other + usual_step());
  CHECK(worker_output.models == std::vector<std::string>{"p/m"});
  CHECK(worker_output.agent == "build");
  CHECK_FALSE(worker_output.doubt);
  CHECK_FALSE(worker_output.failure);
}

TEST_CASE("OpenCode's evidence fails closed when it is malformed or disagrees") {
  const auto other = GENERATE(
      as<std::string>{}, step("providerID=p modelID=n small=false agent=build mode=primary"),
      step("providerID=p modelID=m small=false agent=plan mode=primary"),
      step("providerID=p small=false agent=build mode=primary"),
      step("providerID=p modelID=m modelID=m small=false agent=build mode=primary"),
      "agent x not found. Falling back to default agent");
  CAPTURE(other);
  CHECK(parse_opencode(usual_step() + other).doubt);
}

TEST_CASE("an error on OpenCode's standard error fails the run, unless it is another provider's") {
  const std::string complaint = "Error: Claude Code credentials are expired\n";
  CHECK(parse_opencode(usual_step() + "Error: it broke\n").failure == "Error: it broke");
  CHECK(parse_opencode("> build · claude-opus\n" + complaint).failure);
  const auto unrelated = parse_opencode(usual_step() + complaint);
  CHECK_FALSE(unrelated.failure);
  CHECK(unrelated.warnings.at(0).first == "OTHER_PROVIDER");
}

TEST_CASE("OpenCode's database names the model where its log does not, and must agree with it") {
  const TemporaryFolder folder;
  const auto file = folder.path() / "opencode.db";
  write_file(file, "");
  sqlite::Database{file, sqlite::Database::Mode::write}.execute(R"sql(
    CREATE TABLE message (id, session_id, time_created, data);
    INSERT INTO message VALUES (1, 's', 1, '{"role":"user"}'),
                               (2, 's', 2, '{"role":"assistant","modelID":"p/n"}'))sql");
  const Environment environment{{"MESHFLEET_OPENCODE_SESSION_DB", file},
                                {"AGENT_MESH_OPENCODE_PROVIDER_NAMESPACE", "gate"}};
  CHECK(parse_opencode("", environment).models == std::vector<std::string>{"gate/p/n"});
  CHECK(parse_opencode(usual_step(), environment).doubt);
}

TEST_CASE("a model is the one that was asked for only by case, provider, alias or date") {
  const auto [id, requested, observed, is_same] =
      GENERATE(table<const char*, const char*, const char*, bool>({
          {"opencode-cli", "P/M", "p/m", true},
          {"opencode-cli", "p/m", "m", true},
          {"opencode-cli", "p/m", "gate/p/m", true},
          {"opencode-cli", "p/m", "q/m", false},
          {"opencode-cli", "p/m", "p/m-mini", false},
          {"claude-cli", "anthropic/sonnet", "claude-sonnet-4-5", true},
          {"claude-cli", "sonnet[1m]", "claude-sonnet-4-5", true},
          {"claude-cli", "claude-haiku-4-5", "claude-haiku-4-5-20251001", true},
          {"claude-cli", "claude-opus-4", "claude-opus-4-1", false},
          {"claude-cli", "opus", "claude-sonnet-4-5", false},
      }));
  CAPTURE(requested, observed);
  CHECK(workers::WorkerSettings{{}, "/meshledger"}.find_runtime(id)->is_model(requested,
                                                                              observed) == is_same);
}

TEST_CASE("a bad setting is refused by its name") {
  const auto [name, value] = GENERATE(table<const char*, const char*>({
      {"MESHLEDGER_COMMAND", "python3 worker.py"},
      {"MESHLEDGER_COMMAND", "[]"},
      {"MESHLEDGER_COMMAND", R"(["a", 1])"},
      {"MESHLEDGER_MAX_WORKERS", "0"},
      {"MESHLEDGER_MAX_DEPTH", "two"},
      {"MESHLEDGER_MAX_WORKERS_PER_RUNTIME", "claude=2"},
      {"MESHLEDGER_MAX_WORKERS_PER_RUNTIME", "claude-cli=x"},
      {"MESHLEDGER_FAILOVER", "local-demo"},
      {"MESHLEDGER_DEFAULT_RUNTIME", "x"},
      {"MESHLEDGER_ROOTS", "relative"},
      {"MESHLEDGER_WORKSPACES", "a=relative"},
      {"AGENT_MESH_AGENT_TIMEOUT_MS", "5s"},
      {"MESHFLEET_GLOBAL_KILL_SWITCH", "maybe"},
      {"MESHFLEET_GROK_COMMAND", "/bin/true"},
  }));
  CHECK_THROWS_WITH((workers::WorkerSettings{{{name, value}}, "/meshledger"}), mentions(name));
}

}  // namespace
}  // namespace meshledger::testing
