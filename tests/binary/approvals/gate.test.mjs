import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { enrol } from "../support/keys.mjs";
import { until } from "../support/home.mjs";
import { numbers, Team } from "../support/approval_home.mjs";

const passes = /^0 APPROVED/;

test("the gate opens with enough pinned approvals, and the latest council decides", (t) => {
  const team = new Team(t);
  assert.match(team.gate(), /^1 UNAPPROVED .*no council is on it/s);
  team.approveHead();
  assert.match(team.gate(), /^0 APPROVED .*by reviewer in council/s);
  team.setPolicy("needed: 2");
  assert.match(team.gate(), /^1 .*needs 2 approvals, and it has 1/s);
  team.setPolicy("required: lead");
  assert.match(team.gate(), /^1 .*lacks the approval of lead/s);

  team.setPolicy("needed: 2\nrequired: [lead]");
  team.vote(team.approveHead({ quorum: 2 }), "lead");
  assert.match(team.gate(), /^0 .*by lead, reviewer/s);
  const later = team.propose({ quorum: 2 });
  assert.match(team.gate(), /^1 .*not settled/s);
  team.vote(later, "lead", "decline");
  assert.match(team.gate(), /^1 .*it was rejected/s);
});

test("silence and asserted votes never count, even beside a signed one", async (t) => {
  const team = new Team(t);
  const message_id = team.approveHead({ quorum: 2 });
  assert.equal(
    team.call("cast_vote", { message_id, agent_id: "lead", approve: true }).status,
    "ratified",
  );
  assert.match(team.gate(), /^1 .*votes that are not signed/s);

  const silent = { message_id: team.propose({ deadline: Date.now(), silence_policy: "approve" }) };
  await until(() => team.call("tally_ratification", silent).status === "ratified");
  assert.match(team.gate(), /^1 .*help of silence/s);
});

test("votes under fresh names count for nothing, nor does a fresh key under a pinned name", (t) => {
  const team = new Team(t);
  team.enrol("fresh");
  team.vote(team.propose({ voters: ["fresh"] }), "fresh");
  assert.match(team.gate(), /^1 .*the key of fresh is not in the policy/s);

  team.text(["approver", "remove", "reviewer"]);
  rmSync(join(team.path, ".config/meshledger/keys/approvers/reviewer.pem"));
  team.enrol("reviewer");
  team.approveHead();
  assert.match(team.gate(), /^1 .*the key of reviewer is not in the policy/s);
});

test("a proposer's own approval is set aside, under any name", (t) => {
  const team = new Team(t);
  team.approveHead({ proposer: "reviewer" });
  assert.match(team.gate(), /^1 .*reviewer proposed it/s);

  const keys = ".config/meshledger/keys/approvers";
  team.text(["approver", "remove", "reviewer"]);
  team.write(`${keys}/alias.pem`, team.read(`${keys}/reviewer.pem`));
  team.enrol("alias");
  team.vote(team.propose({ proposer: "reviewer", voters: ["alias"] }), "alias");
  assert.match(team.gate(), /^1 .*reviewer proposed it/s);
});

test("any change after approval shuts the gate, whatever git is told to overlook", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  team.write("project/.git/info/attributes", "* -diff\n");
  team.env.GIT_DIFF_OPTS = "--unified=0";
  team.write("project/blob", "\0one");
  const approved = team.commit("code.py", "if a:\n    b()\n");
  team.approveHead();
  const amended = (...edits) => {
    team.git("reset", "--hard", approved);
    for (const [name, content] of edits) team.write(`project/${name}`, content);
    team.git("commit", "--all", "--amend", "--message=again");
    return team.gate();
  };
  for (const edit of [
    ["code.py", "if a:\n  b()\n"],
    ["code.py", "if a:\r\n    b()\r\n"],
    ["code.py", "if a:\n    b()"],
    ["blob", "\0two"],
  ])
    assert.match(amended(edit), /^1 .*no council/s, edit[1]);
  team.git("replace", "HEAD", approved);
  assert.match(team.gate(), /^1 /);

  delete team.env.GIT_DIFF_OPTS;
  team.write("project/.git/info/attributes", "");
  assert.match(amended(), /^0 .*rebased since, with the same patch/s);
  team.setPolicy("");
  assert.match(team.gate(), /^1 .*does not set allow_rebase_and_squash/s);
  team.setPolicy("allow_rebase_and_squash: true");
  team.git("update-index", "--chmod=+x", "code.py");
  team.git("commit", "--amend", "--message=mode");
  assert.match(team.gate(), /^1 /);
});

test("the same patch in another repository is not approved", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  team.commit("new");
  team.approveHead();
  team.git("switch", "--orphan", "other");
  team.commit("first");
  team.commit("new");
  assert.match(team.gate(), /^1 .*no council/s);
});

test("a commit that adds its author to the policy is judged by the policy before it", (t) => {
  const team = new Team(t);
  const target = team.commit("policy.yaml", team.read("policy.yaml"));
  team.commit("policy.yaml", `approvers:\n${team.entries}${team.enrol("author")}`);
  team.vote(team.propose({ voters: ["author"] }), "author");
  assert.match(team.gate("--base", target), /^1 .*the key of author is not in the policy/s);
  symlinkSync("policy.yaml", join(team.cwd, "link"));
  symlinkSync("project", join(team.path, "alias"));
  for (const path of ["policy.yaml", "link", "../alias/policy.yaml"])
    assert.match(team.gate("--policy", path), /^1 .*the change edits the policy/s, path);
  team.approveHead();
  assert.match(team.gate("--policy", "policy.yaml"), passes);
});

