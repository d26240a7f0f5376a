#include "workers/testing/clean_checkout.hpp"

#include <algorithm>
#include <fstream>
#include <future>
#include <stdexcept>

#include "platform/formats/terminal.hpp"
#include "platform/git/checkout.hpp"
#include "platform/git/repository.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

/// A git that reads no settings but the repository's, so no filter runs and no line's end changes.
git::Git unconfigured_git(const Path& top, const Environment& user) {
  auto environment = user.only({"PATH"});
  environment.set("GIT_CONFIG_NOSYSTEM", "1");
  environment.set("GIT_ATTR_NOSYSTEM", "1");
  return {top, environment, run_to_end};
}

/// Writes the layout of gitrepository-layout(5), which costs far less than `git init`.
void make_borrowing_repository(const Path& folder, const git::CommitId& commit,
                               const std::string& format, const Path& objects) {
  fs::create_directories(folder / "objects/info");
  fs::create_directory(folder / "refs");
  write_file(folder / "HEAD", commit + '\n');
  write_file(folder / "objects/info/alternates", objects.string() + '\n');
  write_file(folder / "config", format == "sha1"
                                    ? "[core]\nrepositoryformatversion = 0\n"
                                    : fmt::format("[core]\nrepositoryformatversion = 1\n"
                                                  "[extensions]\nobjectformat = {}\n",
                                                  format));
}

void write_files(const git::Git& checkout, const git::Git& source, const git::CommitId& commit) {
  // With a worker for each core.
  const git::Git::Words command{"-c", "checkout.workers=0", "read-tree", "--reset", "-u", "HEAD"};
  try {
    checkout(command);
  } catch (const git::GitError&) {
    // A partial clone fetches an object when a command first needs it, and only it knows how.
    if (!source.ask({"config", "--get-regexp", R"(\.(promisor|partialclone)$)"})) throw;
    const auto empty_tree = source({"hash-object", "-t", "tree", "/dev/null"});
    source({"diff-tree", "-r", "--shortstat", empty_tree, commit});
    checkout(command);
  }
}

/// `sources` are checkouts of one repository, and the first has the commit.
CleanCheckout check_out_from(const std::vector<Path>& sources, const git::CommitId& commit,
                             const Path& top, const Environment& environment);

/// As in a worktree, a submodule that the user has not checked out stays empty.
std::vector<Path> fill_submodule(const std::vector<Path>& parents,
                                 const git::Checkout::Entry& entry, const Path& top,
                                 const Environment& environment) {
  std::vector<Path> sources;
  for (const auto& parent : parents) {
    if (fs::exists(parent / entry.path / ".git")) sources.push_back(parent / entry.path);
  }
  if (sources.empty()) return {};
  const auto has_commit = [&](const Path& source) {
    const git::Git git{source, environment, run_to_end};
    return git.id_of(entry.object + "^{commit}").has_value();
  };
  const auto holder = std::ranges::find_if(sources, has_commit);
  if (holder == sources.end()) {
    throw std::runtime_error{printable(fmt::format(
        "the submodule {} lacks the commit {}; run `git fetch` in it", entry.path, entry.object))};
  }
  std::iter_swap(sources.begin(), holder);
  return check_out_from(sources, entry.object, top / entry.path, environment).borrowed;
}

CleanCheckout check_out_from(const std::vector<Path>& sources, const git::CommitId& commit,
                             const Path& top, const Environment& environment) {
  const git::Git source{sources.front(), environment, run_to_end};
  const auto facts = git::lines_in(source(
      {"rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects",
       "--git-path", "shallow", "--verify", "--end-of-options", commit + "^{tree}"}));
  const auto& format = facts.at(0);
  const Path objects = facts.at(1);
  const Path shallow = facts.at(2);
  CleanCheckout made{.tree = facts.at(3), .borrowed = with_alternates(objects)};

  make_borrowing_repository(top / ".git", commit, format, objects);
  if (fs::exists(shallow)) fs::copy_file(shallow, top / ".git/shallow");
  auto tags = std::async([&source] { return source.ask({"show-ref", "--tags"}); });
  const git::Checkout checkout{unconfigured_git(top, environment), top};
  write_files(checkout.git(), source, commit);
  // Many builds take their version from `git describe`.
  if (const auto refs = tags.get()) write_file(top / ".git/packed-refs", *refs + '\n');

  if (!fs::exists(top / ".gitmodules")) return made;
  for (const auto& entry : checkout.index()) {
    if (!entry.is_submodule) continue;
    std::ranges::move(fill_submodule(sources, entry, top, environment),
                      std::back_inserter(made.borrowed));
  }
  return made;
}

}  // namespace

CleanCheckout check_out_cleanly(const Path& directory, const git::CommitId& commit, const Path& top,
                                const Environment& environment) {
  const auto own = git::top_of(directory).value_or(directory);
  return check_out_from({own, git::main_worktree_of(directory).value_or(own)}, commit, top,
                        environment);
}

std::vector<Path> with_alternates(const Path& objects) {
  std::vector folders{objects};
  for (std::size_t next = 0; next < folders.size(); ++next) {
    const auto borrower = folders[next];
    std::ifstream list{borrower / "info/alternates"};
    for (std::string line; std::getline(list, line);) {
      const auto folder = (borrower / line).lexically_normal();
      // Whatever is named here is shown to the tests, so it must look like a folder of objects.
      if (fs::exists(folder / "pack") && std::ranges::count(folders, folder) == 0)
        folders.push_back(folder);
    }
  }
  return folders;
}

}  // namespace meshledger::workers
