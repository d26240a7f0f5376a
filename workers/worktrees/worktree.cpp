#include "workers/worktrees/worktree.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/ranges.h>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/branches.hpp"
#include "platform/git/submodules.hpp"
#include "schema/limits.hpp"
#include "schema/names.hpp"
#include "workers/worktrees/commit_message.hpp"
#include "workers/worktrees/local_files.hpp"
#include "workers/worktrees/merged.hpp"

namespace meshledger::workers {
namespace {

/// The role, as far as a branch's name can hold it, and the end of the id.
std::string label_of(const AgentSpawned& agent) {
  constexpr std::size_t longest_role = 24;
  std::string label;
  for (const char character :
       agent.role.substr(0, longest_role) + '-' + short_form(agent.agent.str())) {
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
    environment.set(who + "EMAIL", fmt::format("{}{}", agent.agent, agent_mail_domain));
  }
  return environment;
}

FileLock take_turn(const Path& folder) {
  create_private_folder(folder);
  return {Descriptor::open(folder, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

}  // namespace

Worktree::Worktree(const Path& ledger, const AgentSpawned& agent, const Environment& environment,
                   git::Git::Runner run)
    : checkout_{git::Git{ledger, signed_as(agent, environment), std::move(run)},
                path_of(ledger, agent.agent)},
      agent_{agent.agent},
      branch_{std::string{agent_branch_prefix} + label_of(agent)},
      first_revision_{agent.base.value_or("HEAD")},
      never_copied_{ledger, environment.expand_home("~/.claude"),
                    environment.expand_home("~/.codex"), environment.expand_home("~/.opencode")} {}

Path Worktree::open(const Path& origin, std::span<const mesh::InheritedCommit> inheritance) {
  for (const auto& inherited : inheritance) {
    if (!inherited.remainder) continue;
    throw std::runtime_error{
        fmt::format("its dependency {} left work that could not be committed, in {}",
                    inherited.task, *inherited.remainder)};
  }
  const auto& top = checkout_.top();
  const auto prefix = git().in(origin)({"rev-parse", "--show-prefix"});
  start_.origin = git().in(origin)({"rev-parse", "--show-toplevel"});
  const git::Checkout source{git(), start_.origin};
  add_to(source.git(), inheritance.empty() ? first_revision_ : inheritance.front().commit);

  // A task and a turn of one agent can get here together, and either can be killed halfway.
  const auto turn = take_turn(top);
  check_out();
  merge(inheritance);
  git::check_out_submodules(checkout_, source, top.parent_path());
  LocalFiles{checkout_}.copy_from(source, prefix, never_copied_);
  start_.base = git()({"rev-parse", "HEAD"});
  const auto directory = (top / prefix / "").parent_path();
  std::filesystem::create_directories(directory);
  return directory;
}

FileLock Worktree::lock_all() const { return take_turn(checkout_.top().parent_path()); }

void Worktree::add_to(const git::Git& source, const std::string& start) const {
  const auto turn = lock_all();
  if (checkout_.exists()) return;
  const auto path = checkout_.top().string();
  if (git::tip_of(source, branch_)) {
    forget_deleted_folder(source);
    source({"worktree", "add", "--no-checkout", path, branch_});
    return;
  }
  const auto commit = source.id_of(start + "^{commit}");
  if (!commit) {
    throw std::runtime_error{start == "HEAD" ? "the repository has no commit yet"
                                             : fmt::format("its 'base' {} names no commit", start)};
  }
  source({"worktree", "add", "--no-checkout", "--no-track", "-b", branch_, path, *commit});
}

void Worktree::forget_deleted_folder(const git::Git& repository) const {
  const auto top = git::checkout_of(repository, branch_);
  if (top && top->filename() == checkout_.top().filename() && !exists(*top))
    repository({"worktree", "remove", top->string()});
}

void Worktree::check_out() const {
  if (checkout_.has_index()) return;
  std::filesystem::remove(checkout_.git_folder() / "index.lock");
  git()({"reset", "--hard", "--quiet", "--no-recurse-submodules"});
}

void Worktree::merge(std::span<const mesh::InheritedCommit> inheritance) const {
  for (std::size_t next = 1; next < inheritance.size(); ++next) {
    const auto& [task, commit, remainder] = inheritance[next];
    const auto files = merge_in(commit, "Merge the task " + printable(task));
    if (files.empty()) continue;
    git()({"merge", "--abort"});
    throw std::runtime_error{
        fmt::format("the work of its dependency {} conflicts with that of {}, in {}", task,
                    fmt::join(authors_of(files, inheritance.first(next), commit), " and "),
                    as_utf8(fmt::to_string(fmt::join(files, ", "))))};
  }
}

git::Git::Words Worktree::merge_in(const std::string& commit, const std::string& message) const {
  try {
    // A merge driver that the user has set for all repositories would hide a conflict.
    git()({"-c", "core.attributesFile=/dev/null", "merge", "--quiet", "--ff", "--no-gpg-sign",
           "--no-verify-signatures", "--no-rerere-autoupdate", "--message", message, commit});
    return {};
  } catch (const git::GitError&) {
    auto files = git().paths({"diff", "--name-only", "--diff-filter=U", "-z"});
    if (files.empty()) throw;
    return files;
  }
}

void Worktree::go_on_from(const std::string& base, const std::optional<std::string>& merge) {
  start_.base = merge.value_or(base);
  if (merge && !checkout_.is_merging()) merge_in(*merge, "Merge what has landed meanwhile");
}

std::vector<std::string> Worktree::authors_of(
    const git::Git::Words& files, std::span<const mesh::InheritedCommit> inherited_commits,
    const std::string& other) const {
  std::vector<std::string> all;
  std::vector<std::string> authors;
  for (const auto& [task, commit, remainder] : inherited_commits) {
    git::Git::Words changes{"diff", "--name-only", fmt::format("{}...{}", other, commit), "--"};
    changes.insert(changes.end(), files.begin(), files.end());
    all.push_back(task);
    if (!git()(changes).empty()) authors.push_back(task);
  }
  return authors.empty() ? all : authors;
}

RejectedFiles Worktree::screen(const CommitRestrictions& restrictions) const {
  return screen_work(checkout_, start_.base, {git(), start_.origin}, restrictions);
}

bool Worktree::commit(std::string_view message, const std::optional<std::string>& rejected) const {
  const LocalFiles copies{checkout_};
  const bool is_merging = checkout_.is_merging();
  if (!is_merging && copies.without_copies(checkout_.uncommitted()).empty()) return true;
  if (git()({"branch", "--show-current"}) != branch_) return false;

  // The worker may have staged a copy by force, or changed the rule by which git ignored it.
  auto staged_copies = git().paths({"diff-index", "--cached", "--name-only", "-z", "HEAD", "--"});
  std::erase_if(staged_copies, [&](const std::string& path) { return !copies.has(path); });
  checkout_.for_paths({"reset", "--quiet", "HEAD"}, staged_copies);
  git()({"add", "--update", "--sparse"});
  checkout_.for_paths({"update-index", "--add", "--replace"},
                      copies.without_copies(checkout_.untracked()));
  if (!is_merging && copies.without_copies(checkout_.uncommitted()).empty()) return true;

  git::Git::Words command{"commit", "--quiet", "--no-gpg-sign", "--message",
                          commit_message_from(start_of(message, limits::remark_bytes))};
  if (rejected && !is_merging &&
      git()({"rev-list", "--max-count=1", "--no-commit-header", "--format=%H %ae", "HEAD", "--"}) ==
          fmt::format("{} {}{}", *rejected, agent_, agent_mail_domain))
    command.insert(command.end(), {"--amend", "--allow-empty"});
  git()(command);
  return true;
}

WorktreeState Worktree::state() const {
  const LocalFiles copies{checkout_};
  const auto branch = git()({"branch", "--show-current"});
  WorktreeState state{
      .path = checkout_.top().string(),
      .branch = branch.empty() ? "HEAD" : as_utf8(branch),
      .base = start_.base,
      .commit = git()({"rev-parse", "HEAD"}),
      .has_uncommitted_changes = !copies.without_copies(checkout_.uncommitted()).empty()};
  const auto paths = copies.without_copies(
      git::concatenated({checkout_.changed_since(start_.base), checkout_.untracked()}));
  const std::set changed(paths.begin(), paths.end());
  state.changed_count = changed.size();
  for (const auto& path : changed) {
    if (state.changed_files.size() < limits::listed_files)
      state.changed_files.push_back(as_utf8(path));
  }
  return state;
}

}  // namespace meshledger::workers
