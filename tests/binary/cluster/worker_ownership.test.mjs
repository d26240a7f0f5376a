// In a cluster, a worker belongs to the host that asked for it.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { assertOneHistory, ClusterHost, clusterOf } from "../support/cluster.mjs";
import { until } from "../support/home.mjs";
import { serveRemote } from "../support/remote_agent.mjs";
import { agentOf, awaitFile, done } from "../support/worker_home.mjs";

const hang = "echo $PPID > supervisor; sleep 600";
const how = (agent) => [agent.status, agent.stopped_reason].join(" ").trim();
const attemptsOn = (host) =>
  existsSync(join(host.ledger, "attempts")) ? readdirSync(join(host.ledger, "attempts")) : [];

test("another host sees a worker run and cancels it, but neither starts nor loses one", async (t) => {
  const { hosts } = await clusterOf(t, 2, { env: { MESHLEDGER_MAX_WORKERS: "1" } });
  const [owner, other] = hosts;
  const { fleet_id, agent_ids } = owner.spawn(hang, hang);
  await owner.line("supervisor");
  const agents = other.agents({ fleet_id });
  assert.deepEqual(agents.map(how), ["running", "pending"]);
  assert.equal(agents[0].host, owner.status().host);
  assert.deepEqual(attemptsOn(other), []);
  assert.match(other.text(["logs", agent_ids[0]]), /Its files are on the machine/);

  // Its own allowance is not used up by the owner's worker.
  assert.equal((await other.work(done)).status, "complete");
  for (const agent_id of agent_ids.toReversed())
    assert.equal(other.call("cancel_fleet", { fleet_id, agent_id }).still_running, 0);
  assert.deepEqual(other.agents({ fleet_id }).map(how), Array(2).fill("failed cancelled"));
  assert.deepEqual(owner.workers(), []);
  assertOneHistory(hosts);
});

test("a host that loses a race keeps the environment of no worker that never was", async (t) => {
  const { hosts } = await clusterOf(t, 3);
  const servers = hosts.map((host) => host.serve());
  const fleets = await Promise.all(
    servers.map(async (server) => {
      const own = [];
      while (own.length < 5)
        own.push(await server.call("spawn_fleet", { agents: [agentOf(done)] }));
      return own;
    }),
  );
  for (const fleet of fleets.flat())
    assert.equal(how((await hosts[0].ended(fleet))[0]), "complete");
  for (const host of hosts) assert.equal(attemptsOn(host).length, 5);
  assertOneHistory(hosts);
});

test("a task that another host frees starts where it was asked for, and a retried one moves", async (t) => {
  const { hosts } = await clusterOf(t, 2, { args: ["--timeout-ms", "1000"] });
  const [asker, other] = hosts;
  const { run_id } = asker.call("orchestration_start");
  const script = `touch "$HOME/ran"; [ -e "$HOME/fixed" ] || exit 1; ${done} exit`;
  const { task_id } = asker.call("orchestration_add_task", {
    run_id,
    name: "n",
    goal: script,
    approval: { voters: ["ann"] },
  });
  const approve = () => {
    const [{ id }] = other.json([
      "sql",
      "--json",
      "SELECT message_id AS id FROM councils ORDER BY position DESC",
    ]);
    other.call("cast_vote", { agent_id: "ann", message_id: id, approve: true });
    return other.call("orchestration_status", { run_id, wait_ms: 50000 }).status;
  };
  assert.equal(approve(), "failed");
  assert.deepEqual([asker.has("ran"), other.has("ran")], [true, false]);

  other.write("fixed");
  other.call("orchestration_retry_task", { task_id });
  assert.equal(approve(), "completed");
  for (const host of hosts) await until(() => readdirSync(join(host.ledger, "runs")).length === 0);
  assertOneHistory(hosts);
});

test("only its own host delegates a remote task, and another can cancel it", async (t) => {
  const remote = await serveRemote(t);
  const { hosts } = await clusterOf(t, 2);
  const [asker, other] = hosts;
  asker.write(
    ".config/meshledger/a2a.yaml",
    `remoteAgents: [{id: far, cardUrl: "${remote.cardUrl}"}]`,
  );
  const { run_id } = asker.call("orchestration_start");
  asker.call("orchestration_add_task", { run_id, name: "n", executor: "remote:far" });
  await until(() => other.call("orchestration_status", { run_id }).tasks[0].remote_task_id);
  other.call("cancel_fleet", { fleet_id: run_id });
  await until(() => remote.cancelled.length > 0);
  assert.equal(remote.jobs.length, 1);
  assert.ok(!existsSync(join(other.ledger, "runs")));
});

test("a worker that ends while there is no server is recorded once there is one", async (t) => {
  const { hosts, nats } = await clusterOf(t, 2, { args: ["--timeout-ms", "1000"] });
  const [owner, other] = hosts;
  const fleet = owner.spawn(`echo > started; ${awaitFile("go")} ${done}`, done);
  await until(() => owner.has("started"));
  await nats.servers[0].kill("SIGTERM");
  owner.write("go");
  await until(() => owner.workers().length === 0);
  assert.equal(owner.agents(fleet)[0].status, "running");
  await nats.servers[0].start();
  assert.deepEqual((await other.ended(fleet)).map(how), ["complete", "complete"]);
});

test("an isolated agent is not woken without its worktree", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const [owner, other] = hosts;
  owner.makeRepository();
  const fleet = owner.spawn(agentOf(done), agentOf(done, { isolation: "worktree" }));
  await owner.collect(fleet);
  const [from_agent_id, to_agent_id] = fleet.agent_ids;
  const terms = { max_turns: 2, timeout_ms: 50000, turn_timeout_ms: 50000, wake_peer: true };
  other.call("ask_peer", { ...fleet, from_agent_id, to_agent_id, payload: "why?", ...terms });
  assert.match(other.text(["logs", to_agent_id]), /failed: its worktree is on the machine/);
});

test("a new replica under a dead host's name answers for its workers", async (t) => {
  const { hosts, nats } = await clusterOf(t, 1, { args: ["--name", "build box"] });
  const fleet = hosts[0].spawn(hang);
  const heir = new ClusterHost(t);
  const joining = ["cluster", "join", "--url", nats.servers[0].url, "--name"];
  heir.text([...joining, "build box"]);
  assert.deepEqual(heir.agents(fleet).map(how), ["interrupted process_lost"]);
  assert.match(heir.failure(1, [...joining, "other"]), /cannot be renamed/);
  await until(() => hosts[0].workers().length === 0);
});

test("the workers of a dead host stay running until it is abandoned, and end if it wakes", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const [dead, other] = hosts;
  const fleet = dead.spawn(hang);
  const supervisor = Number(await dead.line("supervisor"));
  await until(() => other.json(["sql", "--json", "SELECT pid FROM attempts"])[0].pid);
  dead.text(["rebuild"]);
  process.kill(supervisor, "SIGSTOP");
  try {
    const [{ host, status }] = other.agents(fleet);
    assert.equal(status, "running");
    assert.match(
      other.failure(1, ["cluster", "abandon", other.status().host]),
      /this machine's own name/,
    );
    assert.match(other.failure(1, ["cluster", "abandon", "nobody"]), /no machine called nobody/);
    assert.match(other.text(["cluster", "abandon", host]), /1 attempt as interrupted/);
    assert.deepEqual(other.agents(fleet).map(how), ["interrupted process_lost"]);
  } finally {
    process.kill(supervisor, "SIGCONT");
  }
  await until(() => dead.workers().length === 0);
  assertOneHistory(hosts);
});
