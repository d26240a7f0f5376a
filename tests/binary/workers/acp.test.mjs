// The runtime acp:NAME, against an agent on the official SDK, and against agents that misbehave.

import assert from "node:assert/strict";
import { test } from "node:test";

import { AcpHome, play, player } from "../support/acp_home.mjs";
import { until } from "../support/home.mjs";

test("an agent gets our server, streams into logs, and its cost is what it says", async (t) => {
  const home = new AcpHome(t);
  const fleet = home.spawn(
    player(`await say("Think"); await say("ing aloud.\\n");
      await update({ sessionUpdate: "tool_call", toolCallId: "1", title: "ls", kind: "execute", status: "in_progress" });
      await tool("send_message", { to_agent_id: "operator", type: "result", payload: "Hello" });
      await spend(0.25); await until("go"); await spend(0.25); await done();`),
  );
  const [id] = fleet.agent_ids;
  await until(() => home.agents(fleet)[0].usage?.cost_usd === 0.25);
  assert.match(home.text(["logs", id]), /^Thinking aloud\.\n→ shell "ls"$/m);
  home.write("go");
  const [agent] = await home.ended(fleet);
  assert.deepEqual(
    [agent.status, agent.output, agent.runtime_model],
    ["complete", "Done.", "small"],
  );
  // The size of its context is no count of tokens.
  assert.deepEqual(agent.usage, { input_tokens: 0, output_tokens: 0, cost_usd: 0.5 });
  assert.deepEqual(home.rows("SELECT from_agent_id, assurance FROM messages"), [
    { from_agent_id: id, assurance: "authenticated" },
  ]);
  assert.equal(home.verify().ok, true);
});

test("a cost in another currency is unknown, and cached tokens count once", async (t) => {
  const home = new AcpHome(t);
  for (const inputTokens of [100, 60]) {
    const { usage } = await home.played(`
      await update({ sessionUpdate: "usage_update", used: 1, size: 2, cost: { amount: 3, currency: "EUR" } });
      await done();
      return { usage: { inputTokens: ${inputTokens}, cachedReadTokens: 40, outputTokens: 10, totalTokens: 110 } };`);
    assert.deepEqual(usage, { input_tokens: 100, output_tokens: 10 });
  }
});

test("a model is chosen through the session's option, and a long prompt arrives whole", async (t) => {
  const home = new AcpHome(t);
  const prompt = `${play(`note("length", prompt.match(/é+/)[0].length); await done();`)}\n${"é".repeat(300_000)}`;
  const [agent] = await home.ended(
    home.spawn({ role: "r", prompt: prompt.replace("/é+/", "/\\xe9+/"), model: "large" }),
  );
  assert.deepEqual([agent.status, agent.runtime_model], ["complete", "large"]);
  assert.deepEqual(home.lines("length"), ["300000"]);
});

test("a secret that is streamed in pieces is masked", async (t) => {
  const home = new AcpHome(t);
  const secret = (home.env.SERVICE_API_KEY = "hunter2hunter2hunter2");
  const agent = await home.played(`await done();
    for (const piece of process.env.SERVICE_API_KEY.match(/.{3}/g)) await say(piece);
    await say(" is the key, hun");`);
  assert.equal(agent.output, "Done.[removed] is the key, hun");
  assert.equal(home.text(["logs", agent.id]).includes(secret), false);
  assert.doesNotMatch(home.shell(`cat ${agent.output_file}`), /ter|2hu/);
});

test("cancelling sends session/cancel, and answers an open request as cancelled", async (t) => {
  const home = new AcpHome(t);
  const fleet = home.spawn(player(`await ask({ kind: "execute" }); await sleep(60000);`));
  await until(() => home.needs().length === 1);
  home.call("cancel_fleet", { fleet_id: fleet.fleet_id });
  const [agent] = await home.ended(fleet);
  assert.equal(agent.stopped_reason, "cancelled");
  assert.deepEqual([home.lines("cancels").length, home.lines("answers")], [1, ["cancelled"]]);
  assert.deepEqual([home.needs(), home.workers()], [[], []]);
});

for (const [runtime, prompts] of [
  ["acp:sdk", "2"],
  ["acp:resuming", "2"],
  ["acp:forgetful", "1"],
]) {
  test(`${runtime} is revised after a review by its own kind, and lands`, async (t) => {
    const home = new AcpHome(t);
    home.write(
      "play.js",
      `
      const approve = prompt.includes("+second");
      const { message_id } = JSON.parse(prompt.match(/^{"message_id.*/m)[0]);
      await tool("cast_vote", { message_id, approve, note: "Say second." });`,
    );
    const script = `note("prompts", session.prompts); await spend(1);
      fs.writeFileSync("a.txt", fs.existsSync("a.txt") ? "second\\n" : "first\\n"); await done();`;
    const { status, stdout } = await home.runAsync([
      "do",
      play(script),
      "--runtime",
      runtime,
      "--reviewers",
      "1",
      "--land",
    ]);
    assert.equal(status, 0, stdout);
    assert.equal(home.git("show", "main:a.txt"), "second");
    assert.deepEqual(home.lines("prompts"), ["1", prompts]);
    assert.match(stdout, /Cost: at least \$2\.00\./, "the reviewers reported nothing");
    assert.doesNotMatch(stdout, /This was said before/);
    assert.equal(/no longer had the session/.test(stdout), prompts === "1");
  });
}

