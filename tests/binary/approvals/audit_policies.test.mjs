// An audit judges each commit by the policy that its parent had.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { unlock } from "../support/keys.mjs";
import { sshEntry, sshKey } from "../support/ssh.mjs";

const policyPath = ".meshledger/policy.yaml";

/** Main's policy lists the lead and the reviewer. The newcomer is enrolled, but not listed. */
class Team extends ApprovalHome {
  constructor(t) {
    super(t);
    const [lead, reviewer] = this.entries.split(/(?= {2}- name)/);
    this.people = { lead, reviewer, newcomer: this.enrol("newcomer") };
    this.first = this.list("lead", "reviewer");
  }

  list(...names) {
    const entries = names.map((name) => this.people[name]).join("");
    return this.commit(policyPath, `approvers:\n${entries}`, names.join(" and "));
  }

  approveAs(name, more) {
    this.vote(this.propose({ voters: [name], ...more }), name);
  }

  /** Oldest first. */
  rows(...args) {
    const { stdout } = this.run(["audit", "--format=json", ...args]);
    return JSON.parse(stdout)
      .commits.filter((row) => !row.before_policy)
      .reverse();
  }

  verdicts(...args) {
    return this.rows(...args).map((row) => (row.approved ? row.approved_by.join() : "UNAPPROVED"));
  }
}

test("people count from when they join until they leave, unless one policy is named", (t) => {
  const home = new Team(t);
  home.commit("too early");
  home.approveAs("newcomer");
  const second = home.list("lead", "newcomer");
  home.approveAs("reviewer");
  home.commit("welcome");
  home.approveAs("newcomer");
  home.commit("too late");
  home.approveAs("reviewer");

  assert.deepEqual(home.verdicts(), ["UNAPPROVED", "reviewer", "newcomer", "UNAPPROVED"]);
  assert.deepEqual(
    home.rows().map((row) => row.policy_commit),
    [home.first, home.first, second, second],
  );
  assert.deepEqual(home.verdicts("--policy", policyPath), [
    "newcomer",
    "UNAPPROVED",
    "newcomer",
    "UNAPPROVED",
  ]);
});

test("a person changes keys in two steps, each of which `propose` can get approved", (t) => {
  const home = new Team(t);
  const key = sshKey(home, "new_key");
  home.people.replacement = sshEntry("lead", key);
  home.list("lead");
  home.approveAs("lead");
  for (const [signing, ...keys] of [
    [["--as", "lead"], "lead", "replacement"],
    [["--ssh-key", key.file], "replacement"],
  ]) {
    home.git("switch", "--force-create", "keys");
    home.list(...keys);
    const council = home.json(["propose", "--json"]).message_id;
    home.text(["approve", council, ...signing, ...unlock(home)]);
    assert.match(home.text(["propose"]), /no further approval/);
    home.git("switch", "main");
    home.git("merge", "keys");
  }
  assert.deepEqual(home.verdicts(), ["lead", "lead", "lead"]);
});

test("the gate on a local main branch judges each commit by the policy of its time", (t) => {
  const home = new Team(t);
  home.commit("early");
  home.approveAs("reviewer");
  home.list("lead", "newcomer");
  home.approveAs("lead");
  home.commit("later");
  home.approveAs("newcomer");
  assert.equal(home.text(["gate"]).match(/^APPROVED/gm).length, 3);
  assert.match(home.failure(1, ["gate", "--policy", policyPath]), /^UNAPPROVED +\w+ +Write early/m);

  const later = home.propose({ voters: ["newcomer"] });
  home.text(["decline", later, "--as", "newcomer", ...unlock(home)]);
  assert.match(home.failure(1, ["gate"]), /^UNAPPROVED +\w+ +Write later/m);

  home.list("reviewer");
  home.approveAs("reviewer");
  home.commit("by the usurper");
  home.approveAs("reviewer");
  assert.match(home.failure(1, ["gate"]), /^UNAPPROVED +\w+ +reviewer/m);
});

test("a stricter policy does not reach back", (t) => {
  const home = new Team(t);
  home.commit("auth/login");
  home.approveAs("reviewer");
  home.commit(policyPath, `approvers:\n${home.entries}paths: {match: auth/, required: lead}\n`);
  home.approveAs("reviewer");
  home.commit("auth/logout");
  home.approveAs("reviewer");
  assert.deepEqual(home.verdicts(), ["reviewer", "reviewer", "UNAPPROVED"]);
});

test("a range cannot list its own approver, even if it takes them out again", (t) => {
  const home = new Team(t);
  home.list("newcomer");
  home.write("project/smuggled", "in\n");
  home.list("lead", "reviewer");
  home.approveAs("newcomer", { base: home.first });
  assert.deepEqual(home.verdicts(), ["UNAPPROVED", "UNAPPROVED"]);
  assert.match(home.rows()[1].reason, /must also satisfy the policy of commit .*not in the policy/);
});

test("a policy that is broken or deleted leaves the one before in force", (t) => {
  const home = new Team(t);
  home.commit(policyPath, "approvers: [");
  home.approveAs("lead");
  home.git("rm", policyPath);
  home.git("commit", "--message=gone");
  home.approveAs("reviewer");
  home.commit("unguarded");
  home.list("newcomer");
  home.approveAs("newcomer");
  assert.deepEqual(home.verdicts(), ["lead", "reviewer", "UNAPPROVED", "UNAPPROVED"]);
});

test("a branch from before someone left does not bring them back", (t) => {
  const home = new Team(t);
  home.addRemote();
  home.git("push", "origin", "main");
  home.list("lead");
  home.approveAs("lead");
  home.git("push", "origin", "main");
  home.git("switch", "--create", "old", home.first);
  home.commit("late");
  home.approveAs("reviewer");

  home.git("switch", "--detach", "main");
  home.git("merge", "--no-edit", "old");
  assert.deepEqual(home.verdicts(), ["lead", "UNAPPROVED"]);

  // The other way round, the old branch becomes main's first parents.
  home.git("switch", "old");
  home.git("merge", "--no-edit", "main");
  home.git("push", "origin", "old:main");
  assert.deepEqual(home.verdicts("--branch=origin/main"), ["UNAPPROVED", "lead"]);
});
