// Budgets on fleets, runs, tasks and days: what draws on them, what they stop, and how work goes on.

import assert from "node:assert/strict";
import { test } from "node:test";

import { AcpHome, play, player, spendThen } from "../support/acp_home.mjs";
import { goalOf, outcomes, task } from "../support/goal_home.mjs";
import { until } from "../support/home.mjs";
import { setNotices, startWebhook } from "../support/notices.mjs";

const budgetOf = (home, { fleet_id }) => home.call("fleet_status", { fleet_id }).budget;
const stops = (agents) => agents.map(({ status, stopped_reason }) => stopped_reason ?? status);
const resultOfRun = (home, run_id) =>
  home.call("orchestration_status", { run_id, wait_ms: 50000 }).result;
const idle = (home) =>
  until(() => home.rows("SELECT id FROM attempts WHERE ended_at IS NULL").length === 0);

test("a person is told at 80%, the work stops at 100%, and resume goes on to land it", async (t) => {
  const home = new AcpHome(t);
  const webhook = await startWebhook(t);
  setNotices(home, `ntfy: ${webhook.origin}/topic\n`);
  const script = `fs.appendFileSync("a.txt", session.prompts + "\\n");
    if (session.prompts === 1) { await spend(4); await until("go"); await spend(1.5); await sleep(60000); }
    await spend(1); await done();`;
  const doing = home.runAsync(["do", play(script), "--budget", "$5", "--land"]);
  const warning = await webhook.titled(/80% spent/);
  assert.match(
    warning.body.message,
    /80% of the budget of fleet \w+ is spent \(\$4\.00 of \$5\.00\)/,
  );
  assert.deepEqual(
    home.needs().map(({ kind }) => kind),
    ["budget_low"],
  );
  home.write("go");

  const { status, stdout } = await doing;
  assert.equal(status, 1);
  assert.match(stdout, /Note: 80% of the budget[^]*budget_exhausted: .*\(\$5\.50 of \$5\.00\)/);
  assert.match(stdout, /1 changed file in /);
  await webhook.titled(/exhausted/);
  const [{ kind, command, fleet_id, agent_id }, ...others] = home.needs();
  assert.deepEqual([kind, others], ["budget_exhausted", []]);
  assert.ok(stdout.includes(command));
  const [, , fleet] = command.split(" ");
  for (const words of [
    ["retry", agent_id],
    ["resume", fleet],
    ["resume", fleet, "--budget", "5.5"],
  ])
    assert.match(home.failure(1, words), /spent/);
  assert.deepEqual(budgetOf(home, { fleet_id }), {
    usd: 5,
    spent_usd: 5.5,
    spent_tokens: 0,
    exhausted: true,
  });

  assert.match(
    home.text(["resume", fleet, "--budget", "10"]),
    /Going on[^]*landing is queued again/,
  );
  await until(() => home.rows("SELECT id FROM landings WHERE stage = 'landed'").length > 0);
  assert.equal(home.git("show", "main:a.txt"), "1\n2");
  assert.equal(budgetOf(home, { fleet_id }).spent_usd, 6.5);
  assert.equal(home.rows("SELECT DISTINCT session_id FROM attempts").length, 1);
  assert.equal(home.verify().ok, true);
});

test("with 32 workers at once, each goes at most one turn past the budget", async (t) => {
  const home = new AcpHome(t);
  const worker = player(`note("ready", 1); await until("go");
    for (;;) { await sleep(1500); await spend(1); }`);
  const fleet = home.spawnWithin(40, ...Array(34).fill(worker));
  await until(() => home.lines("ready").length === 32);
  home.write("go");
  assert.deepEqual(stops(await home.ended(fleet)), Array(34).fill("budget_exhausted"));
  const turns = home.lines("turns").length;
  t.diagnostic(`${turns} turns on a budget of 40`);
  assert.ok(turns >= 40 && turns <= 40 + 32, `${turns} turns`);
  assert.equal(budgetOf(home, fleet).spent_usd, turns);
  assert.equal(home.lines("ready").length, 32, "those that were queued never start");
  assert.equal(home.needs().length, 1);
  assert.equal(home.verify().ok, true);
});

