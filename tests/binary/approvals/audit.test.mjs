// The manual's recipes, and the audit of a history that has been merged, rebased and squashed.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ApprovalHome, numbers } from "../support/approval_home.mjs";
import { readSource, shellBlocksOf } from "../support/home.mjs";
import { atTerminal } from "../support/keys.mjs";

const [enrol, pin, propose, approve] = shellBlocksOf("docs/guides/approvals.md");
const [hook, , send, ci] = shellBlocksOf("docs/guides/gate.md");

/** Each history here has a commit without approval, unless `status` says otherwise. */
const audit = (home, args, status = 1) =>
  home.failure(status, ["audit", "--policy", home.policy, ...args]);
const rowsOf = (home, ...args) =>
  JSON.parse(audit(home, ["--format", "json", ...args])).commits.map((row) =>
    [
      row.subject,
      row.before_policy ? row.reason : row.approved ? row.approved_by : "UNAPPROVED",
      row.how,
    ]
      .flat()
      .join(" "),
  );

test("the manual goes from nothing to a commit that CI passes, without a ledger", async (t) => {
  const home = new ApprovalHome(t);
  home.env.MESHLEDGER_DIR = "~/new";
  home.addRemote();
  const shown = await atTerminal(t, home, enrol + pin + propose + approve + send);
  assert.match(shown, /^0 .*\+retries = 3.*Retry three times.*The council is ratified.*APPROVED/s);
  assert.deepEqual(home.verify().findings, []);
  assert.match(home.text(["audit"]), /Retry three times +reviewer/);

  home.env.MESHLEDGER_DIR = "~/none";
  home.git("clone", "--branch=retry", "../remote.git", "../ci");
  assert.match(home.shell(`cd ../ci\n${ci}`), /^APPROVED .*by reviewer/s);
  const moved = "git commit -q --allow-empty -m more; git notes --ref=proofs copy HEAD~ HEAD\n";
  home.shell(`${moved} git push -q origin retry refs/notes/proofs`);
  assert.throws(() => home.shell(`cd ../ci; git pull -q\n${ci}`), {
    status: 1,
    stdout: /^UNAPPROVED/,
  });
});

test("tags that are named like the main branch do not mislead the manual's CI", (t) => {
  const home = new ApprovalHome(t);
  home.addRemote();
  home.setPolicy(`ledger_key: ${home.text(["key"])}`);
  home.commit(".meshledger/policy.yaml", home.read("policy.yaml"));
  home.git("push", "origin", "main");
  home.git("switch", "--create", "retry");
  home.commit("hidden");
  for (const name of ["main", "origin/main"]) home.git("tag", name);
  home.commit("harmless");
  home.approveHead();
  home.shell(`${send}git push -q --tags origin`);
  home.git("clone", "--branch=retry", "../remote.git", "../ci");
  assert.throws(() => home.shell(`cd ../ci\n${ci}`), { status: 1, stdout: /UNAPPROVED .*hidden/ });
});

test("the manual's policy is one", (t) => {
  const home = new ApprovalHome(t);
  home.write("policy.yaml", readSource("docs/guides/approvals.md").match(/```yaml\n(.*?)```/s)[1]);
  assert.match(home.gate(), /^1 .*no council/s);
});

