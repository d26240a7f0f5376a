#include "workers/sessions/look.hpp"

#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include <sys/stat.h>

#include "platform/git/blame.hpp"
#include "platform/git/checkout.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

/// What lstat(2) says. Anything but a regular file counts as an empty one.
struct FileStatus {
  explicit FileStatus(const Path& file) {
    struct stat status{};
    if (lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    const auto [seconds, nanoseconds] = status.st_ctim;
    size = static_cast<std::size_t>(status.st_size);
    changed_at = Time{std::chrono::seconds{seconds}};
    stamp = fmt::format("{} {} {}.{}", status.st_ino, size, seconds, nanoseconds);
  }

  std::size_t size = 0;
  Time changed_at{};
  std::string stamp;
};

/// As for git, a NUL near the start makes it binary. Such a file has no lines.
mesh::Lines text_lines_of(std::string_view content) {
  constexpr std::size_t searched_bytes = 8000;
  const bool is_binary = content.substr(0, searched_bytes).find('\0') != std::string_view::npos;
  return mesh::Lines{is_binary ? "" : content};
}

/// Reads files until the limits of one look are reached.
class LineReader {
 public:
  std::optional<mesh::Lines> read(const Path& file, std::size_t size) try {
    if (size == 0) return mesh::Lines{};
    if (size > limits::attributed_file_bytes || size > bytes_left_ || files_left_ == 0)
      return std::nullopt;
    bytes_left_ -= size;
    --files_left_;
    return text_lines_of(read_file(file, size));
  } catch (const std::system_error&) {
    return std::nullopt;  // It has just been deleted, or is not ours to read.
  }

 private:
  std::size_t bytes_left_ = limits::bytes_per_look;
  std::size_t files_left_ = limits::files_per_look;
};

/// With no locks, a look never gets in the way of the agent's own git.
git::Git git_for_looking(const Path& top, Environment environment, const git::Git::Runner& run) {
  environment.set("GIT_OPTIONAL_LOCKS", "0");
  return {top, git::offline(std::move(environment)), run};
}

Path reflog_of(const Path& top) { return git::own_git_folder_of(top) / "logs/HEAD"; }

/// The commit that new work counts from: the last that HEAD was moved to other than by committing.
std::string base_of_work(const Look& before, const Look& now) {
  if (now.reflog_bytes <= before.reflog_bytes) return now.head;
  std::ifstream reflog{reflog_of(now.top)};
  reflog.seekg(static_cast<std::streamoff>(before.reflog_bytes));
  auto base = before.head;
  // Each entry is "OLD NEW WHO WHEN\tREASON".
  for (std::string from, to, rest; reflog >> from >> to && std::getline(reflog, rest);) {
    const auto reason = rest.substr(rest.find('\t') + 1);
    const bool is_commit = reason.starts_with("commit:") || reason.starts_with("commit (amend)") ||
                           reason.starts_with("commit (initial)");
    if (from != to && !is_commit) base = to;
  }
  return base;
}

/// Those of the paths that may have been written between the two looks.
std::vector<std::string> touched_paths(const git::Git& git, const Look& before, const Look& now,
                                       const std::string& base) {
  std::set<std::string> paths;
  for (const auto* look : {&before, &now}) {
    for (const auto& entry : look->files) paths.insert(entry.first);
  }
  if (base != now.head) {
    const auto committed = git.paths(
        base.empty() ? git::Git::Words{"ls-tree", "-r", "--name-only", "-z", now.head}
                     : git::Git::Words{"diff-tree", "-r", "--name-only", "-z", base, now.head});
    paths.insert(committed.begin(), committed.end());
  }
  std::erase_if(paths, [&](const std::string& path) {
    const auto seen = before.files.find(path);
    return seen != before.files.end() && seen->second.stamp == FileStatus{before.top / path}.stamp;
  });
  return {paths.begin(), paths.end()};
}

/// The files as `base` has them, for those that the look alone does not tell of.
std::map<std::string, Fingerprints> committed_lines(const git::Git& git, const Look& look,
                                                    const std::string& base,
                                                    std::vector<std::string> paths) {
  if (base == look.head)
    std::erase_if(paths, [&look](const std::string& path) { return look.files.contains(path); });
  git::Git::Words names;
  for (const auto& path : paths) names.push_back(fmt::format("{}:{}", base, path));
  const auto contents = base.empty() ? std::vector<std::optional<std::string>>(paths.size())
                                     : git::contents_of(git, names, limits::attributed_file_bytes);
  std::map<std::string, Fingerprints> lines;
  for (std::size_t place = 0; place < paths.size(); ++place)
    lines[paths[place]] = text_lines_of(contents[place].value_or("")).fingerprints;
  return lines;
}

/// A line is new only if each of the earlier versions lacks it.
ChangedFile compared(ChangedFile file, const std::vector<Fingerprints>& earlier) {
  file.before = earlier.front();
  file.diff = LineDiff::between(file.before, file.after.fingerprints);
  if (earlier.size() == 1) return file;
  const auto other = LineDiff::between(earlier.back(), file.after.fingerprints);
  for (std::size_t line = 0; line < file.after.size(); ++line)
    file.diff.is_added[line] = file.diff.is_added[line] && other.is_added[line];
  return file;
}

std::string bytes_of(const Fingerprints& lines) {
  std::string bytes(lines.size() * sizeof(Fingerprint), '\0');
  std::memcpy(bytes.data(), lines.data(), bytes.size());
  return bytes;
}

}  // namespace

