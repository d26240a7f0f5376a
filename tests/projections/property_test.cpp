#include <random>

#include "approvals/proofs/council_evidence.hpp"
#include "inspect/views/agent_views.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/attempts/permissions.hpp"
#include "mesh/attempts/rules.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/budgets/rules.hpp"
#include "mesh/discussions/rules.hpp"
#include "mesh/imports/rules.hpp"
#include "projections/queries/ledger_stats.hpp"
#include "projections/queries/logged_workers.hpp"
#include "schema/codec/record.hpp"
#include "tests/support/ballots.hpp"
#include "tests/support/bridges.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/landing.hpp"
#include "tests/support/random_events.hpp"
#include "tests/support/sessions.hpp"

namespace meshledger::testing {
namespace {

/// Makes random calls, of which many are refused, among a few names so that they meet.
class RandomCaller {
 public:
  explicit RandomCaller(unsigned seed) : random_{seed} {
    if (seed % 2 == 0) continue_an_import();
    spawn();
    ledger.make_repository();
    joined_.push_back(ledger.join("first"));
  }

  void act() {
    ledger.now += std::chrono::milliseconds{below(40) - 10};
    const auto roll = below(100);
    if (roll < 4) {
      spawn();
    } else if (roll < 6) {
      ledger.close();
    } else if (roll < 12) {
      ledger.dump();  // So that it is rows that lose their text, and not only events.
      ledger.redact({{random_() % ledger.size()}, {random_() % ledger.size()}});
    } else if (roll < 26) {
      supervise();
    } else if (roll < 44) {
      discuss();
    } else if (roll < 56) {
      work_as_team();
    } else if (roll < 63) {
      keep_registry();
    } else if (roll < 73) {
      orchestrate();
    } else if (roll < 74) {
      cross_each_bridge(ledger);
      play_session(ledger);
    } else if (roll < 75) {
      bring_work_in();
    } else {
      call();
    }
  }

  WorkLedger ledger;

 private:
  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }

  /// Prefers the last few.
  template <class T>
  T pick(const std::vector<T>& choices) {
    const auto among = std::min<std::size_t>(choices.size(), below(4) == 0 ? 100 : 4);
    return choices[choices.size() - 1 - (random_() % among)];
  }

  /// Later calls then meet its messages and councils.
  void continue_an_import() {
    ledger.import(meshfleet_ledger());
    for (const auto* id : {"handoff", "tip", "motion", "ask"}) messages_.emplace_back(id);
    ledger.decide(mesh::LoseAgent{AgentId{"scout"}});
  }

  void spawn() {
    const auto& fleet = fleets_.emplace_back(fmt::format("f{}", fleets_.size()));
    const auto workers = ledger.start_agents(fleet, {fleet + "a", fleet + "b", fleet + "c"});
    ledger.supervise(workers);
    std::ranges::copy(workers, std::back_inserter(workers_));
    ledger.decide_as_operator(mesh::Release{AgentId{"person"}});
    person_ = ledger.enrol("person");
  }

