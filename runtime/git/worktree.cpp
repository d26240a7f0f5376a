#include "runtime/git/worktree.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <stdexcept>

#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>
#include <fmt/ranges.h>

#include "inspect/terminal.hpp"
#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::runtime {
namespace {

constexpr std::string_view branch_prefix = "meshledger/";

/// The role, as far as a branch's name can hold it, and the end of the id.
std::string label_of(const AgentSpawned& agent) {
  constexpr std::size_t longest_role = 24;
  std::string label;
  for (const char character :
       agent.role.substr(0, longest_role) + '-' + inspect::short_form(agent.agent.str())) {
    if (std::isalnum(static_cast<unsigned char>(character)) != 0) {
      label += character;
    } else if (!label.empty() && label.back() != '-') {
      label += '-';
    }
  }
  return label;
}

Environment signed_as(const AgentSpawned& agent, Environment environment) {
  for (const std::string who : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    environment.set(who + "NAME", label_of(agent));
    environment.set(who + "EMAIL", agent.agent.str() + "@meshledger.invalid");
  }
  return environment;
}

FileLock take_turn(const Path& folder) {
  create_private_folder(folder);
  return {Descriptor::open(folder, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

}  // namespace

Worktree::Worktree(const Path& ledger, const AgentSpawned& agent, const Environment& environment,
                   Git::Runner run)
    : path_{path_of(ledger, agent.agent)},
      branch_{std::string{branch_prefix} + label_of(agent)},
      git_{path_, signed_as(agent, environment), std::move(run)} {}

Path Worktree::open(const Path& origin, std::span<const mesh::Bequest> inheritance) {
  for (const auto& bequest : inheritance) {
    if (!bequest.remainder) continue;
    throw std::runtime_error{
        fmt::format("its dependency {} left work that could not be committed, in {}", bequest.task,
                    *bequest.remainder)};
  }
  const auto source = git_.in(origin);
  const auto prefix = source({"rev-parse", "--show-prefix"});
  add_to(source, inheritance.empty() ? "HEAD" : inheritance.front().commit);
  check_out();
  merge(inheritance);
  base_ = git_({"rev-parse", "HEAD"});
  const auto directory = (path_ / prefix / "").parent_path();
  std::filesystem::create_directories(directory);
  return directory;
}

/// Two commands that add or remove worktrees of one repository at once can trip over each other.
void Worktree::add_to(const Git& source, const std::string& start) const {
  const auto turn = take_turn(path_.parent_path());
  if (std::filesystem::exists(path_ / ".git")) return;
  if (source.ask({"rev-parse", "--verify", "refs/heads/" + branch_})) {
    source({"worktree", "add", "--no-checkout", path_.string(), branch_});
    return;
  }
  if (!source.ask({"rev-parse", "--verify", "HEAD"}))
    throw std::runtime_error{"the repository has no commit yet"};
  source({"worktree", "add", "--no-checkout", "-b", branch_, path_.string(), start});
}

/// A task and a turn of one agent can get here together, and either can be killed halfway. Git
/// writes the index last, so without one the files are not all there.
void Worktree::check_out() const {
  const auto turn = take_turn(path_);
  const Path index = git_({"rev-parse", "--path-format=absolute", "--git-path", "index"});
  if (std::filesystem::exists(index)) return;
  std::filesystem::remove(index.string() + ".lock");
  git_({"reset", "--hard", "--quiet", "--no-recurse-submodules"});
}

void Worktree::merge(std::span<const mesh::Bequest> inheritance) const {
  for (std::size_t next = 1; next < inheritance.size(); ++next) {
    const auto& [task, commit, remainder] = inheritance[next];
    try {
      git_({"merge", "--quiet", "--ff", "--no-gpg-sign", "--no-verify-signatures",
            "--no-rerere-autoupdate", "--message", "Merge the task " + inspect::printable(task),
            commit});
    } catch (const std::runtime_error&) {
      const auto files = git_.paths({"diff", "--name-only", "--diff-filter=U", "-z"});
      if (files.empty()) throw;
      git_({"merge", "--abort"});
      throw std::runtime_error{
          fmt::format("the work of its dependency {} conflicts with that of {}, in {}", task,
                      fmt::join(authors_of(files, inheritance.first(next), commit), " and "),
                      as_utf8(fmt::to_string(fmt::join(files, ", "))))};
    }
  }
}

std::vector<std::string> Worktree::authors_of(const Git::Words& files,
                                              std::span<const mesh::Bequest> bequests,
                                              const std::string& other) const {
  std::vector<std::string> all;
  std::vector<std::string> authors;
  for (const auto& [task, commit, remainder] : bequests) {
    Git::Words changes{"diff", "--name-only", fmt::format("{}...{}", other, commit), "--"};
    changes.insert(changes.end(), files.begin(), files.end());
    all.push_back(task);
    if (!git_(changes).empty()) authors.push_back(task);
  }
  return authors.empty() ? all : authors;
}

void Worktree::commit(std::string_view message, const Path& secret) const {
  if (!has_uncommitted_changes()) return;
  if (git_({"branch", "--show-current"}) != branch_)
    throw std::runtime_error{"the worker left the branch " + branch_};
  if (const auto holder = git_.ask({"grep", "--untracked", "--files-with-matches",
                                    "--fixed-strings", "-f", secret.string()})) {
    throw std::runtime_error{"the worker's token is in " + *holder};
  }
  std::string words;
  std::istringstream lines{start_of(message, limits::remark_bytes)};
  for (std::string line; std::getline(lines, line);)
    words += inspect::printable(boost::trim_right_copy(line)) + '\n';
  git_({"add", "--all"});
  git_({"commit", "--quiet", "--no-gpg-sign", "--message", words});
}

WorktreeState Worktree::state() const {
  const auto branch = git_({"branch", "--show-current"});
  WorktreeState state{.path = path_.string(),
                      .branch = branch.empty() ? "HEAD" : as_utf8(branch),
                      .base = base_,
                      .commit = git_({"rev-parse", "HEAD"}),
                      .has_uncommitted_changes = has_uncommitted_changes()};
  std::set<std::string> changed;
  for (auto& path : git_.paths({"diff", "--name-only", "--no-renames", "-z", base_, "--"}))
    changed.insert(std::move(path));
  for (auto& path : git_.paths({"ls-files", "--others", "--exclude-standard", "-z"}))
    changed.insert(std::move(path));
  state.changed_count = changed.size();
  for (const auto& path : changed) {
    if (state.changed_files.size() < limits::listed_files)
      state.changed_files.push_back(as_utf8(path));
  }
  return state;
}

std::optional<std::string> Worktree::reason_to_keep(const std::vector<Path>& valued) const {
  // Or git would answer for a repository that the ledger's folder happens to lie in.
  if (!std::filesystem::exists(path_ / ".git")) return "it is no longer a git worktree";
  if (has_uncommitted_changes()) return "it has uncommitted changes";
  for (const auto& name : git_.paths(
           {"ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"})) {
    const auto overlaps = [ignored = path_ / name](const Path& kept) {
      return is_within(ignored, kept) || is_within(kept, ignored);
    };
    if (std::ranges::any_of(valued, overlaps))
      return fmt::format("git ignores {}, which may be its work", name);
  }
  const Git::Words unmerged{"rev-list",
                            "--max-count=1",
                            "--ignore-missing",
                            "HEAD",
                            "refs/heads/" + branch_,
                            "--not",

                            fmt::format("--exclude={}*", branch_prefix),
                            "--branches",
                            fmt::format("--exclude=*/{}*", branch_prefix),
                            "--remotes",
                            "--"};
  if (!git_(unmerged).empty()) return fmt::format("{} has commits that are not merged", branch_);
  return std::nullopt;
}

void Worktree::remove() const {
  const auto repository =
      git_.in(git_({"rev-parse", "--path-format=absolute", "--git-common-dir"}));
  const auto turn = take_turn(path_.parent_path());
  repository({"worktree", "remove", path_.string()});
  // This fails, rightly, if someone has the branch checked out elsewhere.
  repository.ask({"branch", "--delete", "--force", branch_});
}

bool Worktree::has_uncommitted_changes() const {
  return !git_({"status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"})
              .empty();
}

}  // namespace meshledger::runtime
