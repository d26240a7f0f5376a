// Premade agents, launching a template, and the identity of the build.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, readFileSync, realpathSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home, program, shellBlocksOf } from "../support/home.mjs";
import { agentOf, done, WorkerHome } from "../support/worker_home.mjs";

const definition = (...lines) => ["---", ...lines, "---", "The body: no YAML [", ""].join("\n");

test("premade agents come from four folders, and the first of a stem wins", (t) => {
  const home = new Home(t);
  home.cwd = join(home.path, "project");
  home.write("project/.opencode/agents/b.md", definition("name: Bee", "mode: primary"));
  home.write("project/.opencode/agents/deep/no.md", definition());
  home.write("project/.opencode/agents/no.txt", definition());
  home.write(".config/opencode/agents/b.md", definition("name: Hidden"));
  home.write(".config/opencode/agents/a.md", definition());
  home.write(
    "project/.claude/agents/c.md",
    definition("description: >", "  Two", "  lines", "tools: [Read]"),
  );
  home.write(".claude/agents/d.md", definition("name: 7", "description: 'It''s quoted' # aside"));
  const agent = (filename, runtime, more) => ({
    filename,
    name: filename,
    description: "",
    mode: "subagent",
    runtime,
    ...more,
  });
  assert.deepEqual(home.call("list_agents"), {
    count: 4,
    agents: [
      agent("b", "opencode-cli", { name: "Bee", mode: "primary" }),
      agent("a", "opencode-cli"),
      agent("c", "claude-cli", { description: "Two lines" }),
      agent("d", "claude-cli", { name: "7", description: "It's quoted" }),
    ],
  });
});

test("front matter reads the same as people save it, and a skipped file says why", (t) => {
  const home = new Home(t);
  const description = 'Use it for: "SQL", and more:';
  const clean = definition("name: Médic", `description: ${description}`);
  const saved = {
    clean,
    windows: "\ufeff" + clean.replaceAll("\n", "\r\n"),
    padded: "\n" + clean.replaceAll("\n", "  \n"),
    ended: clean.slice(0, clean.indexOf("\nThe body")),
  };
  const broken = {
    bare: ["# Notes", /does not open with front matter/],
    endless: ["---\nname: x\n", /no closing line/],
    wide: [Buffer.from("\ufeff" + clean, "utf16le"), /in UTF-8/],
  };
  for (const [stem, text] of Object.entries(saved)) home.write(`.opencode/agents/${stem}.md`, text);
  for (const [stem, [text]] of Object.entries(broken))
    home.write(`.opencode/agents/${stem}.md`, text);
  execFileSync("mkfifo", [join(home.path, ".opencode/agents/pipe.md")]);
  broken.pipe = [, /not a regular file/];

  const { agents, skipped } = home.call("list_agents");
  assert.deepEqual(
    agents.map((agent) => [agent.name, agent.description]),
    Array(4).fill(["Médic", description]),
  );
  assert.equal(skipped.length, 4);
  for (const { path, reason } of skipped)
    assert.match(reason, broken[path.match(/(\w+)\.md$/)[1]][1]);
});

test("a value that is no YAML text means what it says, and spoils no other", (t) => {
  const home = new Home(t);
  const values = [
    "[Beta] Reviews",
    "**Use** it",
    '"Clean" code',
    "`git` helper",
    "@me",
    "'It's fine'",
    "!important one",
    "&more",
    "[a, b]",
    "[".repeat(30000),
  ];
  const read = (...lines) => {
    home.write(
      ".claude/agents/a.md",
      definition("tools: *", ...lines, "permission:", "\t*: ask", "mode:"),
    );
    return home.call("list_agents").agents[0];
  };
  for (const value of values) assert.equal(read(`description: ${value}`).description, value);
  assert.equal(
    read("description: For: one", "  and two", "<example>").description,
    "For: one and two",
  );
  assert.equal(read('description: "a\\nb"', "Context: any").description, "a\nb");
  assert.equal(read().mode, "subagent");
});

test("spawning a premade agent registers what its file says that it can do", async (t) => {
  const home = new WorkerHome(t);
  home.write(
    ".opencode/agents/dba.md",
    definition("name: Tuner", "description: Expert in SQL: slow queries"),
  );
  const fleet = home.spawn(
    agentOf("", { agent: "dba" }),
    agentOf(""),
    agentOf("", { agent: "unknown" }),
    agentOf("", { agent: "dba" }),
  );
  await home.ended(fleet);
  const [first, , , last] = fleet.agent_ids;
  const { matches } = home.call("route_work", { description: "slow", top_n: 9 });
  assert.deepEqual(
    matches,
    [first, last].map((agent_id) => ({ agent_id, score: 3, role: "Tuner", weight: 3 })),
  );
  assert.equal(home.sql("SELECT skills FROM capabilities")[0].skills, '["sql","slow","queries"]');
  assert.deepEqual(home.verify().findings, []);
});

