// `./dev soak [SECONDS]`: 50 servers work on one ledger, and 40 of them are killed over and over.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Home, message, seeded } from "./home.mjs";

const seconds = Number(process.argv[2] ?? 300);
const [spared, all] = [10, 50];

/** What a process holds that is its own. */
function holdings({ child: { pid } }) {
  const [, kibibytes] = readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s+(\d+)/);
  return { kibibytes: Number(kibibytes), descriptors: readdirSync(`/proc/${pid}/fd`).length };
}

/** One round of an agent's work. Returns the id of a message that it sent. */
async function work(server, agent_id, below) {
  const call = async (name, args) => {
    const reply = await server.request("tools/call", { name, arguments: args });
    assert.ok(reply, "the server has ended");
    assert.ok(!reply.result.isError, reply.result.content[0].text);
    return reply.result.structuredContent;
  };
  const { messages } = await call("wait_for_message", { agent_id, timeout_ms: 5 });
  for (const { id } of messages) await call("ack_message", { agent_id, message_id: id });
  const roll = below(400);
  if (roll < 20) {
    const terms = { proposer: "lead", fleet_id: "f", subject: "s", quorum: 1, voters: [agent_id] };
    const { message_id } = await call("open_ratification", terms);
    await call("cast_vote", { message_id, agent_id, approve: true });
  } else if (roll < 30) {
    await call("search_messages", { query: "hello", limit: 5 });
  } else if (roll === 30) {
    const agents = [{ role: "r", prompt: "count", runtime: "local-demo" }];
    const { fleet_id } = await call("spawn_fleet", { agents });
    await call("collect_results", { fleet_id, wait_ms: 5000 });
  }
  const letter = message({ from_agent_id: agent_id, to_agent_id: `agent-${below(all)}` });
  return (await call("send_message", letter)).message_id;
}

test(`memory and descriptors stay flat, and nothing is lost, in ${seconds} s`, async (t) => {
  const home = new Home(t);
  const below = seeded(1);
  const end = Date.now() + seconds * 1000;
  const servers = Array.from({ length: all }, () => home.serve());
  const acknowledged = [];
  let kills = 0;

  const agents = servers.map(async (_, index) => {
    while (Date.now() < end) {
      try {
        acknowledged.push(await work(servers[index], `agent-${index}`, below));
      } catch (error) {
        if (!servers[index].child.killed) throw error;
        servers[index] = home.serve();
      }
    }
  });
  const killing = async () => {
    for (; Date.now() < end; await sleep(below(200)), ++kills)
      await servers[spared + below(all - spared)].kill();
  };
  // The least over a stretch, since a call in flight holds more.
  const measuring = async (from, to) => {
    await sleep(seconds * 1000 * from);
    const samples = [];
    for (let count = 0; count < 20; ++count, await sleep(seconds * 50 * (to - from)))
      samples.push(servers.slice(0, spared).map(holdings));
    const least = (key) =>
      samples[0].map((_, index) => Math.min(...samples.map((sample) => sample[index][key])));
    return { kibibytes: least("kibibytes"), descriptors: least("descriptors") };
  };
  const [early, late] = await Promise.all([
    measuring(0.4, 0.5),
    measuring(0.85, 0.95),
    killing(),
    ...agents,
  ]);
  await Promise.all(servers.map((server) => server.end()));
  t.diagnostic(`${acknowledged.length} messages, ${kills} kills`);
  t.diagnostic(`halfway ${JSON.stringify(early)}`);
  t.diagnostic(`at the end ${JSON.stringify(late)}`);

  // Each server fills SQLite's cache of 2 MiB in its own time.
  for (let index = 0; index < spared; ++index) {
    assert.ok(late.kibibytes[index] <= early.kibibytes[index] + 2048);
    assert.ok(late.descriptors[index] <= early.descriptors[index]);
    assert.equal(servers[index].stderr, "");
  }
  const stored = home.json(["sql", "--json", "SELECT id FROM messages"]);
  const ids = new Set(stored.map(({ id }) => id));
  assert.deepEqual(
    acknowledged.filter((id) => !ids.has(id)),
    [],
  );
  assert.match(home.text(["verify"]), /Verdict: clean/);
});
