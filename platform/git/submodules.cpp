#include "platform/git/submodules.hpp"

namespace meshledger::git {
namespace {

namespace fs = std::filesystem;

Git::Words commits_among(const Checkout& checkout, const Git::Words& ids) {
  if (!checkout.exists()) return {};
  return lines_in(
      checkout.git()(concatenated({{"rev-list", "--no-walk", "--ignore-missing"}, ids, {"--"}})));
}

/// A clone, and not a worktree of the user's submodule: `git submodule update` in such a worktree
/// would point the configuration that they share away from the user's files.
void clone_submodule(const Checkout& source, const Checkout& clone, const std::string& commit) {
  source.git()({"clone", "--quiet", "--no-checkout", "--origin=origin", "--", source.top().string(),
                clone.top().string()});
  const auto& git = clone.git();
  if (const auto upstream = source.git().ask({"config", "--get", "remote.origin.url"}))
    git({"remote", "set-url", "--", "origin", *upstream});
  if (commits_among(clone, {commit}).empty())
    git({"fetch", "--quiet", "origin", commit + ":refs/remotes/origin/pinned"});
  git({"checkout", "--quiet", "--detach", commit, "--"});
}

}  // namespace

std::set<std::string> declared_submodules(const Checkout& checkout) {
  if (!fs::exists(checkout.top() / ".gitmodules")) return {};
  std::set<std::string> paths;
  for (const auto& setting : checkout.git().paths({"config", "--file=.gitmodules", "-l", "-z"})) {
    const auto key = std::string_view{setting}.substr(0, setting.find('\n'));
    if (key.starts_with("submodule.") && key.ends_with(".path") && key.size() < setting.size())
      paths.insert(setting.substr(key.size() + 1));
  }
  return paths;
}

void check_out_submodules(const Checkout& worktree, const Checkout& origin, const Path& scratch) {
  for (const auto& entry : worktree.index()) {
    const auto place = worktree.top() / entry.path;
    if (!entry.is_submodule || !fs::is_directory(place) || !fs::is_empty(place)) continue;
    if (const auto source = origin.at(entry.path); source.exists()) {
      const TemporaryFolder folder{scratch};
      const Checkout clone{worktree.git(), folder.path() / "clone"};
      clone_submodule(source, clone, entry.object);
      check_out_submodules(clone, source, scratch);
      fs::rename(clone.top(), place);
    } else if (declared_submodules(worktree).contains(entry.path)) {
      // Without --init, git passes over those that the user has not asked for.
      worktree.git()({"submodule", "--quiet", "update", "--recursive", "--", entry.path});
    }
  }
}

std::optional<std::string> unshared_commit(const Git& submodule, const Git::Words& revisions,
                                           const Checkout& twin, const Git::Words& options) {
  const auto tips =
      lines_in(submodule(concatenated({options, {"rev-list", "--no-walk"}, revisions, {"--"}})));
  if (tips.empty()) return std::nullopt;
  auto commit = submodule(concatenated({options,
                                        {"rev-list", "--max-count=1", "--abbrev-commit"},
                                        tips,
                                        {"--not", "--remotes"},
                                        commits_among(twin, tips),
                                        {"--"}}));
  if (commit.empty()) return std::nullopt;
  return commit;
}

}  // namespace meshledger::git
