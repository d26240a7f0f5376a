// MeshFleet's own ledgers: verified where they lie, and imported.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { Home, message, readSource, until } from "../support/home.mjs";

const usual = ".config/opencode/agent-mesh.db";
const counts = { fleets: 2, agents: 5, messages: 6, receipts: 9, ratifications: 1 };

/** The corpus's clean ledger, as MeshFleet would export it. */
const records = () =>
  JSON.parse(readSource("corpus/records.json"), (key, value) =>
    ["payload", "note"].includes(key) && typeof value === "object" ? JSON.stringify(value) : value,
  );

function statementsOf({ schema_version, ...collections }, storage) {
  const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
  const keys = {
    inboxes: "agent_id",
    capabilities: "agent_id",
    receipts: "key",
    ratifications: "message_id",
    templates: "key",
  };
  return [
    "PRAGMA journal_mode = WAL; CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);",
    `INSERT INTO meta VALUES ('schema_version', ${schema_version}), ('storage_schema_version', ${storage});`,
    ...Object.entries(collections).flatMap(([table, rows]) => [
      `CREATE TABLE ${table} (${keys[table] ?? "id"} TEXT PRIMARY KEY, data TEXT);`,
      ...Object.entries(rows).map(
        ([key, row]) =>
          `INSERT INTO ${table} VALUES (${quoted(key)}, ${quoted(JSON.stringify(row))});`,
      ),
    ]),
  ].join("\n");
}

/** Writes a database whose rows are all in its -wal. Returns what kills the process that has it open. */
async function openDatabase(t, home, name, { ledger = records(), storage = 5 } = {}) {
  const file = join(home.path, name);
  mkdirSync(dirname(file), { recursive: true });
  const writer = spawn("sqlite3", ["-bail", file]);
  const closed = once(writer, "close");
  const kill = () => (writer.kill("SIGKILL"), closed);
  t.after(kill);
  writer.stdin.write(`${statementsOf(ledger, storage)}\n.once '${file}.ready'\nSELECT 1;\n`);
  await until(() => home.has(`${name}.ready`));
  return kill;
}

const filesIn = (folder) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]);
const exported = (home, ...args) => home.json(["export", "--format", "json", ...args]);

test("a database is read with its -wal, in use or left behind, and stays untouched", async (t) => {
  const home = new Home(t);
  const kill = await openDatabase(t, home, "old/mesh.db");
  assert.deepEqual(home.json(["verify", "old/mesh.db", "--json"]).counts, counts);
  await kill();

  const before = filesIn(join(home.path, "old"));
  assert.deepEqual(home.json(["verify", "old/mesh.db", "--json"]).counts, counts);
  assert.ok(!home.has(".local"));
  assert.match(home.text(["import", "old/mesh.db"]), /^Imported 2 fleets, 5 agents, 6 messages/);
  assert.deepEqual(filesIn(join(home.path, "old")), before);
  assert.deepEqual(exported(home), records());
  assert.deepEqual(home.verify().findings, []);
  assert.match(
    home.text(["inspect", "timeline"]),
    /^2026-09-21 14:13:21 .*msg=handoff +imported$/m,
  );
});

test("an export reads the same with a byte-order mark, CRLF and blank lines", (t) => {
  const home = new Home(t);
  const text = JSON.stringify(records(), null, 2);
  home.write("export.json", `\ufeff\r\n${text.replaceAll("\n", "\r\n\r\n")}\r\n`);
  home.text(["import", "export.json"]);
  assert.deepEqual(exported(home), records());

  home.write("cut.json", text.slice(0, 2000));
  assert.match(home.failure(2, ["verify", "cut.json"]), /cut\.json: .*it is cut off/);
});

test("a legacy ledger's acknowledged flags become receipts", (t) => {
  const home = new Home(t);
  const { fleets, agents, messages } = records();
  home.write(
    "legacy.json",
    JSON.stringify({ fleets, agents, messages: { handoff: messages.handoff } }),
  );
  home.text(["import", "legacy.json"]);
  assert.deepEqual(Object.values(exported(home).receipts), [
    {
      message_id: "handoff",
      agent_id: "builder",
      action: "ack",
      timestamp: messages.handoff.timestamp,
      note: "backfilled_from_v1_acknowledged_flag",
    },
  ]);
});

