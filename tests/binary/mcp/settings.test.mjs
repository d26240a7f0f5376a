// The settings, and the lists of tools that they choose.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home, message, readSource } from "../support/home.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

const namesIn = async (server) =>
  (await server.request("tools/list")).result.tools.map(({ name }) => name);
const advisers = ["compile_route_candidates", "recommend_route", "plan_speculative_backlog"];

test("the compact catalog lists 36 of MeshFleet's tools, or with the advisers 39", async (t) => {
  const home = new Home(t);
  const meshfleet = (await namesIn(home.serve())).slice(0, 40);
  assert.equal(meshfleet.at(-1), "get_work_receipt");

  home.env.MESHFLEET_COMPACT_CATALOG = "1";
  const server = home.serve();
  const compact = await namesIn(server);
  assert.equal(compact.length, 36);
  assert.deepEqual(
    meshfleet.filter((name) => !compact.includes(name)),
    ["verify_ledger_v2", ...advisers],
  );
  assert.equal((await server.call("verify_ledger_v2")).report.ok, true);
  assert.doesNotMatch((await server.request("initialize", {})).result.instructions, /catch_up/);
  assert.ok((await namesIn(home.serve({ args: ["--toolsets", "core"] }))).includes("catch_up"));

  home.env.MESHFLEET_ROUTE_ADVISOR = "1";
  assert.deepEqual(
    await namesIn(home.serve()),
    meshfleet.filter((name) => name !== "verify_ledger_v2"),
  );
});

test("the audit profile serves 4 tools, and touches no ledger of the user's", async (t) => {
  const home = new Home(t, { MESHFLEET_ACCESS_PROFILE: "audit", MESHLEDGER_AGENT: "team/alice" });
  home.env.MESHFLEET_ISOLATION_ROOT = join(home.path, "root");
  assert.match(home.failure(2, ["mcp"]), /MESHFLEET_ISOLATION_ROOT must be a folder/);
  mkdirSync(home.env.MESHFLEET_ISOLATION_ROOT);
  home.write(".config/opencode/agent-mesh.json", "not even read");

  const server = home.serve({ args: ["--toolsets", "all"] });
  assert.deepEqual(await namesIn(server), [...advisers, "ping"]);
  assert.equal((await server.call("ping")).status, "ok");
  for (const tool of ["send_message", "list_fleets", "verify_ledger", "join_fleet"])
    assert.match(
      (await server.refusal(tool, message())).error,
      /MESHFLEET_ACCESS_PROFILE is audit/,
    );
  assert.deepEqual([await server.end(), server.stderr], [0, ""]);
  assert.equal(home.run(["call", "ping"]).stderr, "");
  assert.match(home.failure(1, ["call", "send_message", JSON.stringify(message())]), /is audit/);
  assert.deepEqual([home.has(".local"), readdirSync(join(home.path, "root"))], [false, []]);
});

test("with MESHFLEET_MCP the bare program is the server", (t) => {
  const input = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n';
  assert.deepEqual(new Home(t, { MESHFLEET_MCP: "1" }).json([], { input }).result, {});
  assert.match(new Home(t).failure(2, [], { input }), /Usage/);
  assert.equal(new Home(t).text(["help"]), new Home(t).text(["--help"]));
});

test("a bad value stops the server by the name that it was given under", (t) => {
  for (const [name, value] of [
    ["MESHFLEET_COMPACT_CATALOG", "maybe"],
    ["MESHFLEET_ROUTE_ADVISOR", "2"],
    ["MESHFLEET_ACCESS_PROFILE", "read"],
    ["AGENT_MESH_RETRY_BASE_MS", "-1"],
    ["AGENT_MESH_TAXONOMY", "missing.json"],
    ["AGENT_MESH_TAXONOMY", '{"top": ["leaf"]}'],
    ["MESHFLEET_TAXONOMY", '{"top": {"middle": [1]}}'],
    ["MESHFLEET_TAXONOMY", '{"top"'],
  ]) {
    const home = new Home(t, { [name]: value });
    assert.match(home.failure(2, ["mcp"]), new RegExp(`^meshledger: ${name} must be`));
    assert.match(home.failure(1, ["doctor", "--no-spawn"]), new RegExp(name));
    assert.ok(!home.has(".local"));
  }
});

test("a taxonomy is inline JSON or a file, which a worker finds from anywhere", async (t) => {
  const taxonomy = JSON.stringify({ Plants: { trees: ["Oak"] } }, null, 2);
  const home = new WorkerHome(t, { AGENT_MESH_TAXONOMY: ` ${taxonomy}` });
  home.call("register_capability", { agent_id: "a", fleet_id: "f", role: "r", skills: ["oak"] });
  const ask = ["call", "route_work", '{"description": "tree"}'];
  assert.equal(home.json(ask).matches[0].score, 0.25);

  home.write("skills.json", "\ufeff" + taxonomy.replaceAll("\n", "\r\n"));
  home.env.AGENT_MESH_TAXONOMY = "skills.json";
  await home.work(`cd /; "$ML" call route_work '${ask[2]}' > "$HOME/routed"`);
  assert.equal(JSON.parse(home.read("routed")).matches[0].score, 0.25);

  home.env.AGENT_MESH_TAXONOMY = "gone.json";
  assert.equal(home.call("ping").status, "ok");
  assert.match(home.failure(1, ask), /AGENT_MESH_TAXONOMY must be/);
});

test("the page of settings is current, and the source reads none that it lacks", (t) => {
  const table = new Home(t).text(["settings"]);
  assert.equal(table, readSource("docs/reference/settings.md"));
  const root = new URL("../../../", import.meta.url);
  const sourcesIn = (folder) =>
    readdirSync(new URL(folder, root), { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? sourcesIn(`${folder}${entry.name}/`) : folder + entry.name,
    );
  const naming = [
    "platform/",
    "settings/",
    "eventlog/",
    "mesh/",
    "projections/",
    "approvals/",
    "workers/",
    "inspect/",
    "mcp/",
    "bridges/",
    "cli/",
  ]
    .flatMap(sourcesIn)
    .filter((file) => /"(MESHFLEET|MESHLEDGER|AGENT_MESH)_\w+"/.test(readSource(file)));
  // The second has what a worker is told, which is no setting.
  assert.deepEqual(naming, ["settings/settings.hpp", "settings/worker_variables.hpp"]);
  const declared = readSource("settings/settings.hpp").match(/(?<=\.name = ")\w+/g);
  assert.deepEqual(table.match(/(?<=^\| `)\w+/gm), declared);
});
