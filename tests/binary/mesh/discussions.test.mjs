import assert from "node:assert/strict";
import test from "node:test";

import { until } from "../support/home.mjs";
import { Listener } from "../support/http.mjs";
import { done, WorkerHome } from "../support/worker_home.mjs";

/** Agents that finish their task at once, and run the script `turn` when they are woken. */
async function pair(t, turn, env) {
  const home = new WorkerHome(t, { MESHLEDGER_COMMAND: '["~/worker"]', ...env });
  home.script(
    "worker",
    `prompt=$(cat); ids=$(grep '^{"agent_id"' <<< "$prompt") || { ${done} exit; }
     echo "$prompt" > prompt
     reply() { "$ML" call reply_discussion "\${ids%\\}}, $1}"; }
     ${turn}`,
  );
  const fleet = home.spawn("", "");
  await home.collect(fleet);
  const [from_agent_id, to_agent_id] = fleet.agent_ids;
  const question = {
    from_agent_id,
    to_agent_id,
    fleet_id: fleet.fleet_id,
    payload: "why?",
    max_turns: 3,
    timeout_ms: 60000,
    turn_timeout_ms: 50000,
    wake_peer: true,
  };
  return { home, question };
}

const answering = `reply '"type": "result", "payload": "because"'`;

test("those who watch are shown what a turn says, and not its envelope", async (t) => {
  const { home, question } = await pair(t, answering);
  home.call("ask_peer", question);
  const listener = await Listener.start(home);
  const { messages } = (await listener.fetch(`/web/fleet?id=${question.fleet_id}`)).json;
  assert.deepEqual(
    messages.map(({ glimpse }) => glimpse),
    ["why?", "because"],
  );
});

test("a woken peer answers as itself, and the asker is woken in its turn", async (t) => {
  const { home, question } = await pair(t, answering);
  const { status, answer, discussion_id, discussion, wake_reserved } = home.call(
    "ask_peer",
    question,
  );
  assert.deepEqual([status, wake_reserved, discussion.status], ["answered", true, "open"]);
  assert.deepEqual(
    [JSON.parse(answer.payload).body, answer.from_agent_id, answer.assurance],
    ["because", question.to_agent_id, "authenticated"],
  );
  assert.match(home.read("prompt"), /"body":"why\?"/);
  const states = discussion.transcript[0].receipts.map(({ action }) => action.split(":")[0]).sort();
  assert.deepEqual(states, [
    "discussion.turn.sent.v1",
    ...["completed", "reserved", "started"].map((state) => `discussion.wake.${state}.v1`),
  ]);

  const wake = home.call("wake_agent", {
    agent_id: question.from_agent_id,
    discussion_id,
    expected_head_message_id: answer.id,
  });
  assert.deepEqual([wake.turn, wake.remaining_turns, wake.head_message_id], [3, 0, answer.id]);
  const view = () => home.call("get_discussion", { discussion_id, include_receipts: false });
  await until(() => view().status === "exhausted");
  assert.deepEqual(
    view().transcript.map(({ turn, receipts }) => [turn, receipts.length]),
    [
      [1, 0],
      [2, 0],
      [3, 0],
    ],
  );
  await until(() => home.processes().length === 0);
  assert.equal(home.call("fleet_status", question).fleet.status, "complete");
  assert.equal(home.verify().errors, 0);
});

test("a peer that ends without a reply fails the question at once", async (t) => {
  const { home, question } = await pair(t, "exit 0");
  const { status, discussion } = home.call("ask_peer", question);
  assert.deepEqual([status, discussion.status, discussion.turns_remaining], ["failed", "open", 1]);
  assert.match(discussion.attempts[0].error, /without calling reply_discussion/);
});

test("a peer that overruns its turn is killed", async (t) => {
  const { home, question } = await pair(t, "trap '' TERM; setsid sleep 600 & sleep 600");
  const { status, discussion } = home.call("ask_peer", { ...question, turn_timeout_ms: 1000 });
  assert.deepEqual(
    [status, discussion.status, discussion.attempts[0].state],
    ["deadman", "deadman", "deadman"],
  );
  assert.deepEqual(home.workers(), []);
});

test("a question that wakes nobody tells its id as progress, and waits for a wake", async (t) => {
  const { home, question } = await pair(t, answering);
  const unwoken = { ...question, wake_peer: false };
  const expired = home.call("ask_peer", { ...unwoken, timeout_ms: 1000, turn_timeout_ms: 1000 });
  assert.deepEqual(
    [expired.status, expired.wake_reserved, expired.discussion.status],
    ["timed_out", false, "expired"],
  );

  const server = home.serve();
  const { params } = await server.request("tools/call", {
    name: "ask_peer",
    arguments: unwoken,
    _meta: { progressToken: 1 },
  });
  const discussion_id = params.message.split(" ").at(-1);
  const { head_message_id } = home.call("get_discussion", { discussion_id });
  home.call("wake_agent", {
    agent_id: question.to_agent_id,
    discussion_id,
    expected_head_message_id: head_message_id,
  });
  const result = await until(async () => (await server.receive()).result);
  assert.equal(result.structuredContent.status, "answered");
});

test("a refusal has MeshFleet's code and fields, and writes nothing", async (t) => {
  const { home, question } = await pair(t, answering, { MESHFLEET_GLOBAL_KILL_SWITCH: "1" });
  const size = home.verify().log.events;
  for (const [more, code, fields] of [
    [{ timeout_ms: 999 }, "invalid_envelope", { entity: "timeout_ms" }],
    [{ max_turns: 33 }, "invalid_envelope", { entity: "max_turns" }],
    [{ timeout_ms: 1000 }, "turn_timeout_exceeds_conversation_timeout", {}],
    [{ to_agent_id: "*" }, "broadcast_rejected", {}],
    [
      { payload: '"'.repeat(40000), wake_peer: false },
      "envelope_oversize",
      { bytes: 80386, limit_bytes: 65536 },
    ],
    [{ to_agent_id: "stranger" }, "not_found", { entity: "agent" }],
    [{}, "global_kill_active", {}],
  ]) {
    const { error, detail_fields } = home.refusal("ask_peer", { ...question, ...more });
    assert.deepEqual([error, detail_fields], [code, fields]);
  }
  assert.match(
    home.refusal("ask_peer", { ...question, payload: " " }).error,
    /^ask_peer: 'payload'/,
  );
  assert.deepEqual(home.refusal("get_discussion", { discussion_id: "d" }).detail_fields, {
    entity: "discussion",
    discussion_id: "d",
  });
  assert.equal(home.verify().log.events, size);
});
