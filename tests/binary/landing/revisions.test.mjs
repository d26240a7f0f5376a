// A worker is done only once its commit has passed, and gets what fails sent back.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { badThenGood, LandingHome } from "../support/landing_home.mjs";

const statuses = ({ tests }) => tests.map(({ name, status }) => `${name} ${status}`);

test("a worker that wrongly says that the tests pass gets their output, and is done once they do", (t) => {
  const home = new LandingHome(t);
  const start = home.tip();
  home.git("switch", "--create", "elsewhere");
  home.commit({ "src/unfinished.txt": "bad\n" });
  const agent = home.do(0, badThenGood);
  assert.equal(agent.status, "complete");
  assert.deepEqual(statuses(agent), ["unit passed"]);
  assert.equal(agent.tests[0].commit, agent.worktree.commit);
  assert.equal(agent.worktree.base, start);
  assert.deepEqual(agent.worktree.changed_files, ["src/new.txt"]);
  assert.match(home.promptOf(agent.agent_id, 1), /unit failed \(exit 1\).*\n\| src\/new.txt:bad\n/);
  assert.equal(home.tip(), start);
  home.assertClean();
});

test("the person is shown where a long output tells of its failure", (t) => {
  const home = new LandingHome(t);
  home.setProject("max_revisions: 0", "unit: seq 40; echo not ok 7; seq 100 140; false");
  assert.match(
    home.failure(1, ["do", "RUN true"]),
    /unit failed.*\n {2}\| not ok 7\n[^]*and 26 lines more/,
  );
});

test("after max_revisions it fails with tests_failed, and a person's words give it as many again", (t) => {
  const home = new LandingHome(t, "max_revisions: 1");
  const agent = home.do(1, "[ $round = 3 ] && echo good > src/new.txt || echo bad > src/new.txt");
  assert.equal(agent.failure, "tests_failed");
  assert.match(agent.error, /^tests_failed: unit failed/);
  assert.equal(home.events("RevisionRequested").length, 1);
  assert.equal(home.tip(agent.worktree.branch), agent.worktree.commit);
  assert.equal(home.land(1, agent.agent_id).code, "tests_failed");

  const revised = home.outcome(0, ["revise", agent.worktree.branch, "Try the other way"]);
  assert.match(home.promptOf(agent.agent_id, 2), /for a revision:\nTry the other way\n/);
  assert.deepEqual(statuses(revised), ["unit passed"]);
  assert.equal(home.call("fleet_status", { fleet_id: agent.fleet_id }).fleet.status, "complete");
  home.assertClean();
});

test("a test that already fails on the base is said to, and gets one revision", (t) => {
  const home = new LandingHome(t, "max_revisions: 5");
  home.commit({ "src/old.txt": "bad\n" });
  const shown = home.failure(1, ["do", "RUN echo $round > src/new.txt"]);
  assert.match(shown, /unit already failed on the base/);
  const revisions = home.events("RevisionRequested");
  assert.equal(revisions.length, 1);
  assert.match(home.promptOf(revisions[0].agent, 1), /unit already failed on the base/);
  assert.equal(home.do(0, "echo mended > src/old.txt").status, "complete");
});

test("the project's file that judges a worker is the target's, and not the worker's own", (t) => {
  const home = new LandingHome(t, "max_revisions: 0");
  const agent = home.do(
    1,
    `echo bad > src/a; echo 'tests: {unit: "true"}' > .meshledger/project.yaml`,
  );
  assert.deepEqual(statuses(agent), ["unit failed"]);
});

