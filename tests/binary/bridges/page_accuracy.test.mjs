// Where the web page could mislead: work that fell short, votes won by silence, text cut short.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { click, visit, waitForText } from "../support/browser.mjs";
import { achieved, GoalHome, goalOf, report, task } from "../support/goal_home.mjs";
import { Home, message } from "../support/home.mjs";
import { agentOf, awaitFile, WorkerHome } from "../support/worker_home.mjs";

// The first test waits for the page's periodic refresh, and the others run meanwhile.
describe("the web page", { concurrency: 2 }, () => {
  test("a council that silence ratified says so, and a long subject is whole below", async (t) => {
    const home = new Home(t);
    const subject = `${"Ship it. ".repeat(40)}Really.`;
    const { message_id } = home.call("open_ratification", {
      proposer: "a",
      fleet_id: "f",
      subject,
      voters: ["b", "c"],
      quorum: 2,
      deadline: Date.now() + 3000,
      silence_policy: "approve",
    });
    const tab = await visit(t, home, `#/council/${message_id}`);
    await waitForText(tab, "0 of the 2 needed, and the rest by silence");
    await waitForText(tab, /^Ship it\..{91}…$/, "h1");
    await waitForText(tab, subject, "pre");
    await tab.goto(`${tab.listener.base}/#/fleet/f`);
    await waitForText(tab, /ratified Ship it\..*… 0 of the 2 needed, and the rest by silence/);
  });

  test("a task that fell short is not done, and one that was retried has not failed", async (t) => {
    const home = new GoalHome(t);
    const flaky = `[ -e "$HOME/tried" ] || { touch "$HOME/tried"; echo first try; exit 1; }; ${achieved}`;
    const tasks = [
      task("stuck", report({ reported_status: "blocked", summary: "no password" })),
      task("short", report({ reported_status: "not_achieved" })),
      task("flaky", flaky, { max_attempts: 2 }),
    ];
    home.status(home.call("goal_mesh", goalOf(tasks, { background: true })).run_id);

    const tab = await visit(t, home);
    await waitForText(tab, "2 need a look 1 blocked, 1 not achieved", ".tile");
    const text = await waitForText(tab, /blocked stuck no password.*1 of 3 tasks done/);
    assert.doesNotMatch(text, /failed/);
    assert.match(home.text(["dashboard", "--once"]), /blocked +stuck.*no password/);

    await click(tab, "stuck");
    await waitForText(tab, "Report no password", ".panel");
    await click(tab, "flaky");
    await waitForText(tab, "Earlier workers", ".panel");
    await tab.locator(".panel dd a").click();
    await waitForText(tab, "first try", ".log");
  });

  test("a cancelled worker has not failed", async (t) => {
    const home = new WorkerHome(t);
    const fleet = home.spawn(agentOf(awaitFile("never")));
    home.call("cancel_fleet", { fleet_id: fleet.fleet_id });
    await home.collect(fleet);
    assert.doesNotMatch(await waitForText(await visit(t, home), /Nobody.*1 agent/), /1 failed/);
  });

  test("a long goal is marked where it is cut, and a long name has room", async (t) => {
    const home = new GoalHome(t);
    const statement = `${"Win. ".repeat(60)}At last.`;
    const name = "migrate-the-billing-service-b";
    home.mesh([task(name)], { goal: { statement, success_criteria: ["It is won."] } });
    const tab = await visit(t, home);
    await waitForText(tab, /Win\.… goal/);
    await click(tab, "Win.");
    await waitForText(tab, `Goal ${statement}`);
    await waitForText(tab, name, ".task .name");
  });

  test("a thread stays in the overview and the report when others have said more", async (t) => {
    const home = new Home(t);
    home.call("send_message", message({ fleet_id: "quiet", payload: "long ago" }));
    await home.serve().fill(3);
    await waitForText(await visit(t, home), "quiet messages only");
    home.text(["export", "--format", "html", "-o", "report.html"]);
    assert.match(home.read("report.html"), /"has_older_fleets":false.*long ago/);

    const messages = Array.from({ length: 200 }, (_, n) => message({ fleet_id: `thread-${n}` }));
    home.call("send_messages", { messages });
    assert.match(home.text(["export", "--format", "html"]), /"has_older_fleets":true/);
  });
});
