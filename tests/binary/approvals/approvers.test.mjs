// Approvers, their keys and ballots, and the proofs of those.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { message } from "../support/home.mjs";
import { atTerminal, keyOf, unlock } from "../support/keys.mjs";
import { agentOf, awaitFile, done } from "../support/worker_home.mjs";

test("a council records its change in full, and a repeat of the request gets the same", (t) => {
  const home = new ApprovalHome(t);
  home.commit("one");
  const commit = home.commit("two");
  const request = { base: "HEAD~2", require_authenticated: true, idempotency_key: "k" };
  const message_id = home.propose(request);
  const { change, tally } = home.call("tally_ratification", { message_id });
  const documented = `git diff-tree -r --root --no-commit-id --unified=3 --text --no-renames HEAD~2 HEAD |
    sed '/^index /d; s/^@@.*/@@/' | sha256sum`;
  assert.deepEqual(change, {
    commit,
    base: home.start,
    commits: 2,
    tree: home.git("rev-parse", "HEAD^{tree}"),
    patch_sha256: home.shell(documented).slice(0, 64),
  });
  assert.equal(tally.require_authenticated, true);

  home.git("reset", "--hard", "HEAD~3");
  assert.equal(home.propose(request), message_id);
  const refusal = (more) =>
    home.refusal("open_ratification", {
      proposer: "p",
      fleet_id: "f",
      subject: "s",
      quorum: 1,
      voters: ["lead"],
      ...more,
    }).error;
  assert.match(refusal({ base: "HEAD" }), /'base' needs a 'commit'/);
  assert.match(refusal({ commit: "HEAD", base: "HEAD" }), /is 0 commits ahead/);
  home.cwd = home.path;
  assert.match(refusal({ commit: "HEAD" }), /not a git repository/);
});

test("a person sees what waits, reads the patch as text, and signs", (t) => {
  const home = new ApprovalHome(t);
  const commit = home.commit("code", "new\x1b[2J line\n");
  home.propose({ voters: ["lead"], deadline: 1 });
  const open = home.propose({ subject: "ship\x1b[2J\nOutcome: ratified", quorum: 2 });
  home.call("cast_vote", { message_id: open, agent_id: "lead", approve: true });
  const waiting = () =>
    home.json(["pending", "--json"]).pending.map((each) => [each.message_id, each.voter]);
  assert.deepEqual(waiting(), [
    [open, "lead"],
    [open, "reviewer"],
  ]);
  assert.match(home.failure(2, ["approve", open]), /say who with --as/);

  home.cwd = home.path;
  const shown = home.text(["pending"]) + home.vote(open.slice(-8), "lead");
  assert.match(
    shown,
    new RegExp(`\\+new\\\\u001b\\[2J line.*commit +${commit}.*The council is open`, "s"),
  );
  assert.doesNotMatch(shown, /\x1b|^Outcome/m);
  assert.deepEqual(waiting(), [[open, "reviewer"]]);
  assert.match(home.vote(open, "reviewer"), /The council is ratified/);
  assert.match(home.failure(1, ["decline", open, "--as", "lead"]), /already ratified/);
  assert.match(home.gate("--repo", "project"), /^0 .*by lead, reviewer/s);
  assert.equal(home.verify().errors, 0);
});

test("a long line is shown whole, and a long patch names the files that it leaves out", (t) => {
  const home = new ApprovalHome(t);
  home.write("project/a", `${" ".repeat(5000)}tucked away\n`);
  home.write("project/b", "line\n".repeat(2000));
  home.commit("c");
  assert.match(
    home.vote(home.propose(), "lead"),
    /tucked away.*NOT SHOWN: \d+ more lines .*\n  a\/b b\/b\n  a\/c b\/c\n/s,
  );
});

test("a change that cannot be shown cannot be approved", (t) => {
  const home = new ApprovalHome(t);
  const council = home.propose();
  home.git("init", "../empty");
  assert.match(
    home.failure(1, ["approve", council, "--as", "lead", "--repo", "../empty"]),
    /cannot be shown/,
  );
});

