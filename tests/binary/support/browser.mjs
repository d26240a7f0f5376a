// Real Chromium, and a ledger in which every text that an agent can choose is an attack on it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { goalOf, report, task } from "./goal_home.mjs";
import { message, until } from "./home.mjs";
import { Listener } from "./http.mjs";

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
});
after(() => browser.close());

/** A tab of its own. An error of its script, or a breach of its policy, fails the test. */
export async function openTab(t, url, options) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...options });
  const tab = await context.newPage();
  tab.setDefaultTimeout(60_000);
  tab.faults = [];
  tab.requested = [];
  tab.on("pageerror", (error) => tab.faults.push(error.message));
  tab.on("dialog", (dialog) => tab.faults.push(dialog.message()));
  tab.on(
    "console",
    (line) => /Content Security|Trusted/.test(line.text()) && tab.faults.push(line.text()),
  );
  tab.on("request", (request) => tab.requested.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(tab.faults, []);
  });
  await tab.goto(url);
  return tab;
}

/** Serves the home, and follows the link that is printed to the view at `hash`. */
export async function visit(t, home, hash = "", options) {
  const listener = await Listener.start(home);
  return Object.assign(await openTab(t, listener.link + hash, options), { listener });
}

/** Exports the report on the whole ledger as it is now, and opens the file. */
export function openReport(t, home, options) {
  home.text(["export", "--format", "html", "-o", `${home.path}/report.html`]);
  return openTab(t, `file://${home.path}/report.html`, options);
}

/** The same by the link that can act. */
export async function visitToAct(t, home, hash = "", options) {
  const listener = await Listener.start(home, ["--act"]);
  return Object.assign(await openTab(t, listener.actingLink + hash, options), { listener });
}

export const phone = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

/** Goes to another view without loading the page again. */
export const go = (tab, hash) => tab.evaluate(`location.hash = ${JSON.stringify(hash)}`);

export const press = (tab, name) => tab.getByRole("button", { name, exact: true }).click();

/** All the text within `selector`, on one line, once that matches. */
export async function waitForText(tab, pattern, selector = "main") {
  let text;
  const matches = async () => {
    text = await tab.locator(selector).evaluateAll((all) =>
      all
        .map((each) => each.innerText ?? each.textContent)
        .join(" ")
        .replace(/\s+/g, " "),
    );
    return typeof pattern === "string" ? text.includes(pattern) : pattern.test(text);
  };
  await until(matches).catch(async () => {
    const page = await tab.locator("body").innerText();
    assert.fail(`${pattern} is not in ${selector}: ${text}\n\nThe whole page:\n${page}`);
  });
  return text;
}

export const click = (tab, name) => tab.getByRole("link", { name }).first().click();

export const hostile = (name) => `${name}</script><!--<img src=x onerror=alert(1)>"&amp;{}`;

/** Returns the ids of what it has put into the home, which is a GoalHome. */
export function fillWithMarkup(home) {
  const joined = home.call("join_fleet", {
    fleet: "team",
    name: "__proto__",
    role: hostile("role"),
  });
  const fleet_id = joined.fleet_id;
  const { message_id } = home.call(
    "send_message",
    message({
      fleet_id,
      from_agent_id: hostile("sender"),
      to_agent_id: joined.agent_id,
      payload: hostile("payload"),
    }),
  );
  home.call("receipt", {
    token: joined.token,
    message_id,
    action: hostile("action"),
    note: hostile("note"),
  });
  const council = home.call("open_ratification", {
    proposer: "constructor",
    fleet_id,
    subject: hostile("subject"),
    voters: [joined.agent_id, hostile("voter")],
    quorum: 2,
  }).message_id;
  home.call("cast_vote", {
    token: joined.token,
    message_id: council,
    approve: true,
    note: hostile("reason"),
  });
  const script = `echo '${hostile("log")}'; ${report({ summary: hostile("summary") })}`;
  const goal = { statement: hostile("goal"), success_criteria: [hostile("criterion")] };
  const tasks = [task("<b>x</b><script>", script)];
  const { run_id } = home.call("goal_mesh", goalOf(tasks, { goal, background: true }));
  const [{ task_id, agent_id }] = home.status(run_id).tasks;
  return { fleet_id, message_id, council, run_id, task_id, agent_id };
}

export async function assertNoMarkup(tab) {
  assert.equal(await tab.locator("img, b, main script").count(), 0);
}
