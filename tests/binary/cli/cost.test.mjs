// `meshledger cost`, and the same on the page.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";

import { AcpHome, play, player } from "../support/acp_home.mjs";
import { click, go, visit, waitForText } from "../support/browser.mjs";
import { PlayedSession } from "../support/played_session.mjs";
import { done } from "../support/worker_home.mjs";

const costs = (home, ...args) => home.json(["cost", "--format", "json", ...args]);
const byTitle = ({ rows }) =>
  Object.fromEntries(
    rows.map(({ key, title, cost_usd }) => [/^[0-9a-f]{40}$/.test(key) ? title : key, cost_usd]),
  );

/** Ends a turn of a million tokens in, half of them cached. Claude Code writes each message twice. */
function endTurn(session, id) {
  const usage = { input_tokens: 500_000, cache_read_input_tokens: 500_000, output_tokens: 0 };
  const line = JSON.stringify({
    type: "assistant",
    message: { id, model: "claude-x-20270101", usage },
  });
  appendFileSync(session.transcript, `${line}\n${line}\n`);
  session.tell("Stop");
}

async function homeWithWork(t) {
  const home = new AcpHome(t);
  home.write(
    "play.js",
    `await spend(0.5);
    await tool("cast_vote", { ...JSON.parse(prompt.match(/^{"message_id.*/m)[0]), approve: true });`,
  );
  const write = (name, usd) =>
    `await spend(${usd}); fs.writeFileSync("${name}", "the text of ${name}\\n"); await done();`;
  const inWorktree = { isolation: "worktree", access: "write" };
  assert.equal(
    (await home.runAsync(["do", play(write("a.txt", 2)), "--reviewers", "1", "--land"])).status,
    0,
  );
  const merged = await home.played(write("b.txt", 4), inWorktree);
  home.git("merge", "--squash", merged.worktree.branch);
  home.git("commit", "--message=Merged by hand");
  home.text([
    "discard",
    (await home.played(write("c.txt", 8), { ...inWorktree, role: "=1+1" })).id,
  ]);
  await home.played(write("d.txt", 16), inWorktree);
  await home.played("await spend(32); await done();");

  const session = new PlayedSession(home).prompt("Add e");
  session.write("e.txt", "a line that a session wrote\n");
  session.shell("git add e.txt && git commit -m 'From a session'");
  endTurn(session, "m1");
  endTurn(session.prompt("What else?"), "m2");
  return home;
}

test("cost says what each landed change cost, and what went on work that did not land", async (t) => {
  const home = await homeWithWork(t);
  const workers = {
    "Merged by hand": 4,
    "Did it.": 2.5,
    no_change: 32,
    not_landed_yet: 16,
    never_landed: 8,
  };
  assert.deepEqual(byTitle(costs(home, "--by", "commit")), {
    ...workers,
    "From a session": null,
    session_not_landed: null,
  });
  const text = home.text(["cost", "--by", "model"]);
  assert.match(
    text,
    /^small +\$62\.50 .*\nclaude-x-20270101 +unknown +2,000,000 .*\ntotal +at least \$62\.50/m,
  );
  assert.match(text, /No price is known for claude-x-20270101/);

  home.write(
    ".config/meshledger/prices.yaml",
    "\ufeffclaude-x-*:\r\n  input: $2\r\n  cache_read: 0.5\r\n  output: 9\r\n",
  );
  const report = costs(home, "--by", "commit");
  assert.deepEqual(byTitle(report), {
    ...workers,
    "From a session": 1.25,
    session_not_landed: 1.25,
  });
  assert.deepEqual([report.landed.cost_usd, report.not_landed.cost_usd], [7.75, 57.25]);
  for (const by of ["day", "repo", "fleet", "agent", "model"]) {
    const { rows, total } = costs(home, "--by", by);
    assert.deepEqual([rows.reduce((sum, row) => sum + row.cost_usd, 0), total.cost_usd], [65, 65]);
  }
  assert.match(
    home.text(["cost", "--by", "agent", "--format", "csv"]),
    /^\ufeffagent,title,cost_usd,[^]*'=1\+1"?,8\.000000,/,
  );
  assert.deepEqual(costs(home, "--from", "2999-01-01").rows, []);
  assert.match(home.failure(2, ["cost", "--by", "week"]), /one of day, repo, fleet/);

  const elsewhere = home.json(["cost", "--json", "--by", "commit"], { cwd: home.path });
  assert.deepEqual(elsewhere, report);

  await home.work(done, { runtime: "command" });
  assert.match(home.text(["cost"]), /at least \$65\.00[^]*1 attempt reported no usage/);

  const tab = await visit(t, home);
  await click(tab, "Cost");
  await waitForText(tab, "at least $65.00");
  assert.ok((await tab.locator(".cost-chart rect").count()) > 0);
  await click(tab, "By commit");
  await waitForText(tab, /Merged by hand.*From a session.*never landed.*\$8\.00/s);
});

test("cost keeps to its repository, and an agent cannot widen that", async (t) => {
  const home = new AcpHome(t);
  await home.played("await spend(1); await done();");
  home.cwd = home.path;
  home.git("init", "other");
  home.cwd = `${home.path}/other`;
  await home.played("await spend(2); await done();");
  assert.deepEqual(
    [[], ["--all"], ["--by", "repo"]].map((args) => costs(home, ...args).total.cost_usd),
    [2, 3, 3],
  );
  assert.equal(home.json(["cost", "--json", "--all"], home.as("alice")).total.cost_usd, 2);
});

test("an attempt that reported no usage leaves every sum incomplete, and never counts as zero", async (t) => {
  const home = new AcpHome(t);
  const script = `if (session.prompts === 1) await spend(2);
    fs.appendFileSync("a.txt", "more"); await done();`;
  const fleet = home.spawn(player(script, { isolation: "worktree", access: "write" }));
  const [{ id, usage }] = await home.ended(fleet);
  const views = () => [
    home.text(["show", id]).match(/^ *Cost:? +(.*)/m)[1],
    home.text(["show", fleet.fleet_id]).match(/^ *Cost:? +(.*)/m)[1],
    home.text(["status"]).match(/Today: (.*)\./)[1],
    home.text(["cost"]).match(/^total +(.*?)  /m)[1],
    home.text(["inspect", fleet.fleet_id]).match(/(at least )?\$[\d.]+/)[0],
    home.text(["dashboard", "--once", "--fleet", fleet.fleet_id]).match(/(at least )?\$[\d.]+/)[0],
  ];
  assert.equal(usage.cost_usd, 2);
  assert.deepEqual(views(), Array(6).fill("$2.00"));

  await home.runAsync(["revise", id, "Add more"]);
  const [revised] = await home.ended(fleet);
  assert.deepEqual(revised.usage, { input_tokens: 0, output_tokens: 0 });
  assert.deepEqual(views(), Array(6).fill("at least $2.00"));
  assert.match((await home.runAsync(["land", id])).stdout, /Cost: at least \$2\.00\./);

  const tab = await visit(t, home);
  for (const hash of [`#/fleet/${fleet.fleet_id}`, "#/overview", `#/agent/${id}`]) {
    await go(tab, "#/search");
    await waitForText(tab, "Type something");
    await go(tab, hash);
    await waitForText(tab, "at least $2.00");
  }
});
