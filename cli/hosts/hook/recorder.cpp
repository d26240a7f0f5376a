#include "cli/hosts/hook/recorder.hpp"

#include "cli/command_refused.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/core/scope.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/sessions/recording.hpp"
#include "workers/sessions/shell_command.hpp"
#include "workers/sessions/transcript_usage.hpp"

namespace meshledger::cli::hooks {

using workers::Look;

void Recorder::record() const {
  const auto activities = record_of_moment();
  if (activities.empty()) return;
  log.transact([&](eventlog::Batch& batch) {
    for (const auto& activity : activities)
      value_or_throw(mesh::execute(batch, caller, mesh::rule_for(activity)));
  });
}

Recorder::Record Recorder::record_of_moment() const {
  switch (input.moment) {
    case Moment::session_start:
      for (const auto& transcript : input.transcripts)
        workers::skip_past_usage(transcript, folder.bookmark_in(transcript));
      return {};
    case Moment::prompt:
      // A subagent's prompt is its parent's words.
      if (!recording.prompts || !input.prompt || input.subagent) return {};
      return {{PromptGiven{.agent = caller.actor.id,
                           .session = input.session,
                           .prompt = workers::recorded_text(
                               *input.prompt, limits::recorded_prompt_bytes, environment)}}};
    case Moment::before_tool:
      look_before_tool();
      return {};
    case Moment::after_tool:
      return record_of_tool();
    case Moment::usage:
    case Moment::subagent_stop:
    case Moment::stop:
    case Moment::session_end:
      return recording.usage ? record_of_usage() : Record{};
    case Moment::other:
      break;
  }
  return {};
}

std::optional<Recorder::Place> Recorder::place_of_tool() const {
  const auto& tool = input.tool;
  const bool may_edit = tool.command ? workers::may_write(*tool.command) : !tool.paths.empty();
  if (!recording.edits || !may_edit) return std::nullopt;
  const auto own = mesh::repository_of(mesh::History{log.read()}, caller.actor.id);
  for (const auto& name : tool.command ? std::vector{tool.directory.value_or(".")} : tool.paths) {
    const auto top = git::top_of(input.directory / name);
    if (!own || !top || workers::repository_of(log, *top) != own) continue;
    Place place{.repository = *own, .top = *top};
    for (const auto& each : tool.paths) {
      if (auto path = git::path_within(*top, input.directory / each))
        place.paths.push_back(*std::move(path));
    }
    return place;
  }
  return std::nullopt;
}

void Recorder::look_before_tool() const {
  const auto place = place_of_tool();
  if (!place) return;
  auto look = input.tool.command ? Look::at_tree(place->top, environment, run_to_end)
                                 : Look::at_files(place->top, place->paths);
  if (look.is_of_tree) look.read_files(Look::load(folder.last_look()).value_or(Look{}));
  look.save(folder.look_before(input.call));
}

Recorder::Record Recorder::record_of_tool() const {
  Record activities;
  if (const auto& command = input.tool.command; command && recording.commands) {
    activities.push_back({CommandRan{
        .agent = caller.actor.id,
        .session = input.session,
        .command = workers::recorded_text(*command, limits::recorded_command_bytes, environment)}});
  }
  if (const auto place = place_of_tool())
    std::ranges::move(record_of_edits(*place), std::back_inserter(activities));
  return activities;
}

Recorder::Record Recorder::record_of_edits(const Place& place) const {
  const auto file = folder.look_before(input.call);
  auto look = Look::load(file);
  // The host's own copy is the later one: the user may have edited while it asked for permission.
  if (input.original_file && place.paths.size() == 1) {
    look = Look{.top = place.top,
                .time = look ? look->time : system_time() - input.duration.value_or(Duration{})};
    look->files[place.paths.front()] = {.stamp = "",
                                        .lines = mesh::Lines{*input.original_file}.fingerprints};
  }
  remove(file);

  auto changes = look ? workers::changes_since(*look, environment, run_to_end)
                      : workers::Changes{.is_whole = false};
  if (input.tool.is_in_background) changes.is_whole = false;
  if (changes.now.is_of_tree) changes.now.save(folder.last_look());
  return workers::record_of(changes,
                            {.agent = caller.actor.id,
                             .session = input.session,
                             .repository = place.repository,
                             .checkout = look ? look->top : place.top,
                             .began_at = look ? look->time : Time{},
                             .model = input.model},
                            means_of_lines());
}

workers::MeansOfLine Recorder::means_of_lines() const {
  using workers::ChangedFile;
  if (!input.tool.command) {
    workers::WrittenText written;
    written.add(input.tool);
    return [written = std::move(written)](const ChangedFile& file, std::size_t line) {
      return written.has(file.after.essences[line]) ? EditMeans::tool : EditMeans::copy;
    };
  }
  // The look was taken before the host asked for permission, which may have taken long.
  const auto ran_from =
      input.duration ? system_time() - *input.duration - limits::hook_timeout : Time::min();
  return [ran_from, is_copy = workers::brings_text_in(*input.tool.command)](const ChangedFile& file,
                                                                            std::size_t /*line*/) {
    return is_copy || file.changed_at < ran_from ? EditMeans::copy : EditMeans::command;
  };
}

Recorder::Record Recorder::record_of_usage() const {
  Record activities;
  const auto add = [&](const std::string& model, const Usage& usage) {
    activities.push_back({UsageReported{
        .agent = caller.actor.id,
        .session = input.session,
        .model = model.empty() || model.size() > limits::id_bytes ? input.model : model,
        .usage = usage}});
  };
  if (input.usage) add("", *input.usage);
  // A subagent and its parent may stop at once, and each hook is told of the parent's transcript.
  const auto lock = folder.lock();
  for (const auto& transcript : input.transcripts) {
    for (const auto& [model, usage] :
         workers::read_new_usage(transcript, folder.bookmark_in(transcript)))
      add(model, usage);
  }
  return activities;
}

}  // namespace meshledger::cli::hooks
