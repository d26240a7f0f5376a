#include "tests/simulation/landing_checker.hpp"

#include <algorithm>

namespace meshledger::testing {
namespace {

bool is_final(LandingStage stage) {
  using enum LandingStage;
  return stage == landed || stage == refused || stage == unjudged || stage == withdrawn;
}

}  // namespace

void LandingChecker::take(const Event& event) {
  position_ = event.position;
  std::visit([this](const auto& body) { this->see(body); }, event.body);
}

void LandingChecker::expect(bool is_so, std::string_view rule) {
  if (!is_so) violations_.push_back(fmt::format("event {}: {}", position_.index, rule));
}

void LandingChecker::see(const AttemptQueued& event) {
  auto& agent = agents_.at(event.agent);
  expect(!agent.is_discarded, "discarded work is not revised");
  check_unlanded(event.agent);
  agent.is_at_work = true;
  agent.commit.reset();
}

void LandingChecker::see(const AttemptEnded& event) {
  auto& agent = agents_.at(event.agent);
  agent.is_at_work = false;
  if (event.status != AgentStatus::complete || !event.worktree) return;
  agent.commit = event.worktree->commit;
  const auto tested = passed_.find(event.tests.value_or(TestRunId{}));
  expect(tested != passed_.end() && tested->second == agent.commit,
         "work is complete only with tests that passed on its commit");
}

void LandingChecker::see(const WorkDiscarded& event) {
  if (!event.agent) return;
  check_unlanded(*event.agent);
  agents_.at(*event.agent).is_discarded = true;
}

void LandingChecker::see(const TestsRan& event) {
  const auto has_failed = [](const TestResult& result) { return result.exit_code != 0; };
  if (std::ranges::none_of(event.results, has_failed)) passed_[event.id] = event.commit;
}

void LandingChecker::see(const BallotCast& event) {
  if (!event.vote.approve && event.note) contested_.insert(event.council);
}

void LandingChecker::see(const LandingQueued& event) {
  for (const auto& [id, other] : landings_) {
    expect(is_final(other.state.stage) || other.terms.target != event.target ||
               other.terms.agent != event.agent || other.terms.commit != event.commit,
           "the same work is in a queue only once");
  }
  landings_[event.landing] = {.terms = event, .state = {.landing = event.landing}};
}

void LandingChecker::see(const LandingMoved& event) {
  auto& landing = landings_.at(event.landing);
  const auto& before = landing.state;
  expect(!is_final(before.stage), "a landing ends only once");
  if (event.stage == LandingStage::moving) check_intent(landing, event);
  if (event.stage == LandingStage::withdrawn)
    expect(before.stage != LandingStage::moving, "an intent is not withdrawn");
  if (event.stage == LandingStage::queued)
    expect(!has_reason_to_wait(before), "a landing is resumed only when its wait is over");
  if (event.stage == LandingStage::landed) {
    if (landing.terms.opens_pull_request) {
      expect(before.stage == LandingStage::awaiting_merge && before.change == event.change,
             "what a forge merges is the change of an open pull request");
    } else {
      expect(before.stage == LandingStage::moving && before.result == event.result,
             "what lands is what the intent named");
    }
    landed_[landing.terms.target].push_back(event.result.value_or(""));
  }
  landing.state = event;
}

void LandingChecker::check_intent(const Landing& landing, const LandingMoved& intent) {
  for (const auto& [id, other] : landings_) {
    if (id == intent.landing || other.terms.target != landing.terms.target) continue;
    expect(other.state.stage != LandingStage::moving, "a queue has one intent at a time");
    expect(other.state.stage != LandingStage::landed || !other.terms.agent ||
               other.terms.agent != landing.terms.agent,
           "an agent's work lands on a target at most once");
  }
  const auto tested = passed_.find(intent.tests.value_or(TestRunId{}));
  expect(tested != passed_.end() && tested->second == intent.result,
         "nothing lands without tests that passed on that very commit");
  for (const auto& author : intent.authors)
    expect(is_current(author), "only an author's latest, finished work lands");
  if (!intent.council) return;
  const auto outcome = outcomes_.find(*intent.council);
  const auto& approved = councils_.at(*intent.council).change;
  expect(outcome != outcomes_.end() && outcome->second == CouncilStatus::ratified && approved &&
             intent.change && approved->patch == intent.change->patch,
         "a council that is named has ratified this patch");
}

void LandingChecker::check_unlanded(const AgentId& agent) {
  for (const auto& [id, landing] : landings_) {
    const auto stage = landing.state.stage;
    expect((stage != LandingStage::moving && stage != LandingStage::landed) ||
               landing.terms.agent != agent,
           "work that is landing or has landed is neither revised nor discarded");
  }
}

bool LandingChecker::is_current(const Contribution& author) const {
  const auto& agent = agents_.at(author.agent);
  return !agent.is_discarded && agent.commit == author.commit;
}

bool LandingChecker::has_reason_to_wait(const LandingMoved& state) const {
  if (state.stage == LandingStage::awaiting_work)
    return agents_.at(AgentId{state.awaited.value_or("")}).is_at_work;
  const auto is_still_so = [this](const Contribution& author) { return is_current(author); };
  if (!std::ranges::all_of(state.authors, is_still_so)) return false;
  if (state.stage == LandingStage::awaiting_merge) return true;
  if (state.stage == LandingStage::awaiting_review) {
    return std::ranges::any_of(agents_, [&](const auto& each) {
      return each.second.fleet == state.review && each.second.is_at_work;
    });
  }
  return state.council && !outcomes_.contains(*state.council) &&
         !contested_.contains(*state.council);
}

void LandingChecker::check_waits() {
  using enum LandingStage;
  for (const auto& [id, landing] : landings_) {
    const auto stage = landing.state.stage;
    if (stage == awaiting_work || stage == awaiting_review || stage == awaiting_approval ||
        stage == awaiting_merge)
      expect(has_reason_to_wait(landing.state), "no landing waits for something that has ended");
  }
}

std::vector<std::string> LandingChecker::verdict(const Refs& refs) {
  for (const auto& [id, landing] : landings_)
    expect(is_final(landing.state.stage), "every landing ends");
  for (auto [target, commits] : refs) {
    std::erase_if(commits, [](const std::string& commit) { return commit.starts_with("pushed"); });
    expect(commits == landed_[target],
           "the log and the ref agree on what has landed, and in what order");
  }
  return violations_;
}

}  // namespace meshledger::testing
