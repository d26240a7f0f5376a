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

import { awaitFile } from "../support/worker_home.mjs";
import { achieved, Graphs, task } from "../support/goal_home.mjs";
import { atTerminal, enrol, freshKey, keyOf, passphrase, unlock } from "../support/keys.mjs";
import { Home, program, until } from "../support/home.mjs";
import { Team } from "../support/approval_home.mjs";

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
  const team = new Team(t);
  unprotect(team, "lead");
  const council = team.propose();
  const approve = ["approve", council, "--as", "lead"];
  for (const args of [approve, [...approve, ...unlock(team)], ["decline", council, "--as", "lead"]])
    assert.match(team.failure(1, args), /run `meshledger approver protect lead`/);
  assert.equal(keysCheck(team).status, "warn");
  assert.match(keysCheck(team).detail, /: lead$/);

  const protect = ["approver", "protect", "lead"];
  const before = team.read(keyOf("lead"));
  assert.match(team.failure(1, protect), /needs a passphrase/);
  assert.match(team.failure(1, [...protect, ...unlock(team)], team.as("bob")), /only the operator/);
  assert.equal(team.read(keyOf("lead")), before);

  team.text([...protect, ...unlock(team)]);
  assert.match(team.failure(1, [...protect, ...unlock(team)]), /has a passphrase already/);
  assert.match(team.failure(1, ["approver", "protect", "nobody"]), /has no key/);
  assert.equal(keysCheck(team).status, "ok");
  assert.match(team.failure(1, approve), /has a passphrase/);
  team.vote(council, "lead");
  assert.match(team.gate("--base", "HEAD~"), /^0 APPROVED.*by lead/s);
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
  const team = new Team(t);
  const entry = team.text(["approver", "add", "--machine", "ci"]);
  team.write("policy.yaml", `${team.text(["approver", "list"])}required: [ci]\n`);
  assert.equal(
    team.read("policy.yaml"),
    `approvers:\n${team.entries}machines:\n${entry}required: [ci]\n`,
  );
  const gate = () => team.gate("--base", "HEAD~");

  team.text(["approve", team.propose({ voters: ["ci"] })]);
  assert.match(gate(), /^1 .*needs 1 approval, and it has 0; ci is a machine/s);
  team.approveHead();
  assert.match(gate(), /^1 .*lacks the approval of ci/s);

  const message_id = team.propose({ voters: ["ci", "lead"], quorum: 2 });
  assert.match(team.text(["pending"]), /ci \(machine\)/);
  assert.match(team.text(["approve", message_id, "--as", "ci"]), /ci \(machine\) approved it/);
  assert.match(team.vote(message_id, "lead"), /ci +approved .* as a machine/);
  assert.match(gate(), /^0 .*by ci \(machine\), lead/s);
  assert.deepEqual(team.call("tally_ratification", { message_id }).tally.machines, ["ci"]);
  for (const view of [
    ["inspect", "timeline"],
    ["inspect", "--councils"],
    ["inspect", "--receipts"],
    ...["text", "csv", "json"].map((format) => [
      "audit",
      "--policy",
      team.policy,
      "--format",
      format,
    ]),
  ])
    assert.match(team.run(view).stdout, /ci \(machine\)/, view.join(" "));

  team.text(["prove", message_id, "-o", "../proof"]);
  const { votes } = team.json([
    "check-proof",
    "../proof",
    "--json",
    "--key",
    team.text(["key"]).trim(),
  ]);
  assert.deepEqual(
    votes.map(({ agent_id, is_machine }) => [agent_id, is_machine]),
    [
      ["ci", true],
      ["lead", false],
    ],
  );
  assert.equal(team.verify().errors, 0);
});

test("no key passes for a person's by way of --machine", (t) => {
  const team = new Team(t);
  team.entries += team.text(["approver", "add", "--machine", "ci"]);
  team.setPolicy("");
  team.text(["approve", team.propose({ voters: ["ci"] })]);
  assert.match(team.gate("--base", "HEAD~"), /^1 .*ci is a machine, whose key belongs under/s);

  const council = team.propose();
  const add = ["approver", "add", "--machine", "lead"];
  team.text(["approver", "remove", "lead"]);
  unprotect(team, "lead");
  const copy = team.write(keyOf("lead", "machines"), team.read(keyOf("lead")));
  assert.match(team.failure(1, add), /that key was a person's/);
  rmSync(copy);
  team.text(add);
  assert.match(team.failure(1, ["approve", council, "--as", "lead"]), /only the earlier key/);
});

test("a name that is enrolled again has no vote in the councils that named it", (t) => {
  const team = new Team(t);
  const message_id = team.propose({ require_authenticated: true });
  replaceKey(team, "lead");
  assert.match(team.text(["pending", "--as", "lead"]), /Nothing is waiting/);
  for (const how of ["approve", "decline"])
    assert.match(
      team.failure(1, [how, message_id, "--as", "lead", ...unlock(team)]),
      /only the earlier key/,
    );
  assert.equal(team.call("tally_ratification", { message_id }).status, "open");
  assert.match(team.vote(team.propose(), "lead"), /The council is ratified/);
  assert.equal(team.verify().errors, 0);
});

test("a task's approval takes only the signed ballot of the person whom the task named", async (t) => {
  const farm = new Graphs(t);
  enrol(farm, "lead");
  const key = farm.read(keyOf("lead"));
  const ship = task("ship", achieved, { depends_on: ["build"], approval: { voters: ["lead"] } });
  const { run_id } = farm.mesh([task("build", awaitFile("go") + achieved), ship], {
    background: true,
  });
  replaceKey(farm, "lead");
  farm.write("go");
  const message_id = await until(() => farm.status(run_id, 0).tasks[1].council_id);
  const approve = ["approve", message_id, "--as", "lead", ...unlock(farm)];
  const assertVote = (approve) =>
    farm.refusal("cast_vote", { message_id, agent_id: "lead", approve }).error;

  assert.match(farm.failure(1, approve), /only the earlier key/);
  assert.match(assertVote(true), /takes only the signed ballot of lead/);
  farm.text(["approver", "remove", "lead"]);
  for (const choice of [true, false]) assert.match(assertVote(choice), /only the signed ballot/);
  assert.deepEqual(farm.starts(), ["build"]);

  farm.write(keyOf("lead"), key);
  enrol(farm, "lead");
  farm.text(approve);
  assert.equal(farm.status(run_id).status, "completed");
  assert.equal(farm.verify().errors, 0);
});
