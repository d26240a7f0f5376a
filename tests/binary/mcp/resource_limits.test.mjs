// What input, and a reader, may cost in memory and on disk.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { goalOf, task } from "../support/goal_home.mjs";
import { Home, message, program, until } from "../support/home.mjs";
import { Listener, open, toolCall } from "../support/http.mjs";

const megabyte = 1_000_000;
/** A sanitizer's shadow memory alone is past any such cap. */
const cap = program.includes("/sanitize/") ? "unlimited" : String(512 * megabyte);

function refusalWithinCap(home, args, input) {
  const options = { env: home.env, cwd: home.cwd, encoding: "utf8", input };
  const { status, stdout, stderr } = spawnSync(
    "prlimit",
    [`--data=${cap}`, program, ...args],
    options,
  );
  assert.notEqual(status, null, stderr);
  return stdout + stderr;
}

test("JSON of too many values is refused by every reader, within 512 MB", (t) => {
  const home = new Home(t);
  const zeros = (bytes) => `{"id":7,"x":[${"0,".repeat(bytes / 2)}0]}\n`;
  const [long, short] = [zeros(78 * megabyte), zeros(4 * megabyte)];
  home.write("long.json", long);
  home.write("short.json", short);
  home.write(".mcp.json", short);
  home.call("send_message", message());
  const key = home.text(["key"]).trim();
  for (const [args, input] of [
    [["mcp"], long],
    [["call", "ping", "-"], long],
    [["verify", "long.json"]],
    [["verify", home.write("padded.json", `{"x":[${"[0],             ".repeat(4_500_000)}0]}`)]],
    [["import", "long.json", "--ledger", "other"]],
    [["check-proof", "long.json", "--key", key]],
    [["run", "short.json"]],
    [["init", "claude", "--write"]],
  ])
    assert.match(refusalWithinCap(home, args, input), /too many values; the limit is \d+/, args[0]);

  home.write(".codex/config.toml", `${"a.".repeat(megabyte)}a = 1`);
  assert.match(refusalWithinCap(home, ["init", "codex", "--write"]), /too many values/);
});

test("YAML of too many values is refused for those, within 512 MB", (t) => {
  const home = new Home(t);
  const many = (piece) => piece.repeat((15 * megabyte) / piece.length);
  for (const yaml of [`a: [${many("x,")}x]`, many("- x\n"), `[${many('"" ')}]`, many("[")]) {
    const refusal = refusalWithinCap(home, ["run", home.write("goal.yaml", yaml)]);
    assert.match(refusal, /too many values; the limit is 300000/, yaml.slice(0, 9));
  }
});

test("YAML is not read to the end of an endless text or gap", (t) => {
  const home = new Home(t);
  for (const piece of ["x", "\n", " "]) {
    const file = home.write("goal.yaml", `a: x ${piece.repeat(15 * megabyte)}`);
    assert.match(home.failure(2, ["run", file]), /a gap or a value in brackets of over 1 MiB/);
  }
});

test("commas in a text are no values", (t) => {
  const home = new Home(t);
  const prose = "a,".repeat(30_000);
  const tasks = Array.from({ length: 40 }, (_, n) => task(`t${n}`, prose, { auto_start: false }));
  const more = { runtime: "local-demo", background: true };
  const lines = tasks.map(
    ({ key }) => `- key: ${key}
  description: d
  acceptance_criteria: c
  auto_start: false
  objective: ${prose}`,
  );
  const head = "runtime: local-demo\nbackground: true\ngoal: {statement: s, success_criteria: c}";
  for (const file of [
    home.write("goal.json", JSON.stringify(goalOf(tasks, more))),
    home.write("goal.yaml", `${head}\ntasks:\n${lines.join("\n")}`),
  ])
    assert.equal(home.json(["run", file]).tasks.length, 40);
});

/** Sends a request's head and `start` of its body, and gathers what comes back. */
function begin(t, listener, framing, start) {
  const socket = connect(listener.port, "127.0.0.1").on("error", () => {});
  t.after(() => socket.destroy());
  socket.heard = "";
  socket.on("data", (bytes) => (socket.heard += bytes));
  socket.write(
    `POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:${listener.port}\r\n` +
      `Authorization: Bearer ${listener.token}\r\n${framing}\r\n\r\n${start}`,
  );
  return socket;
}

test("bodies share a bounded memory, past which the listener answers 503 and goes on", async (t) => {
  const listener = await Listener.start(new Home(t));
  execFileSync("prlimit", [`--pid=${listener.child.pid}`, `--data=${cap}`]);
  const declared = `Content-Length: ${80 * megabyte}`;
  const sockets = Array.from({ length: 48 }, () => begin(t, listener, declared, "{"));
  const refused = () => sockets.filter(({ heard }) => /^HTTP\/1.1 503.*Retry-After/s.test(heard));
  await until(() => refused().length === 47);

  const size = 70 * megabyte;
  const chunk = `${size.toString(16)}\r\n${" ".repeat(size)}`;
  const chunked = begin(t, listener, "Transfer-Encoding: chunked", chunk);
  await until(() => chunked.heard.startsWith("HTTP/1.1 503"));
  await listener.call("send_message", message());

  for (const socket of sockets) socket.destroy();
  const { headers, body } = toolCall("ping");
  const padded = JSON.stringify(body) + " ".repeat(size);
  await until(async () => (await listener.fetch("/mcp", { headers, body: padded })).status === 200);
});

test("replies that nobody reads share that memory too", async (t) => {
  const home = new Home(t);
  const messages = Array(250).fill(message({ payload: "x".repeat(65536) }));
  home.call("send_messages", { messages });
  const listener = await Listener.start(home);
  const request = toolCall("get_inbox", { agent_id: "b", limit: 250 });
  const unread = [];
  t.after(() => unread.forEach((response) => response.destroy()));
  while (unread.at(-1)?.statusCode !== 503) {
    assert.ok(unread.length < 10, "it holds every reply");
    unread.push(await open(`${listener.base}/mcp`, { ...request, token: listener.token }));
  }
  for (const response of unread) response.destroy();
  await until(async () => (await listener.fetch("/mcp", toolCall("ping"))).status === 200);
});

test("a reader that pauses does not grow the log, and still gets all of one moment", async (t) => {
  const home = new Home(t);
  const server = home.serve();
  await server.fill(1);
  const council = { proposer: "a", fleet_id: "f", voters: ["b"], quorum: 1 };
  for (let count = 0; count < 8; ++count)
    await server.call("open_ratification", { ...council, subject: "s".repeat(60_000) });
  const commands = [
    ["export"],
    ["export", "--format", "json"],
    ["inspect", "--councils", "--json"],
    ["sql", "--json", "SELECT * FROM messages"],
  ];
  const expected = commands.map((args) => home.text(args));
  const readers = commands.map((args) => spawn(program, args, { env: home.env }));
  t.after(() => readers.forEach((child) => child.kill()));
  const isWaitingForReader = ({ pid }) =>
    /pipe_write|sock_alloc_send|unix_/.test(execFileSync("cat", [`/proc/${pid}/wchan`]));
  await Promise.all(readers.map(({ stdout }) => once(stdout, "readable")));
  await until(() => readers.every(isWaitingForReader));

  const size = () => statSync(join(home.ledger, "log.mdb")).size;
  const before = size();
  for (let count = 0; count < 500; ++count) await server.call("send_message", message());
  assert.ok(size() - before < 3 * megabyte, `the log grew by ${size() - before} bytes`);
  assert.deepEqual(await Promise.all(readers.map(({ stdout }) => text(stdout))), expected);
});
