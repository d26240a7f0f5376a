#include "workers/sandbox/file_view.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <set>

#include <sys/param.h>
#include <unistd.h>

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

/// Both are real paths.
bool begins_with(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// The sandbox has its own of these.
bool is_reserved(const Path& path) {
  return !path.has_relative_path() || path == "/tmp" || begins_with(path, "/proc") ||
         begins_with(path, "/dev");
}

Path real_path_of(const Path& path) {
  std::error_code absent;
  return fs::canonical(path, absent);
}

/// Root needs no capability to read the files that it owns, such as /etc/shadow.
void hide_private_files(FileView& view, const Path& folder) {
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator{folder, unreadable}) {
    if (entry.is_symlink(unreadable)) continue;
    const auto status = entry.status(unreadable);
    if ((status.permissions() & fs::perms::others_read) == fs::perms::none) {
      view.hide(entry.path());
    } else if (is_directory(status)) {
      hide_private_files(view, entry.path());
    }
  }
}

}  // namespace

void FileView::show(const Path& path) {
  std::error_code absent;
  const auto status = fs::status(path, absent);
  if (!path.is_absolute() || !(is_directory(status) || is_regular_file(status))) return;
  const auto real = note_links_to(path, MAXSYMLINKS);
  if (!is_reserved(real)) rules_[real] = Rule::read;
}

void FileView::allow_writing(const Path& folder) {
  if (const auto real = note_links_to(absolute(folder), MAXSYMLINKS); real.has_relative_path())
    rules_[real] = Rule::write;
}

void FileView::hide(const Path& path) {
  if (const auto real = real_path_of(path); !is_reserved(real)) rules_[real] = Rule::hidden;
}

void FileView::withdraw(const Path& path) {
  const auto real = real_path_of(path);
  if (is_reserved(real)) return;
  std::erase_if(rules_, [&](const auto& rule) { return begins_with(rule.first, real); });
  rules_[real] = Rule::hidden;
}

Path FileView::note_links_to(const Path& path, int links_left) {
  Path real;
  for (const auto& name : path) {
    if (name.empty() || name == ".") continue;
    real = name == ".." ? real.parent_path() : real / name;
    std::error_code is_no_link;
    const auto target = fs::read_symlink(real, is_no_link);
    if (is_no_link) continue;
    if (links_left == 0) return {};
    if (!is_reserved(real)) rules_[real] = Rule::link;
    real = note_links_to(real.parent_path() / target, links_left - 1);
    if (real.empty()) break;
  }
  return real;
}

FileView::Rules FileView::effective_rules() const {
  Rules effective;
  const auto rule_around = [&](Path path) -> std::optional<Rule> {
    while (path.has_relative_path()) {
      path = path.parent_path();
      if (const auto rule = effective.find(path); rule != effective.end()) return rule->second;
    }
    return std::nullopt;
  };
  const auto changes_anything = [&](const Path& path, Rule rule) {
    const auto outer = rule_around(path);
    const bool is_there = outer == Rule::read || outer == Rule::write;
    if (rule == Rule::link) return !is_there;
    if (rule == Rule::read) return outer != Rule::read;
    // In /tmp a folder that only leads to others would be writable.
    const bool is_in_temporary = !outer && begins_with(path, "/tmp") && fs::is_directory(path);
    return rule == Rule::write || is_there || is_in_temporary;
  };
  for (const auto& [path, rule] : rules_) {
    if (changes_anything(path, rule)) effective.emplace(path, rule);
  }
  return effective;
}

std::vector<std::string> FileView::arguments(const Path& temporary) const {
  std::vector<std::string> words;
  const auto add = [&](std::initializer_list<std::string> more) {
    words.insert(words.end(), more);
  };
  add({"--proc", "/proc", "--dev", "/dev", "--bind", temporary, "/tmp"});
  // Root could otherwise change the kernel's settings.
  add({"--ro-bind", "/proc/sys", "/proc/sys"});
  std::vector<Path> frames{"/"};
  for (const auto& [path, rule] : effective_rules()) {
    if (rule == Rule::link) {
      add({"--symlink", fs::read_symlink(path), path});
    } else if (rule != Rule::hidden) {
      add({rule == Rule::write ? "--bind" : "--ro-bind", path, path});
    } else if (fs::is_directory(path)) {
      add({"--tmpfs", path});
      frames.push_back(path);
    } else if (fs::exists(path)) {
      add({"--ro-bind", "/dev/null", path});
    }
  }
  // These had to be writable while the places of the other mounts were made in them.
  for (const auto& frame : frames) add({"--remount-ro", frame});
  return words;
}

void show_system(FileView& view) {
  // The resolver's file is often a link into /run.
  for (const auto* path :
       {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/etc/resolv.conf",
        "/nix/store", "/gnu/store", "/sys/devices/system", "/var/lib/ca-certificates"})
    view.show(path);
  if (geteuid() == 0) hide_private_files(view, "/etc");
}

void hide_sockets(FileView& view) {
  std::set<std::string> paths;
  std::ifstream table{"/proc/net/unix"};
  for (std::string line; std::getline(table, line);) {
    if (const auto start = line.find(" /"); start != std::string::npos)
      paths.insert(line.substr(start + 1));
  }
  for (const auto& path : paths) {
    std::error_code absent;
    if (fs::is_socket(path, absent)) view.hide(path);
  }
}

}  // namespace meshledger::workers
