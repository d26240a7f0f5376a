#include "landing/review.hpp"

#include "approvals/gate/change.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "landing/judging/request.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/fleets/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/json/test_results.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::landing {
namespace {

std::string brief_for(const mesh::History& history, const ReviewOrder& order) {
  const auto tests = order.tests ? history.last(mesh::keys::test_run(*order.tests)) : std::nullopt;
  return fmt::format(
      "Review a change that someone else has made. Judge whether it does what was asked, and "
      "whether it is correct, safe and tested.\n\nThe request:\n{}\n{}\n{}",
      printable_lines(order.request, "| "),
      tests ? fmt::format("meshledger has run the project's tests on it: {}.", describe(*tests))
            : "No tests were run on it.",
      workers::describe(order.flagged));
}

mesh::NewAgent reviewer_on(const std::string& runtime, const FleetId& review, const Text& brief,
                           const ReviewOrder& order, const AttemptQueued& attempt,
                           const mesh::History& history) {
  mesh::NewAgent reviewer{.agent = {.agent = attempt.agent,
                                    .fleet = review,
                                    .role = "reviewer",
                                    .prompt = brief,
                                    .access = FileAccess::read,
                                    .isolation = Isolation::worktree,
                                    .base = order.change.base,
                                    .review_council = MessageId::fresh()},
                          .attempt = attempt};
  reviewer.attempt.requester = order.author;
  // The host may have no model of its own to fall back on.
  if (order.author && history.known(mesh::keys::tries(*order.author)).runtime == runtime)
    reviewer.agent.model = history.known(mesh::keys::agent(*order.author)).model;
  return reviewer;
}

mesh::OpenCouncil council_of(const AgentSpawned& reviewer, const ReviewOrder& order) {
  const auto subject = "Review " + approvals::describe(order.change);
  return {.council = reviewer.review_council.value_or(MessageId{}),
          .fleet = reviewer.fleet,
          .proposer = order.author.value_or(Actor::the_operator().id),
          .subject = Text::salted(subject),
          .payload = Text::salted(subject),
          .quorum = 1,
          .voters = std::vector{reviewer.agent},
          .repository = order.repository,
          .change = order.change,
          .require_authenticated = true,
          .is_review = true};
}

}  // namespace

std::vector<std::string> reviewers_for(const mesh::History& history,
                                       const std::optional<AgentId>& author, std::size_t count,
                                       const std::string& usual) {
  const auto terms = author ? history.known(mesh::keys::agent(*author)).review : std::nullopt;
  const auto choices =
      terms && !terms->runtimes.empty()
          ? terms->runtimes
          : std::vector{author ? history.known(mesh::keys::tries(*author)).runtime : usual};
  std::vector<std::string> runtimes;
  runtimes.reserve(count);
  while (runtimes.size() < count) runtimes.push_back(choices[runtimes.size() % choices.size()]);
  return runtimes;
}

FleetId start_review(eventlog::Log& log, const workers::WorkerSettings& worker_settings,
                     const ReviewOrder& order) {
  mesh::SpawnFleet spawn{.fleet = {.fleet = FleetId::fresh(), .repository = order.repository},
                         .new_agents = {}};
  const auto brief = brief_for(mesh::History{log.read()}, order);
  for (const auto& runtime : order.runtimes) {
    const auto attempt = worker_settings.attempt_on(workers::host_of(log), runtime,
                                                    AgentId::fresh(), order.directory);
    workers::AttemptFolder{log.folder(), attempt.attempt}.provide(worker_settings.environment);
    spawn.new_agents.push_back(reviewer_on(runtime, spawn.fleet.fleet, Text::salted(brief), order,
                                           attempt, mesh::History{log.read()}));
  }
  log.transact([&](eventlog::Batch& batch) {
    mesh::record(batch, spawn);
    for (const auto& reviewer : spawn.new_agents)
      mesh::record(batch, council_of(reviewer.agent, order));
  });
  return spawn.fleet.fleet;
}

FleetId review_work(eventlog::Log& log, const workers::WorkerSettings& worker_settings,
                    const AgentSpawned& author, const WorktreeState& work,
                    const std::optional<TestRunId>& tests) {
  const auto& environment = worker_settings.environment;
  const git::Commits commits{work.path, environment};
  const auto target = workers::find_target(work.path, environment);
  const auto attempt = mesh::History{log.read()}.known(mesh::keys::tries(author.agent));
  const auto request = request_of(mesh::History{log.read()}, author.agent);
  return start_review(log, worker_settings,
                      {.repository = workers::repository_of(log, work.path).value_or(Repository{}),
                       .directory = attempt.directory,
                       .change = approvals::change_of(commits, work.commit, work.base),
                       .request = request,
                       .tests = tests,
                       .flagged = workers::flagged_files(commits, work.base, work.commit,
                                                         target ? target->project : std::nullopt),
                       .runtimes = author.review.value_or(ReviewTerms{}).runtimes,
                       .author = author.agent});
}

}  // namespace meshledger::landing
