#include "runtime/run_folder.hpp"

#include "mesh/runs/graph.hpp"

namespace meshledger::runtime {
namespace {

namespace fs = std::filesystem;

Path all_in(const Path& ledger) { return ledger / "runs"; }

/// A run that the log lacks is from a call that failed to commit, or that is about to.
std::vector<Path> spent_folders(const Path& ledger, const mesh::History& history) {
  std::vector<Path> spent;
  std::error_code absent;
  for (const auto& folder : fs::directory_iterator{all_in(ledger), absent}) {
    const auto run = mesh::Run::load(history, RunId{folder.path().filename().string()});
    if (run && !history.all(mesh::keys::open_delegations(run->id())).empty()) continue;
    if (!run || mesh::headcount_of(history, run->graph).ended == mesh::size_of(history, run->graph))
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

void forget_environments(eventlog::Log& log) {
  if (spent_folders(log.folder(), mesh::History{log.read()}).empty()) return;
  // Under the lock nobody is between writing a file and committing its task.
  const auto batch = log.write();
  for (const auto& folder : spent_folders(log.folder(), mesh::History{batch}))
    fs::remove_all(folder);
}

}  // namespace meshledger::runtime
