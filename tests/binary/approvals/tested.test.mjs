// A policy's `tests`, at the gate, in an audit and from a proof.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { until } from "../support/home.mjs";

const project = "tests:\n  unit: test ! -e broken\n  lint: 'true'\n";
const policyFile = ".meshledger/policy.yaml";

/** Main has the project's file and the policy, and the branch "work" is checked out. */
function tested(t, { policy = "tests: [unit]", withPeople = false, file = project } = {}) {
  const home = new ApprovalHome(t);
  if (withPeople) home.setPolicy(policy);
  else home.write("policy.yaml", policy);
  home.write("project/.meshledger/project.yaml", file);
  home.commit(policyFile, home.read("policy.yaml"), "policy");
  home.git("switch", "--create", "work");
  return home;
}

const runTests = (home, revision = "HEAD") => home.run(["test", revision]).status;

/** A reflog's times are whole seconds. */
function nextSecond() {
  const second = Math.floor(Date.now() / 1000);
  return until(() => Date.now() > (second + 1) * 1000 + 20);
}

const audit = (home, ...args) =>
  home.run(["audit", "--policy", home.policy, "--branch=main", ...args]).stdout;
const verdicts = (home) =>
  JSON.parse(audit(home, "--format=json"))
    .commits.filter((row) => !row.before_policy)
    .map((row) => row.approved);

function mergeWork(home, ...options) {
  home.git("switch", "main");
  home.git("merge", ...options, "work");
}