test("a worker that repeats a failing call is shown as stuck, until it does something else", async (t) => {
  const home = new AcpHome(t);
  const fleet = home.spawn(
    player(`let calls = 0;
      const call = (title, status) => update({ sessionUpdate: "tool_call", toolCallId: "c" + ++calls, title, kind: "execute", status });
      for (let n = 0; n < 9; ++n) await call("make " + (n >> 2), "failed");
      await spend(1); await until("repeat");
      for (let n = 0; n < 5; ++n) await call("npm test", "failed");
      await until("recover"); await call("ls", "completed"); await until("go"); await done();`),
  );
  await until(() => home.agents(fleet)[0].usage);
  assert.deepEqual(home.needs(), []);
  home.write("repeat");
  const { kind, detail, command } = await until(() => home.needs()[0]);
  assert.deepEqual(
    [kind, detail],
    ["stuck", "It keeps repeating a call that fails: shell: npm test"],
  );
  assert.match(command, /^meshledger logs /);
  assert.equal(home.agents(fleet)[0].stuck_on, "shell: npm test");
  assert.match(home.text(["dashboard", "--once"]), /Agents[^]* stuck /);
  home.write("recover");
  await until(() => home.needs().length === 0);
  home.write("go");
  assert.equal((await home.ended(fleet))[0].status, "complete");
});

test("a malformed, flooding or silent agent fails with its cause, and harms no other", async (t) => {
  const home = new AcpHome(t);
  const reply = (id, result) => `read; echo '${JSON.stringify({ jsonrpc: "2.0", id, result })}';`;
  const opening = reply(1, { protocolVersion: 1 }) + reply(2, { sessionId: "s" });
  const notice = '{"jsonrpc":"2.0","method":"session/update","params":{"update":{}}}';
  const faults = {
    prose: ["echo Welcome; sleep 60", /no message of its protocol: Welcome/],
    broken: [`${opening} echo '{"jsonrpc":'; sleep 60`, /no message of its protocol: \{"jsonrpc":/],
    stray: [
      `read; ${reply(4, { stopReason: "end_turn" }).slice(5)} sleep 60`,
      /answered a request that was not open/,
    ],
    later: [`${reply(1, { protocolVersion: 9 })} sleep 60`, /speaks version 9 of the Agent Client/],
    nameless: [
      `${reply(1, { protocolVersion: 1 })} ${reply(2, {})} sleep 60`,
      /without a sessionId/,
    ],
    refusing: [
      `${opening} ${reply(4, { stopReason: "refusal" })} sleep 60`,
      /turn ended with refusal/,
    ],
    crashing: [
      `${opening} read; echo Out of memory >&2; exit 3`,
      /without answering session.prompt, and exited with status 3\nOut of memory/,
    ],
    lines: [`${opening} yes '${notice}'`, /flooded its output/],
    bytes: [`${opening} tr -d '\\n' < /dev/zero`, /flooded its output/],
    errors: [`${opening} yes >&2`, /flooded its output/],
    deaf: [
      `${opening} yes '{"jsonrpc":"2.0","id":"${"x".repeat(200)}","method":"fs/read_text_file"}'`,
      /does not read the replies/,
    ],
    asking: [
      `${opening} yes '{"jsonrpc":"2.0","id":9,"method":"session/request_permission"}'`,
      /flooded its supervisor/,
    ],
  };
  home.agentsAre({
    silent: ["sleep", "60"],
    ...Object.fromEntries(
      Object.entries(faults).map(([name, [script]]) => [name, ["bash", "-c", script]]),
    ),
  });
  const good = home.spawn(player(`await until("go"); await done();`));
  for (const [name, [, cause]] of Object.entries(faults)) {
    const { status, error } = await home.played("", { runtime: `acp:${name}` });
    assert.equal(status, "failed", name);
    assert.match(error, cause);
  }
  home.env.MESHLEDGER_IDLE_TIMEOUT_MS = "300";
  const silent = await home.played("", { runtime: "acp:silent" });
  assert.match(silent.error, /without output[^]*It had not answered initialize/);
  home.write("go");
  assert.equal((await home.ended(good))[0].status, "complete");
  assert.deepEqual(home.workers(), []);
  assert.equal(home.verify().ok, true);
});

test("an agent that is not named, or is named wrongly, is refused with what to set", (t) => {
  const home = new AcpHome(t);
  const { error } = home.refusal("spawn_fleet", { agents: [player("", { runtime: "acp:goose" })] });
  assert.match(error, /must name it in MESHLEDGER_ACP_AGENTS.*acp:gemini/);
  for (const value of ["goose acp", '{"a": []}', '{"a b": ["x"]}', '{"a": {"cmd": ["x"]}}']) {
    home.env.MESHLEDGER_ACP_AGENTS = value;
    assert.match(home.failure(2, ["spawn", "Do it"]), /MESHLEDGER_ACP_AGENTS must be JSON/);
  }
  delete home.env.MESHLEDGER_ACP_AGENTS;
  home.env.MESHLEDGER_DEFAULT_RUNTIME = "command";
});
