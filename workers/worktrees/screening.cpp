#include "workers/worktrees/screening.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include <fcntl.h>

#include "platform/git/submodules.hpp"
#include "schema/limits.hpp"
#include "workers/worktrees/local_files.hpp"
#include "workers/worktrees/merged.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

using Reason = std::optional<std::string>;

constexpr std::size_t usual_marker_width = 7;

bool stream_holds(const Descriptor& stream, std::string_view secret) {
  for (std::string bytes; stream.read_into(bytes) > 0;) {
    if (bytes.find(secret) != std::string::npos) return true;
    bytes.erase(0, bytes.size() - std::min(bytes.size(), secret.size()));
  }
  return false;
}

/// The width of each line's run of `<` or `>`, where the line could open or close a conflict. A
/// line of `=` proves nothing, as it also underlines headings.
std::vector<std::size_t> marker_widths_in(const std::string& text) {
  std::vector<std::size_t> widths;
  if (text.find('\0') != std::string::npos) return widths;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('<') && !line.starts_with('>')) continue;
    const auto width = line.find_first_not_of(line.front());
    if (width != std::string::npos && width >= usual_marker_width && line[width] == ' ')
      widths.push_back(width);
  }
  return widths;
}

/// The commit of a worktree only points to a submodule's, so what lies within would be left behind.
void screen_submodules(const git::Checkout& parent, const Path& prefix, RejectedFiles& unfit) {
  for (const auto& entry : parent.index()) {
    if (!entry.is_submodule) continue;
    const auto submodule = parent.at(entry.path);
    const auto name = prefix / entry.path;
    if (!fs::is_directory(fs::symlink_status(submodule.top()))) continue;
    if (!submodule.exists()) {
      for (const auto& file : fs::directory_iterator{submodule.top()})
        unfit.emplace(name / file.path().filename(), "lies in a submodule that is not checked out");
      continue;
    }
    screen_submodules(submodule, name, unfit);
    for (const auto& path : submodule.uncommitted())
      unfit.emplace(name / path, "is not committed in its submodule");
  }
}

/// Whether a line of a reflog says that HEAD went to a commit that was there already.
bool is_mere_move(std::string_view action) {
  return action.starts_with("checkout:") || action.starts_with("reset:") ||
         action.ends_with("ast-forward") ||
         std::ranges::any_of(std::array{"(start):", "(finish):", "(abort):"}, [action](auto step) {
           return action.find(step) != std::string_view::npos;
         });
}

/// The commits since `base` that the worker made itself: those that nobody else's branch has, and
/// those that were made in its worktree, though it has since pushed them or put a branch on them.
git::Git::Words own_commits(const git::Git& git, const std::string& base) {
  const git::Git::Words since_base{"rev-list", "--first-parent", "HEAD", "--not", base};
  const auto unshared =
      git::lines_in(git(git::concatenated({since_base,
                                           {"--exclude=" + git({"branch", "--show-current"})},
                                           peoples_branches(),
                                           {"--"}})));
  std::set made(unshared.begin(), unshared.end());
  for (const auto& line :
       git::lines_in(git({"log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"}))) {
    const auto gap = line.find(' ');
    if (!is_mere_move(line.substr(gap + 1))) made.insert(line.substr(0, gap));
  }
  auto commits = git::lines_in(git(git::concatenated({since_base, {"--"}})));
  std::erase_if(commits, [&made](const std::string& commit) { return !made.contains(commit); });
  return commits;
}

class Screening {
 public:
  Screening(const git::Checkout& worktree, const std::string& base, const git::Checkout& origin,
            const CommitRestrictions& restrictions)
      : worktree_{worktree},
        git_{worktree.git()},
        base_{base},
        origin_{origin},
        restrictions_{restrictions},
        copies_{worktree},
        own_commits_{own_commits(git_, base)} {
    for (auto& entry : worktree.index()) {
      if (entry.is_unmerged) sides_.emplace(entry.path, entry);
      if (entry.is_submodule) gitlinks_.insert(entry.path);
    }
  }

  RejectedFiles run() const {
    RejectedFiles unfit;
    git::Git::Words committed;
    if (!own_commits_.empty()) committed = git_.paths(own_log({"--name-only", "--format=", "-z"}));
    std::erase(committed, "");
    for (const auto& path : committed) {
      if (copies_.has(path))
        unfit.emplace(path, "is a copy of a local file, and is in the worker's own commits");
    }
    for (const auto& path : own_changes(committed)) {
      if (auto reason = check_allowed(path)) unfit.emplace(path, *std::move(reason));
    }
    screen_submodules(worktree_, {}, unfit);
    if (unfit.empty() && !committed.empty() &&
        stream_holds(git_.output_of(own_log(
                         {"--patch", "--text", "--no-ext-diff", "--no-textconv", "--format=%B"})),
                     restrictions_.token))
      unfit.emplace("the history of its branch", "holds the worker's token");
    return unfit;
  }

 private:
  git::Git::Words own_log(const git::Git::Words& options) const {
    return git::concatenated({{"log", "--no-walk", "--diff-merges=combined", "--no-renames",
                               "--no-show-signature", "--ignore-submodules=none"},
                              options,
                              own_commits_,
                              {"--"}});
  }

