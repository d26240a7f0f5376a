#include "mcp/status/repository_status.hpp"

#include <set>

#include <fmt/ranges.h>

#include "inspect/views/runs/tree.hpp"
#include "mcp/status/remedies.hpp"
#include "mesh/claims/claim.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/formats/unicode.hpp"
#include "projections/queries/activity.hpp"
#include "projections/queries/landings.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

std::string first_line_of(const std::optional<Text>& text) {
  const auto start = trimmed(start_of(text ? text->content() : "", limits::status_characters));
  return start.substr(0, start.find_first_of("\r\n"));
}

/// Puts the councils that wait for a person among the alerts, after the questions.
std::vector<Alert> needs_in(Alerts alerts) {
  auto needs = std::move(alerts.concerns);
  std::set<MessageId> listed;
  for (const auto& vote : alerts.votes) {
    if (!vote.people.empty()) listed.insert(vote.terms.council);
  }
  std::erase_if(needs,
                [&](const Alert& each) { return each.message && listed.contains(*each.message); });
  auto place = std::ranges::find_if(
      needs, [](const Alert& each) { return each.kind != Alert::Kind::question; });
  for (const auto& [terms, tally, people] : alerts.votes) {
    if (people.empty()) continue;
    place = std::next(
        needs.insert(place, {.kind = Alert::Kind::awaiting_approval,
                             .fleet = terms.fleet,
                             .subject = first_line_of(terms.subject),
                             .detail = fmt::format("It waits for {}.", fmt::join(people, ", ")),
                             .time = terms.time,
                             .message = terms.council}));
  }
  return needs;
}

JsonArray needs_of(sqlite::Database& database, const eventlog::Log& log, const mesh::Scope& scope) {
  const auto needs = needs_in(alerts_of(database, log, scope));
  const auto snapshot = log.read();
  JsonArray list;
  for (const auto& alert : needs) {
    list.emplace_back(object_of(
        {{"command", "meshledger " + remedy_for(database, mesh::History{snapshot}, alert)}},
        json_of(alert)));
  }
  return list;
}

std::string_view activity_of(const mesh::History& history, const AgentSpawned& worker,
                             const AttemptQueued& attempt) {
  if (!history.has(mesh::keys::start(attempt.attempt))) return "queued";
  if (history.has(mesh::keys::stop_request(attempt.attempt))) return "stopping";
  if (attempt.turn) return "answering";
  if (worker.review_council) return "reviewing";
  return history.has(mesh::keys::revisions(worker.agent)) ? "revising" : "working";
}

/// Workers at work, and then those that wait for their turn.
class WorkerList {
 public:
  WorkerList(const mesh::Present& present, const mesh::Scope& scope)
      : present_{present}, scope_{scope} {
    for (const auto& start : present.all(mesh::keys::running_attempts()))
      add(present.known(mesh::keys::attempt(start.attempt)), start.time);
    for (const auto& queued : present.all(mesh::keys::queued_attempts())) add(queued, queued.time);
  }

  JsonArray items;
  std::size_t omitted = 0;

 private:
  void add(const AttemptQueued& attempt, Time since) {
    if (!scope_.is_whole() && !scope_.covers(mesh::repository_of(present_, attempt.agent))) return;
    if (std::ssize(items) == limits::listed_in_view) {
      ++omitted;
      return;
    }
    const auto worker = present_.known(mesh::keys::agent(attempt.agent), Reading::with_text);
    const auto council =
        worker.review_council
            ? present_.last(mesh::keys::council(*worker.review_council), Reading::with_text)
            : std::nullopt;
    items.emplace_back(
        object_of({{"agent_id", worker.agent},
                   {"fleet_id", worker.fleet},
                   {"name", worker.role},
                   {"state", activity_of(present_, worker, attempt)},
                   {"runtime", attempt.runtime},
                   {"since", since},
                   {"doing", first_line_of(council ? council->subject : worker.prompt)}}));
  }

  const mesh::Present& present_;
  const mesh::Scope& scope_;
};