  /// What workers, their supervisors and the queue do, decided without any process.
  void supervise() {
    const auto worker = pick(workers_);
    const AgentId agent{worker.id};
    const FleetId fleet{pick(fleets_)};
    auto retry = new_agent("", worker.id).attempt;
    retry.number = 2;
    const AttemptEnded ending{.attempt = worker.attempt,
                              .agent = agent,
                              .status = pick(std::vector{AgentStatus::complete, AgentStatus::failed,
                                                         AgentStatus::interrupted}),
                              .result_contract = ResultContract::ok,
                              .artifacts = {{.path = "a"}},
                              .diagnostics = {{.code = "C", .message = Text::salted("m")}},
                              .worktree = WorktreeState{}};
    const std::vector<std::function<void()>> moves{
        [&] {
          ledger.decide(mesh::RecordLaunch{{.attempt = worker.attempt, .agent = agent, .pid = 2}});
        },
        [&] {
          ledger.decide(
              mesh::RecordSession{{.attempt = worker.attempt, .agent = agent, .session = "s"}});
        },
        [&] {
          const Usage usage{.input_tokens = random_() % 9,
                            .cost = below(2) == 0 ? std::optional{random_() % 9} : std::nullopt};
          ledger.decide(mesh::Charge{.attempt = worker.attempt,
                                     .agent = agent,
                                     .models = {{.model = pick(fleets_), .usage = usage}}});
          ledger.decide_as_operator(mesh::SetBudget{
              {.account = Account::of(fleet), .budget = {.tokens = 1 + (random_() % 99)}}});
          ledger.decide(mesh::RecordPermission{
              {.attempt = worker.attempt, .agent = agent, .request = Text::salted("ls")}});
        },
        [&] { ledger.decide(mesh::EndAttempt{.ending = ending}); },
        [&] { ledger.decide(mesh::EndAttempt{.ending = ending, .retry = retry}); },
        [&] {
          ledger.decide(mesh::AttachAgent{new_agent(fleet.str(), fresh_uuid(), agent)}, worker);
        },
        [&] {
          ledger.decide(mesh::Cancel{.fleet = fleet, .agent = agent},
                        below(2) == 0 ? std::optional{pick(workers_)} : std::nullopt);
        },
        [&] {
          ledger.decide(mesh::SetTimeout{{.fleet = fleet, .timeout = Duration{1 + below(3)}}});
        },
    };
    moves[random_() % moves.size()]();
    for (const auto& attempt :
         mesh::plan_queue(mesh::Present{ledger.log().read()}, ledger.now).to_start) {
      if (below(3) > 0) workers_.push_back(ledger.start(attempt));
    }
  }

  /// The simulation tries these rules at length. Here they only have to meet the tables.
  void bring_work_in() {
    const auto name = fresh_uuid();
    auto author = ledger.start_author(name);
    if (below(2) == 0) author = ledger.fail_and_revise(author, "first");
    ledger.finish(author, name);
    ledger.queue(name + "-landing", name);
    if (below(2) == 0) {
      ledger.land(name + "-landing");
      return;
    }
    ledger.await_approval(name + "-landing");
    ledger.decide_as_operator(mesh::Discard{
        {.repository = Repository{"r"}, .branch = "b", .commit = name, .agent = AgentId{name}}});
    ledger.decide_as_operator(mesh::WithdrawLanding{LandingId{name + "-landing"}});
  }

  void discuss() {
    const mesh::WakeOptions wake_options{.attempt = new_agent("", "").attempt, .hourly_quota = 3};
    const auto discussion = mesh::Discussion::load(mesh::History{ledger.log().read()}, discussion_);
    if (!discussion || below(4) == 0) {
      const auto fleet = pick(fleets_);
      discussion_ = DiscussionId::fresh();
      ledger.decide(
          mesh::Ask{.discussion = discussion_,
                    .message = messages_.emplace_back(MessageId::fresh()),
                    .attempt = AttemptId::fresh(),
                    .fleet = FleetId{fleet},
                    .asker = AgentId{fleet + "a"},
                    .peer = AgentId{fleet + "b"},
                    .body = Text::salted("q"),
                    .max_turns = 2 + below(2),
                    .timeout = Duration{2000},
                    .turn_timeout = Duration{1000},
                    .escalates = true,
                    .wake_options = below(2) == 0 ? std::optional{wake_options} : std::nullopt});
    } else if (const auto* wake = discussion->live_wake()) {
      ledger.decide(mesh::Reply{.discussion = discussion_,
                                .message = MessageId::fresh(),
                                .attempt = wake->attempt,
                                .agent = wake->agent,
                                .reply_to = wake->slot.head,
                                .type = MessageType::result,
                                .body = Text::salted("a"),
                                .closes = below(4) == 0});
    } else {
      ledger.decide(mesh::WakeAgent{.discussion = discussion_,
                                    .agent = discussion->head().recipients.front(),
                                    .expected_head = discussion->head().message,
                                    .wake_options = wake_options});
    }
  }

