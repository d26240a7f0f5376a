// Export and import of our own events, replay and backup.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { Home, message, until } from "../support/home.mjs";
import { awaitFile, done, WorkerHome } from "../support/worker_home.mjs";

const rootOf = (home, ...ledger) => home.json(["verify", "--json", ...ledger]).log.root;

async function busy(t) {
  const home = new Home(t);
  const { fleet_id, agent_ids } = await home.fleet(["lead", "peer"]);
  const [proposer, agent_id] = agent_ids;
  const council = home.call("open_ratification", {
    proposer,
    fleet_id,
    subject: "ship\n审🚀",
    quorum: 1,
  });
  home.call("cast_vote", { ...council, agent_id, approve: true, idempotency_key: "k" });
  const { message_id } = home.call("send_message", message({ payload: "hunter2" }));
  home.text(["redact", message_id, "--reason", "leaked"]);
  home.call("send_message", message());
  return home;
}

test("exported events give the same root and the same export, however they were saved", async (t) => {
  const home = await busy(t);
  const events = home.text(["export"]);
  assert.ok(!events.includes("hunter2"));
  assert.equal(JSON.parse(events.trim().split("\n").at(-1)).body.payload.text, "hello");
  for (const [name, content] of Object.entries({
    clean: events,
    windows: "\ufeff" + events.replaceAll("\n", "\r\n"),
    spaced: "\n" + events.replaceAll("\n", "\n \n"),
    unended: events.trim(),
  })) {
    home.write(`${name}.jsonl`, content);
    assert.ok(home.text(["import", `${name}.jsonl`, "--ledger", name]).includes(rootOf(home)));
    assert.equal(home.text(["export", "--ledger", name]), events, name);
    assert.equal(rootOf(home, `${name}.jsonl`), rootOf(home));
  }
  assert.equal(
    home.text(["export", "--format", "json", "--ledger", "clean"]),
    home.text(["inspect", "--export"]),
  );
  home.shell("meshledger export | meshledger import /dev/stdin --ledger piped");
  assert.equal(rootOf(home, "piped"), rootOf(home));
});

test("events that are cut off, edited or foreign are refused by cause, and leave no ledger", async (t) => {
  const home = await busy(t);
  const events = home.text(["export"]);
  const lines = events.trim().split("\n");
  for (const [content, cause] of [
    [lines.slice(0, -1).join("\n"), /so it is cut off/],
    [events.slice(0, -30), new RegExp(`line ${lines.length}: .*it is cut off`)],
    [events.replace('"position":0', '"position":"0"'), /line 1: 'position' should be a number/],
    ["", /it is empty/],
    ["name,age\n", /it is not a ledger/],
    ['{"name": "a package"}', /JSON, but not a MeshFleet ledger/],
    ['{"event": "fleet_created"}\n', /MeshFleet's event log/],
  ]) {
    home.write("file", content);
    assert.match(home.failure(2, ["import", "file", "--ledger", "new"]), cause);
    assert.ok(!home.has("new"), String(cause));
  }

  const last = JSON.parse(lines.at(-1));
  last.body.payload = { digest: last.body.payload.digest };
  for (const [content, finding] of [
    [lines.with(-1, JSON.stringify(last)).join("\n"), /text\.missing/],
    [events.replace('"text":"hello"', '"text":"jello"'), /text\.digest_mismatch/],
    [lines.toSpliced(3, 1).join("\n"), /event\.missing +event 3.*line 4: it is event 4/s],
    [events.replace('"role":"lead"', '"role":"boss"'), /body.role is "boss", but .* "lead"/],
    [events.replace('"root":"', '"root":"0'), /tree\.hash_mismatch/],
  ]) {
    home.write("file", content);
    assert.match(home.failure(1, ["verify", "file"]), finding);
    assert.match(home.failure(1, ["import", "file", "--ledger", "new"]), finding);
    assert.ok(!home.has("new"));
  }
});

test("an import takes the place of an unused ledger, and of no other", async (t) => {
  const home = await busy(t);
  home.text(["export", "-o", "events"]);
  assert.match(home.failure(1, ["import", "events"]), /has events already/);

  const other = new Home(t);
  const args = ["import", join(home.path, "events")];
  const server = other.serve();
  await server.call("list_fleets", {});
  assert.match(other.failure(1, args), /another process has the ledger/);
  await server.end();
  other.text(args);
  assert.deepEqual(other.call("list_fleets"), home.call("list_fleets"));
  assert.equal(rootOf(other), rootOf(home));
});

test("output may go to a pipe, and never over the ledger", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  assert.equal(home.shell("meshledger export -o /dev/stdout | wc -l"), "2\n");
  for (const command of ["export", "checkpoint"])
    assert.match(
      home.failure(2, [command, "-o", join(home.ledger, "log.mdb")]),
      /inside the ledger/,
    );
  assert.match(
    home.failure(2, ["export", "--format", "xml"]),
    /events, json, csv, html or agent-trace/,
  );
});

