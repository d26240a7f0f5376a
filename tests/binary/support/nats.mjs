// Real nats-server processes on loopback, and a relay that loses what a test tells it to.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";

import { until } from "./home.mjs";

/** Below those that the kernel hands out, so that it is still free when its server restarts. */
async function freePort() {
  const port = randomInt(10000, 32000);
  const probe = net.createServer().listen(port, "127.0.0.1");
  try {
    await once(probe, "listening");
  } catch {
    return freePort();
  }
  await once(probe.close(), "close");
  return port;
}

class Server {
  constructor(name, folder, port) {
    Object.assign(this, { name, port, log: "", url: `nats://127.0.0.1:${port}` });
    this.store = join(folder, name);
    this.config = join(folder, `${name}.conf`);
  }

  async start() {
    const env = { PATH: `${process.env.PATH}:/usr/sbin` };
    const args = ["--pdeathsig", "KILL", "nats-server", "--config", this.config];
    this.child = spawn("setpriv", args, { env, stdio: ["ignore", "ignore", "pipe"] });
    this.closed = once(this.child, "close");
    this.log = "";
    this.child.stderr.on("data", (text) => (this.log += text));
    await until(() => this.log.includes("Server is ready") || this.child.exitCode !== null);
    assert.equal(this.child.exitCode, null, this.log);
  }

  /** A signal only begins to stop a process, whose other threads may still answer a request. */
  async freeze() {
    this.child.kill("SIGSTOP");
    const threads = `/proc/${this.child.pid}/task`;
    const isStopped = (id) => readFileSync(`${threads}/${id}/stat`, "utf8").includes(") T ");
    await until(() => readdirSync(threads).every(isStopped));
  }

  thaw() {
    this.child.kill("SIGCONT");
  }

  kill(signal = "SIGKILL") {
    this.child?.kill(signal);
    return this.closed;
  }
}

export class Nats {
  /**
   * `settings` go into each server's configuration. Only the first `started` servers are started.
   * Call `end` after all that uses them.
   */
  static async start(count, settings = "", started = count) {
    const nats = new Nats();
    nats.folder = mkdtempSync(join(tmpdir(), "meshledger-nats-"));
    const ports = new Set();
    while (ports.size < 2 * count) ports.add(await freePort());
    const [clients, routes] = [[...ports].slice(0, count), [...ports].slice(count)];
    nats.servers = clients.map((port, index) => new Server(`n${index}`, nats.folder, port));
    for (const [index, { name, port, store, config }] of nats.servers.entries()) {
      const peers = JSON.stringify(routes.map((route) => `nats://127.0.0.1:${route}`));
      const cluster = `cluster { name: test, listen: 127.0.0.1:${routes[index]}, routes: ${peers} }`;
      const own = `server_name: ${name}\nlisten: 127.0.0.1:${port}\njetstream { store_dir: "${store}" }`;
      writeFileSync(config, [own, count > 1 ? cluster : "", settings].join("\n"));
    }
    await Promise.all(nats.servers.slice(0, started).map((server) => server.start()));
    if (count > 1) {
      const leader = () =>
        nats.servers.find(({ log }) => /Self is new .* metadata leader/.test(log));
      await until(leader);
    }
    return nats;
  }

  /** Calls `use` with the official client's manager of streams, and its connection. */
  async administer(use) {
    const connection = await connect({ servers: this.servers.map(({ url }) => url) });
    try {
      return await use((await jetstreamManager(connection)).streams, connection);
    } finally {
      await connection.close();
    }
  }

  async end() {
    await Promise.all(this.servers.map((server) => server.kill()));
    rmSync(this.folder, { recursive: true });
  }
}

/** Stands between clients and a server. A chunk passes unless its hook returns true. */
export class Relay {
  static async start(t, server) {
    const relay = new Relay();
    const listener = net.createServer({ noDelay: true }, (client) => {
      const upstream = net.connect({ port: server.port, host: "127.0.0.1", noDelay: true });
      const pass = (from, to, hook) =>
        from
          .on("data", (chunk) => relay[hook]?.(chunk, () => to.write(chunk)) || to.write(chunk))
          .on("error", () => {})
          .on("close", () => to.end());
      pass(client, upstream, "onRequest");
      pass(upstream, client, "onAnswer");
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    t.after(() => void listener.close());
    relay.url = `nats://127.0.0.1:${listener.address().port}`;
    return relay;
  }

  /** Resolves, with the way to send it on, once `hook` has withheld a chunk that has `text`. */
  withhold(hook, text) {
    return new Promise((resolve) => {
      this[hook] = (chunk, send) => {
        if (!chunk.includes(text)) return false;
        this[hook] = undefined;
        resolve(send);
        return true;
      };
    });
  }

  withholdAcknowledgement() {
    return this.withhold("onAnswer", '{"stream":');
  }
}
