#include "workers/supervision/verdict.hpp"

#include <algorithm>
#include <climits>

#include <boost/algorithm/string/trim.hpp>
#include <sys/wait.h>

#include "platform/formats/unicode.hpp"
#include "platform/os/file_digest.hpp"
#include "schema/limits.hpp"
#include "workers/output/worker_result.hpp"
#include "workers/runtimes/reset_time.hpp"

namespace meshledger::workers {
namespace {

/// A goal's task may also give a report, in which secrets are masked before it is read.
Parser parser_for(const Assignment& assignment, Parser usual) {
  if (!assignment.is_for_goal()) return usual;
  return [masker = assignment.masker(), usual = std::move(usual)](std::string_view text) {
    return parse_report(masker(text), usual);
  };
}

/// Also leaves in `worker_output` the answer that is to be stored.
WorkerResult read_worker_result(const Assignment& assignment, const Runtime& runtime,
                                WorkerOutput& worker_output) {
  if (runtime.kind == Runtime::Kind::text) {
    const auto output = as_utf8(read_file(assignment.folder.output(), limits::line_bytes));
    auto worker_result = parser_for(assignment, parse_text_result)(output);
    worker_output.set_answer(worker_result.answer ? *worker_result.answer : output);
    return worker_result;
  }
  if (!worker_output.has_events)
    worker_output.set_answer(read_file(assignment.folder.output(), 2 * limits::output_bytes));
  const auto parse = parser_for(assignment, parse_result);
  auto worker_result = read_result_file(assignment.folder.result(), parse);
  const bool may_be_in_answer = runtime.may_put_result_in_answer || assignment.is_for_goal();
  if (worker_result.contract != ResultContract::absent || !may_be_in_answer) return worker_result;
  const auto& end =
      worker_output.end_of_answer.empty() ? worker_output.answer : worker_output.end_of_answer;
  return find_result_in(end, parse).value_or(worker_result);
}

FailureKind fault_in(const WorkerResult& worker_result) {
  if (worker_result.is_too_large) return FailureKind::structured_result_too_large;
  switch (worker_result.contract) {
    case ResultContract::absent:
      return FailureKind::structured_result_missing;
    case ResultContract::invalid:
    case ResultContract::artifact_missing:
      return FailureKind::structured_result_invalid;
    case ResultContract::refused:
    case ResultContract::blocked:
      return FailureKind::refusal;
    case ResultContract::ok:
      break;
  }
  return FailureKind::child_error;
}

/// The last whole lines that fit. Half of one could hold half a credential, which nothing masks.
std::string last_lines_of(std::string_view text) {
  if (text.size() > limits::remark_bytes) {
    text.remove_prefix(text.size() - limits::remark_bytes);
    text.remove_prefix(std::min(text.find_first_of("\n "), text.size()));
  }
  return boost::trim_copy(std::string{text});
}

/// How the process or its host failed, if either did.
std::optional<std::string> breakdown_of(const Run& run) {
  const auto status = run.exit_status.value_or(0);
  const auto& failure = run.worker_output.failure;
  const auto& breach = run.worker_output.breach;
  if (status == 0 && !failure && !breach) return std::nullopt;
  auto words =
      "the worker " + breach.value_or(status == 0 ? "reported an error" : describe_exit(status));
  if (breach && status != 0) words += ", and " + describe_exit(status);
  if (failure && !breach) words += ": " + *failure;
  const auto remarks = last_lines_of(run.worker_output.remarks);
  if (!remarks.empty() && remarks != failure) words += "\n" + remarks;
  return without_credentials(as_utf8(words));
}

/// A worker that hangs has often said why. One that was cancelled was not at fault.
Stop with_last_remarks(Stop stop, const Assignment& assignment, const WorkerOutput& worker_output) {
  const auto remarks = last_lines_of(worker_output.remarks);
  if (!remarks.empty() &&
      (stop.reason == StoppedReason::timeout || stop.reason == StoppedReason::silence))
    stop.message += "\n" + assignment.masker()(without_credentials(as_utf8(remarks)));
  return stop;
}

std::optional<std::string> doubt_of(const AgentSpawned& agent, const Runtime& runtime,
                                    const WorkerOutput& worker_output) {
  if (worker_output.doubt) return without_credentials(*worker_output.doubt);
  if (!agent.model) return std::nullopt;
  if (worker_output.models.empty()) {
    return fmt::format("the model {} was asked for, and {} did not show which model ran",
                       *agent.model, runtime.id);
  }
  for (const auto& model : worker_output.models) {
    if (!runtime.is_model(*agent.model, model))
      return fmt::format("the model {} was asked for, and {} ran", *agent.model, model);
  }
  return std::nullopt;
}

/// What keeps a run that ended cleanly from counting as done.
std::optional<std::string> check_completion(const Assignment& assignment, const Runtime& runtime,
                                            const WorkerOutput& worker_output,
                                            const WorkerResult& worker_result) {
  if (assignment.attempt.turn) return "the worker ended without calling reply_discussion";
  if (assignment.agent.review_council) return "the reviewer ended without calling cast_vote";
  if (auto doubt = doubt_of(assignment.agent, runtime, worker_output)) return doubt;
  if (worker_result.contract != ResultContract::ok) return worker_result.complaint;
  if (worker_output.has_events && !worker_output.has_finished)
    return "the worker stopped before its model had finished";
  if (is_blank(worker_output.answer) && !worker_result.report) return "the worker gave no answer";
  return std::nullopt;
}

/// A shell or a wrapper exits so when the program that it was to run is missing.
bool is_launch_failure(int status) {
  return WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
}

void record_refusal(const WorkerOutput& worker_output, const std::string& breakdown,
                    Verdict& verdict) {
  const auto& status = worker_output.http_status;
  verdict.refusal = status ? refusal_by(*status, breakdown) : refusal_in(breakdown);
  if (worker_output.is_at_usage_limit) verdict.refusal = ProviderRefusal::usage_limit;
  verdict.reset_time = worker_output.limit_resets_at ? worker_output.limit_resets_at
                                                     : reset_time_in(breakdown, system_time());
}

void record_run(const Assignment& assignment, const Run& run, Verdict& verdict) {
  const auto& worker_output = run.worker_output;
  auto& ending = verdict.ending;
  const auto answer = as_utf8(assignment.masker()(worker_output.answer));
  if (!answer.empty()) ending.output = Text::salted(start_of(answer, limits::output_bytes));
  ending.output_file = {
      .bytes = run.output.bytes,
      .digest = run.output.digest,
      .is_answer_cut = std::max(answer.size(), worker_output.answer.size()) > limits::output_bytes};
  ending.last_output_at = assignment.folder.last_output_at();
  if (!worker_output.models.empty()) ending.observed_model = worker_output.models.back();
  ending.observed_agent = worker_output.agent;
  for (const auto& [code, message] : worker_output.warnings) verdict.warn(code, message);
}

/// The result of an orchestration's task is its worker's answer.
TaskReport answer_as_report(const AttemptEnded& ending) {
  return {.summary = Text::salted(
              start_of(trimmed(ending.output.value_or(Text{}).content()), limits::payload_bytes))};
}

void record_worker_result(const Assignment& assignment, const WorkerResult& worker_result,
                          const Path& directory, AttemptEnded& ending) {
  const auto masker = assignment.masker();
  ending.result_contract = worker_result.contract;
  if (!worker_result.summary.empty())
    ending.summary = Text::salted(start_of(masker(worker_result.summary), limits::payload_bytes));
  if (worker_result.contract == ResultContract::artifact_missing) return;
  for (const auto& path : worker_result.artifacts) {
    ending.artifacts.push_back(
        {.path = start_of(masker(path), PATH_MAX), .digest = digest_of_file(directory / path)});
  }
}

}  // namespace

Verdict Verdict::failure(const Assignment& assignment, const std::string& reason) {
  return {.ending = {
              .attempt = assignment.attempt.attempt,
              .agent = assignment.agent.agent,
              .status = AgentStatus::failed,
              .error = Text::salted(start_of(assignment.masker()(reason), limits::payload_bytes))}};
}

Verdict Verdict::stopped(const Assignment& assignment, const Stop& stop) {
  auto verdict = failure(assignment, "");
  verdict.overrule(stop);
  return verdict;
}

Verdict Verdict::stopped_before_launch(const Assignment& assignment, Stop stop) {
  if (!assignment.earlier_error.empty() && stop.reason != StoppedReason::budget_exhausted)
    stop.message += ", while waiting to be tried again after: " + assignment.earlier_error;
  return stopped(assignment, stop);
}

void Verdict::overrule(const Stop& stop) {
  ending.status =
      stop.reason == StoppedReason::process_lost ? AgentStatus::interrupted : AgentStatus::failed;
  ending.stopped_reason = stop.reason;
  ending.error = Text::salted(stop.message);
}

void Verdict::accept_reply() {
  *this = {.ending = std::move(ending)};
  ending.status = AgentStatus::complete;
  ending.stopped_reason.reset();
  ending.error.reset();
}

void Verdict::warn(const std::string& code, const std::string& message) {
  auto room = limits::diagnostic_bytes;
  for (const auto& diagnostic : ending.diagnostics) room -= diagnostic.message.content().size();
  if (room == 0 || ending.diagnostics.size() == limits::diagnostics) return;
  const auto masked = without_credentials(start_of(message, limits::diagnostic_bytes));
  ending.diagnostics.push_back({.code = code, .message = Text::salted(start_of(masked, room))});
}

Verdict judge(const Assignment& assignment, const Runtime& runtime, const Path& directory,
              Run run) {
  auto worker_result = read_worker_result(assignment, runtime, run.worker_output);
  check_artifacts(worker_result, directory, assignment.agent.expects_artifact);

  Verdict verdict{.ending = {.attempt = assignment.attempt.attempt,
                             .agent = assignment.agent.agent,
                             .status = AgentStatus::complete}};
  if (run.stop) {
    verdict =
        Verdict::stopped(assignment, with_last_remarks(*run.stop, assignment, run.worker_output));
  } else if (const auto breakdown = breakdown_of(run)) {
    const bool is_missing = is_launch_failure(run.exit_status.value_or(0));
    verdict = Verdict::failure(
        assignment,
        is_missing ? fmt::format("{}\nIf its program cannot start, {}", *breakdown, runtime.remedy)
                   : *breakdown);
    record_refusal(run.worker_output, *breakdown, verdict);
    const bool has_declared = worker_result.contract != ResultContract::absent &&
                              worker_result.contract != ResultContract::invalid;
    // Only a crash may go another way next time.
    const bool is_incurable = run.worker_output.breach && run.exit_status.value_or(0) == 0;
    verdict.may_repeat =
        !has_declared && run.worker_output.tool_calls == 0 && !is_missing && !is_incurable;
    verdict.fault = is_missing ? FailureKind::launch_failed : FailureKind::child_error;
  } else if (const auto shortfall =
                 check_completion(assignment, runtime, run.worker_output, worker_result)) {
    verdict = Verdict::failure(assignment, *shortfall);
    verdict.fault = fault_in(worker_result);
  }
  record_run(assignment, run, verdict);
  if (assignment.task && verdict.ending.status == AgentStatus::complete)
    verdict.report = worker_result.report ? worker_result.report : answer_as_report(verdict.ending);
  if (!assignment.attempt.turn && !assignment.agent.review_council)
    record_worker_result(assignment, worker_result, directory, verdict.ending);
  return verdict;
}

}  // namespace meshledger::workers
