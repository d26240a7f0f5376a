// The machine fails: each write and flush in turn, the disk's space, and readers by the hundred.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { Home, isThorough, message, program, spawnAsync } from "../support/home.mjs";

const writes = "write,writev,pwrite64,pwritev,ftruncate,fallocate,mkdir,rename,renameat2";
const changes = `${writes},fsync,fdatasync`;

/** Runs the program under strace, which makes the system calls that `fault` names fail. */
function traced(home, args, fault, input) {
  // With --seccomp-bpf, strace stops the program only at the calls that it traces.
  const options = ["-f", "--seccomp-bpf", "-qq", "-o", "trace", "-e", `trace=${changes}`];
  if (fault) options.push("-e", `inject=${fault}`);
  const env = { ...home.env, PATH: process.env.PATH };
  const how = { env, cwd: home.path, input, timeout: 60000 };
  return spawnAsync("strace", [...options, program, ...args], how);
}

/** One for each change that the last run made, but for those to its standard streams. */
function faultsFor(home, error, onwards = "") {
  const counts = {};
  return [...home.read("trace").matchAll(/^\d+ +(\w+)\((\d*)/gm)].flatMap(([, call, file]) => {
    counts[call] = (counts[call] ?? 0) + 1;
    return ["1", "2"].includes(file) ? [] : `${call}:error=${error}:when=${counts[call]}${onwards}`;
  });
}

async function inbox(home, ledger = home.ledger) {
  const args = ["--ledger", ledger, "call", "get_inbox", '{"agent_id": "b"}'];
  const { status, stdout, stderr } = await home.runAsync(args);
  assert.equal(status, 0, stderr + stdout);
  return JSON.parse(stdout).messages.map(({ payload }) => payload);
}

const send = ["call", "send_message", JSON.stringify(message({ payload: "new" }))];

/** What each command leaves in which ledger if it succeeds. If not, it may also leave `before`. */
const commands = {
  "a first write": { args: ["--ledger", "other", ...send], in: "other", after: ["new"] },
  "a write": { args: send, after: ["old", "new"] },
  rebuild: { args: ["rebuild"], after: ["old"] },
  redact: { args: ["redact", "event:1", "--reason", "test"], after: ["[redacted]"] },
  compact: { args: ["compact"], after: ["old"] },
  backup: { args: ["backup", "other"], in: "other", after: ["old"] },
  "an import of events": { args: ["--ledger", "other", "import", "events"], in: "other" },
  "an import of records": { args: ["--ledger", "other", "import", "json"], in: "other" },
};

// Each case spends about half of its time waiting for the disk to flush.
describe("whichever write or flush fails", { concurrency: 3 }, () => {
  for (const [name, { args, in: folder, after = ["old"] }] of Object.entries(commands)) {
    test(`${name} happens whole, or not at all and says why`, async (t) => {
      const home = new Home(t);
      home.call("send_message", message({ payload: "old" }));
      for (const format of ["events", "json"])
        home.write(format, home.text(["export", "--format", format]));
      const [original, other] = ["original", "other"].map((each) => join(home.path, each));
      cpSync(home.ledger, original, { recursive: true });
      const ledger = folder ? other : home.ledger;

      assert.equal((await traced(home, args)).status, 0);
      // Hundreds of the writes are SQLite's, each of one more page.
      const faults = [...faultsFor(home, "EIO"), ...faultsFor(home, "ENOSPC", "+")].filter(
        (fault, index) => isThorough || !/pwrite64.*=\d\d/.test(fault) || index % 29 === 0,
      );
      let failures = 0;
      for (const fault of faults) {
        for (const each of [home.ledger, other]) rmSync(each, { recursive: true, force: true });
        cpSync(original, home.ledger, { recursive: true });
        const { status, stdout, stderr } = await traced(home, args, fault);
        const story = `${fault}: ${status} ${stdout}${stderr}`;
        assert.ok([0, 1, 2].includes(status), story);
        // A disk that takes no write takes no message either.
        if (status !== 0 && !/^write:.*\+/.test(fault))
          assert.match(stdout + stderr, /Input\/output error|No space left|disk/, story);
        failures += status !== 0;

        const found = await inbox(home, ledger);
        const before = folder ? [] : ["old"];
        const allowed = status === 0 ? [after] : [after, before];
        assert.ok(allowed.map(String).includes(String(found)), `${story} left ${found}`);
        if (found.length > 0)
          assert.equal((await home.runAsync(["verify", ledger])).status, 0, story);
      }
      assert.ok(failures >= 3, `only ${failures} of ${faults.length} faults had an effect`);
    });
  }
});

test("a server whose commit fails refuses that call, and answers the next", async (t) => {
  const home = new Home(t);
  home.call("send_message", message({ payload: "first" }));
  const request = (name, args) =>
    JSON.stringify({
      jsonrpc: "2.0",
      method: "tools/call",
      params: { name, arguments: args },
      id: 1,
    });
  const acknowledged = ["first"];
  for (const fault of ["fdatasync:error=EIO:when=1", "pwrite64:error=ENOSPC:when=1"]) {
    // A query between them keeps the two from sharing a commit.
    const input = [
      request("send_message", message({ payload: "lost" })),
      request("get_inbox", { agent_id: "b" }),
      request("send_message", message({ payload: fault })),
    ];
    const { stdout } = await traced(home, ["mcp"], fault, input.join("\n"));
    const [lost, , next] = stdout.split("\n", 3).map((line) => JSON.parse(line).result);
    assert.match(lost.content[0].text, /machine_failure/);
    if (next.isError) assert.match(next.content[0].text, /restart this process/);
    else acknowledged.push(fault);
  }
  assert.deepEqual(await inbox(home), acknowledged);
  assert.ok(acknowledged.length > 1);
  assert.equal(home.verify().ok, true);
});

test("200 readers that are killed in the middle of a snapshot keep no page from being reused", async (t) => {
  const home = new Home(t);
  const server = home.serve();
  await server.fill(1);
  for (let wave = 0; wave < 10; ++wave) {
    // Nobody reads on, so each stops with its snapshot open.
    const readers = Array.from({ length: 20 }, () =>
      spawn(program, ["export", "--format", "events"], { env: home.env }),
    );
    await Promise.all(readers.map((reader) => once(reader.stdout, "readable")));
    for (const reader of readers) reader.kill("SIGKILL");
    const ends = await Promise.all(readers.map((reader) => once(reader, "exit")));
    assert.deepEqual(ends, Array(20).fill([null, "SIGKILL"]));
    for (const reader of readers) reader.stdout.destroy();
  }
  const size = () => statSync(join(home.ledger, "log.mdb")).size;
  const before = size();
  for (let count = 0; count < 200; ++count) await server.call("send_message", message());
  // With one slot left behind, each commit would add a dozen pages.
  assert.ok(size() - before < 200 * 4096, `it grew by ${size() - before} bytes`);
  assert.equal(home.verify().counts.messages, 1200);
});
