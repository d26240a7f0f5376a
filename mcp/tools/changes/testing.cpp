#include <future>

#include "mcp/executor/tool.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/git/checkout.hpp"
#include "platform/git/repository.hpp"
#include "schema/json/test_results.hpp"
#include "settings/settings.hpp"
#include "workers/dispatch/wait_mark.hpp"
#include "workers/testing/snapshot.hpp"
#include "workers/testing/target.hpp"
#include "workers/testing/tester.hpp"
#include "workers/worktrees/worktree.hpp"

namespace meshledger::mcp {
namespace {

JsonObject json_of_test_run(const TestsRan& run) {
  JsonArray failures;
  const auto note_failure = [&](const TestResult& result) {
    if (result.has_passed()) return;
    failures.emplace_back(
        object_of({{"name", result.name}, {"output_end", result.output_end.content()}}));
  };
  auto json = object_of({{"passed", run.has_passed()},
                         {"test_run_id", run.id},
                         {"commit", run.commit},
                         {"tree", run.tree},
                         {"uncommitted", run.purpose == TestPurpose::uncommitted},
                         {"sandbox", run.sandbox}});
  if (const auto& setup = run.setup) {
    note_failure(*setup);
    set_member(json, "setup",
               object_of({{"status", setup->status},
                          {"exit_code", to_json(setup->exit_code)},
                          {"duration_ms", setup->duration.count()}}));
  }
  std::ranges::for_each(run.results, note_failure);
  set_member(json, "tests", json_of_tests(run));
  set_member(json, "failures", std::move(failures));
  return json;
}

/// All that a call's run of the tests needs, apart from the call.
struct TestJob {
  eventlog::Log& log;
  /// Where the caller works.
  Path directory;
  Environment environment;
  std::optional<std::string> revision;
  std::optional<AgentId> agent{};
  /// Of a caller that is a worker.
  std::optional<workers::AttemptFolder> attempt{};

  Answer operator()(const Job::Client& client) const {
    try {
      return answer(client);
    } catch (const std::invalid_argument& fault) {
      return refuse(Refusal::untestable, "{}", fault.what());
    } catch (const workers::Untestable& fault) {
      return refuse(Refusal::untestable, "{}", fault.what());
    }
  }

  Answer answer(const Job::Client& client) const {
    // Each takes several calls of git, and neither needs the other.
    auto subject = std::async(std::launch::async, [this] { return find_subject(); });
    const auto target = workers::target_of(directory, environment);
    if (!target.project || !target.has_tests())
      return refuse(Refusal::untestable, "{}", explain_missing_tests(target, directory));

    const auto [order, leaves_work_out] = subject.get();
    const workers::Tester tester{log, directory, environment, *target.project};
    auto json = json_of_test_run(tester.run(order, observer_for(client)));
    if (leaves_work_out)
      set_member(json, "warning", "uncommitted changes were not tested; commit them first");
    return json;
  }

  struct Subject {
    workers::TestOrder order;
    bool leaves_work_out = false;
  };

  Subject find_subject() const {
    const auto top = git::top_of(directory).value_or(directory);
    if (auto snapshot =
            attempt && !revision ? workers::snapshot_of(top, environment) : std::nullopt)
      return {.order = {.commit = *snapshot, .purpose = TestPurpose::uncommitted, .agent = agent}};
    const auto commit = git::Refs{directory, environment}.resolve(revision.value_or("HEAD"));
    return {.order = {.commit = commit, .purpose = TestPurpose::request, .agent = agent},
            .leaves_work_out = !attempt && !revision && has_uncommitted_work(top)};
  }

  bool has_uncommitted_work(const Path& top) const {
    // Otherwise `git status` would lock the user's index, to refresh it.
    auto without_locks = environment;
    without_locks.set("GIT_OPTIONAL_LOCKS", "0");
    return !git::Checkout{{top, without_locks, run_to_end}, top}.uncommitted().empty();
  }

  /// A silent call would be given up by the host, and its worker by the supervisor.
  workers::Tester::Observer observer_for(const Job::Client& client) const {
    const auto is_stopped = [this, &client, next_tick = Instant{}]() mutable {
      if (const auto now = Instant::clock::now(); now >= next_tick) {
        next_tick = now + limits::wait_tick;
        if (attempt) mark_wait(*attempt, system_time() + (2 * limits::wait_tick));
        client.tell("");
      }
      return client.has_cancelled();
    };
    return {.is_stopped = is_stopped,
            .on_result = [&client](const TestResult& result) { client.tell(describe(result)); }};
  }
};

Outcome<Job::Work> prepare_tests(const Call& call) {
  const auto& services = call.services;
  const auto log = services.log.read();
  const mesh::History history{log};
  TestJob job{.log = services.log,
              .directory = services.directory,
              .environment = services.worker_settings.environment,
              .revision = call.arguments.find<std::string>("commit")};
  if (call.scope.reader) job.agent = call.caller.actor.id;

  const auto& key = call.caller.key;
  const auto start = key ? history.last(mesh::keys::holder(*key)) : std::nullopt;
  if (!start) {
    if (const auto checkout = call.checkout(history); !checkout) return checkout.refusal();
    if (call.arguments.find<std::string>("token"))
      job.environment.erase({settings::uses_sandbox.name});
    return Job::Work{std::move(job)};
  }

  const auto worker = history.known(mesh::keys::agent(start->agent));
  if (worker.review_council)
    return refuse(Refusal::not_allowed, "a reviewer is given the results, and runs no tests");
  // A worker can start a server with any variables, so only its supervisor's are believed.
  job.environment = job.attempt.emplace(services.log.folder(), start->attempt).read_environment();
  job.directory = worker.isolation == Isolation::worktree
                      ? workers::Worktree::path_of(services.log.folder(), worker.agent)
                      : Path{history.known(mesh::keys::attempt(start->attempt)).directory};
  return Job::Work{std::move(job)};
}

}  // namespace

std::vector<Tool> test_tools() {
  using namespace schemas;
  return {{.name = "run_tests",
           .toolsets = {Toolset::changes, Toolset::worker},
           .description = "Run the project's tests in a sandbox.",
           .input = object({optional("commit", identifier(),
                                     "By default a worker's uncommitted work, else HEAD.")}),
           .handler = Job{.prepare = prepare_tests},
           .reach = Reach::own,
           .is_open_world = true}};
}

}  // namespace meshledger::mcp
