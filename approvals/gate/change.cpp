#include "approvals/gate/change.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "approvals/proofs/evidence_views.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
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

std::string subject_of(const Change& change, const git::Commits& commits) {
  const auto oldest = commits.first_parent_of(change.commit, change.commits - 1);
  auto first = cut(as_utf8(commits.commit(oldest.value_or(change.commit)).subject),
                   limits::preview_characters);
  if (is_blank(first)) return describe(change);
  if (change.commits == 1) return first;
  return fmt::format("{} (and {})", first, counted(change.commits - 1, "more commit"));
}

git::Commits::Files carried_files(const git::Commits& commits, const git::CommitId& target,
                                  const git::CommitId& side) {
  const auto fork = commits.merge_base(target, side);
  const auto merged = fork && fork != target ? commits.merge_of(target, side) : std::nullopt;
  if (!merged) return {};
  const auto changed = commits.changed_files(fork, side);
  const std::set<std::string> own{changed.begin(), changed.end()};
  auto files = commits.changed_files(target, *merged);
  std::erase_if(files, [&](const std::string& file) { return own.contains(file); });
  return files;
}

git::Commits::Files files_of(const Change& change, const git::Commits& commits,
                             const git::CommitId& target) {
  auto files = commits.changed_files(change.base, change.commit);
  std::ranges::move(carried_files(commits, target, change.commit), std::back_inserter(files));
  return files;
}

std::optional<settings::Project> project_at(const git::Commits& commits,
                                            const git::CommitId& commit) {
  const auto file = commits.file_at(commit, settings::Project::path);
  try {
    return file ? std::optional{settings::Project::parse(*file)} : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace meshledger::approvals
