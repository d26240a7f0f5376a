// When work goes wrong, the page, the report and the terminal all show the cause.

import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { test } from "node:test";

import { click, openReport, visit, waitForText } from "../support/browser.mjs";
import { achieved, GoalHome, goalOf, task } from "../support/goal_home.mjs";
import { Home, message, until } from "../support/home.mjs";
import { agentOf, awaitFile, done, WorkerHome, writeResult } from "../support/worker_home.mjs";

const open = (tab, view) => tab.goto(`${tab.listener.base}/#/${view}`);
const dashboardOf = (home) => home.text(["dashboard", "--once"]);
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** A script that waits until the worker's stream has been kept up to this text. */
const awaitKept = (stream, text) =>
  `until grep -q ${text} "$(dirname "$RESULT_PATH")/../${stream}"; do sleep 0.02; done; `;

test("a log has both streams in the order that they came, and no secret", async (t) => {
  const home = new WorkerHome(t, { DEPLOY_TOKEN: "correct-horse-battery" });
  const fleet = home.spawn(
    `echo starting >&2; ${awaitKept("stderr", "starting")} seq 200; ${awaitKept("stdout", "200")}
     echo "retrying with $DEPLOY_TOKEN" >&2; ${awaitKept("stderr", "retrying")}
     printf 'as user hunter-two.'; echo 'error: no route' >&2; ${awaitFile("never")}`,
  );
  const [id] = fleet.agent_ids;
  const lines = (user) => [
    "starting",
    ...numbers(200),
    "retrying with [removed]",
    `as user ${user}.`,
    "error: no route",
  ];
  const logs = () => home.text(["logs", id]).split(/^== .*\n/m)[1];
  await until(() => logs().includes("no route"));
  assert.equal(logs(), `${lines("hunter-two").join("\n")}\n`);
  const tab = await visit(t, home, `#/agent/${id}`);
  assert.equal((await waitForText(tab, "no route", ".log")).trim(), lines("hunter-two").join(" "));

  home.call("set_fleet_timeout", { fleet_id: fleet.fleet_id, timeout_ms: 1 });
  const [{ error }] = await home.ended(fleet);
  assert.match(error, /^it timed out.*\nstarting\nretrying with \[removed]\nerror: no route$/);
  await tab.listener.kill();
  home.text(["redact", "--matching", "-", "--reason", "a name"], { input: "hunter-two" });
  assert.equal(logs(), `${lines("**********").join("\n")}\n`);
});

test("the end of a long log is still in order", async (t) => {
  const home = new WorkerHome(t);
  const { id } = await home.work(
    `seq 50000; echo midway >&2; ${awaitKept("stderr", "midway")} echo last; echo fatal >&2; ${done}`,
  );
  const tab = await visit(t, home, `#/agent/${id}`);
  assert.match(await waitForText(tab, "fatal", ".log"), / 50000 midway last .*fatal/);
  await waitForText(tab, "This is its end");
});

