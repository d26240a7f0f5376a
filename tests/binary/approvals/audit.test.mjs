// The manual's recipes, and the audit of a history that has been merged, rebased and squashed.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { atTerminal } from "../support/keys.mjs";
import { page, scriptsOf } from "../support/home.mjs";
import { numbers, Team } from "../support/approval_home.mjs";

const [enrol, pin, propose, approve, hook, send, ci] = scriptsOf("docs/guides/approvals.md");

/** Each history here has a commit without approval, unless `status` says otherwise. */
const audit = (team, args, status = 1) =>
  team.failure(status, ["audit", "--policy", team.policy, ...args]);
const rowsOf = (team, ...args) =>
  JSON.parse(audit(team, ["--format", "json", ...args])).commits.map((row) =>
    [
      row.subject,
      row.before_policy ? row.reason : row.approved ? row.approved_by : "UNAPPROVED",
      row.how,
    ]
      .flat()
      .join(" "),
  );

test("the manual goes from nothing to a commit that CI passes, without a ledger", async (t) => {
  const team = new Team(t);
  team.env.MESHLEDGER_DIR = "~/new";
  team.addRemote();
  const shown = await atTerminal(t, team, enrol + pin + propose + approve + send);
  assert.match(shown, /^0 .*\+retries = 3.*Retry three times.*The council is ratified.*APPROVED/s);

  team.env.MESHLEDGER_DIR = "~/none";
  team.git("clone", "--branch=retry", "../remote.git", "../ci");
  assert.match(team.shell(`cd ../ci\n${ci}`), /^APPROVED .*by reviewer/s);
  const moved = "git commit -q --allow-empty -m more; git notes --ref=proofs copy HEAD~ HEAD\n";
  team.shell(`${moved} git push -q origin retry refs/notes/proofs`);
  assert.throws(() => team.shell(`cd ../ci; git pull -q\n${ci}`), {
    status: 1,
    stdout: /^UNAPPROVED/,
  });
});

test("tags that are named like the main branch do not mislead the manual's CI", (t) => {
  const team = new Team(t);
  team.addRemote();
  team.setPolicy(`ledger_key: ${team.text(["key"])}`);
  team.commit(".meshledger/policy.yaml", team.read("policy.yaml"));
  team.git("push", "origin", "main");
  team.git("switch", "--create", "retry");
  team.commit("hidden");
  for (const name of ["main", "origin/main"]) team.git("tag", name);
  team.commit("harmless");
  team.shell(`id=${team.approveHead()}\n${send}git push -q --tags origin`);
  team.git("clone", "--branch=retry", "../remote.git", "../ci");
  assert.throws(() => team.shell(`cd ../ci\n${ci}`), { status: 1, stdout: /UNAPPROVED .*hidden/ });
});

test("the manual's policy is one", (t) => {
  const team = new Team(t);
  team.write("policy.yaml", page("docs/guides/approvals.md").match(/```yaml\n(.*?)```/s)[1]);
  assert.match(team.gate(), /^1 .*no council/s);
});

