// The listener's gate, its limits, and the transport rules of /mcp.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";

import { Home, message, until } from "../support/home.mjs";
import {
  createCertificate,
  fetchAll,
  Listener,
  mcpRequest,
  open,
  serveLocally,
  Stream,
  toolCall,
} from "../support/http.mjs";
import { done, WorkerHome } from "../support/worker_home.mjs";

/** All that the listener says on a connection, once it has closed it. */
async function exchange({ port }, bytes, { ends = false } = {}) {
  const socket = connect(port, "127.0.0.1");
  socket[ends ? "end" : "write"](bytes);
  return Buffer.concat(await socket.toArray()).toString();
}

const head = ({ token }, line, more = "") =>
  `${line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\n${more}\r\n`;

const legacy = (method, params, session) => ({
  body: { jsonrpc: "2.0", id: 1, method, params },
  headers: session && { "mcp-session-id": session },
});

test("every route is tried with no token, a wrong one, and each agent's", async (t) => {
  const home = new WorkerHome(t);
  home.write(".config/meshledger/a2a.yaml", "agents: [{name: helper}]");
  const [alice, bob, gone] = ["alice", "bob", "gone"].map((name) =>
    home.call("join_fleet", { fleet: "team", name }),
  );
  home.call("leave_fleet", { token: gone.token });
  const listener = await Listener.start(home, ["--act"]);
  const { run_id } = home.call("orchestration_start");
  const ticket = new URL(
    (await listener.call("subscribe_events", { fleet_id: "f" })).stream_url,
  ).searchParams.get("token");
  const pageTickets = [listener.link, listener.actingLink].map((link) => link.split("=")[1]);
  const a2a = { headers: { "a2a-version": "1.0" } };
  const task = { message: { role: "user", parts: [{ kind: "text", text: `${done}exit` }] } };
  const { json } = await listener.fetch("/a2a/tasks", { body: task });

  // The statuses for the operator, for alice and for bob.
  const routes = [
    ["/mcp", toolCall("ping"), [200, 200, 200]],
    ["/mcp", { method: "GET" }, [405, 405, 405]],
    ["/mcp", { method: "DELETE" }, [405, 405, 405]],
    [`/inbox/${alice.agent_id}/stream`, {}, [200, 200, 403]],
    ["/inbox/bob/stream", {}, [200, 403, 200]],
    ["/events/stream", {}, [200, 403, 403]],
    ["/events/stream", { method: "POST" }, [405, 405, 405]],
    ["/.well-known/agent-card.json", {}, [200, 403, 403]],
    ["/a2a/tasks", { body: task }, [202, 403, 403]],
    [`/a2a/tasks/${json.task_id}`, {}, [200, 403, 403]],
    ["/api/agent/orchestration/runs?sessionKey=s", {}, [200, 403, 403]],
    [`/api/agent/orchestration/runs/${run_id}`, {}, [200, 403, 403]],
    ["/a2a/helper/.well-known/agent-card.json", {}, [200, 403, 403]],
    ["/a2a/helper/jsonrpc", { ...a2a, ...legacy("ListTasks") }, [200, 403, 403]],
    ["/a2a/helper/rest/tasks", a2a, [200, 403, 403]],
    ["/a2a/nobody/rest/tasks", a2a, [404, 403, 403]],
    ["/", {}, [200, 403, 403]],
    ["/web/overview", {}, [200, 403, 403]],
    ["/web/overview", { method: "POST" }, [405, 403, 403]],
    ["/web/act/send", { method: "GET" }, [405, 403, 403]],
    ["/web/challenge", { body: {} }, [400, 403, 403]],
    ["/web/ballot", { body: {} }, [400, 403, 403]],
    ["/web/invitation", {}, [401, 401, 401]],
    ["/web/news", {}, [200, 403, 403]],
    ["/web/proof?id=none", {}, [404, 403, 403]],
    ["/nowhere", {}, [404, 404, 404]],
  ];
  const wrong = [undefined, "wrong", `${listener.token}x`, gone.token, ticket];
  for (const [path, options, statuses] of routes) {
    const found = [];
    for (const token of [listener.token, alice.token, bob.token, ...wrong]) {
      const response = await open(listener.base + path, { ...options, token });
      found.push(response.statusCode);
      if (response.statusCode === 401) assert.equal(response.headers["www-authenticate"], "Bearer");
      response.destroy();
    }
    assert.deepEqual(found, [...statuses, ...wrong.map(() => 401)], path);

    // The page's tickets open the page alone.
    for (const token of pageTickets) {
      const response = await open(listener.base + path, { ...options, token });
      const isOfPage = path === "/" || path.startsWith("/web/");
      assert.equal(response.statusCode, isOfPage ? statuses[0] : 401, path);
      response.destroy();
    }
  }
  assert.equal(home.call("list_fleets").fleets.length, 4);
  assert.equal((await listener.fetch("/healthz", { token: undefined })).text, "ok");

  const inQuery = async (path, options) =>
    (await fetchAll(`${listener.base}${path}?token=${listener.token}`, options)).status;
  assert.equal(await inQuery("/.well-known/agent-card.json"), 200);
  assert.equal(await inQuery("/mcp", toolCall("ping")), 401);
});

