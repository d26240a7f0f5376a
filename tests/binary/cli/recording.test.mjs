// What the hooks record of a session, and what they leave out.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { program, spawnAsync, until } from "../support/home.mjs";
import { InitHome } from "../support/init_home.mjs";
import { authorsOf, hookArgs, PlayedSession, rowsOf } from "../support/played_session.mjs";

const column = (home, query) => rowsOf(home, query).map((row) => Object.values(row).join(" "));
const peersOf = (session) => session.call("catch_up").peers.map(({ name }) => name);
const nameOf = (session) => session.call("catch_up").name;

test("prompts and commands are masked and redactable, and no file's content is kept", (t) => {
  const home = new InitHome(t);
  home.env.DEPLOY_TOKEN = "tangerine-42-bicycle";
  const session = new PlayedSession(home);
  const key = `ghp_${"a1B2".repeat(9)}`;
  session.prompt(`Add basic authentication with ${key}, tangerine-42-bicycle and password: hunter`);
  session.shell("API_KEY=abcd1234 true 'Authorization: Bearer x9y8z7w6'");
  session.write("a.c", "the unmistakable content\n");
  session.write("dist/.env", "ignored\n");
  session.write("../outside", "elsewhere\n");
  const texts = () =>
    column(home, "SELECT prompt FROM prompts UNION ALL SELECT command FROM commands");
  assert.deepEqual(texts(), [
    "Add basic authentication with ghp_[removed], [removed] and password: [removed]",
    "API_KEY=[removed] true 'Authorization: Bearer [removed]'",
  ]);
  assert.deepEqual(column(home, "SELECT path, means, added_lines FROM edits"), ["a.c tool 1"]);
  assert.equal(home.shell(`grep -rl 'unmistakable\\|tangerine' '${home.ledger}' || true`), "");

  assert.throws(
    () => session.shell("meshledger redact 1 --reason mine"),
    /an agent's session started it/,
  );
  home.text(["redact", `team/${nameOf(session)}`, "--reason", "private"]);
  assert.deepEqual(texts(), ["[redacted]", "[redacted]"]);
  assert.match(
    home.text(["why", "a.c:1"]),
    /written by +team\/claude-\w{4} [^]*asked +"\[redacted\]"/,
  );
  assert.deepEqual(home.verify().findings, []);
});

test("init says what is recorded, and the project's file turns each part off", (t) => {
  const tables = {
    prompts: "prompts",
    commands: "commands",
    edits: "edits",
    usage: "session_usage",
  };
  const home = new InitHome(t);
  const init = () => home.text(["init", "claude", "--write"]).replace(/\s+/g, " ");
  assert.match(init(), /records your prompts, its shell commands, fingerprints .* token usage/);
  const record = (setting) =>
    home.write("project/.meshledger/project.yaml", `record: ${setting}\n`);

  record("false");
  new PlayedSession(home).prompt("Go").shell("true");
  assert.ok(!home.has(".local/share/meshledger"));
  assert.doesNotMatch(init(), /records/);

  for (const part of Object.keys(tables)) {
    record(`{${part}: off}`);
    const session = new PlayedSession(home).prompt("Go");
    session.shell(`echo text > ${part}.txt`);
    session.tell("Stop", { usage: { input_tokens: 1 } });
    // Its shell has left the repository.
    session.cwd = home.path;
    session.prompt("Go on");
    for (const [each, table] of Object.entries(tables)) {
      const rows = column(home, `SELECT 1 FROM ${table} WHERE session_id = '${session.id}'`);
      assert.equal(rows.length > 0, each !== part, `${table} with ${part} off`);
    }
    if (part === "edits") assert.deepEqual(authorsOf(home, "edits.txt"), ["unknown"]);
    if (part === "prompts") assert.doesNotMatch(init(), /your prompts,/);
  }
});

