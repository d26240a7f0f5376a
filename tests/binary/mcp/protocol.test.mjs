import assert from "node:assert/strict";
import { test } from "node:test";

import { Home, message } from "../support/home.mjs";

const versionKey = "io.modelcontextprotocol/protocolVersion";
const modern = { [versionKey]: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} };
const line = (json) => JSON.stringify(json) + "\n";

test("initialize echoes a legacy version, and else offers the newest", async (t) => {
  const server = new Home(t).serve();
  for (const [offered, agreed] of [
    ["2025-06-18", "2025-06-18"],
    ["2026-07-28", "2025-11-25"],
    [7, "2025-11-25"],
  ]) {
    const { result } = await server.request("initialize", { protocolVersion: offered });
    assert.equal(result.protocolVersion, agreed);
  }
  assert.deepEqual((await server.request("ping")).result, {});
});

test("a modern request stands alone, beside legacy ones", async (t) => {
  const server = new Home(t).serve();
  for (const method of ["server/discover", "tools/list"]) {
    const { result } = await server.request(method, { _meta: modern });
    assert.deepEqual(
      [result.resultType, result.cacheScope, result.ttlMs > 0],
      ["complete", "public", true],
    );
    assert.equal(result._meta["io.modelcontextprotocol/serverInfo"].name, "meshledger");
  }
  assert.equal((await server.request("tools/list")).result.resultType, undefined);

  const { error } = await server.request("tools/list", {
    _meta: { ...modern, [versionKey]: "2099-01-01" },
  });
  assert.deepEqual(
    [error.code, error.data.requested, error.data.supported[0]],
    [-32022, "2099-01-01", "2026-07-28"],
  );
});

test("each fault in a request has its code", async (t) => {
  const server = new Home(t).serve();
  for (const [method, params, code] of [
    ["prompts/list", {}, -32601],
    ["ping", { _meta: modern }, -32601],
    ["server/discover", {}, -32602],
    ["tools/list", { _meta: { [versionKey]: "2026-07-28" } }, -32602],
    ["tools/list", { cursor: "x" }, -32602],
    ["tools/call", [], -32602],
    ["tools/call", undefined, -32602],
    ["tools/call", { name: "ping", arguments: [] }, -32602],
  ]) {
    const { id, error } = await server.request(method, params);
    assert.deepEqual([id, error?.code], [server.lastId, code], method);
  }
  for (const envelope of [
    5,
    [],
    {},
    { id: 1, method: "ping" },
    { jsonrpc: "2.0", id: null, method: "ping" },
    { jsonrpc: "2.0", id: 1.5, method: "ping" },
  ]) {
    server.write(line(envelope));
    assert.equal((await server.receive()).error.code, -32600);
  }
});

test("notifications, responses and blank lines get no reply", async (t) => {
  const server = new Home(t).serve();
  server.write(
    line({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 9 } }),
  );
  server.write(line({ jsonrpc: "2.0", method: "notifications/unknown" }));
  server.write(line({ jsonrpc: "2.0", id: 1, result: {} }) + "\r\n \n");
  server.write('\uFEFF{"jsonrpc": "2.0", "id": "last", "method": "ping"}\r\n');
  assert.equal((await server.receive()).id, "last");
});

test("a batch is served in the one revision that has batches", async (t) => {
  const server = new Home(t).serve();
  const call = (id, name, args) => ({
    jsonrpc: "2.0",
    id,
    method: "tools/call",
    params: { name, arguments: args },
  });
  const batch = line([
    call(1, "send_message", message()),
    { jsonrpc: "2.0", method: "n" },
    call(2, "verify_ledger"),
  ]);
  server.write(batch);
  assert.equal((await server.receive()).error.code, -32600);

  await server.request("initialize", { protocolVersion: "2025-03-26" });
  server.write(batch);
  const replies = await server.receive();
  assert.deepEqual(
    replies.map((reply) => reply.id),
    [1, 2],
  );
  assert.equal(replies[1].result.structuredContent.counts.messages, 1);
});

