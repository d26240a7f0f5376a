// A task that reports not_achieved or blocked has completed, and counts as failed.

import assert from "node:assert/strict";
import test from "node:test";

import { achieved, GoalHome, outcomes, report, task } from "../support/goal_home.mjs";

const short = report({ reported_status: "not_achieved", summary: "The tests do not pass." });
const after = (key, dependency, more) => task(key, achieved, { depends_on: [dependency], ...more });

test("it is a failed dependency, to which each policy applies", (t) => {
  const home = new GoalHome(t);
  const result = home.mesh([
    task("test", short),
    task("login", report({ reported_status: "blocked" })),
    after("deploy", "test"),
    after("announce", "login", { dependency_failure: "skip" }),
    after("explain", "test", { dependency_failure: "partial" }),
  ]);
  assert.deepEqual(outcomes(result), [
    "completed",
    "completed",
    "failed:dependency_failed",
    "skipped:dependency_failed",
    "completed",
  ]);
  assert.equal(result.tasks[2].failure.message, "it depends on test (not_achieved)");
  assert.match(home.read("explain.prompt"), /not_achieved.*The tests do not pass/);
  home.verify();
});

test("it stops fail_fast, and does not count toward a quorum", (t) => {
  const home = new GoalHome(t);
  const tasks = [task("a", short), task("b"), task("c")];
  const fast = home.mesh(tasks, { failure_mode: "fail_fast", max_concurrency: 1 });
  assert.deepEqual([fast.terminalReason, home.starts()], ["failed_fast", ["a"]]);
  const quorum = home.mesh(tasks, { failure_mode: "quorum", quorum: 1, max_concurrency: 1 });
  assert.deepEqual(outcomes(quorum), ["completed", "completed", "aborted:cancelled"]);
});

test("every view for people says that it was not achieved", (t) => {
  const home = new GoalHome(t);
  const { swarmId } = home.mesh([task("build"), task("test", short)]);
  assert.equal(home.status(swarmId).status, "partial");
  assert.match(home.text(["inspect"]), /2 agents, 1 done, 1 not achieved/);
  assert.match(
    home.text(["inspect", swarmId]),
    /\w{8} +test +not_achieved.*└─ test +not_achieved +The tests do not pass/s,
  );
  assert.match(home.text(["inspect", "timeline", swarmId]), /task test completed \(not_achieved\)/);
  const board = home.text(["dashboard", "--once"]);
  assert.match(board, /1\/2, 1 not achieved/);
  assert.match(board, /test +\w{8} +not_achieved/);
  assert.match(home.text(["export", "--format", "html"]), /"state":"not_achieved"/);
  const { results } = home.call("collect_results", { fleet_id: swarmId });
  assert.deepEqual(
    results.map(({ reported_status }) => reported_status),
    ["achieved", "not_achieved"],
  );
  assert.match(
    home.text(["logs", results[1].agent_id]),
    /== complete, and it reported not_achieved/,
  );
});
