// Homes that stand for the hosts of one clustered ledger.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { program } from "./home.mjs";
import { Nats } from "./nats.mjs";
import { WorkerHome } from "./worker_home.mjs";

export class ClusterHost extends WorkerHome {
  /** Unlike `text`, it lets a relay in this process run meanwhile. */
  async command(args) {
    return (await promisify(execFile)(program, args, { env: this.env, cwd: this.cwd })).stdout;
  }

  status() {
    return this.json(["cluster", "status", "--json"]);
  }

  payloads() {
    const rows = this.json(["sql", "--json", "SELECT payload FROM messages ORDER BY position"]);
    return rows.map(({ payload }) => payload);
  }

  cancelAll() {
    if (this.hasWorkers) super.cancelAll();
  }

  spawn(...agents) {
    this.hasWorkers = true;
    return super.spawn(...agents);
  }
}

/** `count` hosts, which are not bound yet, and their servers, which end after them. */
export async function hostsAndServers(t, count, { servers = 1, settings, started, env } = {}) {
  const hosts = Array.from({ length: count }, () => new ClusterHost(t, env));
  const nats = await Nats.start(servers, settings, started);
  t.after(() => nats.end());
  return { hosts, nats };
}

/** The first host has created the cluster, and the rest have joined, each at its own server. */
export async function clusterOf(t, count, { args = [], ...options } = {}) {
  const { hosts, nats } = await hostsAndServers(t, count, options);
  for (const [index, host] of hosts.entries()) {
    const { url } = nats.servers[index % nats.servers.length];
    host.text(["cluster", index === 0 ? "create" : "join", "--url", url, ...args]);
  }
  return { hosts, nats };
}

/** The result of a call, or else its refusal. */
export async function resultOrRefusal(server, name, args) {
  const reply = await server.request("tools/call", { name, arguments: args });
  return JSON.parse(reply.result.content[0].text);
}

export function assertOneHistory(hosts) {
  const statuses = hosts.map((host) => host.status());
  assert.equal(new Set(statuses.map(({ position, root }) => `${position} ${root}`)).size, 1);
  for (const host of hosts) assert.equal(host.verify().errors, 0);
}
