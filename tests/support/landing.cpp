#include "tests/support/landing.hpp"

namespace meshledger::testing {

mesh::NewAgent new_author(const std::string& fleet, const std::string& name,
                          const std::optional<AgentId>& parent) {
  auto author = new_agent(fleet, name, parent);
  author.agent.isolation = Isolation::worktree;
  return author;
}

Change change_named(const std::string& commit, const std::string& work) {
  const auto patch = sha256({work});
  return {.commit = commit,
          .tree = commit + "-tree",
          .patch = patch,
          .base = "base",
          .origin = "origin",
          .commits = 1,
          .last_patch = patch};
}

TestResult result_named(const std::string& name, bool passes) {
  return {.name = name,
          .command = sha256({name}),
          .status = passes ? TestStatus::passed : TestStatus::failed,
          .exit_code = passes ? 0 : 1,
          .duration = Duration{5},
          .output_end = Text::salted(name + " says so")};
}

TestsRan sealed(const LedgerId& ledger, TestsRan run) {
  static const SecretKey key{SecretKey::Seed{}};
  run.seal = mesh::seal_for(ledger, run, key);
  return run;
}

TestsRan run_on(const LedgerId& ledger, const std::string& commit, bool passes,
                const std::optional<AgentId>& agent) {
  return sealed(ledger, {.id = TestRunId::fresh(),
                         .commit = commit,
                         .tree = commit + "-tree",
                         .purpose = agent ? TestPurpose::attempt : TestPurpose::landing,
                         .agent = agent,
                         .results = {result_named("unit", passes)}});
}

AttemptEnded ending_on(const AttemptId& attempt, const AgentId& agent, const std::string& commit) {
  return {.attempt = attempt,
          .agent = agent,
          .status = AgentStatus::complete,
          .result_contract = ResultContract::ok,
          .output = Text::salted("done"),
          .worktree = WorktreeState{.path = "/worktree",
                                    .branch = "branch",
                                    .base = "base",
                                    .commit = commit,
                                    .changed_count = 1}};
}

mesh::Revise revision_of(const mesh::History& history, const AgentId& agent, RevisionCause cause) {
  auto attempt = new_agent("", agent.str()).attempt;
  attempt.number = history.known(mesh::keys::tries(agent)).number + 1;
  return {.revision = {.agent = agent, .cause = cause, .note = Text::salted("try harder")},
          .attempt = attempt};
}

mesh::NewAgent new_reviewer(const std::string& fleet, const std::string& name) {
  auto reviewer = new_author(fleet, name);
  reviewer.agent.prompt = Text::salted("review it");
  reviewer.agent.access = FileAccess::read;
  reviewer.agent.review_council = MessageId{name};
  return reviewer;
}

mesh::OpenCouncil review_council_of(const AgentSpawned& reviewer, const Change& change) {
  auto council = approval_council(reviewer.agent.str(), {}, change, {reviewer.agent});
  council.fleet = reviewer.fleet;
  council.require_authenticated = true;
  council.is_review = true;
  return council;
}

mesh::OpenCouncil approval_council(const std::string& name, const LandingId& landing,
                                   const Change& change, const std::vector<AgentId>& voters) {
  return {.council = MessageId{name},
          .fleet = FleetId{landing.str()},
          .proposer = Actor::the_operator().id,
          .subject = Text::salted("the change"),
          .payload = Text::salted("the change"),
          .quorum = 1,
          .voters = voters,
          .change = change};
}

LandingQueued landing_named(const std::string& name, const std::string& target) {
  return {.landing = LandingId{name},
          .repository = Repository{"repository"},
          .target = target,
          .host = "here",
          .directory = "/"};
}

Worker WorkLedger::start_author(const std::string& name) {
  const auto author = new_author(name + "-fleet", name);
  mesh::record(log(),
               mesh::SpawnFleet{.fleet = {.fleet = author.agent.fleet}, .new_agents = {author}});
  auto worker = start(author.attempt);
  supervise({worker});
  return worker;
}

TestRunId WorkLedger::record_tests(const std::string& commit, bool passes,
                                   const std::optional<AgentId>& agent) {
  const auto run = run_on(mesh::History{log().read()}.ledger(), commit, passes, agent);
  mesh::record(log(), mesh::RecordTests{.run = run, .repository = Repository{"repository"}});
  return run.id;
}

void WorkLedger::finish(const Worker& worker, const std::string& commit) {
  auto ending = ending_on(worker.attempt, AgentId{worker.id}, commit);
  ending.tests = record_tests(commit, true, ending.agent);
  mesh::record(log(), mesh::EndAttempt{.ending = ending});
}

AttemptEnded WorkLedger::failing(const Worker& worker, const std::string& commit) {
  auto ending = ending_on(worker.attempt, AgentId{worker.id}, commit);
  ending.status = AgentStatus::failed;
  ending.failure = FailureKind::tests_failed;
  ending.tests = record_tests(commit, false, ending.agent);
  return ending;
}

Worker WorkLedger::fail_and_revise(const Worker& worker, const std::string& commit) {
  const auto next = revision(worker.id, RevisionCause::tests_failed);
  mesh::record(log(), mesh::EndAttempt{.ending = failing(worker, commit),
                                       .retry = next.attempt,
                                       .revision = next.revision});
  auto revising = start(next.attempt);
  supervise({revising});
  return revising;
}

mesh::Revise WorkLedger::revision(const std::string& agent, RevisionCause cause) {
  return revision_of(mesh::History{log().read()}, AgentId{agent}, cause);
}

std::vector<Worker> WorkLedger::start_review(const std::string& fleet, const std::string& commit,
                                             int count) {
  mesh::SpawnFleet spawn{.fleet = {.fleet = FleetId{fleet}}, .new_agents = {}};
  for (int index = 0; index < count; ++index)
    spawn.new_agents.push_back(new_reviewer(fleet, fmt::format("{}{}", fleet, index)));
  mesh::record(log(), spawn);
  std::vector<Worker> reviewers;
  for (const auto& reviewer : spawn.new_agents) {
    mesh::record(log(), review_council_of(reviewer.agent, change_named(commit, commit)));
    reviewers.push_back(start(reviewer.attempt));
  }
  supervise(reviewers);
  return reviewers;
}

void WorkLedger::judge(const Worker& reviewer, bool approve, const std::string& findings) {
  mesh::CastVote vote{.council = MessageId{reviewer.id},
                      .voter = AgentId{reviewer.id},
                      .approve = approve,
                      .note = Text::salted(findings)};
  vote.signature = mesh::sign(mesh::History{log().read()}, vote, reviewer.secret);
  decide(vote, reviewer);
  mesh::record(log(), mesh::EndAttempt{.ending = {.attempt = reviewer.attempt,
                                                  .agent = AgentId{reviewer.id},
                                                  .status = AgentStatus::complete}});
}

mesh::Landing WorkLedger::landing(const std::string& name) {
  const auto snapshot = log().read();
  const mesh::History history{snapshot};
  return mesh::Landing::of(history, history.known(mesh::keys::landing(LandingId{name})));
}

std::string WorkLedger::queue(const std::string& name, const std::string& agent,
                              const std::string& target) {
  auto terms = landing_named(name, target);
  terms.agent = AgentId{agent};
  return decide_as_operator(mesh::QueueLanding{terms});
}

LandingMoved WorkLedger::prepared(const std::string& name, LandingStage stage) {
  const auto agent = landing(name).terms.agent.value_or(AgentId{});
  const auto work =
      mesh::last_worktree_of(mesh::History{log().read()}, agent).value_or(WorktreeState{});
  const auto result = work.commit + "-merged";
  return {.landing = LandingId{name},
          .stage = stage,
          .authors = {{.agent = agent, .commit = work.commit}},
          .onto = "tip",
          .result = result,
          .change = change_named(result, work.commit),
          .tests = record_tests(result, true)};
}

void WorkLedger::await_approval(const std::string& name) {
  auto wait = prepared(name, LandingStage::awaiting_approval);
  const auto council = approval_council(name + "-council", wait.landing,
                                        wait.change.value_or(Change{}), {AgentId{"ada"}});
  wait.council = council.council;
  mesh::record(log(), council);
  mesh::record(log(), mesh::MoveLanding{wait});
}

void WorkLedger::land(const std::string& name) {
  mesh::record(log(), mesh::MoveLanding{prepared(name, LandingStage::moving)});
  mesh::record(log(), mesh::MoveLanding{landing(name).move(LandingStage::landed)});
}

}  // namespace meshledger::testing
