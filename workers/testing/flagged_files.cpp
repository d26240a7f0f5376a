#include "workers/testing/flagged_files.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "platform/formats/terminal.hpp"
#include "workers/testing/test_conventions.hpp"

namespace meshledger::workers {
namespace {

FlaggedFile::Edit edit_of(const git::ChangedFile& file) {
  using enum FlaggedFile::Edit;
  if (file.is_added) return added;
  return file.is_deleted ? deleted : edited;
}

/// Nothing if the file's path alone is no reason to flag it.
std::optional<FlaggedFile::Kind> kind_by_path(const git::ChangedFile& file,
                                              const NamedInCommands& named) {
  using enum FlaggedFile::Kind;
  if (file.path == ".meshledger" || file.path.starts_with(".meshledger/")) return project;
  if (is_ci_file(file.path)) return ci;
  if (configures_a_runner(file.path)) return test_setup;
  if (file.is_added) return std::nullopt;
  if (is_test_file(file.path) && !is_build_file(file.path)) return test;
  return named.files.contains(file.path) ? std::optional{test_setup} : std::nullopt;
}

/// Flags those of `files` whose lines concern tests. One patch has them all, in the same order.
void flag_by_lines(const git::Commits& commits, const git::CommitId& base,
                   const git::CommitId& commit, std::span<const git::ChangedFile> files,
                   const NamedInCommands& named, FlaggedFiles& flagged) {
  git::Commits::Files paths;
  for (const auto& file : files) paths.push_back(file.path);
  std::vector<PatchOfFile> patches;
  const auto begins_next_file = [&](std::string_view line) {
    return patches.size() < paths.size() &&
           (line.starts_with("diff --git \"") ||
            line == fmt::format("diff --git a/{0} b/{0}", paths[patches.size()]));
  };
  const auto read = [&](std::string_view line) {
    if (line.starts_with("diff ") && begins_next_file(line))
      patches.emplace_back(paths[patches.size()], named);
    if (!patches.empty()) patches.back().add(line);
  };
  commits.patch(base, commit, read, paths);
  for (std::size_t index = 0; index < patches.size(); ++index) {
    if (!patches[index].touches_tests()) continue;
    flagged.push_back({.path = paths[index],
                       .kind = FlaggedFile::Kind::test_setup,
                       .edit = edit_of(files[index])});
  }
}

}  // namespace

FlaggedFiles flagged_files(const git::Commits& commits, const git::CommitId& base,
                           const git::CommitId& commit,
                           const std::optional<settings::Project>& project) {
  const auto named = project ? NamedInCommands::of(*project) : NamedInCommands{};
  FlaggedFiles flagged;
  std::vector<git::ChangedFile> to_read;
  for (auto& file : commits.changes(base, commit)) {
    if (const auto kind = kind_by_path(file, named)) {
      flagged.push_back({.path = file.path, .kind = *kind, .edit = edit_of(file)});
    } else if (!file.is_added && (is_build_file(file.path) || may_hold_tests(file.path))) {
      to_read.push_back(std::move(file));
    }
  }
  constexpr std::size_t names_per_command_line = 200;
  for (std::span<const git::ChangedFile> rest{to_read}; !rest.empty();) {
    const auto part = rest.first(std::min(rest.size(), names_per_command_line));
    flag_by_lines(commits, base, commit, part, named, flagged);
    rest = rest.subspan(part.size());
  }
  std::ranges::sort(flagged, {}, &FlaggedFile::path);
  return flagged;
}

std::string describe(const FlaggedFiles& files) {
  if (files.empty()) return "";
  constexpr std::array edits{"adds", "edits", "DELETES"};
  constexpr std::array kinds{"a test", "decides which tests run, or how", "CI",
                             "meshledger's own settings"};
  // Every file is listed, since a cut would let a flood of harmless edits hide the one that counts.
  std::string text = "FLAGGED: this change alters what judges it. Check that it weakens nothing.\n";
  for (const auto& [path, kind, edit] : files) {
    text += fmt::format("  {:<7}  {}  ({})\n", edits.at(static_cast<std::size_t>(edit)),
                        printable(path), kinds.at(static_cast<std::size_t>(kind)));
  }
  return text;
}

}  // namespace meshledger::workers
