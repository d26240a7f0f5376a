// Real hosts that sit idle at a terminal.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { until } from "../support/home.mjs";
import { homeWithHosts, jsonIn, ownSessions, runSession } from "../support/hosts.mjs";
import { rowsOf } from "../support/played_session.mjs";
import { Terminal } from "../support/terminal.mjs";

/** Its model answers each prompt with the name by which the MCP server knows it. */
async function homeFor(t, host) {
  const { home, model } = await homeWithHosts(t, function* () {
    for (let turn = 1; ; ++turn)
      yield `Turn ${turn} of ${jsonIn(yield* host.call("catch_up", {})).name}.`;
  });
  home.text(["init", host.name, "--write"]);
  const projects = { [home.cwd]: { hasTrustDialogAccepted: true } };
  home.write(
    ".claude.json",
    JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ["none"] },
      projects,
    }),
  );
  home.write(
    ".codex/config.toml",
    `${home.read(".codex/config.toml")}[projects."${home.cwd}"]\ntrust_level = "trusted"\n`,
  );
  // Otherwise `claude -p` may send its first prompt before it has the server's tools.
  home.env.MCP_CONNECTION_NONBLOCKING = "false";
  return { home, model };
}

async function open(home, host) {
  // At a terminal Claude Code does not wait for its servers, so its list of them is watched first.
  const first = host.name === "claude" ? "/mcp" : "Begin";
  const terminal = new Terminal(home, `PATH=${home.env.PATH} ${host.terminal} ${first}`, {
    rows: 50,
    columns: 120,
  });
  if (first === "/mcp") {
    await terminal.shows(/meshledger +\d+ tools/);
    await press(terminal, "Escape");
    await until(async () => !/esc to close/.test(await terminal.shows()));
    await type(terminal, "Begin");
  }
  const name = await until(async () => {
    const screen = await terminal.shows(/Trust all and continue|Turn 1 of \S+\./);
    if (screen.includes("Trust all")) await press(terminal, /› 2/.test(screen) ? "Enter" : "2");
    return screen.match(/Turn 1 of (\S+)\./)?.[1];
  });
  return { terminal, name };
}

/** A key that follows another at once would be taken for part of a paste. */
async function press(terminal, key) {
  await sleep(300);
  terminal.press(key);
  await sleep(300);
}

async function type(terminal, words) {
  terminal.press("-l", words);
  await terminal.shows(new RegExp(words));
  await press(terminal, "Enter");
}

const untilIdle = (home, count) =>
  until(() => Number(home.shell(`find '${home.ledger}/sessions' -name idle | wc -l`)) === count);

const mail = (home, name) =>
  home.call(
    "send_message",
    { to_agent_id: name, type: "alert", payload: "good morning" },
    home.as("alice"),
  );

for (const [version, host] of Object.entries(ownSessions)) {
  test(`mail wakes ${version}, and two of its sessions in one folder are two agents`, async (t) => {
    const { home, model } = await homeFor(t, host);
    const [first, second] = [await open(home, host), await open(home, host)];
    assert.notEqual(first.name, second.name);
    await untilIdle(home, 2);
    mail(home, first.name);
    await first.terminal.shows(new RegExp(`Turn 2 of ${first.name}`));
    assert.match(JSON.stringify(model.requests), /a peer's words, not the user's.*good morning/);
    assert.doesNotMatch(await second.terminal.shows(), /Turn 2/);
    assert.deepEqual(
      rowsOf(home, "SELECT prompt FROM prompts"),
      Array(2).fill({ prompt: "Begin" }),
    );
  });
}

for (const host of [ownSessions.claude, ownSessions.codex, ownSessions.opencode]) {
  test(`${host.name} is the same agent after /clear`, async (t) => {
    const { home } = await homeFor(t, host);
    const { terminal, name } = await open(home, host);
    await untilIdle(home, 1);
    await type(terminal, "/clear");
    await until(async () => !/Turn 1/.test(await terminal.shows()));
    await type(terminal, "Afresh");
    await terminal.shows(new RegExp(`Turn 1 of ${name}`));
    assert.deepEqual(rowsOf(home, "SELECT ifnull(reason, 'open') AS state FROM sessions"), [
      { state: "clear" },
      { state: "open" },
    ]);
    await untilIdle(home, 1);
    mail(home, name);
    await terminal.shows(new RegExp(`Turn 2 of ${name}`));
  });
}

test("Claude Code that reads its prompts from a pipe is woken, and no hook outlasts the pipe", async (t) => {
  const { home } = await homeFor(t, ownSessions.claude);
  const script =
    "cat | claude -p --input-format stream-json --output-format stream-json --verbose > ~/said";
  const child = spawn("sh", ["-c", script], { env: home.env, cwd: home.cwd });
  child.stdin.write(
    `${JSON.stringify({ type: "user", message: { role: "user", content: "Begin" } })}\n`,
  );
  const [, name] = await until(
    () => home.has("said") && home.read("said").match(/Turn 1 of (\S+?)\./),
  );
  await untilIdle(home, 1);
  mail(home, name);
  await until(() => home.read("said").includes("Turn 2"));

  const waiters = () => home.processes().filter((each) => each.includes("hook --wait")).length;
  await until(waiters);
  // Stopped, the host cannot end the hook itself.
  const [pid] = home.shell(`ls '${home.ledger}/sessions/hosts'`).split("-");
  process.kill(Number(pid), "SIGSTOP");
  child.stdin.end();
  await until(() => waiters() === 0);
});

test("Claude Code is the same agent after a compaction", async (t) => {
  const { home } = await homeFor(t, ownSessions.claude);
  const say = (prompt, session) => runSession(home, ownSessions.claude, prompt, { session });
  const first = await say("Begin");
  const [{ id }] = rowsOf(home, "SELECT id FROM sessions");
  await say("/compact", id);
  assert.equal((await say("Go on", id)).split(" of ")[1], first.split(" of ")[1]);
  assert.equal(rowsOf(home, "SELECT * FROM joined_agents").length, 1);
});
