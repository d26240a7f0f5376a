// The served agents, as the official A2A client and raw requests meet them.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import test from "node:test";

import { ListTasksRequest, SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client";
import { LegacyJsonRpcTransport } from "@a2a-js/sdk/compat/v0_3/client";

import { Listener } from "../support/http.mjs";
import { awaitFile, done, WorkerHome } from "../support/worker_home.mjs";

const roster = `
agents:
  - name: shell
    description: Runs scripts.
    instructions: greeting=hello
  - name: other
`;

async function start(t) {
  const home = new WorkerHome(t);
  home.write(".config/meshledger/a2a.yaml", roster);
  return [home, await Listener.start(home)];
}

const messageOf = (script, more) => ({
  messageId: randomUUID(),
  role: "ROLE_USER",
  parts: [{ text: `${script}\nexit` }],
  ...more,
});

const requestOf = (script, configuration, more) =>
  SendMessageRequest.fromJSON({ message: messageOf(script, more), configuration });

const atOnce = { returnImmediately: true };
const stateOf = (task) => Task.toJSON(task).status.state.replace("TASK_STATE_", "");

const fetchWith =
  ({ token }) =>
  (url, init) =>
    fetch(url, { ...init, headers: { ...init?.headers, authorization: `Bearer ${token}` } });

function clientOf(listener, Transport) {
  const fetchImpl = fetchWith(listener);
  const cardResolver = new DefaultAgentCardResolver({ fetchImpl });
  const factory = new ClientFactory({ transports: [new Transport({ fetchImpl })], cardResolver });
  return factory.createFromUrl(`${listener.base}/a2a/shell/.well-known/agent-card.json`, "");
}

/** The kinds of a stream's events, and the last one. `react` is told of the first. */
async function follow(stream, react = () => {}) {
  const events = [];
  for await (const event of stream)
    if (events.push(StreamResponse.toJSON(event)) === 1) await react(events[0].task);
  return [events.flatMap(Object.keys).join(" "), events.at(-1).statusUpdate.status];
}

for (const Transport of [JsonRpcTransportFactory, RestTransportFactory]) {
  test(`${Transport.name} sends, streams, gets, lists, cancels and subscribes`, async (t) => {
    const [home, listener] = await start(t);
    const client = await clientOf(listener, Transport);

    const finished = await client.sendMessage(
      requestOf(`echo $greeting; ${done}`, {}, { contextId: "talk" }),
    );
    const { status, artifacts, history, contextId } = Task.toJSON(finished);
    assert.deepEqual([stateOf(finished), contextId, history.length], ["COMPLETED", "talk", 1]);
    assert.deepEqual(
      [artifacts[0].name, artifacts[0].parts],
      ["result", [{ text: "hello\nanswer\n" }]],
    );
    assert.deepEqual(status.message.parts, artifacts[0].parts);
    assert.match(status.timestamp, /^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$/);

    const failed = await client.sendMessage(requestOf("echo broken >&2; exit 3"));
    assert.equal(stateOf(failed), "FAILED");
    assert.match(Task.toJSON(failed).status.message.parts[0].text, /broken/);

    const [kinds, last] = await follow(
      client.sendMessageStream(requestOf(awaitFile("go") + done)),
      () => home.write("go"),
    );
    assert.deepEqual(
      [kinds, last.state],
      ["task artifactUpdate statusUpdate", "TASK_STATE_COMPLETED"],
    );

    const slow = await client.sendMessage(requestOf(awaitFile("never"), atOnce));
    const { id } = slow;
    assert.equal(stateOf(slow), "WORKING");
    await listener.kill();
    await Listener.start(home, ["--port", listener.port]);
    const [, ending] = await follow(client.resubscribeTask({ id }), async () =>
      assert.equal(stateOf(await client.cancelTask({ id })), "CANCELED"),
    );
    assert.equal(ending.state, "TASK_STATE_CANCELED");
    assert.deepEqual((await client.getTask({ id, historyLength: 0 })).history, []);

    const list = (params) => client.listTasks(ListTasksRequest.fromJSON(params));
    const page = await list({ pageSize: 3 });
    const rest = await list({ pageSize: 3, pageToken: page.nextPageToken });
    assert.deepEqual([...page.tasks, ...rest.tasks].map(stateOf), [
      "CANCELED",
      "COMPLETED",
      "FAILED",
      "COMPLETED",
    ]);
    assert.deepEqual([page.totalSize, rest.nextPageToken, rest.tasks[0].artifacts], [4, "", []]);
    assert.deepEqual((await list({ contextId: "talk", includeArtifacts: true })).tasks, [finished]);
    assert.equal((await list({ status: "TASK_STATE_FAILED" })).totalSize, 1);
    assert.equal((await list({ statusTimestampAfter: failed.status.timestamp })).totalSize, 3);

    await assert.rejects(client.getTask({ id: "none" }), { name: /TaskNotFound/ });
    await assert.rejects(client.cancelTask({ id }), { name: /TaskNotCancelable/ });
    await assert.rejects(follow(client.resubscribeTask({ id })), { name: /UnsupportedOperation/ });
    home.text(["verify"]);
  });
}

test("a caller of 0.3 is served over JSON-RPC", async (t) => {
  const [home, listener] = await start(t);
  const { json: card } = await listener.fetch("/a2a/shell/.well-known/agent-card.json");
  assert.deepEqual(
    [card.protocolVersion, card.security, card.securitySchemes.bearer.type],
    ["0.3.0", [{ bearer: [] }], "http"],
  );
  const client = new LegacyJsonRpcTransport({ endpoint: card.url, fetchImpl: fetchWith(listener) });
  assert.equal(stateOf(await client.sendMessage(requestOf(done))), "COMPLETED");
  const { id } = await client.sendMessage(requestOf(awaitFile("never"), atOnce));
  assert.equal(stateOf(await client.getTask({ id })), "WORKING");
  const [, ending] = await follow(client.resubscribeTask({ id }), () => client.cancelTask({ id }));
  assert.equal(ending.state, "TASK_STATE_CANCELED");

  const data = { kind: "data", data: { state: "mine", parts: [1] } };
  const message = {
    messageId: "m",
    role: "user",
    parts: [{ kind: "text", text: `${awaitFile("go")}${done}exit` }, data],
  };
  const stream = await listener.stream("/a2a/shell/jsonrpc", {
    body: { jsonrpc: "2.0", id: 7, method: "message/stream", params: { message } },
  });
  await stream.first(1);
  home.write("go");
  const results = (await stream.all()).map(({ result }) => result);
  assert.deepEqual(
    results.map((each) => [each.kind, each.status?.state, each.final]),
    [
      ["task", "working", undefined],
      ["artifact-update", undefined, undefined],
      ["status-update", "completed", true],
    ],
  );
  assert.deepEqual([results[0].history[0].role, results[0].history[0].parts[1]], ["user", data]);
});

test("a repeated message finds its task, and a later one reaches the worker", async (t) => {
  const [home, listener] = await start(t);
  const send = async (message, configuration) =>
    (
      await listener.fetch("/a2a/shell/rest/v1/message:send?A2A-Version=1.0.1", {
        body: { message, configuration },
      })
    ).json;
  const first = messageOf(`"$ML" call wait_for_message | grep '"payload"'; ${done}`);
  const { task } = await send(first, atOnce);
  assert.equal((await send(first, atOnce)).task.id, task.id);
  const taskId = task.id;
  assert.equal(
    (await send(messageOf("x", { taskId, contextId: "another" }))).error.status,
    "INVALID_ARGUMENT",
  );

  const ended = (await send(messageOf("swordfish", { taskId }), { historyLength: 1 })).task;
  assert.match(ended.artifacts[0].parts[0].text, /swordfish/);
  assert.deepEqual(
    ended.history.map(({ parts }) => parts),
    [[{ text: "swordfish\nexit" }]],
  );
  assert.equal(
    (await send(messageOf("late", { taskId }))).error.details[0].reason,
    "UNSUPPORTED_OPERATION",
  );
  assert.notEqual((await send(messageOf(done, { messageId: first.messageId }))).task.id, task.id);

  home.text(["redact", task.metadata.agentId, "--reason", "test"]);
  assert.doesNotMatch(home.text(["export", "--format", "events"]), /swordfish/);
  assert.doesNotMatch(home.text(["sql", "SELECT parts FROM a2a_messages"]), /swordfish/);
  home.text(["verify"]);
});

test("a page of large tasks ends early, and a null is an absent key", async (t) => {
  const [, listener] = await start(t);
  const rest = async (path, body) =>
    (await listener.fetch(`/a2a/other/rest${path}`, { headers: { "a2a-version": "1.0" }, body }))
      .json;
  const parts = [{ text: `exit\n${"x".repeat(10 ** 6)}`, url: null, data: null }];
  for (let count = 0; count < 6; ++count)
    await rest("/message:send", { message: messageOf("", { parts }) });
  const first = await rest("/tasks");
  const second = await rest(`/tasks?pageToken=${first.nextPageToken}`);
  assert.deepEqual([first.tasks.length, second.tasks.length, second.nextPageToken], [5, 1, ""]);
});

test("each error has its code on both bindings, and starts nothing", async (t) => {
  const [home, listener] = await start(t);
  const headers = { "a2a-version": "1.0" };
  const rpc = async (method, params, more) =>
    (
      await listener.fetch("/a2a/shell/jsonrpc", {
        headers,
        body: { jsonrpc: "2.0", id: "i", method, params },
        ...more,
      })
    ).json;
  const sending = (more) => ({ message: messageOf("x", more) });
  const { json } = await listener.fetch("/a2a/other/rest/message:send", {
    headers,
    body: { message: messageOf(done) },
  });

  for (const [method, path, params, code, status] of [
    ["GetTask", `/tasks/${json.task.id}`, { id: json.task.id }, -32001, 404],
    ["SendMessage", "/message:send", sending({ taskId: "none" }), -32001, 404],
    [
      "SendMessage",
      "/message:send",
      sending({ parts: [{ url: "file:///etc/passwd" }] }),
      -32005,
      400,
    ],
    [
      "SendMessage",
      "/message:send",
      sending({ parts: [{ text: "t", mediaType: "image/png" }] }),
      -32005,
      400,
    ],
    ["SendMessage", "/message:send", sending({ parts: [] }), -32602, 400],
    ["SendMessage", "/message:send", sending({ parts: [{ text: " " }] }), -32602, 400],
    [
      "SendMessage",
      "/message:send",
      sending({ parts: [{ text: "x".repeat(2 ** 20 + 1) }] }),
      -32602,
      400,
    ],
    ["SendMessage", "/message:send", sending({ role: "ROLE_AGENT" }), -32602, 400],
    ["SendStreamingMessage", "/message:stream", {}, -32602, 400],
    [
      "SendMessage",
      "/message:send",
      { ...sending(), configuration: { taskPushNotificationConfig: {} } },
      -32003,
      400,
    ],
    ["ListTaskPushNotificationConfigs", "/tasks/t/pushNotificationConfigs", {}, -32003, 400],
    ["GetExtendedAgentCard", "/extendedAgentCard", {}, -32004, 400],
    ["ListTasks", "/tasks?pageSize=101", { pageSize: 101 }, -32602, 400],
    ["ListTasks", "/tasks?pageToken=x", { pageToken: "x" }, -32602, 400],
    ["SubscribeToTask", "/tasks/none:subscribe", { id: "none" }, -32001, 404],
    ["Dance", "/dance", {}, -32601, 404],
  ]) {
    const { id, error } = await rpc(method, params);
    assert.deepEqual([id, error.code], ["i", code], method);
    const body = path.startsWith("/message") ? params : undefined;
    const rest = await listener.fetch(`/a2a/shell/rest${path}`, { headers, body });
    assert.deepEqual(
      [rest.status, rest.json.error.code, rest.json.error.details],
      [status, status, error.data],
      path,
    );
  }
  assert.equal(
    (await rpc("ListTasks", {}, { headers: { "a2a-version": "2.0" } })).error.code,
    -32009,
  );
  assert.equal((await rpc("ListTasks", {}, { headers: {} })).error.code, -32601);
  assert.equal((await rpc("", {}, { body: "{" })).error.code, -32700);
  assert.equal((await rpc("", {}, { body: [] })).error.code, -32600);
  assert.equal(
    (await listener.fetch("/a2a/shell/rest/tasks")).json.error.details[0].reason,
    "VERSION_NOT_SUPPORTED",
  );
  assert.equal(home.call("list_fleets").fleets.length, 1);

  const card = "/a2a/shell/.well-known/agent-card.json";
  const { etag } = (await listener.fetch(card, { headers })).headers;
  assert.equal(
    (await listener.fetch(card, { headers: { ...headers, "if-none-match": etag } })).status,
    304,
  );
});

test("a wrong file of agents is refused by its key, and one from Windows is read", async (t) => {
  const home = new WorkerHome(t, { MESHLEDGER_A2A_FILE: "agents.yaml" });
  assert.match(home.failure(2, ["serve", "--port", "0"]), /cannot open .*agents.yaml/);
  for (const [text, complaint] of [
    [
      "agents: [{name: a, runtmie: x}]",
      /agents.yaml: line 1: 'agents\[0\].runtmie' is not allowed/,
    ],
    ["agents: [{name: a}, {name: a}]", /duplicate name/],
    ["agents: [{name: a/b}]", /'agents\[0\].name' must be/],
    ["agents: [{name: a, runtime: none}]", /agent a: 'runtime' none is not registered/],
    ["agents: [{name: a, cwd: nowhere}]", /agent a: 'cwd'/],
    ["remoteAgents: [{id: a}]", /'remoteAgents\[0\].cardUrl' is required/],
    ["agents:\n\t- name: a", /line 2/],
  ]) {
    home.write("agents.yaml", text);
    assert.match(home.failure(2, ["serve", "--port", "0"]), complaint);
  }
  home.write("agents.yaml", "# None yet.\n");
  assert.equal((await (await Listener.start(home)).fetch("/healthz")).status, 200);
  home.write("agents.yaml", `\ufeff${roster.replaceAll("\n", "\r\n")}`);
  const { json } = await (
    await Listener.start(home)
  ).fetch("/a2a/shell/.well-known/agent-card.json");
  assert.equal(json.description, "Runs scripts.");
});
