import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as SdkHttpTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

import { candidate, route, sha256 } from "../support/advisers.mjs";
import { goalOf, task } from "../support/goal_home.mjs";
import { Home, message, program } from "../support/home.mjs";
import { Listener, modern, Stream } from "../support/http.mjs";

const info = { name: "test", version: "1" };

/** Each gives the transport for either package, and a way to use another bearer token. */
const transports = {
  stdio(home, isSdk) {
    const env = { ...home.env, MESHFLEET_SSE_PORT: "0" };
    const server = { command: program, args: ["mcp"], env, cwd: home.path };
    return { transport: new (isSdk ? SdkTransport : StdioClientTransport)(server) };
  },
  async HTTP(home, isSdk) {
    let { base, token } = await Listener.start(home);
    const bearing = (url, init) => {
      const headers = new Headers(init.headers);
      headers.set("authorization", `Bearer ${token}`);
      return fetch(url, { ...init, headers });
    };
    const Transport = isSdk ? SdkHttpTransport : StreamableHTTPClientTransport;
    return {
      transport: new Transport(new URL(`${base}/mcp`), { fetch: bearing }),
      bear: (another) => (token = another),
    };
  },
};

async function connectSdk(reach) {
  const client = new SdkClient(info);
  const { transport } = await reach(true);
  await client.connect(transport);
  return [client, (params, options) => client.callTool(params, undefined, options)];
}

const connectClient = (options, revision) => async (reach) => {
  const client = new Client(info, options);
  const { transport, bear } = await reach(false);
  await client.connect(transport);
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  const callTool = (params, callOptions) => client.callTool(params, callOptions);
  return [client, callTool, revision === modern ? bear : undefined];
};

const connectors = {
  "@modelcontextprotocol/sdk": connectSdk,
  "@modelcontextprotocol/client, by default": connectClient({}, "2025-11-25"),
  "@modelcontextprotocol/client, oldest": connectClient(
    { supportedProtocolVersions: ["2024-11-05"] },
    "2024-11-05",
  ),
  "@modelcontextprotocol/client, modern": connectClient(
    { versionNegotiation: { mode: { pin: modern } } },
    modern,
  ),
  "@modelcontextprotocol/client, negotiating": connectClient(
    { versionNegotiation: { mode: "auto" } },
    modern,
  ),
};

const cases = Object.entries(connectors).flatMap((connector) =>
  Object.entries(transports).map((transport) => [...connector, ...transport]),
);

for (const [name, connect, way, reach] of cases) {
  test(`${name} uses every tool over ${way}`, async (t) => {
    const home = new Home(t);
    execFileSync("git", ["init", "--quiet", home.path]);
    home.env.PATH = process.env.PATH;
    const [client, callTool, bear] = await connect((isSdk) => reach(home, isSdk));
    try {
      const used = new Set();
      const call = async (tool, args) => {
        used.add(tool);
        const result = await callTool({ name: tool, arguments: args });
        assert.ok(!result.isError, result.content[0].text);
        assert.deepEqual(result.structuredContent, JSON.parse(result.content[0].text));
        return result.structuredContent;
      };
      const refusal = async (tool, args) => {
        used.add(tool);
        const result = await callTool({ name: tool, arguments: args });
        assert.equal(result.isError, true);
        return JSON.parse(result.content[0].text).code;
      };
      await workTogether(call, refusal);
      await routeAndAdvise(call, refusal);
      await runGraphs(call, refusal);
      assert.equal(await refusal("run_tests", {}), "untestable");
      assert.equal(await refusal("land", { what: ["nothing"] }), "invalid_argument");
      assert.equal(await refusal("revise_agent", { agent_id: "x", text: "y" }), "unknown_agent");
      assert.equal(await refusal("why", { subject: "nothing.c:1" }), "invalid_argument");
      await joinTeam(call, client, home, bear);

      const { tools } = await client.listTools();
      assert.deepEqual(new Set(tools.map((tool) => tool.name)), used);
      assert.equal(client.getServerVersion().name, "meshledger");
      await assert.rejects(callTool({ name: "no_such_tool" }), { code: -32602 });
      // Half an emoji, as slicing a string gives. The call must fail, and not hang.
      await assert.rejects(
        callTool({ name: "send_message", arguments: message({ payload: "\ud83d" }) }),
        /payload/,
      );

      await home.serve().fill(20);
      const cancelling = new AbortController();
      const cancelled = callTool(
        { name: "verify_ledger" },
        { signal: cancelling.signal, onprogress: () => cancelling.abort() },
      );
      await assert.rejects(cancelled);
      assert.equal((await call("ping")).status, "ok");
    } finally {
      await client.close();
    }
  });
}

