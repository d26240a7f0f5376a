#include "workers/dispatch/process_tree.hpp"

#include <algorithm>
#include <csignal>
#include <functional>
#include <map>
#include <set>
#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/os/process_info.hpp"
#include "schema/limits.hpp"
#include "settings/worker_variables.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/dispatch/landers.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

using ProcessTable = std::map<int, ProcessInfo>;

ProcessTable all_processes() {
  ProcessTable table;
  for (const auto& entry : fs::directory_iterator{"/proc"}) {
    const auto pid = from_decimal<int>(entry.path().filename().native());
    if (auto info = pid ? ProcessInfo::of(*pid) : std::nullopt) table.emplace(info->pid, *info);
  }
  return table;
}

/// `members` with their descendants, but for those that are spared and theirs.
std::set<int> with_descendants(const ProcessTable& table, std::set<int> members,
                               const std::function<bool(int)>& is_spared) {
  std::multimap<int, int> children;
  for (const auto& [pid, info] : table) children.emplace(info.parent, pid);
  for (std::vector unvisited(members.begin(), members.end()); !unvisited.empty();) {
    const auto [first, last] = children.equal_range(unvisited.back());
    unvisited.pop_back();
    for (auto child = first; child != last; ++child) {
      if (!is_spared(child->second) && members.insert(child->second).second)
        unvisited.push_back(child->second);
    }
  }
  return members;
}

/// A supervisor holds its attempt's lock as descriptor 3, and a lander or a notifier its queue's.
Path lock_held_by(int pid) {
  std::error_code absent;
  return fs::read_symlink(fmt::format("/proc/{}/fd/3", pid), absent);
}

std::optional<AttemptId> attempt_locked_by(const Path& lock, const Path& ledger) {
  AttemptId attempt{lock.parent_path().filename().string()};
  std::error_code absent;
  if (!fs::equivalent(lock, AttemptFolder{ledger, attempt}.lock(), absent)) return std::nullopt;
  return attempt;
}

bool is_supervisor_or_lander(int pid, const Path& ledger) {
  const auto lock = lock_held_by(pid);
  std::error_code absent;
  return attempt_locked_by(lock, ledger) ||
         fs::equivalent(lock.parent_path(), queue_locks_in(ledger), absent);
}

bool has_attempt_marker(int pid, const Path& attempt_folder) {
  const Path mark = Environment::from_block(read_about_process(pid, "environ"))
                        .find(variables::attempt)
                        .value_or("");
  std::error_code gone;
  return mark.filename() == attempt_folder.filename() && fs::equivalent(mark, attempt_folder, gone);
}

bool send_to_others(std::set<int> pids, int signal) {
  pids.erase(getpid());
  for (const int pid : pids) kill(pid, signal);
  return !pids.empty();
}

/// Repeats until nobody is left, since a process can fork between the look and the signal.
void kill_all(const std::function<bool()>& kill_once) {
  const auto deadline = Instant::clock::now() + limits::kill_timeout;
  while (kill_once() && Instant::clock::now() < deadline) std::this_thread::sleep_for(Duration{2});
}

}  // namespace

ProcessTree::ProcessTree(const Invocation& root, Path ledger) : ledger_{std::move(ledger)} {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) throw_errno("cannot adopt a worker's orphans");
  root_ = start_child(root);
}

ProcessTree::~ProcessTree() {
  kill_all([this] { return signal(SIGKILL); });
}

std::optional<int> ProcessTree::exit_status() {
  reap();
  return exit_status_;
}

bool ProcessTree::signal(int number) {
  const auto is_spared = [this](int pid) { return is_supervisor_or_lander(pid, ledger_); };
  return reap() && send_to_others(with_descendants(all_processes(), {getpid()}, is_spared), number);
}

bool ProcessTree::reap() {
  while (true) {
    int status = 0;
    const int pid = waitpid(-1, &status, WNOHANG);
    if (pid <= 0) return pid == 0;
    if (pid == root_ && !exit_status_) exit_status_ = status;
  }
}

std::optional<AttemptId> enclosing_attempt(const Path& ledger) {
  for (auto process = ProcessInfo::of(getppid()); process;
       process = ProcessInfo::of(process->parent)) {
    if (is_supervisor_or_lander(process->pid, ledger))
      return attempt_locked_by(lock_held_by(process->pid), ledger);
  }
  return std::nullopt;
}

void kill_descendants(int ancestor) {
  kill_all([ancestor] {
    const auto table = all_processes();
    auto members = with_descendants(table, {ancestor}, [](int /*pid*/) { return false; });
    members.erase(ancestor);
    // What looks like a zombie may have threads that still run.
    send_to_others(members, SIGKILL);
    return std::ranges::any_of(members, [&](int pid) { return !table.at(pid).is_zombie; });
  });
}

void kill_orphans(const Path& attempt_folder, std::optional<int> worker) {
  kill_all([&] {
    const auto table = all_processes();
    std::set<int> members;
    std::set<int> sessions;
    for (const auto& [pid, info] : table) {
      if (pid == getpid() || !has_attempt_marker(pid, attempt_folder)) continue;
      members.insert(pid);
      // A worker can pass its environment to a program of the user's, such as an editor, whose
      // session is not ours to end.
      if (info.session == pid || info.session == worker) sessions.insert(info.session);
    }
    for (const auto& [pid, info] : table) {
      if (sessions.contains(info.session)) members.insert(pid);
    }
    return send_to_others(with_descendants(table, members, [](int /*pid*/) { return false; }),
                          SIGKILL);
  });
}

}  // namespace meshledger::workers
