#include "mcp/status/alerts.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "inspect/views/addressees.hpp"
#include "inspect/views/runs/provider_wait.hpp"
#include "mcp/status/budget_alerts.hpp"
#include "mcp/status/questions.hpp"
#include "mcp/status/stall.hpp"
#include "mesh/attempts/holds.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/runs/task.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/queries/activity.hpp"
#include "projections/queries/agents.hpp"
#include "projections/queries/alert_queries.hpp"
#include "schema/events/denials.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

namespace keys = mesh::keys;
using enum Alert::Kind;

std::vector<OpenVote> open_votes(sqlite::Database& database, const mesh::History& history,
                                 const mesh::Scope& scope, Time now) {
  std::vector<OpenVote> votes;
  for (const auto& id : projections::open_councils(database, scope, now)) {
    if (std::ssize(votes) == limits::listed_in_view) break;
    const auto council = mesh::Council::load(history, id);
    if (!council || mesh::is_moot(history, id)) continue;
    OpenVote vote{.terms = history.known(keys::council(id), Reading::with_text),
                  .tally = council->tally(now)};
    for (const auto& [voter, weight] : vote.terms.voters) {
      if (!council->signers.contains(voter) && mesh::is_seat_of_person(history, vote.terms, voter))
        vote.people.push_back(voter);
    }
    if (vote.tally.status == CouncilStatus::open) votes.push_back(std::move(vote));
  }
  return votes;
}

std::vector<Alert> stalls(sqlite::Database& database, const eventlog::Log& log,
                          const mesh::Present& present, const mesh::Scope& scope) {
  std::vector<Alert> found;
  for (const auto& start : present.all(keys::running_attempts())) {
    const auto fleet = mesh::fleet_of(present, start.agent).value_or(FleetId{});
    if (!scope.covers(mesh::repository_of(present, fleet))) continue;
    const auto stall = stall_of(log, present, start);
    if (!stall) continue;
    found.push_back({.kind = stall->is_silence ? silent : stuck,
                     .fleet = fleet,
                     .subject = projections::name_or_role_of(database, start.agent).value_or(""),
                     .detail = stall->description,
                     .time = stall->since,
                     .agent = start.agent});
  }
  return found;
}

/// One for each fleet and runtime whose work is held.
std::vector<Alert> provider_waits(const mesh::Present& present, const mesh::Scope& scope,
                                  Time now) {
  std::vector<Alert> waits;
  if (!present.has(keys::usage_limits())) return waits;
  std::set<std::pair<FleetId, std::string>> met;
  const auto add = [&](const FleetId& fleet, const std::string& runtime,
                       std::optional<Time> until) {
    if (!until || std::ssize(waits) == limits::listed_in_view ||
        !met.emplace(fleet, runtime).second || !scope.covers(mesh::repository_of(present, fleet)))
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
          .detail = gist_of(failure.cause, limits::preview_characters),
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

std::vector<Alert> old_mail(sqlite::Database& database, const mesh::Present& present,
                            const mesh::Scope& scope, Time now) {
  inspect::Addressees addressees{present, database};
  std::vector<Alert> found;
  for (const auto& mail : projections::mail_older_than(
           database, scope, now - limits::alert_mail_age, now - limits::alert_failure_age)) {
    const auto sent = present.last(keys::message(mail.message));
    if (sent && mesh::is_question(*sent) && mesh::is_to_person(present, *sent)) continue;
    const auto absence = addressees.absence_of(mail.agent, mail.fleet);
    // Mail to a name that nobody has is a mistake, which its sender has yet to learn of.
    if (absence && absence != inspect::Absence::no_such_agent) continue;
    found.push_back({.kind = unacknowledged,
                     .fleet = mail.fleet,
                     .subject = mail.name,
                     .detail = (absence ? "No such agent: " : "") + mail.preview,
                     .time = mail.sent_at,
                     .agent = mail.agent,
                     .message = mail.message});
  }
  return found;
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

std::string preview_line_of(std::string_view text) {
  auto line = cut(without_colours(text), limits::preview_characters);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace

std::string_view Alert::kind_name() const {
  constexpr std::array names{
      "question",         "lost",    "budget_exhausted", "failed", "refused",
      "unjudged",         "blocked", "not_achieved",     "denied", "awaiting_approval",
      "waiting_provider", "stuck",   "budget_low",       "silent", "deadline",
      "unacknowledged"};
  return names.at(static_cast<std::size_t>(kind));
}

JsonObject json_of(const Alert& alert) {
  // Only a question's detail can be that long.
  return object_of({{"kind", alert.kind_name()},
                    {"fleet_id", alert.fleet},
                    {"subject", cut(alert.subject, limits::preview_characters)},
                    {"detail", cut(alert.detail, limits::excerpt_bytes)},
                    {"time", alert.time},
                    {"agent_id", alert.agent},
                    {"task_id", alert.task},
                    {"message_id", alert.message}});
}

Alerts alerts_of(sqlite::Database& database, const eventlog::Log& log, const mesh::Scope& scope) {
  const auto now = log.now();
  const auto snapshot = log.read();
  const mesh::Present present{snapshot};
  Alerts alerts{.concerns = provider_waits(present, scope, now),
                .votes = open_votes(database, present, scope, now)};
  auto& concerns = alerts.concerns;
  const auto questions = open_questions(present, scope, now);
  concerns.insert(concerns.end(), questions.begin(), questions.end());

  const Time lately = now - limits::alert_failure_age;
  std::vector<Alert> failures;
  for (const auto& failure : projections::failures_since(database, scope, lately))
    failures.push_back(alert_about(failure));
  gather_budget_stops(failures, present, now);
  std::ranges::move(failures, std::back_inserter(concerns));
  std::ranges::move(low_budgets(present, scope, now), std::back_inserter(concerns));
  for (const auto& landing : projections::landings_stalled_since(database, scope, lately))
    concerns.push_back(alert_about(landing));
  for (const auto& each : projections::workers_warned_since(database, scope, denial_code, lately))
    concerns.push_back(alert_about(each));
  std::ranges::move(stalls(database, log, present, scope), std::back_inserter(concerns));
  std::ranges::move(old_mail(database, present, scope, now), std::back_inserter(concerns));
  for (const auto& vote : alerts.votes) {
    if (vote.terms.deadline.value_or(Time::max()) <= now + limits::alert_deadline)
      concerns.push_back(alert_about(vote));
  }
  for (auto& concern : concerns) {
    if (concern.kind != question) concern.detail = preview_line_of(concern.detail);
  }
  std::ranges::stable_sort(concerns, {}, &Alert::kind);
  return alerts;
}

}  // namespace meshledger::mcp
