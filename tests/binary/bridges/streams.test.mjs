// The event streams of inboxes and of the log.

import assert from "node:assert/strict";
import test from "node:test";

import { Home, message, until } from "../support/home.mjs";
import { fetchAll, Listener, Stream } from "../support/http.mjs";

test("an inbox streams its own mail from any process, and text stays text", async (t) => {
  const home = new Home(t, { MESHFLEET_SSE_PORT: "0" });
  const [alice, bob] = ["alice", "bob"].map((name) =>
    home.call("join_fleet", { fleet: "team", name }),
  );
  const server = home.serve({ env: { ...home.env, MESHLEDGER_TOKEN: alice.token } });
  const own = await server.call("subscribe_inbox");
  assert.deepEqual([own.agent_id, own.served_by_this_process_only], [alice.agent_id, true]);
  assert.ok(!own.stream_url.includes(alice.token));
  assert.equal((await server.refusal("subscribe_inbox", { agent_id: "bob" })).code, "not_allowed");
  const elsewhere = own.stream_url.replace(alice.agent_id, bob.agent_id);
  assert.equal((await fetchAll(elsewhere)).status, 401);

  const stream = await Stream.open(own.stream_url);
  const overseen = await Stream.open(
    (await home.serve().call("subscribe_inbox", { agent_id: "bob" })).stream_url,
  );
  const payload = "a\n\nevent: forged\r\ndata: {}\nid: 0\n\n";
  const send = (to_agent_id) =>
    home.call("send_message", message({ to_agent_id, payload, fleet_id: "team" })).message_id;
  const ids = ["bob", "alice", "*"].map(send);

  const events = await stream.first(2);
  assert.match(stream.opening, /^:ok\n\n/);
  assert.deepEqual(
    events.map(({ event, data }) => [event, data.message_id]),
    [
      ["message", ids[1]],
      ["message", ids[2]],
    ],
  );
  const { timestamp, ...rest } = events[0].data;
  assert.equal(typeof timestamp, "number");
  assert.deepEqual(rest, {
    type: "message",
    message_id: ids[1],
    from_agent_id: "a",
    payload: JSON.stringify({ type: "handoff", payload }),
  });

  await overseen.first(2);
  const seers = () =>
    home.call("get_receipts", { message_id: ids[2] }).delivery.filter((each) => each.seen_at);
  await until(() => seers().length > 0);
  assert.deepEqual(
    seers().map((each) => each.agent_id),
    [alice.agent_id],
  );
  home.text(["verify"]);
});

test("the log streams under MeshFleet's names, for all fleets or for one", async (t) => {
  const home = new Home(t);
  const listener = await Listener.start(home);
  const fleet_id = "a b+c/&é";
  const all = await listener.stream("/events/stream");
  const one = await Stream.open((await listener.call("subscribe_events", { fleet_id })).stream_url);
  const typed = await listener.stream(`/events/stream?${new URLSearchParams({ fleet_id })}`);
  await home.fleet(["r"]);
  home.call("send_message", message({ fleet_id }));

  await until(() => all.events.at(-1)?.event === "message_sent");
  const names = all.events.map(({ event }) => event);
  for (const name of ["fleet_created", "agent_spawned", "agent_completed"])
    assert.ok(names.includes(name));
  for (const [index, { id, data }] of all.events.entries())
    assert.deepEqual([id, data.position], [index + 1, index + 1]);
  for (const stream of [one, typed]) assert.deepEqual(await stream.first(1), all.events.slice(-1));

  for (const id of ["x", "-1", "9999"]) {
    const { status } = await listener.fetch("/events/stream", { headers: { "last-event-id": id } });
    assert.equal(status, 400);
  }
});

test("a stream may be opened for a name before anyone has it", async (t) => {
  const home = new Home(t);
  const listener = await Listener.start(home);
  const inbox = await listener.stream("/inbox/alice/stream");
  const fleet = await listener.stream("/events/stream?fleet_id=team");
  home.call("join_fleet", { fleet: "team", name: "alice" });
  const sent = home.call("send_message", message({ to_agent_id: "alice", fleet_id: "team" }));
  assert.equal((await inbox.first(1))[0].data.message_id, sent.message_id);
  assert.equal((await fleet.first(3)).at(-1).event, "message_sent");
});

for (const [tool, args] of [
  ["subscribe_inbox", { agent_id: "alice" }],
  ["subscribe_events", { fleet_id: "f" }],
]) {
  test(`cuts and restarts make the stream of ${tool} lose and repeat nothing`, async (t) => {
    const home = new Home(t);
    const { agent_id } = home.call("join_fleet", { fleet: "team", name: "alice" });
    let listener = await Listener.start(home);
    const { stream_url } = await listener.call(tool, args);
    const writer = home.serve();
    const sent = [];
    const write = async () => {
      const messages = Array(400).fill(message({ to_agent_id: agent_id }));
      await writer.call("send_messages", {
        messages: Array(600).fill(message({ fleet_id: "other" })),
      });
      const { results } = await writer.call("send_messages", { messages });
      sent.push(...results.map((each) => each.message_id));
    };

    // The first cut comes before any event.
    let stream = await Stream.open(stream_url);
    await until(() => stream.lastId);
    const received = [];
    const resume = async (meanwhile) => {
      stream.cut();
      received.push(...stream.events.map(({ data }) => data.message_id));
      await meanwhile();
      const { lastId } = stream;
      stream = await Stream.open(stream_url, { headers: { "last-event-id": lastId } });
      stream.lastId ??= lastId;
    };
    for (let round = 0; round < 6; ++round) {
      await resume(async () => {
        if (round % 2 === 1) await listener.kill();
        await write();
        if (round % 2 === 1) listener = await Listener.start(home, ["--port", listener.port]);
      });
      await new Promise((resolve) => stream.response.once("data", resolve));
    }
    await write();
    await stream.first(sent.length - received.length);
    await resume(() => {});
    assert.deepEqual(received, sent);
  });
}
