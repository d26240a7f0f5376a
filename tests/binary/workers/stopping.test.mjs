// Workers stop when told, wait their turn, and outlive the server that started them.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { agentOf, awaitFile, done, Farm } from "../support/worker_home.mjs";
import { program, until } from "../support/home.mjs";

/** Descendants that ignore SIGTERM, leave the session, and are orphaned. */
const stubborn = `trap '' TERM; sleep 600 & (setsid sleep 600 &); (env -i HOME="$HOME" setsid sleep 600 &); `;
const hang = stubborn + "echo $PPID > supervisor; sleep 600";

const how = (agent) => `${agent.status} ${agent.stopped_reason}`;

test("what a worker leaves running ends with it", async (t) => {
  const farm = new Farm(t);
  assert.equal((await farm.work(stubborn + done)).status, "complete");
  assert.deepEqual(farm.workers(), []);
});

test("cancelling from another process ends the whole tree of one agent, or of all", async (t) => {
  const farm = new Farm(t, { MESHLEDGER_MAX_WORKERS: "2" });
  const { fleet_id, agent_ids } = farm.spawn(done + hang, hang, hang, hang);
  await farm.line("supervisor");
  const statuses = () => farm.agents({ fleet_id }).map((agent) => agent.status);
  assert.deepEqual(statuses(), ["running", "running", "pending", "pending"]);

  assert.deepEqual(farm.call("cancel_fleet", { fleet_id, agent_id: agent_ids[1] }), {
    ok: true,
    fleet_id,
    cancelled: [agent_ids[1]],
    still_running: 0,
  });
  assert.deepEqual(statuses(), ["running", "failed", "running", "pending"]);
  assert.equal(farm.call("cancel_fleet", { fleet_id }).cancelled.length, 3);
  assert.deepEqual(farm.workers(), []);
  assert.deepEqual(farm.agents({ fleet_id }).map(how), Array(4).fill("failed cancelled"));
  assert.equal(farm.call("collect_results", { fleet_id }).lost, 4);
  assert.deepEqual(farm.call("cancel_fleet", { fleet_id }).cancelled, []);
  assert.equal(farm.verify().errors, 0);
});

test("a fleet's timeout binds agents that are already running, and is not retried", async (t) => {
  const farm = new Farm(t);
  const fleet = farm.spawn(hang);
  await farm.line("supervisor");
  assert.deepEqual(farm.call("set_fleet_timeout", { ...fleet, timeout_ms: 1 }), {
    ok: true,
    timeout_ms: 1,
  });
  const [agent] = await farm.ended(fleet);
  assert.deepEqual([how(agent), agent.spawn_attempt], ["failed timeout", 1]);
  assert.deepEqual(farm.workers(), []);
});

test("the operator's timeout cuts a backoff short", async (t) => {
  const farm = new Farm(t, {
    MESHFLEET_AGENT_TIMEOUT_MS: "1500",
    MESHFLEET_RETRY_BASE_MS: "600000",
  });
  const agent = await farm.work("echo boom >&2; exit 1");
  assert.equal(how(agent), "failed timeout");
  assert.match(agent.error, /timed out[^]*boom/);
});

test("silence ends a worker, and output on either stream keeps it going", async (t) => {
  const farm = new Farm(t, { MESHLEDGER_IDLE_TIMEOUT_MS: "2000" });
  const chatter = (stream) => `for i in $(seq 30); do echo . >&${stream}; sleep 0.1; done; ${done}`;
  const agents = await farm.ended(farm.spawn("sleep 600", chatter(1), chatter(2)));
  assert.deepEqual(agents.map(how), ["failed silence", "complete undefined", "complete undefined"]);
});

test("a fleet and its queue go on when the server is killed, each in its asker's environment", async (t) => {
  const farm = new Farm(t, { MESHLEDGER_MAX_WORKERS: "1", ASKER: "first" });
  const script =
    awaitFile("go") + `mkdir alone || exit 9; echo $ASKER >> order; rmdir alone; ${done}`;
  const server = farm.serve();
  await server.call("spawn_fleet", { agents: [agentOf(script), agentOf(script)] });
  await server.kill();
  farm.env.ASKER = "second";
  const last = farm.spawn(script);
  farm.write("go");
  // A look at the processes can fall between one supervisor and the next, so the last comes first.
  await until(() => farm.has("order") && farm.read("order").includes("second"));
  await until(() => farm.processes().length === 0);
  assert.equal(farm.read("order"), "first\nfirst\nsecond\n");
  assert.equal(farm.agents(last)[0].status, "complete");
});

test("agents are not lost when their server is killed while it is starting them", async (t) => {
  const farm = new Farm(t);
  const server = farm.serve();
  await server.call("ping");
  server.send("tools/call", {
    name: "spawn_fleet",
    arguments: { agents: Array(32).fill(agentOf(done)) },
  });
  const attempts = join(farm.ledger, "attempts");
  const isHandedOver = (attempt) => existsSync(join(attempts, attempt, "stderr"));
  await until(() => existsSync(attempts) && readdirSync(attempts).some(isHandedOver));
  await server.kill();
  assert.equal(
    (await farm.collect({ fleet_id: farm.call("list_fleets").fleets[0].id })).delivered,
    32,
  );
});

