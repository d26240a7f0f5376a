// What `approve` shows and signs comes from the log, whatever has happened to the tables.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { freshKey, keyOf, passphrase, unlock } from "../support/keys.mjs";

const short = (id) => id.slice(-8);

function removeTables(home) {
  for (const suffix of ["", "-wal", "-shm"])
    rmSync(join(home.ledger, `projections.db${suffix}`), { force: true });
}

const damages = {
  "swap the two councils' ids"(home, first, second) {
    const rename = (from, to) =>
      `UPDATE messages SET id = '${to}' WHERE id = '${from}';
       UPDATE councils SET message_id = '${to}' WHERE message_id = '${from}';`;
    home.sql(rename(first, "spare") + rename(second, first) + rename("spare", second));
    assert.deepEqual(home.sql(`SELECT subject FROM councils WHERE message_id = '${first}'`), [
      { subject: "second" },
    ]);
  },
  "have lost the councils": (home) => home.sql("DELETE FROM messages; DELETE FROM councils"),
  "are missing": removeTables,
  "are not a database"(home) {
    removeTables(home);
    writeFileSync(join(home.ledger, "projections.db"), "garbage ".repeat(1000));
  },
};

for (const [damage, inflict] of Object.entries(damages)) {
  test(`a short id approves and proves the same council when the tables ${damage}`, (t) => {
    const home = new ApprovalHome(t);
    const [first, second] = ["first", "second"].map((subject) => home.propose({ subject }));
    inflict(home, first, second);

    const shown = home.vote(short(first), "lead");
    assert.match(shown, new RegExp(`Council ${first}.*\\| first.*The council is ratified`, "s"));
    const { pending } = home.json(["pending", "--json", "--as", "lead"]);
    assert.deepEqual(
      pending.map((each) => each.message_id),
      [second],
    );
    home.write("proof", home.text(["prove", short(first)]));
    const key = home.text(["key"]).trim();
    const proven = home.json(["check-proof", join(home.path, "proof"), "--key", key, "--json"]);
    assert.deepEqual([proven.message_id, proven.status], [first, "ratified"]);
  });
}

test("a proposal shows joined agents by name, and says what kind of voter signed", (t) => {
  const home = new ApprovalHome(t);
  const [alice, bob] = ["alice", "bob"].map((name) =>
    home.call("join_fleet", { fleet: "team", name }),
  );
  const { message_id } = home.call("open_ratification", {
    token: alice.token,
    subject: "ship",
    voters: ["bob", "lead"],
    required_signoffs: ["bob"],
    quorum: 2,
  });
  home.call("cast_vote", { token: bob.token, message_id, approve: true });

  const shown = home.vote(message_id, "lead");
  const bobs = `bob\\[${short(bob.agent_id)}\\]`;
  assert.match(
    shown,
    new RegExp(`Proposed by alice\\[${short(alice.agent_id)}\\] .* to ${bobs}, `),
  );
  assert.match(shown, new RegExp(`${bobs} must approve`));
  assert.match(shown, new RegExp(`${bobs} +approved .* signed, as a joined agent, with the key`));
  assert.ok(!shown.includes(alice.agent_id) && !shown.includes(bob.agent_id));
});

test("a key file that is not the enrolled one casts no ballot, and is named", (t) => {
  const home = new ApprovalHome(t);
  const council = home.propose();
  const approve = ["approve", council, "--as", "lead", ...unlock(home)];
  for (const key of [freshKey(passphrase), home.read(keyOf("reviewer"))]) {
    home.write(keyOf("lead"), key, 0o600);
    assert.match(home.failure(1, approve), /lead\.pem is not the key that is enrolled/);
  }
  assert.deepEqual(home.call("tally_ratification", { message_id: council }).tally.approvals, []);
});