test("setup runs before the worker, and nothing that it makes is committed or keeps the worktree", (t) => {
  const setup = "mkdir -p dist && echo a > dist/a && echo b > lock && echo c >> src/old.txt";
  const home = new LandingHome(t, `setup: ${setup}`);
  const agent = home.do(0, "cat dist/a lock > src/new.txt", "--land");
  assert.deepEqual(agent.worktree.changed_files, ["src/new.txt"]);
  assert.equal(home.onMain("src/new.txt"), "a\nb");
  assert.ok(!existsSync(agent.worktree.path));

  home.setProject("setup: echo no registry; exit 3");
  const unstarted = home.do(1, "touch ~/started");
  assert.match(unstarted.error, /not started.*setup failed \(exit 3\)[^]*no registry/);
  assert.ok(!home.has("started"));
});

test("a task is achieved only once its tests pass, and its dependents get the mended commit", (t) => {
  const home = new LandingHome(t, "max_revisions: 1");
  const task = (key, script, more) => ({
    key,
    description: key,
    objective: `RUN ${script}`,
    acceptance_criteria: ["It passes"],
    ...more,
  });
  const { tasks } = home.call("goal_mesh", {
    goal: { statement: "Grow", success_criteria: ["It has grown"] },
    isolation: "worktree",
    tasks: [
      task("first", badThenGood),
      task("second", "cp src/new.txt ~/inherited", { depends_on: ["first"] }),
      task("hopeless", "echo bad > src/other.txt"),
      task("never", "true", { depends_on: ["hopeless"] }),
    ],
  });
  assert.deepEqual(
    tasks.map(({ status, failure }) => failure?.kind ?? status),
    ["completed", "completed", "tests_failed", "dependency_failed"],
  );
  assert.equal(home.read("inherited"), "good\n");
  home.assertClean();
});

test("a worker that is cancelled while its tests run stops at once, and is not sent back", async (t) => {
  const home = new LandingHome(t);
  home.setProject("", "slow: exec sleep 9871");
  const doing = home.start(["do", "RUN echo a > src/a"]);
  await until(() => home.shell("pgrep -xf 'sleep 9871' || true"));
  doing.child.kill("SIGINT");
  assert.match(await doing.ended, /^1 [^]*did not finish: it was cancelled/);
  assert.equal(home.shell("pgrep -xf 'sleep 9871' || true"), "");
  assert.deepEqual(home.events("RevisionRequested"), []);
});

test("only an ended worker with a worktree is revised, and a worker revises only its own", async (t) => {
  const home = new LandingHome(t);
  const plain = await home.work("RUN true");
  assert.match(home.failure(1, ["revise", plain.id, "more"]), /did not write in a worktree/);
  assert.match(home.failure(2, ["revise", "nobody", "more"]), /no worker nobody/);
  const { agent_id } = home.do(0, "echo a > src/a");
  assert.match(home.failure(2, ["revise", agent_id, " "]), /TEXT is blank/);

  const call = `$ML call revise_agent '{"agent_id": "${agent_id}", "text": "x"}'`;
  const stranger = home.do(0, `${call} > ~/refusal`);
  assert.equal(stranger.status, "complete");
  assert.match(home.read("refusal"), /only the agents that it spawned/);
  home.call("revise_agent", { agent_id, text: "Again" });
  home.run(["discard", agent_id]);
  assert.match(home.failure(1, ["revise", agent_id, "more"]), /was discarded/);
});

test("do says what is wrong before it starts a worker", (t) => {
  const home = new LandingHome(t);
  const fault = (...args) => home.failure(2, ["do", "RUN touch ~/started", ...args]);
  assert.match(fault("--push"), /--push needs --land/);
  assert.match(fault("--land", "--push"), /has no remote/);
  assert.match(fault("--runtime", "nothing"), /nothing is not registered/);
  assert.match(fault("--reviewers", "1", "--review-runtimes", "local-demo"), /cannot review/);
  home.commit({ ".meshledger/policy.yaml": "neded: 1\n" });
  assert.match(fault("--land"), /policy.yaml cannot be used.*line 1/);
  home.commit({ ".meshledger/project.yaml": "tests:\n  unit: x\nstrategy: fold\n" });
  assert.match(fault(), /project.yaml.*line 3/);
  assert.ok(!home.has("started"));
});
