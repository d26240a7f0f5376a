#include "workers/sessions/host_process.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/git/checkout.hpp"
#include "platform/os/process_info.hpp"

namespace meshledger::workers {
namespace {

Path host_lists_in(const Path& ledger) { return SessionFolder::all_in(ledger) / "hosts"; }

/// A container that shares the ledger has other processes under the same pids.
std::string pid_namespace_suffix() {
  struct stat status{};
  stat("/proc/self/ns/pid", &status);
  return fmt::format("-{}", status.st_ino);
}

std::string id_of_process(const ProcessInfo& process) {
  return fmt::format("{}-{}{}", process.pid, process.started_at, pid_namespace_suffix());
}

bool is_shell(const ProcessInfo& process) {
  constexpr std::array shells{"sh", "ash", "bash", "dash", "fish", "ksh", "zsh"};
  return std::ranges::count(shells, process.name) > 0;
}

}  // namespace

HostProcess HostProcess::of_this_process(const Path& ledger) {
  auto process = ProcessInfo::of(getppid());
  while (process && is_shell(*process)) process = ProcessInfo::of(process->parent);
  // Where the parent is out of sight, this process stands for a host that no other shares.
  const auto host = process.value_or(ProcessInfo{.pid = getpid()});
  return HostProcess{host_lists_in(ledger) / id_of_process(host)};
}

HostProcess HostProcess::of(const Path& ledger, const SessionFolder& session) {
  return HostProcess{host_lists_in(ledger) / content_if_any(session.host())};
}

std::vector<HostProcess> HostProcess::dead_in(const Path& ledger) {
  std::vector<HostProcess> dead;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator{host_lists_in(ledger), absent}) {
    const HostProcess host{entry.path()};
    if (host.id().ends_with(pid_namespace_suffix()) && !host.is_alive()) dead.push_back(host);
  }
  return dead;
}

int HostProcess::pid() const {
  return from_decimal<int>(id().substr(0, id().find('-'))).value_or(0);
}

bool HostProcess::is_alive() const {
  const auto process = ProcessInfo::of(pid());
  return process && !process->is_zombie && id_of_process(*process) == id();
}

std::vector<SessionId> HostProcess::sessions() const {
  const auto lines = git::lines_in(content_if_any(list_));
  return {lines.begin(), lines.end()};
}

void HostProcess::note_active(const SessionId& session) const {
  if (const auto known = sessions(); !known.empty() && known.back() == session) return;
  change_list([&session](std::vector<SessionId>& list) {
    std::erase(list, session);
    list.push_back(session);
  });
}

void HostProcess::forget(const SessionId& session) const {
  change_list([&session](std::vector<SessionId>& list) { std::erase(list, session); });
}

void HostProcess::change_list(const std::function<void(std::vector<SessionId>&)>& change) const {
  const auto folder = list_.parent_path();
  create_private_folder(folder);
  const FileLock one_writer{Descriptor::open(folder, O_RDONLY | O_DIRECTORY),
                            FileLock::Mode::exclusive};
  auto list = sessions();
  change(list);
  // A reader takes no lock, so it must find the list whole. It need not outlast a power cut.
  const auto draft = folder / "draft";
  write_file(draft, fmt::format("{}", fmt::join(list, "\n")));
  std::filesystem::rename(draft, list_);
}

}  // namespace meshledger::workers
