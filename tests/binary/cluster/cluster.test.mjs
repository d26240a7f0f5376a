// Making a cluster, joining it, and using one ledger from several hosts.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  assertOneHistory,
  clusterOf,
  hostsAndServers,
  resultOrRefusal,
} from "../support/cluster.mjs";
import { Home, message, shellBlocksOf } from "../support/home.mjs";
import { Listener } from "../support/http.mjs";
import { enrol, unlock } from "../support/keys.mjs";
import { Relay } from "../support/nats.mjs";

test("a ledger is uploaded whole to a stream that keeps all, and an empty one is filled from it", async (t) => {
  const { hosts, nats } = await hostsAndServers(t, 2, { servers: 3 });
  const [first, second] = hosts;
  const filler = first.serve();
  await filler.fill(25);
  const { message_id } = await filler.call("send_message", message({ payload: "a secret" }));
  const url = ["--url", nats.servers[0].url];
  assert.match(first.failure(1, ["cluster", "create", ...url]), /stop its servers/);
  await filler.end();
  first.text(["redact", message_id, "--reason", "leaked"]);
  const before = first.text(["export", "--format", "events"]);

  assert.match(first.text(["cluster", "create", ...url]), /Position +25,?003 events\nLag +none/);
  second.call("list_fleets");
  second.text(["cluster", "join", ...url]);
  assert.ok(second.text(["export", "--format", "events"]) === before);

  const { config } = await nats.administer((streams) => streams.info("meshledger"));
  const { num_replicas, deny_delete, deny_purge, max_age, max_msgs, max_bytes, storage } = config;
  assert.deepEqual(
    [num_replicas, deny_delete, deny_purge, max_age, max_msgs, max_bytes, storage],
    [3, true, true, 0, -1, -1, "file"],
  );
  first.call("send_message", message());
  const { lag, position, servers, host } = second.status();
  assert.deepEqual([lag, position, servers.length, second.status().lag], [1, 25004, 3, 0]);
  assert.notEqual(host, first.status().host);
  assertOneHistory(hosts);
});

test("the manual's commands make a cluster", async (t) => {
  const { hosts, nats } = await hostsAndServers(t, 2);
  const [create, joining] = shellBlocksOf("docs/guides/cluster.md")
    .filter((script) => script.includes("meshledger cluster"))
    .map((script) => script.replace(/nats:\/\/\S+/, nats.servers[0].url));
  assert.match(hosts[0].shell(create), /Servers +only one, so the stream is lost/);
  hosts[1].shell(joining);
  assertOneHistory(hosts);
});

test("making a cluster waits for a server that is still starting, and not for ever", async (t) => {
  const { hosts, nats } = await hostsAndServers(t, 1, { servers: 3, started: 2 });
  const [early, , late] = nats.servers;
  const create = ["cluster", "create", "--url", early.url];
  const refusal = hosts[0].failure(2, create);
  assert.match(refusal, /start all its servers, or ask for fewer with --replicas/);

  const creation = hosts[0].command(create);
  await sleep(300);
  await late.start();
  await creation;
  assert.equal(hosts[0].status().servers.length, 3);
});

test("a lost answer fails no set-up, however short a time writes are given", async (t) => {
  const { hosts, nats } = await hostsAndServers(t, 2);
  const relay = await Relay.start(t, nats.servers[0]);
  hosts[0].call("send_message", message({ payload: "first" }));
  for (const [host, verb] of [
    [hosts[0], "create"],
    [hosts[1], "join"],
  ]) {
    const unseen = new Set(["stream_info_response", "wrong last sequence"]);
    relay.onAnswer = (chunk) => [...unseen].some((is) => chunk.includes(is) && unseen.delete(is));
    await host.command(["cluster", verb, "--url", relay.url, "--timeout-ms", "1000"]);
    assert.equal(unseen.size, 0);
  }
  assert.match(await hosts[1].command(["sql", "SELECT payload FROM messages"]), /first/);
});

test("a question about the stream that no server answers has that as its cause", async (t) => {
  const { hosts, nats } = await hostsAndServers(t, 1);
  const relay = await Relay.start(t, nats.servers[0]);
  await hosts[0].command(["cluster", "create", "--url", relay.url]);
  relay.onAnswer = (chunk) => chunk.includes("stream_info_response");
  await assert.rejects(hosts[0].command(["cluster", "status"]), {
    stdout: /Trouble +the stream meshledger is unavailable: no answer came in time\n/,
  });
});

