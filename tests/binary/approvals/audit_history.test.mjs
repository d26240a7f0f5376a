// An audit reports what stood when each commit arrived.

import assert from "node:assert/strict";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { Team } from "../support/approval_home.mjs";

/** The policy is the newest commit of main, here and on the remote. */
function governed(t) {
  const team = new Team(t);
  team.commit(".meshledger/policy.yaml", team.read("policy.yaml"), "policy");
  team.addRemote();
  push(team);
  return team;
}

const push = (team) => team.git("push", "origin", "main");

/** A reflog's times are whole seconds. */
function nextSecond() {
  const second = Math.floor(Date.now() / 1000);
  return until(() => Date.now() > (second + 1) * 1000 + 20);
}

function audit(team, ...args) {
  const { status, stdout } = team.run(["audit", "--policy", team.policy, "--format=json", ...args]);
  const { ok, commits } = JSON.parse(stdout);
  assert.equal(status, ok ? 0 : 1);
  return commits;
}

/** Of the commits after the policy: who approved each, and the status of its later councils. */
const verdicts = (team, ...args) =>
  audit(team, ...args)
    .filter((row) => !row.before_policy)
    .map((row) =>
      [row.approved ? row.approved_by : "UNAPPROVED", row.later_councils.map((each) => each.status)]
        .flat()
        .join(" "),
    );

function inFreshClone(team) {
  team.git("clone", "../remote.git", "../clone");
  return verdicts(team, "--repo", "../clone");
}

test("commits up to the one that first added the policy do not fail an audit", (t) => {
  const team = governed(t);
  assert.match(
    team.text(["audit", "--policy", team.policy]),
    /(.*before the policy\n){3}\n3 commits, 3 before the policy, 0 without approval/,
  );
  team.git("rm", ".meshledger/policy.yaml");
  team.git("commit", "--message=gone");
  team.commit(".meshledger/policy.yaml", team.read("policy.yaml"));
  team.git("mv", ".meshledger/policy.yaml", "moved.yaml");
  team.git("commit", "--message=moved");
  assert.deepEqual(verdicts(team), Array(3).fill("UNAPPROVED"));
  team.policy = "moved.yaml";
  assert.deepEqual(verdicts(team), Array(3).fill("UNAPPROVED"));
});

test("work that began before the policy is not excused by merging the branch into it", (t) => {
  const team = governed(t);
  team.commit("approved");
  team.approveHead();
  team.git("switch", "--create", "old", team.start);
  team.commit("smuggled");
  team.git("merge", "--no-edit", "main");
  assert.equal(audit(team).find((row) => row.subject === "Write smuggled").before_policy, false);
});

test("a council on a commit that has been pushed is later, in any clone", (t) => {
  const team = governed(t);
  team.commit("approved");
  team.approveHead();
  push(team);
  team.vote(team.propose({ quorum: 2 }), "lead", "decline");
  team.propose();
  team.commit("unapproved");
  push(team);
  assert.match(team.vote(team.propose(), "lead"), /is on main already/);

  const expected = ["UNAPPROVED ratified", "reviewer rejected open"];
  assert.deepEqual(verdicts(team), expected);
  assert.deepEqual(inFreshClone(team), expected);
  assert.match(
    team.failure(1, ["audit", "--policy", team.policy]),
    /UNAPPROVED +on arrival: no council is on it; later: council \w+ was ratified at/,
  );
});

test("an approval after the push is late, though its council opened before", async (t) => {
  const team = governed(t);
  team.commit("inner");
  team.commit("hasty");
  const council = team.propose({ base: "HEAD~2" });
  push(team);
  await nextSecond();
  team.vote(council, "lead");
  assert.deepEqual(verdicts(team), ["UNAPPROVED ratified", "UNAPPROVED"]);
});

test("an approved range does not cover its commits that were pushed before", async (t) => {
  const team = governed(t);
  team.commit("early");
  push(team);
  await nextSecond();
  team.commit("timely");
  team.approveHead({ base: "HEAD~2" });
  push(team);
  assert.deepEqual(verdicts(team), ["reviewer", "UNAPPROVED"]);
});

test("an approval that was overturned before the push does not count", async (t) => {
  const team = governed(t);
  team.commit("overturned");
  team.approveHead();
  team.vote(team.propose({ quorum: 2 }), "lead", "decline");
  await nextSecond();
  push(team);
  assert.deepEqual(verdicts(team), ["UNAPPROVED"]);
});

test("without a remote a merge is the arrival, and no later council undoes it", async (t) => {
  const team = new Team(t);
  team.commit(".meshledger/policy.yaml", team.read("policy.yaml"));
  team.git("switch", "--create", "feature");
  team.commit("approved");
  team.approveHead();
  team.git("switch", "main");
  team.git("merge", "--no-ff", "--no-edit", "feature");
  team.propose();
  team.propose({ commit: "feature" });
  team.git("switch", "--create", "hasty");
  team.commit("hasty");
  team.git("switch", "main");
  team.git("merge", "hasty");
  await nextSecond();
  team.approveHead();
  assert.deepEqual(verdicts(team), ["UNAPPROVED ratified", "reviewer open open"]);
});
