#include "bridges/mail/folders.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

#include "bridges/mail/letter.hpp"
#include "platform/formats/json/writer.hpp"
#include "schema/limits.hpp"
#include "settings/settings.hpp"

namespace meshledger::mail {
namespace {

namespace fs = std::filesystem;

bool is_folder(const Path& path) { return fs::is_directory(fs::symlink_status(path)); }

bool is_writable(const Path& folder) { return access(folder.c_str(), W_OK | X_OK) == 0; }

Path made(const Path& folder) {
  create_private_folder(folder);
  if (is_folder(folder)) return folder;
  throw std::runtime_error{folder.string() + " must be a folder, and not a link or a file"};
}

Json json_in(const Path& file) {
  if (!fs::is_regular_file(fs::symlink_status(file))) return nullptr;
  auto json = parse_json(read_file(file, limits::note_bytes));
  return json && json->is_object() ? std::move(*json) : Json();
}

void write_json(const Path& file, const Json& json) {
  const TemporaryFolder draft{file.parent_path()};
  write_file(draft.path() / "new", to_indented_text(json));
  flush(draft.path() / "new");
  fs::rename(draft.path() / "new", file);
}

JsonObject versions() {
  return object_of({{"skill_version", skill_version}, {"protocol_version", protocol_version}});
}

/// Another program may have made a second folder of one name, and then no letter of either is lost.
void move_folder(const Path& from, const Path& to) {
  if (!is_folder(from)) return;
  if (!fs::exists(fs::symlink_status(to))) {
    fs::rename(from, to);
    return;
  }
  for (const auto& entry : entries_of(from)) {
    if (is_folder(entry)) {
      move_folder(entry, made(to) / entry.filename());
    } else {
      move_into(entry, made(to), entry.filename());
    }
  }
  fs::remove(from);
}

}  // namespace

Path Mailbox::made_in(const Path& folder, const char* part) { return made(folder / part); }

bool Mailbox::is_sound() const {
  return std::ranges::all_of(std::array{path / "tmp", path / "new"}, [](const Path& part) {
    std::error_code unreachable;
    const auto type = fs::symlink_status(part, unreachable).type();
    if (type == fs::file_type::not_found) return is_writable(part.parent_path());
    return type == fs::file_type::directory && is_writable(part);
  });
}

Json Mailbox::profile() const { return json_in(path / "profile.json"); }

bool Root::is_installed() const { return fs::is_directory(path_); }

std::optional<std::string> Root::install() const {
  create_private_folder(path_);
  fs::permissions(path_, fs::perms::owner_all);
  const auto held = lock();
  made(path_ / "agents");
  made(path_ / "persistence");
  const auto file = path_ / "version.json";
  if (!fs::exists(fs::symlink_status(file))) write_json(file, versions());
  const auto found = json_in(file);
  const auto agrees = [&](const auto& own) {
    return is_same_json(member_of(found, own.first), own.second);
  };
  if (std::ranges::all_of(versions(), agrees)) return std::nullopt;
  return fmt::format("{} says {:.200}; meshledger uses {}", file.string(), to_text(found),
                     to_text(versions()));
}

FileLock Root::lock() const {
  return {Descriptor::open(path_, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

std::optional<Mailbox> Root::find(const std::string& name) const {
  if (!is_name(name)) return std::nullopt;
  for (const bool is_open : {true, false}) {
    if (auto path = place_of(name, is_open); is_folder(path))
      return Mailbox{.name = name, .path = std::move(path), .is_open = is_open};
  }
  return std::nullopt;
}

std::vector<Mailbox> Root::mailboxes() const {
  std::vector<Mailbox> all;
  for (const auto* shelf : {"agents", "persistence"}) {
    for (const auto& entry : entries_of(made(path_ / shelf))) {
      if (auto mailbox = find(entry.filename().string()); mailbox && mailbox->path == entry)
        all.push_back(*std::move(mailbox));
    }
  }
  return all;
}

Mailbox Root::open(const std::string& name, const JsonObject& profile) const {
  const auto was = find(name);
  move_folder(place_of(name, false), place_of(name, true));
  Mailbox mailbox{.name = name, .path = made(place_of(name, true)), .is_open = true};
  for (const auto folder : {&Mailbox::drafts, &Mailbox::arrivals, &Mailbox::kept})
    (mailbox.*folder)();

  auto whole = profile;
  if (const auto earlier = mailbox.profile(); earlier.is_object()) {
    if (was && was->is_open) whole.erase("started_at");
    add_missing_members(whole, as_object(earlier));
  }
  write_json(mailbox.path / "profile.json", whole);
  write_json(mailbox.path / "version.json", versions());
  return mailbox;
}

void Root::close(const std::string& name) const {
  move_folder(place_of(name, true), place_of(name, false));
}

Path Root::place_of(const std::string& name, bool is_open) const {
  return made(path_ / (is_open ? "agents" : "persistence")) / name;
}

std::optional<Path> root_path_in(const Environment& environment) {
  if (auto named = settings::mail_root.find(environment)) return named;
  if (const auto home = environment.find("HOME")) return Path{*home} / ".agent-message";
  return std::nullopt;
}

std::optional<Path> move_into(const Path& file, const Path& folder, const Path& name) {
  auto place = folder / name;
  while (renameat2(AT_FDCWD, file.c_str(), AT_FDCWD, place.c_str(), RENAME_NOREPLACE) != 0) {
    if (errno == ENOENT && !fs::exists(fs::symlink_status(file))) return std::nullopt;
    if (errno != EEXIST) throw_errno("cannot move " + file.string());
    place = folder / fmt::format("{}.{:.8}.md", name.stem().string().substr(0, limits::id_bytes),
                                 Digest::random().hex());
  }
  return place;
}

std::string read_plain_file(const Path& file, std::size_t most) {
  if (!fs::is_regular_file(fs::symlink_status(file)))
    throw std::runtime_error{"it is a link, a folder or a device"};
  return read_file(file, most);
}

}  // namespace meshledger::mail