  void work_as_team() {
    if (below(6) == 0) joined_.push_back(ledger.join(fmt::format("n{}", joined_.size())));
    const auto index = random_() % joined_.size();
    const auto args = object_of(
        {{"token", below(3) == 0 ? pick(workers_).secret.token() : joined_[index].token},
         {"fleet", "team"},
         {"name", fmt::format("n{}", index)},
         {"role", pick(Names{"x", "y"})},
         {"paths", Names{pick(Names{"a", "a/b", "a/*", "**/c"}), pick(Names{"d", "e", "f", "g"})}},
         {"ttl_ms", 1 + below(2000)},
         {"reason", "r"},
         {"to_agent_id", "*"},
         {"type", "alert"},
         {"payload", "p"},
         {"query", "p"}});
    static const Names tools{"claim_paths",   "claim_paths",     "claim_paths", "claim_paths",
                             "release_paths", "release_paths",   "catch_up",    "join_fleet",
                             "send_message",  "search_messages", "leave_fleet"};
    const auto answer = ledger.ask(tools[random_() % tools.size()], args);
    if (!answer) REQUIRE(answer.refusal().code != Refusal::machine_failure);
    ledger.close();  // The session must not stay bound to whoever joined again.
  }

  void keep_registry() {
    const auto args =
        object_of({{"role", pick(Names{"x", "y"})},
                   {"skills", Names{"sql"}},
                   {"capability_key", pick(Names{"x", "y"})},
                   {"success", below(2) == 0},
                   {"name", pick(Names{"pair", "solo"})},
                   {"agents", json(R"([{"role": "r", "prompt": "p", "access": "read"}])")}},
                  work_receipt({{"run_id", 1 + below(4)}, {"assignee", pick(Names{"x", "y"})}}));
    auto all = arguments();
    add_missing_members(all, args);
    const auto answer = ledger.ask(pick(Names{"register_capability", "record_routing_outcome",
                                              "save_fleet_template", "record_work_receipt"}),
                                   all);
    if (!answer) REQUIRE(answer.refusal().code != Refusal::machine_failure);
  }

  /// No task is left to a worker, so no process starts.
  void orchestrate() {
    if (runs_.empty() || below(12) == 0)
      runs_.push_back(str(ledger.call("orchestration_start").at("run_id")));
    const auto& agent = joined_[random_() % joined_.size()];
    auto args = object_of({{"run_id", runs_.back()},
                           {"fleet_id", runs_.back()},
                           {"task_id", pick(tasks_)},
                           {"token", agent.token},
                           {"name", "n"},
                           {"patch", json(R"({"a": 1})")},
                           {"reason", "r"},
                           {pick(Names{"progress", "result", "error"}), "words"},
                           {"auto_start", false}});
    if (below(2) == 0) {
      args = object_of(
          {{"executor", "internal_room"}, {"assigned_to", agent.id}, {"auto_start", true}}, args);
    }
    static const Names tools{"orchestration_add_task",
                             "orchestration_add_task",
                             "orchestration_add_task",
                             "claim_task",
                             "report_task",
                             "report_task",
                             "orchestration_retry_task",
                             "orchestration_skip_task",
                             "orchestration_patch_state",
                             "orchestration_complete",
                             "cancel_fleet"};
    const auto& tool = tools[random_() % tools.size()];
    // Without a task these two take the whole run.
    if ((tool == "cancel_fleet" || tool == "orchestration_retry_task") && below(2) == 0)
      args.erase("task_id");
    const auto answer = ledger.ask(tool, args);
    if (!answer) REQUIRE(answer.refusal().code != Refusal::machine_failure);
    if (answer && has_member(*answer, "task_id")) tasks_.push_back(str(answer->at("task_id")));
  }

  JsonObject arguments() {
    const auto worker = pick(workers_);
    auto args = object_of(
        {{"agent_id", worker.id},
         {"from_agent_id", worker.id},
         {"proposer", pick(workers_).id},
         {"to_agent_id", pick(Names{pick(workers_).id, pick(workers_).id, "*", "stranger"})},
         {"fleet_id", pick(fleets_)},
         {"message_id", pick(messages_)},
         {"type", "alert"},
         {"payload", std::string(static_cast<std::size_t>(below(3)), 'p')},
         {"subject", "s"},
         {"action", pick(Names{"seen", "noted", "ack"})},
         {"approve", below(3) > 0},
         {"quorum", 1 + below(3)}});
    if (below(2) == 0) set_member(args, "token", worker.secret.token());
    if (below(4) == 0) set_member(args, "voters", Names{"person", worker.id, pick(workers_).id});
    if (below(5) == 0) set_member(args, "require_authenticated", true);
    if (below(3) == 0) set_member(args, "note", "n");
    if (below(3) == 0) set_member(args, "deadline", to_milliseconds(ledger.now) + below(200));
    if (below(3) == 0) set_member(args, "silence_policy", "approve");
    if (below(5) == 0) set_member(args, "weights", object_of({{worker.id, 1 + below(3)}}));
    if (below(5) == 0) set_member(args, "required_signoffs", Names{worker.id});
    if (below(5) == 0) set_member(args, "idempotency_key", std::to_string(below(20)));
    return args;
  }