test("a worker that fails is summed up by its last line, without colour codes", async (t) => {
  const home = new WorkerHome(t);
  const { id, fleet_id } = await home.work(
    String.raw`for n in $(seq 60); do printf '\033[33mwarning %s: old\033[0m\n' $n >&2; done
    printf '\033[32mchecked\033[0m\n'; printf '\033[1;31mFATAL: no database\033[0m\n' >&2; exit 3`,
  );
  const gist = "the worker exited with status 3: FATAL: no database";
  const tab = await visit(t, home);
  const shown = [await waitForText(tab, gist), dashboardOf(home), home.text(["inspect", fleet_id])];
  await open(tab, `fleet/${fleet_id}`);
  shown.push(
    await waitForText(tab, "Last word"),
    await waitForText(await openReport(t, home), gist),
  );
  for (const text of shown) {
    assert.ok(text.includes(gist), text);
    assert.doesNotMatch(text, /warning|\[\d+m/);
  }
  await open(tab, `agent/${id}`);
  for (const text of [await waitForText(tab, "Answer checked"), home.text(["logs", id])]) {
    assert.match(text, /warning 60: old\s.*FATAL: no database/s);
    assert.doesNotMatch(text, /\x1b|\\u001b/);
  }
});

test("a silent worker shows when it last spoke, and a lost one why it was lost", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn(`echo working; echo $PPID > supervisor; ${awaitFile("never")}`);
  const [id] = fleet.agent_ids;
  const { output_file } = await until(() => home.agents(fleet).find((each) => each.last_output_at));
  const longAgo = new Date(Date.now() - 20.5 * 60_000);
  utimesSync(output_file, longAgo, longAgo);
  const stamp = longAgo.toISOString().slice(0, 19).replace("T", " ");

  const tab = await visit(t, home, `#/agent/${id}`, { timezoneId: "UTC" });
  await waitForText(tab, /silent/, "header");
  await waitForText(tab, RegExp(`Last output ${stamp} \\(2\\d min ago\\)`));
  const report = await openReport(t, home, { timezoneId: "UTC" });
  await waitForText(report, RegExp(`silent r command .* Its last output: ${stamp}`));
  assert.match(dashboardOf(home), RegExp(`silent +command .*Its last output was at ${stamp}`));
  assert.match(home.text(["logs", id]), /== running, with its last output 2\d\.\dm ago\n$/);

  process.kill(Number(await home.line("supervisor")), "SIGKILL");
  await home.ended(fleet);
  const cause = /its supervisor was killed or crashed/;
  await waitForText(tab, RegExp(`lost .*Last output ${stamp} .*Why it was lost ${cause.source}`));
  await waitForText(await openReport(t, home), cause);
  for (const args of [
    ["logs", id],
    ["inspect", fleet.fleet_id],
    ["dashboard", "--once"],
  ])
    assert.match(home.text(args), cause);
});

test("mail to nobody, or to an agent that has left, is not shown as on its way", async (t) => {
  const home = new Home(t);
  const [alice, bob] = ["alice", "bob"].map((name) =>
    home.call("join_fleet", { fleet: "team", name }),
  );
  const { fleet_id } = alice;
  const send = (to_agent_id, payload) =>
    home.call(
      "send_message",
      message({ fleet_id, from_agent_id: alice.agent_id, to_agent_id, payload }),
    ).message_id;
  const [typo, broadcast, personal] = [
    send("bbo", "typo"),
    send("*", "all"),
    send("operator", "you"),
  ];
  home.call("leave_fleet", { token: bob.token });

  const tab = await visit(t, home, `#/fleet/${fleet_id}`);
  await waitForText(tab, /you ! unacknowledged .* all – left .* typo ✕ No such agent/);
  const rows = [
    [typo, /Recipient Delivered bbo ✕ No such agent/],
    [broadcast, /bob ✓ at once ○ no – left/],
    [personal, /operator ✓ at once ○ no ○ no/],
  ];
  const report = await openReport(t, home);
  for (const [id, row] of rows) {
    await open(tab, `fleet/${fleet_id}?message=${id}`);
    await waitForText(tab, row, ".panel");
    await waitForText(report, row);
  }
  assert.match(
    home.text(["inspect", "--receipts", fleet_id]),
    /bbo +NO RECEIPT +no such agent\n.*\n.*bob\S+ +NO RECEIPT +left\n.*\n.*operator +NO RECEIPT\n/,
  );
  assert.match(home.text(["inspect", "timeline", fleet_id]), /\(1 recipient\)/);
});

test("a run's first step has the header as it stood", async (t) => {
  const home = new GoalHome(t);
  const usage = { input_tokens: 10, output_tokens: 1 };
  const result = JSON.stringify({ type: "result", result: "Done.", total_cost_usd: 1.5, usage });
  home.env.MESHFLEET_CLAUDE_COMMAND = home.script("claude", `${achieved} echo '${result}'`);
  const tasks = [task("plan", "Plan.", { runtime: "claude-cli" })];
  tasks.push(task("build", achieved, { depends_on: ["plan"] }));
  const { run_id } = home.mesh(tasks, { background: true });
  home.status(run_id);

  const tab = await visit(t, home, `#/run/${run_id}`);
  await waitForText(tab, /completed .*Ended .* Agents 2 Spent 11 tokens · at least \$1\.50/);
  await tab.getByRole("slider").press("Home");
  const first = await waitForText(tab, "Step 1 of");
  assert.match(first, /running .*plan about plan .*build about build/);
  assert.doesNotMatch(first, /Ended|Agents|Spent/);
  await open(tab, `run/${run_id}?step=${(await tab.getByRole("slider").getAttribute("max")) - 2}`);
  await waitForText(tab, /Started [\d: -]+ Agents 2 Spent 11 tokens · \$1\.50/);
});

