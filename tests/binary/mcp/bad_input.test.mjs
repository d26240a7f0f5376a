import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { Home, message } from "../support/home.mjs";

const mebibyte = 1024 * 1024;

const sending = (payload) =>
  Buffer.concat([
    Buffer.from(
      '{"jsonrpc":"2.0","method":"tools/call","params":{"name":"send_message","arguments":',
    ),
    Buffer.from(JSON.stringify(message({ payload: undefined })).replace(/}$/, ',"payload":')),
    Buffer.from(payload),
    Buffer.from('}},"id":7}\n'),
  ]);

test("bad input gets an error that names its cause, writes nothing, and stops nothing", async (t) => {
  const home = new Home(t);
  const server = home.serve();
  for (const [bytes, id, cause] of [
    ['{"jsonrpc": "2.0", "id": 7, "method": \n', null, /it is cut off/],
    ["not json\n", null, /invalid JSON/],
    [sending([0x22, 0xff, 0x22]), 7, /"payload": invalid UTF-8/],
    [sending("[".repeat(65) + "]".repeat(65)), 7, /64 levels/],
    ["[".repeat(10 * mebibyte) + "\n", null, /too many values/],
    [sending(`[${"0,".repeat(mebibyte)}0]`), 7, /too many values; the limit is 1000000/],
    [sending(JSON.stringify("x".repeat(80 * mebibyte))), null, /80 MiB/],
    ["x".repeat(200 * mebibyte) + "\n", null, /80 MiB/],
  ]) {
    server.write(bytes);
    const reply = await server.receive();
    assert.equal(reply.id, id);
    assert.match(reply.error.message, cause);
  }
  for (const [tool, args, cause] of [
    ["send_message", message({ payload: 5 }), /^send_message: 'payload' must be a string/],
    ["send_message", message({ payload: "é".repeat(32769) }), /'payload'.* 65536 bytes/],
    ["send_message", message({ to_agent_id: "x".repeat(201) }), /'to_agent_id'.* 200 bytes/],
    ["send_message", undefined, /'to_agent_id' is required/],
    ["send_messages", { messages: Array(1001).fill(message()) }, /'messages'.* 1000 items/],
    ["spawn_fleet", { agents: [] }, /'agents' must be an array of 1 to/],
  ]) {
    assert.match((await server.refusal(tool, args)).error, cause);
  }
  assert.equal((await server.call("verify_ledger")).log.events, 1);
});

test("a full batch of full payloads is inside the limits", async (t) => {
  const server = new Home(t).serve();
  const messages = Array(1000).fill(message({ payload: "x".repeat(65536) }));
  assert.equal((await server.call("send_messages", { messages })).results.length, 1000);
});

test("a disk that takes no more refuses the write and leaves reads working", async (t) => {
  const home = new Home(t);
  const server = home.serve();
  const limitFiles = (bytes) =>
    execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
  // The projections are first opened, and fall behind, while nothing can be written.
  await server.call("ping");
  limitFiles(0);
  const { message_id } = home.call("send_message", message());
  const other = home.serve();
  await other.fill(1);
  await other.kill();

  const refusal = await server.refusal("send_message", message());
  assert.equal(refusal.code, "machine_failure");
  assert.match(refusal.error, /disk full/);
  assert.deepEqual(
    (await server.call("get_inbox", { agent_id: "b" })).messages.map(({ id }) => id),
    [message_id],
  );
  assert.equal((await server.call("get_inbox", { agent_id: "filler" })).messages.length, 1000);

  limitFiles("unlimited");
  await server.call("send_message", message());
  assert.equal((await server.call("get_inbox", { agent_id: "b" })).messages.length, 2);
  assert.equal(home.verify().counts.messages, 1002);
});
