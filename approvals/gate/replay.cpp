#include "approvals/gate/replay.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

/// The sum of the hashes of a patch's added lines, minus those of its removed lines. The sum for a
/// run of commits is the total of their sums. So one diff of each commit finds the few runs that
/// can have a given patch, however the patch was split into commits.
class LineHashSum {
 public:
  void add(std::string_view line) {
    if (line.starts_with("diff ") || line.starts_with("@@")) is_in_hunk_ = line.front() == '@';
    if (!is_in_hunk_) return;
    if (line.starts_with('+')) sum_ += std::hash<std::string_view>{}(line.substr(1));
    if (line.starts_with('-')) sum_ -= std::hash<std::string_view>{}(line.substr(1));
  }

  std::size_t sum() const { return sum_; }

 private:
  std::size_t sum_ = 0;
  bool is_in_hunk_ = false;
};

class EntrySearch {
 public:
  EntrySearch(const Application& application, const git::Commits& commits)
      : application_{application},
        commits_{commits},
        files_{commits.changed_files(application.start, application.end)} {
    if (const auto& base = application.change.base; base && commits.has(*base)) seen_ = {*base};
  }

  /// The last commit of a run, among `tip` and its ancestors, that has the patch.
  std::optional<git::CommitId> entry_before(const git::CommitId& tip) const {
    if (files_.empty() || tip == application_.change.base) return std::nullopt;
    const auto balances = balances_before(tip);
    if (balances.empty()) return std::nullopt;
    LineHashSum wanted;
    commits_.patch(application_.start, application_.end,
                   std::bind_front(&LineHashSum::add, &wanted));
    std::unordered_map<git::CommitId, std::optional<git::CommitId>> parents;
    for (const auto& commit : commits_.ancestors(tip, seen_)) parents[commit.id] = commit.parent();

    for (const auto& last : balances) {
      std::size_t sum = 0;
      auto first = parents.find(last.first);
      for (auto left = limits::commits_per_change; left > 0 && first != parents.end(); --left) {
        const auto& [id, start] = *first;
        if (const auto balance = balances.find(id); balance != balances.end()) {
          sum += balance->second.sum();
          if (sum == wanted.sum() && has_the_patch(start, last.first)) return last.first;
        }
        first = parents.find(start.value_or(""));
      }
    }
    return std::nullopt;
  }

  /// True if the target still has the change, as after a cherry-pick.
  bool adds_nothing_to(const git::CommitId& target) const {
    const auto merge = commits_.merge_of(target, application_.end);
    if (!merge) return false;
    const auto changed = commits_.changed_files(target, *merge);
    return std::ranges::find_first_of(changed, files_) == changed.end();
  }

 private:
  std::map<git::CommitId, LineHashSum> balances_before(const git::CommitId& tip) const {
    std::map<git::CommitId, LineHashSum> balances;
    LineHashSum* current = nullptr;
    commits_.each_patch(tip, seen_, scope(), [&](std::string_view line) {
      if (line.size() == tip.size() && from_hex(line)) current = &balances[git::CommitId{line}];
      if (current != nullptr) current->add(line);
    });
    return balances;
  }

  bool has_the_patch(const std::optional<git::CommitId>& start, const git::CommitId& end) const {
    return commits_.patch(start, end, nullptr, scope()) == application_.change.patch;
  }

  /// The files to compare. Empty, which means all, if their names might not fit a command line.
  git::Commits::Files scope() const {
    constexpr std::size_t most_names = 200;
    return files_.size() <= most_names ? files_ : git::Commits::Files{};
  }

  const Application& application_;
  const git::Commits& commits_;
  git::Commits::Files files_;
  git::CommitIds seen_;
};

}  // namespace

std::optional<git::CommitId> earlier_entry_of(const Application& application,
                                              const git::CommitIds& targets,
                                              const git::Commits& commits) {
  const auto is_base = [&](const git::CommitId& id) { return id == application.change.base; };
  if (is_base(application.start) && std::ranges::all_of(targets, is_base)) return std::nullopt;

  const EntrySearch search{application, commits};
  if (auto entry = search.entry_before(application.start)) return entry;
  for (const auto& target : targets) {
    if (target == application.start) continue;
    if (auto entry = search.entry_before(target); entry && !search.adds_nothing_to(target))
      return entry;
  }
  return std::nullopt;
}

}  // namespace meshledger::approvals
