// What a lead is given: its fleets, word of their end, and results that are true and that fit.

import assert from "node:assert/strict";
import test from "node:test";

import { achieved, GoalHome, goalOf, report, task } from "../support/goal_home.mjs";
import { until } from "../support/home.mjs";
import { agentOf, awaitFile, done, WorkerHome, writeResult } from "../support/worker_home.mjs";

const mostBytes = 24000;
const printed = (home, args) => home.text(["call", "collect_results", JSON.stringify(args)]);

test("catch_up lists a joined lead's fleets, the running first, and each end is mailed", async (t) => {
  const home = new WorkerHome(t);
  const asLead = (tool, args) => home.call(tool, args, home.as("lead"));
  const slow = asLead("spawn_fleet", { agents: [agentOf(awaitFile("go") + done)] });
  const quick = asLead("spawn_fleet", {
    agents: [agentOf(done), agentOf(writeResult({ outcome: "refused", reason: "no" }))],
  });
  home.call("spawn_fleet", { agents: [agentOf(done)] }, home.as("other"));

  const { messages, cursor } = asLead("wait_for_message");
  assert.deepEqual(
    messages.map(({ correlation_id }) => correlation_id),
    [quick.fleet_id],
  );
  assert.match(messages[0].payload, /is failed\. Its workers: 1 complete, 1 failed\./);
  assert.deepEqual(
    asLead("catch_up").fleets.map(({ fleet_id, status }) => [fleet_id, status]),
    [
      [slow.fleet_id, "running"],
      [quick.fleet_id, "failed"],
    ],
  );

  home.write("go");
  assert.match(asLead("wait_for_message", { after: cursor }).messages[0].payload, /is complete/);
  assert.deepEqual(home.verify().findings, []);
});

test("a joined lead is told how its run ended", (t) => {
  const home = new GoalHome(t);
  const tasks = [task("a"), task("b", report({ reported_status: "blocked" }))];
  const { run_id } = home.call("goal_mesh", goalOf(tasks, { background: true }), home.as("lead"));
  const { messages } = home.call("wait_for_message", {}, home.as("lead"));
  assert.match(
    messages[0].payload,
    /is partial\. Its tasks: 1 of 2 achieved, 1 failed or not achieved/,
  );
  const [run] = home.call("catch_up", {}, home.as("lead")).fleets;
  assert.deepEqual([run.run_id, run.title, run.status], [run_id, "Win.", "partial"]);
  home.verify();
});

test("a lead that has not joined finds the fleets that were started in its repository", async (t) => {
  const home = new WorkerHome(t);
  await home.collect(home.spawn(done));
  home.makeRepository();
  assert.match(home.refusal("catch_up", {}).error, /join_fleet/);
  const { fleet_id } = home.spawn(done);
  const { joined, fleets } = home.call("catch_up");
  assert.deepEqual([joined, fleets.map((fleet) => fleet.fleet_id)], [false, [fleet_id]]);
});

test("long results keep both ends within 24 KB, and the rest can be had", async (t) => {
  const home = new WorkerHome(t);
  const talk = `echo FIRST; yes 'é"<€ line' | head -n 5000; echo LAST; ${writeResult({ outcome: "done" })}`;
  const { fleet_id, agent_ids } = home.spawn(talk, talk, done);
  const whole = (await home.collect({ fleet_id })).results;

  const text = printed(home, { fleet_id });
  assert.ok(Buffer.byteLength(text) < mostBytes);
  const { results, how_to_get_the_rest } = JSON.parse(text);
  assert.match(how_to_get_the_rest, /agent_id/);
  assert.match(results[0].output, /^FIRST\n[^�]{1000,}bytes left out[^�]{1000,}LAST\n$/);
  assert.deepEqual([results[0].summary, results[0].output_truncated], ["s", true]);
  assert.deepEqual(results[2], whole[2]);

  let output = "";
  for (let offset = 0; offset !== undefined;) {
    const part = printed(home, { fleet_id, agent_id: agent_ids[1], offset });
    assert.ok(Buffer.byteLength(part) < mostBytes);
    output += JSON.parse(part).results[0].output;
    offset = JSON.parse(part).next_offset;
  }
  assert.equal(output, whole[1].output);
  assert.match(home.refusal("collect_results", { fleet_id, offset: 5 }).error, /needs 'agent_id'/);
  assert.equal(home.refusal("collect_results", { fleet_id, agent_id: "x" }).code, "unknown_agent");
});

test("a crowd of talkative workers is listed whole, with each status and summary", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn(...Array(50).fill(`seq 2000; ${done}`));
  await home.collect(fleet);
  const text = printed(home, { fleet_id: fleet.fleet_id });
  assert.ok(Buffer.byteLength(text) < mostBytes);
  const shown = JSON.parse(text).results.map(({ status, summary }) => `${status} ${summary}`);
  assert.deepEqual(shown, Array(50).fill("complete s"));
});

test("long summaries are cut before any worker is left out", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn(
    ...Array(60).fill(writeResult({ outcome: "done", summary: "word ".repeat(200) }) + "echo ok"),
  );
  await home.collect(fleet);
  const text = printed(home, { fleet_id: fleet.fleet_id });
  assert.ok(Buffer.byteLength(text) < mostBytes);
  assert.equal(JSON.parse(text).results.filter(({ summary }) => /^word/.test(summary)).length, 60);
});

test("an edit of the tables changes no result that an agent is given", async (t) => {
  const home = new GoalHome(t);
  const tasks = [
    task("first", report({ summary: "true words" }) + "echo true output"),
    task("gate", awaitFile("go") + achieved),
    task("last", achieved, { depends_on: ["first", "gate"] }),
  ];
  const { run_id } = home.call("goal_mesh", goalOf(tasks, { background: true }));
  await until(() => home.status(run_id, 0).tasks[0].status === "completed");
  home.text(["inspect", run_id]);
  home.sql(`UPDATE agents SET output = 'forged', prompt = 'forged', role = 'forged';
    UPDATE attempts SET summary = 'forged'; UPDATE task_reports SET summary = 'forged';
    UPDATE tasks SET objective = 'forged'; DELETE FROM agents WHERE status = 'running'`);
  home.write("go");

  const given = [
    home.status(run_id),
    home.call("collect_results", { fleet_id: run_id }),
    home.call("fleet_status", { fleet_id: run_id }),
    home.read("last.prompt"),
  ].map((each) => JSON.stringify(each));
  for (const text of given) assert.match(text, /^(?!.*forged).*true words/);
  assert.equal(JSON.parse(given[1]).total, 3);
});

test("a worker that waits for mail is not silent", async (t) => {
  const home = new WorkerHome(t, { MESHLEDGER_IDLE_TIMEOUT_MS: "3000" });
  const fleet = home.spawn(
    `"$ML" call wait_for_message '{"timeout_ms": 8000}' > /dev/null; ${done}`,
  );
  await until(() => /waiting for tests, mail/.test(home.text(["inspect", fleet.fleet_id])));
  assert.equal((await home.ended(fleet))[0].status, "complete");
});

test("core has the tools to claim and to report the tasks that catch_up lists", async (t) => {
  const server = new WorkerHome(t).serve({ args: ["--toolsets", "core"] });
  const names = (await server.request("tools/list")).result.tools.map(({ name }) => name);
  assert.ok(names.includes("claim_task") && names.includes("report_task"));
});
