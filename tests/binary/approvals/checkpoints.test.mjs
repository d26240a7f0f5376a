import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { Home, message, program, shellBlocksOf, spawnAsync, until } from "../support/home.mjs";
import { enrol, unlock } from "../support/keys.mjs";

/** A ledger of three messages with its checkpoint and key, and a copy from before the third. */
function witnessed(t) {
  const home = new Home(t);
  home.call("send_messages", { messages: [message(), message()] });
  home.text(["backup", "earlier"]);
  home.call("send_message", message());
  home.text(["checkpoint", "-o", "checkpoint"]);
  home.write("key", home.text(["key"]));
  return home;
}

function verifyAgainst(home, ...args) {
  const witness = ["--checkpoint", "checkpoint", "--key", "key"];
  const { status, stdout } = home.run(["verify", "--json", ...witness, ...args]);
  const { completeness, findings } = JSON.parse(stdout);
  const caught = findings.filter((each) => each.class === "caught").map((each) => each.check);
  return [status, completeness, ...caught];
}

test("Go's sumdb packages accept our keys, checkpoints and both kinds of proof", (t) => {
  const home = witnessed(t);
  const source = fileURLToPath(new URL("sumdb.go", import.meta.url));
  execFileSync("go", ["build", "-o", join(home.path, "sumdb"), source], {
    env: {
      ...process.env,
      GO111MODULE: "off",
      GOPATH: "/usr/share/gocode",
      GOCACHE: join(home.path, "cache"),
    },
  });
  const run = (...files) =>
    spawnSync("./sumdb", [home.read("key").trim(), ...files], { cwd: home.path, encoding: "utf8" });
  const sumdb = () => run("checkpoint", "events");
  home.call("send_messages", { messages: Array(9).fill(message()) });
  home.text(["export", "-o", "events"]);
  const origin = `meshledger/${home.verify().log.ledger_id}`;
  assert.equal(sumdb().stdout, `${origin} 4\n`);

  home.text(["checkpoint", "-o", "checkpoint"]);
  assert.equal(sumdb().stdout, `${origin} 13\n`);
  home.write("checkpoint", home.read("checkpoint").replace("\n13\n", "\n12\n"));
  assert.match(sumdb().stderr, /invalid signature/);

  for (const { id } of home.sql("SELECT id FROM messages")) {
    home.call("ack_message", { message_id: id, agent_id: "b" });
    home.text(["prove", id, "-o", "proof"]);
    assert.match(run("proof").stdout, /^2 of \d+\n$/);
  }
  home.write("proof", home.read("proof").replace('"index": 12', '"index": 11'));
  assert.match(run("proof").stderr, /invalid transparency proof/);

  home.shell("git init -q");
  home.env.PATH = process.env.PATH;
  enrol(home, "lead");
  const terms = { proposer: "a", fleet_id: "f", subject: "s", voters: ["lead"], quorum: 1 };
  home.text(["approve", home.call("open_ratification", terms).message_id, ...unlock(home)]);
  home.shell(`git archive refs/meshledger/${home.verify().log.ledger_id}/checkpoints | tar -x`);
  assert.equal(run("checkpoint", "--extends", "consistency").stdout, "14 earlier trees\n");
  home.write("consistency", home.read("consistency").replace(/^13 /m, "12 "));
  assert.match(run("checkpoint", "--extends", "consistency").stderr, /invalid transparency proof/);
});

test("a checkpoint proves the log complete up to it, and without one the verdict says so", (t) => {
  const home = witnessed(t);
  home.call("send_message", message());
  assert.deepEqual(verifyAgainst(home), [0, "proven_to_checkpoint"]);
  assert.match(
    home.text(["verify", "--checkpoint", "checkpoint", "--key", home.read("key").trim()]),
    /Verdict: clean, and complete up to the checkpoint of 4 events/,
  );
  assert.equal(home.verify().checkpoint_events, 4);
  home.env.MESHLEDGER_KEY_DIR = "no-keys";
  assert.match(home.text(["verify"]), /Verdict: clean; .*completeness is unproven/);
  assert.equal(home.verify().completeness, "unproven");
  assert.ok(!home.has("no-keys"));
});

test("a log that was shortened, rewritten or replaced is caught, and is not signed", (t) => {
  const home = witnessed(t);
  const signed = home.read("checkpoint");
  const isRefused = () => {
    const { status, stderr } = home.run(["checkpoint", "--ledger", "earlier", "-o", "checkpoint"]);
    return (
      status === 1 && stderr.includes("nothing was signed") && home.read("checkpoint") === signed
    );
  };
  assert.deepEqual(verifyAgainst(home, "earlier"), [1, "unproven", "checkpoint.log_shortened"]);
  assert.ok(isRefused());

  const send = (ledger) =>
    home.text(["call", "send_message", JSON.stringify(message()), "--ledger", ledger]);
  send("earlier");
  assert.deepEqual(verifyAgainst(home, "earlier"), [1, "unproven", "checkpoint.root_mismatch"]);
  assert.ok(isRefused());

  send("other");
  assert.deepEqual(verifyAgainst(home, "other"), [1, "unproven", "checkpoint.foreign_ledger"]);
  home.write("key", home.text(["key", "--ledger", "other"]));
  assert.deepEqual(verifyAgainst(home), [1, "unproven", "checkpoint.bad_signature"]);
});

