// Reviewers who have only a clone, and a gate that has only a clone.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { message, shellBlocksOf, until } from "../support/home.mjs";
import { enrol, passphrase, unlock } from "../support/keys.mjs";
import { LandingHome } from "../support/landing_home.mjs";
import { setNotices, startWebhook } from "../support/notices.mjs";
import { openssh, sshKey, sshVerify } from "../support/ssh.mjs";
import { CloneHome, TeamHome } from "../support/team_home.mjs";

test("the guide's team of three lands a change from three machines", async (t) => {
  const [nameKey, pin, land, vote, gate] = shellBlocksOf("docs/guides/remote.md");
  const home = new LandingHome(t);
  const remote = join(home.path, "remote.git");
  home.git("init", "--bare", "--initial-branch=main", remote);
  home.git("remote", "add", "origin", remote);
  home.git("push", "origin", "main");
  home.text(["test"]);
  const people = ["lead", "reviewer"].map((name) => new CloneHome(t, name).clone(remote));
  for (const each of people) {
    home.write(`project/${each.name}.pub`, sshKey(each, ".ssh/id_ed25519", { secret: "" }).line);
    each.shell(nameKey);
  }
  home.shell(pin);
  home.branch("retry", { "src/retry": "3\n" });
  const landing = home.start(land.trim().split(" ").slice(1));

  for (const each of people) {
    await until(() => each.pending().length === 1);
    assert.match(each.shell(vote), /\+3\n.*Tests: unit passed.*approved it/s);
  }
  assert.match(await landing.ended, /^0 /);
  assert.equal(home.git("--git-dir", remote, "show", "main:src/retry"), "3");
  const ci = new CloneHome(t, "ci").clone(remote);
  assert.match(ci.shell(gate), /^APPROVED.*by lead.*reviewer.*unit passed/s);
  assert.match(ci.text(["audit"]), /lead, reviewer/);
  assert.deepEqual(
    [...people, ci].map((each) => each.has(".local")),
    [false, false, false],
  );
  home.assertClean();
});

test("two reviewers who push at once both count, once the ledger has synced", async (t) => {
  const team = new TeamHome(t, "needed: 2");
  const { lead, reviewer } = team;
  const { council, commit } = team.proposeBranch("a");
  const waiting = lead.pending();
  assert.deepEqual(
    waiting.map((each) => [each.message_id, each.voter, each.subject, each.change.commit]),
    ["lead", "reviewer"].map((name) => [council, name, "change", commit]),
  );
  assert.match(lead.text(["diff", council]), /lead +silent.*\n\+a\n/s);
  assert.match(lead.text(["status"]), /ledger is on another machine.*meshledger pending/s);
  const ci = new CloneHome(t, "ci").clone(team.remote);
  assert.match(ci.gate(commit), /^1 UNAPPROVED.*the vote has not ended/s);

  const approve = (each) => each.runAsync(["approve", "--ssh-key", each.key.file]);
  for (const { status, stderr } of await Promise.all([lead, reviewer].map(approve)))
    assert.equal(status, 0, stderr);
  assert.deepEqual(lead.pending(), []);
  assert.match(ci.gate(commit), /^1 UNAPPROVED.*have been pushed, and count once/s);

  const { ballots, refused, proposals } = team.sync();
  assert.deepEqual(ballots.map((each) => each.voter).sort(), ["lead", "reviewer"]);
  assert.deepEqual([refused, proposals, team.statusOf(council)], [[], [], "ratified"]);
  assert.deepEqual([...team.refsIn("ballots"), ...team.refsIn("changes")], []);
  assert.match(ci.gate(commit), /^0 APPROVED.*by lead.*reviewer.*cannot rule out/s);
  team.text(["gate", "--commit", commit]);
  team.assertClean();
});

