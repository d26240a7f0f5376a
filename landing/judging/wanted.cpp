#include "landing/judging/wanted.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "landing/authors.hpp"
#include "landing/codes.hpp"
#include "landing/judging/message.hpp"
#include "landing/land_command.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/git/branches.hpp"
#include "workers/worktrees/merged.hpp"

namespace meshledger::landing {
namespace {

/// The user's own unfinished commits, or those of a task that was discarded.
std::optional<Refusal> check_base(const Context& context, const AgentId& author) {
  const auto& writer = context.writer;
  const auto& tip = context.target.tip;
  const auto base = first_base_of(mesh::History{context.log.read()}, author);
  if (!base || base == tip) return std::nullopt;
  const auto commits = writer.commits_between(tip, *base);
  const auto unwanted = std::ranges::find_if(commits, [&](const CommitWriter::Original& commit) {
    return !is_agents(commit) ||
           mesh::History{context.log.read()}.has(mesh::keys::discarding(agent_behind(commit)));
  });
  if (unwanted == commits.end() || writer.merge(tip, *base).tree == writer.tree_of(tip))
    return std::nullopt;
  return refuse(codes::unlanded_base,
                "agent {} began from commits that {} lacks, and that {}. If you want them, land "
                "them first with `meshledger {}`.",
                short_form(author.str()), context.terms.target,
                is_agents(*unwanted) ? "were discarded" : "are no agent's",
                land_command(context.terms, approvals::short_commit(*base)));
}

std::optional<Refusal> check_branch(const Context& context, const Contribution& author) {
  const auto work = mesh::last_worktree_of(mesh::History{context.log.read()}, author.agent);
  if (!work || !work->branch.starts_with(workers::agent_branch_prefix)) return std::nullopt;
  const auto tip = git::tip_of(context.writer.git(), work->branch);
  if (!tip || tip == author.commit) return std::nullopt;
  return refuse(codes::superseded,
                "{} has changed since agent {} finished. To land it as it is now, run "
                "`meshledger {}`.",
                work->branch, short_form(author.agent.str()),
                land_command(context.terms, work->branch));
}

}  // namespace

Stop check_latest(Context& context) {
  const auto& terms = context.terms;
  if (!terms.branch) return std::nullopt;
  const auto latest = mesh::History{context.log.read()}.last_that(
      mesh::keys::landings_of("refs/heads/" + *terms.branch),
      [&](const LandingQueued& other) { return mesh::is_same_queue(other, terms); });
  if (!latest || latest->commit == terms.commit) return std::nullopt;
  return context.refusal(refuse(codes::superseded, "it has been queued again since, at {}.",
                                approvals::short_commit(latest->commit.value_or(""))));
}

Stop check_not_declined(Context& context) {
  const auto& terms = context.terms;
  if (!terms.commit || terms.accepts_flagged) return std::nullopt;
  const auto ending = mesh::History{context.log.read()}.last(mesh::keys::endings_at(*terms.commit),
                                                             Reading::with_text);
  if (!ending || ending->failure != FailureKind::review_declined) return std::nullopt;
  return context.refusal(refuse(codes::review_declined,
                                "it is the commit on which agent {} failed with {}\nIf you "
                                "disagree, run `meshledger {} --accept-flagged`.",
                                short_form(ending->agent.str()),
                                trimmed(ending->error.value_or(Text{}).content()),
                                land_command(terms)));
}

Stop check_extent(Context& context) {
  for (const auto& author : context.state.authors) {
    if (const auto reason = check_base(context, author.agent)) return context.refusal(*reason);
    if (const auto reason = check_branch(context, author)) return context.refusal(*reason);
  }
  return std::nullopt;
}

}  // namespace meshledger::landing