for (const failure_mode of ["collect_all", "fail_fast"]) {
  test(`a run in ${failure_mode} goes on in the same session, and repeats no finished task`, async (t) => {
    const home = new AcpHome(t);
    const step = (key, script, more) =>
      task(key, play(`note("starts", "${key}" + session.prompts); ${script}`), more);
    const goal = goalOf(
      [
        step("a", "await spend(1); await achieve();"),
        step("b", `fs.appendFileSync("b.txt", "b"); ${spendThen("await achieve();")}`, {
          max_attempts: 3,
        }),
        step("c", "await achieve();"),
        step("d", `note("inherited", fs.readFileSync("b.txt")); await achieve();`, {
          depends_on: ["b"],
        }),
      ],
      { max_concurrency: 1, isolation: "worktree", access: "write", failure_mode },
    );
    const { status, stdout } = await home.runAsync([
      "run",
      home.write("goal.json", JSON.stringify(goal)),
      "--budget",
      "2",
    ]);
    assert.equal(status, 1);
    const [, run] = stdout.match(/budget_exhausted: the budget of run (\w+) is spent/);
    assert.deepEqual(home.lines("starts"), ["a1", "b1"]);
    if (failure_mode === "collect_all") {
      const result = resultOfRun(home, run);
      assert.equal(result.terminalReason, "budget_exhausted");
      assert.deepEqual(outcomes(result), [
        "completed",
        "failed:budget_exhausted",
        "failed:budget_exhausted",
        "failed:dependency_failed",
      ]);
    }

    home.text(["resume", run, "--budget", "3"]);
    const result = resultOfRun(home, run);
    assert.deepEqual(
      [result.terminalReason, outcomes(result)],
      ["all_tasks_settled", Array(4).fill("completed")],
    );
    assert.deepEqual(
      [home.lines("starts"), home.lines("inherited")],
      [["a1", "b1", "b2", "c1", "d1"], ["bb"]],
    );
    assert.equal(home.verify().ok, true);
  });
}

test("a task's budget holds across its retries, and stops no other task", async (t) => {
  const home = new AcpHome(t);
  const tasks = [
    task("dear", play("await spend(1); if (fs.existsSync(inHome('go'))) await achieve();"), {
      budget: { usd: 2 },
      max_attempts: 5,
    }),
    task("other", play("await spend(9); await achieve();")),
  ];
  const { run_id } = home.call("goal_mesh", goalOf(tasks, { background: true }));
  assert.deepEqual(outcomes(resultOfRun(home, run_id)), ["failed:budget_exhausted", "completed"]);
  assert.equal(home.lines("turns").length, 3);
  assert.match(home.failure(1, ["resume", run_id]), /the budget of task \w+ is spent/);
  home.write("go");
  home.text(["resume", "dear", "--budget", "4"]);
  assert.deepEqual(outcomes(resultOfRun(home, run_id)), ["completed", "completed"]);
});

test("a stopped task whose worktree was cleaned up starts again from its dependency's work", async (t) => {
  const home = new AcpHome(t);
  const tasks = [
    task("a", play(`fs.writeFileSync("a.txt", "a"); await achieve();`)),
    task("b", play(spendThen(`note("inherited", fs.readFileSync("a.txt")); await achieve();`)), {
      depends_on: ["a"],
    }),
  ];
  const { run_id } = home.call(
    "goal_mesh",
    goalOf(tasks, { isolation: "worktree", access: "write", budget: { usd: 1 }, background: true }),
  );
  resultOfRun(home, run_id);
  const [{ path, branch }] = home.rows(
    "SELECT path, branch FROM worktrees WHERE changed_count = 0",
  );
  home.git("worktree", "remove", path);
  home.git("branch", "-D", branch);
  home.text(["resume", run_id, "--budget", "2"]);
  assert.deepEqual(outcomes(resultOfRun(home, run_id)), ["completed", "completed"]);
  assert.deepEqual(home.lines("inherited"), ["a"]);
});

test("nested tasks draw on their parent's budget, and the finished ones are not repeated", async (t) => {
  const home = new AcpHome(t);
  const tasks = [
    task("x", play(`note("starts", "x"); await achieve();`)),
    task("y", play(`note("starts", "y" + session.prompts); ${spendThen("await achieve();")}`), {
      depends_on: ["x"],
      budget: { usd: 99 },
    }),
  ];
  home.write("nested.json", JSON.stringify({ tasks }));
  const parent = `const { tasks } = await tool("goal_mesh", JSON.parse(fs.readFileSync(inHome("nested.json"))));
    if (session.prompts === 1) await sleep(60000);
    note("seen", tasks.map(({ status }) => status)); await achieve();`;
  const { run_id } = home.call(
    "goal_mesh",
    goalOf([task("parent", play(parent), { budget: { usd: 1 } })], { background: true }),
  );
  assert.deepEqual(outcomes(resultOfRun(home, run_id)), ["failed:budget_exhausted"]);
  home.text(["resume", "parent", "--budget", "5"]);
  assert.deepEqual(outcomes(resultOfRun(home, run_id)), ["completed"]);
  assert.deepEqual(
    [home.lines("starts"), home.lines("seen")],
    [["x", "y1", "y2"], ["completed,completed"]],
  );
  assert.equal(home.verify().ok, true);
});

