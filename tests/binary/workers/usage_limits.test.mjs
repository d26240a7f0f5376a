// A provider's usage limit holds its runtime's queue, which then goes on by itself.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { achieved, GoalHome, goalOf, outcomes, task } from "../support/goal_home.mjs";
import { until } from "../support/home.mjs";
import { homeWithHosts } from "../support/hosts.mjs";
import { agentOf, done } from "../support/worker_home.mjs";

const say = (...events) => events.map((event) => `echo '${JSON.stringify(event)}'; `).join("");
const seconds = () => Math.floor(Date.now() / 1000);
const distant = seconds() + 7200;
const waitingText = new RegExp(
  `waiting for the provider until ${new Date(distant * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`,
);

const refusal = (resetsAt) =>
  say(
    { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt } },
    { type: "result", is_error: true, api_error_status: 429, result: "You have hit your limit" },
  ) + "exit 1; ";

/** Its Claude Code runs `script` first, notes each launch, and then does any task. */
class UsageLimitHome extends GoalHome {
  constructor(t, script, env) {
    super(t, { MESHLEDGER_MAX_WORKERS: "1", ...env });
    const success = say({ type: "result", is_error: false, result: "ok" });
    this.env.MESHFLEET_CLAUDE_COMMAND = this.script(
      "claude",
      `cat > /dev/null; date +%s >> "$HOME/launches"; ${script}\n{ ${done} } > /dev/null; ${success}`,
    );
  }

  launches() {
    return this.has("launches") ? this.read("launches").trim().split("\n").map(Number) : [];
  }

  spawnOnClaude(count) {
    return this.spawn(...Array(count).fill(agentOf("", { runtime: "claude-cli" })));
  }

  async held(fleet) {
    await until(() => this.agents(fleet).every(({ waiting_until }) => waiting_until));
  }
}

const onClaude = (key, more) => task(key, achieved, { runtime: "claude-cli", ...more });
const refusedOnce = (script) => `[ -e "$HOME/refused" ] || { touch "$HOME/refused"; ${script} }; `;

test("every view says until when, other runtimes run, and cancelling ends the hold", async (t) => {
  const home = new UsageLimitHome(t, refusedOnce(refusal(distant)));
  const fleet = home.spawnOnClaude(2);
  await home.held(fleet);
  assert.match(home.text(["inspect", fleet.fleet_id]), waitingText);
  assert.match(home.text(["dashboard", "--once"]), waitingText);
  const { still_running, results } = home.call("collect_results", { fleet_id: fleet.fleet_id });
  assert.deepEqual([still_running, results[0].waiting_until], [2, distant * 1000]);

  home.env.MESHLEDGER_COMMAND = '["bash"]';
  assert.equal((await home.work(done)).status, "complete");
  assert.equal(home.launches().length, 1);

  home.call("cancel_fleet", { fleet_id: fleet.fleet_id });
  assert.equal((await home.collect(home.spawnOnClaude(1))).delivered, 1);
  home.verify();
});

test("a worker that had begun its work is not run again, and the rest wait", async (t) => {
  const edit = { type: "assistant", message: { content: [{ type: "tool_use", name: "Bash" }] } };
  const home = new UsageLimitHome(t, say(edit) + refusal(distant));
  const fleet = home.spawnOnClaude(2);
  await until(() => home.agents(fleet)[1].waiting);
  assert.deepEqual(
    home.agents(fleet).map(({ status }) => status),
    ["failed", "pending"],
  );
  assert.equal(home.launches().length, 1);
});

test("with a runtime to fail over to, nothing waits", async (t) => {
  const home = new UsageLimitHome(t, refusal(distant), { MESHLEDGER_FAILOVER: "command" });
  home.env.MESHLEDGER_COMMAND = JSON.stringify(["bash", "-c", done]);
  const agents = await home.ended(home.spawnOnClaude(2));
  assert.deepEqual(
    agents.map(({ runtime }) => runtime),
    ["command", "command"],
  );
});

test("a run's held tasks give their permits to others, and cancelling it ends the hold", async (t) => {
  const home = new UsageLimitHome(t, refusedOnce(refusal(distant)));
  const tasks = [onClaude("a"), onClaude("b"), onClaude("c"), task("other")];
  const { run_id } = home.call(
    "goal_mesh",
    goalOf(tasks, { background: true, max_concurrency: 2 }),
  );
  await until(() => home.status(run_id, 0).tasks[3].status === "completed");
  for (const { phase, waiting } of home.status(run_id, 0).tasks.slice(0, 3)) {
    assert.equal(phase, "waiting_provider");
    assert.match(waiting, waitingText);
  }
  assert.match(home.text(["dashboard", "--once"]), waitingText);
  assert.match(home.text(["inspect", run_id]), waitingText);
  assert.match(home.text(["export", "--format", "html"]), waitingText);
  assert.equal(home.launches().length, 1);

  home.call("cancel_fleet", { fleet_id: run_id });
  assert.deepEqual(outcomes(home.mesh([onClaude("again")])), ["completed"]);
  home.verify();
});

test("a run says that it waits, and then ends without using up an attempt", (t) => {
  const script = refusal("RESET").replace('"RESET"', `'$(( $(date +%s) + 2 ))'`);
  const home = new UsageLimitHome(t, refusedOnce(script));
  const goal = goalOf([onClaude("a"), onClaude("b", { depends_on: ["a"] })]);
  const text = home.text(["run", home.write("goal.json", JSON.stringify(goal))]);
  assert.match(
    text,
    /a: waiting_provider, waiting for the provider until .*2 of 2 tasks reported/s,
  );
  home.verify();
});

describe("cases that wait for seconds", { concurrency: true }, () => {
  test("the queue waits for the reset time, and goes on with nobody looking", async (t) => {
    const script = refusal("RESET").replace(
      '"RESET"',
      `'$(tee "$HOME/reset" <<< $(( $(date +%s) + 3 )))'`,
    );
    const home = new UsageLimitHome(t, refusedOnce(script));
    const fleet = home.spawnOnClaude(3);
    await until(() => home.launches().length === 4);
    assert.ok(
      home
        .launches()
        .slice(1)
        .every((time) => time >= Number(home.read("reset"))),
    );
    assert.equal((await home.collect(fleet)).delivered, 3);
    home.verify();
  });

  test("without a reset time it backs off, beyond the usual three attempts", async (t) => {
    const home = new UsageLimitHome(
      t,
      `[ $(wc -l < "$HOME/launches") -gt 4 ] || { ${refusal()} }; `,
    );
    const [agent] = await home.ended(home.spawnOnClaude(1));
    assert.deepEqual([agent.status, agent.spawn_attempt], ["complete", 5]);
    home.verify();
  });

  test("the wait is no part of a worker's time", async (t) => {
    const script = refusal("RESET").replace('"RESET"', `'$(( $(date +%s) + 7 ))'`);
    const home = new UsageLimitHome(t, refusedOnce(script), { MESHFLEET_AGENT_TIMEOUT_MS: "5000" });
    assert.equal((await home.ended(home.spawnOnClaude(1)))[0].status, "complete");
  });

  test("the real Codex is held to the minute that it names, in the user's time zone", async (t) => {
    const { home } = await homeWithHosts(t, () => {
      throw { status: 429, type: "usage_limit_reached", resets_at: distant };
    });
    home.env.TZ = "<+0530>-5:30";
    const fleet = home.spawn(agentOf("", { runtime: "codex-cli" }));
    const time = await until(async () => {
      await sleep(200);
      return home.agents(fleet)[0].waiting_until;
    });
    assert.equal(time, (Math.floor(distant / 60) + 1) * 60000);
  });
});
