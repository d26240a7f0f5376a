// The rules of landing on a real log, with authors, reviewers, people, landers, other pushers and
// crashes played by a seeded generator. A lander's choices come from the log and the refs alone.

#include "tests/simulation/model_lander.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

namespace keys = mesh::keys;

class LandingSimulation {
 public:
  LandingSimulation(Ledger& ledger, unsigned seed) : world_{ledger, seed} {}

  /// False if it came to a state in which nobody could move a landing.
  bool play() {
    constexpr int most_steps = 3000;
    open();
    for (int step = 0; step < most_steps; ++step) {
      if (world_.one_in(25)) crash();
      if (step < 60 && world_.one_in(6)) interfere();
      if (!make_progress()) {
        world_.commit();
        return mesh::live_landings(world_.present()).empty();
      }
      if (world_.one_in(8)) world_.commit();
    }
    return false;
  }

  const Refs& refs() const { return world_.refs; }

 private:
  void open() {
    const auto fleet = world_.fresh("fleet");
    mesh::SpawnFleet spawn{.fleet = {.fleet = FleetId{fleet}}, .new_agents = {}};
    for (auto count = 1 + world_.below(3); count > 0; --count) {
      spawn.new_agents.push_back(new_author(fleet, world_.fresh("author")));
      authors_.push_back(spawn.new_agents.back().agent.agent);
    }
    REQUIRE(world_.ask(spawn, Actor::the_operator()));
    for (const auto& author : authors_) queue(author);
    queue(std::nullopt);
    world_.commit();
  }

  /// Without an author, it is a person's commit.
  void queue(const std::optional<AgentId>& author) {
    auto terms = landing_named(world_.fresh("landing"), world_.one_in(3) ? "release" : "main");
    terms.agent = author;
    terms.opens_pull_request = world_.one_in(4);
    if (!author) terms.commit = world_.fresh("commit");
    world_.ask(mesh::QueueLanding{terms}, Actor::the_operator());
  }

  void crash() {
    world_.crash();
    for (auto& lander : landers_) lander.die();
  }

  /// Much of this is refused, as it should be.
  void interfere() {
    const auto& author = authors_[world_.below(authors_.size())];
    const auto live = mesh::live_landings(world_.present());
    const auto roll = world_.below(12);
    if (roll < 3) {
      queue(author);
    } else if (roll < 6) {
      world_.ask(revision_of(world_.present(), author), Actor::the_operator());
    } else if (roll < 7) {
      world_.ask(mesh::Discard{{.repository = Repository{"repository"},
                                .branch = "branch",
                                .commit = "commit",
                                .agent = author}},
                 Actor::the_operator());
    } else if (roll < 8 && !live.empty()) {
      world_.ask(mesh::WithdrawLanding{live[world_.below(live.size())].id()},
                 Actor::the_operator());
    } else {
      world_.refs.at(world_.one_in(2) ? "main" : "release").push_back(world_.fresh("pushed"));
    }
  }

  bool make_progress() {
    std::array<std::function<bool()>, 4> players{[&] { return landers_[0].step(); },
                                                 [&] { return landers_[1].step(); },
                                                 [&] { return work(); }, [&] { return vote(); }};
    std::ranges::rotate(players, players.begin() + world_.below(players.size()));
    return std::ranges::any_of(players, [](const auto& player) { return player(); });
  }

  /// Takes one queued attempt from its start to its end.
  bool work() {
    const auto queued_attempts = world_.present().all(keys::queued_attempts());
    if (queued_attempts.empty()) return false;
    const auto& attempt = queued_attempts[world_.below(queued_attempts.size())];
    const auto key = SecretKey::generate();
    REQUIRE(world_.ask(mesh::StartAttempt{
        {.attempt = attempt.attempt, .agent = attempt.agent, .key = key.public_key()}}));
    if (const auto council = world_.present().known(keys::agent(attempt.agent)).review_council) {
      review(attempt, *council, key);
    } else {
      write(attempt);
    }
    return true;
  }

