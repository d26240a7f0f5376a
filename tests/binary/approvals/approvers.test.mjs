// Approvers, their keys and ballots, and the proofs of those.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { agentOf, awaitFile, done } from "../support/worker_home.mjs";
import { atTerminal, keyOf, unlock } from "../support/keys.mjs";
import { message } from "../support/home.mjs";
import { Team } from "../support/approval_home.mjs";

test("a council records its change in full, and a repeat of the request gets the same", (t) => {
  const team = new Team(t);
  team.commit("one");
  const commit = team.commit("two");
  const request = { base: "HEAD~2", require_authenticated: true, idempotency_key: "k" };
  const message_id = team.propose(request);
  const { change, tally } = team.call("tally_ratification", { message_id });
  const documented = `git diff-tree -r --root --no-commit-id --unified=3 --text --no-renames HEAD~2 HEAD |
    sed '/^index /d; s/^@@.*/@@/' | sha256sum`;
  assert.deepEqual(change, {
    commit,
    base: team.start,
    commits: 2,
    tree: team.git("rev-parse", "HEAD^{tree}"),
    patch_sha256: team.shell(documented).slice(0, 64),
  });
  assert.equal(tally.require_authenticated, true);

  team.git("reset", "--hard", "HEAD~3");
  assert.equal(team.propose(request), message_id);
  const refusal = (more) =>
    team.refusal("open_ratification", {
      proposer: "p",
      fleet_id: "f",
      subject: "s",
      quorum: 1,
      voters: ["lead"],
      ...more,
    }).error;
  assert.match(refusal({ base: "HEAD" }), /'base' needs a 'commit'/);
  assert.match(refusal({ commit: "HEAD", base: "HEAD" }), /is 0 commits ahead/);
  team.cwd = team.path;
  assert.match(refusal({ commit: "HEAD" }), /not a git repository/);
});

test("a person sees what waits, reads the patch as text, and signs", (t) => {
  const team = new Team(t);
  const commit = team.commit("code", "new\x1b[2J line\n");
  team.propose({ voters: ["lead"], deadline: 1 });
  const open = team.propose({ subject: "ship\x1b[2J\nOutcome: ratified", quorum: 2 });
  team.call("cast_vote", { message_id: open, agent_id: "lead", approve: true });
  const waiting = () =>
    team.json(["pending", "--json"]).pending.map((each) => [each.message_id, each.voter]);
  assert.deepEqual(waiting(), [
    [open, "lead"],
    [open, "reviewer"],
  ]);
  assert.match(team.failure(2, ["approve", open]), /say who with --as/);

  team.cwd = team.path;
  const shown = team.text(["pending"]) + team.vote(open.slice(-8), "lead");
  assert.match(
    shown,
    new RegExp(`\\+new\\\\u001b\\[2J line.*commit +${commit}.*The council is open`, "s"),
  );
  assert.doesNotMatch(shown, /\x1b|^Outcome/m);
  assert.deepEqual(waiting(), [[open, "reviewer"]]);
  assert.match(team.vote(open, "reviewer"), /The council is ratified/);
  assert.match(team.failure(1, ["decline", open, "--as", "lead"]), /already ratified/);
  assert.match(team.gate("--repo", "project"), /^0 .*by lead, reviewer/s);
  assert.equal(team.verify().errors, 0);
});

test("a long line is shown whole, and a long patch names the files that it leaves out", (t) => {
  const team = new Team(t);
  team.write("project/a", `${" ".repeat(5000)}tucked away\n`);
  team.write("project/b", "line\n".repeat(2000));
  team.commit("c");
  assert.match(
    team.vote(team.propose(), "lead"),
    /tucked away.*NOT SHOWN: \d+ more lines .*\n  a\/b b\/b\n  a\/c b\/c\n/s,
  );
});

test("a change that cannot be shown cannot be approved", (t) => {
  const team = new Team(t);
  const council = team.propose();
  team.git("init", "../empty");
  assert.match(
    team.failure(1, ["approve", council, "--as", "lead", "--repo", "../empty"]),
    /cannot be shown/,
  );
});

