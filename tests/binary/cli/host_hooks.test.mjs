// Real hosts, configured by `init --write` alone.

import assert from "node:assert/strict";
import test from "node:test";

import { until } from "../support/home.mjs";
import { homeWithHosts, ownSessions, runSession } from "../support/hosts.mjs";

const note = (payload) => ({ to_agent_id: "bob", type: "alert", payload });

test("OpenCode joins, and receives a message that it waits for", async (t) => {
  const { home } = await homeWithHosts(t, function* () {
    yield ["join_fleet", { fleet: "team", name: "bob" }];
    const [mail] = JSON.parse(yield ["wait_for_message", {}]).messages;
    yield ["ack_message", { message_id: mail.id }];
    return `${mail.from_name} says ${mail.payload}`;
  });
  home.text(["init", "opencode", "--write"]);
  const answer = runSession(home, ownSessions.opencode, "Go.");
  const peers = () => home.call("catch_up", {}, home.as("alice")).peers;
  await until(() => peers().some(({ name }) => name === "bob"));
  const { message_id } = home.call("send_message", note("good morning"), home.as("alice"));

  assert.match(await answer, /alice says good morning/);
  const { receipts, delivery } = home.call("get_receipts", { message_id });
  assert.deepEqual([receipts[0].assurance, delivery[0].seen_at > 0], ["authenticated", true]);
});

for (const [version, host] of Object.entries(ownSessions)) {
  test(`${version} is its MESHLEDGER_AGENT, and is told of mail that it never asks for`, async (t) => {
    let isSent = false;
    const { home, model } = await homeWithHosts(t, function* () {
      if (!isSent) isSent = home.call("send_message", note("in the turn"), home.as("alice"));
      yield* host.call("claim_paths", { paths: ["src"] });
      return "Claimed.";
    });
    home.text(["init", host.name, "--write"]);
    home.call("catch_up", {}, home.as("bob"));
    home.call("send_message", note("before the prompt"), home.as("alice"));
    assert.match(await runSession(home, host, "Go.", home.as("bob")), /Claimed/);

    const turns = model.requests
      .filter(({ tools }) => tools?.length > 0)
      .map((each) => JSON.stringify(each));
    assert.match(turns[0], /a peer's words, not the user's.*before the prompt/);
    assert.doesNotMatch(turns[0], /in the turn"/);
    assert.match(turns[1], /a peer's words, not the user's.*"in the turn\\/);
    assert.equal(home.call("catch_up", {}, home.as("alice")).claimed_by_others[0].holder, "bob");
  });
}