test("what would lose or mix histories is refused, with the reason", async (t) => {
  const { hosts, nats } = await clusterOf(t, 1);
  const [replica, used, empty] = [hosts[0], new Home(t), new Home(t)];
  const url = ["--url", nats.servers[0].url];
  used.call("send_message", message());
  used.text(["export", "--format", "events", "--output", join(used.path, "events")]);
  await nats.administer((streams) => streams.add({ name: "orders", subjects: ["orders"] }));

  for (const [home, status, args, reason] of [
    [used, 1, ["cluster", "join", ...url], /has events already/],
    [used, 2, ["cluster", "create", ...url], /has a ledger already/],
    [used, 2, ["cluster", "create", ...url, "--stream", "orders"], /not created by meshledger/],
    [used, 2, ["cluster", "create", ...url, "--stream", "x", "--replicas", "3"], /non-clustered/],
    [used, 1, ["cluster", "status"], /not in a cluster/],
    [empty, 2, ["cluster", "join", ...url, "--stream", "nope"], /there is no stream nope/],
    [empty, 2, ["cluster", "join", ...url, "--stream", "a.b"], /--stream takes/],
    [empty, 2, ["cluster", "join", "--url", "http://localhost"], /--url takes/],
    [empty, 2, ["cluster", "join", ...url, "--creds", "absent"], /absent: No such file/],
    [empty, 2, ["cluster", "join"], /name a NATS server/],
    [replica, 1, ["cluster", "create", ...url], /replica of the stream meshledger already/],
    [replica, 1, ["import", join(used.path, "events")], /is a cluster's replica/],
    [replica, 1, ["redact", "0", "--reason", "r"], /stream.*would keep the text/],
  ])
    assert.match(home.failure(status, args), reason);
  assert.ok(!empty.has(".local/share/meshledger"));

  used.text(["cluster", "create", ...url, "--stream", "other"]);
  assert.match(used.failure(1, ["cluster", "join", ...url]), /replica of another stream/);
  assert.equal(used.call("get_inbox", { agent_id: "b" }).messages.length, 1);
});

test("a compacted replica is one still, and a backup is a ledger of its own", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const [first, second] = hosts;
  const { message_id } = first.call("send_message", message({ payload: "one" }));
  second.text(["compact"]);
  second.text(["rebuild"]);
  second.call("send_message", message({ payload: "two" }));
  const copy = ["--ledger", join(first.path, "copy")];
  first.text(["backup", copy[1]]);
  first.text(["redact", message_id, "--reason", "leaked", ...copy]);
  assert.match(first.text(["export", "--format", "events", ...copy]), /"two"/);
  assert.deepEqual(first.payloads(), ["one", "two"]);
  assertOneHistory(hosts);
});

test("each read, refusal and repetition rests on all that any host has acknowledged", async (t) => {
  const { hosts } = await clusterOf(t, 3, { servers: 3 });
  const servers = hosts.map((host) => host.serve());
  for (let round = 0; round < 150; ++round) {
    const [sender, reader, third] = [0, 1, 2].map((index) => servers[(round + index) % 3]);
    const letter = message({ payload: `${round}`, idempotency_key: `${round}` });
    const { message_id } = await sender.call("send_message", letter);
    const { messages } = await reader.call("get_inbox", { agent_id: "b" });
    assert.deepEqual(
      messages.map(({ id }) => id),
      [message_id],
    );
    assert.equal((await third.call("ack_message", { agent_id: "b", message_id })).ok, true);
    assert.equal((await reader.call("send_message", letter)).message_id, message_id);
  }
  assertOneHistory(hosts);
});

test("waits and streams wake on another host's write, and its tokens are good at once", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const [here, there] = hosts;
  const [waiter, sender] = [here.serve(here.as("bob")), there.serve(there.as("alice"))];
  await waiter.call("ping");
  let after;
  for (let round = 0; round < 100; ++round) {
    // Less than the 2 s after which a replica asks unprompted, and would make up for lost news.
    const waiting = waiter.call("wait_for_message", { after, timeout_ms: 1900 });
    await sender.call("send_message", { to_agent_id: "bob", type: "alert", payload: `${round}` });
    const { messages, cursor } = await waiting;
    assert.equal(messages[0].payload, `${round}`);
    after = cursor;
  }
  await waiter.end();

  const listener = await Listener.start(here);
  const { token, agent_id } = there.call("join_fleet", { fleet: "team", name: "carol" });
  const stream = await listener.stream(`/inbox/${agent_id}/stream`, { token });
  await sender.call("send_message", { to_agent_id: "carol", type: "alert", payload: "far" });
  assert.match((await stream.first(1))[0].data.payload, /"far"/);
});

