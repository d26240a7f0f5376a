#include "cli/setup/init/installation.hpp"

#include <algorithm>

#include "cli/setup/init/git_hooks.hpp"
#include "platform/formats/shell_words.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli::init {
namespace {

namespace fs = std::filesystem;
using Action = Summary::Action;

hosts::Content content_at(const Path& file) {
  if (!exists(file)) return std::nullopt;
  return read_whole_file(file, limits::host_file_bytes);
}

/// A file that exists keeps its permissions.
void put(const Path& file, const std::string& content, bool is_executable) {
  using enum fs::perms;
  const auto usual = owner_read | owner_write | group_read | others_read |
                     (is_executable ? owner_exec | group_exec | others_exec : none);
  fs::create_directories(file.parent_path());
  const Replacement replacement{file};
  write_file(replacement.path(), content);
  fs::permissions(replacement.path(), exists(file) ? status(file).permissions() : usual);
  replacement.commit();
}

std::optional<Path> first_missing_folder(const Path& file) {
  std::optional<Path> missing;
  for (auto folder = file.parent_path(); !exists(folder); folder = folder.parent_path())
    missing = folder;
  return missing;
}

void remove_if_empty(Path path, const Path& topmost) {
  for (std::error_code in_use; is_within(path, topmost) && fs::remove(path, in_use);)
    path = path.parent_path();
}

/// Throws if the file could be made only in place of something else.
void require_room_for(const Path& file) {
  auto nearest = file;
  while (!exists(symlink_status(nearest))) nearest = nearest.parent_path();
  const auto name = nearest.filename().string();
  if (!exists(nearest)) throw std::invalid_argument{name + " is a link that leads nowhere"};
  if (nearest != file && !is_directory(nearest))
    throw std::invalid_argument{name + " is not a folder"};
}

}  // namespace

Obstacle::Obstacle(const Path& file, std::string_view reason, std::string wanted)
    : std::runtime_error{fmt::format("{} cannot be updated: {}", file.string(), reason)},
      configuration{std::move(wanted)} {}

Installation::Installation(const Checkout& checkout, Summary& summary)
    : checkout_{checkout}, summary_{summary} {
  if (const auto& git_folder = checkout.git_folder()) changes_ = read_record(*git_folder);
}

void Installation::add(const Part& part) {
  std::vector<Change> changes;
  changes.reserve(part.edits.size());
  for (const auto& edit : part.edits) changes.push_back(change_by(part, edit));
  for (const auto& change : changes) {
    if (change.before == change.after) {
      summary_.add(change.file, Action::unchanged);
      continue;
    }
    // The record comes first, so that it lacks nothing after a crash.
    record(change);
    if (change.displaced_to) displace_hook(change.file, *change.displaced_to);
    put(change.file, change.after, part.is_hook);
    summary_.add(change.file, Action::wrote);
  }
}

void Installation::remove(const std::optional<std::string>& part) {
  // Newest first, so that a file which several parts edited goes back through each of its states.
  for (auto next = changes_.size(); next-- > 0;) {
    if (part && changes_[next].part != part) continue;
    take_out(changes_[next]);
    changes_.erase(changes_.begin() + static_cast<std::ptrdiff_t>(next));
    save();
  }
}

Change Installation::change_by(const Part& part, const hosts::Edit& edit) const {
  const auto file = checkout_.top() / edit.file;
  try {
    if (!part.displaces_to) require_room_for(file);
    const auto before = part.displaces_to ? std::nullopt : content_at(file);
    return {.part = part.name,
            .file = file,
            .addition = edit.addition,
            .before = before,
            .after = edit.apply(before.value_or("")),
            .new_folder = first_missing_folder(file),
            .displaced_to = part.displaces_to};
  } catch (const std::exception& reason) {
    throw Obstacle{checkout_.name_of(file), reason.what(), edit.apply("")};
  }
}

/// A part's second edit of a file replaces its first, so that one undoing takes out both.
void Installation::record(Change change) {
  const auto earlier = std::ranges::find_if(changes_, [&change](const Change& each) {
    return each.part == change.part && each.file == change.file;
  });
  if (earlier == changes_.end()) {
    changes_.push_back(std::move(change));
  } else {
    earlier->before =
        hosts::undo(earlier->addition, earlier->before, earlier->after, change.before).content;
    earlier->after = change.after;
    if (change.new_folder) earlier->new_folder = change.new_folder;
    if (change.displaced_to) earlier->displaced_to = change.displaced_to;
  }
  save();
}

void Installation::take_out(const Change& change) {
  const auto file = users_own_hook(change.file);
  const auto name = checkout_.name_of(file);
  if (change.addition == hosts::Addition::file && checkout_.is_tracked(file)) {
    summary_.add(file, Action::kept);
    summary_.note(fmt::format("Git tracks {}, so others may rely on it. To remove it:\n  {}", name,
                              for_shell({"git", "rm", name})));
    return;
  }
  const auto now = content_at(file);
  const auto [content, is_complete] =
      hosts::undo(change.addition, change.before, change.after, now);
  if (content && content != now) put(file, *content, false);
  if (!content && now) fs::remove(weakly_canonical(file));
  if (change.displaced_to && !content) return_hook(*change.displaced_to, file);
  if (change.new_folder) remove_if_empty(file.parent_path(), *change.new_folder);

  if (content != now) summary_.add(file, exists(file) ? Action::restored : Action::removed);
  if (change.displaced_to && content) {
    summary_.note(
        fmt::format("{} has changed since init wrote it, so your earlier hook stays in {}.", name,
                    checkout_.name_of(*change.displaced_to)));
  }
  if (is_complete) return;
  summary_.add(file, Action::kept);
  summary_.note(fmt::format(
      "What init wrote in {} has been edited since, so it stays. Remove it by hand.", name));
}

void Installation::save() const {
  if (const auto& git_folder = checkout_.git_folder()) write_record(*git_folder, changes_);
}

}  // namespace meshledger::cli::init