test("a copy that was written to is not signed, until it is said to be the original", (t) => {
  const home = witnessed(t);
  const { message_id } = home.call("send_message", message());
  home.text(["backup", "copy"]);
  const copy = ["--ledger", "copy"];
  const signed = home.text(["checkpoint", ...copy]);
  assert.equal(home.text(["checkpoint"]), signed);

  home.text(["call", "send_message", JSON.stringify(message()), ...copy]);
  for (const command of [["checkpoint"], ["prove", message_id]])
    assert.match(home.failure(1, [...command, ...copy]), /this is a copy of the ledger in/);
  home.text(["checkpoint", ...copy], { env: { ...home.env, MESHLEDGER_KEY_DIR: "copy-keys" } });
  assert.equal(home.text(["checkpoint"]), signed);
  assert.deepEqual(
    home.verify().findings.filter((each) => each.check.startsWith("checkpoint")),
    [],
  );

  home.text(["checkpoint", "--after-restore", ...copy]);
  home.text(["checkpoint", ...copy]);
  assert.match(home.failure(1, ["checkpoint"]), /now has 5, .*a copy of it was signed/);
  home.call("send_message", message());
  assert.match(home.failure(1, ["checkpoint"]), /this is a copy of the ledger in \S+copy/);
});

test("the signing key lies outside the ledger, for its owner alone, with the last checkpoint", (t) => {
  const home = witnessed(t);
  const keys = ".config/meshledger/keys";
  const [journal, name, ...others] = readdirSync(join(home.path, keys)).sort();
  assert.deepEqual(others, []);
  assert.equal(statSync(join(home.path, keys, journal)).mode & 0o777, 0o700);
  assert.equal(statSync(join(home.path, keys, name)).mode & 0o777, 0o600);
  assert.ok(home.read(join(keys, name)).endsWith(home.read("checkpoint")));
  home.write(join(keys, name), home.read(join(keys, name)).slice(0, 100));
  assert.match(home.failure(2, ["key"]), /\.key is damaged/);
});

/** Runs a command under strace, which does `fault` to the call that swaps the key's file. */
function withSwap(home, fault, command) {
  const options = ["-qq", "--output=trace", "--trace=renameat2", `--inject=renameat2:${fault}`];
  const env = { ...home.env, PATH: process.env.PATH };
  return spawnAsync("strace", [...options, program, command], { env, cwd: home.cwd });
}

for (const [state, prepare] of [
  ["has a key", (home) => home.text(["key"])],
  ["has no key yet", () => {}],
]) {
  test(`a key that is moved in at the last moment outlasts a signer that ${state}`, async (t) => {
    const home = new Home(t);
    home.call("send_message", message());
    prepare(home);
    const newKey = home.shell("MESHLEDGER_KEY_DIR=~/new-key meshledger key");
    const signing = withSwap(home, "delay_enter=1s", "checkpoint");
    await until(() => home.has("trace") && home.read("trace").includes("renameat2("));
    home.shell("mv ~/new-key/*.key ~/.config/meshledger/keys");
    await signing;
    assert.equal(home.text(["key"]), newKey);
  });
}

test("a checkpoint is kept on a file system that cannot swap files", async (t) => {
  const home = witnessed(t);
  home.call("send_message", message());
  const { stdout, stderr } = await withSwap(home, "error=EINVAL", "checkpoint");
  assert.match(stdout, /^meshledger/, stderr);
  assert.match(home.read("trace"), /RENAME_EXCHANGE.*INJECTED/);
  assert.ok(home.shell("cat ~/.config/meshledger/keys/*.key").endsWith(stdout));
});

test("a checkpoint or key that cannot be read leaves no verdict, and says why", (t) => {
  const home = witnessed(t);
  const failure = (...args) => home.failure(2, ["verify", ...args]);
  home.write("cut", home.read("checkpoint").split("—")[0]);
  assert.match(failure("--checkpoint", "cut", "--key", "key"), /may be cut off/);
  assert.match(failure("--checkpoint", "key", "--key", "key"), /this is not a checkpoint/);
  assert.match(
    failure("--checkpoint", "checkpoint", "--key", "checkpoint"),
    /not a ledger's public key/,
  );
  assert.match(failure("--checkpoint", "checkpoint"), /go together/);
});

test("the manual's way to keep checkpoints in git works as it is written", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  const scripts = shellBlocksOf("docs/guides/verifying.md");
  const setup = "git init -q; git config user.name test; git config user.email test@example.com\n";
  assert.match(home.shell(setup + scripts.join("")), /complete up to the checkpoint of 2 events/);
});
