// What `land` has landed, at the gate, in an audit and from a proof.

import assert from "node:assert/strict";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { LandingHome } from "../support/landing_home.mjs";

const policy = ["--policy", ".meshledger/policy.yaml"];

/** The exit status, and then all that it prints. */
function gate(home, commit, base, ...args) {
  const range = ["--commit", commit, "--base", base];
  const { status, stdout, stderr } = home.run(["gate", ...range, ...policy, ...args]);
  return `${status} ${stdout}${stderr}`;
}

function audit(home, ...args) {
  const { stdout } = home.run(["audit", ...policy, "--format=json", ...args]);
  return JSON.parse(stdout).commits.filter((row) => !row.before_policy);
}

/** The arguments with which a gate reads a proof of `id`. */
function proofOf(home, id) {
  home.text(["prove", id, "-o", `../${id}.json`]);
  return ["--proof", `../${id}.json`, "--key", home.text(["key"]).trim()];
}

const twoCommits = (home, name) =>
  home.branch(name, { [`src/${name}1`]: "1\n" }, { [`src/${name}2`]: "2\n" });

for (const strategy of ["squash", "rebase", "merge"]) {
  test(`a landing by ${strategy} passes without people, and covers no commit beneath it`, (t) => {
    const home = new LandingHome(t, `strategy: ${strategy}`);
    home.setPolicy([], "tests: [unit]\nagent_reviews: 1");
    const start = home.tip();
    const branch = twoCommits(home, "a");
    home.commit({ "src/direct": "untested\n" });
    const direct = home.tip();
    home.land(0, branch);

    assert.match(
      gate(home, "main", direct),
      /^0 .*tests: unit passed.*review: agent \w+ approved/s,
    );
    assert.match(gate(home, "main", start), /^1 APPROVED.*\nUNAPPROVED.*has not been run/s);
    home.git("clone", ".", "../clone");
    for (const rows of [audit(home), audit(home, "--repo", "../clone")]) {
      const unapproved = rows.filter((row) => !row.approved).map((row) => row.commit);
      assert.deepEqual(unapproved, [direct]);
      assert.deepEqual([rows[0].tests[0].status, rows[0].reviews[0].approve], ["passed", true]);
    }
    assert.ok(audit(home)[0].arrived_by);

    const [landing] = home.git("log", "-1", "--format=%B").match(/(?<=Evidence: landing )\S+/);
    for (const id of [landing, "main"])
      assert.match(gate(home, "main", direct, ...proofOf(home, id)), /^0 /);
  });
}

test("a review follows its patch through a rebase, and not through an edit", (t) => {
  const home = new LandingHome(t);
  home.setPolicy([], "agent_reviews: 2");
  const work = home.do(0, "echo a > src/a", "--reviewers", "1").worktree.commit;
  assert.match(gate(home, work, "main"), /^1 .*needs 2 approving agent reviews.*but it has 1/s);
  home.do(0, "echo a > src/a", "--reviewers", "1");
  assert.match(gate(home, work, "main"), /^0 /);

  home.commit({ "src/other": "other\n" });
  home.git("switch", "--create", "rebased");
  home.git("cherry-pick", work);
  assert.match(gate(home, "rebased", "main", ...proofOf(home, "rebased")), /^0 /);
  home.commit({ "src/a": "b\n" });
  assert.match(gate(home, "rebased", "main"), /^1 .*but it has 0/s);
});

test("agents never count as people, and votes in an ordinary council are no reviews", (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"], "agent_reviews: 1");
  const reviewed = home.do(0, "echo a > src/a", "--reviewers", "1").worktree.commit;
  assert.match(gate(home, reviewed, "main"), /^1 .*no council was found for this commit\n/s);

  const commit = home.branch("mine", { "src/b": "b\n" });
  const bob = home.as("bob");
  home.call("get_inbox", {}, bob);
  const proposal = { subject: "s", voters: ["ada", "bob"], quorum: 2, commit };
  const { message_id } = home.call("open_ratification", proposal, home.as("alice"));
  home.call("cast_vote", { message_id, approve: true }, bob);
  home.vote("approve", message_id, "ada");
  assert.match(gate(home, commit, "main"), /^1 .*but it has 0.*by ada/s);
});

test("one proof of a council serves before and after its landing", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"], "tests: [unit]\nagent_reviews: 1\nallow_rebase_and_squash: true");
  const start = home.tip();
  home.review("vote true 'Mind the limit'");
  const agent = home.do(0, "echo a > src/a; echo >> test/check.sh");
  home.git("branch", "work", agent.worktree.commit);
  const landing = home.start(["land", agent.agent_id]);
  const council = await home.councilFor("ada");
  home.commit({ "src/meanwhile": "more\n" });
  const moved = home.tip();
  assert.match(
    home.vote("approve", council, "ada"),
    /Tests: unit passed.*\| Mind the limit\n\nFLAGGED.*test\/check\.sh.*now goes on by itself/s,
  );
  assert.match(await landing.ended, /^0 /);

  const proof = proofOf(home, council);
  const shown = home.text(["check-proof", ...proof.slice(1)]);
  assert.match(shown, /ratified.*unit passed.*Mind the limit.*had moved its target.*Rests only/s);
  assert.match(gate(home, "work", start, ...proof), /^0 .*by ada/s);
  assert.match(gate(home, "main", moved, ...proof), /^0 .*by ada/s);
});

test("a decline with a note goes back to the worker, though no landing waits", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const { agent_id, worktree } = home.do(0, "echo $round > src/a");
  const proposal = { subject: "s", voters: ["ada"], quorum: 1, commit: worktree.commit };
  const propose = () => home.call("open_ratification", proposal, home.as("alice")).message_id;
  assert.match(home.vote("decline", propose(), "ada", "--note", "Count on"), /goes back to agent/);
  await until(() => home.events("AttemptEnded").length === 2);
  assert.match(home.promptOf(agent_id, 1), /Count on/);
  assert.doesNotMatch(home.vote("decline", propose(), "ada", "--note", "Stale"), /goes back/);
});
