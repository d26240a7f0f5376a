#pragma once

#include <optional>
#include <vector>

#include "cli/command_line.hpp"
#include "cli/workspace.hpp"
#include "workers/testing/target.hpp"

/// What `do`, `revise`, `land` and `run --land` share: asking for landings, waiting for work that
/// other processes do, and saying what came of it.
namespace meshledger::cli {

/// --push, --pr, --message and --accept-flagged.
std::vector<Parameter> landing_parameters();
/// Where new work is to start. For a pull request that is the target as the remote has it.
workers::Target target_for_work(const CliArguments& args);
/// Throws if any of those is given without --land. With it, throws if no landing could succeed, so
/// that no worker is started in vain.
void check_landing_options(const CliArguments& args);

std::vector<LandingId> queue_landings(Workspace& workspace, const CliArguments& args,
                                      const std::vector<std::string>& what);

/// The work that a command waits for.
struct Followed {
  /// From where in the log its story is told.
  Position start;
  /// The worker that the command has set to work.
  std::optional<AgentId> agent{};
  std::vector<LandingId> landings{};
};

/// Waits for the end, and tells each step unless `is_quiet`. An interruption cancels the worker and
/// withdraws the landings, except those that wait for a person: they stay in the queue.
void wait_for_work(Workspace& workspace, const Followed& followed, bool is_quiet);

/// 0 if the worker is complete and all have landed or have their pull requests, 2 if one could not
/// be judged, and otherwise 1.
int exit_status_of(const eventlog::Log& log, const Followed& followed);

}  // namespace meshledger::cli