Look Look::at_tree(const Path& top, const Environment& environment, const git::Git::Runner& run) {
  Look look{.top = top, .is_of_tree = true, .reflog_bytes = FileStatus{reflog_of(top)}.size};
  auto [head, paths] = git::Checkout{git_for_looking(top, environment, run), top}.status();
  look.head = std::move(head);
  for (auto& path : paths) look.files.try_emplace(std::move(path));
  return look;
}

Look Look::at_files(const Path& top, const std::vector<std::string>& paths) {
  Look look{.top = top};
  for (const auto& path : paths) look.files.try_emplace(path);
  look.read_files({});
  return look;
}

void Look::read_files(const Look& earlier) {
  LineReader reader;
  for (auto& [path, file] : files) {
    const FileStatus status{top / path};
    file.stamp = status.stamp;
    const auto known = earlier.files.find(path);
    if (known != earlier.files.end() && known->second.stamp == file.stamp && known->second.lines) {
      file.lines = known->second.lines;
    } else if (auto lines = reader.read(top / path, status.size)) {
      file.lines = std::move(lines->fingerprints);
    }
  }
}

// Texts end in a NUL, and numbers in a space. A file's lines follow their count, as they lie in
// memory, and a count of 0 stands for none that are known.
void Look::save(const Path& file) const {
  auto content = fmt::format("{1}{0}{2}{0}{3} {4:d} {5} {6} ", '\0', top.native(), head,
                             to_milliseconds(time), is_of_tree, reflog_bytes, files.size());
  for (const auto& [path, each] : files) {
    const auto lines = each.lines.value_or(Fingerprints{});
    content += fmt::format("{1}{0}{2}{0}{3} ", '\0', path, each.stamp, lines.size());
    if (!lines.empty()) content += bytes_of(lines);
  }
  write_file(file, content);
}

std::optional<Look> Look::load(const Path& file) {
  std::istringstream content{content_if_any(file)};
  const auto text = [&content] {
    std::string value;
    std::getline(content, value, '\0');
    return value;
  };
  Look look{.top = text(), .head = text()};
  std::int64_t milliseconds = 0;
  std::size_t count = 0;
  (content >> milliseconds >> look.is_of_tree >> look.reflog_bytes >> count).ignore();
  look.time = from_milliseconds(milliseconds);
  for (; count > 0 && content; --count) {
    auto& each = look.files[text()];
    each.stamp = text();
    std::size_t lines = 0;
    if (!(content >> lines).ignore() || lines == 0 || lines > limits::bytes_per_look) continue;
    std::string bytes(lines * sizeof(Fingerprint), '\0');
    content.read(bytes.data(), std::ssize(bytes));
    std::memcpy(each.lines.emplace(lines).data(), bytes.data(), bytes.size());
  }
  return content ? std::optional{std::move(look)} : std::nullopt;
}

Changes changes_since(const Look& look, const Environment& environment,
                      const git::Git::Runner& run) {
  const auto git = git_for_looking(look.top, environment, run);
  Changes changes{.now = look.is_of_tree ? Look::at_tree(look.top, environment, run) : Look{}};
  const auto base = base_of_work(look, changes.now);
  auto paths = touched_paths(git, look, changes.now, base);
  if (!look.is_of_tree) paths = git::Checkout{git, look.top}.without_ignored(paths);
  if (paths.size() > limits::files_per_look) return {.is_whole = false};

  auto committed = committed_lines(git, look, base, paths);
  LineReader reader;
  for (const auto& path : paths) {
    const FileStatus status{look.top / path};
    if (status.size > limits::attributed_file_bytes) continue;
    auto after = reader.read(look.top / path, status.size);
    const auto seen = look.files.find(path);
    if (!after || (seen != look.files.end() && !seen->second.lines)) {
      changes.is_whole = false;
      continue;
    }
    std::vector<Fingerprints> earlier;
    if (seen != look.files.end()) earlier.push_back(seen->second.lines.value_or(Fingerprints{}));
    if (committed.contains(path)) earlier.push_back(std::move(committed[path]));
    if (changes.now.files.contains(path))
      changes.now.files[path] = {.stamp = status.stamp, .lines = after->fingerprints};
    changes.files.push_back(compared(
        {.path = path, .changed_at = status.changed_at, .after = *std::move(after)}, earlier));
  }
  for (auto& [path, file] : changes.now.files) {
    if (!file.lines && look.files.contains(path)) file = look.files.at(path);
  }
  return changes;
}

}  // namespace meshledger::workers