test("a premade agent is sought in its own runtime's folders first", async (t) => {
  const home = new WorkerHome(t, {
    MESHFLEET_CLAUDE_COMMAND: "true",
    MESHFLEET_OPENCODE_COMMAND: "true",
  });
  home.write(".opencode/agents/rev.md", definition("name: open"));
  home.write(".claude/agents/rev.md", definition("name: claude"));
  await home.ended(
    home.spawn(
      ...["claude-cli", "opencode-cli"].map((runtime) => agentOf("", { agent: "rev", runtime })),
    ),
  );
  assert.deepEqual(home.json(["sql", "--json", "SELECT role FROM capabilities"]), [
    { role: "claude" },
    { role: "open" },
  ]);
});

test("a template starts a fleet only with launch, and with all its fields", async (t) => {
  const home = new WorkerHome(t, { MESHLEDGER_DEFAULT_RUNTIME: "local-demo" });
  home.write("sub/file");
  const script = `echo "$PWD $MESHLEDGER_ACCESS" > "$HOME/seen"; ${done}`;
  const agents = [agentOf(script, { runtime: "command", cwd: "sub", access: "write" })];
  home.call("save_fleet_template", { name: "job", agents });
  assert.deepEqual(home.call("spawn_from_template", { name: "job" }).spec, { agents });
  assert.deepEqual(home.call("list_fleets").fleets, []);

  const request = { name: "job", launch: true, idempotency_key: "once" };
  const fleet = home.call("spawn_from_template", request);
  assert.equal((await home.ended(fleet))[0].status, "complete");
  assert.equal(home.read("seen"), `${home.path}/sub write\n`);
  home.call("save_fleet_template", { name: "job", agents: [agentOf("", { runtime: "nothing" })] });
  assert.deepEqual(home.call("spawn_from_template", request), fleet);
  assert.equal(
    home.refusal("spawn_from_template", { name: "job", launch: true }).code,
    "unknown_runtime",
  );
  assert.deepEqual(home.verify().findings, []);
});

test("the build names its commit and its own hash", (t) => {
  const home = new Home(t);
  const source = new URL("../../../", import.meta.url);
  const head = spawnSync("git", ["rev-parse", "--verify", "--quiet", "HEAD"], {
    cwd: source,
    encoding: "utf8",
  });
  const identity = home.call("get_build_identity");
  assert.equal(identity.status, "ok");
  assert.equal(
    identity.source_commit,
    (existsSync(new URL(".git", source)) && head.stdout.trim()) || null,
  );
  assert.equal(`meshledger ${identity.package_version}\n`, home.text(["--version"]));
  const { entrypoints, ...summary } = identity;
  assert.deepEqual(entrypoints, {
    [realpathSync(program)]: createHash("sha256").update(readFileSync(program)).digest("hex"),
  });
  assert.deepEqual(home.call("get_health").build_identity, identity);
  assert.deepEqual(home.call("get_health", { verbosity: "summary" }).build_identity, summary);
});

test("a server whose program was replaced says so", async (t) => {
  const home = new Home(t);
  const installed = join(home.path, "meshledger");
  const install = (source) => (
    copyFileSync(source, `${installed}.new`),
    renameSync(`${installed}.new`, installed)
  );
  install(program);
  const server = home.serve({ file: installed });
  await server.call("ping");
  install(program);
  assert.equal((await server.call("get_health")).status, "ok");
  install("/bin/sh");
  const { status, problems, build_identity } = await server.call("get_health");
  assert.deepEqual([status, build_identity.status], ["error", "mismatch"]);
  assert.match(problems[0], /restart the server/);
});

test("the manual's examples of routing and advice run", async (t) => {
  const home = new WorkerHome(t);
  const [routing, templates] = shellBlocksOf("docs/guides/routing.md").map((script) =>
    home.shell(script),
  );
  assert.ok(routing.includes(`"weight": ${(2 + 1 / 12) * 1.1}`), routing);
  const fleet = { fleet_id: templates.match(/"fleet_id": "(.*)"/)[1] };
  assert.equal((await home.collect(fleet)).delivered, 1);
  assert.match(
    home.shell(shellBlocksOf("docs/reference/advice.md")[0]),
    /"local".*"cloud".*PRIVACY_MISMATCH/s,
  );
});
