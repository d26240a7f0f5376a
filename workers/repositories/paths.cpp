#include "workers/repositories/paths.hpp"

#include <fstream>
#include <iterator>

#include <boost/algorithm/string/trim.hpp>

#include "mesh/claims/pattern.hpp"
#include "platform/git/git.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

/// Git knows a file only by its way through real folders, and a link as a file of its own.
Path without_linked_folders(const Path& path) {
  return (fs::weakly_canonical(path.parent_path()) / path.filename()).lexically_normal();
}

Outcome<std::string> pattern_for(const Path& directory, const std::string& path) try {
  if (auto refusal = mesh::patterns::check_pattern(path)) return *refusal;
  auto full = without_linked_folders(directory / path);
  std::error_code absent;
  if (!full.has_filename() || fs::is_directory(fs::symlink_status(full, absent))) full /= "**";

  // The path may lead into another worktree, which may even lie within this one.
  const auto folder = full.parent_path();
  const auto top =
      git::top_of(git::git_folder_of(folder) == git::git_folder_of(directory) ? folder : directory);
  const auto relative = top ? full.lexically_relative(*top) : Path{};
  if (!relative.empty() && *relative.begin() != "..") return relative.string();
  return refuse(Refusal::invalid_argument, "'paths' has {}, which is outside the repository", path);
} catch (const fs::filesystem_error& fault) {
  return refuse(Refusal::invalid_argument, "'paths' has {}: {}", path, fault.code().message());
}

/// What the index differs in from a commit or a tree, or without one from HEAD.
git::Git::Words staged_against(const git::Git& git, const std::optional<std::string>& other) {
  git::Git::Words arguments{"diff",
                            "--cached",
                            "--name-only",
                            "--no-renames",
                            "--no-relative",
                            "--ignore-submodules=none",
                            "-z"};
  if (other) arguments.insert(arguments.end(), {"--end-of-options", *other, "--"});
  return git.paths(arguments);
}

/// The commits that are being merged in. The file is read, since a tag can have its name.
git::Git::Words merge_heads(const git::Git& git) {
  std::ifstream file{git({"rev-parse", "--path-format=absolute", "--git-path", "MERGE_HEAD"})};
  return {std::istream_iterator<std::string>{file}, {}};
}

}  // namespace

Outcome<std::set<std::string>> patterns_for(const Path& directory,
                                            const std::vector<std::string>& paths) {
  std::set<std::string> patterns;
  for (const auto& path : paths) {
    const auto choices =
        mesh::patterns::expand_braces(boost::trim_copy(path), limits::paths_per_claim);
    for (const auto& choice : choices.value_or(std::vector<std::string>{})) {
      const auto pattern = pattern_for(directory, choice);
      if (!pattern) return pattern.refusal();
      patterns.insert(*pattern);
    }
    if (!choices || patterns.size() > limits::paths_per_claim) {
      return refuse(Refusal::invalid_argument, "the braces in 'paths' stand for more than {} paths",
                    limits::paths_per_claim);
    }
  }
  return patterns;
}

std::vector<std::string> staged_files(const Path& directory, const Environment& environment) {
  git::Git git{directory, environment, run_to_end};
  // `git commit --all`, and a commit of named files, show their hook an index of their own.
  if (const auto index = environment.find("GIT_INDEX_FILE")) git.use_index(directory / *index);
  const auto heads = merge_heads(git);
  if (heads.size() == 1) {
    const auto merge = git.answer(
        {"merge-tree", "--write-tree", "--allow-unrelated-histories", "HEAD", heads.front()});
    return staged_against(git, merge.output.substr(0, merge.output.find('\n')));
  }
  // merge-tree takes only two commits. With more, a file that one of them has is brought in.
  auto files = staged_against(git, std::nullopt);
  for (const auto& head : heads) {
    const auto differing = staged_against(git, head);
    std::erase_if(files,
                  [&](const auto& file) { return !std::ranges::binary_search(differing, file); });
  }
  return files;
}

}  // namespace meshledger::workers