test("an edited projection changes nothing", (t) => {
  const team = new Team(t);
  team.vote(team.propose({ quorum: 2 }), "lead", "decline");
  team.text(["inspect"]);
  team.sql("UPDATE votes SET approve = 1; UPDATE councils SET status = 'ratified', quorum = 1");
  assert.deepEqual(team.sql("SELECT status FROM councils"), [{ status: "ratified" }]);
  assert.match(team.gate(), /^1 .*it was rejected/s);
});

test("nothing gets in beside an approved patch", (t) => {
  const team = new Team(t);
  const onBranch = (name, from = "main") => team.git("switch", "--create", name, from);
  const gate = () => team.gate("--base", "main");

  onBranch("beneath");
  const hidden = team.commit("hidden");
  team.commit("harmless");
  team.approveHead();
  assert.match(gate(), /^1 APPROVED.*UNAPPROVED .*Write hidden/s);

  onBranch("beside");
  team.commit("harmless too");
  team.git("merge", "--no-edit", hidden);
  team.approveHead({ base: hidden });
  assert.match(gate(), new RegExp(`^1 .*it brings in ${hidden.slice(0, 12)}`, "s"));

  onBranch("feature");
  team.commit("feature");
  team.approveHead();
  onBranch("within");
  team.git("merge", "--no-ff", "--no-commit", "feature");
  team.commit("hidden");
  assert.match(gate(), /^1 .*not just what git makes/s);

  team.git("switch", "main");
  team.commit("numbers", numbers.replace("7\n", "fix\n"));
  onBranch("undoing");
  team.write("project/numbers", numbers);
  team.commit("harmless");
  team.approveHead({ base: team.start });
  assert.match(gate(), /^1 .*would not show their undoing/s);
});

test("a merge cannot drop what the target has behind a harmless or an old patch", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  const old = team.commit("old");
  team.approveHead();
  team.git("branch", "feature");
  team.commit("fix");
  const replay = team.git(
    "commit-tree",
    `${old}^{tree}`,
    "-p",
    `${old}~`,
    "-p",
    "main",
    "-m",
    "again",
  );
  assert.match(team.gate("--commit", replay, "--base", "main"), /^1 .*their undoing/s);

  team.git("switch", "feature");
  team.git("merge", "--strategy=ours", "--no-commit", "main");
  team.commit("harmless");
  team.approveHead();
  assert.match(team.gate("--base", "main"), /^1 .*their undoing/s);
  team.approveHead({ base: "main" });
  assert.match(team.gate("--base", "main"), passes);
});

test("a range passes only whole, and after its target was merged into it", (t) => {
  const team = new Team(t);
  team.git("switch", "--create", "feature");
  const inner = team.commit("one");
  team.git("switch", "main");
  team.commit("moved on");
  team.git("switch", "feature");
  team.git("merge", "--no-edit", "main");
  team.commit("two");
  team.approveHead({ base: "main" });
  assert.match(team.gate("--base", "main"), /^0 (APPROVED.*\n){3} +by reviewer .* the 3 commits/);
  for (const base of ["main", "feature"])
    assert.match(team.gate("--commit", inner, "--base", base), /^1 /);
});

test("a policy that is missing, empty or malformed fails the gate by its cause", (t) => {
  const team = new Team(t);
  team.approveHead();
  assert.match(
    team.gate("--policy", "nowhere"),
    /^2 .*the policy nowhere cannot be used: .*No such/,
  );
  assert.match(team.gate("--policy", "/dev/null"), /^2 .*it is empty/);
  team.setPolicy("neded: 2");
  assert.match(team.gate(), /^2 .*line 6: 'neded' is none of/);
});

test("a revision is never an option or a command", (t) => {
  const team = new Team(t);
  for (const revision of [
    "--output=owned",
    "--all",
    "-h",
    "$(touch owned)",
    "^HEAD",
    "HEAD^{tree}",
    "HEAD~1..HEAD",
    "HEAD\0",
  ]) {
    const request = { proposer: "p", fleet_id: "f", subject: "s", quorum: 1, voters: ["lead"] };
    for (const change of [{ commit: revision }, { commit: "HEAD", base: revision }])
      assert.match(
        team.refusal("open_ratification", { ...request, ...change }).error,
        /names no commit/,
        revision,
      );
    if (revision.includes("\0")) continue;
    const shown = team.failure(2, ["gate", `--commit=${revision}`, "--policy", team.policy]);
    assert.match(shown, /names no commit/);
  }
  assert.ok(!team.has("project/owned"));
});

test("with a proof the gate needs no ledger, and takes only the key that is pinned", (t) => {
  const team = new Team(t);
  team.text(["prove", team.approveHead(), "--no-text", "-o", "../proof"]);
  const key = team.text(["key"]).trim();
  enrol(team, "lead", "--ledger", "../other");
  const otherKey = team.text(["key", "--ledger", "../other"]).trim();
  const gate = (...args) => team.gate("--ledger", "nowhere", ...args, "--proof", "../proof");

  assert.match(gate("--key", key), /^0 APPROVED.*cannot rule out a later council/s);
  assert.match(gate("--key", otherKey), /^1 .*does NOT hold/);
  assert.match(gate(), /^2 .*--proof needs/);
  team.setPolicy(`ledger_key: ${key}`);
  assert.match(gate(), passes);
  assert.match(gate("--key", otherKey), /^2 .*not the policy's/);
  team.commit("more");
  assert.match(gate(), /^1 .*no council/s);
});
