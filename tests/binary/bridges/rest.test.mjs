// MeshFleet's local A2A routes, and Zhin's routes for runs.

import assert from "node:assert/strict";
import test from "node:test";

import { until } from "../support/home.mjs";
import { Listener } from "../support/http.mjs";
import { awaitFile, done, WorkerHome, writeResult } from "../support/worker_home.mjs";

const taskOf = (text, more) => ({
  message: { role: "user", parts: [{ kind: "text", text, ...more }] },
});

test("a local task is one worker, and its id outlives the listener", async (t) => {
  const home = new WorkerHome(t);
  let listener = await Listener.start(home);
  const card = (await listener.fetch("/.well-known/agent-card.json")).json;
  assert.deepEqual(
    [card.protocolVersion, ...card.skills.map(({ id }) => id)],
    ["0.1", "local-task-submit", "local-task-status"],
  );

  const submit = async (script) =>
    (await listener.fetch("/a2a/tasks", { body: taskOf(`${script}\nexit`) })).json;
  const show = async ({ task_id }) => (await listener.fetch(`/a2a/tasks/${task_id}`)).json;
  const ended = async (task) => (await home.collect(task), show(task));
  const task = await submit(awaitFile("go") + done);
  assert.deepEqual(await show(task), {
    ...task,
    status: "working",
    scope: "local",
    result_contract: "absent",
  });
  assert.equal(home.agents(task)[0].role, "a2a-local-task");

  await listener.kill();
  home.write("go");
  listener = await Listener.start(home);
  assert.deepEqual(await ended(task), {
    ...task,
    status: "completed",
    result_contract: "ok",
    result: { text: "answer\n" },
  });
  for (const [script, status] of [
    [writeResult({ outcome: "blocked", reason: "r" }), "blocked"],
    [writeResult({ outcome: "refused", reason: "r" }), "refused"],
    ["echo secret >&2; exit 1", "failed"],
  ]) {
    const failure = await ended(await submit(script));
    assert.deepEqual([failure.status, failure.result.error], [status, "task failed"]);
  }

  const twice = taskOf("a");
  twice.message.parts.push(twice.message.parts[0]);
  for (const body of [
    "{",
    [],
    taskOf(" "),
    taskOf("a", { kind: "file" }),
    twice,
    { ...taskOf("a"), metadata: 1 },
  ])
    assert.equal((await listener.fetch("/a2a/tasks", { body })).status, 400);
  assert.equal((await listener.fetch("/a2a/tasks/none")).status, 404);
  home.text(["verify"]);
});

test("a local task that MeshFleet began is found after the import", async (t) => {
  const home = new WorkerHome(t);
  const ids = { task_id: "t1", fleet_id: "f1", agent_id: "a1" };
  const agent = {
    id: "a1",
    fleet_id: "f1",
    role: "r",
    prompt: "p",
    status: "complete",
    output: "old",
    result_contract: "ok",
    started_at: 1,
    completed_at: 2,
  };
  const ledger = {
    schema_version: 2,
    fleets: { f1: { id: "f1", status: "complete", created_at: 1, completed_at: 2 } },
    agents: { a1: agent },
    local_a2a_tasks: { t1: ids },
  };
  home.text(["import", home.write("old.json", JSON.stringify(ledger))]);
  const { json } = await (await Listener.start(home)).fetch("/a2a/tasks/t1");
  assert.deepEqual(json, {
    ...ids,
    status: "completed",
    scope: "local",
    result_contract: "ok",
    result: { text: "old" },
  });
});

test("a session's runs come as Zhin's rows, the one that changed last first", async (t) => {
  const home = new WorkerHome(t);
  const listener = await Listener.start(home);
  const session_key = "qq:group 1&2";
  const [{ run_id }, later] = ["First", "Later"].map((title) =>
    home.call("orchestration_start", { title, session_key }),
  );
  home.call("orchestration_start");
  const add = (script, more) =>
    home.call("orchestration_add_task", { run_id, name: "n", goal: `${script}\nexit`, ...more })
      .task_id;
  const first = add(
    `"$ML" call report_task "{\\"task_id\\": \\"$(cat "$HOME/id")\\", \\"progress\\": \\"half\\"}" > /dev/null; ${done}`,
    { auto_start: false, context: { a: 1 } },
  );
  home.write("id", first);
  const second = add("exit 1", { depends_on: [first], role: "reviewer" });
  home.call("spawn_task", { run_id, task_id: first });
  await until(() => home.call("orchestration_status", { run_id }).status === "failed");
  home.call("orchestration_skip_task", { task_id: second, reason: "needless" });
  home.call("orchestration_patch_state", { run_id, patch: { b: 2 } });

  const runs = "/api/agent/orchestration/runs";
  const { json } = await listener.fetch(
    `${runs}?${new URLSearchParams({ sessionKey: session_key })}`,
  );
  assert.deepEqual([json.success, json.data.sessionKey], [true, session_key]);
  assert.deepEqual(
    json.data.runs.map(({ run }) => run.id),
    [run_id, later.run_id],
  );
  const { run, tasks, events } = json.data.runs[0];
  assert.deepEqual((await listener.fetch(`${runs}/${run_id}`)).json.data, { run, tasks, events });
  assert.deepEqual(
    [run.status, run.title, run.state_json, run.state_version],
    ["completed", "First", '{"b":2}', 1],
  );
  assert.deepEqual(
    tasks.map((task) => [
      task.status,
      task.role,
      JSON.parse(task.depends_on),
      task.context_json,
      task.result_summary,
      task.error,
    ]),
    [
      ["completed", "subtask", [], '{"a":1}', "answer", ""],
      ["cancelled", "reviewer", [first], "{}", "", "needless"],
    ],
  );
  assert.ok(
    tasks[0].created_at <= tasks[0].started_at && tasks[0].started_at <= tasks[0].finished_at,
  );

  const story = (id) =>
    events
      .filter(({ task_id }) => task_id === id)
      .map(({ type }) => type)
      .join(" ");
  assert.equal(
    story(first),
    "task.created task.assigned task.started task.progress task.completed result.returned",
  );
  assert.equal(story(second), "task.created task.assigned task.started task.failed task.failed");
  assert.match(story(""), /^run.started( run.status_changed)+$/);
  assert.deepEqual(
    events.map(({ seq }) => seq),
    [...events.keys()],
  );
  assert.equal(
    JSON.parse(events.findLast(({ task_id }) => task_id === second).payload_json).cancelled,
    true,
  );

  for (const [path, expected] of [
    [runs, 400],
    [`${runs}/none`, 404],
  ]) {
    const { status, json } = await listener.fetch(path);
    assert.deepEqual([status, json.success, typeof json.error], [expected, false, "string"]);
  }
});