/** Returns a promise of the next update, in whichever way this client and its revision have. */
async function subscribe(client, uri) {
  const method =
    client instanceof SdkClient
      ? ResourceUpdatedNotificationSchema
      : "notifications/resources/updated";
  const updated = new Promise((resolve) => client.setNotificationHandler(method, resolve));
  if (client.getNegotiatedProtocolVersion?.() === modern)
    await client.listen({ resourceSubscriptions: [uri] });
  else await client.subscribeResource({ uri });
  return { updated };
}

/** With `bear` there is no session, so the agent's token must come with each request. */
async function joinTeam(call, client, home, bear) {
  const [{ uri }] = (await client.listResources()).resources;
  const early = bear ? undefined : await subscribe(client, uri);
  const { token, note } = await call("join_fleet", { fleet: "team", name: "alice" });
  assert.equal(note !== undefined, bear !== undefined);
  bear?.(token);
  const { updated } = early ?? (await subscribe(client, uri));
  const stream = await Stream.open((await call("subscribe_inbox")).stream_url);
  home.call(
    "send_message",
    { to_agent_id: "alice", type: "alert", payload: "lunch" },
    home.as("bob"),
  );
  assert.equal((await updated).params.uri, uri);
  assert.match((await stream.first(1))[0].data.payload, /lunch/);
  const { contents } = await client.readResource({ uri });
  assert.deepEqual(JSON.parse(contents[0].text), await call("wait_for_message"));
  assert.equal((await call("search_messages", { query: "lunch" })).messages[0].from_name, "bob");

  await call("claim_paths", { paths: ["a"] });
  assert.equal((await call("catch_up")).claims[0].path, "a");
  assert.deepEqual((await call("release_paths")).released, ["a"]);
  await call("leave_fleet");
  await stream.all();
  bear?.(home.servers[0].token);
}

async function workTogether(call, refusal) {
  const agents = ["lead", "peer"].map((role) => ({
    role,
    prompt: "count these",
    runtime: "local-demo",
  }));
  const {
    fleet_id,
    agent_ids: [lead, peer],
  } = await call("spawn_fleet", { agents });
  await call("set_fleet_timeout", { fleet_id, timeout_ms: 600000 });
  assert.equal((await call("collect_results", { fleet_id, wait_ms: 50000 })).delivered, 2);
  assert.deepEqual((await call("cancel_fleet", { fleet_id })).cancelled, []);
  assert.equal((await call("list_fleets")).fleets[0].agents_complete, 2);
  const summary = await call("fleet_status", { fleet_id, verbosity: "summary" });
  assert.deepEqual([summary.fleet.status, summary.agents[0].output], ["complete", undefined]);
  assert.equal(await refusal("attach_agent", { fleet_id, ...agents[0] }), "fleet_ended");

  const handoff = message({ fleet_id, from_agent_id: lead, to_agent_id: "*" });
  const { message_id } = await call("send_message", handoff);
  await call("send_messages", { messages: [handoff] });
  assert.equal((await call("ack_message", { agent_id: peer, message_id })).ok, true);
  assert.equal((await call("get_inbox", { agent_id: peer })).messages.length, 1);
  await call("receipt", { agent_id: peer, message_id, action: "reviewed" });
  assert.equal((await call("get_receipts", { message_id })).receipts.length, 2);

  const council = await call("open_ratification", {
    proposer: lead,
    fleet_id,
    subject: "ship",
    quorum: 1,
  });
  assert.equal((await call("sweep_ratifications")).checked, 1);
  await call("cast_vote", { agent_id: peer, message_id: council.message_id, approve: true });
  assert.equal((await call("tally_ratification", council)).status, "ratified");

  // local-demo has no tools to reply with, so each of its turns fails.
  const terms = { max_turns: 3, timeout_ms: 50000, turn_timeout_ms: 50000, wake_peer: true };
  const { status, discussion_id, root_message_id, discussion } = await call("ask_peer", {
    ...handoff,
    ...terms,
    to_agent_id: peer,
  });
  assert.equal(status, "failed");
  const turn = { agent_id: peer, discussion_id };
  const reply = {
    ...turn,
    attempt_id: discussion.attempts[0].attempt_id,
    reply_to_message_id: root_message_id,
  };
  assert.equal(
    await refusal("reply_discussion", { ...reply, type: "result", payload: "so" }),
    "attempt_not_active",
  );
  assert.equal(
    await refusal("wake_agent", { ...turn, expected_head_message_id: "old" }),
    "stale_head",
  );
  assert.equal((await call("get_discussion", turn)).turns_remaining, 1);

  const { ok, findings } = await call("verify_ledger");
  assert.deepEqual([ok, findings], [true, []]);
  for (const tool of ["verify_ledger_v2", "verify_ledger_v3"])
    assert.equal((await call(tool)).report.ok, true);
  assert.equal((await call("get_timeline", { from: "2h", limit: 1 })).has_more, true);
  await call("ping");
}

