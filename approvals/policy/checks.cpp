#include "approvals/policy/checks.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "approvals/proofs/evidence_views.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::approvals {
namespace {

const TestResult* result_named(const TestsRan& run, const std::string& name) {
  const auto found = std::ranges::find(run.results, name, &TestResult::name);
  return found == run.results.end() ? nullptr : &*found;
}

/// The last of `runs` with a result of that test that `is_wanted`. Null if there is none.
const mesh::Fact<TestsRan>* latest_run_of(const std::string& name, const TestRuns& runs,
                                          const auto& is_wanted) {
  for (const auto& run : runs | std::views::reverse) {
    if (const auto* result = result_named(run, name); result != nullptr && is_wanted(*result))
      return &run;
  }
  return nullptr;
}

std::vector<Digest> commands_of(const std::string& name, const TestStandard& standard) {
  std::vector<Digest> commands;
  for (const auto& project : standard.projects) {
    for (const auto& test : project.tests) {
      if (test.name == name) commands.push_back(project.digest_of(test));
    }
  }
  return commands;
}

/// A seal does not cover a run's place in the log. So a copy of a run that passed, appended after
/// one that failed, must not be taken for the latest.
TestRuns trusted_among(const TestRuns& runs, const TestStandard& standard) {
  TestRuns trusted;
  std::set<TestRunId> met;
  for (const auto& run : runs) {
    if (standard.trusts(run) && met.insert(run.id).second) trusted.push_back(run);
  }
  return trusted;
}

std::string run_the_tests(std::string_view commit) {
  return fmt::format("Run `meshledger test {}`.", short_commit(commit));
}

/// Says why none of `runs` is evidence about the test.
Rejection lack_of(const std::string& name, const TestRuns& runs, const TestStandard& standard,
                  std::string_view commit) {
  const auto* run = latest_run_of(name, runs, [](const TestResult& /*result*/) { return true; });
  const auto against = [&](std::string_view why, std::string remedy) {
    return Rejection{.reason = fmt::format("the test '{}' {}", name, why),
                     .remedy = std::move(remedy)};
  };
  if (run == nullptr) {
    const bool is_set_up = runs.empty() || runs.back().is_set_up();
    return against(is_set_up ? "has not been run on this commit's tree"
                             : "could not be run on this commit's tree, because the setup failed",
                   run_the_tests(commit));
  }
  if (!mesh::has_valid_seal(standard.ledger, *run)) {
    return against("has only a record whose signature is false",
                   "Run `meshledger verify`, because the ledger may have been edited.");
  }
  if (!standard.trusts(*run)) {
    return against(
        fmt::format("was run by the key {}, which the policy does not trust", run->seal.key.text()),
        "Run the tests on the machine that has the policy's 'ledger_key', or list that "
        "key under 'machines'.");
  }
  return against(fmt::format("was run with another command than the target's {} gives",
                             settings::Project::path),
                 run_the_tests(commit));
}

Rejection undefined_test(const std::string& name) {
  return {.reason = fmt::format("the policy asks for the test '{}', which the target's {} does not "
                                "validly define",
                                name, settings::Project::path),
          .remedy = "Define the test there, or take it out of the policy's 'tests'."};
}

Rejection failure_of(const TestResult& result, std::string_view commit) {
  return {
      .reason = fmt::format("the test '{}' {} in its latest run on this commit's tree", result.name,
                            result.status == TestStatus::timed_out ? "timed out" : "failed"),
      .remedy = fmt::format("Fix the change; `meshledger test {}` shows what fails.",
                            short_commit(commit))};
}

}  // namespace

bool TestStandard::trusts(const TestsRan& run) const {
  const auto ledger_key = policy.ledger_key ? std::optional{policy.ledger_key->key} : own_key;
  const auto holder = policy.holder_of(run.seal.key);
  return ((ledger_key && run.seal.key == *ledger_key) || (holder && holder->is_machine)) &&
         mesh::has_valid_seal(ledger, run);
}

TestVerdict judge_tests(const TestRuns& runs, const TestStandard& standard,
                        std::string_view commit) {
  const auto trusted = trusted_among(runs, standard);
  // With no test to decide, the latest run is still worth showing.
  if (standard.policy.tests.empty() && !trusted.empty()) return {.runs = {trusted.back()}};

  TestVerdict verdict;
  for (const auto& name : standard.policy.tests) {
    const auto commands = commands_of(name, standard);
    const auto* run = latest_run_of(name, trusted, [&](const TestResult& result) {
      return std::ranges::count(commands, result.command) > 0;
    });
    if (run == nullptr) {
      add_to(verdict.rejection,
             commands.empty() ? undefined_test(name) : lack_of(name, runs, standard, commit));
      continue;
    }
    if (verdict.runs.empty() || verdict.runs.back().id != run->id)
      verdict.runs.emplace_back(*run).results.clear();
    const auto& result = verdict.runs.back().results.emplace_back(*result_named(*run, name));
    if (!result.has_passed()) add_to(verdict.rejection, failure_of(result, commit));
  }
  return verdict;
}

Reviews reviews_in(std::span<const CouncilEvidence> councils,
                   const std::optional<AgentId>& proposer) {
  std::set<AgentId> authors;
  if (proposer) authors.insert(*proposer);
  Reviews reviews;
  for (const auto& evidence : councils) {
    const auto& council = evidence.council;
    if (!council || !council->terms.is_review || evidence.events.front().actor != Actor::system())
      continue;
    const auto& [terms, votes, signers, resolution] = *council;
    authors.insert(terms.proposer);
    for (const auto& [voter, key] : signers) {
      const auto& ballot = evidence.last_ballot_of(voter);
      if (ballot.actor.kind != ActorKind::worker) continue;
      Review review{.council = terms.council,
                    .reviewer = voter,
                    .approves = votes.at(voter).approve,
                    .time = ballot.time};
      std::erase_if(reviews, [&](const Review& each) { return each.reviewer == review.reviewer; });
      reviews.push_back(std::move(review));
    }
  }
  std::erase_if(reviews, [&](const Review& review) { return authors.contains(review.reviewer); });
  return reviews;
}

std::size_t count_approving(const Reviews& reviews) {
  return static_cast<std::size_t>(std::ranges::count(reviews, true, &Review::approves));
}

std::optional<Rejection> judge_reviews(const Reviews& reviews, const ApprovalPolicy& policy,
                                       std::string_view commit) {
  const auto approving = count_approving(reviews);
  if (approving >= policy.agent_reviews) return std::nullopt;
  const auto declining = reviews.size() - approving;
  return Rejection{
      .reason = fmt::format("the policy needs {} of this patch, but it has {}{}",
                            counted(policy.agent_reviews, "approving agent review"), approving,
                            declining > 0 ? fmt::format(", and {} declined", declining) : ""),
      .remedy = declining > 0
                    ? "Revise the change to meet the reviewers' findings."
                    : fmt::format("`meshledger land {}` starts the reviewers, and then lands it.",
                                  short_commit(commit))};
}

}  // namespace meshledger::approvals
