#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/formats/json/json_fwd.hpp"
#include "platform/os/environment.hpp"
#include "platform/os/file.hpp"

/// The folders of AMS-V1. Below the root, no symbolic link is followed.
namespace meshledger::mail {

struct Mailbox {
  std::string name;
  Path path;
  bool is_open = false;

  /// Each is made if it is missing.
  Path drafts() const { return made_in(path, "tmp"); }
  Path arrivals() const { return made_in(path, "new"); }
  Path kept() const { return made_in(path, "cur"); }
  /// Within that, for letters that are claimed and have yet to be shown. Its reader removes it.
  Path unread() const { return made_in(kept(), ".unread"); }

  /// False if a letter to it would meet a link, a file, or a folder that cannot be written.
  bool is_sound() const;

  /// Null if it has none that can be read.
  Json profile() const;

 private:
  static Path made_in(const Path& folder, const char* part);
};

class Root {
 public:
  explicit Root(Path path) : path_{std::move(path)} {}

  const Path& path() const { return path_; }
  bool is_installed() const;

  /// Returns how what was installed before differs, if it does. That is left as it is.
  std::optional<std::string> install() const;

  /// Keeps our other commands from moving mailboxes or letters. All that follows needs it.
  FileLock lock() const;

  /// Open or closed.
  std::optional<Mailbox> find(const std::string& name) const;
  /// The open ones by name, and then the closed ones.
  std::vector<Mailbox> mailboxes() const;

  /// Keeps of an earlier profile what `profile` does not say.
  Mailbox open(const std::string& name, const JsonObject& profile) const;
  void close(const std::string& name) const;

 private:
  Path place_of(const std::string& name, bool is_open) const;

  Path path_;
};

/// Nothing if no setting names it, and there is no home folder.
std::optional<Path> root_path_in(const Environment& environment);

/// Renames `file` into `folder`, under another name if `name` is taken there. Returns where it is,
/// or nothing if another program has moved it first.
std::optional<Path> move_into(const Path& file, const Path& folder, const Path& name);

/// Up to `most` bytes. Throws unless it is a regular file.
std::string read_plain_file(const Path& file, std::size_t most);

}  // namespace meshledger::mail
