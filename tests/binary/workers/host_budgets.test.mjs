// Budgets on each real host: counted as the model answers, and never twice.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import {
  fileWriteCall,
  homeWithHosts,
  movesOf,
  resultOf,
  resultPathIn,
} from "../support/hosts.mjs";

const prices = `
m1: {input: 2, cache_read: 0.5, output: 10}
gemini-2.5-*: {input: 2, cache_read: 0.5, output: 10}
`;

/** With 60 fresh tokens in, 40 cached and 10 out. The first two work out their own costs. */
const hosts = {
  "claude-cli": { perTurn: 448, wait: movesOf["claude-cli"].shell },
  "opencode-cli": { perTurn: 160, model: "mock/m2", wait: movesOf["opencode-cli"].shell },
  "codex-cli": { perTurn: 240, wait: movesOf["codex-cli"].shell },
  "acp:gemini": { perTurn: 240, wait: () => ["list_directory", { dir_path: "src" }] },
};

for (const [runtime, { perTurn, model: modelName, wait }] of Object.entries(hosts)) {
  test(`${runtime} is stopped by its budget, and goes on in its session`, async (t) => {
    let resumed;
    const { home, model } = await homeWithHosts(t, function* (_, tools) {
      yield fileWriteCall(tools, join(worktree(), "kept.txt"), "kept\n");
      const isResumed = () =>
        (resumed = JSON.stringify(model.requests.at(-1)).includes("budget ran out"));
      for (let turn = 0; turn < 3; ++turn) yield wait(`echo ${turn}`);
      if (!isResumed()) for (;;) yield wait("echo more");
      return resultOf();
    });
    const worktree = () => join(home.ledger, "worktrees", fleet.agent_ids[0]);
    home.ledger = home.env.MESHLEDGER_DIR = join(home.path, "ledger");
    home.write(".config/meshledger/prices.yaml", prices);
    Object.assign(model, { cached: 40, delay: 700 });
    const agents = [
      {
        role: "r",
        prompt: "Work",
        runtime,
        model: modelName,
        access: "write",
        isolation: "worktree",
      },
    ];
    const fleet = home.call("spawn_fleet", { agents, budget: { usd: (2.5 * perTurn) / 1e6 } });
    const usageOf = (turns) => ({
      input_tokens: 100 * turns,
      output_tokens: 10 * turns,
      cost_usd: (perTurn * turns) / 1e6,
    });

    const [stopped] = await home.ended(fleet);
    assert.equal(stopped.stopped_reason, "budget_exhausted", stopped.error);
    assert.ok(model.answered === 3 || model.answered === 4, `${model.answered} turns`);
    assert.deepEqual(stopped.usage, usageOf(model.answered));
    assert.equal(readFileSync(join(worktree(), "kept.txt"), "utf8"), "kept\n");

    model.delay = 0;
    home.text(["resume", fleet.fleet_id, "--budget", "1"]);
    const [agent] = await home.ended(fleet);
    assert.ok(resumed);
    assert.deepEqual(agent.usage, usageOf(model.answered));
    assert.equal(home.sql("SELECT DISTINCT session_id FROM attempts").length, 1);
    assert.equal(home.json(["cost", "--json"]).total.cost_usd, agent.usage.cost_usd);
    assert.equal(home.verify().ok, true);
  });
}

for (const [runtime, { shell, delegate }] of Object.entries(movesOf)) {
  test(`a subagent of ${runtime} is counted while it works`, async (t) => {
    const { home, model } = await homeWithHosts(t, function* (prompt) {
      if (prompt.includes("Main task")) {
        yield* delegate();
        return "It is under way.";
      }
      for (let turn = 0; ; ++turn) yield shell(`echo ${turn}`);
    });
    model.delay = 500;
    const agents = [{ role: "r", prompt: "Main task", runtime, access: "write" }];
    const [agent] = await home.ended(home.call("spawn_fleet", { agents, budget: { tokens: 550 } }));
    assert.match(agent.error, /^budget_exhausted.* of 550 tokens/);
    // The parent and its subagent may each have had a turn under way.
    assert.ok(model.answered <= 7, `${model.answered} turns`);
  });

  test(`${runtime} is shown as stuck on a command that keeps failing`, async (t) => {
    const { home, model } = await homeWithHosts(t, function* () {
      for (;;) yield shell("ls src/missing");
    });
    model.delay = 100;
    const fleet = home.spawn({ role: "r", prompt: "Work", runtime, access: "write" });
    assert.match(await until(() => home.agents(fleet)[0].stuck_on), /ls src\/missing/);
    home.call("cancel_fleet", { fleet_id: fleet.fleet_id });
    const [{ usage, diagnostics }] = await home.ended(fleet);
    assert.ok(usage.input_tokens >= 400, "a run that is cut short keeps its usage");
    assert.equal(
      usage.cost_usd > 0 && runtime !== "claude-cli",
      false,
      "no price is not a price of 0",
    );
    assert.ok(diagnostics.length > 0);
  });
}

test("Claude Code goes on past its own limit if the budget has been raised meanwhile", async (t) => {
  const { home, model } = await homeWithHosts(t, function* () {
    for (let turn = 0; turn < 4; ++turn) yield ["Bash", { command: `sleep 0.${turn}` }];
    return resultOf();
  });
  model.delay = 1000;
  const agents = [{ role: "r", prompt: "Work", runtime: "claude-cli", access: "write" }];
  const fleet = home.call("spawn_fleet", { agents, budget: { usd: 0.0015 } });
  await until(() => model.requests.length > 0);
  assert.match(home.workers().join(), /--max-budget-usd.0\.001500/);
  home.text(["resume", fleet.fleet_id, "--budget", "1"]);
  model.delay = 0;
  const [agent] = await home.ended(fleet);
  assert.equal(agent.status, "complete", agent.error);
  assert.equal(agent.usage.input_tokens, 100 * model.answered);
  assert.equal(
    home.sql("SELECT count(*) AS n, count(DISTINCT session_id) AS sessions FROM attempts")[0]
      .sessions,
    1,
  );
});

test("Claude Code under a budget is woken by a command that it left in the background", async (t) => {
  const { home, model } = await homeWithHosts(t, function* () {
    yield ["Bash", { command: "sleep 5; touch late.txt", run_in_background: true }];
    yield "I will wait.";
    return resultOf();
  });
  const agents = [{ role: "r", prompt: "Work", runtime: "claude-cli", access: "write" }];
  const [agent] = await home.ended(home.call("spawn_fleet", { agents, budget: { usd: 1 } }));
  assert.equal(agent.status, "complete", agent.error);
  assert.equal(home.read("project/late.txt"), "");
  assert.equal(agent.usage.input_tokens, 100 * model.answered);
});

test("OpenCode is not started under a dollar budget on a model that nobody has priced", async (t) => {
  const { home, model } = await homeWithHosts(t, function* (prompt, tools) {
    yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
    return "Done.";
  });
  const fleet = home.call("spawn_fleet", {
    agents: [{ role: "r", prompt: "Work" }],
    budget: { usd: 1 },
  });
  assert.match((await home.ended(fleet))[0].error, /not started.*the model mock\/m1 has no price/);
  assert.deepEqual(model.requests, []);
  home.write(".config/meshledger/prices.yaml", prices);
  home.text(["retry", fleet.fleet_id]);
  const [agent] = await home.ended(fleet);
  assert.deepEqual([agent.status, agent.usage.cost_usd], ["complete", 0.0006]);
});
