// One ledger serves two repositories, and neither's agents are shown the other's work.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { message } from "../support/home.mjs";
import { Listener, toolCall } from "../support/http.mjs";
import { agentOf, done, WorkerHome } from "../support/worker_home.mjs";

const secret = "sesame";

/** The home works in "project". Every text of the repository "theirs" has the secret. */
async function twoRepositories(t) {
  const home = new WorkerHome(t);
  home.makeRepository();
  home.git("init", "../theirs");
  const there = { cwd: join(home.path, "theirs") };
  const call = (tool, args) => home.call(tool, args, there);

  const eve = call("join_fleet", { fleet: "team", name: "eve", role: secret });
  const bob = call("join_fleet", { fleet: "team", name: "bob" });
  const asEve = (tool, args) => call(tool, { ...args, token: eve.token });
  const mail = { to_agent_id: "bob", type: "handoff", payload: secret };
  const { message_id } = asEve("send_message", mail);
  asEve("send_message", { ...mail, fleet_id: "made-up" });
  asEve("receipt", { message_id, action: "read", note: secret });
  asEve("claim_paths", { paths: ["**"], reason: secret });
  asEve("register_capability", { role: secret, skills: ["sql"] });
  const proposal = { subject: secret, quorum: 1, voters: ["someone"] };
  const council = call("open_ratification", { ...proposal, proposer: "p", fleet_id: "f" });
  call("save_fleet_template", { name: "x", agents: [{ role: "r", prompt: secret }] });
  const workers = call("spawn_fleet", {
    agents: [agentOf(`echo ${secret}; ${done}`), agentOf(done, { role: "peer" })],
  });
  await home.collect(workers);
  const { run_id } = call("orchestration_start", { title: secret, session_key: "x" });
  const task = call("orchestration_add_task", { run_id, name: secret, auto_start: false });
  const limits = { max_turns: 2, timeout_ms: 1000, turn_timeout_ms: 1000, wake_peer: false };
  const { discussion_id } = call("ask_peer", {
    fleet_id: workers.fleet_id,
    from_agent_id: "r",
    to_agent_id: "peer",
    payload: secret,
    ...limits,
  });

  const ids = {
    agent: [bob.agent_id, workers.agent_ids[0]],
    fleet: [eve.fleet_id, workers.fleet_id, run_id],
    run: [run_id],
    task: [task.task_id],
    message: [message_id, council.message_id],
    discussion: [discussion_id],
  };
  const alice = home.call("join_fleet", { fleet: "team", name: "alice" });
  return { home, there, ids, alice };
}

/** A value that the schema admits. */
function sample(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema.type === "array") return [sample(schema.items)];
  if (schema.type === "object") {
    const keys = schema.required ?? [];
    return Object.fromEntries(keys.map((key) => [key, sample(schema.properties[key])]));
  }
  return { string: "x", boolean: true }[schema.type] ?? Math.max(schema.minimum ?? 1, 1);
}

/** A tool's plainest call, and then one with each of `ids` in each argument that could take it. */
function callsOf({ name, inputSchema }, ids) {
  const plain = { ...sample(inputSchema), all_repositories: true };
  if (name === "wait_for_message") plain.timeout_ms = 0;
  if (name === "spawn_task") Object.assign(plain, { task: "exit", session_key: "x" });
  const calls = name === "leave_fleet" ? [] : [plain];
  for (const key of Object.keys(inputSchema.properties ?? {})) {
    const kind = Object.keys(ids).find((each) => key === each || key.endsWith(`${each}_id`));
    for (const id of ids[kind] ?? [])
      calls.push({ ...plain, [key]: id }, { ...plain, [key]: id.slice(-8) });
  }
  return calls;
}