test("a ballot that ends the vote makes none late that was pushed before it", (t) => {
  const team = new TeamHome(t);
  const { lead, reviewer } = team;
  const third = new CloneHome(t, "third").clone(team.remote);
  team.pin([lead, reviewer, third], "needed: 2\nrequired: [lead]");
  const { council } = team.proposeBranch("a");
  assert.match(team.text(["propose", "a"]), /2 of lead, reviewer, third, including\slead:/);
  reviewer.vote("approve");
  lead.vote("decline", "--note", "Not\x1b[2J yet\nAPPROVED");
  assert.match(third.text(["diff", council]), /rejected.*reviewer +approved/s);
  assert.match(third.failure(2, ["show", council]), /on another machine.*meshledger diff/);

  const { stdout, stderr } = team.run(["sync"]);
  assert.match(stdout, /^reviewer approved .* open\.\nlead declined .* rejected\.\n/);
  assert.ok(stdout.includes("\n  | Not\\u001b[2J yet\n  | APPROVED\n"), stdout);
  assert.equal(stderr, "");
  team.assertClean();
});

test("a pushed ballot is a readable text that ssh-keygen checks, by any of a person's keys", (t) => {
  const team = new TeamHome(t);
  const { lead } = team;
  const desktop = sshKey(lead, "desktop", { type: "p256", secret: "" });
  team.pin([lead, { name: "lead", key: desktop }]);
  const { council, commit } = team.proposeBranch("a");
  lead.git("config", "user.signingkey", desktop.pub);
  assert.equal(lead.json(["approve", council.slice(-8), "--json"]).status, "ratified");

  const files = team.filesOf(team.refsIn("ballots")[0]);
  assert.match(
    files["ballot.txt"],
    new RegExp(`^meshledger ballot v2\nchoice approve\nvoter lead\ncommit ${commit}\n`),
  );
  assert.match(sshVerify(lead, desktop, files["ballot.txt"], files["ballot.txt.sig"]), /^Good /);
  assert.match(team.text(["sync"]), /^lead approved in council \w+, which is ratified/);
  team.assertClean();
});

test("a decline's note sends a worker's change back, and the landing goes on by itself", async (t) => {
  const team = new TeamHome(t);
  const { lead } = team;
  const { child } = team.start(["do", "RUN echo $round > src/new", "--land", "--push"]);
  const first = await until(() => lead.pending("--as", "lead")[0]);
  child.kill("SIGKILL");
  lead.vote("decline", "--note", "Count from one, not from zéro");

  const second = await until(() => lead.pending("--as", "lead")[0]);
  assert.notEqual(second.change.commit, first.change.commit);
  assert.match(team.promptOf(first.proposer, 1), /Count from one, not from zéro/);
  lead.vote("approve");
  await until(() => team.onRemote("rev-list", "main").includes(second.change.commit));
  await until(() => !team.processes().some((each) => /lander|ballot-fetcher/.test(each)));
  team.assertClean();
});

test("no message, prompt, output or local path is published", async (t) => {
  const team = new TeamHome(t, "tests: [unit]\nagent_reviews: 1");
  team.setProject("", "unit: echo private$((1 + 1))output");
  team.git("push", "origin", "main");
  team.review("vote true private-findings");
  const request = ["do", "RUN echo 1 > src/new # private-prompt", "--message", "Add it"];
  const { ended } = team.start([...request, "--land", "--push"]);
  await until(() => team.lead.pending().length > 0);
  assert.match(team.lead.vote("approve"), /Tests: unit passed.*Review of .* approved/s);
  assert.match(await ended, /^0 /);
  team.branch("b", { "src/b": "b\n" });
  team.text(["propose", "b", "--subject", "private-subject", "--push"]);

  const refs = [...team.refsIn("proofs"), ...team.refsIn("checkpoints")];
  const input = team.onRemote("rev-list", "--objects", "--no-object-names", ...refs);
  const all = String(execFileSync("git", ["-C", team.remote, "cat-file", "--batch"], { input }));
  const events = [...all.matchAll(/"bytes": "(.*?)"/g)].map((each) => atob(each[1]));
  for (const kind of ["CouncilOpened", "BallotCast", "TestsRan", "LandingMoved"])
    assert.ok(all.includes(kind), kind);
  assert.doesNotMatch(all + events.join(), /private|meshledger-test-/);

  // A proof may hold the hash of any event, which must not confirm a guessed path.
  const withPaths = team
    .text(["export"])
    .split("\n")
    .filter((line) => line.includes(team.path));
  for (const kind of ["LandingQueued", "AttemptQueued", "RepositoryNoted"])
    assert.ok(
      withPaths.some((line) => line.includes(kind)),
      kind,
    );
  for (const line of withPaths) assert.match(line, /"salt":"\w{64}"/);
});

