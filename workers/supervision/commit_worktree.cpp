#include "workers/supervision/commit_worktree.hpp"

#include <fmt/ranges.h>

#include "mesh/claims/live_claims.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/worktrees/removal.hpp"

namespace meshledger::workers {
namespace {

RejectedFiles rejected_files_in(const Worktree& worktree, const Assignment& assignment,
                                const eventlog::Log& log) {
  const auto repository = repository_of(log, worktree.checkout().top());
  if (!repository || !worktree.checkout().exists())
    throw std::runtime_error{"it is no longer a git worktree"};
  const mesh::LiveClaims holdings{mesh::Present{log.read()}, *repository, log.now()};
  const auto check_allowed = [&](const std::string& path) -> std::optional<std::string> {
    const auto* claim = holdings.claim_against(assignment.agent.agent, path);
    if (claim == nullptr) return std::nullopt;
    return fmt::format("is held by {}, who claimed {}",
                       mesh::called(mesh::History{log.read()}, claim->agent), claim->pattern);
  };
  const auto& token = assignment.token;
  return worktree.screen(
      {.token = token.substr(token.find('_') + 1), .check_allowed = check_allowed});
}

std::string account_of(const RejectedFiles& unfit) {
  std::vector<std::string> sentences;
  for (const auto& [path, reason] : unfit) {
    if (sentences.size() == limits::named_unfit_files) break;
    sentences.push_back(printable(fmt::format("{} {}", path, reason)));
  }
  if (const auto rest = unfit.size() - sentences.size(); rest > 0)
    sentences.push_back(fmt::format("and {} more", rest));
  return fmt::to_string(fmt::join(sentences, "; "));
}

/// The commit of the attempt before, if it never passed. So nothing builds on it, and neither it
/// nor the claims in its message should ever reach the target.
std::optional<std::string> rejected_commit_of(const mesh::History& history,
                                              const Assignment& assignment) {
  const auto& earlier = assignment.earlier_work;
  if (!assignment.revision || !earlier) return std::nullopt;
  const auto endings = history.all(mesh::keys::endings_at(earlier->commit));
  const bool has_passed =
      std::ranges::count(endings, AgentStatus::complete, &AttemptEnded::status) > 0;
  return endings.empty() || has_passed ? std::nullopt : std::optional{earlier->commit};
}

/// Returns why the work is refused, if it is.
std::optional<std::string> commit_work(const Worktree& worktree, const Assignment& assignment,
                                       const eventlog::Log& log, std::string_view summary,
                                       Verdict& verdict) {
  try {
    if (const auto unfit = rejected_files_in(worktree, assignment, log); !unfit.empty())
      return account_of(unfit);
    const auto rejected = rejected_commit_of(mesh::History{log.read()}, assignment);
    if (!worktree.commit(summary, rejected))
      verdict.warn("NOT_COMMITTED", "the worker left the branch " + worktree.branch());
    return std::nullopt;
  } catch (const NewerLedger&) {
    throw;
  } catch (const std::runtime_error& failure) {
    return printable(failure.what());
  }
}

void fail_for(const std::string& refusal, const Worktree& worktree, const Assignment& assignment,
              Verdict& verdict) {
  const auto error = fmt::format("its work was not committed: {}. The work is kept in {}", refusal,
                                 worktree.checkout().top().string());
  verdict.ending.status = AgentStatus::failed;
  verdict.ending.error = Verdict::failure(assignment, error).ending.error;
  verdict.report.reset();
  verdict.fault = FailureKind::child_error;
  verdict.warn("NOT_COMMITTED", assignment.masker()(refusal));
}

}  // namespace

void commit_worktree(const Worktree& worktree, const Assignment& assignment,
                     const eventlog::Log& log, const Watch& watch, Verdict& verdict) {
  auto& ending = verdict.ending;
  const auto refusal =
      ending.status == AgentStatus::complete && ending.summary
          ? commit_work(worktree, assignment, log, ending.summary->content(), verdict)
          : std::nullopt;
  if (refusal) {
    fail_for(*refusal, worktree, assignment, verdict);
    if (const auto& stop = watch.stop()) verdict.overrule(*stop);
  }
  try {
    ending.worktree = worktree.state();
    const auto masker = assignment.masker();
    for (auto& path : ending.worktree->changed_files) path = masker(path);
    // Nobody is to take the branch's tip for the work, or merge what the worker committed itself.
    if (refusal) ending.worktree->commit.clear();
  } catch (const std::runtime_error& failure) {
    verdict.warn("WORKTREE_UNREADABLE", failure.what());
  }
}

void remove_reviewers_worktree(Worktree worktree, Verdict& verdict) {
  try {
    const WorktreeRemoval removal{std::move(worktree)};
    removal.remove_folder();
    removal.delete_branch();
  } catch (const std::runtime_error& failure) {
    verdict.warn("WORKTREE_KEPT", failure.what());
  }
}

}  // namespace meshledger::workers
