#include "mcp/status/alerts.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "inspect/views/runs/provider_wait.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/attempts/holds.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/task.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/queries/agents.hpp"
#include "projections/queries/alert_queries.hpp"
#include "schema/events/denials.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/wait_mark.hpp"

namespace meshledger::mcp {
namespace {

namespace keys = mesh::keys;
using enum Alert::Kind;

std::vector<CouncilOpened> councils_by_urgency(const eventlog::Snapshot& log, Time now) {
  std::vector<CouncilOpened> open;
  const auto positions = log.positions(keys::open_councils());
  for (auto next = positions.rbegin();
       next != positions.rend() && next - positions.rbegin() < limits::skimmed_for_view; ++next) {
    auto terms = std::get<CouncilOpened>(log.event(*next, Reading::typed_fields).body);
    if (!terms.is_review && now < terms.deadline.value_or(Time::max()))
      open.push_back(std::move(terms));
  }
  std::ranges::stable_sort(
      open, {}, [](const CouncilOpened& terms) { return terms.deadline.value_or(Time::max()); });
  return open;
}

std::vector<OpenVote> open_votes(const eventlog::Snapshot& log, Time now) {
  const mesh::History history{log};
  std::vector<OpenVote> votes;
  for (const auto& terms : councils_by_urgency(log, now)) {
    if (std::ssize(votes) == limits::listed_in_view) break;
    const auto council = mesh::Council::load(history, terms.council);
    if (!council || mesh::is_moot(history, terms.council)) continue;
    OpenVote vote{.terms = history.known(keys::council(terms.council), Reading::with_text),
                  .tally = council->tally(now)};
    for (const auto& [voter, weight] : terms.voters) {
      const auto approver = mesh::approver_named(history, voter);
      if (approver && !approver->is_machine && !council->signers.contains(voter) &&
          !mesh::has_lost_seat(history, terms.council, voter))
        vote.people.push_back(voter);
    }
    if (vote.tally.status == CouncilStatus::open) votes.push_back(std::move(vote));
  }
  return votes;
}

/// Output is too frequent to be an event, so only an attempt's files tell of it.
std::optional<Alert> silence_of(const mesh::History& history,
                                const mesh::Fact<AttemptStarted>& start, const Path& ledger,
                                Time now) {
  const workers::AttemptFolder folder{ledger, start.attempt};
  const auto output_at = folder.last_output_at();
  auto since = std::max(output_at, workers::end_of_last_wait(folder)).value_or(start.time);
  if (const auto task = mesh::Task::of_worker(history, start.agent)) {
    // It has nothing to say while it waits for the tasks that it nested.
    if (mesh::is_parked(task->phase())) return std::nullopt;
    since = std::max(since, task->state.time);
  }
  if (now - since < limits::alert_silence) return std::nullopt;
  return Alert{.kind = silent,
               .fleet = mesh::fleet_of(history, start.agent).value_or(FleetId{}),
               .subject = "",
               .detail = output_at ? "Its output has stopped." : "It has given no output.",
               .time = since,
               .agent = start.agent};
}

/// One for each fleet and runtime whose work is held.
std::vector<Alert> provider_waits(const mesh::Present& present, Time now) {
  std::vector<Alert> waits;
  if (!present.has(keys::usage_limits())) return waits;
  std::set<std::pair<FleetId, std::string>> met;
  const auto add = [&](const FleetId& fleet, const std::string& runtime,
                       std::optional<Time> until) {
    if (!until || std::ssize(waits) == limits::listed_in_view ||
        !met.emplace(fleet, runtime).second)
      return;
    waits.push_back({.kind = Alert::Kind::waiting_provider,
                     .fleet = fleet,
                     .subject = runtime,
                     .detail = inspect::provider_wait(until).value_or(""),
                     .time = *until});
  };
  for (const auto& attempt : present.all(keys::queued_attempts())) {
    add(mesh::fleet_of(present, attempt.agent).value_or(FleetId{}), attempt.runtime,
        mesh::hold_on(present, attempt, now));
  }
  for (const auto& move : present.all(keys::tasks_waiting_for_providers())) {
    const auto task = mesh::Task::known(present, move.task);
    if (const auto& order = task.terms.worker)
      add(move.run, order->runtime, mesh::hold_on(present, task, now));
  }
  return waits;
}

Alert::Kind kind_of(const projections::Failure& failure) {
  if (failure.reported) return failure.reported == ReportedStatus::blocked ? blocked : not_achieved;
  return failure.is_loss ? lost : failed;
}

Alert alert_about(const projections::Failure& failure) {
  return {.kind = kind_of(failure),
          .fleet = failure.fleet,
          .subject = failure.name,
          .detail = failure.cause,
          .time = failure.time,
          .agent = failure.agent,
          .task = failure.task};
}

Alert alert_about(const projections::StalledLanding& landing) {
  Alert alert{.kind = landing.stage == LandingStage::refused ? refused : unjudged,
              .fleet = landing.fleet,
              .subject = landing.title,
              .detail = landing.reason,
              .time = landing.time};
  if (landing.stage == LandingStage::awaiting_approval && landing.council) {
    alert.kind = awaiting_approval;
    alert.detail = fmt::format("It lands once it is approved: meshledger approve {}",
                               short_form(landing.council->str()));
    alert.message = landing.council;
  }
  return alert;
}

Alert alert_about(const projections::WarnedWorker& worker) {
  return {.kind = denied,
          .fleet = worker.fleet,
          .subject = worker.role,
          .detail = worker.message,
          .time = worker.time,
          .agent = worker.agent};
}

Alert alert_about(const projections::UnacknowledgedMail& mail) {
  return {.kind = unacknowledged,
          .fleet = mail.fleet,
          .subject = mail.name,
          .detail = mail.preview,
          .time = mail.sent_at,
          .agent = mail.agent,
          .message = mail.message};
}

Alert alert_about(const OpenVote& vote) {
  const auto& terms = vote.terms;
  return {.kind = deadline,
          .fleet = terms.fleet,
          .subject = std::string{terms.subject.content()},
          .detail = fmt::format("Approvals weigh {} of the {} needed, with {} yet to vote.",
                                vote.tally.approving.weight, terms.quorum,
                                counted(vote.tally.pending.voters.size(), "voter")),
          .time = terms.deadline.value_or(Time::max()),
          .message = terms.council};
}

}  // namespace

std::string_view Alert::kind_name() const {
  constexpr std::array names{
      "lost",         "failed",        "refused",           "unjudged",         "blocked",
      "not_achieved", "denied",        "awaiting_approval", "waiting_provider", "silent",
      "deadline",     "unacknowledged"};
  return names.at(static_cast<std::size_t>(kind));
}

Alerts alerts_of(sqlite::Database& database, const eventlog::Log& log) {
  const auto now = log.now();
  const auto snapshot = log.read();
  const mesh::Present present{snapshot};
  Alerts alerts{.concerns = provider_waits(present, now), .votes = open_votes(snapshot, now)};
  auto& concerns = alerts.concerns;

  const Time lately = now - limits::alert_failure_age;
  for (const auto& failure : projections::failures_since(database, lately))
    concerns.push_back(alert_about(failure));
  for (const auto& landing : projections::landings_stalled_since(database, lately))
    concerns.push_back(alert_about(landing));
  for (const auto& each : projections::workers_warned_since(database, denial_code, lately))
    concerns.push_back(alert_about(each));
  for (const auto& start : present.all(keys::running_attempts())) {
    if (workers::other_host_of(log, start.attempt)) continue;
    auto silence = silence_of(present, start, log.folder(), now);
    if (!silence) continue;
    silence->subject = projections::name_or_role_of(database, start.agent).value_or("");
    concerns.push_back(*std::move(silence));
  }
  for (const auto& vote : alerts.votes) {
    if (vote.terms.deadline.value_or(Time::max()) <= now + limits::alert_deadline)
      concerns.push_back(alert_about(vote));
  }
  for (const auto& mail :
       projections::mail_older_than(database, now - limits::alert_mail_age, lately))
    concerns.push_back(alert_about(mail));
  std::ranges::stable_sort(concerns, {}, &Alert::kind);
  return alerts;
}

}  // namespace meshledger::mcp