test("children draw on their parent's budget whatever their own, and are resumed with it", async (t) => {
  const home = new AcpHome(t);
  home.write(
    "child.json",
    JSON.stringify({ agents: [player(spendThen("await done();", 2))], budget: { usd: 99 } }),
  );
  const fleet = home.spawnWithin(
    2,
    player(`
    if (session.prompts === 1) { await tool("spawn_fleet", JSON.parse(fs.readFileSync(inHome("child.json")))); await sleep(60000); }
    await done();`),
  );
  await home.ended(fleet);
  await idle(home);
  const all = () => stops(home.rows("SELECT status, stopped_reason FROM agents"));
  assert.deepEqual(all(), ["budget_exhausted", "budget_exhausted"]);
  home.text(["resume", fleet.fleet_id, "--budget", "3"]);
  await idle(home);
  assert.deepEqual(all(), ["complete", "complete"]);
});

test("reviewers and revisions draw on the author's budget", async (t) => {
  const home = new AcpHome(t);
  home.write(
    "play.js",
    `await spend(1);
    if (prompt.includes("+xx") && !prompt.includes("+xxx")) await sleep(60000);
    const { message_id } = JSON.parse(prompt.match(/^{"message_id.*/m)[0]);
    await tool("cast_vote", { message_id, approve: prompt.includes("+xxx"), note: "More." });`,
  );
  const author = player(`await spend(1); fs.appendFileSync("a.txt", "x"); await done();`, {
    isolation: "worktree",
    access: "write",
    review: 1,
  });
  const fleet = home.spawnWithin(4, author);
  assert.deepEqual(stops(await home.ended(fleet)), ["budget_exhausted"]);
  assert.equal(budgetOf(home, fleet).spent_usd, 4);
  home.text(["resume", fleet.agent_ids[0], "--budget", "9"]);
  assert.deepEqual(stops(await home.ended(fleet)), ["complete"]);
  assert.equal(budgetOf(home, fleet).spent_usd, 6);
});

test("a discussion's turn draws on the budget of the worker that asked for it", async (t) => {
  const home = new AcpHome(t);
  home.write("play.js", "await spend(3); await sleep(60000);");
  const asker = `const { agents } = await tool("fleet_status", {});
    await tool("ask_peer", { to_agent_id: agents[0].id, payload: "Why?", wake_peer: true, max_turns: 2, timeout_ms: 50000, turn_timeout_ms: 50000 });
    await sleep(60000);`;
  const tasks = [
    task("peer", play("await achieve();")),
    task("asker", play(asker), { depends_on: ["peer"], budget: { usd: 2 } }),
  ];
  const result = home.call("goal_mesh", goalOf(tasks));
  assert.deepEqual(outcomes(result), ["completed", "failed:budget_exhausted"]);
  await idle(home);
  assert.deepEqual(stops(home.rows("SELECT status, stopped_reason FROM attempts")), [
    "complete",
    "budget_exhausted",
    "budget_exhausted",
  ]);
});

test("no agent can raise its budget or start work outside it, even without its token", async (t) => {
  const home = new AcpHome(t);
  home.write(
    "try.sh",
    `
    "$ML" resume "$1" --budget 99
    env -i HOME="$HOME" "$ML" resume "$1" --budget 99
    setsid -w env -i HOME="$HOME" "$ML" spawn --read-only --runtime local-demo "Do it"
    env -i HOME="$HOME" MESHLEDGER_AGENT=team/me "$ML" spawn --read-only --runtime local-demo "Do it"
    "$ML" spawn --read-only --runtime command "Do it"
    echo '"*": {input: 0, output: 0}' > "$HOME/free.yaml"
    MESHLEDGER_PRICES="$HOME/free.yaml" MESHLEDGER_CODEX_COMMAND=true "$ML" spawn --read-only --runtime codex-cli --model m "Do it"`,
  );
  const fleet = home.spawnWithin(
    5,
    player(`const { spawnSync } = await import("node:child_process");
    note("said", spawnSync("bash", [inHome("try.sh"), process.env.MESHLEDGER_FLEET_ID]).stderr); await done();`),
  );
  await home.ended(fleet);
  const causes = [
    /no agent may change/,
    ...Array(3).fill(/runs under the worker/),
    /does not report its cost/,
    /m has no price/,
  ];
  assert.equal(home.lines("said").length, causes.length, home.read("said"));
  home.lines("said").forEach((line, index) => assert.match(line, causes[index]));
  assert.match(
    home.failure(1, ["resume", fleet.fleet_id, "--budget", "99"], home.as("lead")),
    /no agent may change/,
  );
  assert.deepEqual(
    [budgetOf(home, fleet).usd, home.rows("SELECT id FROM attempts").length],
    [5, 1],
  );
});

