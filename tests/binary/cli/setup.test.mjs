import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  lstatSync,
  realpathSync,
  statSync,
  symlinkSync,
  truncateSync,
} from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { Home, message, program } from "../support/home.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

const server = [realpathSync(program), "mcp", "--toolsets", "core,changes"];

test("init prints each host's entry, and writes nothing", (t) => {
  const home = new Home(t);
  for (const host of ["claude", "cursor", "generic"]) {
    const { command, args } = home.json(["init", host]).mcpServers.meshledger;
    assert.deepEqual([command, ...args], server);
  }
  assert.deepEqual(home.json(["init", "opencode", "--ledger", "x"]).mcp.meshledger.command, [
    ...server,
    "--ledger",
    join(home.path, "x"),
  ]);
  assert.match(home.text(["init", "codex"]), /^\[mcp_servers.meshledger\]\ncommand = "\//);
  assert.match(home.text(["init"]), /claude\|opencode\|codex\|cursor\|generic/);
  assert.match(home.failure(2, ["init", "cluade"]), /did you mean claude\?/);
  assert.match(home.failure(1, ["init", "generic", "--write"]), /nothing was written/);
  assert.equal(home.shell("ls -A"), "");
});

test("init --write keeps what is there, and a second run changes nothing", (t) => {
  const home = new Home(t);
  const mine = { hooks: [{ type: "command", command: "tracker hook --json" }] };
  const others = { other: { command: "x" }, meshledger: { command: "/old", env: { A: "b" } } };
  home.write(".git/HEAD");
  home.write("src/a");
  symlinkSync(
    home.write("linked.json", JSON.stringify({ mcpServers: others, ratio: 0.7 }), 0o640),
    join(home.path, ".mcp.json"),
  );
  home.write(
    ".claude/settings.local.json",
    `\uFEFF{\r\n"hooks": {"Stop": [${JSON.stringify(mine)},]},\r\n}`,
  );
  home.write(".codex/config.toml", '# Mine\nmodel = "m"');
  home.write("opencode.json", "\n");
  const wrapped = [{ command: "MESHLEDGER_AGENT=team/me /bin/meshledger hook --json || true" }];
  home.write(".cursor/hooks.json", JSON.stringify({ hooks: { stop: wrapped } }));

  const hosts = ["claude", "codex", "opencode", "cursor"];
  for (const host of hosts) home.text(["init", host, "--write"], { cwd: join(home.path, "src") });
  for (const host of hosts) assert.doesNotMatch(home.text(["init", host, "--write"]), /Wrote/);

  const { mcpServers, ratio } = JSON.parse(home.read("linked.json"));
  assert.deepEqual(
    [mcpServers.other, mcpServers.meshledger.env, mcpServers.meshledger.command, ratio],
    [others.other, { A: "b" }, server[0], 0.7],
  );
  assert.ok(lstatSync(join(home.path, ".mcp.json")).isSymbolicLink());
  assert.equal(statSync(join(home.path, "linked.json")).mode & 0o777, 0o640);
  const { hooks, permissions } = JSON.parse(home.read(".claude/settings.local.json"));
  assert.deepEqual([hooks.Stop[0], hooks.Stop.length], [mine, 3]);
  assert.deepEqual(JSON.parse(home.read(".cursor/hooks.json")).hooks.stop, wrapped);
  assert.ok(!permissions.allow.includes("mcp__meshledger__spawn_fleet"));
  assert.doesNotMatch(home.read(".claude/settings.local.json"), /[^\r]\n/);
  assert.match(
    home.read(".codex/config.toml"),
    /^# Mine\nmodel = "m"\n\n\[mcp_servers.meshledger\]/,
  );
});

test("init --write only adds: the user's numbers, escapes and layout stay as they are", (t) => {
  const home = new Home(t);
  const own = '"n": [0.9868011474609375, 12345678901234567890123, 1.0, -0, 1e400, "\\u00e9"]';
  const server = '"old": {"timeout": 1.50}';
  for (const [before, kept] of [
    [`{\n\t${own},\n\t"mcpServers": {\n\t\t${server}\n\t}\n}\n`, `\t\t${server},\n\t\t"meshledger`],
    [`\ufeff{\r\n    ${own},\r\n}`, `${own},\r\n    "mcpServers": {\r\n`],
    [`{"mcpServers": 1, ${own}, "mcpServers": {${server},}}`, `{${server}, "meshledger": {"`],
  ]) {
    home.write(".mcp.json", before);
    home.text(["init", "claude", "--write"]);
    const after = home.read(".mcp.json");
    assert.ok(after.includes(own) && after.includes(kept), after);
    assert.equal(JSON.parse(after).mcpServers.meshledger.command, program);
  }
});

test("a hook survives a path that needs quoting, and follows the program when it moves", (t) => {
  const home = new Home(t, { MESHLEDGER_AGENT: "team/bob" });
  home.env.MESHLEDGER_DIR = join(home.path, "$(my) 'ledger'");
  home.text(["init", "cursor", "--write"]);
  const moved = home.write("it's $here/ml", "", 0o755);
  copyFileSync(program, moved);
  execFileSync(moved, ["init", "cursor", "--write"], { env: home.env, cwd: home.cwd });
  home.call("send_message", { to_agent_id: "bob", type: "alert", payload: "ring" });

  const [{ command }, ...more] = JSON.parse(home.read(".cursor/hooks.json")).hooks.stop;
  assert.deepEqual(more, []);
  assert.match(command, /\$here/);
  delete home.env.MESHLEDGER_DIR;
  assert.match(home.shell(`echo '{"hook_event_name": "stop"}' | ${command}`), /ring/);
});

test("init --write says why it cannot, and then writes nothing at all", (t) => {
  for (const [host, file, content, cause] of [
    ["opencode", "opencode.json", '{ // mine\n"model": "m"}', /comments/],
    ["opencode", ".opencode/plugins/meshledger.ts", "// mine", /did not write this file/],
    ["claude", ".claude/settings.local.json", '{"hooks": [1]}', /'hooks' is not an object/],
    ["claude", ".mcp.json", '{"a": ', /cut off/],
    ["cursor", ".cursor/mcp.json", "[]", /not a JSON object/],
    ["codex", ".codex/config.toml", "a = ", /not TOML, at line 1/],
    ["codex", ".codex/config.toml", "mcp_servers = {}", /cannot be added/],
    ["codex", ".codex/config.toml", '[mcp_servers."meshledger"]\ncommand = "x"', /has a table/],
  ]) {
    const home = new Home(t);
    home.write(file, content);
    assert.match(home.failure(1, ["init", host, "--write"]), cause);
    assert.deepEqual([home.shell("find . -type f"), home.read(file)], [`./${file}\n`, content]);
  }
});

test("toolsets narrow the list, and core is small", async (t) => {
  const home = new Home(t);
  const listed = async (...args) => (await home.serve({ args }).request("tools/list")).result.tools;
  const namesOf = (tools) => tools.map(({ name }) => name);
  const core = await listed("--toolsets", "core");
  assert.ok(core.length <= 20);
  assert.ok(
    Buffer.byteLength(JSON.stringify({ tools: core })) <= 14 * 1024,
    `${JSON.stringify(core).length} bytes`,
  );

  const { instructions } = (await home.serve().request("initialize", {})).result;
  assert.ok(Buffer.byteLength(instructions) < 2000);
  const all = namesOf(await listed());
  for (const name of all.filter((name) => name.includes("_") && instructions.includes(name)))
    assert.ok(namesOf(core).includes(name), name);

  assert.deepEqual(all.slice(0, 5), [
    "spawn_fleet",
    "fleet_status",
    "list_fleets",
    "set_fleet_timeout",
    "collect_results",
  ]);
  assert.equal(all.indexOf("join_fleet"), 40);
  assert.deepEqual(
    namesOf(
      await listed(
        "--toolsets",
        "team, fleets,messages,councils,discussions,graph,routing,advice,audit,changes",
      ),
    ),
    all,
  );
  assert.match(
    home.failure(2, ["mcp", "--toolsets", "cor"]),
    /no toolset 'cor'; choose from all, core/,
  );
});

test("a worker is offered only what it can use", async (t) => {
  const list = `echo '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' | "$ML" mcp > "$HOME/tools"`;
  for (const [depth, maySpawn] of [
    ["1", false],
    ["2", true],
  ]) {
    const home = new WorkerHome(t, { MESHLEDGER_MAX_DEPTH: depth });
    await home.work(list);
    const names = JSON.parse(home.read("tools")).result.tools.map(({ name }) => name);
    assert.deepEqual(
      ["send_message", "spawn_fleet", "join_fleet", "verify_ledger", "reply_discussion"].map(
        (name) => names.includes(name),
      ),
      [true, maySpawn, false, false, false],
    );
  }
});

function checkup(home, ...args) {
  const { status, stdout } = home.run(["doctor", "--json", ...args]);
  const { schema, checks } = JSON.parse(stdout);
  assert.equal(schema, "meshfleet.doctor/v1");
  for (const { status, fix } of checks) assert.equal(status === "ok", fix === undefined);
  assert.equal(status, checks.some(({ status }) => status === "fail") ? 1 : 0);
  return Object.fromEntries(
    checks.map(({ check, status, detail, fix }) => [check, `${status}: ${detail}. ${fix}`]),
  );
}

test("doctor shakes hands, tries each runtime, and creates no ledger", (t) => {
  const home = new Home(t);
  home.write("bin/claude", "#!/bin/sh\necho a warning >&2; echo 9.9", 0o755);
  home.write("bin/codex", "#!/bin/sh\necho broken; exit 3", 0o755);
  home.env.PATH = join(home.path, "bin");
  const checks = checkup(home);
  assert.match(checks["mcp-handshake"], /^ok: .* tools/);
  assert.match(checks["opencode-client"], /^warn: .*npm install/);
  assert.match(checks["claude-client"], /^ok: .*version 9.9/);
  assert.match(checks["codex-client"], /^warn: .*broken/);
  home.write("bin/codex", "#!/bin/sh\necho 1.0; echo no such library >&2; exit 3", 0o755);
  assert.match(checkup(home)["codex-client"], /^warn: .*no such library/);
  assert.equal(checkup(home, "--no-spawn")["mcp-handshake"], undefined);
  assert.match(home.text(["doctor"]), /warn +git .*\n +Fix: install git/);
  assert.ok(!home.has(".local"));
});

test("doctor names what is wrong with the settings and the ledger", async (t) => {
  const home = new Home(t);
  const checkupWith = (env) =>
    checkup(Object.assign(Object.create(home), { env: { ...home.env, ...env } }));
  await home.serve().fill(1);
  await home.servers[0].end();
  assert.match(checkup(home)["event-log"], /^ok: 1001 events/);
  assert.match(
    checkupWith({ MESHLEDGER_MAX_WORKERS: "many" }).settings,
    /^fail: MESHLEDGER_MAX_WORKERS/,
  );
  assert.match(checkupWith({ MESHLEDGER_TOKEN: "x" }).identity, /^fail: .*malformed/);
  assert.match(
    checkupWith({ MESHLEDGER_DIR: `${home.write("file")}/ledger` })["ledger-path"],
    /^fail: .*not a folder/,
  );
  assert.match(checkupWith({ TMPDIR: "/nowhere" })["mcp-handshake"], /^fail: .*TMPDIR/);
  home.write(".local/share/meshledger/projections.db", "nonsense".repeat(1000));
  assert.match(checkup(home).tables, /^warn: .*rebuild/);
  truncateSync(join(home.ledger, "log.mdb"), 16384);
  assert.match(checkup(home)["ledger-open"], /^fail: .*cut short.*backup/);
});

test("a mistyped subcommand or tool gets a suggestion, and a far one none", (t) => {
  const home = new Home(t);
  assert.match(
    home.failure(2, ["verfiy", "--json"]),
    /no subcommand verfiy; did you mean verify\?/,
  );
  assert.match(home.failure(2, ["--ledger", "x", "check_claims"]), /did you mean check-claims\?/);
  assert.match(home.failure(2, ["call", "catchup"]), /did you mean catch_up\?/);
  assert.doesNotMatch(home.failure(2, ["frobnicate"]), /did you mean/);
});

test("sql reads the tables as they are now, and keeps text as text", async (t) => {
  const home = new Home(t);
  await home.serve().call("send_message", message({ payload: "=1+1\u001b[2J\n" }));
  const query = "SELECT payload, 0.5 AS half, -1 AS less, correlation_id FROM messages; -- all";
  assert.deepEqual(home.json(["sql", query, "--json"]), [
    { payload: "=1+1\u001b[2J\n", half: 0.5, less: -1, correlation_id: null },
  ]);
  assert.match(
    home.text(["sql", "-"], { input: query }),
    /^payload +half.*\n=1\+1\\u001b\[2J\\u000a +0.5 +-1 +NULL\n$/,
  );
  assert.deepEqual(home.json(["sql", "SELECT -1e999 AS far", "--json"]), [{ far: -Infinity }]);
  assert.match(home.text(["sql", query, "--csv"]), /\r\n"'=1\+1\\u001b\[2J\\u000a",0.5,-1,\r\n$/);
});

test("sql refuses all that is not one query, and changes nothing", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  for (const [query, cause] of [
    ["DELETE FROM messages RETURNING id", /only a query/],
    ["WITH x AS (SELECT 1) UPDATE messages SET payload = ''", /only a query/],
    ["PRAGMA user_version = 9", /only a query/],
    ["PRAGMA journal_mode = DELETE", /only a query/],
    ["ATTACH 'other.db' AS other", /only a query/],
    ["VACUUM INTO 'other.db'", /only a query/],
    ["-- nothing", /no statement/],
    ["SELECT 1; DROP TABLE messages", /one statement/],
    ["SELECT * FROM mesages", /no such table: mesages/],
    ["SELECT load_extension('x')", /not authorized/],
  ]) {
    assert.match(home.failure(2, ["sql", "--", query]), cause);
  }
  assert.doesNotMatch(home.shell("find ."), /other.db|evidence/);
  assert.equal(home.verify().ok, true);
});
