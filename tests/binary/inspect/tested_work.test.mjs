// A run's tests and reviews in its results, and what becomes of them in exports and redactions.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { Home, until } from "../support/home.mjs";
import { badThenGood, LandingHome } from "../support/landing_home.mjs";

const task = (key, script, more) => ({
  key,
  description: key,
  objective: `RUN ${script}`,
  acceptance_criteria: ["It is there"],
  isolation: "worktree",
  ...more,
});

test("a run's results have each task's tests, and a later revision speaks for its task", async (t) => {
  const home = new LandingHome(t, "max_revisions: 1");
  const tasks = [
    task("mended", badThenGood, { review: 1 }),
    task("broken", "[ $round -lt 2 ] && echo bad $round > src/x || exit 3"),
  ];
  const goal = { statement: "Grow", success_criteria: ["It has grown"] };
  const result = home.outcome(1, ["run", home.write("goal.json", JSON.stringify({ goal, tasks }))]);
  const [mended, broken] = result.tasks;
  const status = home.call("orchestration_status", { run_id: result.swarmId });
  for (const entry of [mended, status.tasks[0]]) {
    const [{ status: outcome, commit }] = entry.tests;
    assert.deepEqual([outcome, commit], ["passed", mended.worktree.commit]);
    assert.deepEqual([entry.revisions, entry.reviews[0].verdict], [1, "approved"]);
  }
  assert.deepEqual([broken.failure.kind, broken.tests[0].exit_code], ["tests_failed", 1]);
  assert.match(
    home.text(["inspect", result.swarmId]),
    /mended +achieved +\[1 test passed, approved by 1 reviewer, 1 revision\] It passes\n.*broken +failed +\[1 of 1 test failed, 1 revision\]/,
  );

  const problems = () => home.text(["dashboard", "--once"]).split("\n\n")[0];
  assert.match(problems(), /^Needs attention \(1\)\n.*\n +failed +broken .*tests_failed/);
  home.run(["revise", broken.childId, "Once more"]);
  await until(() => /^Needs attention \(1\)\n.*\n +failed +broken .*status 3/.test(problems()));
  home.assertClean();
});

test("tests and landings outlast an export, and a value is erased from a test's output", (t) => {
  const home = new LandingHome(t);
  home.setProject("", "unit: echo hunter$((1000 + 234)); sh test/check.sh");
  home.do(0, badThenGood, "--reviewers", "1", "--land");

  for (const format of ["events", "json"]) {
    const file = join(home.path, format);
    home.text(["export", "--format", format, "-o", file]);
    const other = new Home(t);
    other.text(["import", file]);
    assert.deepEqual(other.verify().findings, []);
    if (format === "events")
      assert.equal(other.text(["inspect", "timeline"]), home.text(["inspect", "timeline"]));
  }

  const erased = home.text(["redact", "--matching", "-"], { input: "hunter1234" });
  assert.match(erased, /\(TestsRan\)[^]*\(RevisionRequested\)/);
  assert.doesNotMatch(home.text(["export"]), /hunter1234/);
  home.assertClean();
});
