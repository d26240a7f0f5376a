#include "approvals/gate/arrivals.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

namespace meshledger::approvals {
namespace {

/// Whether the move itself put the commits on the branch. A fetch only finds commits that arrived
/// earlier.
bool is_the_arrival(const git::Move& move) {
  return move.reason == "update by push" || move.reason == "push" ||
         move.reason.starts_with("merge ") || move.reason.starts_with("meshledger land");
}

/// Committing on a local branch is not an arrival, because nobody can approve a commit before it
/// exists.
bool shows_an_arrival(const git::Move& move, const git::Branch& branch) {
  return branch.is_remote() || is_the_arrival(move) || move.reason.starts_with("pull");
}

}  // namespace

std::vector<Arrival> arrivals_of(std::span<const git::Commit> chain, const git::Branch& branch,
                                 const std::vector<git::Move>& moves) {
  std::vector<Arrival> arrivals;
  std::unordered_map<std::string_view, std::size_t> depths;
  for (const auto& commit : chain) {
    depths.emplace(commit.id, arrivals.size());
    arrivals.push_back({.earliest = commit.time});
  }
  // From the depth `held` down, the branch is known to have had the commits. From the depth `dated`
  // down, their arrivals have been set.
  std::optional<std::size_t> held;
  auto dated = chain.size();
  std::optional<git::CommitId> displaced;
  for (const auto& move : moves | std::views::reverse) {
    const auto found = depths.find(move.to);
    const auto before =
        std::exchange(displaced, found == depths.end() ? std::optional{move.to} : std::nullopt);
    if (found == depths.end()) continue;
    const auto tip = found->second;
    // Commits below the reflog's oldest entry may have arrived by moves that git has forgotten.
    const auto brought = held.value_or(tip + 1);
    held = std::min(held.value_or(tip), tip);
    if (!shows_an_arrival(move, branch)) continue;
    const auto latest = move.time + std::chrono::seconds{1} - Duration{1};
    for (auto depth = tip; depth < dated; ++depth) {
      const bool is_witnessed = is_the_arrival(move) && depth < brought;
      arrivals[depth] = {.earliest = is_witnessed ? move.time : std::min(chain[depth].time, latest),
                         .latest = latest,
                         .is_witnessed = is_witnessed,
                         .together = is_witnessed ? brought - depth : 1,
                         .displaced = before};
    }
    dated = std::min(dated, tip);
  }
  return arrivals;
}

}  // namespace meshledger::approvals
