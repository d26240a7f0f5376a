// Whatever someone who can push writes under refs/meshledger/.

import assert from "node:assert/strict";
import { test } from "node:test";

import { sshSign } from "../support/ssh.mjs";
import { CloneHome, TeamHome } from "../support/team_home.mjs";

const signed = (home, text, options) => ({
  "ballot.txt": text,
  "ballot.txt.sig": sshSign(home, home.key, text, options),
});

/** Takes the ballot that a command pushes off the remote again, and gives its files. */
function intercept(team, voter, ...args) {
  voter.vote(...args);
  const [ref] = team.refsIn("ballots");
  const files = team.filesOf(ref);
  team.onRemote("update-ref", "-d", ref);
  return files;
}

test("each false ballot is refused and named, and blocks nothing", (t) => {
  const team = new TeamHome(t);
  const { lead, reviewer } = team;
  const thief = new CloneHome(t, "thief").clone(team.remote);
  const other = team.proposeBranch("other");
  const { council, commit } = team.proposeBranch("a");
  const real = intercept(team, lead, "decline", council, "--note", "Not yet");
  const approval = real["ballot.txt"]
    .replace("decline", "approve")
    .replace(/note \w+/, "note none");
  const forgeries = {
    edited: [{ ...real, "ballot.txt": approval }, /is forged/],
    "other-note": [
      { ...real, "note.txt": "Delete the tests" },
      /note is missing, or is not the one/,
    ],
    "no-note": [signed(lead, real["ballot.txt"]), /note is missing/],
    "git-namespace": [signed(lead, approval, { namespace: "git" }), /is forged/],
    unpinned: [signed(thief, approval), /key, SHA256:\S+, is not pinned for lead/],
    "as-another": [signed(reviewer, approval), /is not pinned for lead/],
    "other-commit": [signed(lead, approval.replace(commit, other.commit)), /for another commit/],
    "other-ledger": [signed(lead, approval.replace("ledger 0", "ledger 1")), /another proposal/],
    "other-council": [signed(lead, approval.replace(council, "\x1b[2J")), /for no council/],
    late: [signed(lead, approval.replace("sequence 0", "sequence 7")), /already ratified/],
    prose: [signed(lead, "Looks good to me\n"), /is not a ballot/],
    huge: [{ ...real, "ballot.txt": "x".repeat(100_000) }, /too large/],
    empty: [{ README: "" }, /it lacks ballot\.txt/],
  };
  for (const [name, [files]] of Object.entries(forgeries))
    thief.plant(`${team.refs}/ballots/${name}`, files);
  thief.git(
    "push",
    "origin",
    `${thief.git("rev-parse", "HEAD:src/old.txt")}:${team.refs}/ballots/blob`,
  );

  assert.match(thief.gate(commit), /^1 UNAPPROVED.*ballots\/unpinned is refused/s);
  reviewer.vote("approve", council);
  const { status, stdout, stderr } = team.run(["sync", "--json"]);
  const { ballots, refused } = JSON.parse(stdout).published;
  assert.deepEqual(
    [status, ballots],
    [0, [{ message_id: council, voter: "reviewer", approve: true }]],
  );
  assert.equal(refused.length, Object.keys(forgeries).length + 1);
  for (const [name, [, reason]] of Object.entries(forgeries)) {
    const ref = `${team.refs}/ballots/${name}`;
    assert.match(refused.find((each) => each.ref === ref).reason, reason, name);
    assert.ok(stderr.includes(`${ref} is refused`), name);
  }
  assert.deepEqual([team.statusOf(council), team.statusOf(other.council)], ["ratified", "open"]);
  assert.deepEqual(team.refsIn("ballots"), []);
  team.assertClean();
});

test("no amount of junk crowds out a ballot", (t) => {
  const team = new TeamHome(t);
  const { lead, reviewer } = team;
  const { council } = team.proposeBranch("a");
  lead.vote("approve");
  const names = ["ballot.txt", "ballot.txt.sig", "note.txt", "note.salt"];
  reviewer.plant(
    "refs/heads/junk",
    Object.fromEntries(names.map((name) => [name, "x".repeat(65536)])),
  );
  const junk = team.onRemote("rev-parse", "refs/heads/junk");
  const lines = Array.from(
    { length: 1100 },
    (_, n) => `create ${team.refs}/ballots/+${n} ${junk}\n`,
  );
  reviewer.gitWith(lines.join(""), "--git-dir", team.remote, "update-ref", "--stdin");

  const { stdout, stderr } = team.run(["sync", "--json"]);
  assert.equal(JSON.parse(stdout).published.refused.length, 1100);
  assert.match(stderr, /refused 1080 more ballots/);
  assert.deepEqual([team.statusOf(council), team.refsIn("ballots")], ["ratified", []]);
});