test("an agent's bearer token acts as that agent, and no session passes to another", async (t) => {
  const home = new Home(t);
  const listener = await Listener.start(home);
  const initialize = async (token) =>
    (await listener.fetch("/mcp", { ...legacy("initialize", {}), token })).headers[
      "mcp-session-id"
    ];
  const call = (session, name, args, token = listener.token) =>
    listener.fetch("/mcp", { ...legacy("tools/call", { name, arguments: args }, session), token });
  const [first, second] = [await initialize(listener.token), await initialize(listener.token)];
  const joined = (await call(first, "join_fleet", { fleet: "team", name: "alice" })).json.result
    .structuredContent;

  await call(second, "send_message", message({ to_agent_id: joined.agent_id }));
  await listener.call(
    "send_message",
    { to_agent_id: "alice", type: "alert", payload: "p" },
    { token: joined.token },
  );
  const { messages } = (await call(first, "get_inbox")).json.result.structuredContent;
  assert.deepEqual(
    messages.map((each) => each.assurance),
    ["asserted", "authenticated"],
  );
  const forged = await listener.fetch("/mcp", {
    ...toolCall("send_message", message()),
    token: joined.token,
  });
  assert.match(forged.json.result.content[0].text, /not_allowed/);

  assert.equal((await call(first, "ping", {}, joined.token)).status, 404);
  assert.equal((await call(undefined, "ping")).status, 400);
  const ending = { method: "DELETE", headers: { "mcp-session-id": first } };
  assert.equal((await listener.fetch("/mcp", ending)).status, 200);
  assert.equal((await call(first, "ping")).status, 404);
});

test("/mcp answers what it cannot take with the status that MCP names", async (t) => {
  const listener = await Listener.start(new Home(t));
  const outcome = async (options) => {
    const { status, json } = await listener.fetch("/mcp", options);
    return [status, json?.error?.code];
  };
  const ping = toolCall("ping");
  const headed = (headers) => ({ ...ping, headers: { ...ping.headers, ...headers } });
  assert.deepEqual(await outcome({ body: "{" }), [400, -32700]);
  assert.deepEqual(await outcome(headed({ "content-type": "text/plain" })), [415, -32600]);
  assert.deepEqual(await outcome(headed({ "mcp-name": "get_inbox" })), [400, -32020]);
  assert.deepEqual(await outcome(headed({ "mcp-name": "=?base64?cGluZw==?=" })), [200, undefined]);
  assert.deepEqual(await outcome({ ...ping, body: legacy("tools/list").body }), [400, -32602]);
  assert.deepEqual(await outcome(mcpRequest("ping")), [404, -32601]);
  assert.deepEqual(await outcome(toolCall("nothing")), [200, -32602]);

  const opening = legacy("initialize", { protocolVersion: "2025-03-26" });
  const session = (await listener.fetch("/mcp", opening)).headers["mcp-session-id"];
  const { body, headers } = legacy("ping", {}, session);
  const notice = { jsonrpc: "2.0", method: "notifications/initialized" };
  assert.deepEqual(await outcome({ headers, body: notice }), [202, undefined]);
  assert.deepEqual(
    await outcome({ body, headers: { ...headers, "mcp-protocol-version": "1" } }),
    [400, -32600],
  );
  const { json } = await listener.fetch("/mcp", {
    headers,
    body: [body, notice, { ...body, id: 2 }],
  });
  assert.deepEqual(
    json.map(({ id }) => id),
    [1, 2],
  );
});

test("a client that hangs up cancels its call, and has not seen what came after", async (t) => {
  const home = new WorkerHome(t);
  const listener = await Listener.start(home);
  const { token } = home.call("join_fleet", { fleet: "team", name: "alice" });
  const waiting = (name, args, options) =>
    listener.stream("/mcp", {
      ...mcpRequest("tools/call", { name, arguments: args, _meta: { progressToken: 1 } }),
      ...options,
    });

  (await waiting("wait_for_message", {}, { token })).cut();
  const tasks = [
    {
      key: "k",
      description: "d",
      objective: "o",
      acceptance_criteria: ["c"],
      approval: { voters: ["alice"] },
    },
  ];
  await listener.call("ping");
  (await waiting("goal_mesh", { goal: { statement: "s", success_criteria: ["c"] }, tasks })).cut();
  await until(
    () => home.json(["sql", "--json", "SELECT status FROM runs"])[0].status === "cancelled",
  );
  assert.deepEqual(home.json(["sql", "--json", "SELECT seen_at FROM deliveries"]), [
    { seen_at: null },
  ]);
});