test("a gate in a clone asks for the tests, and goes by the latest council", (t) => {
  const team = new TeamHome(t, "tests: [unit]");
  const { lead, reviewer } = team;
  const { commit } = team.proposeBranch("a");
  team.git("push", "origin", "a");
  assert.match(lead.vote("approve"), /The tests have NOT passed/);
  assert.match(reviewer.gate(commit), /^1 .*'unit' has not been run/s);
  team.text(["test", "a"]);
  team.sync();
  assert.match(reviewer.gate(commit), /^0 APPROVED/);

  const terms = { proposer: "builder", fleet_id: "team", subject: "again", quorum: 1 };
  team.call("open_ratification", { ...terms, commit, base: "main", voters: ["lead"] });
  team.sync();
  lead.vote("decline");
  team.sync();
  assert.match(reviewer.gate(commit), /^1 .*the voters rejected/s);
});

test("two clones of the ledger's machine do not overwrite each other's proofs", (t) => {
  const team = new TeamHome(t);
  const first = team.proposeBranch("a");
  team.git("clone", team.remote, "../second");
  team.cwd = join(team.path, "second");
  team.git("switch", "--create", "b");
  team.git("commit", "--allow-empty", "--message=b");
  const second = team.json(["propose", "--push", "--json"]).message_id;
  const waiting = team.lead.pending("--as", "lead").map((each) => each.message_id);
  assert.deepEqual(waiting, [first.council, second]);
  assert.match(team.lead.failure(2, ["approve", "--as", "lead"]), /say which/);
});

test("a reviewer with a ledger of their own votes too, but not with a key that needs no prompt", (t) => {
  const team = new TeamHome(t);
  const { lead } = team;
  const { council } = team.proposeBranch("a");
  lead.call("send_message", message());
  assert.equal(lead.pending("--ssh-key", lead.key.file)[0].message_id, council);
  assert.match(lead.failure(1, ["approve", "--ssh-key", lead.key.file]), /passphrase/);
  openssh(lead, "ssh-keygen", ["-p", "-a", "1", "-P", "", "-N", passphrase, "-f", lead.key.file]);
  lead.vote("approve", ...unlock(lead));
  assert.equal(team.sync().ballots.length, 1);

  lead.git("switch", "--create", "private");
  lead.git("commit", "--allow-empty", "--message=private");
  assert.match(lead.failure(1, ["propose", "--push"]), /ledger_key is that of another ledger/);
  assert.match(lead.text(["sync"]), /^Witnessed/);
  const ledgers = team.onRemote("for-each-ref", "--format=%(refname:rstrip=-3)", "refs/meshledger");
  assert.deepEqual([...new Set(ledgers.split("\n"))], [team.refs]);
});

test("what keeps a clone from voting is named", (t) => {
  const team = new TeamHome(t);
  const { lead } = team;
  assert.match(lead.run(["sync"]).stderr, /has published nothing here yet/);
  assert.match(lead.failure(1, ["approve"]), /nothing waits for your vote/);
  assert.deepEqual(lead.pending("--as", "lead"), []);
  assert.match(lead.failure(1, ["pending", "--as", "laed"]), /laed is not among the approvers/);
  const { council } = team.proposeBranch("a");
  assert.match(lead.text(["sync"]), /^Witnessed a checkpoint.*1 open\sproposal/s);
  assert.match(lead.failure(1, ["approve", "0badc0de"]), /no open proposal 0badc0de/);
  assert.match(lead.failure(2, ["approve", council]), /name your SSH key with --ssh-key/);
  const stranger = sshKey(lead, "stranger", { secret: "" });
  const refusal = lead.failure(1, ["approve", council, "--ssh-key", stranger.file]);
  assert.match(refusal, /does not take the key/);

  team.write("remote.git/hooks/pre-receive", "#!/bin/sh\necho read only; exit 1\n", 0o755);
  const denied = lead.failure(2, ["approve", "--ssh-key", lead.key.file]);
  assert.match(denied, /no ballot was cast, because .*read only/s);
  team.write("remote.git/hooks/pre-receive", "#!/bin/sh\n", 0o755);

  assert.match(lead.failure(2, ["sync", "nowhere"]), /^meshledger: git fetch failed: [^\\\n]+\n$/);

  team.pin([lead], "", "");
  assert.match(team.run(["sync"]).stderr, /will not believe this ledger/);
  assert.match(lead.failure(2, ["pending"]), /the policy has no ledger_key/);
});

