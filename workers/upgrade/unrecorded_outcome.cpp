#include "workers/upgrade/unrecorded_outcome.hpp"

#include "schema/codec/record.hpp"
#include "schema/errors.hpp"

namespace meshledger::workers {
namespace {

// handover.fbs gives these numbers their meaning, and other releases read and write them.
static_assert(ProviderRefusal{0} == ProviderRefusal::none);
static_assert(ProviderRefusal{1} == ProviderRefusal::for_now);
static_assert(ProviderRefusal{2} == ProviderRefusal::for_good);
static_assert(ProviderRefusal{3} == ProviderRefusal::usage_limit);

std::string record_of(Body body) {
  return encode_record(
      {.position = {}, .time = {}, .actor = Actor::system(), .body = std::move(body)});
}

template <class Kind>
std::optional<Kind> body_in(const std::string& record) {
  const auto event = Record{record}.event(Reading::with_text);
  const auto* body = std::get_if<Kind>(&event.body);
  return body ? std::optional{*body} : std::nullopt;
}

}  // namespace

void UnrecordedOutcome::save(const AttemptFolder& folder) const {
  const TaskReported task_report{.task = {},
                                 .agent = verdict.ending.agent,
                                 .report = verdict.report,
                                 .failure = verdict.fault};
  replace_file(folder.outcome(),
               encode_outcome({.ending = record_of(verdict.ending),
                               .task_report = record_of(task_report),
                               .may_repeat = verdict.may_repeat,
                               .refusal = static_cast<std::uint8_t>(verdict.refusal),
                               .reset_time = verdict.reset_time,
                               .session = session,
                               .worktree = worktree}));
}

std::optional<UnrecordedOutcome> UnrecordedOutcome::load(const Assignment& assignment) {
  const auto file = assignment.folder.outcome();
  if (!exists(file)) return std::nullopt;
  const auto saved = decode_outcome(read_file(file, limits::line_bytes));
  const auto ending = body_in<AttemptEnded>(saved.ending);
  const auto task_report = body_in<TaskReported>(saved.task_report);
  const auto refusal = static_cast<ProviderRefusal>(saved.refusal);
  if (!ending || ending->attempt != assignment.attempt.attempt || !task_report ||
      !task_report->failure || refusal > ProviderRefusal::usage_limit)
    throw DamagedLedger{file.string() + " is no outcome of this attempt"};
  return UnrecordedOutcome{.verdict = {.ending = *ending,
                                       .may_repeat = saved.may_repeat,
                                       .refusal = refusal,
                                       .reset_time = saved.reset_time,
                                       .report = task_report->report,
                                       .fault = *task_report->failure},
                           .session = saved.session,
                           .worktree = saved.worktree};
}

}  // namespace meshledger::workers