test("a foreign Host or Origin is refused, whatever the token", async (t) => {
  const home = new Home(t);
  const listener = await Listener.start(home);
  const { port } = listener;
  const status = async (
    headers,
    { base, token } = listener,
    path = "/.well-known/agent-card.json",
  ) => (await fetchAll(base + path, { token, headers })).status;
  for (const host of [
    "evil.example",
    `localhost.evil.example:${port}`,
    "a@localhost",
    "10.0.0.1",
    "localhost/x",
  ])
    assert.equal(await status({ host }), 403, host);
  for (const origin of [
    "http://evil.example",
    "null",
    "http://localhost:1",
    `https://localhost:${port}`,
  ])
    assert.equal(await status({ origin }), 403, origin);
  assert.equal(await status({ host: "evil.example" }, listener, "/healthz"), 403);
  assert.equal(
    await status({ host: `LOCALHOST:${port}`, origin: `http://localhost:${port}` }),
    200,
  );
  assert.equal(await status({ "x-forwarded-for": "192.0.2.1" }), 403);

  const spare = await Listener.start(home);
  await spare.kill();
  await Listener.start(home, ["--port", spare.port, "--public-url", "https://mesh.example/in/"]);
  const proxied = { host: "mesh.example", origin: "https://mesh.example" };
  assert.equal(await status(proxied, spare), 403);
  const call = toolCall("subscribe_events");
  const { stream_url } = await spare.call(
    "subscribe_events",
    {},
    { headers: { ...call.headers, ...proxied } },
  );
  assert.match(stream_url, /^https:\/\/mesh.example\/in\/events\/stream\?token=/);
});

test("the token is a private file that lasts, unless a setting gives it", async (t) => {
  const home = new WorkerHome(t);
  const [first, second] = await Promise.all([Listener.start(home), Listener.start(home)]);
  assert.equal(statSync(join(home.ledger, "http-token")).mode & 0o777, 0o600);
  assert.equal((await second.call("ping", {}, { token: first.token })).status, "ok");
  assert.deepEqual(await first.kill("SIGTERM"), [0, null]);

  home.env.MESHFLEET_SSE_TOKEN = "chosen";
  const third = await Listener.start(home);
  assert.equal((await third.fetch("/nowhere", { token: first.token })).status, 401);
  const agents = [{ role: "r", prompt: `env > "$HOME/env"; ${done}exit` }];
  await home.collect(await third.call("spawn_fleet", { agents }));
  assert.doesNotMatch(home.read("env"), /chosen/);

  const env = { ...home.env, MESHFLEET_SSE_TOKEN: "two words" };
  const complaint = home.failure(2, ["serve", "--port", "0"], { env });
  assert.match(complaint, /MESHFLEET_SSE_TOKEN must be ASCII/);
  assert.doesNotMatch(complaint, /two words/);
});

test("it binds off loopback only with TLS or the flag, and says what is wrong", async (t) => {
  const home = new Home(t);
  const { cert, key } = createCertificate(home);
  const secure = await Listener.start(home, ["--cert", cert, "--key", key]);
  assert.match(secure.base, /^https:/);
  assert.equal((await secure.call("ping", {}, { ca: readFileSync(cert) })).status, "ok");
  await assert.rejects(fetchAll(`http://127.0.0.1:${secure.port}/healthz`));

  const refusal = (...args) => home.failure(2, ["serve", ...args]);
  // No machine has this address, so the two that may bind it fail only when they try.
  const away = ["--host", "192.0.2.1"];
  assert.match(refusal(...away), /not loopback.*--cert.*--insecure/);
  assert.match(refusal(...away, "--insecure"), /cannot listen on 192.0.2.1/);
  assert.match(refusal(...away, "--cert", cert, "--key", key), /cannot listen on 192.0.2.1/);
  assert.match(refusal("--port", secure.port), /Address already in use/);
  assert.match(refusal("--port", "65536"), /--port must be/);
  assert.match(refusal("--cert", cert), /give both/);
  assert.match(refusal("--cert", key, "--key", key), /not a certificate/);
  assert.match(
    refusal("--cert", cert, "--key", createCertificate(home, "DNS:other").key),
    /certificate's key/,
  );
  assert.match(home.failure(1, ["serve"], home.as("alice")), /only the operator/);
});

