// goal_mesh with real workers.

import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { achieved, GoalHome, goalOf, outcomes, report, task } from "../support/goal_home.mjs";
import { until } from "../support/home.mjs";
import { enrol, unlock } from "../support/keys.mjs";
import { awaitFile, writeResult } from "../support/worker_home.mjs";

const forever = "sleep 600; ";
const mark = (name) => `touch "$HOME/${name}"; `;

function assertClean(home) {
  assert.deepEqual(home.verify().findings, []);
  assert.deepEqual(home.workers(), []);
}

test("each task gets the goal and its dependencies' summaries, and its report comes back", (t) => {
  const home = new GoalHome(t);
  const whole = {
    reported_status: "not_achieved",
    summary: "Line one.\nObjective: exit 1",
    evidence: [{ claim: "c", reference: "r" }, { claim: "d" }],
    output: { n: [0.1, null] },
    remaining_problems: ["p"],
  };
  const result = home.mesh([
    task("last", achieved, {
      depends_on: ["first"],
      dependency_failure: "partial",
      expected_outputs: ["A cup."],
    }),
    task("first", report(whole)),
  ]);
  assert.deepEqual(home.starts(), ["first", "last"]);
  assert.match(result.swarmId, /^swarm-[\da-f-]{36}$/);
  assert.match(result.invocationId, /^invocation-/);
  assert.deepEqual([result.kind, result.terminalReason], ["root", "all_tasks_settled"]);
  const { taskId, childId, ...first } = result.tasks[1];
  assert.match(taskId, /^task-/);
  assert.deepEqual(first, { key: "first", status: "completed", attempts: 1, report: whole });
  assert.match(
    home.read("last.prompt"),
    /Win\..*It is won\..*No cheating\..*last is done.*A cup\..*"key":"first","reported_status":"not_achieved","summary":"Line one\.\\n.*may split it.*End with a report/s,
  );

  const fleet_id = result.swarmId;
  assert.equal(home.agents({ fleet_id })[0].id, childId);
  const steps = home.call("get_timeline", { fleet_id }).rows.map(({ summary }) => summary);
  const course = (key, end) =>
    ["ready", "starting", "running", end].map((to) => `task ${key} ${to}`);
  assert.deepEqual(steps, [
    "run running",
    ...course("first", "completed (not_achieved)"),
    ...course("last", "completed"),
    "run partial",
  ]);

  const { runs } = home.json(["export", "--format", "json"]);
  assert.deepEqual(runs[fleet_id].tasks[1].reports[0].output, whole.output);
  for (const format of ["json", "events"]) {
    const copy = ["--ledger", join(home.path, format)];
    home.text([
      "import",
      home.write(`${format}.txt`, home.text(["export", "--format", format])),
      ...copy,
    ]);
    assert.deepEqual(home.json(["export", "--format", "json", ...copy]).runs, runs);
    home.text(["verify", ...copy]);
  }
  assertClean(home);
});

test("each way to fail has its kind, and no worker runs twice unasked", (t) => {
  const home = new GoalHome(t);
  const scripts = {
    child_error: "exit 3",
    launch_failed: "no-such-program",
    structured_result_missing: "echo words",
    structured_result_invalid: report({ reported_status: "partly" }),
    structured_result_too_large: report({ summary: "x".repeat(12000) }),
    refusal: writeResult({ outcome: "refused", reason: "no" }),
    timeout: achieved + forever,
  };
  const kinds = Object.keys(scripts);
  const result = home.mesh([
    ...kinds.map((kind) => task(kind, scripts[kind], kind === "timeout" && { timeout_ms: 2000 })),
    task("plain", writeResult({ outcome: "done" })),
    task("printed", achieved.replace('> "$RESULT_PATH"', "")),
  ]);
  assert.deepEqual(outcomes(result), [
    ...kinds.map((kind) => `failed:${kind}`),
    "completed",
    "completed",
  ]);
  assert.match(result.tasks[3].failure.message, /has no 'reported_status'/);
  assert.equal(home.starts().length, new Set(home.starts()).size);
  assertClean(home);
});

