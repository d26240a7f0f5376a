#include "approvals/sync/exchange.hpp"

#include <fcntl.h>

#include "platform/git/repository.hpp"

namespace meshledger::approvals {
namespace {

FileLock exchange_lock_in(const Path& directory) {
  const auto git_folder = git::git_folder_of(absolute(directory));
  if (!git_folder) throw std::invalid_argument{"this folder is not in a git repository"};
  create_directory(*git_folder / "meshledger");
  return {Descriptor::open(*git_folder / "meshledger/exchange", O_RDONLY | O_CREAT),
          FileLock::Mode::exclusive};
}

/// Git has no two refs of which one is named as the other's folder.
bool is_in_the_way(const std::string& ref, const git::RefStore::Tips& wanted) {
  return std::ranges::any_of(wanted, [&](const auto& tip) {
    return tip.first.starts_with(ref + '/') || ref.starts_with(tip.first + '/');
  });
}

}  // namespace

Exchange::Exchange(const Path& directory, const Environment& environment, git::Remote remote)
    : lock_{exchange_lock_in(directory)},
      store_{directory, environment},
      remote_{std::move(remote)} {}

void Exchange::fetch(const std::optional<std::string>& branch) const {
  git::Git::Words refspecs{
      fmt::format("+{}*:{}*", LedgerRefs::shared_root, LedgerRefs::fetched_root)};
  const auto tracking = fmt::format("refs/remotes/{}/{}", remote_.name(), branch.value_or(""));
  if (branch && store_.tip_of(tracking))
    refspecs.push_back(fmt::format("+refs/heads/{}:{}", *branch, tracking));
  remote_.fetch(refspecs);
}

void Exchange::push(const git::RefStore::Tips& wanted, const git::Git::Words& dropped,
                    git::Remote::Hooks hooks) const {
  git::RefStore::Tips present;
  git::Git::Words obstacles;
  for (const auto& [fetched, object] : store_.list(std::string{LedgerRefs::fetched_root})) {
    const auto ref = LedgerRefs::shared_name_of(fetched);
    if (is_in_the_way(ref, wanted)) {
      obstacles.push_back(':' + ref);
    } else {
      present.emplace(ref, object);
    }
  }
  push_in_parts(obstacles, git::Remote::Hooks::skipped);

  git::Git::Words refspecs;
  for (const auto& [ref, object] : wanted) {
    if (!present.contains(ref) || present.at(ref) != object)
      refspecs.push_back(fmt::format("+{}:{}", object, ref));
  }
  for (const auto& ref : dropped) {
    if (present.contains(ref) && !wanted.contains(ref)) refspecs.push_back(':' + ref);
  }
  push_in_parts(refspecs, hooks);
}

void Exchange::push_in_parts(std::span<const std::string> refspecs,
                             git::Remote::Hooks hooks) const {
  // A command line has only so much room.
  constexpr std::size_t most = 500;
  while (!refspecs.empty()) {
    const auto part = refspecs.first(std::min(most, refspecs.size()));
    remote_.push({part.begin(), part.end()}, hooks);
    refspecs = refspecs.subspan(part.size());
  }
}

}  // namespace meshledger::approvals