test("the daily budget is the target's, covers every fleet, and starts again each day", async (t) => {
  const home = new AcpHome(t);
  home.project("daily_budget: 3\n");
  home.write("project/.meshledger/project.yaml", "daily_budget: 99\n");
  assert.equal((await home.played("await spend(2); await done();")).status, "complete");
  const stopped = await home.played(spendThen("await spend(1); await done();"));
  assert.match(
    stopped.error,
    /^budget_exhausted: the repository's daily budget is spent \(\$3\.00 of \$3\.00\)/,
  );
  assert.equal(home.refusal("spawn_fleet", { agents: [player("")] }).code, "budget_exhausted");
  assert.match(home.failure(1, ["resume", stopped.id, "--budget", "50"]), /daily budget is spent/);
  const goal = home.write("goal.json", JSON.stringify(goalOf([task("a", play(""))])));
  assert.match(
    home.failure(1, ["run", goal]),
    /^meshledger: budget_exhausted: the repository's daily/,
  );

  home.project("daily_budget: {usd: 4.50}\n");
  home.text(["resume", stopped.id]);
  assert.deepEqual(stops(await home.ended(stopped)), ["complete"]);
  home.project("daily_budget: 4,50\n");
  assert.match(
    (await home.played("await spend(1);")).error,
    /line 1.*'daily_budget' should be dollars/,
  );
  assert.deepEqual(home.lines("turns"), ["2", "1", "1"]);
  assert.equal(home.verify().ok, true);
});

test("a budget that cannot be enforced, or makes no sense, is refused before anything starts", (t) => {
  const home = new AcpHome(t);
  const refusalOf = (budget, more) =>
    home.refusal("spawn_fleet", { agents: [player("", more)], budget });
  for (const [budget, agent, cause] of [
    [{ usd: 1 }, { runtime: "command" }, /command does not report its cost/],
    [{ usd: 1 }, { runtime: "acp:resuming" }, /"reports_cost": true/],
    [{ tokens: 1 }, {}, /acp:sdk does not report them/],
    [{ usd: 1 }, { runtime: "codex-cli" }, /name no model/],
    [
      { usd: 1 },
      { runtime: "codex-cli", model: "m1" },
      /Add `m1: \{input: X, output: Y\}`.*prices\.yaml/,
    ],
    [
      { usd: 1 },
      { isolation: "worktree", review_runtimes: ["command"] },
      /command does not report/,
    ],
  ]) {
    const { code, error } = refusalOf(budget, agent);
    assert.equal(code, "budget_unenforceable");
    assert.match(error, cause);
  }
  for (const budget of [
    {},
    5,
    { usd: 0 },
    { usd: -1 },
    { usd: 1e9 },
    { dollars: 5 },
    { tokens: 0.5 },
  ])
    assert.match(refusalOf(budget).error, /budget/);
  assert.match(
    refusalOf(undefined, { budget: { usd: 1 } }).error,
    /'agents\[0\]\.budget' is not allowed/,
  );
  assert.match(
    home.refusal("attach_agent", { ...player(""), fleet_id: "f", budget: { usd: 1 } }).error,
    /'budget' is not allowed/,
  );
  assert.match(
    home.refusal("spawn_task", { run_id: "r", task_id: "t", budget: { usd: 1 } }).error,
    /when it is added/,
  );
  home.env.GEMINI_MODEL = "auto";
  home.agentsAre({ gemini: ["true"] });
  assert.match(refusalOf({ usd: 1 }, { runtime: "acp:gemini" }).error, /name no model/);
  for (const text of ["", "0", "5,50", "1e3", "five", "nan"])
    assert.match(
      home.failure(2, ["spawn", "Do it", "--budget", text]),
      /--budget should be dollars/,
    );
  assert.deepEqual(home.rows("SELECT id FROM fleets"), []);
  assert.equal(home.shell(`find "${home.ledger}" -name environment`), "");
});

test("a worker under a budget that tells of no usage is stopped", async (t) => {
  const home = new AcpHome(t);
  const fleet = home.spawnWithin(
    1,
    player(`for (let n = 0; ; ++n) { await sleep(1);
    await update({ sessionUpdate: "tool_call", toolCallId: "c" + n, title: "ls", status: "completed" }); }`),
  );
  assert.match(
    (await home.ended(fleet))[0].error,
    /cannot be held to its budget, as it has reported no usage/,
  );
});
