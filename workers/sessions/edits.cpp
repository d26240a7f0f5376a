#include "workers/sessions/edits.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

/// Finds the new lines that the same change has removed elsewhere.
class MoveFinder {
 public:
  /// `files` must outlive it.
  explicit MoveFinder(const std::vector<ChangedFile>& files) {
    constexpr std::size_t most_origins = 4;
    for (const auto& file : files) {
      for (std::size_t line = 0; line < file.before.size(); ++line) {
        if (!file.diff.is_removed[line]) continue;
        auto& origins = removed_[file.before[line]];
        if (origins.size() < most_origins) origins.push_back({.file = &file, .line = line});
      }
    }
  }

  /// For each line of the file, the file that it was moved from, or null.
  std::vector<const ChangedFile*> sources_in(const ChangedFile& file) const {
    std::vector<const ChangedFile*> sources(file.after.size());
    for (std::size_t line = 0; line < sources.size(); ++line) {
      const auto found = removed_.find(file.after.fingerprints[line]);
      if (!file.diff.is_added[line] || file.after.essences[line].empty() || found == removed_.end())
        continue;
      for (const auto& origin : found->second) {
        if (sources[line] == nullptr) mark_if_moved(file, line, origin, sources);
      }
    }
    return sources;
  }

 private:
  struct Origin {
    const ChangedFile* file;
    std::size_t line;
  };

  static void mark_if_moved(const ChangedFile& file, std::size_t line, const Origin& origin,
                            std::vector<const ChangedFile*>& sources) {
    // No edge is ever added, so this stays inside both files.
    const auto is_same = [&](std::size_t each) {
      const auto old = each + origin.line - line;
      return file.diff.is_added[each] && origin.file->diff.is_removed[old] &&
             file.after.fingerprints[each] == origin.file->before[old];
    };
    auto start = line;
    while (is_same(start - 1)) --start;
    auto end = start;
    std::size_t characters = 0;
    for (; is_same(end); ++end) characters += file.after.essences[end].size();
    // As for git's blame, fewer may be the same by chance.
    constexpr std::size_t least_characters = 20;
    const bool is_whole_file = start == 1 && end + 1 == file.after.size();
    if (characters < least_characters && !is_whole_file) return;
    for (auto each = start; each < end; ++each) sources[each] = origin.file;
  }

  std::unordered_map<Fingerprint, std::vector<Origin>> removed_;
};

Hunk hunk_of(const Fingerprints& file, std::size_t start, std::size_t end) {
  const auto at = [&file](std::size_t line) {
    return file.begin() + static_cast<std::ptrdiff_t>(std::min(line, file.size()));
  };
  return {.before = {at(start - std::min(start, limits::context_lines)), at(start)},
          .added = {at(start), at(end)},
          .after = {at(end), at(end + limits::context_lines)}};
}

Fingerprints anchors_among(std::vector<std::size_t> numbers, const mesh::Lines& lines) {
  const auto length = [&lines](std::size_t line) { return lines.essences[line].size(); };
  std::ranges::stable_sort(numbers, std::greater{}, length);
  Fingerprints anchors;
  for (const auto line : numbers) {
    if (length(line) == 0 || anchors.size() == limits::anchors_per_edit) break;
    if (std::ranges::count(anchors, lines.fingerprints[line]) == 0)
      anchors.push_back(lines.fingerprints[line]);
  }
  return anchors;
}

/// `numbers` ascend.
void add_lines(FileEdited& edit, const std::vector<std::size_t>& numbers,
               const mesh::Lines& lines) {
  for (auto first = numbers.begin(); first != numbers.end();) {
    const auto last = std::adjacent_find(first, numbers.end(),
                                         [](auto line, auto next) { return next != line + 1; });
    const auto end = last == numbers.end() ? last : last + 1;
    edit.hunks.push_back(hunk_of(lines.fingerprints, *first, *(end - 1) + 1));
    first = end;
  }
  edit.anchors = anchors_among(numbers, lines);
}

}  // namespace

std::vector<mesh::RecordActivity> record_of(const Changes& changes, const FileEdited& author,
                                            const MeansOfLine& means_of) {
  std::vector<mesh::RecordActivity> record;
  const MoveFinder moves{changes.files};
  for (const auto& file : changes.files) {
    const auto sources = moves.sources_in(file);
    std::map<std::pair<EditMeans, std::string>, std::vector<std::size_t>> lines_by_origin;
    for (std::size_t line = 0; line < sources.size(); ++line) {
      if (!file.diff.is_added[line]) continue;
      const auto* source = sources[line];
      lines_by_origin[source == nullptr ? std::pair{means_of(file, line), file.path}
                                        : std::pair{EditMeans::copy, source->path}]
          .push_back(line);
    }
    for (const auto& [origin, numbers] : lines_by_origin) {
      auto edit = author;
      edit.path = file.path;
      edit.means = origin.first;
      if (origin.second != file.path) edit.source = origin.second;
      add_lines(edit, numbers, file.after);
      record.push_back({std::move(edit)});
    }
  }
  if (!changes.is_whole) {
    record.push_back({EditsMissed{
        .agent = author.agent, .session = author.session, .repository = author.repository}});
  }
  return record;
}

}  // namespace meshledger::workers
