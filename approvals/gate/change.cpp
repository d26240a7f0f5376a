#include "approvals/gate/change.hpp"

#include <stdexcept>

#include "schema/limits.hpp"

namespace meshledger::approvals {

Change change_of(const git::Commits& commits, const std::string& revision,
                 const std::optional<std::string>& base) {
  const auto& refs = commits.refs();
  const auto tip = commits.commit(refs.resolve(revision));
  const auto last_patch = commits.patch(tip.parent(), tip.id);
  Change change{.commit = tip.id,
                .tree = tip.tree,
                .patch = last_patch,
                .base = tip.parent(),
                .origin = commits.root_of(tip.id),
                .commits = 1,
                .last_patch = last_patch};
  if (const auto main = refs.main_branch();
      main && main->is_remote() && commits.descends_from(refs.resolve(main->ref), tip.id))
    change.pushed_to = main->name();
  if (!base) return change;

  const auto fork = commits.merge_base(refs.resolve(*base), tip.id);
  if (!fork)
    throw std::invalid_argument{fmt::format("'{}' and '{}' share no history", revision, *base)};
  const auto count = commits.count_first_parents(tip.id, {*fork});
  if (count < 1 || count > limits::commits_per_change) {
    throw std::invalid_argument{
        fmt::format("'{}' is {} commits ahead of '{}', and a change has 1 to {}", revision, count,
                    *base, limits::commits_per_change)};
  }
  change.base = fork;
  change.commits = static_cast<std::uint32_t>(count);
  change.patch = commits.patch(fork, tip.id);
  return change;
}

}  // namespace meshledger::approvals