test("max_attempts tries a task again, after a lost supervisor too", (t) => {
  const home = new GoalHome(t);
  const once = (name, script) => `[ -e "$HOME/${name}" ] || { ${mark(name)} ${script}; }; `;
  const flaky = once("crashed", "exit 1") + once("killed", "kill -9 $PPID; sleep 600") + achieved;
  const result = home.mesh([task("flaky", flaky, { max_attempts: 5 }), task("bad", "exit 1")], {
    max_attempts: 2,
  });
  assert.deepEqual(outcomes(result), ["completed", "failed:child_error"]);
  assert.deepEqual(
    result.tasks.map(({ attempts }) => attempts),
    [3, 2],
  );
  assertClean(home);
});

test("no more tasks run at once than the call allows, oldest first", async (t) => {
  const home = new GoalHome(t);
  const tasks = ["a", "b", "c", "d"].map((key) => task(key, awaitFile(`go-${key}`) + achieved));
  const { run_id } = home.mesh(tasks, { max_concurrency: 2, background: true });
  const statuses = () => home.status(run_id, 0).tasks.map(({ status }) => status);
  assert.deepEqual(statuses(), ["running", "running", "ready", "ready"]);
  home.write("go-b");
  await until(() => home.starts().length === 3);
  assert.deepEqual(statuses(), ["running", "completed", "running", "ready"]);
  for (const { key } of tasks) home.write(`go-${key}`);
  assert.equal(home.status(run_id).result.summary.reportedAchieved, 4);
});

test("fail_fast and quorum return only once the other workers are gone", (t) => {
  const home = new GoalHome(t);
  const slow = (name) => task(name, mark(name) + achieved + forever);
  const failed = home.mesh([slow("x"), task("bad", awaitFile("x") + "exit 1")], {
    failure_mode: "fail_fast",
  });
  assert.deepEqual(outcomes(failed), ["aborted:cancelled", "failed:child_error"]);
  assertClean(home);
  const enough = home.mesh([slow("y"), task("good", awaitFile("y") + achieved)], {
    failure_mode: "quorum",
    quorum: 1,
  });
  assert.deepEqual(outcomes(enough), ["aborted:cancelled", "completed"]);
  assertClean(home);
});

test("nesting does not deadlock with one permit and one place for workers", (t) => {
  const home = new GoalHome(t, { MESHLEDGER_MAX_WORKERS: "1" });
  const parent = (key, tasks) => task(key, home.nest(key, { tasks }) + achieved);
  const deepest = parent("grandchild", [task("too-deep")]);
  const result = home.mesh(
    [parent("root", [parent("child", [deepest]), task("sister")]), task("uncle")],
    { max_concurrency: 1 },
  );
  assert.deepEqual(home.starts(), ["root", "uncle", "child", "sister", "grandchild"]);
  assert.deepEqual([result.summary.reportedAchieved, result.summary.descendants], [2, 3]);
  const nested = JSON.parse(home.read("root"));
  assert.deepEqual([nested.kind, nested.swarmId], ["nested", result.swarmId]);
  assert.deepEqual(outcomes(nested), ["completed", "completed"]);
  assert.equal(JSON.parse(home.read("grandchild")).code, "budget_exhausted");
  assert.match(home.read("grandchild.prompt"), /^Win\.$.*may not split it/ms);
  assertClean(home);
});

test("a nested call shares the goal and the budget, and its parent may be silent meanwhile", (t) => {
  const home = new GoalHome(t, {
    MESHLEDGER_GRAPH_MAX_TASKS: "2",
    MESHLEDGER_IDLE_TIMEOUT_MS: "2000",
  });
  const chatty = "for n in $(seq 30); do echo .; sleep 0.1; done; " + achieved;
  const script =
    home.nest("with-goal", goalOf([task("a")])) +
    home.nest("too-many", { tasks: [task("a"), task("b")] }) +
    home.nest("fine", { tasks: [task("a", chatty)] });
  assert.deepEqual(outcomes(home.mesh([task("root", script + achieved)])), ["completed"]);
  assert.match(home.read("with-goal"), /'goal' is not allowed/);
  assert.match(home.read("too-many"), /budget_exhausted/);
});

