#include "workers/supervision/work_recorder.hpp"

#include <map>

#include "mesh/core/requests.hpp"
#include "platform/git/repository.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/sessions/recording.hpp"
#include "workers/sessions/shell_command.hpp"

namespace meshledger::workers {

WorkRecorder::WorkRecorder(eventlog::Log& log, const Assignment& assignment, const Path& directory,
                           const Environment& environment, git::Git::Runner run)
    : log_{log},
      assignment_{assignment},
      directory_{directory},
      environment_{environment},
      run_{std::move(run)} {
  try {
    const auto recording = recording_in(directory, log);
    records_commands_ = recording.commands;
    const auto top = git::top_of(directory);
    if (recording.edits && top && assignment.agent.access != FileAccess::read)
      look_.emplace(Look::at_tree(*top, environment, run_)).read_files({});
  } catch (const std::exception& failure) {
    failure_ = failure.what();
  }
}

void WorkRecorder::note_tool(std::string_view name, const Json& input, std::string_view id) {
  if (calls_.size() == limits::remembered_tool_calls ||
      noted_bytes_ > limits::remembered_tool_bytes)
    return;
  auto call = ToolCall::of(name, input);
  if (!call.command && call.paths.empty()) return;
  noted_bytes_ += to_text(input).size();
  calls_.push_back({.id = std::string{id}, .call = std::move(call)});
}

void WorkRecorder::record(WorkerOutput& worker_output) {
  std::erase_if(
      calls_, [&](const NotedCall& each) { return worker_output.denied_calls.contains(each.id); });
  try {
    auto record = commands();
    if (look_) std::ranges::move(edits(*look_, worker_output), std::back_inserter(record));
    if (!record.empty()) {
      log_.transact([&record](eventlog::Batch& batch) {
        for (const auto& activity : record) mesh::record(batch, activity);
      });
    }
  } catch (const NewerLedger&) {
    return;  // The outcome is left to the later release, which does not need this record.
  } catch (const std::runtime_error& failure) {
    failure_ = failure.what();
  }
  if (failure_) worker_output.warn("NOT_RECORDED", "its edits were not recorded: " + *failure_);
}

std::vector<mesh::RecordActivity> WorkRecorder::commands() const {
  std::vector<mesh::RecordActivity> record;
  for (const auto& [id, call] : calls_) {
    if (!call.command || !records_commands_) continue;
    record.push_back({CommandRan{
        .agent = assignment_.agent.agent,
        .session = SessionId{assignment_.attempt.attempt.str()},
        .command = recorded_text(*call.command, limits::recorded_command_bytes, environment_)}});
  }
  return record;
}

std::vector<mesh::RecordActivity> WorkRecorder::edits(const Look& look,
                                                      const WorkerOutput& worker_output) const {
  const auto changes = changes_since(look, environment_, run_);
  if (changes.files.empty() && changes.is_whole) return {};
  const auto repository = repository_of(log_, look.top);
  if (!repository) return {};
  FileEdited author{.agent = assignment_.agent.agent,
                    .session = SessionId{assignment_.attempt.attempt.str()},
                    .repository = *repository,
                    .checkout = look.top,
                    .began_at = look.time};
  if (!worker_output.models.empty()) author.model = worker_output.models.front();

  const bool is_isolated = assignment_.agent.isolation == Isolation::worktree;
  if (!is_isolated && worker_output.has_events)
    return record_of(changes, author, means_in_shared_checkout(look.top));
  return record_of(changes, author, [is_isolated](const ChangedFile&, std::size_t) {
    return is_isolated ? EditMeans::worktree : EditMeans::command;
  });
}

/// People and other agents work there too, for as long as the worker does. So a line is the
/// worker's only if one of its calls names the file.
MeansOfLine WorkRecorder::means_in_shared_checkout(const Path& top) const {
  std::map<std::string, WrittenText> written;
  std::string commands;
  for (const auto& [id, call] : calls_) {
    if (call.command && may_write(*call.command) && !brings_text_in(*call.command))
      commands += *call.command + '\n';
    for (const auto& path : call.paths) {
      if (const auto file = git::path_within(top, directory_ / path)) written[*file].add(call);
    }
  }
  return [written = std::move(written), commands = std::move(commands),
          is_named = std::map<std::string, bool>{}](const ChangedFile& file,
                                                    std::size_t line) mutable {
    const auto text = written.find(file.path);
    if (text != written.end() && text->second.has(file.after.essences[line]))
      return EditMeans::tool;
    if (!is_named.contains(file.path))
      is_named[file.path] = commands.find(Path{file.path}.filename()) != std::string::npos;
    return is_named[file.path] ? EditMeans::command : EditMeans::copy;
  };
}

}  // namespace meshledger::workers
