import assert from "node:assert/strict";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home, message, until } from "../support/home.mjs";

test("20 processes start on an absent ledger and write while some are killed", async (t) => {
  const home = new Home(t);
  const acknowledged = new Map();
  const unanswered = [];

  const write = async (writer) => {
    const server = home.serve();
    // Every other one dies: two while starting, and the rest with requests in flight.
    const lastRound = writer % 2 === 0 ? writer : Infinity;
    if (writer <= 2 && writer % 2 === 0) setTimeout(() => server.kill(), writer * 2);
    for (let round = 0; round < 25; ++round) {
      const sent = [0, 1, 2].map((index) => {
        const payload = `${writer}.${round}.${index}`;
        return message({ payload, idempotency_key: payload });
      });
      for (const args of sent) server.send("tools/call", { name: "send_message", arguments: args });
      server.send("tools/call", { name: "get_inbox", arguments: { agent_id: "nobody" } });
      if (round === lastRound) setTimeout(() => server.kill(), writer % 3);

      for (const args of sent) {
        const reply = await server.receive();
        if (reply) acknowledged.set(args.payload, reply.result.structuredContent.message_id);
        else unanswered.push(args);
      }
      const read = await server.receive();
      if (!read) return "killed";
      assert.deepEqual(read.result.structuredContent, { messages: [] });
    }
    assert.deepEqual([await server.end(), server.stderr], [0, ""]);
    return "finished";
  };
  const fates = await Promise.all(Array.from({ length: 20 }, (_, writer) => write(writer)));
  assert.equal(fates.filter((fate) => fate === "finished").length, 10);

  // A caller that got no reply repeats its request, and the key keeps that from doubling it.
  const server = home.serve();
  for (const args of unanswered)
    acknowledged.set(args.payload, (await server.call("send_message", args)).message_id);
  const { messages } = await server.call("get_inbox", { agent_id: "b" });
  assert.equal(messages.length, acknowledged.size);
  assert.deepEqual(new Map(messages.map(({ payload, id }) => [payload, id])), acknowledged);
  assert.equal(home.verify().errors, 0);
});

test("verify is right while others write, read and rebuild", async (t) => {
  const home = new Home(t);
  let isDone = false;
  const writers = ["x", "y"].map(async (agent_id) => {
    const server = home.serve();
    while (!isDone) {
      const { message_id } = await server.call("send_message", message({ to_agent_id: agent_id }));
      const { messages } = await server.call("get_inbox", { agent_id });
      assert.deepEqual(
        messages.map(({ id }) => id),
        [message_id],
      );
      await server.call("ack_message", { agent_id, message_id });
    }
  });
  const auditor = home.serve();
  const sizes = new Set();
  try {
    while (sizes.size < 40) {
      const report = await auditor.call("verify_ledger");
      assert.deepEqual(
        report.findings.filter(({ check }) => !/orphan_fleet|unknown_agent/.test(check)),
        [],
      );
      sizes.add(report.log.events);
      if (sizes.size % 10 === 0) assert.equal(home.run(["rebuild"]).status, 0);
    }
  } finally {
    isDone = true;
  }
  await Promise.all(writers);
});

test("a running server survives the loss of its projections", async (t) => {
  const home = new Home(t);
  const [first, second] = [home.serve(), home.serve()];
  for (let count = 1; count <= 3; ++count) {
    await first.call("send_message", message());
    for (const server of [second, first]) {
      assert.equal((await server.call("get_inbox", { agent_id: "b" })).messages.length, count);
    }
    rmSync(join(home.ledger, "projections.db"));
  }
  await first.call("get_inbox", { agent_id: "b" });
  assert.equal(await second.end(), 0);
  assert.deepEqual(home.sql("SELECT count(*) AS n FROM messages"), [{ n: 3 }]);
});

test("an idle server projects its writes unasked, and a stopped one leaves them in one file", async (t) => {
  const home = new Home(t);
  const server = home.serve();
  await server.call("send_message", message());
  await until(() => home.verify().projections_compared_at === 2);

  await server.call("send_message", message());
  assert.deepEqual(await server.kill("SIGTERM"), [0, null]);
  const copy = join(home.path, "copy.db");
  copyFileSync(join(home.ledger, "projections.db"), copy);
  assert.deepEqual(home.sql(`ATTACH '${copy}' AS copy; SELECT count(*) AS n FROM copy.messages`), [
    { n: 2 },
  ]);
});