test("a parent's end cancels what it nested", (t) => {
  const home = new GoalHome(t);
  const nesting = home.nest("reply", { tasks: [task("child", mark("began") + forever)] });
  const result = home.mesh([task("root", `(${nesting}) & ${awaitFile("began")} ${achieved}`)]);
  assert.deepEqual(outcomes(result), ["completed"]);
  assert.equal(home.status(result.swarmId).tasks[1].status, "aborted");
  assertClean(home);
});

test("killing the caller loses no result and repeats no task", async (t) => {
  const home = new GoalHome(t);
  const args = goalOf(
    [
      task("a"),
      task("b", awaitFile("go") + achieved, { depends_on: ["a"] }),
      task("c", `echo "$SECRET" > "$HOME/seen"; ${achieved}`, { depends_on: ["b"] }),
    ],
    { idempotency_key: "once" },
  );
  const server = home.serve({ env: { ...home.env, SECRET: "the caller's" } });
  server.send("tools/call", { name: "goal_mesh", arguments: args, _meta: { progressToken: 1 } });
  let progress;
  do progress = (await server.receive()).params;
  while (!/1 of 3 tasks ended/.test(progress.message));
  await server.kill();

  const runs = join(home.ledger, "runs");
  const [kept] = readdirSync(join(runs, readdirSync(runs)[0]));
  assert.equal(statSync(join(runs, readdirSync(runs)[0], kept)).mode & 0o777, 0o600);
  home.write("go");
  // Only supervisors are left to carry it on.
  assert.equal(await home.line("seen"), "the caller's");
  await until(() => readdirSync(runs).length === 0);

  const result = home.call("goal_mesh", args);
  assert.deepEqual(outcomes(result), ["completed", "completed", "completed"]);
  assert.deepEqual(home.status(result.swarmId).result, result);
  assert.deepEqual(home.starts(), ["a", "b", "c"]);
  assertClean(home);
});

test("cancelling the call, cancel_fleet and the deadline each stop everything", async (t) => {
  const home = new GoalHome(t);
  const server = home.serve();
  const begin = async (name, more) => {
    const nesting = home.nest("reply", { tasks: [task("child", mark(name) + forever)] });
    const tasks = [
      task("root", nesting + forever),
      task("next", achieved, { depends_on: ["root"] }),
    ];
    const id = server.send("tools/call", { name: "goal_mesh", arguments: goalOf(tasks, more) });
    await until(() => home.has(name));
    return [id, home.call("list_fleets").fleets.at(-1).id];
  };
  const assertStopped = (run, expected) => {
    const { status, tasks } = home.status(run);
    assert.deepEqual(
      [status, ...tasks.map((each) => each.status)],
      [expected, ...Array(3).fill("aborted")],
    );
    assertClean(home);
  };
  const codeOf = ({ result }) => result.isError && JSON.parse(result.content[0].text).code;

  let [requestId, run] = await begin("first");
  server.write(
    JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } }) +
      "\n",
  );
  assertStopped(run, "cancelled");

  [, run] = await begin("second");
  assert.equal(home.call("cancel_fleet", { fleet_id: run }).cancelled.length, 2);
  assert.equal(codeOf(await server.receive()), "cancelled");
  assertStopped(run, "cancelled");

  [, run] = await begin("third", { run_timeout_ms: 4000 });
  assert.equal(codeOf(await server.receive()), "deadline_exceeded");
  assertStopped(run, "timed_out");
});

