// Three servers and three hosts, while servers die, freeze and come back.

import assert from "node:assert/strict";
import test from "node:test";

import { visit } from "../support/browser.mjs";
import { assertOneHistory, clusterOf, resultOrRefusal } from "../support/cluster.mjs";
import { message, until } from "../support/home.mjs";

const serversSeenBy = (host) =>
  JSON.parse(host.run(["cluster", "status", "--json"]).stdout).servers;

const leaderOf = (nats, host) =>
  until(() => {
    const leader = serversSeenBy(host)?.find(({ state }) => state === "leader");
    return nats.servers.find(({ name }) => name === leader?.name);
  });

/** Two processes on each host send without pause, and note what became of each message. */
class Traffic {
  fates = new Map();
  acknowledged = [0, 0, 0];
  isOver = false;

  constructor(hosts) {
    this.writers = [...hosts, ...hosts].map(async (host, writer) => {
      const server = host.serve();
      for (let count = 0; !this.isOver; ++count) {
        const payload = `${writer}.${count}`;
        const { code = "acknowledged" } = await resultOrRefusal(
          server,
          "send_message",
          message({ payload }),
        );
        this.fates.set(payload, code);
        if (code === "acknowledged") ++this.acknowledged[writer % 3];
      }
    });
  }

  async flowsFromEveryHost() {
    const before = [...this.acknowledged];
    await until(() => this.acknowledged.every((count, host) => count > before[host] + 40));
  }

  async end() {
    this.isOver = true;
    await Promise.all(this.writers);
  }
}

test("with a server stopped, the leader killed and the next frozen, each acknowledged event is there once", async (t) => {
  const { hosts, nats } = await clusterOf(t, 3, { servers: 3 });
  const traffic = new Traffic(hosts);
  t.after(() => (traffic.isOver = true));
  await traffic.flowsFromEveryHost();

  const allCurrent = () =>
    until(() => serversSeenBy(hosts[0])?.every(({ state }) => state !== "behind"));
  const first = await leaderOf(nats, hosts[0]);
  const follower = nats.servers.find((server) => server !== first);
  await follower.kill("SIGTERM");
  await traffic.flowsFromEveryHost();
  await follower.start();
  await allCurrent();

  const killed = await leaderOf(nats, hosts[0]);
  await killed.kill();
  await traffic.flowsFromEveryHost();
  // A new process, on the host that was told only of that server.
  hosts[nats.servers.indexOf(killed)].call("list_fleets");
  await killed.start();
  await allCurrent();

  const frozen = await leaderOf(nats, hosts[0]);
  await frozen.freeze();
  await traffic.flowsFromEveryHost();
  frozen.thaw();
  await traffic.flowsFromEveryHost();
  await traffic.end();

  const payloads = hosts[0].payloads();
  const stored = new Set(payloads);
  assert.equal(stored.size, payloads.length);
  for (const [payload, fate] of traffic.fates) {
    assert.match(fate, /^(acknowledged|cluster_unreachable|outcome_unknown)$/);
    if (fate !== "outcome_unknown") assert.equal(stored.has(payload), fate === "acknowledged");
  }
  assertOneHistory(hosts);
});

test("a frozen server keeps no host from catching up", async (t) => {
  const { hosts, nats } = await clusterOf(t, 3, { servers: 3 });
  const leader = await leaderOf(nats, hosts[0]);
  const [frozen, third] = nats.servers.filter((server) => server !== leader);
  const [writer, reader] = [leader, third].map((each) => hosts[nats.servers.indexOf(each)].serve());
  await Promise.all([writer.call("ping"), reader.call("ping")]);
  await frozen.freeze();
  for (const count of [1, 20, 600]) {
    let last;
    for (let sent = 0; sent < count; ++sent) last = await writer.call("send_message", message());
    const { delivery, may_be_stale } = await reader.call("get_receipts", last);
    assert.deepEqual([delivery.length, may_be_stale], [1, undefined]);
  }
});

test("without a quorum writes fail and reads say that they may be stale, even at the leader", async (t) => {
  const { hosts, nats } = await clusterOf(t, 3, { servers: 3, args: ["--timeout-ms", "1500"] });
  const leader = await leaderOf(nats, hosts[0]);
  const others = nats.servers.filter((server) => server !== leader);
  const host = hosts[nats.servers.indexOf(leader)];
  const server = host.serve();
  await server.call("send_message", message({ payload: "before" }));
  const tab = await visit(t, host);
  await tab.getByRole("status").getByText("live").waitFor();
  for (const other of others) await other.freeze();

  const inbox = await server.call("get_inbox", { agent_id: "b" });
  assert.match(inbox.may_be_stale, /may be stale.*meshledger is unavailable/);
  assert.equal(inbox.messages.length, 1);
  const during = message({ payload: "during", idempotency_key: "k" });
  const { code, error } = await server.refusal("send_message", during);
  assert.match(
    `${code} ${error}`,
    /^(cluster_unreachable .*nothing was|outcome_unknown .*may yet)/,
  );
  assert.match(host.run(["verify"]).stderr, /may be stale/);
  assert.match(host.failure(1, ["cluster", "status"]), /Lag +unknown\n.*\nTrouble .*unavailable/);
  assert.match(host.text(["dashboard", "--once"]), /^Cut off/);
  await tab.reload();
  await tab.getByRole("status").getByText("may be stale").waitFor();

  for (const other of others) other.thaw();
  await until(async () => (await resultOrRefusal(server, "send_message", during)).message_id);
  assert.equal((await server.call("get_inbox", { agent_id: "b" })).may_be_stale, undefined);
  assert.deepEqual(hosts[0].payloads(), ["before", "during"]);
  assertOneHistory(hosts);
});
