// Clones on other machines watch over the ledger's history.

import assert from "node:assert/strict";
import { test } from "node:test";

import { message } from "../support/home.mjs";
import { CloneHome, TeamHome } from "../support/team_home.mjs";

const keys = "~/.config/meshledger/keys";
const witnessed = (clone) => clone.json(["sync", "--json"]).witnessed.events;
const oneLine = (text) => text.replace(/\s+/g, " ");

/** The exit status of a clone's sync, and its warnings. */
function synced(clone) {
  const { status, stderr } = clone.run(["sync"]);
  return `${status} ${oneLine(stderr)}`.trim();
}

/** The lead has seen a checkpoint that the backup has. The reviewer has seen a declined change. */
function teamWithBackup(t) {
  const home = new TeamHome(t);
  home.sync();
  witnessed(home.lead);
  home.text(["backup", "../backup"]);
  home.shell(`cp -r ${keys} ~/earlier-keys`);
  const { council, commit } = home.proposeBranch("work");
  home.reviewer.vote("decline", council, "--note", "No");
  const { events } = home.sync();
  assert.equal(witnessed(home.reviewer), events);
  return { home, commit, events };
}

function forgetLaterCheckpoints(home) {
  home.shell(`rm -r ${keys}; cp -r ~/earlier-keys ${keys}
    git for-each-ref --format='delete %(refname)' 'refs/meshledger*/**' | git update-ref --stdin`);
}

