#include "bridges/notices/news.hpp"

#include <algorithm>
#include <set>

#include "landing/codes.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/runs/task.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::notices {
namespace {

namespace keys = mesh::keys;
using Kind = Notice::Kind;

/// A budget has one notice of its own, however many workers it stops.
bool is_failure(const AttemptEnded& ending) {
  return ending.status != AgentStatus::complete &&
         ending.stopped_reason != StoppedReason::cancelled &&
         ending.stopped_reason != StoppedReason::budget_exhausted;
}

/// A task that only shares another's fate is none.
bool is_failure(const TaskMoved& move) {
  return (mesh::is_failure(move.to) || move.shortfall) && move.failure != FailureKind::cancelled &&
         move.failure != FailureKind::dependency_failed &&
         move.failure != FailureKind::budget_exhausted;
}

bool has_seat_of_person(const mesh::History& history, const CouncilOpened& terms) {
  return std::ranges::any_of(terms.voters, [&](const Voter& voter) {
    return mesh::is_seat_of_person(history, terms, voter.agent);
  });
}

struct NewsFilter {
  mesh::History history;
  Position position;

  bool operator()(const UsageCharged& /*charge*/) const {
    return !mesh::crossings_at(history, position).empty();
  }
  bool operator()(const MessageSent& sent) const {
    return mesh::is_to_person(history, sent) && !mesh::is_person(history, sent.sender);
  }
  bool operator()(const CouncilOpened& terms) const {
    return std::ranges::count(terms.voters, Actor::the_operator().id, &Voter::agent) > 0 ||
           has_seat_of_person(history, terms);
  }
  bool operator()(const AttemptEnded& ending) const { return is_failure(ending); }
  bool operator()(const TaskMoved& move) const {
    return is_failure(move) || (mesh::has_ended(move.to) && move.headcount.engaged == 0);
  }
  bool operator()(const FleetStatusChanged& change) const {
    return change.status != FleetStatus::running && change.status != FleetStatus::pending;
  }
  bool operator()(const LandingMoved& move) const {
    // Later commits of the same work have taken its place, which is what their author asked for.
    if (move.code == landing::codes::superseded.name && move.pull_request) return false;
    return move.stage == LandingStage::refused || move.stage == LandingStage::unjudged;
  }
  bool operator()(const auto& /*other*/) const { return false; }
};

std::string command_on(std::string_view verb, const auto& id) {
  return fmt::format("meshledger {} {}", verb, short_form(id.str()));
}

std::string cause_of(const AttemptEnded& ending) {
  if (ending.error) return error_excerpt_of(ending.error->content());
  return ending.stopped_reason ? std::string{name_of(*ending.stopped_reason)} : "";
}

/// How many of a fleet's workers, or of a run's tasks, have completed.
struct Score {
  std::string_view noun;
  std::size_t done = 0;
  std::size_t all = 0;
};

/// Takes the events of one commit that pass NewsFilter, with their texts.
class NoticeWriter {
 public:
  NoticeWriter(const eventlog::Snapshot& log, Commit commit, Time now)
      : present_{log}, before_{log, commit.start}, after_{log, commit.end}, now_{now} {}

  void take(const Event& event) {
    std::visit([&](const auto& body) { this->take(body, event.position); }, event.body);
  }

  std::vector<Notice> finish() && {
    for (const auto& run : runs_) tell_of_end(mesh::Run::known(after_, run, Reading::with_text));
    return std::move(notices_);
  }

 private:
  static void take(const auto& /*other*/, Position /*position*/) {}

  void take(const MessageSent& sent, Position /*position*/) {
    const auto& person = sent.recipients.at(0);
    if (present_.has(keys::acknowledgement(sent.message, person))) return;
    const bool asks = mesh::is_question(sent);
    notices_.push_back(
        {.kind = asks ? Kind::question : Kind::message,
         .title = fmt::format("{} {} {}", name_of_agent(sent.sender), asks ? "asks" : "wrote to",
                              person == Actor::the_operator().id ? "you" : name_of_agent(person)),
         .text = excerpt_of(sent.payload.content()),
         .commands = {asks ? command_on("send", sent.message) + " TEXT"
                           : command_on("show", sent.message)}});
  }

