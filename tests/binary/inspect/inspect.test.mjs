import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home, message, program, until } from "../support/home.mjs";

const data = (home, ...args) => home.json(["inspect", ...args, "--json"]).data;

test("inspect lists fleets, and shows one by its id or the end of it", async (t) => {
  const home = new Home(t);
  const { fleet_id } = await home.fleet(["lead", "peer"]);
  const short = fleet_id.slice(-8);
  assert.match(
    home.run(["inspect"]).stdout,
    new RegExp(`^1 fleet:\n +${short} +complete +2 agents, 2 done +\\(.+s\\)\n$`),
  );
  assert.match(
    home.run(["inspect", short]).stdout,
    /Status: +complete.*lead +complete.*peer +complete/s,
  );
  assert.deepEqual(home.json(["inspect", "--json"]), {
    schema: "meshfleet.inspect/v1",
    kind: "fleets",
    data: home.call("list_fleets").fleets,
  });
  assert.deepEqual(data(home, fleet_id), home.call("fleet_status", { fleet_id }));

  const unknown = home.run(["inspect", "nothing", "--json"]);
  assert.deepEqual([unknown.status, JSON.parse(unknown.stdout).kind], [1, "error"]);
});

test("the timeline has MeshFleet's summaries and order, and a half-open window", (t) => {
  const home = new Home(t);
  const { message_id } = home.call("open_ratification", {
    proposer: "p",
    fleet_id: "f",
    subject: "ship",
    quorum: 1,
    voters: ["a", "b"],
  });
  for (const approve of [false, true])
    home.call("cast_vote", { agent_id: "a", message_id, approve });
  home.call("send_message", message({ fleet_id: "other" }));

  const rows = data(home, "timeline", "f");
  const on = `by a on ${message_id.slice(0, 8)}`;
  assert.deepEqual(
    rows.map(({ kind, summary }) => [kind, summary]),
    [
      ["council_open", "council opened: ship quorum 1"],
      ["message", "question p→* (2 recipients)"],
      ["receipt", `vote decline ${on}`],
      ["council_resolve", "council ratified: ship"],
      ["receipt", `vote approve (re-cast #1) ${on}`],
    ],
  );
  assert.deepEqual(rows[4].refs, { message_id, agent_id: "a", action: "r-ack:1" });
  assert.equal(data(home, "timeline").length, 6);

  const [from, to] = [rows[2].ts, rows[3].ts];
  const bounds = ["timeline", "--from", new Date(from).toISOString(), "--to", String(to)];
  const window = data(home, ...bounds);
  assert.deepEqual(
    [window.window, window.fleet_id, window.rows],
    [{ from_ms: from, to_ms: to, interval: "half_open" }, null, [rows[2]]],
  );
  assert.equal(data(home, "timeline", "--to", "2000-01-01").window.from_ms, null);
  const text = home.run(["inspect", ...bounds]).stdout;
  assert.ok(
    text.includes(`[${from},${to})`) && text.includes(`by a on ${message_id.slice(-8)} `),
    text,
  );
});

test("the timeline is kept to an agent, a kind, or the last while", (t) => {
  const home = new Home(t);
  const sent = home.call("send_message", message());
  home.call("ack_message", { ...sent, agent_id: "b" });
  home.call("send_message", message({ to_agent_id: "c" }));
  const kinds = (...args) => data(home, "timeline", ...args).rows.map((row) => row.kind);
  assert.deepEqual(kinds("--from", "2h", "--agent", "b"), ["message", "receipt"]);
  assert.deepEqual(kinds("--from", "2h", "--kind", "message"), ["message", "message"]);
  assert.deepEqual(kinds("--to", "2h"), []);
});

