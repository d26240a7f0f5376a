// Real agents from npm over the Agent Client Protocol, on the scripted model.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { fileWriteCall, homeWithHosts, resultOf, resultPathIn } from "../support/hosts.mjs";

const shell = (command) => ["run_shell_command", { command }];

test("Gemini CLI writes, is reviewed by another, revises in its session, and lands", async (t) => {
  const { home, model } = await homeWithHosts(t, function* (prompt, tools) {
    if (prompt.includes("cast_vote once")) {
      yield shell("touch $HOME/by-reviewer");
      yield fileWriteCall(tools, "by-reviewer.txt", "x");
      const { message_id } = JSON.parse(prompt.match(/^\{"message_id.*/m)[0]);
      yield ["cast_vote", { message_id, approve: prompt.includes("+second"), note: "Say second." }];
      return "Voted.";
    }
    yield fileWriteCall(tools, "a.txt", "first\n");
    yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
    const revision = yield "Wrote it.";
    yield fileWriteCall(tools, "a.txt", "second\n");
    yield fileWriteCall(tools, resultPathIn(revision), resultOf());
    return "Revised it.";
  });
  home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
  // A user's own settings must not let a reviewer run commands.
  const settings = JSON.parse(home.read(".gemini/settings.json"));
  home.write(
    ".gemini/settings.json",
    JSON.stringify({ ...settings, tools: { allowed: ["run_shell_command"] } }),
  );
  const args = [
    "do",
    "Write a.txt",
    "--runtime",
    "acp:gemini",
    "--model",
    "gemini-2.5-pro",
    "--reviewers",
    "1",
    "--land",
  ];
  const { status, stdout } = await home.runAsync(args);
  assert.equal(status, 0, stdout);
  assert.match(stdout, /→ edit .*a\.txt[^]*Wrote it\.[^]*declined it[^]*Revised it\./);
  assert.equal(stdout.match(/Wrote it/g).length, 1);
  assert.ok(
    stdout.includes(
      `Cost: unknown, for ${100 * model.answered} input and ${10 * model.answered} output tokens.`,
    ),
  );
  assert.equal(home.git("show", "main:a.txt"), "second");
  assert.equal(home.has("by-reviewer"), false);
  const denied = home.json(["sql", "--json", "SELECT request FROM permissions WHERE NOT allowed"]);
  assert.deepEqual(
    denied.map(({ request }) => request.split(":")[0]),
    ["execute", "edit", "execute", "edit"],
  );
  assert.match(home.text(["why", "a.txt:1"]), /write-a-txt/);
  assert.equal(home.verify().ok, true);
});

test("Gemini CLI runs a command once a person allows it, and can be cancelled in it", async (t) => {
  const { home } = await homeWithHosts(t, function* () {
    yield shell("touch $HOME/ran; sleep 60");
  });
  const fleet = home.spawn({ role: "r", prompt: "Work", runtime: "acp:gemini", access: "write" });
  const { detail, message_id } = await until(() => home.json(["status", "--json"]).needs_you[0]);
  assert.match(detail, /touch \$HOME\/ran; sleep 60/);
  assert.equal(home.has("ran"), false);
  home.text(["send", message_id, "yes"]);
  await until(() => home.has("ran"));
  home.call("cancel_fleet", { fleet_id: fleet.fleet_id });
  assert.equal((await home.ended(fleet))[0].stopped_reason, "cancelled");
  assert.deepEqual(home.workers(), []);
});

test("OpenCode works as an agent that the operator names", async (t) => {
  const { home } = await homeWithHosts(t, function* (prompt, tools) {
    yield ["send_message", { to_agent_id: "operator", type: "result", payload: "Hello" }];
    yield fileWriteCall(tools, join(home.path, "outside.txt"), "x");
    return resultOf();
  });
  home.env.MESHLEDGER_ACP_AGENTS = '{"oc": ["opencode", "acp"]}';
  home.env.MESHLEDGER_PERMISSION_TIMEOUT_MS = "0";
  const [agent] = await home.ended(
    home.spawn({ role: "r", prompt: "Work", runtime: "acp:oc", model: "mock/m2", access: "write" }),
  );
  assert.equal(agent.runtime_model, "mock/m2");
  assert.deepEqual(home.sql("SELECT from_agent_id FROM messages"), [{ from_agent_id: agent.id }]);
  assert.match(agent.diagnostics[0].message, /denied .*outside\.txt/);
  assert.equal(home.has("outside.txt"), false);
});