test("times in another unit than milliseconds are refused, and not taken for 1970", (t) => {
  const home = new Home(t);
  for (const [factor, unit] of [
    [0.001, "seconds"],
    [1000, "microseconds"],
  ]) {
    const scale = (key, value) =>
      /_at$|^timestamp$|^deadline$/.test(key) ? value * factor : value;
    const file = home.write("ledger.json", JSON.stringify(records(), scale));
    assert.match(
      home.failure(2, ["import", file]),
      new RegExp(`of fleets cannot be imported: its created_at is \\d+, which looks like ${unit}`),
    );
    assert.ok(!home.has(".local"));
  }
});

test("a source that is false, newer or foreign is refused, and leaves no ledger", async (t) => {
  const home = new Home(t);
  const forged = records();
  forged.messages.tip.acknowledged = true;
  home.write("forged.json", JSON.stringify(forged));
  assert.match(
    home.failure(1, ["import", "forged.json"]),
    /message\.ack_flag_mismatch +tip.*nothing was imported/s,
  );

  await openDatabase(t, home, "newer.db", { storage: 6 });
  assert.match(home.failure(2, ["import", "newer.db"]), /unsupported newer storage schema version/);
  home.write("newer.json", JSON.stringify({ ...records(), schema_version: 3 }));
  assert.match(home.failure(2, ["import", "newer.json"]), /schema_version/);
  home.sql("CREATE TABLE songs (name)", "songs.db");
  assert.match(home.failure(2, ["import", "songs.db"]), /not MeshFleet's/);
  assert.ok(!home.has(".local"));
});

test("servers on a new ledger import the user's once, and its working agents are lost", async (t) => {
  const home = new Home(t);
  await openDatabase(t, home, usual);
  const servers = [home.serve(), home.serve(), home.serve()];
  for (const { fleets } of await Promise.all(servers.map((each) => each.call("list_fleets", {}))))
    assert.deepEqual(fleets.map(({ id, status }) => [id, status]).sort(), [
      ["build", "complete"],
      ["survey", "abandoned"],
    ]);
  await Promise.all(servers.map((each) => each.end()));
  assert.match(
    servers.map((each) => each.stderr).join(""),
    /^meshledger: imported MeshFleet's [^\n]*\n$/,
  );
  const report = home.verify();
  assert.deepEqual([report.findings, report.counts], [[], counts]);
});

test("a server that cannot import says why, and serves", async (t) => {
  const home = new Home(t);
  home.write(".config/opencode/agent-mesh.json", '{"fleets": {');
  const stderrOfServing = async () => {
    const server = home.serve();
    assert.deepEqual(await server.call("list_fleets", {}), { fleets: [] });
    assert.equal(await server.end(), 0);
    return server.stderr;
  };
  assert.match(await stderrOfServing(), /was not imported: .*agent-mesh\.json: .*it is cut off/);
  home.env.MESHLEDGER_IMPORT = "0";
  assert.equal(await stderrOfServing(), "");

  delete home.env.MESHLEDGER_IMPORT;
  home.call("send_message", message());
  assert.equal(await stderrOfServing(), "");
});

test("inspect and the tools give the report in each of MeshFleet's envelopes", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  const report = home.verify();
  assert.ok(report.warnings > 0);
  assert.deepEqual(home.json(["inspect", "--verify", "--json"]), {
    schema: "meshfleet.inspect/v1",
    kind: "verify",
    data: report,
  });
  for (const version of ["v2", "v3"]) {
    const envelope = home.call(`verify_ledger_${version}`);
    assert.deepEqual([envelope.schema, envelope.report], [`meshfleet.verify/${version}`, report]);
    assert.deepEqual(home.json(["inspect", `--verify-${version}`, "--json"]), envelope);
  }
  assert.deepEqual(
    home.call("verify_ledger_v3").finding_local_bands,
    report.findings.map(() => "local_consistency_warning"),
  );
  const [{ check, explanation }] = home.json(["inspect", "--explain", "--json"]).data.findings;
  assert.ok(readSource("docs/reference/checks.md").includes(`| \`${check}\` | ${explanation} |`));
});
