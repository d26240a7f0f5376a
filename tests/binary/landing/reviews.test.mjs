// Agents that review a worker's commit.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { LandingHome } from "../support/landing_home.mjs";

const reviewersIn = (home) => home.events("AgentSpawned").filter((each) => each.review_council);

test("each reviewer gets the request, the patch and the tests, and a decline becomes a revision", (t) => {
  const home = new LandingHome(t);
  home.review(`
    $ML call get_timeline '{}' > ~/peek; ls src > ~/seen
    if [[ $prompt == *"+round 0"* ]]; then vote false "Name the limit"; else vote true fine; fi`);
  home.env.MESHLEDGER_MAX_WORKERS = "1";
  const agent = home.do(0, "echo round $round > src/new.txt", "--reviewers", "2");
  assert.match(home.promptOf(agent.agent_id, 1), /declined it:\n\| Name the limit\n/);

  const reviewers = reviewersIn(home);
  assert.equal(reviewers.length, 4);
  const prompt = home.promptOf(reviewers[3].agent, 0);
  assert.match(prompt, /\| RUN echo round[^]*unit passed[^]*\| \+round 1\n/);
  assert.doesNotMatch(prompt, /It passes|Name the limit|fine/);
  assert.match(home.read("peek"), /may call only cast_vote/);
  assert.equal(home.read("seen"), "old.txt\n");
  assert.ok(home.events("BallotCast").every(({ seal }) => seal));
  assert.deepEqual(readdirSync(join(home.ledger, "worktrees")), [agent.agent_id]);
  assert.equal(home.git("branch", "--list", "*reviewer*"), "");
  home.assertClean();
});

test("work fails if its reviewer declines it to the last, or never votes", (t) => {
  const home = new LandingHome(t, "max_revisions: 1");
  home.review("vote false Never");
  const declined = home.do(1, "echo $round > src/a", "--reviewers", "1");
  assert.equal(declined.failure, "review_declined");
  assert.equal(reviewersIn(home).length, 2);

  home.review("echo looks good");
  const unreviewed = home.do(1, "echo a > src/a", "--reviewers", "1");
  assert.match(unreviewed.error, /^review_failed: .*without calling cast_vote/);
  home.assertClean();
});

test("a reviewer is told of a deleted test, and a long patch is given as a file", (t) => {
  const home = new LandingHome(t);
  home.commit({ "test/extra.sh": "true\n" });
  home.review("tail -n 1 *.patch > ~/end; vote true fine");
  home.do(0, "rm test/extra.sh; seq 50000 > zebra", "--reviewers", "1");
  const prompt = home.promptOf(reviewersIn(home)[0].agent, 0);
  assert.match(prompt, /delete.*test\/extra.sh|test\/extra.sh.*delete/i);
  assert.ok(prompt.length < 5000);
  assert.equal(home.read("end"), "| +50000\n");
});

test("cancelling the author stops its reviewers", async (t) => {
  const home = new LandingHome(t);
  home.review("echo > ~/reviewing; sleep 600");
  const doing = home.start(["do", "RUN echo a > src/a", "--reviewers", "1"]);
  await until(() => home.has("reviewing"));
  doing.child.kill("SIGINT");
  assert.match(await doing.ended, /^1 [^]*it was cancelled/);
  await until(() => home.workers().length === 0);
});

test("interrupting a landing stops the reviewers that it has started", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy([], "agent_reviews: 1");
  home.review("echo > ~/reviewing; sleep 600");
  const landing = home.start(["land", home.branch("mine", { "src/a": "a\n" })]);
  await until(
    () => home.has("reviewing") && home.processes().every((each) => !/ lander /.test(each)),
  );
  landing.child.kill("SIGINT");
  assert.match(await landing.ended, /^1 [^]*was withdrawn/);
  await until(() => home.processes().length === 0);
  assert.equal(home.refNames(), "refs/heads/main\nrefs/heads/mine");
});

test("a landing starts the reviewers that its policy lacks, and counts those that it has had", (t) => {
  const home = new LandingHome(t);
  home.setPolicy([], "tests: [unit]\nagent_reviews: 2");
  const start = home.tip();
  home.review(
    `if [[ $prompt == *"+0"* && -e ~/fussy ]]; then vote false More; else vote true fine; fi`,
  );
  home.do(0, "echo a > src/a", "--reviewers", "1", "--land");
  assert.equal(reviewersIn(home).length, 2);

  home.write("fussy");
  home.do(0, "echo $round > src/b", "--land");
  assert.equal(home.onMain("src/b"), "1");
  const refused = home.land(1, home.branch("mine", { "src/c": "0\n" }));
  assert.match(`${refused.code} ${refused.message}`, /^review_declined [^]*\| More/);
  home.assertAudited(start);
});

test("a task with review waits for its reviewer, and a task outside a worktree cannot have one", (t) => {
  const home = new LandingHome(t);
  home.review(`if [[ $prompt == *"+0"* ]]; then vote false More; else vote true fine; fi`);
  const goal = home.write(
    "goal.yaml",
    `goal: {statement: Grow, success_criteria: [It has grown]}
tasks:
  - {key: a, description: a, objective: RUN echo $round > src/a, acceptance_criteria: [Has a], review: 1}
  - {key: b, description: b, objective: RUN cp src/a src/b, acceptance_criteria: [Has b], depends_on: [a]}
`,
  );
  assert.match(home.failure(2, ["run", goal]), /'review' needs the 'isolation' worktree/);
  home.outcome(0, ["run", goal, "--land"]);
  assert.equal(home.onMain("src/b"), "1");
  assert.match(home.promptOf(reviewersIn(home)[0].agent, 0), /\| - Has a/);
  home.assertClean();
});