test("a skipped task has its name, the reason and the error that came before", async (t) => {
  const home = new WorkerHome(t);
  const { run_id } = home.call("orchestration_start", {});
  const { task_id } = home.call("orchestration_add_task", {
    run_id,
    name: "migrate",
    description: "Move the tables",
    goal: "seq 100 >&2; echo 'disk is full' >&2; exit 1",
  });
  assert.equal(
    await until(() => home.call("orchestration_status", { run_id }).tasks[0].error),
    "the worker exited with status 1: disk is full",
  );
  const tab = await visit(t, home, `#/run/${run_id}?task=${task_id}`);
  await tab.getByRole("slider").press("ArrowLeft");
  await waitForText(tab, "· migrate: failed", ".history");
  await click(tab, "Back to live");
  home.call("orchestration_skip_task", { task_id, reason: "not needed" });

  const error = "the worker exited with status 1.* disk is full";
  await waitForText(
    tab,
    RegExp(
      `migrate – skipped .*Move the tables .*Reason not needed Attempt 1 failed: child error ${error}`,
    ),
    ".panel",
  );
  const brief = RegExp(`skipped.* not needed, after: ${error}`);
  await waitForText(tab, brief, "table");
  await waitForText(await openReport(t, home), brief);
  const tree = home.text(["inspect", run_id]);
  assert.match(tree, RegExp(`─ migrate +${brief.source}`));
  assert.match(dashboardOf(home), /Needs attention \(0\)/);
});

test("the error of a first attempt is still shown once a second has succeeded", async (t) => {
  const home = new GoalHome(t);
  const failOnce = (name) =>
    `[ -e "$HOME/${name}" ] || { touch "$HOME/${name}"; echo no luck >&2; exit 1; }; `;
  const goal = goalOf([task("flaky", failOnce("task") + achieved, { max_attempts: 2 })]);
  const error = "the worker exited with status 1:? no luck";
  const shown = home.text(["run", home.write("goal.json", JSON.stringify(goal))]);
  assert.match(shown, RegExp(`flaky: running, attempt 2, after: ${error}`));
  const tab = await visit(t, home);
  await click(tab, "Win.");
  await click(tab, "flaky");
  await waitForText(tab, RegExp(`achieved .*Attempt 1 failed: child error ${error}`), ".panel");

  home.env.MESHLEDGER_COMMAND = '["bash"]';
  const { id, fleet_id } = await home.work(failOnce("tried") + done);
  await open(tab, `agent/${id}`);
  await waitForText(tab, RegExp(`Attempt 1, on command ✕ failed Error ${error}`));
  assert.match(home.text(["inspect", fleet_id]), RegExp(`attempt 1, on command: ${error}`));
});

test("a worker that says it is blocked is not lost", async (t) => {
  const home = new WorkerHome(t);
  const blocked = writeResult({ outcome: "blocked", reason: "no password" });
  const fleet = home.spawn(agentOf(blocked), "exit 1", done);
  const results = await home.collect(fleet);
  assert.deepEqual([results.delivered, results.blocked, results.lost], [1, 1, 1]);
  const ids = (agents) => agents.map(({ agent_id }) => agent_id);
  assert.deepEqual(
    [...ids(results.blocked_agents), ...ids(results.lost_agents)],
    fleet.agent_ids.slice(0, 2),
  );
  assert.match(results.warning, /^1 of 3 agents delivered nothing\. 1 of 3 .* said why\.$/);
  assert.match(home.text(["inspect", fleet.fleet_id]), /blocked +command .* no password/);
  assert.match(dashboardOf(home), /blocked +r .* no password[^]*blocked +command/);
});
