#include "platform/os/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/limits.hpp"

namespace meshledger {

void throw_errno(const std::string& attempt) {
  throw std::system_error{errno, std::generic_category(), attempt};
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::open(const Path& path, int flags) {
  const int number = ::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (number < 0) throw_errno("cannot open " + path.string());
  return Descriptor{number};
}

Descriptor Descriptor::copy_of(int number) {
  const int copy = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) throw_errno("cannot use descriptor " + std::to_string(number));
  return Descriptor{copy};
}

void Descriptor::make_nonblocking() const {
  if (fcntl(number_, F_SETFL, O_NONBLOCK) != 0) throw_errno("cannot set up a pipe");
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto written = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (written < 0) throw_errno("cannot write");
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::size_t Descriptor::read_into(std::string& buffer) const {
  const auto count = read_ready(buffer);
  if (!count) throw_errno("cannot read");
  return *count;
}

std::optional<std::size_t> Descriptor::read_ready(std::string& buffer) const {
  std::array<char, 64 * limits::kibibyte> chunk;
  const auto count = TEMP_FAILURE_RETRY(::read(number_, chunk.data(), chunk.size()));
  if (count < 0 && errno == EAGAIN) return std::nullopt;
  if (count < 0) throw_errno("cannot read");
  buffer.append(chunk.data(), static_cast<std::size_t>(count));
  return static_cast<std::size_t>(count);
}

int milliseconds_until(Instant deadline) {
  const auto now = Instant::clock::now();
  const auto left = std::chrono::ceil<Duration>(std::max(deadline, now) - now);
  return static_cast<int>(std::min<Duration::rep>(left.count(), INT_MAX));
}

bool wait_for_input(std::initializer_list<int> descriptors, Instant deadline) {
  std::vector<pollfd> watched;
  for (const int number : descriptors)
    watched.push_back({.fd = number, .events = POLLIN, .revents = 0});
  return poll(watched.data(), watched.size(), milliseconds_until(deadline)) > 0;
}

FileLock::FileLock(Descriptor file, Mode mode) : file_{std::move(file)} {
  if (TEMP_FAILURE_RETRY(flock(file_.number(), mode == Mode::shared ? LOCK_SH : LOCK_EX)) != 0) {
    throw_errno("cannot lock a file");
  }
}

std::optional<FileLock> FileLock::try_to_take(Descriptor file) {
  if (flock(file.number(), LOCK_EX | LOCK_NB) == 0)
    return FileLock{std::move(file), Mode::exclusive};
  if (errno != EWOULDBLOCK) throw_errno("cannot lock a file");
  return std::nullopt;
}

bool FileLock::try_to_make_exclusive() {
  if (flock(file_.number(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw_errno("cannot lock a file");
  return false;
}

std::string read_file(const Path& path, std::size_t most) {
  const auto file = Descriptor::open(path, O_RDONLY | O_NONBLOCK);
  std::string content;
  while (content.size() < most && file.read_into(content) > 0) {
  }
  if (content.size() > most) content.resize(most);
  return content;
}

std::string content_if_any(const Path& file, std::size_t most) {
  return exists(file) ? read_file(file, most) : "";
}

std::string read_whole_file(const Path& path, std::size_t most) {
  const auto file = Descriptor::open(path, O_RDONLY);
  if (is_directory(path)) throw std::invalid_argument{path.string() + " is a folder, not a file"};
  std::string content;
  auto size = is_regular_file(path) ? file_size(path) : 0;
  while (size <= most && file.read_into(content) > 0) size = content.size();
  if (size <= most) return content;
  throw std::length_error{
      fmt::format("{} is too large; the limit is {} bytes", path.string(), most)};
}

void flush(const Path& path) {
  if (fsync(Descriptor::open(path, O_RDONLY).number()) != 0)
    throw_errno("cannot flush " + path.string());
}

std::optional<Time> written_at(const Path& file) {
  std::error_code absent;
  const auto time = last_write_time(file, absent);
  if (absent) return std::nullopt;
  return std::chrono::floor<Duration>(std::chrono::file_clock::to_sys(time));
}

std::vector<Path> entries_of(const Path& folder) {
  std::error_code absent;
  std::vector<Path> entries{std::filesystem::directory_iterator{folder, absent}, {}};
  std::ranges::sort(entries);
  return entries;
}

Replacement::Replacement(const Path& target)
    : target_{weakly_canonical(absolute(target))}, folder_{target_.parent_path()} {}

void Replacement::commit() const {
  flush(path());
  std::filesystem::rename(path(), target_);
  flush(target_.parent_path());
}

bool Replacement::commit_over(std::string_view expected) const {
  const auto is_as_expected = [expected](const Path& file) {
    return content_if_any(file, expected.size() + 1) == expected;
  };
  flush(path());
  if (!is_as_expected(target_)) return false;

  // A swap keeps the displaced file, so one that arrived since that look can be put back.
  const unsigned how = expected.empty() ? RENAME_NOREPLACE : RENAME_EXCHANGE;
  if (renameat2(AT_FDCWD, path().c_str(), AT_FDCWD, target_.c_str(), how) != 0) {
    if (errno == EEXIST || errno == ENOENT) return false;
    if (errno != EINVAL) throw_errno("cannot replace " + target_.string());
    commit();  // NFS cannot swap, so there the look has to do.
    return true;
  }
  if (!is_as_expected(path())) {
    commit();
    return false;
  }
  flush(target_.parent_path());
  return true;
}

void write_file(const Path& path, std::string_view content) {
  Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC).write(content);
}

void replace_file(const Path& path, std::string_view content) {
  const Replacement replacement{path};
  write_file(replacement.path(), content);
  replacement.commit();
}

bool is_within(const Path& path, const Path& folder) {
  std::error_code unreachable;
  const auto way = std::filesystem::relative(path, folder, unreachable);
  return !way.empty() && *way.begin() != "..";
}

void create_private_folder(const Path& path) {
  std::filesystem::create_directories(path.parent_path());
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw_errno("cannot create " + path.string());
  }
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  auto pattern = (parent / "meshledger-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw_errno("cannot write in " + parent.string());
  path_ = std::filesystem::absolute(pattern);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace meshledger
