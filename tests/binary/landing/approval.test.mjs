// Landings under a policy that needs people.

import assert from "node:assert/strict";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { enrol } from "../support/keys.mjs";
import { LandingHome } from "../support/landing_home.mjs";

test("one person alone approves what they asked for, and it lands with nobody waiting for it", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"], "tests: [unit]");
  const start = home.tip();
  const doing = home.start(["do", "RUN echo a > src/a", "--land"]);
  const council = await home.councilFor("ada");
  assert.equal(home.pending("ada")[0].proposer, home.events("AgentSpawned")[0].agent);
  doing.child.kill("SIGINT");
  assert.match(await doing.ended, /^1 [^]*waits for the approval of ada[^]*meshledger approve /);
  assert.equal(home.tip(), start);

  home.commit({ "src/meanwhile": "more\n" });
  const moved = home.tip();
  home.git("gc", "--quiet", "--prune=now");
  home.vote("approve", council, "ada");
  await until(() => home.has("project/src/a") && home.processes().length === 0);
  assert.equal(home.tip("main^"), moved);
  assert.equal(home.refNames(), "refs/heads/main");
  home.text(["gate", "--commit", "main", "--base", moved, "--policy", ".meshledger/policy.yaml"]);
});

for (const strategy of ["squash", "rebase", "merge"]) {
  test(`what lands by ${strategy} passes the gate and the audit, even if another lands first`, async (t) => {
    const home = new LandingHome(t, `strategy: ${strategy}`);
    home.setPolicy(["ada"], "tests: [unit]\nallow_rebase_and_squash: true");
    const start = home.tip();
    const first = home.branch("first", { "src/a": "a\n" }, { "src/b": "b\n" });
    const second = home.branch("second", { "src/c": "c\n" }, { "src/d": "d\n" });
    const landing = home.start(["land", first, second]);
    await until(() => home.pending("ada").length === 2);
    assert.equal(home.pending("ada")[0].proposer, "operator");
    for (const { message_id } of home.pending("ada").reverse())
      home.vote("approve", message_id, "ada");
    assert.match(await landing.ended, /^0 /);
    assert.equal(home.events("CouncilOpened").length, 2);
    home.assertAudited(start);
  });
}

test("under a policy that takes only the approved commits, a squash onto a moved tip asks again", async (t) => {
  const home = new LandingHome(t, "strategy: squash");
  home.setPolicy(["ada"]);
  const start = home.tip();
  const landing = home.start([
    "land",
    home.branch("a", { "src/a": "a\n" }),
    home.branch("b", { "src/b": "b\n" }),
  ]);
  await until(() => home.pending("ada").length === 2);
  for (const { message_id } of home.pending("ada")) home.vote("approve", message_id, "ada");
  home.vote("approve", await home.councilFor("ada"), "ada");
  assert.match(await landing.ended, /^0 [^]*main has moved since the last vote/);
  home.assertAudited(start);
});

test("a landing waits for the council that `propose` has opened, and its ballots still count", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada", "bob"], "needed: 2");
  home.branch("mine", { "src/a": "a\n" }, { "src/b": "b\n" });
  const council = home.json(["propose", "mine", "--json"]).message_id;
  home.vote("approve", council, "ada");
  home.commit({ "src/meanwhile": "more\n" });
  const moved = home.tip();
  const landing = home.start(["land", "mine"]);
  await until(() => home.events("LandingMoved").some((move) => move.stage === "awaiting_approval"));
  assert.deepEqual([home.pending("ada").length, await home.councilFor("bob")], [0, council]);
  home.vote("approve", council, "bob");
  assert.match(await landing.ended, /^0 /);
  assert.equal(home.events("CouncilOpened").length, 1);
  home.text(["gate", "--commit", "main", "--base", moved]);
  home.assertClean();
});

test("a landing opens its own council, if the open one could not satisfy the policy", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada", "bob"], "needed: 2");
  const terms = {
    fleet_id: "f",
    proposer: "operator",
    subject: "Ship",
    voters: ["ada", "bob"],
    quorum: 2,
    require_authenticated: true,
    base: "main",
  };
  const flaws = [{ quorum: 1 }, { weights: { ada: 2 } }, { proposer: "ada" }];
  for (const [index, flaw] of flaws.entries()) {
    const commit = home.branch(`b${index}`, { [`src/${index}`]: "a\n" });
    const { message_id } = home.call("open_ratification", { ...terms, commit, ...flaw });
    const { landings } = home.call("land", { what: [commit], wait_ms: 50000 });
    assert.match(landings[0].council_id, /^[\w-]{36}$/);
    assert.notEqual(landings[0].council_id, message_id);
  }
});