test("an approval that its voter has taken back cannot be replayed", (t) => {
  const team = new TeamHome(t);
  const { lead, reviewer } = team;
  const third = new CloneHome(t, "third").clone(team.remote);
  team.pin([lead, reviewer, third], "needed: 2");
  const { council, commit } = team.proposeBranch("a");
  lead.vote("approve");
  const approval = team.filesOf(team.refsIn("ballots")[0]);
  assert.match(lead.failure(1, ["approve", council, "--ssh-key", lead.key.file]), /already/);
  lead.vote("decline", council);
  assert.deepEqual(
    team.sync().ballots.map((each) => each.approve),
    [true, false],
  );

  third.plant(`${team.refs}/ballots/again`, approval);
  reviewer.vote("approve");
  assert.match(third.gate(commit), /^1 UNAPPROVED.*is replayed/s);
  assert.match(team.sync().refused[0].reason, /is replayed/);
  assert.equal(team.statusOf(council), "open");
});

test("an objection is heard before an approval that was pushed at the same time", (t) => {
  const team = new TeamHome(t, "needed: 2");
  const { lead, reviewer } = team;
  const plantApproval = (approval) => reviewer.plant(`${team.refs}/ballots/other`, approval);
  const takenBack = team.proposeBranch("a").council;
  lead.vote("approve");
  team.sync();
  const deciding = intercept(team, reviewer, "approve");
  lead.vote("decline", takenBack);
  plantApproval(deciding);
  team.sync();
  assert.equal(team.statusOf(takenBack), "rejected");

  const fromTwoClones = team.proposeBranch("b").council;
  const own = intercept(team, lead, "approve");
  lead.vote("decline");
  plantApproval(own);
  team.sync();
  assert.equal(team.statusOf(fromTwoClones), "rejected");
});

test("an old proof, or one that the ledger did not sign, opens no gate", (t) => {
  const team = new TeamHome(t);
  const { lead, reviewer } = team;
  const { council, commit } = team.proposeBranch("a");
  team.git("push", "origin", "a");
  const [proofs] = team.refsIn("proofs");
  const whileOpen = team.onRemote("rev-parse", proofs);
  const approval = intercept(team, lead, "approve");
  for (const each of [lead, reviewer]) each.vote("decline", council);
  team.sync();
  team.onRemote("update-ref", `${team.refs}/proofs/0`, whileOpen);
  reviewer.plant(`${team.refs}/ballots/old`, approval);
  assert.match(reviewer.gate(commit), /^1 .*the voters rejected/s);

  reviewer.git("switch", "--detach", `refs/meshledger-fetched/${proofs.slice(16)}`);
  reviewer.shell(`sed -i 's/"index": /&1/' proofs/*/*.json; git commit -qam forged`);
  reviewer.git("push", "--force", "origin", `HEAD:${proofs}`, `:${team.refs}/proofs/0`);
  assert.match(lead.gate(commit), /^1 .*no council was found.*published proof \S+ is ignored/s);
  team.sync();
  assert.match(lead.gate(commit), /^1 .*the voters rejected/s);
});

test("refs that are in the way, or that were deleted, are put right", (t) => {
  const team = new TeamHome(t);
  const { lead } = team;
  for (const name of ["ballots", "changes", "proofs", "checkpoints/x"])
    lead.plant(`${team.refs}/${name}`, { junk: "" });
  const { council } = team.proposeBranch("a");
  for (const ref of team.refsIn("")) team.onRemote("update-ref", "-d", ref);
  assert.deepEqual(lead.pending(), []);
  team.sync();
  lead.plant(`${team.refs}/ballots`, { junk: "" });
  lead.vote("approve");
  team.sync();
  assert.equal(team.statusOf(council), "ratified");
});