test("a stdio server listens only when it is asked to, and works on if it cannot", async (t) => {
  const home = new Home(t);
  const plain = home.serve();
  await plain.call("ping");
  assert.ok(!home.has(".local/share/meshledger/http-token"));
  // Two of them cannot both have the usual port.
  for (const server of [plain, home.serve()]) {
    const stream = await Stream.open((await server.call("subscribe_events")).stream_url);
    home.call("send_message", message());
    assert.equal((await stream.first(1))[0].event, "message_sent");
  }
  assert.equal(await plain.end(), 0);

  const spare = await Listener.start(home);
  await spare.kill();
  const on = (port) => home.serve({ env: { ...home.env, MESHFLEET_SSE_PORT: port } });
  await on(spare.port).call("ping");
  assert.equal((await spare.call("ping")).status, "ok");

  const crowded = on(new URL(await serveLocally(t)).port);
  assert.equal((await crowded.call("ping")).status, "ok");
  assert.match((await crowded.refusal("subscribe_events")).error, /Address already in use/);
  assert.equal(await crowded.end(), 0);
  assert.match(crowded.stderr, /going on without HTTP/);
  assert.match(home.failure(1, ["call", "subscribe_events"]), /no_listener/);
});

test("what is too large or malformed is refused, and what is unusual is served", async (t) => {
  const listener = await Listener.start(new Home(t));
  const status = async (...args) =>
    (await exchange(listener, ...args)).match(/HTTP\/1.1 \d+/g).join();
  const json = "Content-Type: application/json\r\n";
  const chunked = `${json}Transfer-Encoding: chunked\r\nConnection: close\r\n`;
  const chunk = `10000\r\n${"x".repeat(0x10000)}\r\n`;
  assert.equal(
    await status(head(listener, "GET /healthz", `X: ${"x".repeat(17000)}\r\n`)),
    "HTTP/1.1 431",
  );
  assert.equal(
    await status(head(listener, "POST /mcp", "Content-Length: 999999999\r\n")),
    "HTTP/1.1 413",
  );
  assert.equal(
    await status(head(listener, "POST /a2a/tasks", chunked) + chunk.repeat(3)),
    "HTTP/1.1 413",
  );
  assert.equal(await status("\x16\x03\x01 hello\r\n\r\n"), "HTTP/1.1 400");
  assert.equal(await status(head(listener, "GET /%zz", "Connection: close\r\n")), "HTTP/1.1 400");
  assert.equal((await listener.fetch("/a2a/tasks", { body: "x".repeat(5e6) })).status, 413);

  const runs = head(listener, "GET /api/agent/orchestration/runs?sessionKey=s");
  assert.equal(
    await status(runs + head(listener, "HEAD /healthz") + runs, { ends: true }),
    "HTTP/1.1 200,HTTP/1.1 200,HTTP/1.1 200",
  );
  const polite = head(listener, "POST /a2a/tasks", `${chunked}Expect: 100-continue\r\n`);
  assert.equal(await status(`${polite}2\r\n{}\r\n0\r\n\r\n`), "HTTP/1.1 100,HTTP/1.1 400");
});

describe("those that wait for a limit of time", { concurrency: true }, () => {
  test("connections that say nothing are bounded, and closed", async (t) => {
    const listener = await Listener.start(new Home(t));
    const idlers = [];
    for (let count = 0; count < 800; ++count) {
      idlers.push(connect(listener.port, "127.0.0.1").resume());
      await once(idlers.at(-1), "connect");
    }
    idlers[0].write("GET /healthz HTTP/1.1\r\nHo");
    assert.match(await exchange(listener, ""), /^HTTP\/1.1 503.*800 connections/s);
    await until(() => idlers.every((socket) => socket.destroyed));
    assert.equal((await listener.fetch("/healthz")).status, 200);
  });

  test("a reader that takes nothing is dropped, and holds up no other", async (t) => {
    const home = new Home(t, { MESHFLEET_MAX_EVENT_STREAM_CONNECTIONS: "1" });
    const listener = await Listener.start(home);
    const stalled = [];
    for (let count = 0; count < 4; ++count)
      stalled.push(await open(`${listener.base}/inbox/b/stream`, { token: listener.token }));
    const eager = await listener.stream("/inbox/b/stream");
    const another = () => open(`${listener.base}/inbox/b/stream`, { token: listener.token });
    const { statusCode, headers } = await another();
    assert.deepEqual([statusCode, headers["retry-after"]], [429, "5"]);
    await listener.stream("/events/stream");
    assert.equal((await listener.fetch("/events/stream")).status, 503);

    const messages = Array(300).fill(message({ payload: "x".repeat(60000) }));
    await listener.call("send_messages", { messages });
    await eager.first(messages.length);
    await until(async () => (await another()).statusCode === 200);
    const dropped = await new Stream(stalled[0]).all();
    assert.ok(dropped.length < messages.length);
    assert.ok(!eager.isClosed);
  });
});
