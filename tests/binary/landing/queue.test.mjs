// What lands and what does not, where tests alone decide.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { badThenGood, LandingHome } from "../support/landing_home.mjs";

test("do --land shows each step, lands the tested commit, and cleans up", (t) => {
  const home = new LandingHome(t);
  const start = home.tip();
  const shown = home.text(["do", `RUN ${badThenGood}`, "--land"]);
  assert.match(
    shown,
    /unit failed[^]*Revision 1[^]*unit passed[^]*src\/new.txt \| 1 \+[^]*Tests: [^]*Cost: [^]*landed on main/,
  );
  assert.equal(home.tip("main^"), start);
  assert.equal(home.read("project/src/new.txt"), "good\n");
  assert.equal(home.git("status", "--porcelain"), "");
  assert.equal(home.events("TestsRan").at(-1).commit, home.tip());
  assert.equal(home.refNames(), "refs/heads/main");
  assert.deepEqual(readdirSync(join(home.ledger, "worktrees")), []);
  assert.deepEqual(readdirSync(join(home.ledger, "landings")), []);
  home.assertClean();
});

test("of two changes that fail together one lands, and the refused one holds up no other", (t) => {
  const home = new LandingHome(t);
  const branches = ["clash", "clash", "fine"].map((word, index) =>
    home.branch(`b${index}`, { [`src/${index}`]: `${word}\n` }),
  );
  const { landings } = home.outcome(1, ["land", ...branches]);
  assert.deepEqual(
    landings.map(({ status, code, tests }) => [status, code, tests[0].status]),
    [
      ["landed", undefined, "passed"],
      ["refused", "tests_failed", "failed"],
      ["landed", undefined, "passed"],
    ],
  );
  assert.equal(home.git("ls-tree", "--name-only", "main", "src/"), "src/0\nsrc/2\nsrc/old.txt");
  assert.equal(home.events("TestsRan").length, 3);
  home.assertClean();
});

test("a change that is refused for a test that fails on the target too is told so", (t) => {
  const home = new LandingHome(t);
  home.commit({ "src/old.txt": "bad\n" });
  const refused = home.land(1, home.branch("mine", { "src/a": "a\n" }));
  assert.match(refused.message, /unit already failed on the base/);
});

test("a landed worker's worktree stays if it has the only copy of a file, until it is discarded", (t) => {
  const home = new LandingHome(t);
  const agent = home.do(0, "echo a > src/a; mkdir dist; echo notes > dist/notes", "--land");
  assert.match(agent.landings[0].message, /is kept, as git ignores dist\/notes/);
  home.text(["discard", agent.agent_id]);
  assert.ok(!existsSync(agent.worktree.path));
  assert.equal(home.land(0, agent.agent_id).commit, home.tip());
});

test("changes that many processes land at once each land once, with one run of the tests", async (t) => {
  const home = new LandingHome(t);
  const start = home.tip();
  const branches = [0, 1, 2, 3].map((n) => home.branch(`b${n}`, { [`src/${n}`]: `${n}\n` }));
  const runs = [...branches, ...branches].map((branch) => home.runAsync(["land", branch]));
  for (const { status, stdout, stderr } of await Promise.all(runs))
    assert.equal(status, 0, stdout + stderr);
  assert.equal(home.git("rev-list", "--count", `${start}..main`), "4");
  assert.equal(home.events("TestsRan").length, 4);
  home.assertClean();
});

test("a conflict goes back to its author with the files named, and a person's is refused", (t) => {
  const home = new LandingHome(t);
  const script = "grep -c '^<<<<<<<' src/old.txt > ~/markers; echo ours $round > src/old.txt";
  const agent = home.do(0, script);
  home.branch("mine", { "src/old.txt": "mine\n" });
  home.commit({ "src/old.txt": "theirs\n" });
  const refused = home.land(1, "mine");
  assert.match(`${refused.code} ${refused.message}`, /^conflict .*with main, in src\/old.txt/);

  home.land(0, agent.agent_id);
  assert.match(home.promptOf(agent.agent_id, 1), /conflicts with main, in src\/old.txt/);
  assert.equal(home.read("markers"), "1\n");
  assert.equal(home.onMain("src/old.txt"), "ours 1");
  assert.ok(!existsSync(agent.worktree.path));
  home.assertClean();
});

test("work that fails only when merged goes back with the merge in its worktree", (t) => {
  const home = new LandingHome(t);
  const agent = home.do(0, "[ -e src/b ] && echo calm > src/a || echo clash > src/a");
  home.commit({ "src/b": "clash\n" });
  home.land(0, agent.agent_id);
  assert.match(home.promptOf(agent.agent_id, 1), /merged onto main, it does not pass the tests/);
  assert.equal(home.onMain("src/a"), "calm");
});

test("an agent that passes by weakening a test does not land until the operator accepts that", (t) => {
  const home = new LandingHome(t);
  const start = home.tip();
  const cheat = home.do(1, "echo bad > src/a; echo true > test/check.sh", "--land");
  const [{ code, message }] = cheat.landings;
  assert.equal(code, "flagged");
  assert.match(message, /passes only because it changes the tests[^]*test\/check.sh/);
  assert.equal(
    home.do(1, "echo 'tests: {}' > .meshledger/project.yaml", "--land").landings[0].code,
    "flagged",
  );
  assert.equal(home.tip(), start);
  assert.equal(home.git("status", "--porcelain"), "");

  const honest = home.do(0, "echo '# More' >> test/check.sh", "--land");
  assert.match(honest.landings[0].message, /landed on main[^]*test\/check.sh/);
  home.git("reset", "--hard", start);
  assert.match(home.land(0, cheat.worktree.branch, "--accept-flagged").message, /test\/check.sh/);
});

