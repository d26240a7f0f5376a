// Orchestrations whose tasks joined agents do, so that no process runs and the test sets the clock.

#include "mesh/messages/rules.hpp"
#include "mesh/redaction/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

struct OrchestrationLedger : Ledger {
  /// Returns its id. Unless it is for a peer, it waits to be claimed.
  std::string add(Fields more = {}) {
    auto args = object_of(more, object_of({{"run_id", run}, {"name", "chore"}}));
    args.emplace("auto_start", has_member(args, "executor"));
    return str(ask("orchestration_add_task", args)->at("task_id"));
  }

  std::string mention() { return add({{"executor", "im_projection"}, {"assigned_to", "alice"}}); }

  Json act(std::string_view tool, const Joined& agent, const std::string& task, Fields more = {}) {
    return *ask(tool, object_of(more, object_of({{"task_id", task}, {"token", agent.token}})));
  }

  void finish(const std::string& task, std::string_view how) {
    act("claim_task", alice, task);
    act("report_task", alice, task, {{how, "words"}});
  }

  Json say(const Joined& agent, const std::string& payload, const char* type = "result") {
    return call(
        "send_message",
        {{"token", agent.token}, {"to_agent_id", "*"}, {"type", type}, {"payload", payload}});
  }

  Json status() { return call("orchestration_status", {{"run_id", run}}); }
  Json shown(const std::string& task) {
    return at_pointer(call("orchestration_status", {{"run_id", run}, {"task_id", task}}),
                      "/tasks/0");
  }

  /// The run's, and then each task's.
  Names statuses() {
    const auto whole = status();
    Names all{str(whole.at("status"))};
    for (const auto& task : as_array(whole.at("tasks"))) all.push_back(str(task.at("status")));
    return all;
  }

  Joined alice = join("alice");
  Joined bob = join("bob");
  std::string run =
      str(call("orchestration_start", {{"collaboration_scene_id", "team"}}).at("run_id"));
};

TEST_CASE_METHOD(OrchestrationLedger,
                 "a failed task holds its dependents until it is retried or skipped") {
  CHECK(statuses() == Names{"open"});
  const auto first = add();
  const auto second = add({{"depends_on", Names{first}}});
  CHECK(statuses() == Names{"waiting", "assigned", "pending"});
  CHECK_THAT(refusal("spawn_task", {{"run_id", run}, {"task_id", second}}), mentions("task_gated"));
  CHECK_THAT(refusal("orchestration_retry_task", {{"task_id", first}}), mentions("wrong_status"));
  act("claim_task", alice, first);
  CHECK(statuses() == Names{"running", "running", "pending"});
  CHECK_THAT(refusal("orchestration_skip_task", {{"task_id", first}}), mentions("wrong_status"));
  finish(first, "error");
  CHECK(statuses() == Names{"failed", "failed", "pending"});

  const auto retried = as_object(call("orchestration_retry_task", {{"task_id", first}}));
  CHECK(retried.at("status") == "pending");
  for (const auto* cleared : {"error", "result", "started_at", "finished_at"})
    CHECK_FALSE(has_member(retried, cleared));
  finish(first, "error");
  call("orchestration_skip_task", {{"task_id", first}, {"reason", "not needed"}});
  CHECK(statuses() == Names{"waiting", "cancelled", "assigned"});
  CHECK(shown(first).at("error") == "not needed");
  const auto before = size();
  call("orchestration_skip_task", {{"task_id", first}});
  CHECK(size() == before);

  finish(second, "result");
  CHECK(statuses() == Names{"completed", "cancelled", "completed"});
  add();
  CHECK(statuses().front() == "waiting");
  CHECK(caught() == Checks{});
  CHECK(anomalies() == Checks{});
}