test("a ref that anyone deletes, rewinds or overwrites raises no alarm, and a sync mends it", (t) => {
  const { home, events } = teamWithBackup(t);
  const ref = `${home.refs}/checkpoints`;
  home.onRemote("update-ref", ref, `${ref}^`);
  assert.match(synced(home.reviewer), /^0 .*were rewound/);
  home.onRemote("update-ref", "-d", ref);
  assert.match(synced(home.reviewer), /^0 .*has lost the ledger's checkpoints/);
  home.lead.plant(ref, { checkpoint: "junk" });
  assert.match(synced(home.reviewer), /^0 .*ignoring \w{12} .*did not sign/);
  assert.equal(witnessed(home.reviewer), events);

  home.git("update-ref", "-d", ref);
  home.call("send_message", message());
  const later = home.sync().events;
  for (const clone of [home.lead, home.reviewer])
    assert.deepEqual([synced(clone), witnessed(clone)], ["0", later]);
});

test("a history that was rewritten with the ledger's own key stops every command of a witness", (t) => {
  const { home, commit } = teamWithBackup(t);
  home.text(["restore", "../backup"]);
  forgetLaterCheckpoints(home);
  home.onRemote("update-ref", "-d", `${home.refs}/checkpoints`);
  home.text(["propose", "work", "--push"]);
  home.assertClean();

  const alarm = /ALARM: the ledger's history was rewritten or forked/;
  for (const command of [["sync"], ["pending"], ["approve", "--ssh-key", home.reviewer.key.file]])
    assert.match(oneLine(home.reviewer.failure(1, command)), alarm);
  assert.match(oneLine(home.reviewer.gate(commit)), /^1 .*ALARM/);

  const evidence = /The evidence is in (\S+)/.exec(synced(home.reviewer))[1];
  const against = (file) =>
    home.run(["verify", "--checkpoint", `${evidence}/${file}`, "--key", home.ledgerKey]).status;
  assert.deepEqual([against("checkpoint"), against("disputed")], [1, 0]);
});

test("a machine that was restored whole learns of its loss, and each witness accepts it", (t) => {
  const { home } = teamWithBackup(t);
  home.text(["restore", "../backup"]);
  forgetLaterCheckpoints(home);
  assert.match(oneLine(home.failure(1, ["sync"])), /nothing was signed.*--after-restore/);
  assert.match(home.run(["verify"]).stdout, /checkpoint.log_shortened/);

  const [accept] = /git config .*/.exec(home.text(["checkpoint", "--after-restore"]));
  const { council, commit } = home.proposeBranch("other");
  assert.match(synced(home.lead), /^0 .*the ledger was restored from a backup/);
  assert.match(synced(new CloneHome(t, "new").clone(home.remote)), /^0 /);
  const alarm = synced(home.reviewer);
  assert.ok(alarm.startsWith("1 ") && alarm.endsWith(accept), alarm);

  home.reviewer.shell(accept);
  home.reviewer.vote("approve", council);
  home.sync();
  assert.match(home.reviewer.gate(commit), /^0 APPROVED/);
  assert.equal(synced(home.reviewer), "0");
});

test("a new key is held to the history that the old one signed", (t) => {
  const { home } = teamWithBackup(t);
  const changeKey = () => {
    home.shell(`rm -r ${keys}`);
    home.pin([home.lead, home.reviewer], "", `ledger_key: ${home.text(["key"]).trim()}`);
    home.sync();
  };
  changeKey();
  assert.match(synced(home.reviewer), /^0 .*the ledger's key has changed/);
  assert.equal(synced(home.reviewer), "0");

  home.text(["restore", "../backup"]);
  forgetLaterCheckpoints(home);
  home.call("send_message", message());
  changeKey();
  assert.match(synced(home.reviewer), /^1 .*ALARM/);
  assert.match(synced(home.lead), /^0 /);
});

test("a ledger's key is replaced as the guide says, through a change that the old one proves", (t) => {
  const { home } = teamWithBackup(t);
  const newKey = home.shell("MESHLEDGER_KEY_DIR=~/new-key meshledger key").trim();
  const policy = home.onMain(".meshledger/policy.yaml").replace(home.ledgerKey, newKey);
  home.branch("new-key", { ".meshledger/policy.yaml": `${policy}\n` });
  home.text(["propose", "new-key", "--push"]);
  home.reviewer.vote("approve");
  home.sync();
  assert.match(home.reviewer.gate(home.tip("new-key")), /^0 APPROVED/);
  home.land(0, "new-key", "--push");

  home.shell(`mv ~/new-key/*.key ${keys}`);
  const { commit } = home.proposeBranch("next");
  assert.match(synced(home.reviewer), /^0 .*the ledger's key has changed/);
  home.reviewer.vote("approve");
  home.sync();
  assert.match(home.reviewer.gate(commit), /^0 APPROVED/);
});

test("a witness says so when the policy pins another ledger, and goes on remembering the first", (t) => {
  const { home, events } = teamWithBackup(t);
  const people = [home.lead, home.reviewer];
  const first = home.env;
  home.env = { ...first, MESHLEDGER_DIR: `${home.path}/second` };
  home.call("send_message", message());
  home.pin(people, "", `ledger_key: ${home.text(["key"]).trim()}`);
  home.sync();
  assert.match(synced(home.reviewer), /^0 .*the policy now pins another ledger/);
  assert.equal(synced(home.reviewer), "0");
  assert.equal(synced(new CloneHome(t, "new").clone(home.remote)), "0");

  home.env = first;
  home.pin(people);
  assert.deepEqual([synced(home.reviewer), witnessed(home.reviewer)], ["0", events]);
});

test("a new clone is a witness at once if it is given an earlier clone's memory", (t) => {
  const { home, events } = teamWithBackup(t);
  const runner = new CloneHome(t, "runner").clone(home.remote);
  runner.shell(`mkdir .git/meshledger
    cp -r ${home.reviewer.cwd}/.git/meshledger/witnessed .git/meshledger`);
  home.text(["export", "-o", "../events"]);
  assert.equal(runner.json(["verify", `${home.path}/events`, "--json"]).checkpoint_events, events);

  const ref = `${home.refs}/checkpoints`;
  home.onRemote("update-ref", ref, `${ref}^`);
  assert.match(synced(runner), /^0 .*were rewound/);
});