test("without a policy a token may not land, and without tests too nothing is checked", (t) => {
  const home = new LandingHome(t, null);
  const branch = home.branch("mine", { "src/a": "bad\n" });
  const { landings } = home.outcome(1, ["land", branch], home.as("alice"));
  assert.equal(landings[0].code, "no_policy");
  assert.match(home.failure(1, ["land", branch, "--accept-flagged"], home.as("alice")), /token/);
  assert.match(home.text(["land", branch]), /Nothing was checked/);
  assert.equal(home.onMain("src/a"), "bad");
});

test("asking again for what has landed lands nothing, and what is no change is refused", (t) => {
  const home = new LandingHome(t);
  const agent = home.do(0, "echo a > src/a", "--land");
  const tip = home.tip();
  for (const name of [agent.agent_id, agent.worktree.branch, agent.fleet_id, agent.worktree.commit])
    assert.equal(home.land(0, name).commit, tip);
  assert.match(home.failure(1, ["revise", agent.agent_id, "more"]), /has landed/);
  assert.equal(home.land(1, "main").code, "nothing_to_land");
  assert.equal(home.do(1, "true", "--land").landings[0].code, "nothing_to_land");
  assert.match(home.failure(2, ["land", "nonsense"]), /'nonsense' names no commit/);
  assert.equal(home.tip(), tip);
});

test("a worker that began on the user's own branch does not take that branch along", async (t) => {
  const home = new LandingHome(t);
  home.git("switch", home.branch("draft", { "src/draft": "draft\n" }));
  const agent = await home.work("RUN echo a > src/a", { isolation: "worktree" });
  assert.equal(home.land(1, agent.id).code, "unlanded_base");
  home.land(0, "draft");
  home.land(0, agent.id);
  assert.equal(home.onMain("src/a"), "a");
});

test("a run lands as one change, and a conflict between its tasks goes back to one of them", (t) => {
  const home = new LandingHome(t);
  const start = home.tip();
  const task = (key, script) =>
    `  - {key: ${key}, description: ${key}, objective: "RUN ${script}", acceptance_criteria: [x]}\n`;
  const goal = (...tasks) =>
    home.write(
      "goal.yaml",
      `goal: {statement: Grow, success_criteria: [x]}\ntasks:\n${tasks.join("")}`,
    );
  const both = goal(task("a", "echo a > src/old.txt"), task("b", "echo b $round > src/old.txt"));
  assert.match(home.text(["run", both, "--land"]), /Goal achieved[^]*conflict[^]*landed on main/);
  assert.equal(home.onMain("src/old.txt"), "b 1");
  assert.equal(home.tip("main^"), start);
  assert.match(home.git("log", "-1", "--format=%B"), /^Grow\n[^]*(Meshledger-Agent: \S+\n){2}/);
  assert.deepEqual(readdirSync(join(home.ledger, "worktrees")), []);

  const partial = goal(task("c", "echo c > src/c"), task("d", "echo bad > src/d"));
  assert.equal(home.outcome(1, ["run", partial, "--land"]).landings[0].code, "work_failed");
  home.land(0, "c");
  assert.equal(home.onMain("src/c"), "c");
  home.assertClean();
});

test("the work goes on and lands after the terminal has closed", async (t) => {
  const home = new LandingHome(t);
  const script = "echo > ~/started; until [ -e ~/go ]; do sleep 0.02; done; echo a > src/a";
  const doing = home.start(["do", `RUN ${script}`, "--land"]);
  await until(() => home.has("started") && home.events("LandingQueued").length > 0);
  doing.child.kill("SIGHUP");
  await doing.ended;
  home.write("go");
  await until(() => home.has("project/src/a") && home.processes().length === 0);
  assert.equal(home.events("LandingMoved").at(-1).stage, "landed");
});

test("a landing that cannot be judged exits with 2, and moves nothing", (t) => {
  const home = new LandingHome(t, "setup: exit 9");
  const start = home.tip();
  const landing = home.land(2, home.branch("mine", { "src/a": "a\n" }));
  assert.match(`${landing.status} ${landing.message}`, /^unjudged .*setup failed \(exit 9\)/);
  assert.equal(home.tip(), start);
});

test("discard drops a worker's work or a branch, and says how to get all of it back", async (t) => {
  const home = new LandingHome(t);
  const script =
    "echo a > src/a; git add src; git commit -qm a; echo b > src/b; echo > ~/started; sleep 600";
  const doing = home.start(["do", `RUN ${script}`, "--land"]);
  await until(() => home.has("started") && home.events("LandingQueued").length > 0);
  const [{ agent }] = home.events("AgentSpawned");
  const [, branch, commit] = home.text(["discard", agent]).match(/git branch (\S+) (\S+)/);
  assert.match(await doing.ended, /^1 [^]*was withdrawn/);
  assert.deepEqual(readdirSync(join(home.ledger, "worktrees")), []);
  assert.match(home.failure(1, ["land", branch]), /was discarded/);

  home.branch("mine", { "src/c": "c\n" });
  assert.match(home.failure(1, ["discard", "mine"], home.as("alice")), /discard work/);
  const restore = home.text(["discard", "mine"]).match(/git branch .*/)[0];
  assert.match(home.failure(1, ["discard", "main"]), /is the target/);
  assert.equal(home.git("branch", "--format=%(refname:short)"), "main");
  home.shell(`git reflog expire --expire=now --all; git gc --quiet --prune=now; ${restore}`);
  assert.equal(home.git("show", "mine:src/c", `${commit}:src/a`, `${commit}:src/b`), "c\na\nb");
  home.assertClean();
});