test("a decline with a note becomes a revision, whose commit needs an approval of its own", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada", "bob"]);
  const start = home.tip();
  const doing = home.start(["do", "RUN echo $round > src/a", "--land"]);
  const first = await home.councilFor("ada");
  home.vote("decline", first, "ada", "--note", "Count from one");
  const second = await home.councilFor("bob", first);
  assert.equal(home.pending("bob").length, 1);
  const [{ agent }] = home.events("AgentSpawned");
  assert.match(home.promptOf(agent, 1), /ada declined it:\n\| Count from one/);

  home.call("revise_agent", { agent_id: agent, text: "From two" });
  const third = await home.councilFor("bob", second);
  assert.equal(home.tip(), start);
  home.vote("approve", third, "bob");
  assert.match(await doing.ended, /^0 /);
  assert.equal(home.onMain("src/a"), "2");
  home.assertAudited(start);
});

test("a rejection refuses the change, and failing work is never put to a person", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const start = home.tip();
  assert.equal(home.land(1, home.branch("failing", { "src/a": "bad\n" })).code, "tests_failed");
  assert.deepEqual(home.events("CouncilOpened"), []);
  const landing = home.start(["land", home.branch("mine", { "src/a": "a\n" })]);
  home.vote("decline", await home.councilFor("ada"), "ada");
  assert.match(await landing.ended, /^1 [^]*was refused: council \S+ rejected it/);
  assert.equal(home.tip(), start);
});

test("the council has the policy's quorum and sign-offs, and a token may ask for it", async (t) => {
  const home = new LandingHome(t);
  const machine = home.text(["approver", "add", "ci", "--machine"]);
  const people = ["ada", "bob", "cy"].map((name) => enrol(home, name)).join("");
  const policy = `approvers:\n${people}machines:\n${machine}needed: 2\nrequired: [cy, ci]\n`;
  home.commit({ ".meshledger/policy.yaml": policy });
  const start = home.tip();
  const branch = home.branch("mine", { "src/a": "a\n" });
  const { landings } = home.call("land", { what: [branch], wait_ms: 50000 }, home.as("alice"));
  const [{ status, council_id }] = landings;
  assert.equal(status, "awaiting_approval");
  for (const name of ["ada", "bob", "ci"]) home.vote("approve", council_id, name);
  assert.equal(home.tip(), start);
  home.vote("approve", council_id, "cy");
  home.land(0, branch);
  home.assertAudited(start);
});

test("a change that has its approval already is not put to the vote again", (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const start = home.tip();
  const commit = home.branch("mine", { "src/a": "a\n" });
  const proposal = { subject: "s", voters: ["ada"], quorum: 1, commit };
  home.vote(
    "approve",
    home.call("open_ratification", proposal, home.as("alice")).message_id,
    "ada",
  );
  home.land(0, commit);
  assert.equal(home.events("CouncilOpened").length, 1);
  home.assertAudited(start);
});

test("a change to the policy gets the people and the reviews that either version asks for", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada", "bob"], "tests: [unit]");
  const path = ".meshledger/policy.yaml";
  const added = home.onMain(path).replace("approvers:\n", `approvers:\n${enrol(home, "cyd")}`);
  for (const [policy, voters] of [
    [`${added}\nagent_reviews: 1\n`, ["bob"]],
    [`${added}\nneeded: 2\n`, ["ada", "cyd"]],
  ]) {
    const start = home.tip();
    const landing = home.start(["land", home.branch(voters[0], { [path]: policy })]);
    const council = await home.councilFor(voters[0]);
    assert.equal(home.pending("cyd").length, voters.length - 1);
    for (const voter of voters) home.vote("approve", council, voter);
    assert.match(await landing.ended, /^0 /);
    home.text(["gate", "--commit", "main", "--base", start, "--policy", path]);
  }
});

test("a committed policy and project's file are read to their last byte", (t) => {
  const home = new LandingHome(t, null);
  home.commit({
    ".meshledger/policy.yaml": "needed: 0\r\ntests: unit\r\n",
    ".meshledger/project.yaml": "tests:\n  unit: |\n    test -e src/a\n",
  });
  home.land(0, home.branch("mine", { "src/a": "a\n" }));
  assert.equal(home.onMain("src/a"), "a");
});
