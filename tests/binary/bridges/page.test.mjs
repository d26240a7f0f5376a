// The web page, in Chromium: signing in, staying live, and text that stays text.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  assertNoMarkup,
  fillWithMarkup,
  hostile,
  openTab,
  visit,
  waitForText,
} from "../support/browser.mjs";
import { GoalHome } from "../support/goal_home.mjs";
import { Home, message } from "../support/home.mjs";
import { Listener, serveLocally } from "../support/http.mjs";

test("the printed link signs in, leaves no secret in sight, and loads nothing else", async (t) => {
  const tab = await visit(t, new Home(t));
  const { base, link, token } = tab.listener;
  await waitForText(tab, /Nobody.*Nothing.*Nothing caught.*No fleets yet.*meshledger demo --keep/);
  assert.equal(tab.url(), `${base}/`);
  assert.ok(!link.includes(token));
  assert.deepEqual(
    tab.requested.filter((url) => !url.startsWith(`${base}/`)),
    [],
  );

  for (const url of [base, `${link}0`])
    await waitForText(
      await openTab(t, url),
      /Sign in.*Open the link that meshledger serve printed/,
    );
  const withToken = await openTab(t, `${base}/?token=${token}`);
  await waitForText(withToken, "No fleets yet");
  assert.ok(link.endsWith(await withToken.evaluate("Object.values(sessionStorage).join()")));
});

test("the ticket serves a reload and a new tab, and reaches no other port", async (t) => {
  const tab = await visit(t, new Home(t));
  await waitForText(tab, "No fleets yet");
  await tab.reload();
  await waitForText(tab, "No fleets yet");
  const second = await tab.context().newPage();
  await second.goto(tab.listener.base);
  await waitForText(second, "No fleets yet");

  const heard = [];
  const neighbour = await serveLocally(t, (request, response) => {
    heard.push(request.url, ...request.rawHeaders);
    response.setHeader("content-type", "text/html").end("<main>next door</main>");
  });
  await tab.goto(neighbour);
  await waitForText(tab, "next door");
  heard.push(await tab.evaluate("JSON.stringify([document.cookie, sessionStorage, localStorage])"));
  assert.doesNotMatch(heard.join(), /mls_/);
});

test("a message from another process appears without a reload, also across a restart", async (t) => {
  const home = new Home(t);
  home.call("send_message", message({ payload: "the first" }));
  const tab = await visit(t, home, "#/fleet/f");
  await waitForText(tab, "the first");
  await tab.evaluate("window.isSame = true");
  await tab.getByRole("link", { name: "Zoom out" }).focus();

  home.call("send_message", message({ payload: "the second" }));
  await waitForText(tab, /the second.*the first/);
  assert.equal(await tab.locator(".arrow").count(), 2);
  assert.equal(await tab.evaluate("document.activeElement.textContent"), "Zoom out");

  await tab.listener.kill();
  await waitForText(tab, "reconnecting", "[role=status]");
  await waitForText(tab, "the second");
  home.call("send_message", message({ payload: "the third" }));
  const second = await Listener.start(home, ["--port", tab.listener.port]);
  await waitForText(tab, "the third");
  await waitForText(tab, "live", "[role=status]");
  assert.equal(await tab.evaluate("window.isSame"), true);

  await second.kill();
  rmSync(join(home.ledger, "http-token"));
  await Listener.start(home, ["--port", tab.listener.port]);
  assert.doesNotMatch(await waitForText(tab, "Sign in"), /the third/);
});

test("focus and scrolling outlast an update, a panel and the way back", async (t) => {
  const home = new Home(t);
  const messages = Array.from({ length: 80 }, (_, n) => message({ payload: `number ${n}.` }));
  home.call("send_messages", { messages });
  const tab = await visit(t, home, "#/fleet/f");
  const place = () => tab.evaluate("[document.activeElement.textContent, scrollY].join()");
  await tab.getByRole("link", { name: "number 9.", exact: true }).focus();
  home.call("send_message", message({ payload: "newer" }));
  await waitForText(tab, "newer");
  const before = await place();
  assert.match(before, /^number 9\.,\d{3}/);

  await tab.keyboard.press("Enter");
  await waitForText(tab, "number 9.", ".panel");
  await tab.keyboard.press("Escape");
  await tab.locator(".panel").waitFor({ state: "detached" });
  assert.equal(await place(), before);

  await tab.evaluate("location.hash = '#/audit'");
  await waitForText(tab, "Undetectable");
  await tab.goBack();
  await waitForText(tab, "newer");
  assert.equal(await place(), before);
});

