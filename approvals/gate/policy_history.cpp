#include "approvals/gate/policy_history.hpp"

#include <set>
#include <stdexcept>

namespace meshledger::approvals {
namespace {

std::optional<ApprovalPolicy> valid_policy_at(const git::Commits& commits,
                                              const git::CommitId& commit) {
  const auto text = commits.file_at(commit, ApprovalPolicy::path);
  try {
    return text ? std::optional{ApprovalPolicy::parse(*text)} : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace

void PolicyHistory::follow(Chain chain) {
  const auto ids = commits_.edits_of(ApprovalPolicy::path, chain.front().id);
  const std::set<git::CommitId> edits{ids.begin(), ids.end()};
  for (std::size_t depth = 0; depth < chain.size(); ++depth) {
    if (edits.contains(chain[depth].id)) edits_.emplace(depth, chain[depth].id);
  }
}

const PolicyVersion& PolicyHistory::at(std::size_t depth) const {
  const auto first_below = edits_.lower_bound(depth);
  for (auto edit = first_below; edit != edits_.end(); ++edit) {
    if (const auto* version = in(edit->second)) return *version;
  }
  for (auto edit = std::reverse_iterator{first_below}; edit != edits_.rend(); ++edit) {
    if (const auto* version = in(edit->second)) return *version;
  }
  return fallback_;
}

const PolicyVersion* PolicyHistory::in(const git::CommitId& commit) const {
  const auto [entry, is_new] = versions_.try_emplace(commit);
  auto& version = entry->second;
  if (auto policy = is_new ? valid_policy_at(commits_, commit) : std::nullopt) {
    // It is tracked nowhere, because the audit itself holds a change to each earlier version.
    version = PolicyVersion{
        .file = {.policy = *std::move(policy), .tracked_as = {}, .own_key = fallback_.file.own_key},
        .commit = commit};
  }
  return version ? &*version : nullptr;
}

}  // namespace meshledger::approvals
