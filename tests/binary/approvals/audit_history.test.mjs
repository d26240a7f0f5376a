// An audit reports what stood when each commit arrived.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { until } from "../support/home.mjs";

/** The policy is the newest commit of main, here and on the remote. */
function governed(t) {
  const home = new ApprovalHome(t);
  home.commit(".meshledger/policy.yaml", home.read("policy.yaml"), "policy");
  home.addRemote();
  push(home);
  return home;
}

const push = (home) => home.git("push", "origin", "main");

/** A reflog's times are whole seconds. */
function nextSecond() {
  const second = Math.floor(Date.now() / 1000);
  return until(() => Date.now() > (second + 1) * 1000 + 20);
}

function audit(home, ...args) {
  const { status, stdout } = home.run(["audit", "--policy", home.policy, "--format=json", ...args]);
  const { ok, commits } = JSON.parse(stdout);
  assert.equal(status, ok ? 0 : 1);
  return commits;
}

/** Of the commits after the policy: who approved each, and the status of its later councils. */
const verdicts = (home, ...args) =>
  audit(home, ...args)
    .filter((row) => !row.before_policy)
    .map((row) =>
      [row.approved ? row.approved_by : "UNAPPROVED", row.later_councils.map((each) => each.status)]
        .flat()
        .join(" "),
    );

function inFreshClone(home) {
  home.git("clone", "../remote.git", "../clone");
  return verdicts(home, "--repo", "../clone");
}

test("commits up to the one that first added the policy do not fail an audit", (t) => {
  const home = governed(t);
  assert.match(
    home.text(["audit", "--policy", home.policy]),
    /(.*before the policy\n){3}\n3 commits, 3 before the policy, 0 without approval/,
  );
  home.git("rm", ".meshledger/policy.yaml");
  home.git("commit", "--message=gone");
  home.commit(".meshledger/policy.yaml", home.read("policy.yaml"));
  home.git("mv", ".meshledger/policy.yaml", "moved.yaml");
  home.git("commit", "--message=moved");
  assert.deepEqual(verdicts(home), Array(3).fill("UNAPPROVED"));
  home.policy = "moved.yaml";
  assert.deepEqual(verdicts(home), Array(3).fill("UNAPPROVED"));
});

test("work that began before the policy is not excused by merging the branch into it", (t) => {
  const home = governed(t);
  home.commit("approved");
  home.approveHead();
  home.git("switch", "--create", "old", home.start);
  home.commit("smuggled");
  home.git("merge", "--no-edit", "main");
  assert.equal(audit(home).find((row) => row.subject === "Write smuggled").before_policy, false);
});

test("a council on a commit that has been pushed is later, in any clone", (t) => {
  const home = governed(t);
  home.commit("approved");
  home.approveHead();
  push(home);
  home.vote(home.propose({ quorum: 2 }), "lead", "decline");
  home.propose();
  home.commit("unapproved");
  push(home);
  assert.match(home.vote(home.propose(), "lead"), /is on main already/);

  const expected = ["UNAPPROVED ratified", "reviewer rejected open"];
  assert.deepEqual(verdicts(home), expected);
  assert.deepEqual(inFreshClone(home), expected);
  assert.match(
    home.failure(1, ["audit", "--policy", home.policy]),
    /UNAPPROVED +when the commit arrived: no council was found for this commit; later: council \w+ was ratified at/,
  );
});

test("an approval after the push is late, though its council opened before", async (t) => {
  const home = governed(t);
  home.commit("inner");
  home.commit("hasty");
  const council = home.propose({ base: "HEAD~2" });
  push(home);
  await nextSecond();
  home.vote(council, "lead");
  assert.deepEqual(verdicts(home), ["UNAPPROVED ratified", "UNAPPROVED"]);
});

test("an approved range does not cover its commits that were pushed before", async (t) => {
  const home = governed(t);
  home.commit("early");
  push(home);
  await nextSecond();
  home.commit("timely");
  home.approveHead({ base: "HEAD~2" });
  push(home);
  assert.deepEqual(verdicts(home), ["reviewer", "UNAPPROVED"]);
});

test("an approval that was overturned before the push does not count", async (t) => {
  const home = governed(t);
  home.commit("overturned");
  home.approveHead();
  home.vote(home.propose({ quorum: 2 }), "lead", "decline");
  await nextSecond();
  push(home);
  assert.deepEqual(verdicts(home), ["UNAPPROVED"]);
});

test("without a remote a merge is the arrival, and no later council undoes it", async (t) => {
  const home = new ApprovalHome(t);
  home.commit(".meshledger/policy.yaml", home.read("policy.yaml"));
  home.git("switch", "--create", "feature");
  home.commit("approved");
  home.approveHead();
  home.git("switch", "main");
  home.git("merge", "--no-ff", "--no-edit", "feature");
  home.propose();
  home.propose({ commit: "feature" });
  home.git("switch", "--create", "hasty");
  home.commit("hasty");
  home.git("switch", "main");
  home.git("merge", "hasty");
  await nextSecond();
  home.approveHead();
  assert.deepEqual(verdicts(home), ["UNAPPROVED ratified", "reviewer open open"]);
});
