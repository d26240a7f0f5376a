#include "runtime/git/commits.hpp"

#include <span>
#include <stdexcept>

#include <boost/algorithm/string.hpp>

#include "eventlog/lines.hpp"
#include "inspect/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

Environment impartial(Environment environment) {
  environment.erase({"GIT_DIFF_OPTS"});
  environment.set("GIT_NO_REPLACE_OBJECTS", "1");
  return environment;
}

Git::Words range_of(Git::Words arguments, const CommitId& tip, const CommitIds& known) {
  arguments.insert(arguments.end(), {"--end-of-options", tip});
  for (const auto& commit : known) arguments.push_back('^' + commit);
  arguments.emplace_back("--");
  return arguments;
}

Git::Words diff_of(const std::optional<CommitId>& base, const CommitId& commit) {
  Git::Words arguments{"diff-tree",
                       "-r",
                       "--root",
                       "--no-commit-id",
                       "--unified=3",
                       "--text",
                       "--no-renames",
                       "--no-ext-diff",
                       "--no-textconv",
                       "--diff-algorithm=myers",
                       "--indent-heuristic",
                       "--ignore-submodules=none",
                       "--end-of-options"};
  if (base) arguments.push_back(*base);
  arguments.insert(arguments.end(), {commit, "--"});
  return arguments;
}

}  // namespace

Commits::Commits(const Path& directory, Environment environment)
    : git_{absolute(directory), impartial(std::move(environment)), run_to_end} {}

CommitId Commits::resolve(const std::string& revision) const {
  const auto id =
      git_.ask({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (id && from_hex(*id) && revision.find('\0') == std::string::npos) return *id;
  git_({"rev-parse", "--git-dir"});  // If there is no repository, git has the better words.
  throw std::invalid_argument{
      fmt::format("'{}' names no commit in the repository", inspect::printable(revision))};
}

Change Commits::change_of(const std::string& revision,
                          const std::optional<std::string>& base) const {
  const auto tip = commit(resolve(revision));
  const auto last_patch = patch(tip.parent(), tip.id);
  Change change{
      .commit = tip.id,
      .tree = tip.tree,
      .patch = last_patch,
      .base = tip.parent(),
      .origin = git_(range_of({"rev-list", "--first-parent", "--max-parents=0"}, tip.id, {})),
      .commits = 1,
      .last_patch = last_patch};
  if (!base) return change;

  const auto fork = git_.ask({"merge-base", resolve(*base), tip.id});
  if (!fork)
    throw std::invalid_argument{fmt::format("'{}' and '{}' share no history", revision, *base)};
  const auto commits = count_first_parents(tip.id, {*fork});
  if (commits < 1 || commits > limits::commits_per_change) {
    throw std::invalid_argument{
        fmt::format("'{}' is {} commits ahead of '{}', and a change has 1 to {}", revision, commits,
                    *base, limits::commits_per_change)};
  }
  change.base = fork;
  change.commits = static_cast<std::uint32_t>(commits);
  change.patch = patch(fork, tip.id);
  return change;
}

bool Commits::is_shallow() const {
  return git_({"rev-parse", "--is-shallow-repository"}) == "true";
}

Commit Commits::commit(const CommitId& id) const {
  return list(range_of({"--max-count=1"}, id, {})).at(0);
}

std::vector<Commit> Commits::first_parents(const CommitId& tip, const CommitIds& known) const {
  return list(range_of({"--first-parent"}, tip, known));
}

std::size_t Commits::count_first_parents(const CommitId& tip, const CommitIds& known) const {
  return count(range_of({"--first-parent"}, tip, known));
}

std::size_t Commits::count_ancestors(const CommitId& tip, const CommitIds& known) const {
  return count(range_of({}, tip, known));
}

std::optional<CommitId> Commits::first_parent_of(const CommitId& commit,
                                                 std::size_t generations) const {
  return git_.ask({"rev-parse", "--verify", "--quiet", fmt::format("{}~{}", commit, generations)});
}

bool Commits::descends_from(const CommitId& commit, const CommitId& ancestor) const {
  return git_.ask({"merge-base", "--is-ancestor", "--end-of-options", ancestor, commit})
      .has_value();
}

bool Commits::is_plain_merge(const Commit& commit) const {
  return commit.parents.size() == 2 && git_.ask({"merge-tree", "--write-tree", commit.parents[0],
                                                 commit.parents[1]}) == commit.tree;
}

std::optional<std::string> Commits::file_at(const CommitId& commit, const Path& path) const {
  return git_.ask(
      {"cat-file", "--end-of-options", "blob", fmt::format("{}:{}", commit, path.string())});
}

Digest Commits::patch(const std::optional<CommitId>& base, const CommitId& commit,
                      const std::function<void(std::string_view)>& see) const {
  const auto output = git_.output_of(diff_of(base, commit));
  Hasher hasher;
  LineSplitter lines{SIZE_MAX};
  for (std::string bytes; output.read_into(bytes) > 0; bytes.clear()) {
    lines.add(bytes);
    while (const auto line = lines.next()) {
      if (see) see(line->text);
      // A line of a file begins with a space or a sign, so it is never taken for one of these.
      if (line->text.starts_with("index ")) continue;
      hasher.add(line->text.starts_with("@@") ? "@@" : line->text);
      hasher.add("\n");
    }
  }
  return hasher.finish();
}

std::vector<Commit> Commits::list(Git::Words arguments) const {
  constexpr std::size_t fields_per_commit = 6;
  arguments.insert(arguments.begin(), {"rev-list", "--no-commit-header", "--encoding=UTF-8",
                                       "--format=%H%x00%T%x00%P%x00%ct%x00%an%x00%s%x00"});
  const auto fields = git_.paths(arguments);
  std::vector<Commit> commits;
  for (auto rest = std::span{fields}; rest.size() >= fields_per_commit;
       rest = rest.subspan(fields_per_commit)) {
    CommitIds parents;
    if (!rest[2].empty()) boost::split(parents, rest[2], boost::is_space());
    commits.push_back(
        {.id = boost::trim_copy(rest[0]),
         .tree = rest[1],
         .parents = std::move(parents),
         .time = Time{std::chrono::seconds{from_decimal<std::uint32_t>(rest[3]).value_or(0)}},
         .author = rest[4],
         .subject = rest[5]});
  }
  return commits;
}

std::size_t Commits::count(Git::Words arguments) const {
  arguments.insert(arguments.begin(), {"rev-list", "--count"});
  return std::stoul(git_(arguments));
}

}  // namespace meshledger::runtime
