// The checkpoints that approvals and landings sign, and what plain `verify` makes of them.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { message, until } from "../support/home.mjs";
import { unlock } from "../support/keys.mjs";
import { LandingHome } from "../support/landing_home.mjs";

const keys = ".config/meshledger/keys";
const refOf = (home) => home.git("for-each-ref", "--format=%(refname)", "refs/meshledger/");
const keptSize = (home) => Number(home.git("show", `${refOf(home)}:checkpoint`).split("\n")[1]);

/** The exit status, and each finding with the last part of where its checkpoint was. */
function verdict(home, ...args) {
  const { status, stdout } = home.run(["verify", "--json", ...args]);
  const name = ({ check, subject }) => `${check} ${/\/([^/]*)$/.exec(subject)?.[1] ?? ""}`.trim();
  return [status, ...JSON.parse(stdout).findings.map(name)];
}

/** Two approvals. "earlier" is the whole ledger with its tables, from between them. */
function approvedTwice(t) {
  const home = new ApprovalHome(t);
  home.approveHead();
  home.sql("SELECT 1");
  home.shell(`cp -r ${home.ledger} ~/earlier; cp -r ~/${keys} ~/earlier-keys`);
  home.text(["backup", "../backup"]);
  home.commit("second");
  home.approveHead();
  return home;
}

const rollBack = (home) => home.shell(`rm -r ${home.ledger}; cp -r ~/earlier ${home.ledger}`);
const rollBackKeys = (home) => home.shell(`rm -r ~/${keys}; cp -r ~/earlier-keys ~/${keys}`);

test("an approval signs a checkpoint, and verify says up to when the log is complete", (t) => {
  const home = new ApprovalHome(t);
  const council = home.propose();
  assert.match(home.text(["verify"]), /completeness is unproven/);
  const before = Date.now();
  home.vote(council, "reviewer");
  const { events } = home.verify().log;
  assert.equal(keptSize(home), events);
  assert.equal(home.git("status", "--porcelain"), "");

  home.call("send_message", message());
  for (const report of [home.verify(), home.call("verify_ledger", {})]) {
    assert.equal(report.checkpoint_events, events);
    assert.ok(before <= report.complete_as_of && report.complete_as_of <= Date.now());
    assert.deepEqual(report.checkpoints_found_in, [`${home.path}/${keys}`, home.cwd]);
  }
  assert.match(
    home.text(["verify"]),
    /complete up to the checkpoint of \d+ events\nThat is as of 20.* UTC.*not cover the last 1 event/,
  );
});

test("without git, an approval's checkpoint is still kept in the folder of keys", (t) => {
  const home = new ApprovalHome(t);
  const council = home.propose({ commit: undefined });
  const env = { ...home.env, PATH: home.path };
  home.text(["approve", council, "--as", "lead", ...unlock(home)], { env });
  const report = home.json(["verify", "--json"], { env });
  assert.deepEqual([report.checkpoint_events, refOf(home)], [report.log.events, ""]);
});

test("a landing signs one with the key of whoever asked for it", async (t) => {
  const home = new LandingHome(t);
  home.env.MESHLEDGER_KEY_DIR = `${home.path}/other-keys`;
  home.land(0, home.branch("work", { "src/new.txt": "good\n" }));
  await until(() => refOf(home));
  assert.equal(keptSize(home), home.verify().log.events);
  assert.equal(home.git("show", `${refOf(home)}:key`), home.text(["key"]).trim());
  assert.ok(!home.has(keys));
});

test("a log that was rolled back with its tables is caught while any checkpoint is left", (t) => {
  const home = approvedTwice(t);
  rollBack(home);
  const [inKeys, inProject] = ["keys", "project"].map((at) => `checkpoint.log_shortened ${at}`);
  assert.deepEqual(verdict(home), [1, inKeys, inProject]);
  assert.equal(home.call("verify_ledger", {}).errors, 2);
  assert.equal(home.run(["verify"], { cwd: home.path }).stdout.match(/log_shortened/g).length, 2);

  rollBackKeys(home);
  assert.deepEqual(verdict(home), [1, inProject]);
  const vote = home.run(["approve", home.propose(), "--as", "lead", ...unlock(home)]);
  assert.equal(vote.status, 0);
  assert.match(vote.stderr, /no checkpoint of it was kept.*the checkpoint in refs\/meshledger/s);
  assert.deepEqual(verdict(home), [1, "checkpoint.root_mismatch project"]);

  home.shell(`rm -r ~/${keys}`);
  assert.deepEqual(verdict(home), [1, "checkpoint.root_mismatch project"]);
  home.text(["key"]);
  assert.deepEqual(verdict(home), [0, "checkpoint.other_key project"]);
});