  void take(const CouncilOpened& terms, Position /*position*/) {
    const auto council = mesh::Council::load(present_, terms.council);
    if (!council || mesh::is_moot(present_, terms.council) ||
        council->tally(now_).status != CouncilStatus::open)
      return;
    const bool needs_signer = has_seat_of_person(present_, terms);
    notices_.push_back(
        {.kind = Kind::approval,
         .title = "An approval is waiting",
         .text = excerpt_of(terms.subject.content()),
         .commands = {command_on(needs_signer ? "approve" : "show", terms.council)}});
  }

  void take(const UsageCharged& /*charge*/, Position position) {
    for (const auto& standing : mesh::crossings_at(present_, position)) {
      notices_.push_back(
          {.kind = Kind::budget,
           .title = standing.is_exhausted()
                        ? "A budget is exhausted, and its work is stopped"
                        : fmt::format("A budget is {}% spent", standing.percent()),
           .text = mesh::describe(standing),
           .commands = {"meshledger " + mesh::resume_command(standing).value_or("cost")}});
    }
  }

  void take(const AttemptEnded& ending, Position /*position*/) {
    if (!is_last_word(ending)) return;
    const bool is_lost = ending.status == AgentStatus::interrupted;
    notices_.push_back(
        {.kind = Kind::failure,
         .title = fmt::format("Worker {} {}", name_of_agent(ending.agent),
                              is_lost ? "was interrupted" : "failed"),
         .text = cause_of(ending),
         .commands = {command_on("logs", ending.agent), command_on("retry", ending.agent)}});
  }

  void take(const TaskMoved& move, Position position) {
    runs_.insert(move.run);
    const auto task = mesh::Task::known(present_, move.task, Reading::with_text);
    if (!is_failure(move) || task.state.position != position) return;
    const auto& name = task.terms.brief.name;
    Notice notice{
        .kind = Kind::failure,
        .title = fmt::format("Task {} {}",
                             name_excerpt_of(name ? name->content() : short_form(task.label())),
                             move.shortfall ? "was not achieved" : "failed"),
        .text = cause_of_failure(task),
        .commands = {command_on("retry", move.task)}};
    if (move.agent && present_.has(keys::agent(*move.agent)))
      notice.commands.insert(notice.commands.begin(), command_on("logs", *move.agent));
    notices_.push_back(std::move(notice));
  }

  void take(const LandingMoved& move, Position /*position*/) {
    const auto terms = present_.known(keys::landing(move.landing));
    // Work that did not finish has had a notice of its own.
    if (terms.agent && mesh::status_of(after_, *terms.agent) != AgentStatus::complete) return;
    const auto name = terms.agent ? name_of_agent(*terms.agent)
                                  : name_excerpt_of(terms.branch.value_or("a change"));
    notices_.push_back({.kind = Kind::failure,
                        .title = fmt::format("The landing of {} failed", name),
                        .text = move.note ? excerpt_of(move.note->content()) : "",
                        .commands = {command_on("show", move.landing)}});
  }

  void take(const FleetStatusChanged& change, Position position) {
    if (after_.has(keys::run(change.fleet))) {
      runs_.insert(change.fleet);
      return;
    }
    // An imported fleet ends without an attempt, and whoever cancels one knows of its end.
    const auto cause = after_.event_at({position.index - 1});
    const auto* ending = cause ? std::get_if<AttemptEnded>(&cause->body) : nullptr;
    if (ending != nullptr && ending->stopped_reason != StoppedReason::cancelled)
      tell_of_end(change);
  }