JsonObject teammate_json(const mesh::Present& present, const projections::Teammate& teammate) {
  const auto held = present.all(mesh::keys::held_tasks(teammate.id));
  const auto task = held.empty()
                        ? std::nullopt
                        : present.last(mesh::keys::task(held.front().task), Reading::with_text);
  return object_of({{"agent_id", teammate.id},
                    {"fleet_id", teammate.fleet},
                    {"name", teammate.address},
                    {"state", task ? "working" : "joined"},
                    {"since", task ? held.front().time : teammate.joined_at},
                    {"last_active_at", teammate.last_active_at},
                    {"doing", task ? first_line_of(task->brief.objective) : teammate.role}});
}

JsonObject run_json(const mesh::History& history, const RunId& id) {
  const auto run = mesh::Run::known(history, id, Reading::with_text);
  const auto& terms = run.terms;
  return object_of({{"run_id", id},
                    {"title", first_line_of(terms.goal ? terms.goal->statement : terms.title)},
                    {"since", terms.time},
                    {"progress", inspect::progress_of(history, run.graph)}});
}

JsonArray claims_of(const mesh::Present& present, const Repository& repository, Time now) {
  JsonArray claims;
  for (const auto& claim : mesh::live_claims(present, repository, now)) {
    claims.emplace_back(object_of({{"path", claim.pattern},
                                   {"agent_id", claim.agent},
                                   {"holder", mesh::name_or_role_of(present, claim.agent)},
                                   {"expires_at", claim.expires_at},
                                   {"reason", first_line_of(claim.reason)}}));
  }
  return claims;
}

JsonArray landings_of(const mesh::Present& present, const mesh::Scope& scope) {
  JsonArray landings;
  for (const auto& landing : mesh::live_landings(present)) {
    if (!scope.covers(landing.terms.repository)) continue;
    const auto& agent = landing.terms.agent;
    landings.emplace_back(object_of({{"landing_id", landing.id()},
                                     {"what", agent ? mesh::name_or_role_of(present, *agent)
                                                    : landing.terms.branch.value_or(short_form(
                                                          mesh::source_of(landing.terms)))},
                                     {"agent_id", agent},
                                     {"target", landing.terms.target},
                                     {"status", landing.stage()},
                                     {"pull_request", landing.state.pull_request},
                                     {"since", landing.terms.time}}));
  }
  return landings;
}

JsonObject spending_json(const projections::Spending& spending, Time start) {
  return object_of({{"since", start},
                    {"attempts", spending.attempts},
                    {"unpriced_attempts", spending.unpriced},
                    {"input_tokens", spending.input_tokens},
                    {"output_tokens", spending.output_tokens},
                    {"cost_micro_usd", spending.cost}});
}

}  // namespace

JsonObject repository_status(const Call& call) {
  const auto& log = call.services.log;
  auto& store = call.services.store;
  const auto repository = call.repository();
  const auto scope = call.scope.is_whole() ? mesh::Scope::around(repository) : call.scope;
  const auto now = log.now();
  const auto midnight = start_of_local_day(now);

  auto needs =
      store.ask([&](sqlite::Database& database) { return needs_of(database, log, scope); });
  const auto teammates = store.ask(projections::teammates_in, scope);
  const auto run_ids = store.ask(projections::runs_under_way, scope);
  const auto spending = store.ask(projections::spending_since, scope, midnight);

  const auto snapshot = log.read();
  const mesh::Present present{snapshot};
  WorkerList working{present, scope};
  for (const auto& teammate : teammates)
    working.items.emplace_back(teammate_json(present, teammate));
  JsonArray runs;
  for (const auto& id : run_ids) runs.emplace_back(run_json(present, id));
  return object_of({{"repository", repository},
                    {"needs_you", std::move(needs)},
                    {"working", std::move(working.items)},
                    {"more_workers", working.omitted},
                    {"runs", std::move(runs)},
                    {"claims", repository ? claims_of(present, *repository, now) : JsonArray()},
                    {"landings", landings_of(present, scope)},
                    {"today", spending_json(spending, midnight)}});
}

}  // namespace meshledger::mcp