test("a runtime's own limit holds back only that runtime", (t) => {
  const farm = new Farm(t, { MESHLEDGER_MAX_WORKERS_PER_RUNTIME: "command=1" });
  const fleet = farm.spawn("sleep 600", "sleep 600", agentOf("", { runtime: "local-demo" }));
  assert.deepEqual(
    farm.agents(fleet).map((agent) => agent.status === "pending"),
    [false, true, false],
  );
});

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`after ${signal} to a supervisor its worker is ended, and its fleet can be revived`, async (t) => {
    const farm = new Farm(t);
    const fleet = farm.spawn(
      done +
        "sleep 600 & (setsid sleep 600 &); env -i HOME=$HOME sleep 600 & echo $PPID > supervisor; wait",
    );
    const supervisor = Number(await farm.line("supervisor"));
    await until(() => farm.agents(fleet)[0].pid);
    const collected = farm.collect(fleet);
    process.kill(supervisor, signal);
    assert.equal((await collected).lost_agents[0].status, "interrupted");
    assert.equal(how(farm.agents(fleet)[0]), "interrupted process_lost");
    assert.deepEqual(farm.workers(), []);
    const status = () => farm.call("fleet_status", fleet).fleet;
    assert.equal(status().status, "abandoned");

    farm.call("attach_agent", { ...fleet, ...agentOf(awaitFile("go")) });
    assert.deepEqual([status().status, status().completed_at], ["running", undefined]);
    farm.write("go");
    await farm.collect(fleet);
    assert.equal(farm.refusal("attach_agent", { ...fleet, ...agentOf("") }).code, "fleet_ended");
    assert.equal(farm.verify().errors, 0);
  });
}

test("the session of a stranger that was given a lost worker's environment is spared", async (t) => {
  const farm = new Farm(t);
  const fleet = farm.spawn("echo $PPID $MESHLEDGER_ATTEMPT > ids; sleep 600");
  const [supervisor, attempt] = (await farm.line("ids")).split(" ");
  const script = `MESHLEDGER_ATTEMPT=${attempt} sh -c 'echo up; exec sleep 600'; echo spared`;
  const stranger = spawn("bash", ["-c", script], { detached: true });
  await once(stranger.stdout, "data");
  const last = once(stranger.stdout, "data");
  process.kill(Number(supervisor), "SIGKILL");
  await farm.collect(fleet);
  assert.equal(String(await last), "spared\n");
});

/** A script that spawns a worker for `script`, and keeps the reply in the file `name`. */
function spawning(farm, name, script) {
  const request = farm.write(`${name}.json`, JSON.stringify({ agents: [agentOf(script)] }));
  return `"$ML" call spawn_fleet - < ${request} | tr -d '\\n' > ${name}; echo >> ${name}; `;
}

test("a worker's own fleet outlives it, as deep as the operator allows", async (t) => {
  const farm = new Farm(t, { MESHLEDGER_MAX_DEPTH: "2" });
  const child = awaitFile("go") + spawning(farm, "third", done) + done;
  const parent = await farm.work(spawning(farm, "second", child) + done);
  farm.write("go");
  const [agent] = await farm.ended(JSON.parse(farm.read("second")));
  assert.deepEqual([agent.status, agent.parent_id], ["complete", parent.id]);
  assert.equal(JSON.parse(farm.read("third")).code, "too_deep");
});

test("a timeout also stops the agents that a worker spawned", async (t) => {
  const farm = new Farm(t, { MESHLEDGER_MAX_WORKERS: "1" });
  const fleet = farm.spawn(spawning(farm, "inner", hang) + "sleep 600");
  await farm.line("supervisor");
  farm.call("set_fleet_timeout", { ...fleet, timeout_ms: 1 });
  assert.equal(
    how((await farm.ended(JSON.parse(await farm.line("inner"))))[0]),
    "failed cancelled",
  );
  assert.deepEqual(farm.workers(), []);
});

test("a waiting call holds up no other, reports progress, and can be cancelled", async (t) => {
  const farm = new Farm(t);
  const { fleet_id } = farm.spawn(awaitFile("go") + done);
  const server = farm.serve();
  assert.equal((await server.call("collect_results", { fleet_id, wait_ms: 20 })).still_running, 1);
  assert.match(
    (await server.refusal("collect_results", { fleet_id, wait_ms: 50001 })).error,
    /wait_ms/,
  );

  const wait = { name: "collect_results", arguments: { fleet_id, wait_ms: 50000 } };
  const requestId = server.send("tools/call", wait);
  server.write(
    JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } }) +
      "\n",
  );
  const kept = server.send("tools/call", { ...wait, _meta: { progressToken: "p" } });
  const reports = [await server.receive(), await server.receive()];
  assert.ok(reports[0].params.progress < reports[1].params.progress);

  const ping = server.send("ping");
  const nextReply = () => until(async () => server.receive().then((reply) => reply.id && reply));
  assert.equal((await nextReply()).id, ping);
  farm.write("go");
  const { id, result } = await nextReply();
  assert.deepEqual([id, result.structuredContent.delivered], [kept, 1]);
});

test("status and logs show what a worker is doing, and when it last spoke", async (t) => {
  const farm = new Farm(t);
  const fleet = farm.spawn(
    `printf 'a\\033[2J\\tb\\n'; echo oops >&2; ${awaitFile("go")} ${done}`,
    "sleep 600",
  );
  await until(() => farm.agents(fleet)[0].last_output_at);
  assert.equal(farm.agents(fleet)[1].last_output_at, undefined);
  assert.match(farm.run(["inspect", fleet.fleet_id]).stdout, /quiet for [^]*no output for /);

  const follower = spawn(program, ["logs", fleet.agent_ids[0].slice(-8), "-f"], { env: farm.env });
  let shown = "";
  follower.stdout.on("data", (text) => (shown += text));
  await until(() => shown.includes("a\\u001b[2J    b\n") && shown.includes("oops\n"));
  assert.match(farm.run(["logs", fleet.agent_ids[0]]).stdout, /== running\n$/);
  farm.write("go");
  assert.equal((await once(follower, "close"))[0], 0);
  assert.match(shown, /answer\n== complete\n$/);
  assert.equal(farm.run(["logs", "nobody"]).status, 1);
});