test("the hook blocks what is unapproved, and the audit says how the rest came in", (t) => {
  const home = new ApprovalHome(t);
  home.addRemote();
  home.setPolicy("allow_rebase_and_squash: true");
  home.commit(".meshledger/policy.yaml", home.read("policy.yaml"), "policy");
  home.git("push", "origin", "main");
  home.write("project/.git/hooks/pre-push", hook, 0o755);
  const push = (...args) => home.git("push", ...args, "origin", "main");

  const councils = [];
  for (const [index, name] of ["merge", "rebase", "squash"].entries()) {
    home.git("switch", "--create", name, "main");
    home.commit(name, name, `${name} one`);
    home.commit(
      "numbers",
      numbers.replace(`\n${15 * (index + 1)}\n`, `\n${name}\n`),
      `${name} two`,
    );
    councils.push(home.approveHead({ base: "main" }));
  }
  home.git("switch", "main");
  home.commit("numbers", `every line moves down\n${numbers}`, "direct");
  assert.throws(push, { stdout: /UNAPPROVED .*direct/ });
  home.vote(home.propose(), "lead");
  push();

  home.git("merge", "--message=merged", "merge");
  assert.match(push(), /as a clean merge, which adds nothing/);
  home.git("rebase", "main", "rebase");
  home.git("switch", "main");
  home.git("merge", "--ff-only", "rebase");
  assert.match(push(), /rebased since/);
  home.git("merge", "--squash", "squash");
  home.git("commit", "--message=squashed");
  assert.match(push(), /squashed since/);

  home.commit(
    ".meshledger/policy.yaml",
    `approvers:\n${home.entries}${home.enrol("author")}`,
    "=promotion",
  );
  home.vote(home.propose({ voters: ["author"] }), "author");
  assert.throws(push, { stdout: /the key of author is not in the policy/ });
  push("--no-verify");
  assert.throws(() => home.git("push", "--force", "origin", "main~:main"), {
    stderr: /would drop commits/,
  });

  assert.deepEqual(rowsOf(home).slice(0, 7), [
    "=promotion UNAPPROVED",
    "squashed reviewer squashed",
    "rebase two reviewer rebased",
    "rebase one reviewer rebased",
    "merged reviewer merged",
    "direct lead exact",
    "policy before the policy",
  ]);
  assert.match(
    audit(home, []),
    /=promotion +UNAPPROVED.*squashed +reviewer.*9 commits, 3 before the policy, 1 without approval/s,
  );

  const csv = audit(home, ["--format", "csv", "-o", "../evidence"]);
  assert.match(csv, /"'=promotion","UNAPPROVED"/);
  assert.equal(home.read("evidence/audit.csv"), csv);
  const proofs = readdirSync(join(home.path, "evidence/proofs"));
  assert.equal(proofs.length, 4);
  for (const council of councils)
    home.text([
      "check-proof",
      `../evidence/proofs/${council}.json`,
      "--key",
      "../evidence/ledger.key",
    ]);
  home.text([
    "verify",
    "--checkpoint",
    "../evidence/ledger.checkpoint",
    "--key",
    "../evidence/ledger.key",
  ]);

  home.setPolicy("");
  assert.deepEqual(
    rowsOf(home)
      .slice(1, 5)
      .map((row) => row.endsWith("UNAPPROVED")),
    [true, true, true, false],
  );
});

test("a change is found after a rebase has regrouped its commits", (t) => {
  const home = new ApprovalHome(t);
  home.setPolicy("allow_rebase_and_squash: true");
  home.commit("one");
  home.commit("two");
  home.commit("two", "mended", "fixup! Write two");
  home.approveHead({ base: home.start });
  home.git("-c", "sequence.editor=:", "rebase", "--interactive", "--autosquash", home.start);
  assert.deepEqual(rowsOf(home).slice(0, 3), [
    "Write two reviewer squashed",
    "Write one reviewer squashed",
    "Write numbers UNAPPROVED",
  ]);
});

test("a period has its part of a range, and a commit cannot be dated out of it", (t) => {
  const home = new ApprovalHome(t);
  const commitOn = (day, name) => {
    home.env.GIT_COMMITTER_DATE = `${day}T12:00:00Z`;
    return home.commit(name, name, name);
  };
  const base = commitOn("2020-01-31", "january");
  commitOn("2020-02-01", "first");
  commitOn("2019-01-01", "backdated");
  commitOn("2030-01-01", "postdated");
  const inner = commitOn("2020-02-28", "before");
  commitOn("2020-02-29", "inner");
  commitOn("2020-03-01", "march");
  home.approveHead({ base: inner });
  assert.deepEqual(rowsOf(home, "--from", "2020-02-01", "--to", "2020-03-01"), [
    "inner reviewer exact",
    ...["before", "postdated", "backdated", "first"].map((name) => `${name} UNAPPROVED`),
  ]);
  assert.match(
    audit(home, ["--branch", base, "--from", "2020-02-01", "--to", "2020-03-01"], 0),
    /^0 commits/m,
  );
});
