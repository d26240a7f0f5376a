// A policy's `paths`, at the gate, in an audit, and in the councils that propose and land open.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ApprovalHome, numbers } from "../support/approval_home.mjs";
import { readSource } from "../support/home.mjs";
import { unlock } from "../support/keys.mjs";
import { LandingHome } from "../support/landing_home.mjs";
import { sshEntry, sshKey } from "../support/ssh.mjs";

const policyPath = ".meshledger/policy.yaml";
const strictAuth = 'paths: [{match: "auth/**", needed: 2, required: [lead]}]';
const onlyAuth = 'needed: 0\npaths: [{match: "auth/**", required: [lead]}]';

/** Main has the policy and a file in auth/, and the branch "work" is checked out. */
function guarded(t, settings) {
  const home = new ApprovalHome(t);
  home.commit("auth/login", "secret\n");
  home.write("project/.meshledger/project.yaml", "tests: {unit: 'true', e2e: test ! -e broken}\n");
  home.setPolicy(settings);
  home.commit(policyPath, home.read("policy.yaml"));
  home.git("switch", "--create", "work");
  return home;
}

const gate = (home) => home.gate("--base", "main");

function seats(home) {
  const { quorum, required_signoffs, needs_approval } = home.json(["propose", "--json"]);
  return needs_approval ? [quorum, ...required_signoffs] : [];
}

function approve(home, ...names) {
  const council = home.json(["propose", "--json"]).message_id;
  for (const name of names) home.vote(council, name);
}

/** In a clone, which has no reflog to say which commits came together. */
function audited(home) {
  home.git("clone", "--branch=main", ".", "../clone");
  const { stdout } = home.run(["audit", "--repo=../clone", "--format=json"]);
  return JSON.parse(stdout)
    .commits.filter((row) => !row.before_policy)
    .map((row) => (row.approved ? [...row.approved_by, ...row.how].join(" ") : "UNAPPROVED"));
}

test("a change to a guarded path needs what its rule asks, and others only the usual", (t) => {
  const home = guarded(t, strictAuth);
  home.commit("README");
  assert.deepEqual(seats(home), [1]);
  home.commit("auth/login", "open\n");
  home.commit("more");
  home.approveHead({ base: "main" });
  assert.match(
    gate(home),
    /^1 .*needs 2 approvals, but the council has 1; the policy's rule for auth\/\*\* covers auth\/login/s,
  );
  assert.deepEqual(seats(home), [2, "lead"]);
  approve(home, "lead", "reviewer");
  assert.match(gate(home), /^0 .*by lead, reviewer.*rule for auth\/\*\* covers auth\/login/s);
  assert.deepEqual(home.json(["gate", "--json"]).commits[0].paths, [
    { match: "auth/**", file: "auth/login" },
  ]);
});

test("the manual's rules are valid", (t) => {
  const home = guarded(t, "");
  home.commit("auth/login", "open\n");
  for (const [, rules] of readSource("docs/guides/paths.md").matchAll(/```yaml\n(.*?)```/gs)) {
    home.setPolicy(rules);
    assert.match(gate(home), /^1 .*no council.*covers auth\/login/s);
  }
});

test("a rename counts for both paths, and so do a deletion and a new mode", (t) => {
  const home = guarded(t, strictAuth);
  for (const edit of [
    ["mv", "auth/login", "login"],
    ["mv", "numbers", "auth/numbers"],
    ["rm", "auth/login"],
    ["update-index", "--chmod=+x", "auth/login"],
  ]) {
    home.git("reset", "--hard", "main");
    home.git(...edit);
    home.git("commit", "--message=edit");
    assert.deepEqual(seats(home), [2, "lead"], edit.join(" "));
  }
});

test("an edit that a merge carries into a guarded folder needs that folder's approval", (t) => {
  const home = guarded(t, strictAuth);
  home.commit("numbers", numbers.replace("\n30\n", "\nthirty\n"));
  approve(home, "reviewer");
  assert.match(gate(home), /^0 /);
  home.git("switch", "main");
  home.git("mv", "numbers", "auth/numbers");
  home.git("commit", "--message=moved");
  home.git("switch", "work");
  assert.match(gate(home), /^1 .*covers auth\/numbers/s);
  home.git("switch", "--detach", "main");
  home.git("merge", "--no-edit", "work");
  assert.match(gate(home), /^1 .*merges in the unapproved commit.*covers auth\/numbers/s);

  home.git("switch", "work");
  approve(home, "lead", "reviewer");
  assert.match(gate(home), /^0 /);
});

test("a rule cannot be struck out by fewer people than it asks for", (t) => {
  const home = guarded(t, strictAuth);
  home.commit(policyPath, `approvers:\n${home.entries}`);
  home.approveHead();
  assert.match(gate(home), /^1 .*edits the policy, so all its 'paths' rules apply/s);
  assert.deepEqual(seats(home), [2, "lead"]);
});

