#include "mesh/landing/landing.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/revisions/rules.hpp"

namespace meshledger::mesh {
namespace {

const Tag<LandingQueued> landing_tag{'l', 'q'};
const Tag<LandingQueued> landings_of_source_tag{'l', 's'};
const Tag<LandingMoved> landing_moves_tag{'l', 'm'};
const Tag<LandingMoved> landing_waits_tag{'l', 'w'};
const Tag<LandingMoved> landings_at_tag{'l', 'r'};
const Tag<LandingMoved> landings_of_change_tag{'l', 'c'};
const Tag<LandingMoved> landings_by_tag{'l', 'a'};
const Tag<WorkDiscarded> discarding_tag{'l', 'd'};
const PresentTag<LandingQueued> live_landings_tag{'l', 'l'};

PresentKey<LandingQueued> live_landing(const LandingId& id) {
  return {live_landings_tag, {id.str()}};
}

/// The id whose events can end the wait that a move begins.
std::optional<std::string> awaited_by(const LandingMoved& move) {
  if (move.stage == LandingStage::awaiting_review && move.review) return move.review->str();
  if (move.stage == LandingStage::awaiting_approval && move.council) return move.council->str();
  // No event has that id, but a revision or a discard of an author's work ends this wait too.
  if (move.stage == LandingStage::awaiting_merge) return move.landing.str();
  return move.stage == LandingStage::awaiting_work ? move.awaited : std::nullopt;
}

bool has_finished(const History& history, const std::string& awaited) {
  if (const auto status = status_of(history, FleetId{awaited}))
    return status != FleetStatus::running;
  if (history.has(keys::agent(AgentId{awaited})))
    return !is_live(status_of(history, AgentId{awaited}));
  const MessageId council{awaited};
  return history.has(keys::resolution(council)) || objection_in(history, council);
}

}  // namespace

namespace keys {

Key<LandingQueued> landings() { return {landing_tag, {}}; }
Key<LandingQueued> landing(const LandingId& id) { return {landing_tag, {id.str()}}; }
Key<LandingQueued> landings_of(std::string_view source) {
  return {landings_of_source_tag, {source}};
}
Key<LandingMoved> landing_moves(const LandingId& id) { return {landing_moves_tag, {id.str()}}; }
Key<LandingMoved> landing_waits(std::string_view awaited) { return {landing_waits_tag, {awaited}}; }
Key<LandingMoved> landings_at(std::string_view result) { return {landings_at_tag, {result}}; }
Key<LandingMoved> landings_of_change(std::string_view commit) {
  return {landings_of_change_tag, {commit}};
}
Key<LandingMoved> landings_by(const AgentId& author) { return {landings_by_tag, {author.str()}}; }
Key<WorkDiscarded> discarding(const AgentId& agent) { return {discarding_tag, {agent.str()}}; }
PresentKey<LandingQueued> live_landings() { return {live_landings_tag, {}}; }

}  // namespace keys

std::optional<Landing> Landing::load(const History& history, const LandingId& id, Reading reading) {
  auto terms = history.last(keys::landing(id), reading);
  if (!terms) return std::nullopt;
  return of(history, *std::move(terms), reading);
}

Landing Landing::of(const History& history, Fact<LandingQueued> terms, Reading reading) {
  auto state =
      history.last(keys::landing_moves(terms.landing), reading)
          .value_or(Fact<LandingMoved>{{.landing = terms.landing}, terms.position, terms.time});
  return {.terms = std::move(terms), .state = std::move(state)};
}

LandingMoved Landing::move(LandingStage to) const {
  return {.landing = id(),
          .stage = to,
          .authors = state.authors,
          .onto = state.onto,
          .result = state.result,
          .change = state.change,
          .tests = state.tests,
          .review = state.review,
          .council = state.council,
          .pull_request = state.pull_request};
}

bool Landing::is_wait_over(const History& history) const {
  const auto awaited = awaited_by(state);
  if (!awaited) return false;
  // That voids what was to be reviewed or approved, even if it came before the wait began.
  const auto is_outdated = [&](const Contribution& author) {
    return !is_finished_work(history, author);
  };
  if (stage() == LandingStage::awaiting_merge)
    return std::ranges::any_of(state.authors, is_outdated);
  return has_finished(history, *awaited) || (stage() != LandingStage::awaiting_work &&
                                             std::ranges::any_of(state.authors, is_outdated));
}

std::string source_of(const LandingQueued& terms) {
  if (terms.agent) return terms.agent->str();
  return terms.run ? terms.run->str() : terms.commit.value_or("");
}

bool is_same_queue(const LandingQueued& one, const LandingQueued& other) {
  return one.repository == other.repository && one.target == other.target && one.host == other.host;
}

std::vector<Landing> live_landings(const Present& present) {
  std::vector<Landing> landings;
  for (auto& terms : present.all(keys::live_landings()))
    landings.push_back(Landing::of(present, std::move(terms)));
  std::ranges::sort(landings, {}, [](const Landing& landing) { return landing.terms.position; });
  return landings;
}

std::set<LandingId> landing_ids_of(const History& history, const AgentId& worker) {
  std::set<LandingId> ids;
  const auto add = [&](const auto& key) {
    for (const auto& fact : history.all(key)) ids.insert(fact.landing);
  };
  add(keys::landings_of(worker.str()));
  add(keys::landing_waits(worker.str()));
  add(keys::landings_by(worker));
  return ids;
}

std::optional<Landing> landing_awaiting(const History& history, const MessageId& council) {
  const auto wait = history.last(keys::landing_waits(council.str()));
  auto landing = wait ? Landing::load(history, wait->landing) : std::nullopt;
  if (!landing || has_ended(landing->stage()) || landing->state.council != council)
    return std::nullopt;
  return landing;
}

std::optional<Fact<BallotCast>> objection_in(const History& history, const MessageId& council,
                                             Reading reading) {
  const auto terms = history.last(keys::council(council));
  if (!terms) return std::nullopt;
  for (const auto& voter : terms->voters) {
    auto ballot = history.last(keys::ballots(council, voter.agent), reading);
    if (ballot && !ballot->vote.approve && ballot->note) return ballot;
  }
  return std::nullopt;
}

bool is_finished_work(const History& history, const Contribution& author) {
  const auto ending = last_ending_of(history, author.agent);
  return ending && ending->status == AgentStatus::complete && ending->worktree &&
         ending->worktree->commit == author.commit && !history.has(keys::discarding(author.agent));
}

std::optional<Refusal> check_unsettled(const History& history, const AgentId& agent) {
  if (const auto discarded = history.last(keys::discarding(agent))) {
    return refuse(Refusal::wrong_status,
                  "the work of agent {} was discarded; `git branch NAME {}` brings it back", agent,
                  discarded->commit);
  }
  // The work may be in several queues, and one that gives up takes nothing back from another.
  const auto still_stands = [&](const Fact<LandingMoved>& move) {
    return history.known(keys::landing_moves(move.landing)).position == move.position;
  };
  const auto latest = history.last_that(keys::landings_by(agent), still_stands);
  if (!latest) return std::nullopt;
  return refuse(Refusal::wrong_status,
                "the work of agent {} {} as commit {}; ask for more with `meshledger do`", agent,
                latest->stage == LandingStage::landed ? "has landed" : "is just landing",
                latest->result.value_or(""));
}

IndexChanges EventIndexer::operator()(const LandingQueued& event) const {
  IndexChanges changes{.added = {keys::landing(event.landing), keys::landings_of(source_of(event)),
                                 live_landing(event.landing)}};
  if (event.branch) changes.added.push_back(keys::landings_of("refs/heads/" + *event.branch));
  return changes;
}

IndexChanges EventIndexer::operator()(const LandingMoved& event) const {
  IndexChanges changes{.added = {keys::landing_moves(event.landing)}};
  if (has_ended(event.stage)) changes.dropped.push_back(live_landing(event.landing));
  if (const auto awaited = awaited_by(event)) {
    changes.added.push_back(keys::landing_waits(*awaited));
    for (const auto& author : event.authors) {
      if (author.agent.str() != awaited)
        changes.added.push_back(keys::landing_waits(author.agent.str()));
    }
  }
  if (event.stage != LandingStage::moving && event.stage != LandingStage::landed) return changes;
  if (event.result) changes.added.push_back(keys::landings_at(*event.result));
  if (event.change) changes.added.push_back(keys::landings_of_change(event.change->commit));
  for (const auto& author : event.authors) changes.added.push_back(keys::landings_by(author.agent));
  return changes;
}

IndexChanges EventIndexer::operator()(const WorkDiscarded& event) const {
  if (!event.agent) return {};
  return {.added = {keys::discarding(*event.agent)}};
}

}  // namespace meshledger::mesh
