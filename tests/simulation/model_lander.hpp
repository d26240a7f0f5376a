#pragma once

#include "tests/simulation/landing_world.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {

inline std::vector<AgentId> people() { return {AgentId{"ada"}, AgentId{"bob"}}; }

/// Takes one step at a time, so that anything can happen between two. It is careless wherever the
/// rules must stop it: it may go on after failed tests, and without asking how a council ended.
class ModelLander {
 public:
  ModelLander(LandingWorld& world, std::string target)
      : world_{world}, target_{std::move(target)} {}

  /// False if it has nothing to do.
  bool step() {
    if (planned_) {
      // The work may have been revised, or the landing withdrawn, while it was tested.
      record(*std::exchange(planned_, std::nullopt));
      return true;
    }
    auto due = mesh::live_landings(world_.present());
    std::erase_if(due,
                  [&](const auto& each) { return each.terms.target != target_ || !each.is_due(); });
    if (due.empty()) return end_pull_request();
    const auto intent = std::ranges::find(due, moving, &mesh::Landing::stage);
    if (intent == due.end()) {
      planned_ = plan(due.front());
    } else if (!follow_through(*intent)) {
      planned_ = plan(*intent);
    }
    return true;
  }

  void die() { planned_.reset(); }

 private:
  using enum LandingStage;

  std::vector<std::string>& ref() { return world_.refs.at(target_); }

  /// False if the target has moved since the intent.
  bool follow_through(const mesh::Landing& landing) {
    const auto result = landing.state.result.value_or("");
    if (landing.terms.opens_pull_request) {
      auto wait = landing.move(awaiting_merge);
      wait.pull_request = "address";
      REQUIRE(world_.ask(mesh::MoveLanding{wait}));
      return true;
    }
    if (std::ranges::count(ref(), result) > 0) {
      REQUIRE(world_.ask(mesh::MoveLanding{landing.move(landed)}));
      return true;
    }
    if (ref().back() != landing.state.onto) return false;
    world_.commit();  // The disk has the intent before the ref moves.
    ref().push_back(result);
    return true;
  }

  /// As a sync finds one to be merged or closed. False if none is open.
  bool end_pull_request() {
    for (const auto& landing : mesh::live_landings(world_.present())) {
      if (landing.terms.target != target_ || landing.stage() != awaiting_merge) continue;
      const bool is_merged = !world_.one_in(4);
      auto end = landing.move(is_merged ? landed : refused);
      if (is_merged) end.result = world_.fresh("squashed");
      REQUIRE(world_.ask(mesh::MoveLanding{end}));
      world_.commit();
      if (is_merged) ref().push_back(end.result.value_or(""));
      return true;
    }
    return false;
  }

  LandingMoved plan(const mesh::Landing& landing) {
    const auto& terms = landing.terms;
    if (world_.one_in(40)) return landing.move(unjudged);
    auto work = terms.commit.value_or("");
    LandingMoved move{.landing = terms.landing};
    if (terms.agent) {
      const auto ending = mesh::last_ending_of(world_.present(), *terms.agent);
      if (!ending) return waiting_for(terms.landing, *terms.agent);
      if (ending->status != AgentStatus::complete || !ending->worktree)
        return landing.move(refused);
      work = ending->worktree->commit;
      move.authors = {{.agent = *terms.agent, .commit = work}};
    }
    if (move.authors == landing.state.authors) move = landing.move(queued);
    if (const auto cause = cause_to_send_back(move)) return send_back(landing, *cause);

    const auto result = world_.fresh(work + "-merged");
    const bool passes = !world_.one_in(8);
    move.onto = ref().back();
    move.result = result;
    move.change = change_named(result, work);
    move.tests = world_.test(result, passes);
    move.stage = passes || world_.one_in(2) ? next_stage_of(move) : refused;
    return move;
  }

  std::optional<RevisionCause> cause_to_send_back(const LandingMoved& move) {
    if (move.council && mesh::objection_in(world_.present(), *move.council))
      return RevisionCause::approval_declined;
    return world_.one_in(10) ? std::optional{RevisionCause::conflict} : std::nullopt;
  }

  /// Only "main" has a policy.
  LandingStage next_stage_of(const LandingMoved& move) {
    if (target_ != "main" || move.council) return moving;
    return !move.review && world_.one_in(4) ? awaiting_review : awaiting_approval;
  }

  static LandingMoved waiting_for(const LandingId& landing, const AgentId& agent) {
    return {.landing = landing, .stage = awaiting_work, .awaited = agent.str()};
  }

  LandingMoved send_back(const mesh::Landing& landing, RevisionCause cause) {
    const auto& agent = landing.terms.agent;
    return agent && world_.ask(revision_of(world_.present(), *agent, cause))
               ? waiting_for(landing.id(), *agent)
               : landing.move(refused);
  }

  void record(LandingMoved move) {
    const auto change = move.change.value_or(Change{});
    if (move.stage == awaiting_review) move.review = start_review(change);
    if (move.stage == awaiting_approval) {
      const auto council =
          approval_council(world_.fresh("council"), move.landing, change, people());
      REQUIRE(world_.ask(council));
      move.council = council.council;
    }
    if (!world_.ask(mesh::MoveLanding{move}))
      world_.ask(mesh::MoveLanding{{.landing = move.landing, .stage = refused, .code = "stopped"}});
  }

  FleetId start_review(const Change& change) {
    const auto fleet = world_.fresh("review");
    mesh::SpawnFleet spawn{.fleet = {.fleet = FleetId{fleet}}, .new_agents = {}};
    for (auto count = 1 + world_.below(2); count > 0; --count)
      spawn.new_agents.push_back(new_reviewer(fleet, world_.fresh("reviewer")));
    REQUIRE(world_.ask(spawn));
    for (const auto& each : spawn.new_agents)
      REQUIRE(world_.ask(review_council_of(each.agent, change)));
    return spawn.fleet.fleet;
  }

  LandingWorld& world_;
  std::string target_;
  std::optional<LandingMoved> planned_;
};

}  // namespace meshledger::testing