  std::set<std::string> own_changes(const git::Git::Words& committed) const {
    const auto untracked = worktree_.untracked();
    auto paths = git::concatenated({committed, worktree_.uncommitted()});
    const auto keep_those_changed_since = [&](const std::string& commit) {
      const auto changed = git::concatenated({worktree_.changed_since(commit), untracked});
      const std::set known(changed.begin(), changed.end());
      std::erase_if(paths, [&](const std::string& path) { return !known.contains(path); });
    };
    keep_those_changed_since(base_);
    if (worktree_.is_merging()) keep_those_changed_since("MERGE_HEAD");
    for (const auto& [path, side] : sides_) paths.push_back(path);
    paths = copies_.without_copies(std::move(paths));
    return {paths.begin(), paths.end()};
  }

  Reason check_allowed(const std::string& path) const {
    if (auto reason = restrictions_.check_allowed(path)) return reason;
    if (path.find(restrictions_.token) != std::string::npos) return "is named after the token";
    // Git takes what lies beyond a link for deleted.
    for (auto folder = Path{path}.parent_path(); !folder.empty(); folder = folder.parent_path()) {
      if (fs::is_symlink(worktree_.top() / folder)) return std::nullopt;
    }
    const auto status = fs::symlink_status(worktree_.top() / path);
    if (fs::is_symlink(status)) return check_link(path);
    if (fs::is_regular_file(status)) return check_content(path);
    if (fs::is_directory(status) && (path.ends_with('/') || gitlinks_.contains(path)))
      return check_nested_repository(path);
    return std::nullopt;
  }

  Reason check_link(const std::string& path) const {
    const auto target = fs::read_symlink(worktree_.top() / path);
    const auto way = (Path{path}.parent_path() / target).lexically_normal();
    if (target.is_absolute() || *way.begin() == ".." ||
        !is_within(worktree_.top() / path, worktree_.top())) {
      return fmt::format("is a link to {}, which is {}", target.string(),
                         target.is_absolute() ? "an absolute path" : "outside the worktree");
    }
    // Git overwrites an ignored folder without asking.
    if (fs::is_directory(fs::symlink_status(origin_.top() / path)) && !entry_in_base(path))
      return "is a link that would replace an untracked folder in " + origin_.top().string();
    return std::nullopt;
  }

  Reason check_content(const std::string& path) const {
    const auto file = worktree_.top() / path;
    if (stream_holds(Descriptor::open(file, O_RDONLY), restrictions_.token))
      return "holds the worker's token";
    if (has_new_markers(path)) return "has conflict markers";
    // Some conflicts leave no markers: git puts one side in place, as it must for a binary file.
    const auto [first, last] = sides_.equal_range(path);
    if (std::any_of(first, last, [&](const auto& side) { return worktree_.matches(side.second); }))
      return "has a conflict that is not resolved";
    return std::nullopt;
  }

  Reason check_nested_repository(const std::string& path) const {
    if (!gitlinks_.contains(path) || !git::declared_submodules(worktree_).contains(path))
      return "is a git repository of its own, so a commit would hold none of its files";
    if (sides_.contains(path)) return "has a conflict that is not resolved";
    const auto submodule = worktree_.at(path);
    if (!submodule.exists()) return std::nullopt;
    const auto commit = git::unshared_commit(submodule.git(), {"HEAD"}, origin_.at(path));
    if (!commit) return std::nullopt;
    return fmt::format("is a submodule at the commit {}, which only this worktree has", *commit);
  }

  /// A manual or a test may show markers. Those that it had are no fault of the worker's, and git's
  /// attribute conflict-marker-size says that more are meant.
  bool has_new_markers(const std::string& path) const {
    const auto widths =
        marker_widths_in(read_file(worktree_.top() / path, limits::marker_search_bytes));
    if (widths.empty()) return false;
    const auto attribute = git_.paths({"check-attr", "-z", "conflict-marker-size", "--", path});
    const auto width = from_decimal<std::size_t>(attribute.back()).value_or(usual_marker_width);
    // A file that was only moved or copied is an object that the base has.
    const auto object = git_({"hash-object", "--", path});
    if (git_({"ls-tree", "-r", "--object-only", base_}).find(object) != std::string::npos)
      return false;
    const auto before = entry_in_base(path);
    const auto old = before ? git_({"cat-file", "-p", *before}) : "";
    return std::ranges::count(widths, width) > std::ranges::count(marker_widths_in(old), width);
  }

  std::optional<std::string> entry_in_base(const std::string& path) const {
    auto object = git_({"ls-tree", "--object-only", base_, "--", path});
    if (object.empty()) return std::nullopt;
    return object;
  }

  const git::Checkout& worktree_;
  const git::Git& git_;
  const std::string& base_;
  const git::Checkout& origin_;
  const CommitRestrictions& restrictions_;
  LocalFiles copies_;
  git::Git::Words own_commits_;
  /// The entries of the files that git has down as conflicts.
  std::multimap<std::string, git::Checkout::Entry> sides_;
  std::set<std::string> gitlinks_;
};

}  // namespace

RejectedFiles screen_work(const git::Checkout& worktree, const std::string& base,
                          const git::Checkout& origin, const CommitRestrictions& restrictions) {
  return Screening{worktree, base, origin, restrictions}.run();
}

}  // namespace meshledger::workers
