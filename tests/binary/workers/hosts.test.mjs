// Each real host, with the flags that we pass it, against a scripted model.

import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";

import { goalOf, task } from "../support/goal_home.mjs";
import { until } from "../support/home.mjs";
import { fileWriteCall, homeWithHosts, resultOf, resultPathIn } from "../support/hosts.mjs";

const hosts = [
  { runtime: "opencode-cli", model: "mock/m2", observed: /^mock\/m2$/ },
  { runtime: "claude-cli", model: "anthropic/sonnet", observed: /^claude-sonnet-/ },
  { runtime: "codex-cli", model: "mock/m2", observed: /^m2$/ },
];

for (const { runtime, model, observed } of hosts) {
  test(`${runtime} talks as itself, edits only if it may, and takes a turn when woken`, async (t) => {
    const { home } = await homeWithHosts(t, function* (prompt, tools) {
      const ids = prompt.match(/^\{"agent_id".*/m)?.[0];
      if (ids) {
        yield [
          "reply_discussion",
          { ...JSON.parse(ids), type: "result", payload: "Yes.", close: true },
        ];
        return "Replied.";
      }
      yield ["send_message", { to_agent_id: "*", type: "alert", payload: "Here." }];
      yield fileWriteCall(tools, join(home.cwd, prompt.match(/Make (\S+)/)[1]), "x");
      yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
      return "Tried.";
    });
    // Codex cannot open a folder with brackets in its path to a reader, which the next test has.
    if (runtime === "codex-cli") home.ledger = home.env.MESHLEDGER_DIR = join(home.path, "a (b)");
    const fleet = home.spawn(
      ...["write", "read"].map((access) => ({
        role: access,
        prompt: `Make by-${access}`,
        runtime,
        model,
        access,
      })),
    );
    for (const agent of await home.ended(fleet)) {
      assert.deepEqual(
        [agent.status, agent.error, agent.output],
        ["complete", undefined, "Tried."],
      );
      assert.match(agent.runtime_model, observed);
      assert.ok(agent.session_id && agent.last_output_at);
      assert.deepEqual([agent.usage.input_tokens, agent.usage.output_tokens], [400, 40]);
      assert.match(home.run(["logs", agent.id]).stdout, /→ \w*send_message .*Here\./);
    }
    assert.equal(home.git("status", "--porcelain"), "?? by-write");
    assert.ok(!home.has(".local/share/opencode/snapshot"));
    const senders = home.sql(
      "SELECT from_agent_id AS id FROM messages WHERE assurance = 'authenticated' ORDER BY 1",
    );
    assert.deepEqual(
      senders.map(({ id }) => id),
      fleet.agent_ids,
    );

    const [from_agent_id, to_agent_id] = fleet.agent_ids;
    const limits = { max_turns: 2, timeout_ms: 200000, turn_timeout_ms: 200000 };
    const question = {
      ...fleet,
      ...limits,
      from_agent_id,
      to_agent_id,
      payload: "Done?",
      wake_peer: true,
    };
    const { status, discussion } = await home.serve().call("ask_peer", question);
    assert.deepEqual([status, discussion.status], ["answered", "closed"]);
    await until(() => home.workers().length === 0);
    assert.equal(home.verify().errors, 0);
  });

  test(`${runtime} completes on its own settings, and a refused key is not tried again`, async (t) => {
    const { home } = await homeWithHosts(t, function* (prompt, tools) {
      if (prompt.includes("No credit")) throw { status: 402 };
      const outcome = yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
      // Codex's own default is a sandbox in which nothing can be written.
      return outcome.includes("Read-only") ? `Done.\n${resultOf()}` : "Done.";
    });
    const [plain, reader, refused] = await home.ended(
      home.spawn(
        { role: "r", prompt: "Finish", runtime },
        { role: "r", prompt: "Finish", runtime, access: "read" },
        { role: "r", prompt: "No credit", runtime },
      ),
    );
    assert.deepEqual([plain.error, reader.error], [undefined, undefined]);
    assert.equal(refused.status, "failed");
    // A host that crashes as it starts is tried again, so it is the refusals that are counted.
    assert.equal(
      home.sql("SELECT id FROM attempts WHERE error LIKE '%provider says no%'").length,
      1,
    );
    assert.match(refused.error, /The provider says no/);
  });
}

test("each host nests a task for the next, and gives its report", async (t) => {
  const runtimes = hosts.map(({ runtime }) => runtime);
  const { home } = await homeWithHosts(t, function* (prompt, tools) {
    const key = prompt.match(/Your task, ([\w-]+)/)[1];
    const runtime = runtimes[runtimes.indexOf(key) + 1] ?? "local-demo";
    const nested = yield ["goal_mesh", { tasks: [task(runtime, "Pass it on.", { runtime })] }];
    const summary = `${key}, ${nested.match(/"summary":"([^"]*)"/)[1]}`;
    const report = JSON.stringify({ reported_status: "achieved", summary, evidence: [] });
    if (key !== "claude-cli") return `Here it is:\n${report}`;
    yield fileWriteCall(tools, resultPathIn(prompt), report);
    return "Written.";
  });
  home.env.MESHLEDGER_MAX_DEPTH = "4";
  const goal = goalOf([task(runtimes[0], "Pass it on.")], {
    max_concurrency: 1,
    access: "read",
    max_attempts: 2,
  });
  const { tasks } = await home.serve().call("goal_mesh", goal);
  assert.equal(
    tasks[0].report?.summary ?? tasks[0].failure.message,
    `${runtimes.join(", ")}, Counted the words of the task.`,
  );
});
