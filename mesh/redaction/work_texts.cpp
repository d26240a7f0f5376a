#include "mesh/redaction/work_texts.hpp"

#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"

namespace meshledger::mesh {
namespace {

class TextHolders {
 public:
  explicit TextHolders(const History& history) : history_{history} {}

  std::vector<Position> events() && { return std::move(events_); }

  void add_work(const AgentSpawned& agent) {
    if (agent.review_council) add_council(*agent.review_council);
    add(keys::revisions(agent.agent));
    add(keys::tests_of(agent.agent));
    for (const auto& ending : endings_of(agent.agent)) {
      if (ending.review) add_review(*ending.review);
    }
    for (const auto& id : landing_ids_of(history_, agent.agent)) add_landing(id);
  }

  /// Only a failure's output is quoted.
  void add_test_run(const Fact<TestsRan>& run) {
    events_.push_back(run.position);
    if (run.has_passed()) return;
    const auto revision =
        history_.first(keys::revisions(run.agent.value_or(AgentId{})), run.position);
    if (revision && failure_behind(*revision) == run.position)
      events_.push_back(revision->position);
    for (const auto& terms : history_.all(keys::landings())) {
      const auto last = history_.last(keys::landing_moves(terms.landing));
      if (last && last->tests == run.id) events_.push_back(last->position);
    }
  }

  void add_landing(const LandingId& landing) {
    add(keys::landing(landing));
    for (const auto& move : history_.all(keys::landing_moves(landing))) {
      events_.push_back(move.position);
      if (move.tests) add(keys::test_run(*move.tests));
      if (move.review) add_review(*move.review);
      if (move.council) add_council(*move.council);
      add_revisions_for(move);
    }
  }

 private:
  void add(const HistoryKey& key) {
    std::ranges::copy(history_.positions(key), std::back_inserter(events_));
  }

  std::vector<Fact<AttemptEnded>> endings_of(const AgentId& agent) const {
    std::vector<Fact<AttemptEnded>> endings;
    for (const auto& attempt : history_.all(keys::tries(agent))) {
      if (auto ending = history_.last(keys::ending(attempt.attempt)))
        endings.push_back(*std::move(ending));
    }
    return endings;
  }

  void add_council(const MessageId& id) {
    const auto council = history_.last(keys::council(id));
    if (!council) return;
    add(keys::message(id));
    events_.push_back(council->position);
    for (const auto& voter : council->voters) add(keys::ballots(id, voter.agent));
  }

  void add_review(const FleetId& review) {
    for (const auto& reviewer : history_.all(keys::members(review))) {
      events_.push_back(reviewer.position);
      if (reviewer.review_council) add_council(*reviewer.review_council);
      for (const auto& ending : endings_of(reviewer.agent)) events_.push_back(ending.position);
    }
  }

  /// The test run for whose failure the work was sent back.
  std::optional<Position> failure_behind(const Fact<RevisionRequested>& revision) const {
    if (revision.cause != RevisionCause::tests_failed) return std::nullopt;
    const auto is_of_its_work = [](const TestsRan& run) {
      return run.purpose != TestPurpose::base;
    };
    const auto run = history_.before(revision.position)
                         .last_that(keys::tests_of(revision.agent), is_of_its_work);
    return run ? std::optional{run->position} : std::nullopt;
  }

  /// A lander sends work back, and then waits for it with a code that says why.
  void add_revisions_for(const Fact<LandingMoved>& move) {
    if (move.stage != LandingStage::awaiting_work || !move.awaited || !move.code) return;
    const auto revision =
        history_.before(move.position).last(keys::revisions(AgentId{*move.awaited}));
    if (!revision) return;
    events_.push_back(revision->position);
    if (const auto run = failure_behind(*revision)) events_.push_back(*run);
  }

  const History& history_;
  std::vector<Position> events_;
};

}  // namespace

std::vector<Position> events_on_work_of(const History& history, const AgentId& agent) {
  TextHolders holders{history};
  if (const auto spawned = history.last(keys::agent(agent))) holders.add_work(*spawned);
  return std::move(holders).events();
}

std::vector<Position> events_of(const History& history, const TestRunId& run) {
  TextHolders holders{history};
  if (const auto ran = history.last(keys::test_run(run))) holders.add_test_run(*ran);
  return std::move(holders).events();
}

std::vector<Position> events_of(const History& history, const LandingId& landing) {
  TextHolders holders{history};
  holders.add_landing(landing);
  return std::move(holders).events();
}

std::vector<std::string> test_runs_and_landings_called(const History& history,
                                                       std::string_view short_id) {
  const auto is_called_so = [short_id](std::string_view id) { return short_id_of(id) == short_id; };
  std::vector<std::string> ids;
  for (const auto position : history.positions(keys::test_runs(), is_called_so))
    ids.push_back(history.fact<TestsRan>(position, Reading::typed_fields).id.str());
  for (const auto position : history.positions(keys::landings(), is_called_so))
    ids.push_back(history.fact<LandingQueued>(position, Reading::typed_fields).landing.str());
  return ids;
}

}  // namespace meshledger::mesh
