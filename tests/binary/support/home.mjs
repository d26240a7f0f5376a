// Starts the built program in a home folder of its own, and speaks raw JSON-RPC to it.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { killAll, processesWithVariable } from "./processes.mjs";

export const program = process.env.MESHLEDGER_PROGRAM;
assert.ok(program, "set MESHLEDGER_PROGRAM to the built meshledger");

/** Then the tests of faults and of damage try every fault, and twenty times the damage. */
export const isThorough = Boolean(process.env.MESHLEDGER_THOROUGH);

/** A file of the source tree. */
export const readSource = (name) =>
  readFileSync(new URL(`../../../${name}`, import.meta.url), "utf8");

export const shellBlocksOf = (name) =>
  [...readSource(name).matchAll(/```sh\n(.*?)```/gs)].map((each) => each[1]);

export const message = (more) => ({
  from_agent_id: "a",
  to_agent_id: "b",
  fleet_id: "f",
  type: "handoff",
  payload: "hello",
  ...more,
});

/** Gives whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed) {
  return (bound) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * bound);
}

export async function until(isReady) {
  for (let tries = 0; tries < 6000; ++tries) {
    const value = await isReady();
    if (value) return value;
    await sleep(10);
  }
  assert.fail(`never happened: ${isReady}`);
}

/** Gives what `spawnSync` gives, but lets other tests of this process run meanwhile. */
export async function spawnAsync(file, args, { input, ...options }) {
  const child = spawn(file, args, options);
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { status, signal, stdout, stderr };
}

export class Home {
  /** Everything is cleaned up when the test `t` ends. */
  constructor(t, env = {}) {
    this.path = realpathSync(mkdtempSync(join(tmpdir(), "meshledger-test-")));
    this.ledger = join(this.path, ".local/share/meshledger");
    this.env = { HOME: this.path, ...env };
    this.cwd = this.path;
    this.servers = [];
    t.after(() => this.remove());
  }

  /** Work outlives the command that started it, and would go on writing to the folder. */
  async remove() {
    await Promise.all(this.servers.map((server) => server.kill()));
    await until(() => killAll(processesWithVariable(this.path)) === 0);
    // Unlike rmSync, this lists a folder anew at each try.
    await rm(this.path, { recursive: true, maxRetries: 5 });
  }

  /** The command lines of the live processes that have this home in their environment. */
  processes() {
    return processesWithVariable(this.path).map(({ command }) => command);
  }

  run(args, options) {
    const usual = { env: this.env, cwd: this.cwd, encoding: "utf8", maxBuffer: 2 ** 30 };
    return spawnSync(program, args, { ...usual, ...options });
  }

  runAsync(args, options) {
    return spawnAsync(program, args, { env: this.env, cwd: this.cwd, ...options });
  }

  /** What a successful command prints. */
  text(args, options) {
    const { status, stdout, stderr } = this.run(args, options);
    assert.equal(status, 0, stderr + stdout.slice(0, 2000));
    return stdout;
  }

  json(args, options) {
    return JSON.parse(this.text(args, options));
  }

  /** All that a command prints, which must exit with `expected`. */
  failure(expected, args, options) {
    const { status, stdout, stderr } = this.run(args, options);
    assert.equal(status, expected, stderr + stdout.slice(0, 2000));
    return stdout + stderr;
  }

  /** What a script prints, with the program on its PATH. */
  shell(script) {
    const env = { ...this.env, PATH: `${dirname(program)}:${process.env.PATH}` };
    return execFileSync("sh", ["-ec", script], { env, cwd: this.cwd, encoding: "utf8" });
  }

  has(name) {
    return existsSync(join(this.path, name));
  }

  read(name) {
    return readFileSync(join(this.path, name), "utf8");
  }

  write(name, content = "", mode = 0o644) {
    const path = join(this.path, name);
    mkdirSync(join(path, ".."), { recursive: true });
    writeFileSync(path, content, { mode });
    return path;
  }

  call(tool, args = {}, options = {}) {
    return this.json(["call", tool, "-"], { input: JSON.stringify(args), ...options });
  }

  verify() {
    return this.json(["verify", "--json"]);
  }

  /** Spawns local-demo agents, and waits for their end. */
  async fleet(roles, options) {
    const agents = roles.map((role) => ({ role, prompt: "count", runtime: "local-demo" }));
    const fleet = this.call("spawn_fleet", { agents }, options);
    await this.collect(fleet);
    return fleet;
  }

  /** Waits for the fleet's end, without holding up a model that this process serves. */
  async collect({ fleet_id }) {
    const server = this.serve();
    for (let tries = 0; tries < 5; ++tries) {
      const results = await server.call("collect_results", {
        fleet_id,
        wait_ms: 50000,
        verbosity: "full",
      });
      if (results.still_running === 0) return server.end().then(() => results);
    }
    assert.fail("the fleet never ended");
  }

  /** Through the sqlite3 program, as a user would. */
  sql(query, file = join(this.ledger, "projections.db")) {
    // A server may be writing the tables just then.
    const args = ["-json", "-cmd", ".timeout 60000", resolve(this.path, file), query];
    return JSON.parse(
      execFileSync("sqlite3", args, { encoding: "utf8", maxBuffer: 2 ** 30 }) || "[]",
    );
  }

  /** Options for a command of the joined agent `name`, in the fleet "team". */
  as(name) {
    return { env: { ...this.env, MESHLEDGER_AGENT: `team/${name}` } };
  }

  serve({ file = program, args = [], ...options } = {}) {
    const server = new Server(
      spawn(file, ["mcp", ...args], { env: this.env, cwd: this.cwd, ...options }),
    );
    this.servers.push(server);
    return server;
  }
}

class Server {
  constructor(child) {
    this.child = child;
    this.closed = once(child, "close");
    this.lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.stderr = "";
    this.lastId = 0;
    child.stderr.on("data", (text) => (this.stderr += text));
    child.stdin.on("error", () => {});
  }

  write(bytes) {
    this.child.stdin.write(bytes);
  }

  /** Returns the request's id. */
  send(method, params) {
    this.write(JSON.stringify({ jsonrpc: "2.0", method, params, id: ++this.lastId }) + "\n");
    return this.lastId;
  }

  /** The next message, or undefined once the server has ended. */
  async receive() {
    const { value } = await this.lines.next();
    return value && JSON.parse(value);
  }

  request(method, params) {
    this.send(method, params);
    return this.receive();
  }

  async call(name, args) {
    const { result } = await this.request("tools/call", { name, arguments: args });
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  }

  async refusal(name, args) {
    const { result } = await this.request("tools/call", { name, arguments: args });
    assert.equal(result.isError, true);
    assert.equal(result.structuredContent, undefined);
    return JSON.parse(result.content[0].text);
  }

  /** Sends `count` thousand messages. */
  async fill(count) {
    const messages = Array(1000).fill(message({ to_agent_id: "filler" }));
    for (let batch = 0; batch < count; ++batch) await this.call("send_messages", { messages });
  }

  /** Returns the exit status. */
  async end() {
    this.child.stdin.end();
    return (await this.closed)[0];
  }

  kill(signal = "SIGKILL") {
    this.child.kill(signal);
    return this.closed;
  }
}