test("with no people in the policy, a branch passes once the tree of its tip has", (t) => {
  const home = tested(t);
  home.commit("broken");
  assert.match(home.gate(), /^1 .*'unit' has not been run.*Run `meshledger test /s);
  assert.equal(runTests(home), 1);
  assert.match(home.gate(), /^1 .*'unit' failed in its latest run/s);

  home.git("rm", "broken");
  const commit = home.commit("mended");
  assert.equal(runTests(home), 0);
  assert.match(home.gate(), /^0 APPROVED .*\nAPPROVED .*\n {2}tests: unit passed in /);
  const [row] = JSON.parse(home.gate("--json").slice(2)).commits;
  const tree = home.git("rev-parse", "HEAD^{tree}");
  assert.deepEqual(
    row.tests.map((each) => [each.name, each.status, each.exit_code, each.commit, each.tree]),
    [["unit", "passed", 0, commit, tree]],
  );

  home.git("commit", "--amend", "--message=reworded");
  assert.match(home.gate(), /^0 /);
  home.write("policy.yaml", "tests: [unit, e2e]");
  assert.match(home.gate(), /^1 .*the test 'e2e', which the target's .* does not/s);
  home.write("policy.yaml", "tests: [unit]");
  home.commit("more");
  assert.match(home.gate(), /^1 .*has not been run/s);
});

test("people's approval does not stand in for tests, nor tests for approval", (t) => {
  const home = tested(t, { withPeople: true });
  home.commit("one");
  assert.match(home.gate(), /^1 .*no council.*; the test 'unit' has not been run/s);
  home.approveHead();
  assert.match(home.gate(), /^1 .*'unit' has not been run/s);
  runTests(home);
  assert.match(home.gate(), /^0 .*by reviewer.*tests: unit passed/s);
  home.commit("two");
  runTests(home);
  assert.match(home.gate(), /^1 UNAPPROVED .*two\n {2}no council was found for this commit\n/);
});

test("a merge needs tests of its own tree, and the commits that it brings in need none", (t) => {
  const home = tested(t, { withPeople: true });
  home.commit("one");
  home.approveHead();
  const base = home.git("rev-parse", "main");
  home.git("switch", "--detach", "main");
  home.commit("other");
  home.approveHead();
  runTests(home);
  home.git("merge", "--message=merged", "work");
  assert.match(home.gate("--base", base), /^1 UNAPPROVED .*merged\n.*has not been run/);
  runTests(home);
  assert.match(home.gate("--base", base), /^0 .*clean merge/s);
});

test("a run of the change's own test command counts for nothing", (t) => {
  const home = tested(t);
  const base = home.git("rev-parse", "main");
  home.commit(".meshledger/project.yaml", "tests: {unit: 'true'}");
  home.commit("broken");
  home.git("branch", "--force", "main", "work");
  assert.equal(runTests(home), 0);
  home.git("branch", "--force", "main", base);
  assert.match(home.gate(), /^1 .*'unit' was run with another command/s);
});

test("a change that drops the tests from the policy must still pass them", (t) => {
  const home = tested(t, { policy: "tests: [unit, lint]" });
  home.commit("broken");
  home.commit(policyFile, "tests: [lint]");
  runTests(home);
  assert.match(home.gate("--policy", policyFile), /^1 .*previous policy.*'unit' failed/s);
});

test("a change that drops the people from the policy still needs them", (t) => {
  const home = tested(t, { withPeople: true });
  home.commit(policyFile, "tests: [unit]");
  runTests(home);
  assert.match(home.gate("--policy", policyFile), /^1 .*previous policy.*no council/s);
  home.approveHead();
  assert.match(home.gate("--policy", policyFile), /^0 .*by reviewer/s);
});

test("another machine's run counts only if the policy lists its key", (t) => {
  const home = tested(t);
  home.commit("one");
  home.env.MESHLEDGER_KEY_DIR = join(home.path, "other-keys");
  assert.equal(runTests(home), 0);
  delete home.env.MESHLEDGER_KEY_DIR;
  const [, key] = home.gate().match(/^1 .*by the key (\w+), which the policy does not trust/s);
  const keys = readdirSync(join(home.path, ".config/meshledger/keys"));
  assert.deepEqual(
    keys.filter((name) => name.endsWith(".key")),
    [],
  );
  home.write("policy.yaml", `tests: [unit]\nmachines: [{name: ci, key: "${key}"}]`);
  assert.match(home.gate(), /^0 /);
});

test("a flaky pass and a run without the sandbox are shown as such", (t) => {
  const flaky = "test -e tried || { touch tried; false; }";
  const home = tested(t, { file: `tests: {unit: {run: "${flaky}", retries: 1}}` });
  home.commit("one");
  home.env.MESHLEDGER_SANDBOX = "off";
  assert.equal(runTests(home), 0);
  assert.match(home.gate(), /^0 .*unit passed \(flaky.*without a sandbox/s);
  mergeWork(home);
  assert.match(audit(home), /TESTS +HOW\n.*unit passed \(flaky, no sandbox\) +checked/);
  assert.match(audit(home, "--format=csv"), /,tests,agent_reviews,.*\r\n.*unit passed/);
});

test("an audit counts the tests from before a commit arrived, for all that came with it", async (t) => {
  const home = tested(t);
  home.commit("one");
  home.commit("two");
  runTests(home);
  mergeWork(home);
  assert.deepEqual(verdicts(home), [true, true]);

  home.git("switch", "work");
  home.commit("three");
  mergeWork(home);
  await nextSecond();
  runTests(home);
  assert.deepEqual(verdicts(home), [false, true, true]);

  audit(home, "-o", "../evidence");
  const proof = `../evidence/proofs/${home.git("rev-parse", "main~")}.json`;
  const shown = home.text(["check-proof", proof, "--key", "../evidence/ledger.key"]);
  assert.match(shown, /unit passed.*signed with the ledger's key/s);
});

test("a commit's proof satisfies a gate that has no ledger, for that tree alone", (t) => {
  const home = tested(t);
  home.commit("one");
  assert.match(home.failure(1, ["prove", "HEAD"]), /nothing to prove/);
  assert.match(home.failure(1, ["prove", "nonsense"]), /there is no council or message nonsense/);
  runTests(home);
  home.text(["prove", "HEAD", "--no-text", "-o", "../proof.json"]);
  const key = home.text(["key"]).trim();
  home.env.MESHLEDGER_DIR = "~/none";
  const fromProof = () => home.gate("--proof", "../proof.json", "--key", key);
  assert.match(fromProof(), /^0 .*unit passed.*cannot rule out a later run/s);
  const { tests } = JSON.parse(home.text(["check-proof", "../proof.json", "--key", key, "--json"]));
  assert.deepEqual(
    tests.map((each) => `${each.name} ${each.status}`),
    ["unit passed", "lint passed"],
  );
  home.commit("two");
  assert.match(fromProof(), /^1 .*has not been run/s);
});

test("a voter is shown the flagged files and the tests, whatever the proposal says", (t) => {
  const home = tested(t, { withPeople: true });
  home.git("switch", "main");
  home.commit("tests/old.js");
  home.git("switch", "--force-create", "work");
  home.git("rm", "tests/old.js");
  home.commit("broken");
  runTests(home);
  const council = home.propose({ payload: "No test is touched, and all pass." });
  assert.match(
    home.vote(council, "reviewer", "decline"),
    /Tests: unit failed.*NOT passed.*FLAGGED.*DELETES +tests\/old\.js.*declined it/s,
  );
});

test("approve says when the gate would not count the ballot", (t) => {
  const home = tested(t, { withPeople: true });
  home.commit("one");
  home.enrol("stranger");
  const warning = (council, name) =>
    home.vote(council, name).match(/will NOT count this approval: (.*)\.\n.*approved it/s)?.[1];
  assert.equal(warning(home.propose(), "lead"), undefined);
  assert.match(warning(home.propose({ proposer: "lead" }), "lead"), /^lead proposed the change/);
  assert.match(warning(home.propose({ voters: ["stranger"] }), "stranger"), /not in the policy/);
  const earlier = home.propose();
  home.propose();
  assert.match(warning(earlier, "lead"), /^the later council/);
});
