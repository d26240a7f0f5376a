// What the page, the report and the text views show of a change's way to its target.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  assertNoMarkup,
  click,
  hostile,
  openTab,
  visit,
  waitForText,
} from "../support/browser.mjs";
import { badThenGood, LandingHome } from "../support/landing_home.mjs";

test("a change is shown from its failed tests to its landing, and its text can be removed", async (t) => {
  const home = new LandingHome(t);
  home.setProject("", "unit: cat test/noise; sh test/check.sh");
  home.commit({ "test/noise": hostile("output") });
  home.setPolicy(["ada"]);
  home.review("vote true 'No fault <b>found</b>'");
  const request = `Add a file\nRUN ${badThenGood} # private words`;
  const { ended } = home.start(["do", request, "--reviewers", "1", "--land"]);
  const council = await home.councilFor("ada");
  const [{ agent, fleet }] = home.events("AgentSpawned");

  const dashboard = home.text(["dashboard", "--once"]);
  assert.match(dashboard, /Needs attention \(1\)\n.*\n +awaiting_approval .* meshledger approve/);
  const tab = await visit(t, home);
  await waitForText(tab, /1 needs a look 1 awaiting approval/, ".tile");
  await click(tab, "onto main");
  await waitForText(tab, /Landings agent \w+ onto main \? awaiting approval.*✓ passed unit/);
  home.vote("approve", council, "ada");
  assert.match(await ended, /^0 /);
  await waitForText(tab, /onto main ✓ landed/);

  await click(tab, agent.slice(-8));
  await waitForText(
    tab,
    /Attempt 2.*Sent back: tests failed.*✓ passed unit.*✓ approved \w+ command No fault <b>found<\/b>.*Attempt 1.*✕ failed unit 1/,
  );
  await waitForText(tab, hostile("output"));
  await assertNoMarkup(tab);

  assert.match(
    home.text(["inspect", fleet]),
    /landed on main as \w+\n[^]*sent back: tests_failed\n.*unit passed.*\n.*approved: No fault.*\n.*onto main: landed/,
  );
  const { data } = home.json(["inspect", "timeline", fleet, "--kind", "test_run", "--json"]);
  assert.equal(data[0].refs.action, "failed");
  home.assertClean();

  home.text(["export", "--format", "html", "-o", `${home.path}/report.html`, fleet]);
  assert.doesNotMatch(home.read("report.html"), /private words/);
  const report = await openTab(t, `file://${home.path}/report.html`);
  await waitForText(report, /onto main ✓ landed.*test run ✕ failed.*the request is left out/);

  const removed = home.text(["redact", data[0].refs.test_run_id.slice(-8), "--reason", "a leak"]);
  assert.match(removed, /\(TestsRan\)\.\n.*\(RevisionRequested\)/);
  home.text(["redact", agent, "--reason", "a leak"]);
  home.text(["export", "-o", `${home.path}/events.jsonl`]);
  assert.doesNotMatch(home.read("events.jsonl"), /private words|onerror|No fault/);
  home.text(["verify", `${home.path}/events.jsonl`]);
});

test("a refused branch has a page of its own, which the overview leads to", async (t) => {
  const home = new LandingHome(t);
  home.land(1, home.branch("fix", { "src/new.txt": "bad" }));

  const tab = await visit(t, home);
  await waitForText(tab, /Needs a look.*✕ refused fix onto main .*does not pass the tests/);
  await click(tab, "fix onto main");
  await waitForText(tab, /landing \w+ fix onto main ✕ refused.*Landings.*✕ failed unit/i);
  home.assertClean();
});
