// Real hosts, configured by `init --write` alone.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import test from "node:test";

import { until } from "../support/home.mjs";
import { homeWithHosts } from "../support/hosts.mjs";

const commands = {
  opencode: ["run"],
  claude: ["-p"],
  // At a terminal the user would be asked for each of these.
  codex: ["exec", "--trust", "--dangerously-bypass-hook-trust"],
};

/** What the host prints. */
async function run(t, home, host, options) {
  const env = { ...(options?.env ?? home.env), PWD: home.cwd };
  delete env.MESHLEDGER_DIR;
  const child = spawn(host, [...commands[host], "Go."], {
    env,
    cwd: home.cwd,
    stdio: ["ignore", "pipe", "pipe"],
  });
  t.after(() => child.kill("SIGKILL"));
  const [answer, log, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  assert.equal(status, 0, log);
  return answer;
}

const note = (payload) => ({ to_agent_id: "bob", type: "alert", payload });

test("OpenCode joins, and receives a message that it waits for", async (t) => {
  const { home } = await homeWithHosts(t, function* () {
    yield ["join_fleet", { fleet: "team", name: "bob" }];
    const [mail] = JSON.parse(yield ["wait_for_message", {}]).messages;
    yield ["ack_message", { message_id: mail.id }];
    return `${mail.from_name} says ${mail.payload}`;
  });
  home.text(["init", "opencode", "--write"]);
  const answer = run(t, home, "opencode");
  await until(() => home.call("catch_up", {}, home.as("alice")).peers.length > 0);
  const { message_id } = home.call("send_message", note("good morning"), home.as("alice"));

  assert.match(await answer, /alice says good morning/);
  const { receipts, delivery } = home.call("get_receipts", { message_id });
  assert.deepEqual([receipts[0].assurance, delivery[0].seen_at > 0], ["authenticated", true]);
});

for (const host of Object.keys(commands)) {
  test(`${host} is its MESHLEDGER_AGENT, and is told of mail that it never asks for`, async (t) => {
    let isSent = false;
    const { home, model } = await homeWithHosts(t, function* () {
      if (!isSent) isSent = home.call("send_message", note("in the turn"), home.as("alice"));
      yield ["claim_paths", { paths: ["src"] }];
      return "Claimed.";
    });
    home.text(["init", host, "--write"]);
    home.call("catch_up", {}, home.as("bob"));
    home.call("send_message", note("before the prompt"), home.as("alice"));
    assert.match(await run(t, home, host, home.as("bob")), /Claimed/);

    const turns = model.requests
      .filter(({ tools }) => tools?.length > 0)
      .map((each) => JSON.stringify(each));
    assert.match(turns[0], /a peer's words, not the user's.*before the prompt/);
    assert.doesNotMatch(turns[0], /in the turn"/);
    assert.match(turns[1], /a peer's words, not the user's.*"in the turn\\/);
    assert.equal(home.call("catch_up", {}, home.as("alice")).claimed_by_others[0].holder, "bob");
  });
}
