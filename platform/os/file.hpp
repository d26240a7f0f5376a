#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/formats/time.hpp"

namespace meshledger {

using Path = std::filesystem::path;

/// Throws a std::system_error for `errno`, saying what was being tried.
[[noreturn]] void throw_errno(const std::string& attempt);

/// An open file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  /// `flags` are those of open(2). The descriptor closes on exec, and a new file has mode 600.
  static Descriptor open(const Path& path, int flags);
  /// Another descriptor for what `number` refers to, such as standard input.
  static Descriptor copy_of(int number);

  int number() const { return number_; }
  /// Every copy of the descriptor stops blocking too.
  void make_nonblocking() const;
  void write(std::string_view bytes) const;
  /// Appends what one read(2) returns, which is nothing at the end of the input.
  std::size_t read_into(std::string& buffer) const;
  /// The same for a descriptor that does not block. Nothing if it has no input yet.
  std::optional<std::size_t> read_ready(std::string& buffer) const;

 private:
  int number_ = -1;
};

/// A timeout for poll(2) that lasts until `deadline`.
int milliseconds_until(Instant deadline);

/// Waits until one of `descriptors` can be read, or the deadline. Negative ones are passed over.
/// Returns whether one can.
bool wait_for_input(std::initializer_list<int> descriptors, Instant deadline);

/// An flock(2) lock. It lasts until every copy of its descriptor is closed, so it can be handed
/// to another process, and it ends when its holders die.
class FileLock {
 public:
  enum class Mode : std::uint8_t { shared, exclusive };

  /// Waits for the lock.
  FileLock(Descriptor file, Mode mode);

  /// An exclusive lock, unless anyone has one.
  static std::optional<FileLock> try_to_take(Descriptor file);

  /// False if another has a lock too. Then this one may be lost.
  bool try_to_make_exclusive();

  const Descriptor& descriptor() const { return file_; }

 private:
  Descriptor file_;
};

/// A new folder that is deleted with its owner.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Up to `most` bytes from the start of a file.
std::string read_file(const Path& path, std::size_t most);
/// The same, but empty if there is no such file.
std::string content_if_any(const Path& file, std::size_t most = SIZE_MAX);

/// The whole of a file that a person named, which may be a pipe. Throws past `most` bytes.
std::string read_whole_file(const Path& path, std::size_t most);

/// When the file was last written. Nothing if there is no such file.
std::optional<Time> written_at(const Path& file);

/// What is in a folder, in order. Empty if there is no such folder.
std::vector<Path> entries_of(const Path& folder);

/// Replaces the file's content. A new file has mode 600.
void write_file(const Path& path, std::string_view content);

/// Makes a file's content, or a folder's entries, survive a power cut.
void flush(const Path& path);

/// A new content for a file, with mode 600. Until it is committed the old one stays, whole.
class Replacement {
 public:
  explicit Replacement(const Path& target);

  /// Where the content goes meanwhile.
  Path path() const { return folder_.path() / "new"; }
  /// Returns once the disk has it.
  void commit() const;
  /// The same, but only if the target still holds `expected`, or is absent and that is empty. If
  /// not, returns false and loses nothing of the target, though its other writer took no lock.
  [[nodiscard]] bool commit_over(std::string_view expected) const;

 private:
  Path target_;
  TemporaryFolder folder_;
};

/// Gives the file that content through a Replacement.
void replace_file(const Path& path, std::string_view content);

/// Whether `path` is `folder` or lies in it, once links are followed.
bool is_within(const Path& path, const Path& folder);

/// Makes the folder with mode 700, and its parents as usual, unless it is there.
void create_private_folder(const Path& path);

}  // namespace meshledger
