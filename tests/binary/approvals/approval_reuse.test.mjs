// One approval lets a change in once.

import assert from "node:assert/strict";
import { test } from "node:test";

import { numbers, Team } from "../support/approval_home.mjs";

const spent = /^1 .*has come in once already/s;

/** The branch "feature" has an approved change of two commits, and main has moved on. */
function withFeature(t) {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  team.git("switch", "--create", "feature");
  team.commit("new");
  team.commit("numbers", numbers.replace("\n30\n", "\nthirty\n"));
  team.approveHead({ base: "main" });
  team.git("switch", "main");
  team.commit("numbers", `every line moves down\n${numbers}`);
  team.git("branch", "before");
  return team;
}

const squash = (team) => {
  team.git("merge", "--squash", "feature");
  team.git("commit", "--message=squashed");
};
const pick = (team) => team.git("cherry-pick", "feature~", "feature");
const merge = (team) => team.git("merge", "--no-edit", "feature");
const undo = (team) => {
  team.git("restore", "--source=before", "--staged", "--worktree", ".");
  team.git("commit", "--message=undone");
};
/** What the gate says of the commits that `enter` makes. */
function gateOn(team, enter) {
  const base = team.git("rev-parse", "HEAD");
  enter(team);
  return team.gate("--base", base);
}

for (const [first, second] of [
  [squash, pick],
  [pick, merge],
  [merge, squash],
]) {
  test(`what came in by a ${first.name} and was undone cannot return by a ${second.name}`, (t) => {
    const team = withFeature(t);
    assert.match(gateOn(team, first), /^0 /);
    undo(team);
    const again = () => team.git("cherry-pick", "--no-commit", "feature~", "feature");
    const enter = second === squash ? () => (again(), team.git("commit", "-m", "again")) : second;
    assert.match(gateOn(team, enter), spent);
  });
}

test("a revert of a revert needs a council of its own, which says nothing of the first time", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  const first = team.commit("risky");
  team.approveHead();
  team.git("revert", "--no-edit", "HEAD");
  team.approveHead();
  team.git("revert", "--no-edit", "HEAD");
  assert.match(team.gate("--base", team.start), new RegExp(`^1 .*with ${first.slice(0, 12)}`, "s"));

  const council = team.propose();
  assert.match(team.gate("--commit", first, "--base", team.start), /^0 /);
  team.vote(council, "lead");
  assert.match(team.gate("--base", team.start), /^0 .*by lead.*by reviewer.*by reviewer/s);
});

test("an entry is found however it was split up", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  team.git("branch", "before");
  team.git("switch", "--create", "feature");
  team.commit("list", "line\n".repeat(15));
  team.approveHead();
  team.git("switch", "main");
  for (let count = 1; count <= 15; ++count) team.commit("list", "line\n".repeat(count));
  assert.match(team.gate("--base", "before"), /^0 /);
  undo(team);
  assert.match(gateOn(team, merge), spent);
});

test("a patch does not pass again at another place", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  const block = (middle) => `a\nb\nc\n${middle}\nd\ne\nf\n`;
  team.commit("twins", block("deny") + block("deny"));
  team.commit("twins", block("allow") + block("deny"));
  team.approveHead();
  assert.match(
    gateOn(team, () => team.commit("twins", block("allow") + block("allow"))),
    spent,
  );
});

test("a branch can still be merged while its cherry-picked change stands", (t) => {
  const team = withFeature(t);
  pick(team);
  assert.match(gateOn(team, merge), /^0 /);
});
