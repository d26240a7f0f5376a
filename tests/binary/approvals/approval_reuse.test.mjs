// One approval lets a change in once.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ApprovalHome, numbers } from "../support/approval_home.mjs";

const spent = /^1 .*was already merged once/s;

/** The branch "feature" has an approved change of two commits, and main has moved on. */
function withFeature(t) {
  const home = new ApprovalHome(t);
  home.setPolicy("allow_rebase_and_squash: true");
  home.git("switch", "--create", "feature");
  home.commit("new");
  home.commit("numbers", numbers.replace("\n30\n", "\nthirty\n"));
  home.approveHead({ base: "main" });
  home.git("switch", "main");
  home.commit("numbers", `every line moves down\n${numbers}`);
  home.git("branch", "before");
  return home;
}

const squash = (home) => {
  home.git("merge", "--squash", "feature");
  home.git("commit", "--message=squashed");
};
const pick = (home) => home.git("cherry-pick", "feature~", "feature");
const merge = (home) => home.git("merge", "--no-edit", "feature");
const undo = (home) => {
  home.git("restore", "--source=before", "--staged", "--worktree", ".");
  home.git("commit", "--message=undone");
};
/** What the gate says of the commits that `enter` makes. */
function gateOn(home, enter) {
  const base = home.git("rev-parse", "HEAD");
  enter(home);
  return home.gate("--base", base);
}

for (const [first, second] of [
  [squash, pick],
  [pick, merge],
  [merge, squash],
]) {
  test(`what came in by a ${first.name} and was undone cannot return by a ${second.name}`, (t) => {
    const home = withFeature(t);
    assert.match(gateOn(home, first), /^0 /);
    undo(home);
    const again = () => home.git("cherry-pick", "--no-commit", "feature~", "feature");
    const enter = second === squash ? () => (again(), home.git("commit", "-m", "again")) : second;
    assert.match(gateOn(home, enter), spent);
  });
}

test("a revert of a revert needs a council of its own, which says nothing of the first time", (t) => {
  const home = new ApprovalHome(t);
  home.setPolicy("allow_rebase_and_squash: true");
  const first = home.commit("risky");
  home.approveHead();
  home.git("revert", "--no-edit", "HEAD");
  home.approveHead();
  home.git("revert", "--no-edit", "HEAD");
  assert.match(
    home.gate("--base", home.start),
    new RegExp(`^1 .*merged once, in commit ${first.slice(0, 12)}`, "s"),
  );

  const council = home.propose();
  assert.match(home.gate("--commit", first, "--base", home.start), /^0 /);
  home.vote(council, "lead");
  assert.match(home.gate("--base", home.start), /^0 .*by lead.*by reviewer.*by reviewer/s);
});

test("an entry is found however it was split up", (t) => {
  const home = new ApprovalHome(t);
  home.setPolicy("allow_rebase_and_squash: true");
  home.git("branch", "before");
  home.git("switch", "--create", "feature");
  home.commit("list", "line\n".repeat(15));
  home.approveHead();
  home.git("switch", "main");
  for (let count = 1; count <= 15; ++count) home.commit("list", "line\n".repeat(count));
  assert.match(home.gate("--base", "before"), /^0 /);
  undo(home);
  assert.match(gateOn(home, merge), spent);
});

test("a patch does not pass again at another place", (t) => {
  const home = new ApprovalHome(t);
  home.setPolicy("allow_rebase_and_squash: true");
  const block = (middle) => `a\nb\nc\n${middle}\nd\ne\nf\n`;
  home.commit("twins", block("deny") + block("deny"));
  home.commit("twins", block("allow") + block("deny"));
  home.approveHead();
  assert.match(
    gateOn(home, () => home.commit("twins", block("allow") + block("allow"))),
    spent,
  );
});

test("a branch can still be merged while its cherry-picked change stands", (t) => {
  const home = withFeature(t);
  pick(home);
  assert.match(gateOn(home, merge), /^0 /);
});