test("a branch that is older than the policy is proposed under the target's alone", (t) => {
  const home = guarded(t, strictAuth);
  home.commit("auth/login", "open\n");
  home.git("switch", "main");
  home.commit(policyPath, `approvers:\n${home.entries}${home.enrol("newcomer")}`);
  home.git("switch", "work");
  assert.deepEqual(seats(home), [1]);
  approve(home, "newcomer");
  assert.match(home.text(["propose"]), /no further approval/);
});

test("a rule can ask for a test that other changes need not pass", (t) => {
  const home = guarded(t, 'tests: [unit]\nneeded: 0\npaths: [{match: "auth/", tests: [e2e]}]');
  home.commit("broken");
  home.run(["test"]);
  assert.match(gate(home), /^0 /);
  home.commit("auth/login", "open\n");
  home.run(["test"]);
  assert.match(gate(home), /^1 .*'e2e' failed.*rule for auth\/ covers/s);
});

test("a rule can ask for presence, and then only those who can show it are asked", (t) => {
  const home = new ApprovalHome(t);
  const token = sshKey(home, "token", { type: "ed25519-sk" });
  home.entries += sshEntry("keeper", token);
  home.setPolicy('paths: [{match: "auth/**", presence: true}]');
  home.commit(policyPath, home.read("policy.yaml"));
  home.git("switch", "--create", "work");
  home.commit("README");
  approve(home, "reviewer");
  assert.match(gate(home), /^0 /);

  home.commit("auth/login");
  assert.match(home.vote(home.propose({ base: "main" }), "reviewer"), /asks for presence/);
  assert.match(gate(home), /^1 .*asks for presence, and reviewer used no security key/s);
  const { voters, message_id } = home.json(["propose", "--json"]);
  assert.deepEqual(voters, ["keeper"]);
  home.text(["approve", message_id, "--ssh-key", token.file, ...unlock(home)]);
  assert.match(gate(home), /^0 .*by keeper/s);
});

test("a policy may ask for people on some paths alone", (t) => {
  const home = guarded(t, onlyAuth);
  home.commit("README");
  assert.deepEqual(seats(home), []);
  assert.match(gate(home), /^0 /);

  home.commit("auth/login", "open\n");
  home.commit("notes");
  assert.match(gate(home), /^1 (UNAPPROVED .*\n){3} +no council.*covers auth\/login/);
  assert.deepEqual(seats(home), [1, "lead"]);
  assert.match(gate(home), /^1 (UNAPPROVED .*\n){3} +council .* has not ended/);
  approve(home, "lead");
  home.commit("later");
  assert.match(gate(home), /^0 /);

  home.git("switch", "main");
  home.git("merge", "work");
  home.commit("auth/login", "smuggled\n");
  assert.deepEqual(audited(home), ["UNAPPROVED", "checked", ...Array(3).fill("lead exact")]);
});

test("a vote on a part of a change is replaced by one on all of it", (t) => {
  const home = guarded(t, onlyAuth);
  home.commit("auth/login", "open\n");
  home.commit("auth/login", "secret\n");
  home.propose();
  assert.match(gate(home), /^1 .*has not ended/s);
  assert.deepEqual(seats(home), [1]);
  assert.match(gate(home), /^0 /);
});

test("merging the target in asks for nobody, unless the merge undoes a guarded edit", (t) => {
  const home = guarded(t, onlyAuth);
  home.commit("README");
  home.git("switch", "main");
  home.commit("auth/login", "mended\n");
  home.git("switch", "work");
  home.git("merge", "--no-edit", "main");
  assert.match(gate(home), /^0 /);

  home.git("reset", "--hard", "HEAD~");
  home.git("merge", "--no-edit", "--strategy=ours", "main");
  assert.match(gate(home), /^1 .*covers auth\/login/s);
  home.commit("notes");
  assert.match(gate(home), /^1 .*covers auth\/login/s);
});

for (const strategy of ["merge", "squash"]) {
  test(`a landing by ${strategy} asks people only about the paths that need them`, async (t) => {
    const home = new LandingHome(t, `strategy: ${strategy}`);
    home.setPolicy(
      ["lead", "reviewer"],
      'tests: [unit]\nneeded: 0\npaths: [{match: "src/auth/", needed: 2, agent_reviews: 1}]',
    );
    const start = home.tip();
    home.land(0, home.branch("plain", { "src/a": "a\n" }));
    assert.equal(home.events("CouncilOpened").length, 0);

    const branch = home.branch("login", { "src/auth/login": "a\n" }, { "src/b": "b\n" });
    const landing = home.start(["land", branch]);
    const council = await home.councilFor("lead");
    for (const name of ["lead", "reviewer"]) home.vote("approve", council, name);
    assert.match(await landing.ended, /^0 /);
    assert.deepEqual(
      home.events("CouncilOpened").map((terms) => terms.quorum),
      [1, 2],
    );
    home.assertAudited(start);
    home.text(["audit"]);
  });
}