  /// A retry, a discussion, a task or the author under review takes the others up.
  bool is_last_word(const AttemptEnded& ending) const {
    const auto attempt = present_.last(keys::tries(ending.agent));
    if (!attempt || attempt->attempt != ending.attempt ||
        present_.known(keys::agent(ending.agent)).review_council)
      return false;
    // Its task has no say in a revision that was asked for after the task's end.
    const auto start = present_.last(keys::task_move(ending.agent));
    return !start ||
           mesh::has_ended(mesh::phase_of(before_.before(attempt->position), start->task));
  }

  std::string cause_of_failure(const mesh::Task& task) const {
    if (const auto& reason = task.state.reason) return error_excerpt_of(reason->content());
    const auto word = task.last_report(present_, Reading::with_text);
    if (word && word->report && task.state.shortfall)
      return excerpt_of(word->report->summary.content());
    if (word && word->note) return error_excerpt_of(word->note->content());
    if (const auto ending = task.worker_ending(present_, Reading::with_text);
        ending && ending->error)
      return cause_of(*ending);
    return std::string{name_of(task.state.failure.value_or(FailureKind::unknown))};
  }

  void tell_of_end(const FleetStatusChanged& change) {
    const auto workers = after_.all(keys::members(change.fleet));
    if (workers.empty() || workers.front().review_council) return;
    const auto done = std::ranges::count_if(workers, [this](const AgentSpawned& worker) {
      return mesh::status_of(after_, worker.agent) == AgentStatus::complete;
    });
    const auto first = after_.fact<AgentSpawned>(workers.front().position, Reading::with_text);
    add_end(change.fleet, "Fleet",
            {.noun = "worker", .done = static_cast<std::size_t>(done), .all = workers.size()},
            first.prompt.content());
  }

  void tell_of_end(const mesh::Run& run) {
    const auto earlier = mesh::Run::load(before_, run.id());
    if (!run.is_at_rest(after_) || run.status == RunStatus::cancelled ||
        (earlier && earlier->is_at_rest(before_)))
      return;
    const auto& terms = run.terms;
    const auto purpose = terms.goal ? std::optional{terms.goal->statement} : terms.title;
    const Score score{.noun = "task",
                      .done = mesh::headcount_of(after_, run.graph).completed,
                      .all = mesh::size_of(after_, run.graph)};
    add_end(run.id(), "Run", score, purpose ? purpose->content() : "");
  }

  void add_end(const FleetId& fleet, std::string_view noun, Score score, std::string_view purpose) {
    // A worker hears of the end of what it started, and a lone failure has had its own notice.
    const auto creation = after_.event_at(after_.known(keys::fleet(fleet)).position);
    if (!creation || creation->actor.kind == ActorKind::worker ||
        (score.all == 1 && std::ranges::count(notices_, Kind::failure, &Notice::kind) > 0 &&
         score.done == 0))
      return;
    notices_.push_back({.kind = Kind::run,
                        .title = fmt::format("{} ended: {} of {} completed", noun, score.done,
                                             counted(score.all, score.noun)),
                        .text = excerpt_of(purpose),
                        .commands = {command_on("show", fleet)}});
  }

  std::string name_of_agent(const AgentId& agent) const {
    return name_excerpt_of(mesh::name_or_role_of(present_, agent));
  }

  mesh::History present_;
  mesh::History before_;
  mesh::History after_;
  Time now_;
  /// Those that the commit may have ended.
  std::set<RunId> runs_;
  std::vector<Notice> notices_;
};

}  // namespace

bool may_be_news(const eventlog::Snapshot& log, const Event& event) {
  return std::visit(NewsFilter{.history = mesh::History{log}, .position = event.position},
                    event.body);
}

std::vector<Notice> notices_of(const eventlog::Snapshot& log, Commit commit, Time now) {
  // A backup has replaced the log since.
  if (commit.end > log.end()) return {};
  NoticeWriter writer{log, commit, now};
  for (auto position = commit.start; position < commit.end; position = position.next()) {
    const auto event = log.event(position, Reading::with_text);
    if (now - event.time <= limits::notice_age && may_be_news(log, event)) writer.take(event);
  }
  return std::move(writer).finish();
}

}  // namespace meshledger::notices