test("schemas are flat, and annotations are true", async (t) => {
  const { tools } = (await new Home(t).serve().request("tools/list")).result;
  assert.doesNotMatch(JSON.stringify(tools), /oneOf|anyOf|allOf|\$ref/);
  const having = (hint) => tools.filter((tool) => tool.annotations[hint]).map((tool) => tool.name);
  const readers = [
    "fleet_status",
    "list_fleets",
    "collect_results",
    "get_inbox",
    "get_receipts",
    "verify_ledger",
    "verify_ledger_v2",
    "verify_ledger_v3",
    "route_work",
    "compile_route_candidates",
    "recommend_route",
    "plan_speculative_backlog",
    "list_agents",
    "ping",
    "subscribe_inbox",
    "subscribe_events",
    "get_health",
    "get_build_identity",
    "list_fleet_templates",
    "get_discussion",
    "get_work_receipt",
    "catch_up",
    "wait_for_message",
    "search_messages",
    "get_timeline",
    "orchestration_status",
    "why",
  ];
  const repeatable = [
    "set_fleet_timeout",
    "cancel_fleet",
    "ack_message",
    "receipt",
    "cast_vote",
    "tally_ratification",
    "sweep_ratifications",
    "register_capability",
    "record_work_receipt",
    "join_fleet",
    "leave_fleet",
    "release_paths",
    "orchestration_complete",
    "orchestration_skip_task",
    "land",
  ];
  assert.deepEqual(having("readOnlyHint"), readers);
  assert.deepEqual(having("idempotentHint").sort(), [...readers, ...repeatable].sort());
  assert.deepEqual(having("openWorldHint"), [
    "spawn_fleet",
    "attach_agent",
    "spawn_from_template",
    "ask_peer",
    "wake_agent",
    "goal_mesh",
    "orchestration_add_task",
    "spawn_task",
    "orchestration_retry_task",
    "orchestration_skip_task",
    "run_tests",
    "land",
    "revise_agent",
  ]);
  for (const { name, annotations, inputSchema } of tools) {
    assert.equal(
      annotations.destructiveHint,
      ["cancel_fleet", "orchestration_skip_task"].includes(name),
    );
    // Each call of run_tests is a run of its own.
    const takesKey = !readers.includes(name) && name !== "run_tests";
    assert.equal("idempotency_key" in inputSchema.properties, takesKey, name);
  }
});

test("a long call reports rising progress to the end, if asked", async (t) => {
  const server = new Home(t).serve();
  await server.fill(10);
  const id = server.send("tools/call", { name: "verify_ledger", _meta: { progressToken: "p" } });
  let last = { progress: -1 };
  for (let next = await server.receive(); next.id !== id; next = await server.receive()) {
    assert.equal(next.params.progressToken, "p");
    assert.ok(next.params.progress > last.progress);
    last = next.params;
  }
  assert.deepEqual([last.progress, last.total], [10001, 10001]);
  assert.equal((await server.call("verify_ledger")).ok, true);
});

test("a cancelled call gets no reply, and others are served meanwhile", async (t) => {
  const server = new Home(t).serve();
  await server.fill(5);
  server.write(
    line({ jsonrpc: "2.0", id: "long", method: "tools/call", params: { name: "verify_ledger" } }) +
      line({ jsonrpc: "2.0", id: "short", method: "ping" }) +
      line({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "long" } }),
  );
  assert.equal((await server.receive()).id, "short");
  assert.equal(await server.end(), 0);
  assert.equal(await server.receive(), undefined);
});

test("all is answered at the end of the input, even for a client that reads nothing until then", async (t) => {
  const server = new Home(t).serve();
  server.child.stdout.pause();
  for (let count = 0; count < 5000; ++count)
    server.send("tools/call", { name: "send_message", arguments: message() });
  const last = {
    jsonrpc: "2.0",
    id: "last",
    method: "tools/call",
    params: { name: "verify_ledger" },
  };
  await new Promise((sent) => server.child.stdin.end(JSON.stringify(last), sent));
  server.child.stdout.resume();

  for (let id = 1; id <= 5000; ++id) assert.equal((await server.receive()).id, id);
  assert.equal((await server.receive()).result.structuredContent.counts.messages, 5000);
});
