// Files that a failing disk has cut short or changed.

import assert from "node:assert/strict";
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";

import { Home, isThorough, message, seeded } from "../support/home.mjs";

const flips = isThorough ? 2000 : 100;
const page = 4096;
const send = ["call", "send_message", JSON.stringify(message({ to_agent_id: "other" }))];
const read = ["call", "get_inbox", '{"agent_id": "b"}'];

/** A ledger of a few commits, and a way to put it back with one of its files changed. */
function victim(t) {
  const home = new Home(t);
  for (const bytes of [10, 300, 9000]) {
    const messages = Array(bytes > page ? 2 : 20).fill(message({ payload: "x".repeat(bytes) }));
    home.call("send_messages", { messages });
  }
  const { message_id } = home.call("send_message", message());
  home.call("ack_message", { agent_id: "b", message_id });
  const truth = home.text(read);
  const names = ["log.mdb", "projections.db"];
  const files = Object.fromEntries(
    names.map((name) => [name, readFileSync(join(home.ledger, name))]),
  );
  const plant = (changed) => {
    rmSync(home.ledger, { recursive: true });
    for (const [name, bytes] of Object.entries({ ...files, ...changed }))
      home.write(`.local/share/meshledger/${name}`, bytes);
  };
  return { home, truth, files, plant };
}

/** Whatever the files hold, a command ends by itself, and says why if it fails. */
async function attempt(home, args, harm) {
  const { status, signal, stdout, stderr } = await home.runAsync(args, { timeout: 60000 });
  const story = `${args[1] ?? args[0]}, after ${harm}: ${status ?? signal} ${stderr}${stdout.slice(0, 600)}`;
  assert.ok([0, 1, 2].includes(status), story);
  if (status !== 0)
    assert.match(
      stdout + stderr,
      /damaged|CAUGHT|newer meshledger|log\.mdb|projections|rebuild/,
      story,
    );
  return { status, stdout, stderr, story };
}

/** Returns whether verify noticed. Where it does not, the harm must have made no difference. */
async function examine({ home, truth }, harm) {
  const verdict = await attempt(home, ["verify"], harm);
  const isNoticed = verdict.status !== 0 || verdict.stdout.includes("projection.");
  const answer = await attempt(home, read, harm);
  if (!isNoticed) assert.equal(answer.stdout, truth, answer.story);

  // From the log alone, an answer is right, or comes with a warning, or is refused.
  if (answer.status === 0 && answer.stderr === "") {
    rmSync(join(home.ledger, "projections.db"));
    const rebuilt = await attempt(home, read, harm);
    if (rebuilt.status === 0) assert.equal(rebuilt.stdout, truth, rebuilt.story);
  }
  await attempt(home, send, harm);
  return isNoticed;
}

// These spend more than half of their time waiting for the disk to flush.
describe("damage anywhere in a file", { concurrency: true }, () => {
  test("a log that is cut short anywhere is reported", async (t) => {
    const ledger = victim(t);
    const log = ledger.files["log.mdb"];
    let noticed = 0;
    for (let bytes = 100; bytes < log.length; bytes += page - 1000) {
      ledger.plant({ "log.mdb": log.subarray(0, bytes) });
      noticed += await examine(ledger, `a cut at ${bytes}`);
    }
    assert.ok(noticed > log.length / page, `${noticed} were noticed`);
  });

  for (const name of ["log.mdb", "projections.db"]) {
    test(`a changed byte in ${name} is reported, or makes no difference`, async (t) => {
      const ledger = victim(t);
      const below = seeded(1);
      const original = ledger.files[name];
      let noticed = 0;
      for (let count = 0; count < flips;) {
        // What a page says of itself is at its start, and its first entries are at its end.
        const within = [below(32), below(160), page - 1 - below(200), below(page)][below(4)];
        const offset = below(original.length / page) * page + within;
        if (original[offset] === 0 && below(4) > 0) continue;
        const bytes = Buffer.from(original);
        bytes[offset] ^= below(2) ? 1 << below(8) : 255;
        ledger.plant({ [name]: bytes });
        noticed += await examine(
          ledger,
          `byte ${offset} going from ${original[offset]} to ${bytes[offset]}`,
        );
        ++count;
      }
      assert.ok(noticed > flips / 10, `${noticed} were noticed`);
    });
  }
});

test("a log whose table has lost its name is not begun again", (t) => {
  const { home, files, plant } = victim(t);
  const log = Buffer.from(
    files["log.mdb"].toString("latin1").replaceAll("events", "evenus"),
    "latin1",
  );
  plant({ "log.mdb": log });
  assert.match(home.failure(2, send), /damaged: it lacks the tables/);
  assert.ok(log.equals(readFileSync(join(home.ledger, "log.mdb"))));
});

test("a server outlives a page that faults, and verify reports it", async (t) => {
  const { home, files } = victim(t);
  const server = home.serve();
  await server.call("ping");
  const log = Buffer.from(files["log.mdb"]);
  // The length that LMDB keeps for the first record, which then reaches far past the file.
  const first = Buffer.from([0, 0, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
  for (let at = log.indexOf(first); at >= 0; at = log.indexOf(first, at + 1)) log[at + 1] = 0x70;
  writeFileSync(join(home.ledger, "log.mdb"), log, { flag: "r+" });

  const { ok, findings } = await server.call("verify_ledger");
  assert.deepEqual([ok, findings[0].check], [false, "log.damaged"]);
  assert.match(home.failure(1, ["verify"]), /log\.damaged.*cannot be read/s);
  assert.equal((await server.call("ping")).status, "ok");
  const copy = home.write("copy/log.mdb", log);
  assert.match(home.failure(1, ["--ledger", dirname(copy), "compact"]), /log is damaged/);

  // Without its first page there is no transaction to refuse.
  truncateSync(join(home.ledger, "log.mdb"), 0);
  server.send("tools/call", { name: "send_message", arguments: message() });
  assert.deepEqual(await server.closed, [2, null]);
  assert.match(server.stderr, /cut short/);
  assert.match(home.failure(2, send), /damaged: it was cut short/);
});