test("with a mistake in the project's file nothing is recorded, but claims still hold", (t) => {
  const home = new InitHome(t);
  const session = new PlayedSession(home);
  home.claim("a.c");
  home.write("project/.meshledger/project.yaml", "record: {promts: false}\n");
  const input = session.inputFor("UserPromptSubmit", { prompt: "Private" });
  assert.match(home.failure(1, hookArgs, { input }), /not recorded: .*project.yaml.*promts/);
  assert.deepEqual(rowsOf(home, "SELECT * FROM prompts"), []);
  assert.match(session.write("a.c", "x"), /alice holds a.c/);
});

test("an ended session is nobody's peer and holds no file, and comes back as the same agent", (t) => {
  const home = new InitHome(t);
  const [one, other] = [new PlayedSession(home), new PlayedSession(home)];
  const name = nameOf(one);
  assert.deepEqual(peersOf(other), [name]);
  one.call("claim_paths", { paths: ["src"], reason: "Adding retries" });
  assert.equal(one.write("src/a.c", "x\n"), undefined);
  assert.match(
    other.write("src/a.c", "y\n"),
    new RegExp(`${name} holds src/a.c .*"Adding retries".*send_message, to_agent_id "${name}"`),
  );
  home.shell("ln -s src link; git worktree add -q ~/second");
  assert.match(other.write("link/a.c", "y\n"), /holds src\/a.c/);
  assert.match(other.write("../second/src/b.c", "y\n"), /holds src\/b.c/);

  one.tell("SessionEnd", { reason: "prompt_input_exit" });
  assert.deepEqual(peersOf(other), []);
  assert.equal(other.write("src/a.c", "y\n"), undefined);
  other.call("send_message", { to_agent_id: name, type: "alert", payload: "while you were away" });
  const { additionalContext } = one.tell("SessionStart", { source: "resume" }).hookSpecificOutput;
  assert.match(additionalContext, /while you were away/);
  assert.deepEqual(peersOf(other), [name]);
  assert.deepEqual(one.call("catch_up").claims, []);
  assert.deepEqual(home.verify().findings, []);
});

test("a session whose host was killed is ended when the next one starts", async (t) => {
  const home = new InitHome(t);
  const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "killed" });
  const host = `require("child_process").execFileSync("${program}", ${JSON.stringify(hookArgs)}, {input: '${input}'})`;
  await spawnAsync(process.execPath, ["-e", host], { env: home.env, cwd: home.cwd });
  assert.deepEqual(peersOf(new PlayedSession(home)), []);
  assert.deepEqual(column(home, "SELECT id, reason FROM sessions WHERE ended_at NOT NULL"), [
    "killed lost",
  ]);
});

test("hooks that run at once make one agent, and a model's own name replaces it", async (t) => {
  const home = new InitHome(t);
  const input = JSON.stringify({
    hook_event_name: "UserPromptSubmit",
    session_id: "s",
    prompt: "Go",
  });
  const runs = await Promise.all([1, 2, 3, 4].map(() => home.runAsync(hookArgs, { input })));
  assert.deepEqual(
    runs.map(({ status, stderr }) => status + stderr),
    ["0", "0", "0", "0"],
  );
  assert.equal(rowsOf(home, "SELECT * FROM joined_agents").length, 1);

  const server = home.serve();
  await server.call("join_fleet", { fleet: "team", name: "bob" });
  await server.call("claim_paths", { paths: ["a.c"] });
  const session = new PlayedSession(home, null, { id: "s", source: "compact" });
  assert.equal(session.write("a.c", "a line of its own\n"), undefined);
  assert.deepEqual([authorsOf(home, "a.c"), peersOf(session)], [["bob"], []]);
  assert.deepEqual(home.verify().findings, []);
});

test("a transcript's usage is counted once, and not what a session was resumed with", (t) => {
  const home = new InitHome(t);
  const turn = (id, output_tokens) =>
    `${JSON.stringify({ type: "assistant", message: { id, model: "m1", usage: { input_tokens: 1, cache_read_input_tokens: 99, output_tokens } } })}\n`;
  const transcript = home.write("old.jsonl", turn("paid", 5));
  const session = new PlayedSession(home, null, { id: "old", source: "resume" });
  for (const more of [
    turn("a", 1) + turn("a", 7),
    turn("a", 10) + turn("b", 10).slice(0, -9),
    turn("b", 10).slice(-9),
    "",
  ]) {
    appendFileSync(transcript, more);
    session.tell("Stop");
  }
  assert.deepEqual(
    column(home, "SELECT model, sum(input_tokens), sum(output_tokens) FROM session_usage"),
    ["m1 200 20"],
  );
});