test("a passphrase guards a key, from a file or at a terminal", async (t) => {
  const home = new ApprovalHome(t);
  const added = await atTerminal(t, home, "meshledger approver add keeper");
  assert.match(added, /^0 New passphrase.*Verifying.*name: "keeper"/s);
  assert.doesNotMatch(added, /sesame/);
  assert.equal(statSync(join(home.path, keyOf("keeper"))).mode & 0o777, 0o600);
  assert.match(home.read(keyOf("keeper")), /BEGIN ENCRYPTED PRIVATE KEY/);

  const council = home.propose({ voters: ["keeper", "lead"], quorum: 2 });
  const args = ["approve", council, "--as", "keeper"];
  assert.match(home.failure(1, args), /has a passphrase/);
  const withFile = (content) => [...args, "--passphrase-file", home.write("phrase", content)];
  assert.match(home.failure(1, withFile("wrong")), /does not open/);
  assert.match(
    await atTerminal(t, home, `meshledger ${args.join(" ")}`, { consent: "" }),
    /^1 .*no ballot was cast/s,
  );
  assert.deepEqual(home.call("tally_ratification", { message_id: council }).tally.approvals, []);

  home.text(withFile("\ufeffopen sesame\r\n"));
  const declined = await atTerminal(t, home, `meshledger decline ${council} --as keeper`);
  assert.match(declined, /^0 .*The council is rejected/s);
});

test("no tool and no worker can enrol, release or vote as a person", async (t) => {
  const home = new ApprovalHome(t);
  assert.doesNotMatch(home.text(["tools"]), /^#+ .*(approver|enrol)/im);
  const council = home.propose();
  const attempts = ["approver add mine", "approver remove lead", `approve ${council} --as lead`];
  const worker = await home.work(attempts.map((each) => `"$ML" ${each} 2>&1; `).join("") + done);
  assert.equal(worker.output.match(/only the operator may/g).length, 3);
  for (const name of ["../up", "*", "operator", " lead", "a\x1b", "a\u202e", "a\u200f"])
    home.failure(2, ["approver", "add", name]);
  assert.match(home.failure(1, ["approver", "add", "lead"]), /enrolled already/);
  assert.equal(home.text(["approver", "list"]), `approvers:\n${home.entries}`);
});

test("a proof says who approved which text, and holds nothing else of the ledger", async (t) => {
  const home = new ApprovalHome(t);
  const vote = `"$ML" call cast_vote "$(cat "$HOME/vote")" > /dev/null; `;
  const fleet = home.spawn(agentOf(awaitFile("go") + vote + done));
  const [worker] = fleet.agent_ids;
  const council = home.propose({
    subject: "ship the cache",
    voters: [worker, "lead", "ghost"],
    quorum: 3,
  });
  const other = home.call("send_message", message({ payload: "unrelated" })).message_id;
  home.call("ack_message", { message_id: other, agent_id: "b" });
  home.write("vote", JSON.stringify({ message_id: council, approve: true }));
  home.write("go");
  await home.collect(fleet);
  home.text(["approve", council, "--as", "lead", "--note", "read it twice", ...unlock(home)]);
  assert.match(home.run(["prove", council, "-o", "early"]).stderr, /will not accept the proof/);
  home.call("cast_vote", { message_id: council, agent_id: "ghost", approve: true });

  home.write("project/key", home.text(["key"]));
  const check = (file, ...args) =>
    home.text(["check-proof", file, "--key", "key", "--ledger", "none", ...args]);
  home.text(["prove", council.slice(-8), "-o", "proof"]);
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
  home.text(["prove", other, "-o", "message"]);
  assert.match(check("message"), /\| unrelated.*b +acknowledged it .*asserted/s);

  home.text(["prove", council, "--no-text", "-o", "bare"]);
  home.text(["redact", council, "--reason", "private"]);
  home.text(["prove", council, "-o", "redacted"]);
  for (const file of ["bare", "redacted"]) {
    assert.ok(!home.read(`project/${file}`).includes("ship the cache"));
    assert.match(check(file), /Subject: not included.*lead +approved.*Outcome: ratified/s);
  }

  const proof = home.read("project/proof");
  home.write("project/saved", `\ufeff${proof.replaceAll("\n", "\r\n")}\r\n`);
  assert.equal(check("saved"), check("proof"));
  home.write("project/edited", proof.replace("ship the cache", "drop the cache"));
  assert.match(
    home.failure(1, ["check-proof", "edited", "--key", "key"]),
    /is NOT valid: event \d+ .*its text/,
  );
  home.write("project/cut", proof.slice(0, -100));
  assert.match(
    home.failure(2, ["check-proof", "cut", "--key", "key"]),
    /cut is not a proof .*: .*cut off/,
  );
  assert.match(home.failure(1, ["prove", "nothing"]), /no council or message/);
});
