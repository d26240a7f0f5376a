#include "workers/dispatch/run_folder.hpp"

#include <algorithm>
#include <set>

#include "mesh/runs/graph.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

Path all_in(const Path& ledger) { return ledger / "runs"; }

/// A replica's writer lets go of the write lock if the stream is slow, and so may have a file here
/// for a task that the log has yet to show.
bool may_await_commit(const eventlog::Log& log, const Path& folder) {
  const auto& binding = log.binding();
  if (!binding) return false;
  const auto lately = fs::file_time_type::clock::now() - binding->timeout;
  std::error_code absent;
  return fs::last_write_time(folder, absent) > lately ||
         std::ranges::any_of(fs::directory_iterator{folder, absent}, [&](const auto& file) {
           return file.last_write_time(absent) > lately;
         });
}

/// A run that the log lacks is from a call that failed to commit, or that is about to.
std::vector<Path> spent_folders(const eventlog::Log& log, const mesh::Present& present) {
  std::vector<Path> spent;
  std::error_code absent;
  for (const auto& folder : fs::directory_iterator{all_in(log.folder()), absent}) {
    if (may_await_commit(log, folder)) continue;
    const auto run = mesh::Run::load(present, RunId{folder.path().filename().string()});
    if (run && !present.all(mesh::keys::open_delegations(run->id())).empty()) continue;
    if (!run || mesh::headcount_of(present, run->graph).ended == mesh::size_of(present, run->graph))
      spent.push_back(folder);
  }
  return spent;
}

}  // namespace

Path environment_file_of(const Path& ledger, const TaskAdded& task) {
  return all_in(ledger) / Path{task.run.str()}.filename() /
         Path{task.key ? task.graph.str() : task.task.str()}.filename();
}

Path lock_file_of(const Path& ledger, const DelegationMoved& delegation) {
  return all_in(ledger) / Path{delegation.run.str()}.filename() /
         Path{fmt::format("{}.{}.log", delegation.task, delegation.attempt)}.filename();
}

void keep_environment(const Path& file, const Environment& asker) {
  create_private_folder(file.parent_path());
  write_file(file, asker.block());
}

void renew_environments(const Path& ledger, const mesh::History& history,
                        std::span<const Body> retry, const Environment& asker) {
  std::set<Path> files;
  for (const auto& move : retry) {
    const auto task = history.known(mesh::keys::task(std::get<TaskMoved>(move).task));
    if (needs_environment(task)) files.insert(environment_file_of(ledger, task));
  }
  for (const auto& file : files) keep_environment(file, asker);
}

bool keeps_environments(const Path& ledger) {
  std::error_code absent;
  return fs::directory_iterator{all_in(ledger), absent} != fs::directory_iterator{};
}

void forget_environments(eventlog::Log& log) {
  if (spent_folders(log, mesh::Present{log.read()}).empty()) return;
  log.refresh();
  if (log.staleness()) return;
  // Under the lock nobody is between writing a file and committing its task.
  const auto batch = log.write();
  for (const auto& folder : spent_folders(log, mesh::Present{batch})) fs::remove_all(folder);
}

}  // namespace meshledger::workers