test("a passphrase guards a key, from a file or at a terminal", async (t) => {
  const team = new Team(t);
  const added = await atTerminal(t, team, "meshledger approver add keeper");
  assert.match(added, /^0 New passphrase.*Verifying.*name: "keeper"/s);
  assert.doesNotMatch(added, /sesame/);
  assert.equal(statSync(join(team.path, keyOf("keeper"))).mode & 0o777, 0o600);
  assert.match(team.read(keyOf("keeper")), /BEGIN ENCRYPTED PRIVATE KEY/);

  const council = team.propose({ voters: ["keeper", "lead"], quorum: 2 });
  const args = ["approve", council, "--as", "keeper"];
  assert.match(team.failure(1, args), /has a passphrase/);
  const withFile = (content) => [...args, "--passphrase-file", team.write("phrase", content)];
  assert.match(team.failure(1, withFile("wrong")), /does not open/);
  assert.match(
    await atTerminal(t, team, `meshledger ${args.join(" ")}`, { consent: "" }),
    /^1 .*no ballot was cast/s,
  );
  assert.deepEqual(team.call("tally_ratification", { message_id: council }).tally.approvals, []);

  team.text(withFile("\ufeffopen sesame\r\n"));
  const declined = await atTerminal(t, team, `meshledger decline ${council} --as keeper`);
  assert.match(declined, /^0 .*The council is rejected/s);
});

test("no tool and no worker can enrol, release or vote as a person", async (t) => {
  const team = new Team(t);
  assert.doesNotMatch(team.text(["tools"]), /^#+ .*(approver|enrol)/im);
  const council = team.propose();
  const attempts = ["approver add mine", "approver remove lead", `approve ${council} --as lead`];
  const worker = await team.work(attempts.map((each) => `"$ML" ${each} 2>&1; `).join("") + done);
  assert.equal(worker.output.match(/only the operator may/g).length, 3);
  for (const name of ["../up", "*", "operator", " lead", "a\x1b", "a\u202e", "a\u200f"])
    team.failure(2, ["approver", "add", name]);
  assert.match(team.failure(1, ["approver", "add", "lead"]), /enrolled already/);
  assert.equal(team.text(["approver", "list"]), `approvers:\n${team.entries}`);
});

test("a proof says who approved which text, and holds nothing else of the ledger", async (t) => {
  const team = new Team(t);
  const vote = `"$ML" call cast_vote "$(cat "$HOME/vote")" > /dev/null; `;
  const fleet = team.spawn(agentOf(awaitFile("go") + vote + done));
  const [worker] = fleet.agent_ids;
  const council = team.propose({
    subject: "ship the cache",
    voters: [worker, "lead", "ghost"],
    quorum: 3,
  });
  const other = team.call("send_message", message({ payload: "unrelated" })).message_id;
  team.call("ack_message", { message_id: other, agent_id: "b" });
  team.write("vote", JSON.stringify({ message_id: council, approve: true }));
  team.write("go");
  await team.collect(fleet);
  team.text(["approve", council, "--as", "lead", "--note", "read it twice", ...unlock(team)]);
  assert.match(team.run(["prove", council, "-o", "early"]).stderr, /will pass no gate/);
  team.call("cast_vote", { message_id: council, agent_id: "ghost", approve: true });

  team.write("project/key", team.text(["key"]));
  const check = (file, ...args) =>
    team.text(["check-proof", file, "--key", "key", "--ledger", "none", ...args]);
  team.text(["prove", council.slice(-8), "-o", "proof"]);
  assert.match(
    check("proof"),
    /\| ship the cache.*approved .* as a worker.*lead +approved .* as a person.*ghost +approved .*NOT SIGNED.*read it twice.*Outcome: ratified.*Rests only on the word/s,
  );
  assert.deepEqual(
    JSON.parse(check("proof", "--json")).events.map((each) => each.kind),
    [
      "MessageSent",
      "CouncilOpened",
      "BallotCast",
      "MessageSeen",
      "BallotCast",
      "BallotCast",
      "CouncilResolved",
    ],
  );
  assert.match(check("early"), /Outcome: NONE/);
  team.text(["prove", other, "-o", "message"]);
  assert.match(check("message"), /\| unrelated.*b +acknowledged it .*asserted/s);

  team.text(["prove", council, "--no-text", "-o", "bare"]);
  team.text(["redact", council, "--reason", "private"]);
  team.text(["prove", council, "-o", "redacted"]);
  for (const file of ["bare", "redacted"]) {
    assert.ok(!team.read(`project/${file}`).includes("ship the cache"));
    assert.match(check(file), /Subject: not included.*lead +approved.*Outcome: ratified/s);
  }

  const proof = team.read("project/proof");
  team.write("project/saved", `\ufeff${proof.replaceAll("\n", "\r\n")}\r\n`);
  assert.equal(check("saved"), check("proof"));
  team.write("project/edited", proof.replace("ship the cache", "drop the cache"));
  assert.match(
    team.failure(1, ["check-proof", "edited", "--key", "key"]),
    /does NOT hold: event \d+ .*its text/,
  );
  team.write("project/cut", proof.slice(0, -100));
  assert.match(
    team.failure(2, ["check-proof", "cut", "--key", "key"]),
    /cut is no proof: .*cut off/,
  );
  assert.match(team.failure(1, ["prove", "nothing"]), /no council or message/);
});
