#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workers/output/worker_output.hpp"
#include "workers/sessions/edits.hpp"
#include "workers/sessions/tool_call.hpp"
#include "workers/supervision/assignment.hpp"

namespace meshledger::workers {

/// Records a worker's commands and edits, as hooks do for a session that a person started. It needs
/// no hook, because it has the host's stream and can look at the checkout itself. A failure costs
/// only the record, and is a warning in the worker's outcome.
class WorkRecorder {
 public:
  /// Looks at the checkout, so it is made just before the worker starts. `log`, `assignment` and
  /// `environment` must outlive it.
  WorkRecorder(eventlog::Log& log, const Assignment& assignment, const Path& directory,
               const Environment& environment, git::Git::Runner run);

  void note_tool(std::string_view name, const Json& input, std::string_view id);
  /// Once the worker has ended.
  void record(WorkerOutput& worker_output);

 private:
  struct NotedCall {
    std::string id;
    ToolCall call;
  };

  std::vector<mesh::RecordActivity> commands() const;
  std::vector<mesh::RecordActivity> edits(const Look& look,
                                          const WorkerOutput& worker_output) const;
  MeansOfLine means_in_shared_checkout(const Path& top) const;

  eventlog::Log& log_;
  const Assignment& assignment_;
  Path directory_;
  const Environment& environment_;
  git::Git::Runner run_;
  bool records_commands_ = false;
  std::optional<Look> look_;
  std::optional<std::string> failure_;
  std::vector<NotedCall> calls_;
  std::size_t noted_bytes_ = 0;
};

}  // namespace meshledger::workers