test("markup stays text in every view, and looking writes nothing", async (t) => {
  const home = new GoalHome(t);
  const { fleet_id, message_id, council, run_id, task_id, agent_id } = fillWithMarkup(home);
  const { events } = home.call("get_health");
  const tab = await visit(t, home);
  const views = {
    "#/overview": ["goal", "subject", "voter"],
    [`#/fleet/${fleet_id}?message=${message_id}`]: ["role", "sender", "payload", "action", "note"],
    [`#/council/${council}`]: ["subject", "voter", "reason"],
    [`#/run/${run_id}?task=${task_id}`]: ["goal", "criterion", "summary"],
    [`#/agent/${agent_id}`]: ["log"],
    [`#/search?q=${encodeURIComponent("<img onerror")}`]: ["payload", "sender"],
    [`#/fleet/${encodeURIComponent(hostile("id"))}`]: ["id"],
  };
  for (const [hash, names] of Object.entries(views)) {
    await tab.goto(`${tab.listener.base}/${hash}`);
    for (const name of names) await waitForText(tab, hostile(name));
    if (hash.startsWith("#/run")) await waitForText(tab, "<b>x</b><script>", ".task .name");
    await assertNoMarkup(tab);
  }
  assert.equal(home.call("get_health").events, events);
});

test("the policy would stop markup, a script and a request that got in anyway", async (t) => {
  const tab = await visit(t, new Home(t));
  await waitForText(tab, "Overview");
  const policy = (await tab.listener.fetch("/")).headers["content-security-policy"];
  assert.match(policy, /^default-src 'none'; script-src 'sha256-[^ ]+';.*frame-ancestors 'none'$/);
  assert.doesNotMatch(policy, /unsafe|\*/);

  const elsewhere = `http://localhost:${tab.listener.port}/healthz`;
  for (const attempt of [
    "document.body.innerHTML = '<b></b>'",
    "document.createElement('script').textContent = 'alert(1)'",
    `fetch("${elsewhere}", { mode: "no-cors" })`,
  ])
    await assert.rejects(tab.evaluate(attempt), /Trusted|Failed to fetch/);
  tab.faults.length = 0;
  tab.removeAllListeners("console");
});

test("what is not there, or is asked wrongly, says so and leads back", async (t) => {
  const home = new Home(t);
  const tab = await visit(t, home);
  for (const [hash, words] of Object.entries({
    "fleet/f": "There is no fleet f",
    "run/%": "There is no run %",
    "council/c": "There is no council c",
    "agent/a": "There is no agent a",
    constructor: "There is no such view",
    "fleet/f?from=noon": "'from' must be a whole number",
    [`search?q=${"x".repeat(2000)}`]: "A search may have",
  })) {
    await tab.goto(`${tab.listener.base}/#/${hash}`);
    assert.match(await waitForText(tab, words), /Go to the overview/);
  }
  await tab.goto(`${tab.listener.base}/#/fleet/f`);
  await waitForText(tab, "There is no fleet f");
  home.call("send_message", message());
  await waitForText(tab, "hello");
});

test("it follows the system's light or dark", async (t) => {
  const tab = await visit(t, new Home(t));
  const lightness = async (colorScheme) => {
    await tab.emulateMedia({ colorScheme });
    const colour = await tab.evaluate("getComputedStyle(document.body).backgroundColor");
    return Number(colour.match(/\d+/)[0]);
  };
  assert.ok((await lightness("light")) > 200);
  assert.ok((await lightness("dark")) < 50);
});
