// The system's clock is stepped back a day, for meshledger alone, by libfaketime.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { Home, message, until } from "../support/home.mjs";

const library = execFileSync("faketime", ["-m", "now", "printenv", "LD_PRELOAD"], {
  encoding: "utf8",
}).trim();

function homeWithClock(t, env = {}) {
  const home = new Home(t, { LD_PRELOAD: library, PATH: process.env.PATH, ...env });
  home.env.FAKETIME_TIMESTAMP_FILE = home.write("clock", "+0");
  Object.assign(home.env, { FAKETIME_NO_CACHE: "1", FAKETIME_DONT_FAKE_MONOTONIC: "1" });
  // Otherwise AddressSanitizer's allocator reads the clock while libfaketime is being loaded.
  home.env.ASAN_OPTIONS = "allocator_release_to_os_interval_ms=-1";
  return { home, stepBack: () => home.write("clock", "-1d") };
}

test("events keep their order, and a council whose time was up stays closed", async (t) => {
  const { home, stepBack } = homeWithClock(t);
  const server = home.serve();
  const deadline = (await server.call("ping")).timestamp + 1000;
  const terms = { proposer: "a", fleet_id: "f", subject: "s", quorum: 1, voters: ["v"], deadline };
  const { message_id } = await server.call("open_ratification", terms);
  await until(() => Date.now() > deadline);
  await server.call("send_message", message({ payload: "1" }));

  stepBack();
  assert.ok((await server.call("ping")).timestamp < deadline - 80_000_000);
  await server.call("send_message", message({ payload: "2" }));
  home.call("send_message", message({ payload: "3" }));
  const { messages } = await server.call("get_inbox", { agent_id: "b" });
  assert.deepEqual(
    messages.map(({ payload, timestamp }) => [payload, timestamp]),
    ["1", "2", "3"].map((payload) => [payload, messages[0].timestamp]),
  );
  const vote = await server.call("cast_vote", { message_id, agent_id: "v", approve: true });
  assert.equal(vote.ok, false);
  const waited = await server.call("wait_for_message", { agent_id: "nobody", timeout_ms: 200 });
  assert.deepEqual(waited.messages, []);
  assert.match(home.run(["doctor"]).stdout, /clock.* 24\.0h behind/);
  assert.equal(home.verify().errors, 0);
});

test("workers are retried, and time out, as if nothing had happened", async (t) => {
  const { home, stepBack } = homeWithClock(t, {
    MESHLEDGER_COMMAND: '["sh", "-c", "test -e tried && exec sleep 600; touch tried; exit 1"]',
    MESHFLEET_RETRY_BASE_MS: "50",
    MESHFLEET_AGENT_TIMEOUT_MS: "4000",
  });
  home.call("send_message", message());
  stepBack();
  const agents = [{ role: "r", prompt: "p", runtime: "command" }];
  await home.collect(home.call("spawn_fleet", { agents }));
  home.text(["rebuild"]);
  assert.deepEqual(home.sql("SELECT stopped_reason FROM attempts ORDER BY position"), [
    { stopped_reason: null },
    { stopped_reason: "timeout" },
  ]);
  assert.equal(home.verify().errors, 0);
});
