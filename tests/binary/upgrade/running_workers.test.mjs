// A later release takes a ledger over while this build's supervisors and servers are running.

import assert from "node:assert/strict";
import { readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import test from "node:test";

import { goalOf, report, task } from "../support/goal_home.mjs";
import { message, until } from "../support/home.mjs";
import { Nats } from "../support/nats.mjs";
import { held, later, UpgradeHome } from "../support/upgrade_home.mjs";
import { agentOf, done } from "../support/worker_home.mjs";

const say = (...events) => events.map((event) => `echo '${JSON.stringify(event)}'; `).join("");
const onClaude = agentOf("", { runtime: "claude-cli" });
const statuses = (agents) => agents.map(({ status }) => status);

for (const [part, release] of Object.entries(later)) {
  test(`a fleet loses nothing to a release that raises the ${part}'s version`, async (t) => {
    const home = new UpgradeHome(t, { MESHLEDGER_MAX_WORKERS: "3" });
    home.makeRepository();
    const usage = { input_tokens: 10, output_tokens: 1 };
    const events = say(
      { type: "system", subtype: "init", session_id: "late-session" },
      { type: "result", result: "Counted.", total_cost_usd: 0.5, usage },
    );
    home.env.MESHFLEET_CLAUDE_COMMAND = home.script("claude", held("paid") + done + events);
    const fleet = home.spawn(
      agentOf(`echo before; ${held("coder")}echo new > new.txt; ${done}`, {
        isolation: "worktree",
      }),
      onClaude,
      `${held("flaky")}[ $(wc -l < "$HOME/flaky.launches") = 2 ] || exit 1; ${done}`,
      `${held("queued")}cmp /proc/$PPID/exe ${release} && { ${done} }`,
    );
    await home.launched("coder", "paid", "flaky");

    home.upgrade(release);
    home.write("go");
    await home.launched("queued");
    await home.settled();

    const names = ["coder", "paid", "flaky", "queued"];
    assert.deepEqual(
      names.map((name) => home.launches(name)),
      [1, 1, 2, 1],
    );
    const agents = home.agents(fleet);
    assert.deepEqual(statuses(agents), Array(4).fill("complete"));
    const [coder, paid] = agents;
    assert.equal(coder.output, "before\nanswer\n");
    assert.deepEqual(coder.worktree.changed_files, ["new.txt"]);
    assert.equal(home.git("show", `${coder.worktree.commit}:new.txt`), "new");
    assert.deepEqual(
      [paid.output, paid.session_id, paid.usage],
      ["Counted.", "late-session", { ...usage, cost_usd: 0.5 }],
    );
    home.assertClean();
  });

  test(`a cancellation and a new timeout reach supervisors after the ${part} is raised`, async (t) => {
    const home = new UpgradeHome(t);
    const [cancelled, hurried] = [home.spawn(`echo so far; ${held("a")}`), home.spawn(held("b"))];
    await home.launched("a", "b");
    home.upgrade(release);
    home.call("cancel_fleet", { fleet_id: cancelled.fleet_id });
    home.call("set_fleet_timeout", { fleet_id: hurried.fleet_id, timeout_ms: 1 });
    await home.settled();

    const [[first], [second]] = [home.agents(cancelled), home.agents(hurried)];
    assert.deepEqual([first.stopped_reason, first.output], ["cancelled", "so far\n"]);
    assert.equal(second.stopped_reason, "timeout");
    home.assertClean();
  });
}

test("a task's report is recorded, and the task that depends on it starts", async (t) => {
  const home = new UpgradeHome(t, { MESHLEDGER_COMMAND: '["~/worker"]' });
  home.script("worker", `cat > /dev/null; ${held("task")}${report({ summary: "found it" })}`);
  const asker = home.serve();
  const goal = goalOf([task("first"), task("second", "next", { depends_on: ["first"] })]);
  asker.send("tools/call", { name: "goal_mesh", arguments: goal });
  await home.launched("task");
  await asker.kill();
  home.upgrade();
  home.write("go");
  await home.settled();

  assert.equal(home.launches("task"), 2);
  const [{ run_id }] = home.json(["sql", "--json", "SELECT run_id FROM tasks"]);
  const { tasks } = home.call("orchestration_status", { run_id });
  assert.deepEqual(statuses(tasks), ["completed", "completed"]);
  assert.match(JSON.stringify(tasks[0]), /found it/);
  home.assertClean();
});

test("a turn that replies after the upgrade is complete", async (t) => {
  const home = new UpgradeHome(t, { MESHLEDGER_COMMAND: '["~/worker"]' });
  home.script(
    "worker",
    `ids=$(grep '^{"agent_id"') || { ${done} exit; }
     ${held("turn")}"$ML" call reply_discussion "\${ids%\\}}"', "type": "result", "payload": "so"}'`,
  );
  const { fleet_id, agent_ids } = home.spawn("", "");
  await home.collect({ fleet_id });
  const asker = home.serve();
  const limits = { max_turns: 2, timeout_ms: 200000, turn_timeout_ms: 200000 };
  const [from_agent_id, to_agent_id] = agent_ids;
  const question = { fleet_id, from_agent_id, to_agent_id, payload: "why?", wake_peer: true };
  asker.send("tools/call", { name: "ask_peer", arguments: { ...question, ...limits } });
  await home.launched("turn");
  await asker.kill();
  home.upgrade();
  home.write("go");
  await home.settled();

  const attempts = home.json(["sql", "--json", "SELECT status FROM attempts"]);
  assert.deepEqual(statuses(attempts), Array(3).fill("complete"));
  home.assertClean();
});

test("a supervisor that has yet to launch its worker leaves that to the new release", async (t) => {
  const home = new UpgradeHome(t);
  home.makeRepository();
  // Making the worktree runs this filter, which so holds the supervisor up.
  home.write("project/.git/info/attributes", "old.txt filter=slow\n");
  home.git("config", "filter.slow.smudge", home.script("smudge", `${held("checkout")}cat`));
  const script = `${held("worker")}cmp /proc/$PPID/exe ${later.format} && { ${done} }`;
  const fleet = home.spawn(agentOf(script, { isolation: "worktree" }));
  await home.launched("checkout");
  home.upgrade();
  home.write("go");
  await home.settled();

  assert.deepEqual([statuses(home.agents(fleet)), home.launches("worker")], [["complete"], 1]);
  home.assertClean();
});

test("outcomes wait on disk for a release that was installed elsewhere", async (t) => {
  const home = new UpgradeHome(t, { MESHLEDGER_MAX_WORKERS: "3" });
  const fleet = home.spawn(...["a", "b", "c", "queued"].map((name) => held(name) + done));
  await home.launched("a", "b", "c");
  // With one of its own files in the way, no background dispatcher can run.
  const blocker = home.write(".local/share/meshledger/steward.lock/blocker");
  home.program = later.format;
  home.raise();
  home.write("go");
  await home.settled();

  const [kept, cut, misplaced] = home.attemptFiles("outcome");
  writeFileSync(cut, readFileSync(cut).subarray(0, 40));
  writeFileSync(misplaced, readFileSync(kept));
  rmSync(dirname(blocker), { recursive: true });
  const agents = await home.ended(fleet);
  assert.deepEqual(statuses(agents).sort(), ["complete", "complete", "interrupted", "interrupted"]);
  assert.deepEqual(
    ["a", "b", "c", "queued"].map((name) => home.launches(name)),
    [1, 1, 1, 1],
  );
  await home.settled();
  home.assertClean();
});

test("in a cluster, an outcome waits for its own host to be upgraded", async (t) => {
  const [owner, other] = [new UpgradeHome(t), new UpgradeHome(t)];
  const nats = await Nats.start(1);
  t.after(() => nats.end());
  owner.text(["cluster", "create", "--url", nats.servers[0].url]);
  other.text(["cluster", "join", "--url", nats.servers[0].url]);
  const fleet = owner.spawn(held("worker") + done);
  await owner.launched("worker");
  other.upgrade();
  owner.write("go");
  await owner.settled();
  assert.equal(other.agents(fleet)[0].status, "running");

  owner.upgrade();
  await owner.settled();
  const [{ status, output }] = other.agents(fleet);
  assert.deepEqual([status, output, owner.launches("worker")], ["complete", "answer\n", 1]);
  owner.assertClean();
});

test("a worker's server goes on as the new release, on the same connection", async (t) => {
  const home = new UpgradeHome(t);
  const fleet = home.spawn(held("worker") + done, done);
  await home.launched("worker");
  await until(() => home.agents(fleet)[1].status === "complete");
  const attempt = basename(dirname(home.attemptFiles("token")[0]));
  const [idle, waiting] = [0, 1].map(() => home.serve({ args: ["--attempt", attempt] }));
  const send = (payload) => ({ to_agent_id: fleet.agent_ids[1], type: "handoff", payload });
  await idle.call("send_message", send("before"));
  const wait = waiting.send("tools/call", { name: "wait_for_message", arguments: {} });
  await waiting.request("ping");

  home.upgrade();
  await idle.call("send_message", send("after"));
  const { id, result } = await waiting.receive();
  assert.deepEqual([id, result.isError], [wait, true]);
  assert.match(result.content[0].text, /upgraded during this call/);
  await waiting.call("send_message", send("after a wait"));

  const query = "SELECT payload FROM messages WHERE assurance = 'authenticated' ORDER BY position";
  assert.deepEqual(
    home.json(["sql", "--json", query]).map(({ payload }) => payload),
    ["before", "after", "after a wait"],
  );
  assert.deepEqual([await idle.end(), await waiting.end()], [0, 0]);
  home.write("go");
  assert.deepEqual(statuses(await home.ended(fleet)), ["complete", "complete"]);
});

test("a child's server that has no token ends, and does not go on as the operator", async (t) => {
  const home = new UpgradeHome(t, { AGENT_MESH_CHILD: "1" });
  const server = home.serve();
  await server.call("join_fleet", { fleet: "crew", name: "alice" });
  home.upgrade();
  // The server may notice the upgrade while it is idle, and end before this call.
  const reply = await server.request("tools/call", { name: "send_message", arguments: message() });
  assert.ok(reply === undefined || reply.result.isError);
  assert.equal(await server.end(), 2);
  assert.match(server.stderr, /version 1000.*newer meshledger/);
});

test("the dispatcher of a queue that is held for a provider goes on as the new release", async (t) => {
  const home = new UpgradeHome(t);
  const resetsAt = Math.floor(Date.now() / 1000) + 7200;
  const refusal = say(
    { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt } },
    { type: "result", is_error: true, api_error_status: 429, result: "You have hit your limit" },
  );
  home.env.MESHFLEET_CLAUDE_COMMAND = home.script("claude", `${refusal}exit 1`);
  const fleet = home.spawn(onClaude);
  await until(() => home.agents(fleet)[0].waiting_until);
  const dispatcher = await until(() => home.pidOf("steward"));

  home.upgrade();
  await until(() => readlinkSync(`/proc/${dispatcher}/exe`) === home.program);
  home.call("cancel_fleet", { fleet_id: fleet.fleet_id });
  await home.settled();
  home.assertClean();
});