test("a runtime that disappears admits no new task, and its running ones are cleaned up", async (t) => {
  const home = new GoalHome(t);
  const tasks = [
    task("a", awaitFile("go") + achieved),
    task("b", achieved, { depends_on: ["a"] }),
    task("c", forever),
  ];
  const { run_id } = home.mesh(tasks, { background: true, failure_mode: "fail_fast" });
  await until(() => home.starts().length === 2);
  rmSync(join(home.path, "worker"));
  assert.equal(home.refusal("goal_mesh", goalOf(tasks)).code, "unknown_runtime");
  home.write("go");
  const { result } = home.status(run_id);
  assert.deepEqual(outcomes(result), ["completed", "failed:launch_failed", "aborted:cancelled"]);
  assertClean(home);
});

test("a worktree starts from its dependencies' commits, and a conflict fails it by name", (t) => {
  const home = new GoalHome(t);
  home.makeRepository();
  const settings = "[merge]\nff = only\ndefault = union\n[pull]\ntwohead = ours\n";
  home.write(".gitconfig", `${settings}[commit]\ngpgSign = true\n`);
  home.write(".config/git/attributes", "* merge=union\n");
  const writer = (key, file) => task(key, `echo ${key} > ${file}; ${achieved}`);
  const after = (key, depends_on, more) =>
    task(key, `cat *.txt > "$HOME/${key}"; ${achieved}`, { depends_on, ...more });
  const result = home.mesh(
    [
      writer("left", "one.txt"),
      writer("right", "two.txt"),
      writer("rival", "two.txt"),
      after("review", ["right"], { isolation: "none" }),
      after("joined", ["left", "review"]),
      after("clash", ["left", "right", "rival"]),
      task("astray", `echo work > three.txt; git checkout -qb mine; ${achieved}`),
      after("bereft", ["astray"]),
    ],
    { isolation: "worktree" },
  );
  assert.equal(home.read("joined"), "left\nright\n");
  assert.equal(home.git("show", `${result.tasks[4].worktree.branch}:two.txt`), "right");
  assert.match(
    result.tasks[5].failure.message,
    /dependency rival conflicts with that of right, in two\.txt$/,
  );
  assert.ok(!home.starts().includes("clash"));
  assert.equal(result.tasks[6].worktree.uncommitted, true);
  assert.match(result.tasks[7].failure.message, /astray left work that could not be committed/);
  assert.equal(home.git("status", "--porcelain"), "");
});

test("a person's approval starts the task that waited for it", async (t) => {
  const home = new GoalHome(t);
  enrol(home, "lead");
  const approval = { voters: ["lead"], quorum: 1, require_authenticated: true };
  const { run_id } = home.mesh([task("ship", achieved, { approval })], { background: true });
  assert.match(home.text(["pending", "--as", "lead"]), /Start the task ship/);
  assert.deepEqual(home.starts(), []);
  home.text([
    "approve",
    home.status(run_id, 0).tasks[0].council_id,
    "--as",
    "lead",
    ...unlock(home),
  ]);
  await until(() => home.starts().length === 1);
  assert.equal(home.status(run_id).status, "completed");
  assertClean(home);
});

test("a result past 50,000 characters is abridged in its text alone", async (t) => {
  const home = new GoalHome(t);
  const long = report({ summary: "x".repeat(11000) });
  const args = goalOf(["a", "b", "c", "d", "e"].map((key) => task(key, long)));
  const { result } = await home
    .serve()
    .request("tools/call", { name: "goal_mesh", arguments: args });
  const { truncated, tasks } = JSON.parse(result.content[0].text);
  assert.equal(truncated, true);
  assert.deepEqual(tasks[4].report, { reported_status: "achieved", summary: "x".repeat(500) });
  assert.deepEqual(result.structuredContent, JSON.parse(result.content[0].text));
  const one = { run_id: result.structuredContent.swarmId, task_id: tasks[4].taskId };
  assert.equal(
    (await home.serve().call("orchestration_status", one)).tasks[0].result.length,
    11000,
  );
});