test("a hook that fails or hangs never has the status that blocks its host", (t) => {
  const home = new InitHome(t);
  const session = new PlayedSession(home);
  for (const input of ["", "{", "\xff"]) home.failure(1, hookArgs, { input });
  for (const odd of [
    [],
    { hook_event_name: "PostToolUse", session_id: 7, tool_name: "Write", tool_input: 1 },
  ])
    assert.equal(home.text(hookArgs, { input: JSON.stringify(odd) }), "");
  home.failure(1, ["hook", "--host", "nobody"], { input: "{}" });

  const input = session.inputFor("PreToolUse", {
    tool_name: "Bash",
    tool_input: { command: "make" },
  });
  home.script("bin/git", "exec sleep 600");
  assert.match(home.failure(1, hookArgs, { input }), /gave up waiting/);
  home.write(".local/share/meshledger/log.mdb", "damaged".repeat(2000));
  home.failure(1, hookArgs, { input });
  rmSync(home.ledger, { recursive: true });
});

test("the hook of an earlier init records nothing until init is run again, and doctor says so", (t) => {
  const home = new InitHome(t);
  const hooks = { Stop: [{ hooks: [{ type: "command", command: `${program} hook --json` }] }] };
  const file = home.write("project/.claude/settings.local.json", JSON.stringify({ hooks }));
  const input = JSON.stringify({
    hook_event_name: "UserPromptSubmit",
    session_id: "s",
    prompt: "Go",
  });
  home.text(["hook", "--json"], { input });
  assert.ok(!home.has(".local/share/meshledger"));
  const finding = () => {
    const { checks } = JSON.parse(home.run(["doctor", "--json", "--no-spawn"]).stdout);
    const { status, detail, fix } = checks.find(({ check }) => check === "claude-hooks");
    return `${status} ${detail} ${fix}`;
  };
  assert.match(finding(), /^warn .*do not record.*meshledger init claude --write/);

  home.text(["init", "claude", "--write"]);
  const commands = JSON.parse(readFileSync(file)).hooks.Stop.map((group) => group.hooks[0].command);
  assert.deepEqual(commands, [
    `${program} hook --json --host claude`,
    `${program} hook --wait --host claude`,
  ]);
  assert.match(finding(), /^warn they are installed, but have not fired.*start claude here/);
  new PlayedSession(home);
  assert.match(finding(), /^ok they recorded a session/);
});

test("mail wakes a session only while it is idle, and only so often between two prompts", async (t) => {
  const home = new InitHome(t);
  home.write("project/.meshledger/project.yaml", "max_wakes: 1\n");
  const session = new PlayedSession(home, "alice").prompt("Go");
  const send = () =>
    home.call(
      "send_message",
      { to_agent_id: "alice", type: "alert", payload: "hello" },
      home.as("bob"),
    );
  const wait = () => {
    const waiter = spawn(program, ["hook", "--wait", "--host", "claude"], {
      env: session.env,
      cwd: home.cwd,
    });
    waiter.stdin.end(session.inputFor("Stop"));
    return waiter;
  };
  const first = wait();
  session.tell("Stop");
  send();
  assert.equal(await until(() => first.exitCode), 2);

  session.prompt("<task-notification>").tell("Stop");
  const second = wait();
  send();
  // A waiter looks twice a second.
  await sleep(1500);
  assert.equal(second.exitCode, null);
  session.prompt("Go on").tell("Stop");
  send();
  assert.equal(await until(() => second.exitCode), 2);

  const third = wait();
  session.tell("SessionEnd", { reason: "other" });
  await until(() => third.exitCode === 0);
  assert.deepEqual(column(home, "SELECT prompt FROM prompts"), ["Go", "Go on"]);
});