async function runGraphs(call, refusal) {
  const runtime = "local-demo";
  assert.equal((await call("goal_mesh", goalOf([task("a")], { runtime }))).summary.completed, 1);

  const { run_id } = await call("orchestration_start");
  const { task_id } = await call("orchestration_add_task", {
    run_id,
    name: "n",
    auto_start: false,
  });
  await call("orchestration_patch_state", { run_id, patch: { a: 1 } });
  assert.equal(await refusal("claim_task", { task_id, agent_id: "a" }), "not_joined");
  assert.equal(await refusal("report_task", { task_id, agent_id: "a" }), "not_the_holder");
  assert.equal(await refusal("orchestration_retry_task", { task_id }), "wrong_status");
  assert.match((await call("spawn_task", { task: "a b", runtime, wait: true })).result, /2 words/);
  await call("orchestration_skip_task", { task_id });
  assert.equal((await call("orchestration_complete", { run_id })).status, "completed");
  assert.equal((await call("orchestration_status", { run_id })).tasks.length, 2);
}

async function routeAndAdvise(call, refusal) {
  await call("register_capability", { agent_id: "a", fleet_id: "f", role: "r", skills: ["zig"] });
  await call("record_routing_outcome", { agent_id: "a", capability_key: "zig", success: false });
  assert.equal((await call("route_work", { description: "zig" })).matches[0].weight, 2.7);
  assert.equal((await call("list_agents")).count, 0);

  const agents = [{ role: "r", prompt: "p" }];
  await call("save_fleet_template", { name: "solo", agents });
  assert.equal((await call("list_fleet_templates")).templates.length, 1);
  assert.deepEqual((await call("spawn_from_template", { name: "solo" })).spec, { agents });

  const manifest = { version: "meshfleet.route-candidates.v0.1", candidates: [candidate("a")] };
  const { candidates } = await call("compile_route_candidates", { manifest });
  assert.equal((await call("recommend_route", { task: route, candidates })).ranked.length, 1);
  assert.equal(await refusal("plan_speculative_backlog", { candidates }), "invalid_argument");

  const run = { task_id: "t_1", run_id: 1 };
  const receipt = {
    schema: "hermes.kanban-result/v1",
    ...run,
    assignee: "é\u0001\u007f\u2028/",
    terminal_outcome: "blocked",
    result_contract: "blocked",
    quality_gate: "failed",
    completed_at: 1,
    evidence: [],
  };
  await call("record_work_receipt", { ...receipt, payload_sha256: sha256(receipt) });
  assert.equal((await call("get_work_receipt", { source: "hermes-kanban", ...run })).ok, true);
  assert.equal((await call("get_health")).work_receipt_count, 1);
  assert.equal((await call("get_build_identity")).package_name, "meshledger");
  assert.equal(await refusal("subscribe_inbox", { agent_id: "a" }), "unknown_agent");
  assert.equal((await call("subscribe_events")).fleet_id, null);
}
