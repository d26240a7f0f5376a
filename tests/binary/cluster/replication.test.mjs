// Lost and late messages, killed writers, and streams that are not what a replica remembers.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import {
  assertOneHistory,
  clusterOf,
  hostsAndServers,
  resultOrRefusal,
} from "../support/cluster.mjs";
import { message, program } from "../support/home.mjs";
import { Relay } from "../support/nats.mjs";
import { agentOf, done } from "../support/worker_home.mjs";

const saying = (payload) => message({ payload });

/** The first host reaches the server through a relay, and has a server of its own running. */
async function relayed(t, args = []) {
  const { hosts, nats } = await clusterOf(t, 2);
  const relay = await Relay.start(t, nats.servers[0]);
  await hosts[0].command(["cluster", "join", "--url", relay.url, ...args]);
  const writer = hosts[0].serve();
  await writer.call("ping");
  const expect = async (payloads) => {
    await hosts[0].command(["cluster", "join", "--url", nats.servers[0].url]);
    for (const host of hosts) assert.deepEqual(host.payloads(), payloads);
    assertOneHistory(hosts);
  };
  return { host: hosts[0], other: hosts[1], nats, relay, writer, expect };
}

test("a publish whose answer is lost is found by looking, and is not sent again", async (t) => {
  const { other, relay, writer, expect } = await relayed(t);
  let sendings = 0;
  relay.onRequest = (chunk) => void (sendings += chunk.includes("only once"));
  const lost = relay.withholdAcknowledgement();
  const sent = writer.call("send_message", saying("only once"));
  await lost;
  other.call("send_message", saying("next"));
  await sent;
  assert.equal(sendings, 1);
  await expect(["only once", "next"]);
});

for (const isOvertaken of [false, true]) {
  test(`a publish that is late${isOvertaken ? ", and overtaken," : ""} counts once`, async (t) => {
    const { other, relay, writer, expect } = await relayed(t);
    const held = relay.withhold("onRequest", "delayed");
    const sent = writer.call("send_message", saying("delayed"));
    const release = await held;
    if (isOvertaken) other.call("send_message", saying("first"));
    await sent;
    release();
    await writer.call("ping");
    await expect(isOvertaken ? ["first", "delayed"] : ["delayed"]);
  });
}

test("a write whose fate cannot be learnt says so, and its key finds it later", async (t) => {
  const { relay, writer, expect } = await relayed(t, ["--timeout-ms", "1000"]);
  relay.onAnswer = (chunk) => chunk.includes('"stream"');
  const letter = message({ payload: "in doubt", idempotency_key: "k" });
  const { code, error } = await writer.refusal("send_message", letter);
  assert.match(`${code} ${error}`, /^outcome_unknown .*may yet take effect/);
  relay.onAnswer = undefined;
  await writer.call("send_message", letter);
  await expect(["in doubt"]);
});

for (const [what, answered, status] of [
  ["a spawn", 0, "pending"],
  ["a worker's start", 1, "running"],
]) {
  test(`${what} that was in doubt goes on, with no further call on its host`, async (t) => {
    const { other, relay, writer } = await relayed(t, ["--timeout-ms", "1000"]);
    let spared = answered;
    relay.onAnswer = (chunk) => chunk.includes('"stream"') && spared-- <= 0;
    await resultOrRefusal(writer, "spawn_fleet", { agents: [agentOf(done)] });
    await writer.end();
    const [{ id }] = other.call("list_fleets").fleets;
    assert.equal(other.agents({ fleet_id: id })[0].status, status);
    relay.onAnswer = undefined;
    assert.equal((await other.ended({ fleet_id: id }))[0].status, "complete");
  });
}

test("a writer that is killed between publish and local apply loses nothing", async (t) => {
  const { host, other, relay, writer, expect } = await relayed(t);
  const stored = relay.withholdAcknowledgement();
  writer.send("tools/call", { name: "send_message", arguments: saying("orphan") });
  await stored;
  await writer.kill();
  assert.deepEqual(other.payloads(), ["orphan"]);
  const { lag } = JSON.parse(await host.command(["cluster", "status", "--json"]));
  assert.equal(lag, 1);
  await expect(["orphan"]);
});

test("the parts of a killed writer's batch count for nothing, and hold nobody up for good", async (t) => {
  const { other, nats, relay, writer, expect } = await relayed(t);
  other.text(["cluster", "join", "--url", nats.servers[0].url, "--timeout-ms", "1000"]);
  let parts = 0;
  const midway = new Promise((resolve) => {
    relay.onAnswer = (chunk) => chunk.includes('{"stream":') && ++parts > 2 && !resolve();
  });
  const messages = Array(100).fill(saying("x".repeat(60000)));
  writer.send("tools/call", { name: "send_messages", arguments: { messages } });
  await midway;
  await writer.kill();
  relay.onAnswer = undefined;
  assert.equal((await nats.administer((streams) => streams.info("meshledger"))).state.messages, 4);
  other.call("send_message", saying("after"));
  await expect(["after"]);
});