test("metrics and events tell of the fleets, by MeshFleet's names", async (t) => {
  const home = new Home(t);
  const { fleet_id } = await home.fleet(["lead", "peer"]);
  home.call("send_message", message({ fleet_id }));
  const [{ duration }] = home.sql("SELECT completed_at - created_at AS duration FROM fleets");
  assert.deepEqual(data(home, "--metrics"), {
    total_fleets: 1,
    total_agents: 2,
    total_messages: 1,
    completed_fleets: 1,
    failed_fleets: 0,
    running_fleets: 0,
    abandoned_fleets: 0,
    avg_fleet_duration_ms: duration,
    success_rate: 1,
    total_capabilities: 0,
  });
  assert.match(home.text(["inspect", "--metrics"]), /Total fleets: +1\n.*Success rate: +100/s);

  const events = data(home, "--events", "100");
  assert.deepEqual(
    events.slice(1, 3).map((line) => [line.event, line.fleet_id, line.role]),
    [
      ["fleet_created", fleet_id, undefined],
      ["agent_spawned", fleet_id, "lead"],
    ],
  );
  assert.deepEqual(data(home, "--events", "2"), events.slice(-2));
});

test("receipts and councils show who is silent, and count the last vote by its weight", (t) => {
  const home = new Home(t);
  const council = home.call("open_ratification", {
    proposer: "p",
    fleet_id: "f",
    subject: "ship",
    quorum: 4,
    voters: ["a", "b", "c", "d"],
    weights: { a: 2, d: 2 },
  });
  for (const [agent_id, approve] of [
    ["a", false],
    ["a", true],
    ["b", false],
  ])
    home.call("cast_vote", { ...council, agent_id, approve });
  home.call("send_message", message({ fleet_id: "other" }));

  const [{ ratification, approvals, declines, pending }] = data(home, "--councils", "f");
  assert.deepEqual(
    [ratification.status, approvals, declines, pending],
    ["open", ["a"], ["b"], ["c", "d"]],
  );
  assert.deepEqual(data(home, "--councils", "other"), []);
  assert.match(home.text(["inspect", "--councils"]), /^ +d .*SILENT/m);

  const { schema, items } = home.json(["inspect", "--receipts", "f", "--json"]);
  assert.equal(schema, "meshfleet.receipts/v1");
  assert.deepEqual(
    items.map(({ receipts }) => receipts.map((each) => each.action)),
    [["r-decline", "r-ack:1", "r-decline"]],
  );
  assert.deepEqual(home.text(["inspect", "--receipts", "f"]).match(/\w(?= +NO RECEIPT)/g), [
    "c",
    "d",
  ]);
});