test("a mistake in the policy is named in every clone, also one that is offline", (t) => {
  const team = new TeamHome(t);
  const { lead, reviewer } = team;
  reviewer.call("send_message", message());
  const mistake = /the policy on main cannot be used: .*neded/;
  team.pin([lead, reviewer], "neded: 2");
  for (const command of ["pending", "approve", "sync"])
    assert.match(lead.failure(2, [command]), mistake);
  assert.match(lead.failure(0, ["status"]), mistake);
  assert.match(team.failure(0, ["sync"]), mistake);

  const asReviewer = ["--ssh-key", reviewer.key.file];
  reviewer.git("fetch");
  assert.match(reviewer.run(["pending", ...asReviewer]).stderr, mistake);
  lead.git("remote", "set-url", "origin", join(lead.path, "unreachable"));
  const offline = lead.failure(2, ["pending"]);
  assert.match(offline, mistake);
  assert.doesNotMatch(offline, /has no ledger_key/);

  // The reviewer's own ledger must not hide the mended policy, which pins the team's.
  team.pin([lead, reviewer]);
  const { council } = team.proposeBranch("a");
  assert.equal(reviewer.pending(...asReviewer)[0].message_id, council);
});

test("people whom only the policy lists are waited for, as enrolled ones are", async (t) => {
  const team = new TeamHome(t, "needed: 2");
  const webhook = await startWebhook(t);
  setNotices(team, `ntfy: ${webhook.origin}/topic\n`);
  const { council } = team.proposeBranch("a");
  const approve = `meshledger approve ${council.slice(-8)}`;
  const needs = () =>
    team.json(["status", "--json"]).needs_you.map(({ detail, command }) => [detail, command]);
  assert.deepEqual(needs(), [["It waits for lead, reviewer.", approve]]);
  assert.ok(team.text(["show", council]).includes(approve));
  assert.ok((await webhook.titled(/An approval is waiting/)).body.message.endsWith(approve));

  // A later key under the name does not unseat the one that the council pins.
  enrol(team, "lead");
  assert.equal(team.json(["pending", "--as", "lead", "--json"]).pending.length, 1);
  team.lead.vote("approve");
  team.sync();
  assert.deepEqual(needs(), [["It waits for reviewer.", approve]]);
});

test("a reviewer who pushes to a fork reads and votes where the target comes from", (t) => {
  const team = new TeamHome(t);
  const { lead } = team;
  lead.git("init", "--bare", "../fork.git");
  lead.git("remote", "add", "fork", "../fork.git");
  lead.git("config", "remote.pushDefault", "fork");
  const { council, commit } = team.proposeBranch("a");
  assert.match(lead.failure(1, ["gate", "--commit", commit]), /the vote has not ended/);
  lead.vote("approve");
  team.sync();
  assert.equal(team.statusOf(council), "ratified");
});

test("a change cannot give a person a new key to vote on it with", (t) => {
  const team = new TeamHome(t);
  const thief = new CloneHome(t, "lead").clone(team.remote);
  const policy = team.onMain(".meshledger/policy.yaml").replace(team.lead.key.line, thief.key.line);
  team.branch("keys", { ".meshledger/policy.yaml": policy });
  team.text(["propose", "keys", "--push"]);
  const [{ message_id }] = team.lead.pending("--ssh-key", team.lead.key.file);
  const refusal = thief.failure(1, ["approve", message_id, "--ssh-key", thief.key.file]);
  assert.match(refusal, /does not take the key/);
});