  void call() {
    static const Names tools{"send_message",       "send_messages",       "get_inbox",
                             "ack_message",        "ack_message",         "receipt",
                             "open_ratification",  "open_ratification",   "cast_vote",
                             "cast_vote",          "cast_vote",           "cast_vote",
                             "tally_ratification", "sweep_ratifications", "get_receipts"};
    if (below(8) == 0) sign_ballot(ledger, pick(messages_).str(), "person", person_, below(3) > 0);
    auto args = arguments();
    set_member(args, "messages", std::vector{arguments(), arguments()});
    const auto answer = ledger.ask(tools[random_() % tools.size()], args);
    if (!answer) REQUIRE(answer.refusal().code != Refusal::machine_failure);
    if (answer && has_member(*answer, "message_id"))
      messages_.emplace_back(str(answer->at("message_id")));
  }

  std::mt19937 random_;
  Names fleets_;
  Names runs_;
  Names tasks_{"none"};
  std::vector<MessageId> messages_{MessageId{"none"}};
  DiscussionId discussion_;
  std::vector<Worker> workers_;
  std::vector<Joined> joined_;
  SecretKey person_ = SecretKey::generate();
};

void check_workers_against_log(Ledger& ledger) {
  const auto shown = [](std::vector<projections::AgentDetail> agents) {
    JsonArray workers;
    for (auto& agent : agents) {
      // Only the log is asked for these.
      agent.reported.reset();
      agent.assessment = {};
      agent.landing.reset();
      agent.is_discarded = false;
      if (!agent.joined) workers.emplace_back(inspect::json_of(agent, inspect::Verbosity::full));
    }
    return to_text(workers);
  };
  const auto fleets = ledger.store().ask(
      [](sqlite::Database& database) { return database.all<FleetId>("SELECT id FROM fleets"); });
  for (const auto& fleet : fleets) {
    const auto tabled = shown(ledger.store().ask(projections::agents_of, fleet));
    CHECK(tabled == shown(projections::logged_workers(mesh::History{ledger.log().read()}, fleet,
                                                      Reading::with_text)));
  }
}

TEST_CASE("after any commands, rebuilt projections equal the live ones and verify finds no error") {
  KindNames kinds;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    RandomCaller crowd{seed};
    auto& ledger = crowd.ledger;
    for (int step = 0; step < 370; ++step) crowd.act();
    CHECK(ledger.caught() == Checks{});

    const auto totals = projections::read_ledger_stats(ledger.log(), ledger.store()).totals;
    const auto live = ledger.dump();
    for (const auto& [name, rows] : {std::pair{"fleets", "fleets"},
                                     {"agents", "agents"},
                                     {"messages", "messages"},
                                     {"capabilities", "capabilities"},
                                     {"work_receipts", "work_receipts"},
                                     {"abandoned_fleets", "fleets WHERE status = 'abandoned'"}}) {
      const auto sql = fmt::format("SELECT count(*) FROM {}", rows);
      CHECK(ledger.store().ask([&](sqlite::Database& database) {
        return database.first<std::int64_t>(sql);
      }) == (totals.contains(name) ? totals.at(name) : 0));
    }
    CHECK(ledger.caught() == Checks{});
    check_workers_against_log(ledger);
    ledger.store().rebuild(ignore_progress);
    CHECK(ledger.dump() == live);
    CHECK(ledger.warnings == Names{});

    const auto log = ledger.log().read();
    for (Position position; position < log.end(); position = position.next()) {
      const auto body = log.event(position, Reading::typed_fields).body;
      kinds.insert(kind_of(body));
      if (const auto* sent = std::get_if<MessageSent>(&body))
        CHECK(approvals::CouncilEvidence::in(log, sent->message));
    }
  }
  CHECK(kinds_missing_from(kinds) == KindNames{});
}

}  // namespace
}  // namespace meshledger::testing
