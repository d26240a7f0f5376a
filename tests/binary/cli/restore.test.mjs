// `restore` puts a backup in the ledger's place.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { clusterOf } from "../support/cluster.mjs";
import { Home, message, until } from "../support/home.mjs";
import { awaitFile, done } from "../support/worker_home.mjs";
import { WorktreeHome } from "../support/worktree_home.mjs";

const rootOf = (home, ledger = home.ledger) => home.json(["verify", "--json", ledger]).log.root;
const payloads = (home, ...args) =>
  home.json(["sql", "SELECT payload FROM messages", "--json", ...args]).map((row) => row.payload);

/** The backup has the message "kept", and lacks "lost". */
function homeWithBackup(t) {
  const home = new Home(t);
  home.call("send_message", message({ payload: "kept", fleet_id: "the-fleet" }));
  home.text(["backup", "backup"]);
  home.call("send_message", message({ payload: "lost" }));
  assert.deepEqual(payloads(home), ["kept", "lost"]);
  return home;
}

/** Supervisors outlive their workers by a moment. */
const restoreOnceIdle = (home, backup) =>
  until(() => {
    const { status, stdout, stderr } = home.run(["restore", backup]);
    assert.ok(status === 0 || stderr.includes("has the ledger open"), stderr);
    return stdout;
  });

test("it says what was lost, keeps what it replaces, and can itself be undone", (t) => {
  const home = homeWithBackup(t);
  const before = rootOf(home);
  assert.match(home.text(["restore", "backup", "--dry-run"]), /^Would restore.*Lost: 1 event/s);
  assert.equal(rootOf(home), before);

  const { lost, kept_in, root } = home.json(["restore", "backup", "--json"]);
  assert.deepEqual([lost.events, lost.kinds], [1, { MessageSent: 1 }]);
  assert.deepEqual([rootOf(home), rootOf(home, "backup")], [root, root]);
  assert.deepEqual(payloads(home), ["kept"]);
  assert.equal(home.sql("SELECT * FROM messages", join(kept_in, "projections.db")).length, 2);
  assert.doesNotMatch(home.shell(`ls ${home.ledger}`), /meshledger-|evidence/);

  home.call("send_message", message({ payload: "later" }));
  assert.match(home.text(["restore", kept_in]), /Lost: 1 event.*\n +1 +message sent\n/);
  assert.deepEqual([rootOf(home), payloads(home)], [before, ["kept", "lost"]]);
});

test("agents keep their identities and their worktrees, and no work is done twice", async (t) => {
  const home = new WorktreeHome(t);
  home.call("catch_up", {}, home.as("alice"));
  const [worker] = await home.isolate("echo work > src/new.txt");
  const running = home.spawn(`echo ran >> ~/runs; ${awaitFile("go")}${done}`);
  await home.line("runs");
  home.text(["backup", "../backup"]);
  assert.match(home.failure(1, ["restore", "../backup"]), /another process has the ledger open/);
  home.write("go");
  await home.collect(running);

  await restoreOnceIdle(home, "../backup");
  const note = { to_agent_id: "alice", type: "alert", payload: "back" };
  home.call("send_message", note, home.as("alice"));
  assert.equal(readFileSync(join(worker.worktree.path, "src/new.txt"), "utf8"), "work\n");
  assert.notEqual((await home.ended(running))[0].status, "complete");
  assert.equal(home.read("runs"), "ran\n");
  assert.equal(home.verify().errors, 0);
});

test("a key that signed lost events signs again once the advice is followed", (t) => {
  const home = homeWithBackup(t);
  const state = () => home.json(["restore", "backup", "--dry-run", "--json"]).key.state;
  assert.equal(state(), "missing");
  assert.ok(!home.has(".config"));
  home.text(["checkpoint", "--ledger", "backup"]);
  assert.equal(state(), "usable");
  home.text(["checkpoint", "-o", "late"]);
  const key = home.text(["key"]);
  assert.equal(state(), "ahead");
  const vouched = ["restore", "backup", "--checkpoint", "late", "--key", key.trim()];
  assert.match(home.failure(1, vouched), /fails verification/);

  const advice = home.text(["restore", "backup"]).match(/^ {2}meshledger .*/gm);
  assert.match(home.failure(1, ["checkpoint"]), /nothing was signed/);
  assert.match(home.shell(advice.join("\n")), /now signs the restored log, of 2 events/);
  assert.equal(home.text(["key"]), key);
  home.text(["checkpoint"]);
});

test("text that was redacted after the backup comes with the commands that remove it again", (t) => {
  const home = homeWithBackup(t);
  const [{ id }] = home.sql("SELECT id FROM messages WHERE payload = 'kept'");
  home.text(["redact", id, "--reason", "secret"]);
  const advice = home.text(["restore", "backup"]).match(/^ {2}meshledger .*/gm);
  assert.deepEqual(payloads(home), ["kept"]);
  assert.match(home.shell(advice.join("\n")), /may also remain.*backup/s);
  assert.ok(!payloads(home).includes("kept"));
});

test("it restores over a log that is cut short, overwritten or gone, and where no ledger is", (t) => {
  for (const damage of [
    (log) => truncateSync(log, 16384),
    (log) => truncateSync(log, 0),
    (log) => writeFileSync(log, "nonsense".repeat(9000)),
    (log) => rmSync(log),
    (log) => rmSync(join(log, "../.."), { recursive: true }),
  ]) {
    const home = homeWithBackup(t);
    damage(join(home.ledger, "log.mdb"));
    assert.match(home.text(["restore", "backup"]), /no readable log/, `${damage}`);
    assert.deepEqual([payloads(home), home.verify().errors], [["kept"], 0]);
  }
});

test("a bad backup, another ledger's, or an agent's request changes nothing", (t) => {
  const home = homeWithBackup(t);
  home.shell("cp -r backup forged; cp -r backup short; truncate -s 16384 short/log.mdb");
  const forged = join(home.path, "forged/log.mdb");
  writeFileSync(
    forged,
    readFileSync(forged, "latin1").replaceAll("the-fleet", "own-fleet"),
    "latin1",
  );
  home.call("send_message", message(), { env: { ...home.env, MESHLEDGER_DIR: "foreign" } });
  const state = () => [rootOf(home), home.shell(`ls -A ${home.ledger}`)];
  const before = state();
  for (const [status, backup, cause, options] of [
    [1, "forged", /Caught: \d.*forged fails verification/s],
    [1, "short", /cut short.*fails verification/s],
    [1, "foreign", /of another ledger.*--force/],
    [1, "backup", /only the operator/, home.as("bob")],
    [2, "nowhere", /there is no backup in nowhere/],
    [2, "backup/log.mdb", /a backup is a folder/],
    [2, home.ledger, /the ledger itself/],
  ])
    assert.match(home.failure(status, ["restore", backup], options), cause);
  assert.deepEqual(state(), before);
  home.failure(1, ["restore", "forged", "--ledger", "new"]);
  assert.ok(!existsSync(join(home.path, "new")));

  home.text(["restore", "foreign", "--force"]);
  assert.equal(rootOf(home), rootOf(home, "foreign"));
});

test("a cluster's replica is not replaced", async (t) => {
  const [home] = (await clusterOf(t, 1)).hosts;
  home.text(["backup", "backup"]);
  assert.match(home.failure(1, ["restore", "backup"]), /replica.*cluster join/);
});
