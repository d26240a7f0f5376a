#include "platform/git/commits.hpp"

#include <span>
#include <stdexcept>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "platform/git/branches.hpp"
#include "platform/os/lines.hpp"
#include "platform/os/process.hpp"

namespace meshledger::git {
namespace {

Git::Words range_of(Git::Words arguments, const CommitId& tip, const CommitIds& known) {
  arguments.insert(arguments.end(), {"--end-of-options", tip});
  for (const auto& commit : known) arguments.push_back('^' + commit);
  arguments.emplace_back("--");
  return arguments;
}

Git::Words diff_of(Git::Words options, const std::optional<CommitId>& base,
                   const CommitId& commit) {
  options.insert(options.begin(), {"diff-tree", "-r", "--root", "--no-commit-id", "--no-renames",
                                   "--ignore-submodules=none"});
  options.emplace_back("--end-of-options");
  if (base) options.push_back(*base);
  options.insert(options.end(), {commit, "--"});
  return options;
}

}  // namespace

Commits::Commits(const Path& directory, const Environment& environment)
    : refs_{directory, environment}, objects_{directory, environment} {}

CommitId Commits::root_of(const CommitId& tip) const {
  return objects_(range_of({"rev-list", "--first-parent", "--max-parents=0"}, tip, {}));
}

std::optional<CommitId> Commits::merge_base(const CommitId& one, const CommitId& other) const {
  return objects_.ask({"merge-base", one, other});
}

bool Commits::has(const CommitId& id) const {
  return objects_.ask({"rev-parse", "--verify", "--quiet", "--end-of-options", id + "^{commit}"})
      .has_value();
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

std::vector<Commit> Commits::ancestors(const CommitId& tip, const CommitIds& known) const {
  return list(range_of({}, tip, known));
}

std::size_t Commits::count_ancestors(const CommitId& tip, const CommitIds& known) const {
  return count(range_of({}, tip, known));
}

std::optional<CommitId> Commits::first_parent_of(const CommitId& commit,
                                                 std::size_t generations) const {
  return objects_.ask(
      {"rev-parse", "--verify", "--quiet", fmt::format("{}~{}", commit, generations)});
}

bool Commits::descends_from(const CommitId& commit, const CommitId& ancestor) const {
  return git::descends_from(objects_.git(), commit, ancestor);
}

std::optional<std::string> Commits::merge_of(const CommitId& one, const CommitId& other) const {
  if (!objects_.ask({"merge-base", one, other})) return std::nullopt;
  return objects_.ask({"merge-tree", "--write-tree", one, other});
}

bool Commits::is_plain_merge(const Commit& commit) const {
  return commit.parents.size() == 2 &&
         merge_of(commit.parents[0], commit.parents[1]) == commit.tree;
}

std::optional<std::string> Commits::file_at(const CommitId& commit, const Path& path) const {
  if (objects_({"ls-tree", "--format=%(objecttype)", "--end-of-options", commit, path.string()}) !=
      "blob")
    return std::nullopt;
  return content_of(objects_.output_of(
      {"cat-file", "--end-of-options", "blob", fmt::format("{}:{}", commit, path.string())}));
}

std::optional<CommitId> Commits::first_with(const Path& file, const CommitId& tip) const {
  const auto ids = objects_.paths(
      {"log", "--first-parent", "--follow", "-z", "--format=%H", tip, "--", file.string()});
  return ids.empty() ? std::nullopt : std::optional{ids.back()};
}

CommitIds Commits::edits_of(const Path& file, const CommitId& tip) const {
  return objects_.paths({"log", "--first-parent", "-z", "--format=%H", tip, "--", file.string()});
}

Commits::Files Commits::changed_files(const std::optional<CommitId>& base,
                                      const CommitId& commit) const {
  return objects_.paths(diff_of({"--name-only", "-z"}, base, commit));
}

std::vector<ChangedFile> Commits::changes(const CommitId& base, const CommitId& commit) const {
  const auto fields = objects_.paths(diff_of({"--name-status", "-z"}, base, commit));
  std::vector<ChangedFile> files;
  for (auto rest = std::span{fields}; rest.size() >= 2; rest = rest.subspan(2))
    files.push_back({.path = rest[1], .is_added = rest[0] == "A", .is_deleted = rest[0] == "D"});
  return files;
}

Digest Commits::patch(const std::optional<CommitId>& base, const CommitId& commit,
                      const LineReader& see, const Files& files) const {
  const Git::Words options{"--unified=3", "--text", "--diff-algorithm=myers", "--indent-heuristic"};
  Hasher hasher;
  read_lines(diff_of(options, base, commit), files, [&](std::string_view line) {
    if (see) see(line);
    // A line of a file begins with a space or a sign, so it is never taken for one of these.
    if (line.starts_with("index ")) return;
    hasher.add(line.starts_with("@@") ? "@@" : line);
    hasher.add("\n");
  });
  return hasher.finish();
}

void Commits::each_patch(const CommitId& tip, const CommitIds& known, const Files& files,
                         const LineReader& see) const {
  read_lines(range_of({"log", "--format=%H", "--full-history", "--diff-merges=first-parent",
                       "--patch", "--unified=0", "--text", "--no-renames"},
                      tip, known),
             files, see);
}

void Commits::read_lines(Git::Words arguments, const Files& files, const LineReader& see) const {
  arguments.insert(arguments.end(), files.begin(), files.end());
  const auto output = objects_.output_of(arguments);
  LineSplitter lines{SIZE_MAX};
  for (std::string bytes; output.read_into(bytes) > 0; bytes.clear()) {
    lines.add(bytes);
    while (const auto line = lines.next()) see(line->text);
  }
}

std::vector<Commit> Commits::list(Git::Words arguments) const {
  constexpr std::size_t fields_per_commit = 6;
  arguments.insert(arguments.begin(), {"rev-list", "--no-commit-header", "--encoding=UTF-8",
                                       "--format=%H%x00%T%x00%P%x00%ct%x00%an%x00%s%x00"});
  const auto fields = objects_.paths(arguments);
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
    if (objects_.hides_parents_of(commits.back().id)) {
      throw std::runtime_error{fmt::format(
          "this clone is shallow, and lacks the parents of {}; run `git fetch --unshallow`",
          commits.back().id)};
    }
  }
  return commits;
}

std::size_t Commits::count(Git::Words arguments) const {
  arguments.insert(arguments.begin(), {"rev-list", "--count"});
  return std::stoul(objects_(arguments));
}

}  // namespace meshledger::git