test("--follow shows one fleet's new messages as text, until it is interrupted", async (t) => {
  const home = new Home(t);
  home.call("send_message", message({ payload: "old" }));
  const follower = spawn(program, ["inspect", "-f", "--fleet", "f"], { env: home.env });
  t.after(() => follower.kill("SIGKILL"));
  let shown = "";
  follower.stdout.on("data", (text) => (shown += text));
  await until(() => shown.includes("Ctrl-C"));
  home.call("send_message", message({ fleet_id: "other" }));
  home.call("send_message", message({ payload: "new\x1b[2J" }));
  await until(() => shown.endsWith("[2J\n"));
  follower.kill("SIGINT");
  assert.deepEqual(await once(follower, "close"), [0, null]);
  assert.match(shown, /^(.*\n){2}.*handoff +a → b +msg=\w{8} +asserted +new\\u001b\[2J\n$/);
});

test("wrong usage exits 2", (t) => {
  const home = new Home(t);
  for (const args of [
    "timeline --from",
    "timeline --from 5 --to 5",
    "timeline --from 1 --from 2",
    "timeline --to 2025-02-30",
    "timeline --from 2025-01-01T00:00:00",
    "timeline a b",
    "a b",
    "--from 5",
    "--unknown",
    "--json --json",
    "--repo .",
    "--repo nowhere",
    "--verify --verify-v2",
    "--events many",
    "--metrics fleet",
    "--agent a",
    "timeline --kind gossip",
  ]) {
    const { status, stdout, stderr } = home.run(["inspect", ...args.split(" ")]);
    assert.deepEqual([status, stdout, stderr.startsWith("meshledger: ")], [2, "", true], args);
  }
});

test("--repo keeps to one repository, from any of its worktrees", async (t) => {
  const home = new Home(t);
  const at = (folder) => ({ cwd: join(home.path, folder) });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: home.path,
      env: { ...home.env, PATH: process.env.PATH },
      stdio: "pipe",
    });
  for (const name of ["one", "two"]) git("init", name);
  git("-C", "one", "commit", "--allow-empty", "-m", "start");
  git("-C", "one", "worktree", "add", "--detach", "../one tree");
  mkdirSync(join(home.path, "one/deep"));

  const ours = await home.fleet(["a"], at("one tree"));
  const theirs = await home.fleet(["a"], at("two"));
  for (const { fleet_id } of [ours, theirs]) home.call("send_message", message({ fleet_id }));
  home.call(
    "open_ratification",
    { proposer: "p", fleet_id: "f", subject: "s", quorum: 1, voters: ["a"] },
    at("one"),
  );
  home.call("send_message", message({ fleet_id: "f" }));

  assert.deepEqual(
    data(home, "--repo", "one/deep").map(({ id, repository }) => [id, repository]),
    [[ours.fleet_id, join(home.path, "one")]],
  );
  assert.deepEqual(
    data(home, "timeline", "--repo", "one tree").map((row) => row.fleet_id),
    [ours.fleet_id, "f", "f"],
  );
  assert.equal(home.run(["inspect", theirs.fleet_id, "--repo", "one"]).status, 1);
});

test("agents' text cannot steer the terminal", (t) => {
  const home = new Home(t);
  const hostile = "\x1b[2J\r\n\x9b\u202e";
  // No tool takes such a role, but a ledger of MeshFleet's can hold one.
  const fleet_id = "f";
  const agent = { id: "a", fleet_id, role: hostile, prompt: "p", status: "complete" };
  const fleets = { f: { id: fleet_id, status: "complete", created_at: Date.now() } };
  const records = { fleets, agents: { a: agent }, messages: {}, inboxes: {}, capabilities: {} };
  home.text(["import", home.write("mesh.json", JSON.stringify(records))]);
  home.call("open_ratification", {
    proposer: `${hostile}!`,
    fleet_id,
    subject: hostile,
    quorum: 1,
    voters: [`${hostile}!`],
  });
  for (const args of [
    ["inspect", fleet_id],
    ["inspect", "timeline"],
    ["inspect", "timeline", "--json"],
    ["inspect", hostile],
    ...["--events", "--receipts", "--councils", "--export"].map((mode) => ["inspect", mode]),
    ["export"],
    ["verify"],
    ["call", "get_inbox", JSON.stringify({ agent_id: `${hostile}!` })],
  ]) {
    const { stdout, stderr } = home.run(args);
    assert.match(stdout + stderr, /\\u001b\[2J/);
    assert.doesNotMatch(stdout + stderr, /[\x1b\r\x9b\u202e]/);
  }
  assert.equal(data(home, fleet_id).agents[0].role, hostile);
});

test("a view of a fleet or an agent that nobody has heard of says so, and is not empty", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  for (const view of ["timeline", "--receipts", "--councils"]) {
    home.text(["inspect", view, "f"]);
    assert.equal(home.failure(1, ["inspect", view, "g"]), "meshledger: there is no fleet g\n");
  }
  const { kind, error } = JSON.parse(home.failure(1, ["inspect", "timeline", "g", "--json"]));
  assert.deepEqual([kind, error], ["error", "there is no fleet g"]);
  assert.match(home.text(["inspect", "timeline", "--agent", "b"]), /handoff/);
  assert.match(home.failure(1, ["inspect", "timeline", "--agent", "c"]), /there is no agent c/);
});
