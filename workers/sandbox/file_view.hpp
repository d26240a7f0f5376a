#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "platform/os/file.hpp"

namespace meshledger::workers {

/// The files that a sandbox has, each at the path that it has outside. It starts empty. For any
/// file the rule with the longest path counts, and for one path the last rule. A path that does
/// not exist is passed over.
class FileView {
 public:
  /// Read-only, together with the links that lead to it.
  void show(const Path& path);
  /// A folder that is given so cannot be renamed or removed from inside.
  void allow_writing(const Path& folder);
  /// It looks empty, but for what is shown within it.
  void hide(const Path& path);
  /// The same, and it takes back all that was shown within it so far.
  void withdraw(const Path& path);

  /// For bubblewrap. The folder `temporary` becomes /tmp.
  std::vector<std::string> arguments(const Path& temporary) const;

 private:
  enum class Rule : std::uint8_t { read, write, hidden, link };
  using Rules = std::map<Path, Rule>;

  /// Returns the real path, or an empty one.
  Path note_links_to(const Path& path, int links_left);
  /// Those that change anything, each before all that lie within it.
  Rules effective_rules() const;

  Rules rules_;
};

/// The programs, libraries and settings of the system that any user may read.
void show_system(FileView& view);

/// Hides the sockets that programs listen on now, since a read-only mount does not close them.
void hide_sockets(FileView& view);

}  // namespace meshledger::workers
