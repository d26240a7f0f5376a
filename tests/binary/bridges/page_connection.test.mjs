// The web page when something lies between it and the ledger, or fails: a proxy with TLS, a frozen
// listener, deleted rows, a replica without its cluster.

import assert from "node:assert/strict";
import { test } from "node:test";

import { click, go, openTab, press, visit, visitToAct, waitForText } from "../support/browser.mjs";
import { clusterOf } from "../support/cluster.mjs";
import { GoalHome, task } from "../support/goal_home.mjs";
import { Home, message } from "../support/home.mjs";
import { behindProxy } from "../support/http.mjs";

const waitForBanner = (tab, pattern) => waitForText(tab, pattern, ".banner");

async function sendFromPage(tab, text) {
  await press(tab, "Send a message");
  await tab.getByRole("textbox", { name: "Message" }).fill(text);
  await press(tab, "Send");
}

test("behind a proxy with TLS the page signs in, stays live, acts and gives proofs", async (t) => {
  const home = new Home(t);
  const { fleet_id, token } = home.call("join_fleet", { fleet: "team", name: "alice" });
  const { url, listener, logged } = await behindProxy(t, home);
  const [reader, actor] = await Promise.all(
    [listener.link, listener.actingLink].map((link) =>
      openTab(t, `${link}#/fleet/${fleet_id}`, { ignoreHTTPSErrors: true }),
    ),
  );
  await waitForText(reader, "No message was sent");
  await sendFromPage(actor, "through the proxy");
  await click(reader, "through the proxy");
  assert.equal(home.call("get_inbox", { token }).messages[0].payload, "through the proxy");
  const [download] = await Promise.all([reader.waitForEvent("download"), click(reader, "Proof")]);
  home.text(["check-proof", await download.path(), "--key", home.text(["key"]).trim()]);

  const elsewhere = [...reader.requested, ...actor.requested].filter(
    (each) => !each.startsWith(`${url}/`),
  );
  assert.deepEqual(elsewhere, []);
  assert.ok(!logged.join().includes(listener.actingLink.split("=")[1]));

  await listener.kill();
  await waitForBanner(
    reader,
    /proxy in front of the listener answered with status 502.*meshledger serve/,
  );
  await waitForText(reader, "through the proxy");
});

test("a replica that is cut off shows what it has in every view, says so, and acts only once it is back", async (t) => {
  const { hosts, nats } = await clusterOf(t, 1, { args: ["--timeout-ms", "1000"] });
  const [host] = hosts;
  const { fleet_id, agent_id } = host.call("join_fleet", { fleet: "team", name: "alice" });
  const terms = { proposer: "a", fleet_id, subject: "Ship it", voters: [agent_id], quorum: 1 };
  const { message_id } = host.call("open_ratification", terms);
  const tab = await visitToAct(t, host);
  await waitForText(tab, "live", "[role=status]");

  await nats.servers[0].freeze();
  for (const [hash, words] of [
    [`#/council/${message_id}`, "0 of the 1 needed"],
    ["#/overview", "1 open vote"],
    ["#/search?q=alice", /Agents.*alice/],
    [`#/agent/${agent_id}`, "joined"],
    [`#/fleet/${fleet_id}`, /Timeline.*Ship it/],
  ]) {
    await go(tab, hash);
    await waitForText(tab, words);
    await waitForText(tab, "cut off, may be stale", "[role=status]");
    await waitForBanner(tab, /may be stale, and lack recent writes.*meshledger cluster status/);
  }
  await sendFromPage(tab, "during");
  await waitForText(tab, /nothing was|may yet/, ".sheet .failure");

  nats.servers[0].thaw();
  await go(tab, `#/agent/${agent_id}`);
  await waitForText(tab, "live", "[role=status]");
  await press(tab, "Send");
  await waitForText(tab, "Sent to 1 agent", ".sheet");
  assert.equal(host.payloads().filter((payload) => payload === "during").length, 1);
  assert.equal(await tab.locator(".banner").count(), 0);
});

test("a frozen listener is not called live, and the page goes on when it does", async (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  const tab = await visit(t, home);
  await tab.clock.install();
  await go(tab, "#/fleet/f");
  await waitForText(tab, "hello");
  const freezeUntil = async (step) => {
    tab.listener.child.kill("SIGSTOP");
    await step();
    await waitForBanner(tab, /not answering.*meshledger serve may be suspended/);
    await waitForText(tab, "not answering", "[role=status]");
    tab.listener.child.kill("SIGCONT");
    home.call("send_message", message());
    await waitForText(tab, "live", "[role=status]");
  };

  await freezeUntil(() => tab.clock.runFor(15_000));
  await freezeUntil(async () => {
    await go(tab, "#/overview");
    await waitForText(tab, "loading", "[role=status]");
    await tab.clock.runFor(5000);
  });
  await waitForText(tab, "Overview", "h1");
  assert.equal(await tab.locator(".banner").count(), 0);
});

test("rows that were deleted are named as the cause, on the page, in the terminal and by the report", async (t) => {
  const home = new GoalHome(t);
  const { run_id } = home.mesh([task("one")], { background: true });
  const [{ agent_id }] = home.status(run_id).tasks;
  home.text(["inspect", run_id]);
  home.sql("DELETE FROM runs; DELETE FROM fleets; DELETE FROM agents; DELETE FROM timeline");
  const cause = /rows were deleted from the tables; .?meshledger verify.*meshledger rebuild/;

  const tab = await visit(t, home);
  for (const hash of [`#/agent/${agent_id}`, `#/fleet/${run_id}`, `#/run/${run_id}`]) {
    await go(tab, "#/search");
    await waitForText(tab, "Type something");
    await go(tab, hash);
    await waitForText(tab, cause);
  }
  for (const args of [
    ["inspect", run_id],
    ["inspect", "timeline", run_id],
    ["dashboard", "--once", "--fleet", run_id],
    ["export", "--format", "html", run_id],
  ])
    assert.match(home.run(args).stderr, cause, args.join(" "));

  home.text(["rebuild"]);
  await waitForText(tab, "one: achieved", ".task title");
});

test("a proof that cannot be had says why, and leaves the view as it is", async (t) => {
  const home = new Home(t);
  const { message_id } = home.call("send_message", message());
  const tab = await visit(t, home, `#/fleet/f?message=${message_id}`);
  await Promise.all([tab.waitForEvent("download"), click(tab, "Proof")]);
  home.shell('for file in $(find . -name "*.key"); do echo junk > "$file"; done');
  await click(tab, "Proof");
  await waitForText(tab, /The proof was not downloaded.*damaged.*meshledger prove \w{8}/, ".sheet");

  await tab.listener.kill();
  await click(tab, "Proof");
  await waitForText(tab, /cannot be reached\. Check that meshledger serve is running/, ".sheet");
  await waitForText(tab, "hello", ".panel");
});
