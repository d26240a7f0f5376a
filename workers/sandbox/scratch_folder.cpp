#include "workers/sandbox/scratch_folder.hpp"

#include <atomic>
#include <future>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

/// Tells such a folder from our other temporary ones. It is made once the folder is locked.
constexpr std::string_view scratch_mark = "scratch-of-tests";

Path temporary_root_of(const Environment& environment) {
  std::error_code absent;
  const auto named = fs::canonical(environment.find("TMPDIR").value_or("/tmp"), absent);
  return absent ? "/tmp" : named;
}

void make_removable(const Path& folder) {
  std::error_code ignored;
  fs::permissions(folder, fs::perms::owner_all, ignored);
  for (fs::directory_iterator entry{folder, ignored}; entry != fs::directory_iterator{};
       entry.increment(ignored)) {
    if (!entry->is_symlink(ignored) && entry->is_directory(ignored)) make_removable(entry->path());
  }
}

/// Adds what lies `depth` levels below `folder`, or higher if it is no folder. It follows no link.
void list_branches(const Path& folder, int depth, std::vector<Path>& branches) {
  std::error_code ignored;
  for (fs::directory_iterator entry{folder, ignored}; entry != fs::directory_iterator{};
       entry.increment(ignored)) {
    if (depth > 1 && !entry->is_symlink(ignored) && entry->is_directory(ignored)) {
      list_branches(entry->path(), depth - 1, branches);
    } else {
      branches.push_back(entry->path());
    }
  }
}

/// Removing a checkout takes a good part of a short run, and two threads nearly halve that.
void remove_most_of(const Path& folder) {
  std::vector<Path> branches;
  list_branches(folder, 2, branches);
  std::atomic<std::size_t> next = 0;
  const auto remove_some = [&] {
    std::error_code ignored;
    for (auto taken = next++; taken < branches.size(); taken = next++)
      fs::remove_all(branches[taken], ignored);
  };
  const auto helper = std::async(remove_some);
  remove_some();
  helper.wait();
}

void remove_by_force(const Path& folder) {
  std::error_code failure;
  fs::remove_all(folder, failure);
  if (!failure) return;
  make_removable(folder);
  fs::remove_all(folder, failure);
}

void remove_if_abandoned(const Path& folder) {
  Descriptor handle{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  struct stat status{};
  std::error_code unreachable;
  if (fstat(handle.number(), &status) != 0 || status.st_uid != geteuid() ||
      !fs::exists(folder / scratch_mark, unreachable))
    return;
  if (const auto lock = FileLock::try_to_take(std::move(handle))) remove_by_force(folder);
}

}  // namespace

ScratchFolder::ScratchFolder(const Environment& environment)
    : outer_{temporary_root_of(environment)},
      lock_{Descriptor::open(outer_.path(), O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive} {
  write_file(outer_.path() / scratch_mark, "");
  fs::create_directory(path());
}

ScratchFolder::~ScratchFolder() {
  remove_most_of(path());
  remove_by_force(outer_.path());
}

void ScratchFolder::remove_abandoned(const Environment& environment) {
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator{temporary_root_of(environment), unreadable}) {
    if (entry.path().filename().native().starts_with("meshledger-")) remove_if_abandoned(entry);
  }
}

}  // namespace meshledger::workers
