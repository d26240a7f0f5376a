// What lands is the work that the user means, and "landed" is said only of what the target has.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { LandingHome } from "../support/landing_home.mjs";
import { awaitFile } from "../support/worker_home.mjs";

const queue = (home, what) => home.call("land", { what: [what], wait_ms: 50000 }).landings[0];

function commitOn(home, branch, files) {
  home.git("switch", branch);
  home.commit(files);
  home.git("switch", "main");
}

test("a branch that has grown since it was queued is replaced by landing it, or discarded whole", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const start = home.tip();
  const last = ({ landing_id }) =>
    home.events("LandingMoved").findLast((move) => move.landing === landing_id);
  const first = queue(home, home.branch("mine", { "src/a": "1\n" }));
  commitOn(home, "mine", { "src/a": "2\n" });
  const second = queue(home, "mine");
  home.vote("approve", first.council_id, "ada");
  await until(() => last(first).code === "superseded");

  commitOn(home, "mine", { "src/a": "3\n" });
  const third = home.start(["land", "mine"]);
  await until(() => last(second).stage === "withdrawn");
  commitOn(home, "mine", { "src/a": "4\n" });
  home.text(["discard", "mine"]);
  assert.match(await third.ended, /^1 [^]*was withdrawn/);
  assert.equal(home.tip(), start);
});

test("a discarded task's work does not land with a task that built on it", (t) => {
  const home = new LandingHome(t);
  const task = (key, more) =>
    `  - {key: ${key}, description: d, objective: "RUN echo > src/${key}", acceptance_criteria: [x]${more}}\n`;
  const tasks =
    task("a", ", isolation: worktree") + task("b", ", isolation: worktree, depends_on: [a]");
  home.text([
    "run",
    home.write("goal.yaml", `goal: {statement: Grow, success_criteria: [x]}\ntasks:\n${tasks}`),
  ]);
  home.text(["discard", "a"]);
  const [{ fleet }] = home.events("AgentSpawned");
  assert.match(home.land(1, fleet).message, /began from commits that main lacks.* were discarded/);
});

test("work that its reviewer declined lands by no other name, until the user overrules that", (t) => {
  const home = new LandingHome(t, "max_revisions: 0");
  home.review("vote false Unsound");
  const { branch, commit } = home.do(1, "echo a > src/a", "--reviewers", "1").worktree;
  for (const name of [branch, commit]) assert.match(home.land(1, name).message, /Unsound/);
  home.land(0, branch, "--accept-flagged");
});

test("a commit that the user has added to an agent's branch is not left behind", (t) => {
  const home = new LandingHome(t);
  const { agent_id, worktree } = home.do(0, "echo a > src/a");
  home.shell(`cd ${worktree.path}; echo mine > src/a; git commit -qam Mend`);
  assert.equal(home.land(1, agent_id).code, "superseded");
  home.land(0, worktree.branch);
  assert.equal(home.onMain("src/a"), "mine");
  assert.match(home.git("log", "-1", "--format=%B"), /^Co-authored-by: .+ <.+>$/m);
});

test("work that the target has lost is not said to have landed, and its commit lands again", (t) => {
  const home = new LandingHome(t);
  const { agent_id, fleet_id } = home.do(0, "echo a > src/a", "--land");
  assert.match(home.text(["land", agent_id]), /That was earlier/);
  home.git("reset", "--hard", "HEAD^");
  assert.match(home.failure(1, ["land", fleet_id]), /main no longer has/);
  home.land(0, home.failure(1, ["land", agent_id]).match(/`meshledger land (\w+)`/)[1]);
  assert.equal(home.onMain("src/a"), "a");
});

test("work that lands while it is asked for again is not taken for lost", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const { landing_id, council_id } = queue(home, home.branch("mine", { "src/a": "a\n" }));
  // This git holds back the first answer that has the target's old tip.
  home.script(
    "slow/git",
    `set -o pipefail; ${home.shell("command -v git").trim()} "$@" | tee ~/answer; status=$?
    if grep -q ${home.tip()} ~/answer && mkdir ~/held 2> /dev/null; then ${awaitFile("go")} fi
    exit $status`,
  );
  const env = { ...home.env, PATH: `${home.path}/slow:${home.env.PATH}` };
  const again = home.runAsync(["land", "mine", "--json"], { env });
  await until(() => home.has("held"));
  home.vote("approve", council_id, "ada");
  await until(() => home.events("LandingMoved").at(-1).stage === "landed");
  home.write("go");
  const [landing] = JSON.parse((await again).stdout).landings;
  assert.deepEqual([landing.landing_id, landing.status], [landing_id, "landed"]);
});

test("a change that would leave the project's file or the policy unusable is refused", (t) => {
  const home = new LandingHome(t);
  for (const name of ["project", "policy"]) {
    const branch = home.branch(name, { [`.meshledger/${name}.yaml`]: "tsets: x\n" });
    const { code, message } = home.land(1, branch);
    assert.match(`${code} ${message}`, new RegExp(`^broken_settings .*${name}.yaml.*tsets`));
  }
});

test("a landing outlives the worktree from which it was asked for", async (t) => {
  const home = new LandingHome(t);
  const project = home.cwd;
  const { agent_id, worktree } = home.do(0, "echo a > src/a");
  home.cwd = worktree.path;
  assert.match(home.text(["land", agent_id]), /src\/a \|[^]*landed on main/);

  home.cwd = project;
  home.setPolicy(["ada"]);
  home.git("worktree", "add", "../linked", home.branch("mine", { "src/b": "b\n" }));
  home.cwd = `${home.path}/linked`;
  const { council_id } = queue(home, "HEAD");
  await until(() => home.processes().length === 0);
  home.cwd = project;
  home.git("worktree", "remove", "../linked");
  home.vote("approve", council_id, "ada");
  await until(() => home.has("project/src/b"));
});

test("a worker whose worktree was deleted is revised or discarded, and what is brought back lands", (t) => {
  const home = new LandingHome(t);
  const { agent_id, worktree } = home.do(0, "echo $round > src/a");
  rmSync(worktree.path, { recursive: true });
  home.text(["revise", agent_id, "Once more"]);
  rmSync(worktree.path, { recursive: true });
  for (const name of [agent_id, worktree.branch]) {
    const restore = home.text(["discard", name]).match(/git branch .*/)[0];
    assert.equal(home.git("branch", "--format=%(refname:short)"), "main");
    home.shell(restore);
  }
  home.land(0, worktree.branch);
  assert.equal(home.onMain("src/a"), "1");
  home.assertClean();
});

test("a branch is not discarded in the middle of its rebase", (t) => {
  const home = new LandingHome(t);
  home.branch("mine", { "src/a": "a\n" });
  home.shell("git rebase --quiet --exec false main mine || true");
  assert.match(home.failure(1, ["discard", "mine"]), /mine is being rebased/);
});