test("the hook blocks what is unapproved, and the audit says how the rest came in", (t) => {
  const team = new Team(t);
  team.addRemote();
  team.setPolicy("allow_rebase_and_squash: true");
  team.commit(".meshledger/policy.yaml", team.read("policy.yaml"), "policy");
  team.git("push", "origin", "main");
  team.write("project/.git/hooks/pre-push", hook, 0o755);
  const push = (...args) => team.git("push", ...args, "origin", "main");

  const councils = [];
  for (const [index, name] of ["merge", "rebase", "squash"].entries()) {
    team.git("switch", "--create", name, "main");
    team.commit(name, name, `${name} one`);
    team.commit(
      "numbers",
      numbers.replace(`\n${15 * (index + 1)}\n`, `\n${name}\n`),
      `${name} two`,
    );
    councils.push(team.approveHead({ base: "main" }));
  }
  team.git("switch", "main");
  team.commit("numbers", `every line moves down\n${numbers}`, "direct");
  assert.throws(push, { stdout: /UNAPPROVED .*direct/ });
  team.vote(team.propose(), "lead");
  push();

  team.git("merge", "--message=merged", "merge");
  assert.match(push(), /as a merge that adds nothing/);
  team.git("rebase", "main", "rebase");
  team.git("switch", "main");
  team.git("merge", "--ff-only", "rebase");
  assert.match(push(), /rebased since/);
  team.git("merge", "--squash", "squash");
  team.git("commit", "--message=squashed");
  assert.match(push(), /squashed since/);

  team.commit(
    ".meshledger/policy.yaml",
    `approvers:\n${team.entries}${team.enrol("author")}`,
    "=promotion",
  );
  team.vote(team.propose({ voters: ["author"] }), "author");
  assert.throws(push, { stdout: /the key of author is not in the policy/ });
  push("--no-verify");
  assert.throws(() => team.git("push", "--force", "origin", "main~:main"), {
    stdout: /only moves forward/,
  });

  assert.deepEqual(rowsOf(team).slice(0, 7), [
    "=promotion UNAPPROVED",
    "squashed reviewer squashed",
    "rebase two reviewer rebased",
    "rebase one reviewer rebased",
    "merged reviewer merged",
    "direct lead exact",
    "policy before the policy",
  ]);
  assert.match(
    audit(team, []),
    /=promotion +UNAPPROVED.*squashed +reviewer.*9 commits, 3 before the policy, 1 without approval/s,
  );

  const csv = audit(team, ["--format", "csv", "-o", "../evidence"]);
  assert.match(csv, /"'=promotion","UNAPPROVED"/);
  assert.equal(team.read("evidence/audit.csv"), csv);
  const proofs = readdirSync(join(team.path, "evidence/proofs"));
  assert.equal(proofs.length, 4);
  for (const council of councils)
    team.text([
      "check-proof",
      `../evidence/proofs/${council}.json`,
      "--key",
      "../evidence/ledger.key",
    ]);
  team.text([
    "verify",
    "--checkpoint",
    "../evidence/ledger.checkpoint",
    "--key",
    "../evidence/ledger.key",
  ]);

  team.setPolicy("");
  assert.deepEqual(
    rowsOf(team)
      .slice(1, 5)
      .map((row) => row.endsWith("UNAPPROVED")),
    [true, true, true, false],
  );
});

test("a change is found after a rebase has regrouped its commits", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  team.commit("one");
  team.commit("two");
  team.commit("two", "mended", "fixup! Write two");
  team.approveHead({ base: team.start });
  team.git("-c", "sequence.editor=:", "rebase", "--interactive", "--autosquash", team.start);
  assert.deepEqual(rowsOf(team).slice(0, 3), [
    "Write two reviewer squashed",
    "Write one reviewer squashed",
    "Write numbers UNAPPROVED",
  ]);
});

test("a period has its part of a range, and a commit cannot be dated out of it", (t) => {
  const team = new Team(t);
  const commitOn = (day, name) => {
    team.env.GIT_COMMITTER_DATE = `${day}T12:00:00Z`;
    return team.commit(name, name, name);
  };
  const base = commitOn("2020-01-31", "january");
  commitOn("2020-02-01", "first");
  commitOn("2019-01-01", "backdated");
  commitOn("2030-01-01", "postdated");
  const inner = commitOn("2020-02-28", "before");
  commitOn("2020-02-29", "inner");
  commitOn("2020-03-01", "march");
  team.approveHead({ base: inner });
  assert.deepEqual(rowsOf(team, "--from", "2020-02-01", "--to", "2020-03-01"), [
    "inner reviewer exact",
    ...["before", "postdated", "backdated", "first"].map((name) => `${name} UNAPPROVED`),
  ]);
  assert.match(
    audit(team, ["--branch", base, "--from", "2020-02-01", "--to", "2020-03-01"], 0),
    /^0 commits/m,
  );
});