test("no tool shows a token another repository, even in that repository's folder", async (t) => {
  const { home, there, ids, alice } = await twoRepositories(t);
  home.sql(`UPDATE messages SET payload = 'so that verify quotes the true one'`);
  const env = { ...home.env, MESHLEDGER_TOKEN: alice.token };
  const server = home.serve({ ...there, env, args: ["--toolsets", "all"] });
  const { tools } = (await server.request("tools/list")).result;
  assert.ok(tools.length > 50);

  // It may write to any agent whose id it has, and then reads that id in its own mail.
  const { agent: recipients, ...others } = ids;
  for (const tool of tools) {
    for (const args of callsOf(tool, ids)) {
      const reply = await server.request("tools/call", { name: tool.name, arguments: args });
      const given = JSON.stringify(args);
      const hidden = [secret, ...Object.values(others).flat()].filter((id) => !given.includes(id));
      const shown = hidden.filter((word) => JSON.stringify(reply).includes(word));
      assert.deepEqual(shown, [], `${tool.name} ${given}`);
    }
  }
  for (const agent of [...recipients, "bob"]) {
    const reply = await server.request("resources/read", { uri: `meshledger://inbox/${agent}` });
    assert.ok(reply.error);
  }
  const refusal = await server.refusal("fleet_status", { fleet_id: ids.fleet[1] });
  assert.equal(refusal.code, "not_allowed");
  assert.match(refusal.error, /'fleet_id' is outside your token's repository/);
  const onFiles = {
    claim_paths: { paths: ["a"] },
    spawn_fleet: { agents: [agentOf("cat *")] },
    open_ratification: { subject: "s", quorum: 1, voters: ["v"], commit: "HEAD" },
  };
  for (const [tool, args] of Object.entries(onFiles))
    assert.match((await server.refusal(tool, args)).error, /theirs is outside your token's/);
});

test("over HTTP a token reaches neither the listener's repository nor the operator's routes", async (t) => {
  const { home, there, ids, alice } = await twoRepositories(t);
  const listener = await Listener.start(Object.assign(Object.create(home), there));
  const { token } = alice;
  const found = await listener.call("search_messages", { query: secret }, { token });
  assert.deepEqual(found.messages, []);
  const status = toolCall("fleet_status", { fleet_id: ids.fleet[1] });
  assert.ok((await listener.fetch("/mcp", { ...status, token })).json.result.isError);
  const routes = ["/", "/events/stream", `/inbox/${ids.agent[0]}/stream`];
  for (const path of [...routes, `/api/agent/orchestration/runs/${ids.run[0]}`])
    assert.ok([401, 403].includes((await listener.fetch(path, { token })).status), path);
});

test("a session lists its repository and what belongs to none, unless it asks for all", async (t) => {
  const { home, ids, alice } = await twoRepositories(t);
  const outside = { cwd: home.path };
  home.call("send_message", message({ payload: "nobody's" }), outside);
  home.call("send_message", {
    to_agent_id: "alice",
    type: "alert",
    payload: "ours",
    token: alice.token,
  });
  const lists = {
    search_messages: {},
    get_timeline: { limit: 100 },
    list_fleet_templates: {},
    route_work: { description: "sql" },
  };
  for (const [tool, args] of Object.entries(lists)) {
    const shows = (more, options) =>
      JSON.stringify(home.call(tool, { ...args, ...more }, options)).includes(secret);
    assert.deepEqual(
      [shows({}), shows({ all_repositories: true }), shows({}, outside)],
      [false, true, true],
      tool,
    );
  }
  const payloads = (args) =>
    home.call("search_messages", args).messages.map((each) => each.payload);
  assert.deepEqual(payloads({}), ["ours", "nobody's"]);
  assert.deepEqual(payloads({ token: alice.token }), ["ours"]);
  assert.deepEqual(
    home.call("list_fleets").fleets.map(({ id }) => id),
    [alice.fleet_id],
  );
  assert.equal(home.call("list_fleets", { all_repositories: true }).fleets.length, 4);
  assert.match(home.call("get_timeline", { fleet_id: ids.fleet[0] }).note, /all_repositories/);
  assert.match(
    home.call("collect_results", { fleet_id: ids.fleet[1] }).results[0].output,
    /sesame/,
  );
  assert.equal(home.verify().errors, 0);
});

test("a token reads, answers and acknowledges what another repository sent to it", async (t) => {
  const { home, there, ids, alice } = await twoRepositories(t);
  const letter = { from_agent_id: "bob", to_agent_id: alice.agent_id, fleet_id: "team" };
  const { message_id } = home.call("send_message", message(letter), there);
  const call = (tool, args) => home.call(tool, { ...args, token: alice.token });
  assert.deepEqual(
    call("search_messages", { query: "hello" }).messages.map(({ id }) => id),
    [message_id],
  );
  assert.equal(call("ack_message", { message_id }).ok, true);
  const reply = call("send_message", { to_agent_id: ids.agent[0], type: "result", payload: "hi" });
  assert.deepEqual(reply.recipients, [ids.agent[0]]);
});

test("a command that is run as an agent keeps to its repository too", async (t) => {
  const { home, ids, alice } = await twoRepositories(t);
  const mail = { to_agent_id: "alice", type: "alert", payload: "ours", token: alice.token };
  home.call("send_message", mail);
  for (const identity of [{ MESHLEDGER_TOKEN: alice.token }, { MESHLEDGER_AGENT: "team/new" }]) {
    const options = { env: { ...home.env, ...identity } };
    for (const args of [
      ["sql", "SELECT payload FROM messages"],
      ["export"],
      ["export", "--format", "html", ids.fleet[0]],
      ["dashboard", "--once"],
      ["logs", ids.agent[1]],
      ["prove", ids.message[0]],
      ["inspect", ids.fleet[1]],
      ["inspect", "timeline", ids.fleet[0]],
      ["inspect", "--receipts", "made-up"],
      ["inspect", "--repo", "../theirs"],
      ...["--events", "--export", "--councils", "--follow"].map((view) => ["inspect", view]),
    ])
      assert.match(home.failure(1, args, options), /repositor.*runs as an agent/, args.join(" "));

    const { data } = home.json(["inspect", "--json"], options);
    assert.deepEqual(
      data.map(({ id }) => id),
      [alice.fleet_id],
    );
    const timeline = home.json(["inspect", "timeline", "--json"], options).data;
    assert.deepEqual([...new Set(timeline.map(({ fleet_id }) => fleet_id))], [alice.fleet_id]);
    assert.match(home.text(["inspect", "--receipts", "team"], options), /alice/);
  }
  assert.match(home.text(["export"]), new RegExp(secret));
});
