// Real hosts that a person starts with no variable, configured by `init --write` alone.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { program, until } from "../support/home.mjs";
import { homeWithHosts, jsonIn, ownSessions, runSession } from "../support/hosts.mjs";
import { authorsOf, rowsOf, why } from "../support/played_session.mjs";

const column = (home, query) => rowsOf(home, query).map((row) => Object.values(row).join(" "));

const turnsOf = (model) => model.requests.filter(({ tools }) => tools?.length > 0).length;

function assertUsageOf(home, turns) {
  assert.deepEqual(
    column(home, "SELECT sum(input_tokens), sum(output_tokens) FROM session_usage"),
    [`${turns * 100} ${turns * 10}`],
  );
}

/** Has OpenCode's plugin run `script` before each hook that tells of usage. */
function beforeUsage(home, script) {
  home.text(["init", "opencode", "--write"]);
  home.write(
    "hook",
    `#!/bin/sh
input=$(cat)
case $input in *'"Usage"'*) ${script} ;; esac
printf %s "$input" | ${program} "$@"\n`,
    0o755,
  );
  const plugin = "project/.opencode/plugins/meshledger.ts";
  home.write(
    plugin,
    home.read(plugin).replace(/(?<=string\[\] = \[)"[^"]*"/, `"${home.path}/hook"`),
  );
}

for (const [version, host] of Object.entries(ownSessions)) {
  test(`${version} is one agent to its hooks, server, shell and subagent, and after a resume`, async (t) => {
    const { home, model } = await homeWithHosts(t, function* (prompt) {
      if (prompt.includes("Subtask")) {
        yield host.shell("echo 'by the subagent' > sub.txt");
        return "Done.";
      }
      const denial = yield host.write(join(home.cwd, "held.c"), "mine\n");
      const { name } = jsonIn(yield* host.call("catch_up", {}));
      yield* host.call("claim_paths", { paths: ["a.c"] });
      yield host.write(join(home.cwd, "a.c"), "int upload(void);\nint retry(void);\n");
      yield host.shell("echo 'int by_shell;' >> a.c; exit 3");
      const caller = yield host.shell(
        `git add a.c; ${program} check-claims --ledger '${home.ledger}'; echo status $?`,
      );
      yield* host.delegate();
      let next = yield `I am ${name}. ${denial} ${caller}`;
      while (!next.includes("Again")) next = yield "Noted.";
      yield host.write(join(home.cwd, "b.c"), "int resumed(void);\n");
      return `I am ${jsonIn(yield* host.call("catch_up", {})).name} again.`;
    });
    home.text(["init", host.name, "--write"]);
    home.call("claim_paths", { paths: ["held.c"] }, home.as("alice"));
    await runSession(home, host, "Retry-uploads");

    const said = JSON.stringify(model.requests);
    assert.match(said, /alice holds held.c .*send_message/);
    assert.match(said, /status 0/);
    assert.ok(!home.has("project/held.c"));
    const answer = why(home, "a.c:1");
    const name = answer.agent.replace("team/", "");
    assert.match(name, new RegExp(`^${host.name}-\\w{4}$`));
    assert.deepEqual([answer.host, answer.prompt], [host.title, "Retry-uploads"]);
    assert.match(answer.model, /m1|claude/);
    assert.deepEqual(
      [...authorsOf(home, "a.c"), ...authorsOf(home, "sub.txt")],
      Array(4).fill(name),
    );
    assert.match(why(home, "a.c:3").reason, /shell command/);
    assert.equal(
      column(home, "SELECT command FROM commands")[0],
      "echo 'int by_shell;' >> a.c; exit 3",
    );
    assert.deepEqual(column(home, "SELECT name FROM claims JOIN joined_agents USING (agent_id)"), [
      "alice",
      name,
    ]);

    const [session] = column(home, "SELECT id FROM sessions");
    assert.match(
      await runSession(home, host, "Again", { session }),
      new RegExp(`I am ${name} again`),
    );
    assert.deepEqual(
      [why(home, "b.c:1").agent, why(home, "b.c:1").prompt],
      [answer.agent, "Again"],
    );
    assert.deepEqual(column(home, "SELECT prompt FROM prompts"), ["Retry-uploads", "Again"]);
    assert.deepEqual(
      column(home, "SELECT id, host, ended_at NOT NULL FROM sessions"),
      Array(2).fill(`${session} ${host.name} 1`),
    );
    assertUsageOf(home, turnsOf(model));
    const { checks } = JSON.parse(home.run(["doctor", "--json", "--no-spawn"]).stdout);
    assert.equal(checks.find(({ check }) => check === `${host.name}-hooks`).status, "ok");
    assert.deepEqual(home.verify().findings, []);
  });
}

// As soon as its turn is over, `opencode2 run` sends SIGTERM to its server's process group.
for (const [mishap, script] of [
  ["are slow", "sleep 0.7"],
  ["are caught by that signal as they start", 'mkdir "$HOME/caught" && kill -TERM $$'],
]) {
  test(`opencode 2 quits with all its usage recorded once, though the hooks ${mishap}`, async (t) => {
    const host = ownSessions["opencode 2"];
    const { home, model } = await homeWithHosts(t, function* (prompt) {
      if (!prompt.includes("Subtask")) yield* host.delegate();
      return "Done.";
    });
    beforeUsage(home, script);
    await runSession(home, host, "Go");
    assertUsageOf(home, turnsOf(model));
  });
}

test("a subagent of opencode 2 that fails has its usage recorded", async (t) => {
  const host = ownSessions["opencode 2"];
  const { home } = await homeWithHosts(t, function* (prompt) {
    if (prompt.includes("Subtask")) {
      yield host.shell("true");
      throw { status: 400 };
    }
    yield* host.delegate();
    return "Done.";
  });
  home.text(["init", host.name, "--write"]);
  await runSession(home, host, "Go");
  assertUsageOf(home, 3);
});

test("opencode that is killed in a turn has the usage of its finished steps recorded", async (t) => {
  const host = ownSessions.opencode;
  const { home } = await homeWithHosts(t, function* () {
    yield host.shell("true");
    yield host.shell("true");
    yield host.shell(`until [ -e ~/counted ]; do sleep 0.05; done; kill -KILL $PPID`);
  });
  home.text(["init", host.name, "--write"]);
  const killed = assert.rejects(runSession(home, host, "Go"));
  const isCounted = () =>
    existsSync(join(home.ledger, "log.mdb")) &&
    rowsOf(home, "SELECT * FROM session_usage").length === 2;
  await until(isCounted).finally(() => home.write("counted", ""));
  await killed;
  assertUsageOf(home, 2);
});

for (const host of [ownSessions.claude, ownSessions.codex, ownSessions.opencode]) {
  test(`a worker on ${host.name} leaves the same record, once, and not of a person's edits`, async (t) => {
    const { home } = await homeWithHosts(t, function* () {
      home.write("project/by_hand.c", "typed while the worker ran\n");
      yield host.write(join(home.cwd, "a.c"), "int upload(void);\n");
      yield host.shell("echo 'int by_shell;' > b.c");
      return "Done.";
    });
    home.text(["init", host.name, "--write"]);
    const [{ id }] = await home.ended(
      home.spawn({
        role: "r",
        prompt: "Retry uploads",
        runtime: `${host.name}-cli`,
        access: "write",
      }),
    );
    const { agent_id, host: title, prompt, reason } = why(home, "a.c:1");
    assert.deepEqual(
      [agent_id, title, prompt, reason],
      [id, host.title, "Retry uploads", "its edit tool wrote the line"],
    );
    assert.deepEqual(
      [why(home, "b.c:1").agent_id, why(home, "by_hand.c:1").author_kind],
      [id, "unknown"],
    );
    assert.equal(
      column(home, "SELECT command FROM commands WHERE command LIKE '%by_shell%'").length,
      1,
    );
    assert.deepEqual(rowsOf(home, "SELECT * FROM sessions"), []);
    assert.deepEqual(home.verify().findings, []);
  });
}