  void write(const AttemptQueued& attempt) {
    const auto commit = world_.fresh("commit");
    const bool passes = !world_.one_in(4);
    mesh::EndAttempt command{.ending = ending_on(attempt.attempt, attempt.agent, commit)};
    command.ending.tests = world_.test(commit, passes, attempt.agent);
    REQUIRE(world_.ask(command) == passes);
    if (passes) return;

    command.ending.status = AgentStatus::failed;
    command.ending.failure = FailureKind::tests_failed;
    if (mesh::automatic_revisions_of(world_.present(), attempt.agent) < 2) {
      const auto next = revision_of(world_.present(), attempt.agent, RevisionCause::tests_failed);
      command.retry = next.attempt;
      command.revision = next.revision;
    }
    REQUIRE(world_.ask(command));
  }

  void review(const AttemptQueued& attempt, const MessageId& council, const SecretKey& key) {
    const bool votes = !world_.one_in(4);
    if (votes) {
      mesh::CastVote ballot{
          .council = council, .voter = attempt.agent, .approve = !world_.one_in(3)};
      ballot.signature = mesh::sign(world_.present(), ballot, key);
      REQUIRE(world_.ask(
          ballot,
          {.id = attempt.agent, .kind = ActorKind::worker, .assurance = Assurance::authenticated}));
    }
    REQUIRE(world_.ask(mesh::EndAttempt{
        .ending = {.attempt = attempt.attempt,
                   .agent = attempt.agent,
                   .status = votes ? AgentStatus::complete : AgentStatus::failed}}));
  }

  bool vote() {
    for (const auto& landing : mesh::live_landings(world_.present())) {
      const auto& council = landing.state.council;
      if (landing.stage() != LandingStage::awaiting_approval || !council) continue;
      for (const auto& person : people()) {
        if (world_.present().has(keys::ballots(*council, person))) continue;
        REQUIRE(
            world_.ask(mesh::CastVote{.council = *council,
                                      .voter = person,
                                      .approve = !world_.one_in(3),
                                      .note = world_.one_in(2) ? std::optional{Text::salted("why")}
                                                               : std::nullopt},
                       Actor::the_operator()));
        return true;
      }
    }
    return false;
  }

  LandingWorld world_;
  std::array<ModelLander, 2> landers_{ModelLander{world_, "main"}, ModelLander{world_, "release"}};
  std::vector<AgentId> authors_;
};

/// Whether the scheduler wrote it, in the same commit as its cause.
bool is_resumption(const Event& event) {
  const auto* move = std::get_if<LandingMoved>(&event.body);
  return move != nullptr && move->stage == LandingStage::queued;
}

TEST_CASE("random landings all end, and keep the invariants through revisions, races and crashes") {
  constexpr unsigned seeds = 300;
  Ledger ledger;
  for (const auto& person : people()) ledger.enrol(person.str());
  std::set<std::string> met;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    CAPTURE(seed);
    Position position{ledger.size()};
    Refs refs;
    {
      LandingSimulation simulation{ledger, seed};
      REQUIRE(simulation.play());
      refs = simulation.refs();
    }
    LandingChecker checker;
    bool is_between_commands = true;
    for (const auto log = ledger.log().read(); position < log.end(); position = position.next()) {
      const auto event = log.event(position, Reading::typed_fields);
      if (is_between_commands && !is_resumption(event)) checker.check_waits();
      checker.take(event);
      is_between_commands = event.ends_command;
      if (const auto* move = std::get_if<LandingMoved>(&event.body))
        met.emplace(name_of(move->stage));
      if (const auto* revision = std::get_if<RevisionRequested>(&event.body))
        met.emplace(name_of(revision->cause));
    }
    REQUIRE(checker.verdict(refs) == Names{});
  }
  CHECK(ledger.caught() == Checks{});
  CHECK(ledger.anomalies() == Checks{});

  std::set<std::string> expected{names_of<LandingStage>().begin(), names_of<LandingStage>().end()};
  expected.insert({"tests_failed", "conflict", "approval_declined", "requested"});
  CHECK(met == expected);
}

}  // namespace
}  // namespace meshledger::testing
