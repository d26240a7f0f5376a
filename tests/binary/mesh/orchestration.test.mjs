// Orchestrations with real workers, and claims between real processes.

import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { until } from "../support/home.mjs";
import { agentOf, awaitFile, done, WorkerHome, writeResult } from "../support/worker_home.mjs";

const scriptOf = (script) => agentOf(script).prompt;
const saying = (words) => `${writeResult({ outcome: "done" })} echo ${words}`;

test("a run grows, and a retry starts what a failure held back", (t) => {
  const home = new WorkerHome(t);
  const { run_id } = home.call("orchestration_start", { title: "Grow" });
  const add = (script, more) =>
    home.call("orchestration_add_task", { run_id, name: "n", goal: scriptOf(script), ...more });
  const settled = () => {
    const { status, tasks } = home.call("orchestration_status", { run_id, wait_ms: 50000 });
    return [status, ...tasks.map((task) => task.result ?? task.status)];
  };
  const first = add(`[ "$FIXED" ] || exit 1; ${saying("mended")}`);
  assert.deepEqual([first.role, first.status], ["subtask", "assigned"]);
  add(`cat > "$HOME/rest"; ${saying("built")}; exit`, {
    depends_on: [first.task_id],
    context: { n: 1 },
  });
  assert.deepEqual(settled(), ["failed", "failed", "pending"]);

  home.call("orchestration_retry_task", first, { env: { ...home.env, FIXED: "1" } });
  assert.deepEqual(settled(), ["completed", "mended", "built"]);
  assert.match(home.read("rest"), /\{"n":1\}.*"result":"mended"/s);

  const { task_id } = add(saying("asked"), { auto_start: false });
  assert.equal(home.call("spawn_task", { run_id, task_id, wait: true }).result, "asked");
  assert.equal(home.refusal("spawn_task", { run_id, task_id }).code, "task_ended");
  home.text(["verify"]);
});

test("spawn_task uses the session's active run, or opens one", (t) => {
  const home = new WorkerHome(t);
  const slow = { task: scriptOf(awaitFile("go") + done) };
  const first = home.call("spawn_task", slow);
  assert.deepEqual([first.tag, first.status], [`#${first.task_id}`, "assigned"]);
  assert.equal(first.name, slow.task.slice(0, 80));
  assert.equal(home.call("spawn_task", slow).run_id, first.run_id);
  assert.notEqual(home.call("spawn_task", { ...slow, session_key: "other" }).run_id, first.run_id);

  home.write("go");
  home.call("orchestration_status", { run_id: first.run_id, wait_ms: 50000 });
  const failed = home.call("spawn_task", { task: scriptOf("echo oh >&2; exit 2"), wait: true });
  assert.notEqual(failed.run_id, first.run_id);
  assert.match(failed.error, /oh$/);
});

test("a forked task is shown its parent's mail", (t) => {
  const home = new WorkerHome(t);
  home.call("catch_up", {}, home.as("alice"));
  home.call(
    "send_message",
    { to_agent_id: "alice", type: "alert", payload: "mind the gap" },
    home.as("bob"),
  );
  const task = `${writeResult({ outcome: "done" })} cat; exit`;
  const told = (context) =>
    home.call("spawn_task", { task, context, skills: ["sql"], wait: true }, home.as("alice"))
      .result;
  assert.match(told("fork"), /"sql".*"from":"bob","payload":"mind the gap"/);
  assert.doesNotMatch(told("fresh"), /mind the gap/);
});

test("stopping one worker fails its task, and so frees no dependent", (t) => {
  const home = new WorkerHome(t);
  const { run_id, task_id } = home.call("spawn_task", { task: scriptOf("sleep 600") });
  home.call("orchestration_add_task", { run_id, name: "next", depends_on: [task_id] });
  home.call("cancel_fleet", {
    fleet_id: run_id,
    agent_id: home.agents({ fleet_id: run_id })[0].id,
  });
  const { tasks } = home.call("orchestration_status", { run_id });
  assert.deepEqual(
    tasks.map(({ status }) => status),
    ["failed", "pending"],
  );
});

test("a task in the workers' queue does not use up its time, and can be skipped", async (t) => {
  const home = new WorkerHome(t, { MESHLEDGER_MAX_WORKERS: "1" });
  const { run_id } = home.call("spawn_task", { task: scriptOf(awaitFile("go") + done) });
  home.call("spawn_task", { task: scriptOf(done), timeout_ms: 2000 });
  const { task_id } = home.call("spawn_task", { task: scriptOf(`touch "$HOME/ran"`) });
  home.call("orchestration_skip_task", { task_id });
  await sleep(2100);
  home.write("go");
  const { tasks } = home.call("orchestration_status", { run_id, wait_ms: 50000 });
  assert.deepEqual(
    tasks.map(({ status }) => status),
    ["completed", "completed", "cancelled"],
  );
  assert.ok(!home.has("ran"));
  home.text(["verify"]);
});

test("logs takes an attempt's files for removed only once it has ended", async (t) => {
  const home = new WorkerHome(t, { MESHLEDGER_MAX_WORKERS: "1" });
  const { run_id } = home.call("spawn_task", { task: scriptOf(awaitFile("go") + done) });
  home.call("spawn_task", { task: scriptOf(done) });
  const queued = home.agents({ fleet_id: run_id })[1].id;
  assert.doesNotMatch(home.text(["logs", queued]), /removed/);

  home.write("go");
  home.call("orchestration_status", { run_id, wait_ms: 50000 });
  await until(() => home.processes().length === 0);
  assert.match(home.text(["logs", queued]), /answer\n== complete\n$/);
  home.text(["clean", "--older-than", "0"]);
  assert.match(home.text(["logs", queued]), /Its files have been removed\.\)\n== complete\n$/);
});

test("a worker cannot start a task of its run that someone else holds back", (t) => {
  const home = new WorkerHome(t);
  const { run_id } = home.call("orchestration_start");
  const { task_id } = home.call("orchestration_add_task", { run_id, name: "n", auto_start: false });
  const task = scriptOf(`"$ML" call spawn_task '${JSON.stringify({ run_id, task_id })}'; ${done}`);
  assert.match(
    home.call("spawn_task", { task, access: "read", wait: true }).result,
    /only to a task that it added/,
  );
});

test("of eight processes that claim one task, one wins", async (t) => {
  const home = new WorkerHome(t);
  const servers = Array.from({ length: 8 }, (_, index) => home.serve(home.as(`agent${index}`)));
  const [lead] = servers;
  const { run_id } = await lead.call("orchestration_start", {});
  for (let round = 0; round < 25; ++round) {
    await lead.call("orchestration_add_task", { run_id, name: "n", auto_start: false });
    const replies = await Promise.all(servers.map((server) => server.call("claim_task", {})));
    assert.equal(replies.filter(({ ok }) => ok).length, 1);
  }
  home.text(["verify"]);
});
