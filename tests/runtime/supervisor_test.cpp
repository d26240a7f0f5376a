#include <csignal>
#include <fstream>
#include <thread>

#include "runtime/local_demo.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// Its workers are shells, and a prompt is their script.
struct Farm : Ledger {
  Farm()
      : Ledger{{{.id = "shell", .program = "/bin/sh", .uses_tools = true},
                runtime::local_demo(MESHLEDGER_PROGRAM),
                {.id = "missing", .program = "/no/such/program"}}} {}

  void spawn(const std::string& prompt, Fields more = {}) {
    const auto agent = object_of(more, object_of({{"role", "r"}, {"prompt", prompt}}));
    fleet = str(call("spawn_fleet", {{"agents", JsonArray(1, agent)}}).at("fleet_id"));
  }

  Json status() { return call("fleet_status", {{"fleet_id", fleet}}); }

  /// Waits until the last agent has the key, and returns the agent.
  Json once_it_has(std::string_view key) {
    while (true) {
      auto agent = status().at("agents").as_array().back();
      if (agent.as_object().contains(key)) return agent;
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
  }

  Json run(const std::string& prompt, Fields more = {}) {
    spawn(prompt, more);
    return once_it_has("completed_at");
  }

  std::string fleet;
};

std::string declare(std::string_view fields) {
  return fmt::format(
      R"(echo '{{"schema": "mf.agent.result/v1", "summary": "s", {}}}' > "$RESULT_PATH"; )",
      fields);
}

std::string done() { return declare(R"("outcome": "done")"); }

TEST_CASE_METHOD(Farm, "local-demo is a process that says it is no model") {
  const auto agent = run("one two\nthree", {{"runtime", "local-demo"}});
  CHECK(agent.at("status") == "complete");
  CHECK(agent.at("result_contract") == "ok");
  CHECK(agent.at("pid").as_int64() > 1);
  const auto output = json(str(agent.at("output")));
  CHECK(output.at("model").is_null());
  CHECK(output.at("task_received") == "one two\nthree");
  CHECK_THAT(str(output.at("result")), mentions("3 words"));
  CHECK(status().at("fleet").at("status") == "complete");
  CHECK(caught().empty());
}

TEST_CASE_METHOD(
    Farm, "a worker is complete only on a clean exit, an answer and a result file that says done") {
  const auto [script, contract, error] = GENERATE(table<std::string, const char*, const char*>({
      {"echo hi", "absent", "no result file"},
      {R"(echo hi; echo '{' > "$RESULT_PATH")", "invalid", "cannot be read"},
      {R"(echo hi; mkdir "$RESULT_PATH")", "invalid", "is not a file"},
      {declare(R"("outcome": "refused")") + "echo hi", "invalid", "no 'reason'"},
      {declare(R"("outcome": "refused", "reason": "unsafe")") + "echo hi", "refused", "unsafe"},
      {declare(R"("outcome": "blocked", "reason": "no key")") + "echo hi", "blocked", "no key"},
      {declare(R"("outcome": "done", "artifacts": ["gone"])") + "echo hi", "artifact_missing",
       "gone"},
      {done(), "ok", "no answer"},
      {done() + "echo hi; exit 3", "ok", "status 3"},
      {done() + "echo hi; kill -9 $$", "ok", "signal 9"},
  }));
  CAPTURE(script);
  const auto agent = run(script);
  CHECK(agent.at("status") == "failed");
  CHECK(agent.at("result_contract") == contract);
  CHECK_THAT(str(agent.at("error")), mentions(error));
}

TEST_CASE_METHOD(Farm, "an expected artifact must be named, and lie in the worker's directory") {
  CHECK(run(done() + "echo hi", {{"expects_artifact", true}}).at("result_contract") ==
        "artifact_missing");
  CHECK(run(declare(R"("outcome": "done", "artifacts": ["made"])") + ": > made; echo hi",
            {{"expects_artifact", true}})
            .at("status") == "complete");
  CHECK(std::filesystem::exists(path() / "made"));
}

TEST_CASE_METHOD(Farm, "what cannot be launched fails, and says why") {
  CHECK_THAT(str(run("x", {{"runtime", "missing"}}).at("error")),
             mentions("cannot start /no/such/program"));
  CHECK_THAT(str(run("x", {{"runtime", "local-demo"}, {"model", "p/m"}}).at("error")),
             mentions("takes no 'model'"));
}

TEST_CASE_METHOD(Farm, "a refused spawn leaves no attempt behind") {
  const auto* bad = GENERATE(R"("runtime": "other")", R"("model": "m")", R"("model": "/m")",
                             R"("model": "p/")", R"("model": "p/a b")");
  refusal("spawn_fleet",
          {{"agents",
            json(fmt::format(
                R"([{{"role": "r", "prompt": "p"}}, {{"role": "r", "prompt": "p", {}}}])", bad))}});
  CHECK(std::filesystem::is_empty(path() / "attempts"));
}

TEST_CASE_METHOD(Farm, "a repeated spawn starts nothing") {
  const auto agents = JsonArray(1, object_of({{"role", "r"}, {"prompt", "echo ran >> runs"}}));
  const auto first = call("spawn_fleet", {{"agents", agents}, {"idempotency_key", "k"}});
  CHECK(call("spawn_fleet", {{"agents", agents}, {"idempotency_key", "k"}}) == first);
  fleet = str(first.at("fleet_id"));
  once_it_has("completed_at");
  CHECK(read_file(path() / "runs", 100) == "ran\n");
  CHECK(std::distance(std::filesystem::directory_iterator{path() / "attempts"}, {}) == 1);
}

TEST_CASE_METHOD(Farm, "a worker inherits three descriptors, its own token and nothing else") {
  // The fourth descriptor is the one that ls reads the folder with.
  CHECK(run(done() + "exec /bin/ls /proc/self/fd").at("output") == "0\n1\n2\n3\n");
  CHECK(run(done() +
            "/usr/bin/env | /usr/bin/cut -d= -f1 | /usr/bin/sort | /bin/grep -vxE 'PWD|SHLVL|_'")
            .at("output") == "MESHLEDGER_DIR\nMESHLEDGER_TOKEN\nRESULT_PATH\n");
  const auto prying =
      fmt::format(R"("{}" call get_inbox '{{"agent_id": "other"}}')", MESHLEDGER_PROGRAM);
  CHECK_THAT(str(run(prying).at("output")), mentions("not_allowed"));
}

TEST_CASE_METHOD(Farm, "output that is not UTF-8 is stored as text") {
  CHECK(run(done() + R"(printf 'a\377b')").at("output") == "a�b");
}

TEST_CASE_METHOD(Farm, "a lost supervisor leaves an abandoned fleet, which another agent revives") {
  spawn("echo $PPID > supervisor.tmp; /bin/mv supervisor.tmp supervisor; exec /bin/sleep 60");
  once_it_has("pid");
  CHECK(call("collect_results", {{"fleet_id", fleet}}).at("still_running") == 1);
  while (!std::filesystem::exists(path() / "supervisor")) std::this_thread::yield();
  REQUIRE(kill(std::stoi(read_file(path() / "supervisor", 100)), SIGKILL) == 0);

  const auto lost = once_it_has("completed_at");
  CHECK(lost.at("status") == "interrupted");
  CHECK(lost.at("stopped_reason") == "process_lost");
  CHECK(status().at("fleet").at("status") == "abandoned");

  const auto attached =
      call("attach_agent", {{"fleet_id", fleet},
                            {"role", "heir"},
                            {"prompt", "until [ -e go ]; do /bin/sleep 0.01; done; exit 1"}});
  CHECK(attached.at("agent_file").is_null());
  CHECK(status().at("fleet").at("status") == "running");
  CHECK(member_of(status().at("fleet"), "completed_at").is_null());
  std::ofstream{path() / "go"} << "go";
  CHECK(once_it_has("completed_at").at("id") == attached.at("agent_id"));

  CHECK_THAT(refusal("attach_agent", {{"fleet_id", fleet}, {"role", "r"}, {"prompt", "p"}}),
             mentions("fleet_ended"));
  CHECK_THAT(refusal("attach_agent", {{"fleet_id", "none"}, {"role", "r"}, {"prompt", "p"}}),
             mentions("unknown_fleet"));
  CHECK(caught().empty());
}

}  // namespace
}  // namespace meshledger::testing