TEST_CASE_METHOD(OrchestrationLedger, "a run is completed once its tasks have ended, or by force") {
  const auto task = add();
  CHECK_THAT(refusal("orchestration_complete", {{"run_id", run}}), mentions("tasks_active"));
  call("orchestration_complete", {{"run_id", run}, {"force", true}});
  CHECK(statuses() == Names{"completed", "assigned"});
  finish(task, "error");
  CHECK(call("orchestration_complete", {{"run_id", run}}).at("status") == "failed");
  add();
  call("cancel_fleet", {{"fleet_id", run}});
  CHECK(statuses() == Names{"cancelled", "failed", "cancelled"});
  CHECK_THAT(refusal("orchestration_retry_task", {{"task_id", task}}), mentions("run_ended"));
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(OrchestrationLedger, "a task that could never run is refused") {
  const auto refused = [&](Fields more) {
    return refusal_of("orchestration_add_task",
                      object_of(more, object_of({{"run_id", run}, {"name", "n"}})));
  };
  const auto foreign = add({{"run_id", call("orchestration_start").at("run_id")}});
  CHECK_THAT(refused({{"depends_on", Names{foreign}}}), mentions("dependency_missing"));
  CHECK_THAT(refused({{"run_id", "none"}}), mentions("unknown_run"));
  CHECK_THAT(refused({{"executor", "internal_room"}}), mentions("'assigned_to' is required"));
  CHECK_THAT(refused({{"executor", "group_mention"}, {"assigned_to", "alicia"}}),
             mentions("(alice)"));
  start_agents("other", {"outsider"});
  CHECK_THAT(refused({{"executor", "internal_room"}, {"assigned_to", "outsider"}}),
             mentions("must be in the run's fleet"));
  CHECK_THAT(refusal("spawn_task", {{"task", "t"}, {"run_id", run}}), mentions("or neither"));
}

TEST_CASE_METHOD(OrchestrationLedger,
                 "an unknown voter is a warning, or a refusal if it would have to sign") {
  auto approval = object_of({{"voters", Names{"alcie"}}});
  CHECK_THAT(str(shown(add({{"approval", approval}})).at("warning")), mentions("(alice)"));
  set_member(approval, "require_authenticated", true);
  CHECK_THAT(
      refusal("orchestration_add_task", {{"run_id", run}, {"name", "n"}, {"approval", approval}}),
      mentions("the voter 'alcie' is not a known agent"));
}

TEST_CASE_METHOD(OrchestrationLedger, "patches merge by their top-level keys") {
  for (const auto* patch : {R"({"a": {"x": 1}, "b": 0.1})", R"({"a": {"y": null}})"})
    call("orchestration_patch_state", {{"run_id", run}, {"patch", json(patch)}});
  CHECK(status().at("state") == json(R"({"a": {"y": null}, "b": 0.1})"));
  CHECK(status().at("state_version") == 2);
}

TEST_CASE_METHOD(OrchestrationLedger,
                 "a claim has one holder, is renewed by reports, and expires") {
  const auto task = add({{"goal", "sweep"}});
  const auto list = [&](const char* name) {
    return call("catch_up", {{"token", alice.token}}).at(name);
  };
  CHECK(at_pointer(list("claimable"), "/0/objective") == "sweep");
  CHECK(call("claim_task", {{"token", alice.token}, {"ttl_ms", 1000}}).at("brief") == "sweep\n");
  CHECK(at_pointer(list("tasks"), "/0/task_id") == to_json(task));
  CHECK(call("claim_task", {{"token", bob.token}}).at("ok") == false);
  CHECK(refusal("claim_task", {{"token", bob.token}, {"task_id", task}}).ends_with("by alice"));
  CHECK_THAT(refusal("report_task", {{"token", bob.token}, {"task_id", task}, {"result", "r"}}),
             mentions("not_the_holder"));

  now += Duration{999};
  act("report_task", alice, task, {{"progress", "half"}});
  now += Duration{999};
  CHECK(shown(task).at("progress") == "half");
  now += Duration{1};
  CHECK_THAT(refusal("report_task", {{"token", alice.token}, {"task_id", task}, {"result", "r"}}),
             mentions("has run out"));
  CHECK(act("claim_task", bob, task).at("attempts") == 2);
  call("leave_fleet", {{"token", bob.token}});
  finish(task, "result");

  const auto before = size();
  CHECK(act("report_task", alice, task, {{"error", "late"}}).at("status") == "completed");
  CHECK(size() == before);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(OrchestrationLedger,
                 "a peer is sent its task, again for each attempt, and reports on it") {
  const auto task = add({{"executor", "internal_room"},
                         {"assigned_to", "alice"},
                         {"goal", "sweep"},
                         {"max_attempts", 2},
                         {"timeout_ms", 1000}});
  const auto mail = [&](const Joined& agent) {
    return as_array(call("get_inbox", {{"token", agent.token}}).at("messages"));
  };
  CHECK(statuses() == Names{"waiting", "waiting_result"});
  CHECK(str(mail(alice).at(0).at("payload")).starts_with(fmt::format("#{}\nsweep\n", task)));
  CHECK(mail(bob).empty());
  say(alice, fmt::format("#{} only report_task ends this one", task));
  act("report_task", alice, task, {{"error", "no broom"}});
  CHECK(mail(alice).size() == 2);
  now += Duration{1000};
  CHECK(shown(task).at("failure_kind") == "timeout");

  add({{"executor", "internal_room"}, {"assigned_to", "alice"}, {"project_to_im", true}});
  CHECK(at_pointer(status(), "/tasks/2/name") == "project:alice");
  CHECK(caught() == Checks{});
  CHECK(anomalies() == Checks{});
}

TEST_CASE_METHOD(OrchestrationLedger,
                 "the verifier asks for no link between a message and its hand-back") {
  const auto task = mention();
  const auto text = fmt::format("#{} the floor is swept", task);
  SECTION("a message that names the task, and was recorded without a report") {
    const auto fleet =
        mesh::History{log().read()}.known(mesh::keys::joining(AgentId{alice.id})).fleet;
    CHECK(decide_as_operator(mesh::Send{.message = MessageId::fresh(),
                                        .fleet = fleet,
                                        .sender = AgentId{alice.id},
                                        .recipient = everyone(),
                                        .type = MessageType::result,
                                        .payload = Text::salted(text)}) == "MessageSent");
    CHECK(shown(task).at("status") == "waiting_result");
  }
  SECTION("a report whose message has been redacted") {
    const Position message{size()};
    CHECK(say(alice, text).at("completed_tasks") == to_json(Names{task}));
    CHECK(redact({message}) == "TextRedacted");
  }
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(OrchestrationLedger, "a mention is handed back by its assignee's reply") {
  const auto first = mention();
  const auto second = mention();
  CHECK_THAT(to_text(call("get_inbox", {{"token", bob.token}})), mentions("@alice #" + first));
  say(bob, fmt::format("#{} but I am not the assignee", first));
  say(alice, fmt::format("#{} done", first));
  say(alice, fmt::format("#{} what is meant by this?", first), "question");
  say(alice, fmt::format("see x#{}, which is no tag", first));
  CHECK_THAT(str(say(alice, "all swept, and the bins too").at("warning")), mentions("#" + second));
  CHECK(statuses() == Names{"waiting", "waiting_result", "waiting_result"});

  const auto reply = say(alice, fmt::format("Fixes #1234. #{}: all swept", first.substr(28)));
  CHECK(reply.at("completed_tasks") == to_json(Names{first}));
  CHECK(shown(first).at("result") == "Fixes #1234. all swept");
  CHECK_FALSE(has_member(as_object(reply), "warning"));
  CHECK_THAT(str(say(alice, "this is about #4321 and no more").at("warning")), mentions(second));
  CHECK(shown(second).at("status") == "waiting_result");
  say(alice, "the bins are out too");
  CHECK(shown(second).at("result") == "the bins are out too");
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(OrchestrationLedger,
                 "a task that falls short holds its dependents, and can be retried or skipped") {
  const auto first = add();
  add({{"depends_on", Names{first}}});
  const auto fall_short = [&] {
    act("claim_task", alice, first);
    act("report_task", alice, first, {{"result", "no"}, {"reported_status", "not_achieved"}});
  };
  fall_short();
  CHECK(statuses() == Names{"failed", "completed", "pending"});
  call("orchestration_retry_task", {{"task_id", first}});
  CHECK(statuses() == Names{"waiting", "pending", "pending"});
  fall_short();
  call("orchestration_skip_task", {{"task_id", first}});
  CHECK(statuses() == Names{"waiting", "cancelled", "assigned"});
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(OrchestrationLedger,
                 "a status cuts a result to 200 characters, unless it is of one task") {
  const auto task = add();
  act("claim_task", alice, task);
  act("report_task", alice, task,
      {{"result", std::string(300, 'x')}, {"reported_status", "blocked"}});
  CHECK(shown(task).at("reported_status") == "blocked");
  CHECK(str(at_pointer(status(), "/tasks/0/result")).size() == 200);
  CHECK(str(shown(task).at("result")).size() == 300);
}

TEST_CASE_METHOD(OrchestrationLedger, "a repeated request has its first reply, whatever followed") {
  const auto request =
      object_of({{"run_id", run}, {"name", "n"}, {"auto_start", false}, {"idempotency_key", "k"}});
  const auto first = *ask("orchestration_add_task", request);
  CHECK(first.at("status") == "assigned");
  finish(str(first.at("task_id")), "result");
  CHECK(*ask("orchestration_add_task", request) == first);
}

TEST_CASE_METHOD(OrchestrationLedger, "a worker steers only its own runs and tasks") {
  const auto worker = start_agents("f", {"w"}).front();
  supervise({worker});
  const auto token = worker.secret.token();
  const auto gated = add({{"approval", json(R"({"voters": ["bob"]})")}});
  CHECK_THAT(refusal("orchestration_skip_task", {{"task_id", gated}, {"token", token}}),
             mentions("not_allowed"));
  CHECK_THAT(refusal("cancel_fleet", {{"fleet_id", run}, {"token", token}}),
             mentions("not_allowed"));
  CHECK_THAT(refusal("claim_task", {{"task_id", add()}, {"token", token}}), mentions("not_joined"));

  const auto own = call("orchestration_start", {{"token", token}});
  CHECK(own.at("session_key") == "w");
  const auto task = add({{"run_id", own.at("run_id")}, {"token", token}});
  CHECK(call("orchestration_skip_task", {{"task_id", task}, {"token", token}}).at("ok") == true);
  const auto operators = add({{"run_id", own.at("run_id")}, {"access", "write"}});
  CHECK_THAT(refusal("spawn_task",
                     {{"run_id", own.at("run_id")}, {"task_id", operators}, {"token", token}}),
             mentions("only to a task that it added"));
}

TEST_CASE_METHOD(OrchestrationLedger,
                 "redacting a task removes its text wherever it was repeated") {
  const auto task = add({{"executor", "internal_room"},
                         {"assigned_to", "alice"},
                         {"name", "hunter2"},
                         {"approval", json(R"({"voters": ["bob"]})")}});
  const auto erase = [&] { return redact(mesh::events_of(mesh::History{log().read()}, task)); };
  vote(str(shown(task).at("council_id")), bob.id, true);
  CHECK(erase() == "not_allowed");
  act("report_task", alice, task, {{"error", "hunter2 is wrong"}});
  dump();
  CHECK(erase().starts_with("TextRedacted"));
  for (const auto& row : dump()) CHECK_THAT(row, !mentions("hunter2"));
  CHECK(shown(task).at("error") == "[redacted]");
  CHECK_THAT(refusal("orchestration_retry_task", {{"task_id", task}}), mentions("was redacted"));
  CHECK(caught() == Checks{});
}

}  // namespace
}  // namespace meshledger::testing