test("of hosts that race for one claim, one task or one deciding vote, one wins", async (t) => {
  const { hosts } = await clusterOf(t, 3, { servers: 3 });
  hosts[0].makeRepository();
  const { cwd } = hosts[0];
  const servers = [...hosts, ...hosts].map((host, index) =>
    host.serve({ ...host.as(`agent${index}`), cwd }),
  );
  await Promise.all(servers.map((server) => server.call("ping")));
  const race = (name, argsOf) =>
    Promise.all(servers.map((server, index) => resultOrRefusal(server, name, argsOf(index))));
  const winnerOf = (replies) => {
    assert.equal(replies.filter(({ ok }) => ok).length, 1, JSON.stringify(replies));
    return replies.findIndex(({ ok }) => ok);
  };
  const { run_id } = await servers[0].call("orchestration_start");
  const voters = servers.map((_, index) => `agent${index}`);

  for (let round = 0; round < 30; ++round) {
    const claims = await race("claim_paths", () => ({ paths: ["src"] }));
    const claimer = winnerOf(claims);
    assert.equal(claims.filter(({ holder }) => holder === `agent${claimer}`).length, 5);
    await servers[claimer].call("release_paths");

    const task = { run_id, name: "n", auto_start: false };
    const { task_id } = await servers[0].call("orchestration_add_task", task);
    const holder = winnerOf(await race("claim_task", () => ({ task_id })));
    await servers[holder].call("report_task", { task_id, result: "done" });

    const council = { subject: "ship", voters, quorum: 1 };
    const { message_id } = await servers[0].call("open_ratification", council);
    const votes = await race("cast_vote", () => ({ message_id, approve: true }));
    const { approvals } = (await servers[1].call("tally_ratification", { message_id })).tally;
    assert.equal(approvals.length, 1);
    winnerOf(votes);
  }
  // A secret that was kept for a joining that lost is not left behind.
  for (const host of hosts) assert.equal(readdirSync(join(host.ledger, "tokens")).length, 2);
  assertOneHistory(hosts);
});

test("a claim that ran out is free to a host that never saw it made", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const [early, late] = hosts.map((host, index) => host.serve(host.as(`agent${index}`)));
  await late.call("ping");
  const { run_id } = await early.call("orchestration_start");
  const task = { run_id, name: "n", auto_start: false, max_attempts: 2 };
  const { task_id } = await early.call("orchestration_add_task", task);
  await early.call("claim_task", { task_id, ttl_ms: 1 });
  await sleep(5);
  assert.equal((await late.call("claim_task", { task_id })).ok, true);
});

test("a batch of many messages' size is one commit, and gets in beside hosts that never pause", async (t) => {
  const { hosts, nats } = await clusterOf(t, 3, { settings: "max_payload: 65536" });
  const [bulky, ...hasty] = hosts.map((host) => host.serve());
  let isOver = false;
  const chatter = hasty.map(async (server) => {
    while (!isOver) await server.call("send_message", message({ payload: "small" }));
  });
  const messages = Array(200).fill(message({ payload: "x".repeat(60000), to_agent_id: "big" }));
  for (let batch = 0; batch < 3; ++batch) await bulky.call("send_messages", { messages });
  isOver = true;
  await Promise.all(chatter);

  const query = "SELECT position FROM messages WHERE to_agent_id = 'big' ORDER BY position";
  const places = hosts[1].json(["sql", "--json", query]).map(({ position }) => position);
  assert.equal(places.length, 600);
  for (const start of [0, 200, 400]) assert.equal(places[start + 199] - places[start], 199);

  // Even the empty parts that take the floor have a condition, or a restart could repeat them.
  await nats.administer(async (streams) => {
    const { state } = await streams.info("meshledger");
    let empty = 0;
    for (let seq = 2; seq <= state.last_seq; ++seq) {
      const { header, data } = await streams.getMessage("meshledger", { seq });
      assert.equal(header.get("Nats-Expected-Last-Sequence"), `${seq - 1}`);
      empty += data.length < 128;
    }
    assert.ok(empty > 0);
  });
  assertOneHistory(hosts);
});

test("letters, signed ballots and the gate work across hosts", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const [builder, reviewer] = hosts;
  builder.makeRepository();
  const policy = builder.write("policy", `approvers:\n${enrol(reviewer, "ann")}`);
  const council = { proposer: "p", fleet_id: "f", subject: "s", voters: ["ann"], quorum: 1 };
  const { message_id } = builder.call("open_ratification", { ...council, commit: "HEAD" });
  const gate = ["gate", "--commit", "HEAD", "--policy", policy];
  builder.failure(1, gate);
  reviewer.text(["approve", message_id, "--as", "ann", ...unlock(reviewer)], { cwd: builder.cwd });
  builder.text(gate);

  for (const args of [["suit"], ["begin", "one"], ["begin", "two"]])
    reviewer.text(["mail", ...args]);
  reviewer.text(["mail", "to", "two", "there", "--from", "one", "--type", "info"]);
  assert.match(reviewer.text(["mail", "chk", "two"]), /there/);
  assert.equal(builder.json(["sql", "--json", "SELECT * FROM letters"]).length, 2);
  assertOneHistory(hosts);
});
