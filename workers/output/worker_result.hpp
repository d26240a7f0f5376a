#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/os/file.hpp"
#include "schema/events/runs.hpp"

/// How a worker says that its task went, in MeshFleet's two forms or as GoalMesh's report.
/// A near miss is taken if it has one meaning.
namespace meshledger::workers {

inline constexpr const char* result_schema = "mf.agent.result/v1";
inline constexpr const char* text_result_schema = "mf.agent.text-result/v1";

struct WorkerResult {
  ResultContract contract{};
  /// Why the task does not count as done. Empty if it does.
  std::string complaint{};
  std::string summary{};
  std::vector<std::string> artifacts{};
  /// Of a text result: what stands as the worker's answer.
  std::optional<std::string> answer{};
  /// Of a goal's task that is done.
  std::optional<TaskReport> report{};
  /// That is why it is invalid.
  bool is_too_large = false;
};

using Parser = std::function<WorkerResult(std::string_view)>;

WorkerResult parse_result(std::string_view text);
/// For a goal's task: a report, or else what `otherwise` takes, of which a result that says done
/// stands for the report that the task is achieved.
WorkerResult parse_report(std::string_view text, const Parser& otherwise);

WorkerResult read_result_file(const Path& file, const Parser& parse = parse_result);
/// The result with which `answer` ends, in a code fence or not. One that is only quoted on the way
/// is no declaration.
std::optional<WorkerResult> find_result_in(std::string_view answer,
                                           const Parser& parse = parse_result);

/// From a runtime that has no files, whose whole output is the result.
WorkerResult parse_text_result(std::string_view text);

/// Holds a result that says done to its artifacts, which are relative to `directory`.
void check_artifacts(WorkerResult& worker_result, const Path& directory, bool is_one_expected);

void write_done(const Path& file, std::string_view summary);

}  // namespace meshledger::workers
