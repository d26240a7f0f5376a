#include "runtime/cleaning.hpp"

#include <algorithm>
#include <set>

#include "mesh/attempts/schedule.hpp"
#include "runtime/attempt_folder.hpp"
#include "runtime/git/repository.hpp"
#include "runtime/git/worktree.hpp"

namespace meshledger::runtime {
namespace {

namespace fs = std::filesystem;

std::set<Path> folders_in(const Path& parent) {
  std::error_code absent;
  return {fs::directory_iterator{parent, absent}, {}};
}

/// What the log says of the agent that a worktree is named after.
struct Tenant {
  AgentSpawned agent;
  /// It, or an agent that it started there, is queued or running.
  bool is_at_work = false;
  /// Its artifacts, or everything if it did not get as far as to name them all.
  std::vector<Path> valued{};
};

std::optional<Tenant> tenant_of(const mesh::History& history, const Path& worktree) {
  const AgentId id{worktree.filename().string()};
  const auto agent = history.last(mesh::keys::agent(id));
  const auto last = history.last(mesh::keys::tries(id));
  if (!agent || !last) return std::nullopt;

  Tenant tenant{.agent = *agent,
                .is_at_work = std::ranges::any_of(
                    mesh::live_attempts(history), [&](const AttemptQueued& live) {
                      return live.agent == id || is_within(live.directory, worktree);
                    })};
  const auto ending = history.last(mesh::keys::ending(last->attempt));
  if (!ending || ending->status != AgentStatus::complete) {
    tenant.valued = {worktree};
    return tenant;
  }
  const auto directory =
      worktree / fs::relative(last->directory, top_of(last->directory).value_or(last->directory));
  for (const auto& artifact : ending->artifacts) tenant.valued.push_back(directory / artifact.path);
  return tenant;
}

/// Returns why it stays, if it does.
std::optional<std::string> clean_worktree(const eventlog::Log& log, const Path& path,
                                          const Environment& environment, bool is_rehearsal) {
  const auto tenant = tenant_of(mesh::History{log.read()}, path);
  if (!tenant) return "it is no agent's";
  if (tenant->is_at_work) return "an agent is at work in it";
  try {
    const Worktree worktree{log.folder(), tenant->agent, environment, run_to_end};
    auto reason = worktree.reason_to_keep(tenant->valued);
    if (!reason && !is_rehearsal) worktree.remove();
    return reason;
  } catch (const std::runtime_error& failure) {
    return failure.what();
  }
}

bool is_stale(const mesh::History& history, const Path& folder, Time before) {
  const AttemptId id{folder.filename().string()};
  if (const auto ending = history.last(mesh::keys::ending(id))) return ending->time <= before;
  // One that the log lacks is from a spawn that failed to commit, or that is about to.
  return !history.has(mesh::keys::attempt(id)) &&
         fs::last_write_time(folder) < fs::file_time_type::clock::now() - std::chrono::hours{1};
}

}  // namespace

void clean(const eventlog::Log& log, const Environment& environment, const Cleaning& cleaning) {
  for (const auto& path : folders_in(Worktree::all_in(log.folder()))) {
    cleaning.report(path, clean_worktree(log, path, environment, cleaning.is_rehearsal));
  }
  const auto before = log.now() - cleaning.keep_output;
  for (const auto& path : folders_in(AttemptFolder::all_in(log.folder()))) {
    if (!is_stale(mesh::History{log.read()}, path, before)) continue;
    if (!cleaning.is_rehearsal) fs::remove_all(path);
    cleaning.report(path, std::nullopt);
  }
}

}  // namespace meshledger::runtime