test("an upload that was killed cannot be joined, and is finished by creating again", async (t) => {
  const { hosts, nats } = await hostsAndServers(t, 2);
  const [first, second] = hosts;
  const filler = first.serve();
  const messages = Array(200).fill(saying("x".repeat(60000)));
  await filler.call("send_messages", { messages });
  await filler.end();
  const relay = await Relay.start(t, nats.servers[0]);
  const interrupted = relay.withhold("onAnswer", '"seq":80}');
  const creator = spawn(program, ["cluster", "create", "--url", relay.url], { env: first.env });
  await interrupted;
  creator.kill("SIGKILL");
  await once(creator, "close");

  const url = ["--url", nats.servers[0].url];
  assert.match(second.failure(1, ["cluster", "join", ...url]), /only \d+ of its first 201 events/);
  first.text(["cluster", "create", ...url]);
  second.text(["cluster", "join", ...url]);
  assert.equal(second.status().position, 201);
  assertOneHistory(hosts);
});

test("with no server, nothing is written or left behind, and a restart needs no new process", async (t) => {
  const { hosts, nats } = await clusterOf(t, 1, { args: ["--timeout-ms", "1000"] });
  const [host] = hosts;
  const server = host.serve();
  await server.call("send_message", saying("before"));
  await nats.servers[0].kill("SIGTERM");
  await server.call("ping");

  const spawning = { agents: [agentOf(done)] };
  for (const { code, error } of [
    await server.refusal("spawn_fleet", spawning),
    await server.refusal("ack_message", { agent_id: "b", message_id: "unknown here" }),
    host.refusal("spawn_fleet", spawning),
  ])
    assert.match(`${code} ${error}`, /^cluster_unreachable .*nothing was written/);
  assert.deepEqual(readdirSync(join(host.ledger, "attempts")), []);
  assert.match(host.failure(1, ["doctor"]), /cluster.*cannot connect to NATS/);

  await nats.servers[0].start();
  await server.call("send_message", saying("after"));
  assert.deepEqual(host.payloads(), ["before", "after"]);
});

for (const [what, forge, reason] of [
  [
    "a commit that is repeated",
    (stored) => stored.data,
    /message 4 .* does not extend its 3 events/,
  ],
  ["a stranger's message", () => "hello", /message 4 .* was not written by meshledger/],
]) {
  test(`replicas take all before ${what}, and stop there`, async (t) => {
    const { hosts, nats } = await clusterOf(t, 2);
    for (const payload of ["one", "two"]) hosts[0].call("send_message", saying(payload));
    await nats.administer(async (streams, connection) => {
      const stored = await streams.getMessage("meshledger", { seq: 2 });
      await connection.request(stored.subject, forge(stored));
    });
    for (const host of hosts) {
      for (const { code, error } of [
        host.refusal("send_message", saying("three")),
        host.refusal("get_inbox", { agent_id: "b" }),
      ]) {
        assert.equal(code, "replica_diverged");
        assert.match(error, reason);
      }
      assert.match(host.failure(1, ["cluster", "status"]), reason);
      host.text(["backup", "saved"]);
      assert.equal(host.call("get_inbox", { agent_id: "b" }, savedIn(host)).messages.length, 2);
    }
  });
}

const savedIn = (host) => ({ env: { ...host.env, MESHLEDGER_DIR: "saved" } });

test("a replica that is ahead of a stream that lost its end stops, and harms no other", async (t) => {
  const { hosts, nats } = await clusterOf(t, 2);
  const [ahead, other] = hosts;
  const [server] = nats.servers;
  const restart = async (meanwhile) => {
    await server.kill("SIGTERM");
    meanwhile();
    await server.start();
  };
  await restart(() => cpSync(server.store, `${server.store}.old`, { recursive: true }));
  const writer = ahead.serve();
  await writer.call("send_message", saying("lost"));
  await restart(() => {
    rmSync(server.store, { recursive: true });
    cpSync(`${server.store}.old`, server.store, { recursive: true });
  });

  assert.match(ahead.refusal("send_message", saying("no")).error, /2 messages .* now has only 1/);
  other.call("send_message", saying("in its place"));
  const { error } = await resultOrRefusal(writer, "send_message", saying("no"));
  assert.match(error, /message 2 of its stream is not the one that it applied/);
  assert.deepEqual([ahead.payloads(), other.payloads()], [["lost"], ["in its place"]]);
});