test("a backup or an export is not blamed for later events, and a copy leaves the key alone", (t) => {
  const home = approvedTwice(t);
  home.text(["export", "--ledger", "../backup", "-o", "../events"]);
  for (const args of [["../backup"], ["--ledger", "../backup"], ["../events"]]) {
    assert.deepEqual(verdict(home, ...args), [0]);
    assert.match(home.text(["verify", ...args]), /complete up to[^]*This is a copy/);
  }

  const original = home.env;
  home.env = { ...original, MESHLEDGER_DIR: `${home.path}/backup` };
  const vote = home.run(["approve", home.propose(), "--as", "lead", ...unlock(home)]);
  assert.match(vote.stderr, /this is a copy of the ledger in/);
  home.env = original;
  assert.deepEqual(verdict(home, "--ledger", "../backup"), [
    0,
    "checkpoint.copy_differs keys",
    "checkpoint.copy_differs project",
  ]);
  assert.deepEqual(verdict(home), [0]);
});

test("the ledger in use is never excused as a copy, whatever was signed elsewhere", (t) => {
  const home = approvedTwice(t);
  home.shell(`cp -r ${home.ledger} ~/copy`);
  home.text(["call", "send_message", JSON.stringify(message()), "--ledger", "../copy"]);
  home.text(["checkpoint", "--after-restore", "--ledger", "../copy"]);
  rollBack(home);
  assert.equal(home.call("verify_ledger", {}).errors, 2);
  assert.equal(verdict(home)[0], 1);
});

test("a ledger that has moved goes on signing, though a new one has taken its place", (t) => {
  const home = approvedTwice(t);
  home.shell(`mv ${home.ledger} ~/moved`);
  home.call("send_message", message());
  home.env.MESHLEDGER_DIR = `${home.path}/moved`;
  home.approveHead();
  assert.equal(keptSize(home), home.verify().log.events);
});

for (const [name, putBack] of [
  ["by `restore`", (home) => home.text(["restore", "../backup"])],
  ["together with the folder of keys", (home) => [rollBack(home), rollBackKeys(home)]],
]) {
  test(`a backup that is put back on purpose ${name} keeps its key, and stays in sight`, (t) => {
    const home = approvedTwice(t);
    const key = home.text(["key"]);
    putBack(home);
    assert.match(home.run(["verify"]).stdout, /CAUGHT\n.*checkpoint --after-restore/s);
    const declare = ["checkpoint", "--after-restore"];
    const [, id] = /git config meshledger.acceptRestore (\w+)/.exec(home.text(declare));
    assert.match(home.text(declare), /none was given up/);
    assert.deepEqual(verdict(home), [0, "checkpoint.restored"]);
    assert.match(home.text(["verify"]), new RegExp(`restore ${id}\n.*was given up`));

    home.approveHead();
    assert.deepEqual([keptSize(home), home.text(["key"])], [home.verify().log.events, key]);
    assert.match(home.failure(1, declare, home.as("bob")), /only the operator/);
    rollBack(home);
    assert.equal(verdict(home)[0], 1);
  });
}

test("a restore that was declared can be undone, and a new key can stand for the declaration", (t) => {
  const home = approvedTwice(t);
  const { kept_in } = home.json(["restore", "../backup", "--json"]);
  home.text(["checkpoint", "--after-restore"]);
  home.text(["restore", kept_in]);
  home.approveHead();
  assert.equal(keptSize(home), home.verify().log.events);

  home.text(["restore", "../backup"]);
  home.shell(`mv ~/${keys}/${home.text(["key"]).split(/[/+]/)[1]}.key ~/old.key`);
  home.approveHead();
  assert.deepEqual(verdict(home), [0, "checkpoint.restored"]);
  assert.equal(home.git("show", `${refOf(home)}:key`), home.text(["key"]).trim());
});

test("junk in the ref, or a damaged key file, keeps no other checkpoint from being used", (t) => {
  const home = approvedTwice(t);
  home.git("update-ref", refOf(home), home.git("rev-parse", "HEAD:numbers"));
  assert.deepEqual(verdict(home), [0]);
  home.approveHead();
  home.write(`${keys}/${home.verify().log.ledger_id}.key`, "damaged");
  assert.deepEqual(verdict(home), [0, "checkpoint.unreadable keys"]);
  assert.equal(home.verify().checkpoint_events, keptSize(home));
});

test("the proof of a change holds no local path, and the ledger still knows the repository", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["lead"], "tests: [unit]");
  const landing = home.start(["land", home.branch("work", { "src/new.txt": "good\n" })]);
  const council = await home.councilFor("lead");
  assert.equal(home.pending("lead")[0].repository, home.cwd);
  home.vote("approve", council, "lead");
  await landing.ended;
  await until(() => home.events("LandingMoved").some(({ stage }) => stage === "landed"));

  const { events, tests, landings } = home.json(["prove", "main", "--no-text"]);
  assert.ok(events.length > 0 && tests.length > 0 && landings.length > 0);
  for (const { bytes, kind } of [...events, ...tests, ...landings])
    assert.ok(!Buffer.from(bytes, "base64").includes(home.path), kind);
  const named = home.sql("SELECT repository FROM councils UNION SELECT repository FROM test_runs");
  assert.deepEqual(named, [{ repository: home.cwd }]);
  home.assertClean();
});
