// What keeps a program from signing as a person: passphrases, machines, and seats that keep a key.

import assert from "node:assert/strict";
import { createPrivateKey, createPublicKey } from "node:crypto";
import {
  linkSync,
  lstatSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { achieved, GoalHome, task } from "../support/goal_home.mjs";
import { Home, program, until } from "../support/home.mjs";
import { atTerminal, enrol, freshKey, keyOf, passphrase, unlock } from "../support/keys.mjs";
import { awaitFile } from "../support/worker_home.mjs";

const publicKeyOf = (key, passphrase) =>
  createPublicKey(createPrivateKey({ key, passphrase })).export({ format: "jwk" }).x;

/** Leaves the key as it would be had it never had a passphrase. */
function unprotect(home, name) {
  const key = createPrivateKey({ key: home.read(keyOf(name)), passphrase });
  return home.write(keyOf(name), key.export({ type: "pkcs8", format: "pem" }));
}

function replaceKey(home, name) {
  home.text(["approver", "remove", name]);
  rmSync(join(home.path, keyOf(name)));
  enrol(home, name);
}

const keysCheck = (home) =>
  home
    .json(["doctor", "--json", "--no-spawn"])
    .checks.find(({ check }) => check === "approver-keys");

test("a person is not enrolled without a passphrase", async (t) => {
  const home = new Home(t, { PATH: `${dirname(program)}:${process.env.PATH}` });
  const add = ["approver", "add", "lead"];
  assert.match(home.failure(1, add), /needs a passphrase.*--machine/);
  const withFile = (content) => [...add, "--passphrase-file", home.write("phrase", content)];
  for (const content of ["", "\nsecond line"]) home.failure(2, withFile(content));
  assert.match(home.failure(1, withFile(" \t\n")), /passphrase is empty/);
  assert.match(
    await atTerminal(t, home, "meshledger approver add lead", { secret: "" }),
    /^1 .*passphrase is empty/s,
  );
  assert.ok(!home.has(keyOf("lead")));

  for (const key of [freshKey(), freshKey(""), `ENCRYPTED PRIVATE KEY\n${freshKey()}`]) {
    home.write(keyOf("lead"), key);
    assert.match(home.failure(1, [...add, ...unlock(home)]), /approver protect lead/);
  }
  assert.equal(home.text(["approver", "list"]), "approvers:\n");
});

test("an unprotected key signs nothing until it is protected, and then is the same key", (t) => {
  const home = new ApprovalHome(t);
  unprotect(home, "lead");
  const council = home.propose();
  const approve = ["approve", council, "--as", "lead"];
  for (const args of [approve, [...approve, ...unlock(home)], ["decline", council, "--as", "lead"]])
    assert.match(home.failure(1, args), /run `meshledger approver protect lead`/);
  assert.equal(keysCheck(home).status, "warn");
  assert.match(keysCheck(home).detail, /: lead$/);

  const protect = ["approver", "protect", "lead"];
  const before = home.read(keyOf("lead"));
  assert.match(home.failure(1, protect), /needs a passphrase/);
  assert.match(home.failure(1, [...protect, ...unlock(home)], home.as("bob")), /only the operator/);
  assert.equal(home.read(keyOf("lead")), before);

  home.text([...protect, ...unlock(home)]);
  assert.match(home.failure(1, [...protect, ...unlock(home)]), /has a passphrase already/);
  assert.match(home.failure(1, ["approver", "protect", "nobody"]), /has no key/);
  assert.equal(keysCheck(home).status, "ok");
  assert.match(home.failure(1, approve), /has a passphrase/);
  home.vote(council, "lead");
  assert.match(home.gate("--base", "HEAD~"), /^0 APPROVED.*by lead/s);
});

test("protecting a key leaves it unprotected under none of its names", (t) => {
  const home = new Home(t);
  const key = freshKey();
  const file = home.write(keyOf("lead"), key, 0o444);
  const [target, link] = [join(home.path, "target"), join(home.path, "link")];
  renameSync(file, target);
  symlinkSync(target, file);
  linkSync(target, link);
  home.text(["approver", "protect", "lead", ...unlock(home)]);

  assert.ok(lstatSync(file).isSymbolicLink());
  assert.equal(statSync(target).mode & 0o777, 0o600);
  assert.equal(home.read("link"), home.read("target"));
  assert.throws(() => publicKeyOf(home.read("target"), ""));
  assert.equal(publicKeyOf(home.read("target"), passphrase), publicKeyOf(key));
  assert.deepEqual(readdirSync(home.path).sort(), [".config", "link", "passphrase", "target"]);
});

test("a machine can be required, never counts as a person, and is shown as what it is", (t) => {
  const home = new ApprovalHome(t);
  const entry = home.text(["approver", "add", "--machine", "ci"]);
  home.write("policy.yaml", `${home.text(["approver", "list"])}required: [ci]\n`);
  assert.equal(
    home.read("policy.yaml"),
    `approvers:\n${home.entries}machines:\n${entry}required: [ci]\n`,
  );
  const gate = () => home.gate("--base", "HEAD~");

  home.text(["approve", home.propose({ voters: ["ci"] })]);
  assert.match(gate(), /^1 .*needs 1 approval, but the council has 0; ci is a machine/s);
  home.approveHead();
  assert.match(gate(), /^1 .*lacks the approval of ci/s);

  const message_id = home.propose({ voters: ["ci", "lead"], quorum: 2 });
  assert.match(home.text(["pending"]), /ci \(machine\)/);
  assert.match(home.text(["approve", message_id, "--as", "ci"]), /ci \(machine\) approved it/);
  assert.match(home.vote(message_id, "lead"), /ci +approved .* as a machine/);
  assert.match(gate(), /^0 .*by ci \(machine\), lead/s);
  assert.deepEqual(home.call("tally_ratification", { message_id }).tally.machines, ["ci"]);
  for (const view of [
    ["inspect", "timeline"],
    ["inspect", "--councils"],
    ["inspect", "--receipts"],
    ...["text", "csv", "json"].map((format) => [
      "audit",
      "--policy",
      home.policy,
      "--format",
      format,
    ]),
  ])
    assert.match(home.run(view).stdout, /ci \(machine\)/, view.join(" "));

  home.text(["prove", message_id, "-o", "../proof"]);
  const { votes } = home.json([
    "check-proof",
    "../proof",
    "--json",
    "--key",
    home.text(["key"]).trim(),
  ]);
  assert.deepEqual(
    votes.map(({ agent_id, is_machine }) => [agent_id, is_machine]),
    [
      ["ci", true],
      ["lead", false],
    ],
  );
  assert.equal(home.verify().errors, 0);
});

test("no key passes for a person's by way of --machine", (t) => {
  const home = new ApprovalHome(t);
  home.entries += home.text(["approver", "add", "--machine", "ci"]);
  home.setPolicy("");
  home.text(["approve", home.propose({ voters: ["ci"] })]);
  assert.match(home.gate("--base", "HEAD~"), /^1 .*ci is a machine, whose key belongs under/s);

  const council = home.propose();
  const add = ["approver", "add", "--machine", "lead"];
  home.text(["approver", "remove", "lead"]);
  unprotect(home, "lead");
  const copy = home.write(keyOf("lead", "machines"), home.read(keyOf("lead")));
  assert.match(home.failure(1, add), /that key was a person's/);
  rmSync(copy);
  home.text(add);
  assert.match(home.failure(1, ["approve", council, "--as", "lead"]), /only the earlier key/);
});

test("a name that is enrolled again has no vote in the councils that named it", (t) => {
  const home = new ApprovalHome(t);
  const message_id = home.propose({ require_authenticated: true });
  replaceKey(home, "lead");
  assert.match(home.text(["pending", "--as", "lead"]), /Nothing is waiting/);
  for (const how of ["approve", "decline"])
    assert.match(
      home.failure(1, [how, message_id, "--as", "lead", ...unlock(home)]),
      /only the earlier key/,
    );
  assert.equal(home.call("tally_ratification", { message_id }).status, "open");
  assert.match(home.vote(home.propose(), "lead"), /The council is ratified/);
  assert.equal(home.verify().errors, 0);
});

test("a task's approval takes only the signed ballot of the person whom the task named", async (t) => {
  const home = new GoalHome(t);
  enrol(home, "lead");
  const key = home.read(keyOf("lead"));
  const ship = task("ship", achieved, { depends_on: ["build"], approval: { voters: ["lead"] } });
  const { run_id } = home.mesh([task("build", awaitFile("go") + achieved), ship], {
    background: true,
  });
  replaceKey(home, "lead");
  home.write("go");
  const message_id = await until(() => home.status(run_id, 0).tasks[1].council_id);
  const approve = ["approve", message_id, "--as", "lead", ...unlock(home)];
  const assertVote = (approve) =>
    home.refusal("cast_vote", { message_id, agent_id: "lead", approve }).error;

  assert.match(home.failure(1, approve), /only the earlier key/);
  assert.match(assertVote(true), /takes only the signed ballot of lead/);
  home.text(["approver", "remove", "lead"]);
  for (const choice of [true, false]) assert.match(assertVote(choice), /only the signed ballot/);
  assert.deepEqual(home.starts(), ["build"]);

  home.write(keyOf("lead"), key);
  enrol(home, "lead");
  home.text(approve);
  assert.equal(home.status(run_id).status, "completed");
  assert.equal(home.verify().errors, 0);
});