test("the CSV is the timeline, as another reader takes it", (t) => {
  const home = new Home(t);
  home.call("send_message", message({ from_agent_id: '=cmd|"x",审' }));
  home.text(["export", "--format", "csv", "-o", "timeline.csv"]);
  const read = [":memory:", ".import --csv timeline.csv t", ".mode json", "SELECT * FROM t"];
  const [row, ...others] = JSON.parse(execFileSync("sqlite3", read, { cwd: home.path }));
  assert.deepEqual(
    [row.position, row.kind, row.agent_id, others],
    ["1", "message", `'=cmd|"x",审`, []],
  );
});

test("replay builds the tables as of a position or a time", (t) => {
  const home = new Home(t);
  const { message_id } = home.call("send_message", message());
  home.call("ack_message", { message_id, agent_id: "b" });
  home.call("send_message", message());
  const [{ timestamp }] = home.sql("SELECT timestamp FROM receipts");
  const acknowledgedUntil = (until) => {
    home.text(["replay", "--until", until, "-o", `${until}.db`]);
    return home
      .sql("SELECT acknowledged FROM messages", `${until}.db`)
      .map((row) => row.acknowledged);
  };
  assert.deepEqual(["0", "2", "3", "4"].map(acknowledgedUntil), [[], [0], [1], [1, 0]]);
  assert.deepEqual(acknowledgedUntil(`${timestamp - 1}`), [0]);
  assert.deepEqual(acknowledgedUntil(new Date(timestamp).toISOString()), [1]);
  assert.deepEqual(acknowledgedUntil("1h"), []);
  assert.match(home.failure(2, ["replay", "--until", "5", "-o", "new.db"]), /only 4 events/);
  assert.match(home.failure(2, ["replay", "--until", "1", "-o", "2.db"]), /exists/);
});

test("a backup made while others write is a prefix of the ledger, in whole commands", async (t) => {
  const home = new Home(t);
  const server = home.serve();
  await server.fill(1);
  for (let batch = 0; batch < 200; ++batch)
    server.send("tools/call", {
      name: "send_messages",
      arguments: { messages: [message(), message()] },
    });
  await server.receive();
  home.text(["backup", "copy"]);
  for (let batch = 1; batch < 200; ++batch) await server.receive();

  const { ok, counts } = home.json(["verify", "copy", "--json"]);
  assert.deepEqual([ok, counts.messages > 1000, counts.messages % 2], [true, true, 0]);
  home.text(["checkpoint", "--ledger", "copy", "-o", "checkpoint"]);
  home.text(["verify", "--checkpoint", "checkpoint", "--key", home.text(["key"]).trim()]);
  assert.match(home.failure(2, ["backup", "copy"]), /already exists/);
});

test("a copy takes its workers for lost only once it is written to, and spares the original's", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn("echo > started; " + awaitFile("go") + done);
  await until(() => home.has("started"));
  home.text(["backup", "copy"]);
  home.shell("meshledger export | meshledger import /dev/stdin --ledger imported");
  for (const ledger of ["copy", "imported"]) {
    const status = () =>
      home.json(["inspect", fleet.fleet_id, "--json", "--ledger", ledger]).data.agents[0].status;
    assert.equal(status(), "running");
    home.text(["call", "send_message", JSON.stringify(message()), "--ledger", ledger]);
    assert.equal(status(), "interrupted");
  }
  home.write("go");
  assert.equal((await home.ended(fleet))[0].status, "complete");
});
