// Whatever a view prints in place of an id is understood as that id.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import { goalOf, task } from "../support/goal_home.mjs";
import { message, until } from "../support/home.mjs";
import { agentOf, awaitFile, done, WorkerHome } from "../support/worker_home.mjs";

const short = (id) => id.slice(-8);

test("a worker is reached by its short id, its role or its label, in its own fleet", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn(agentOf(awaitFile("go") + done, { role: "tester" }));
  const [worker] = fleet.agent_ids;
  const fleet_id = short(fleet.fleet_id);
  const names = [short(worker), "tester", `tester[${short(worker)}]`, `${fleet_id}/tester`];
  for (const to_agent_id of names) {
    const { recipients, warning } = home.call("send_message", message({ fleet_id, to_agent_id }));
    assert.deepEqual([recipients, warning], [[worker], undefined]);
  }
  assert.deepEqual(home.sql("SELECT DISTINCT fleet_id FROM messages"), [
    { fleet_id: fleet.fleet_id },
  ]);
  home.write("go");
  assert.equal((await home.collect({ fleet_id })).delivered, 1);
  for (const name of names) {
    assert.match(home.text(["logs", name]), /answer/);
    assert.equal(home.call("get_inbox", { agent_id: name }).messages.length, names.length);
  }
});

test("in one batch, a role means each fleet's own worker", async (t) => {
  const home = new WorkerHome(t);
  const fleets = [home.spawn(done), home.spawn(done)];
  for (const fleet of fleets) await home.collect(fleet);
  const twice = [...fleets, ...fleets];
  const messages = twice.map(({ fleet_id }) => message({ fleet_id, to_agent_id: "r" }));
  assert.deepEqual(
    home.call("send_messages", { messages }).results.map((each) => each.recipients),
    twice.map((fleet) => fleet.agent_ids),
  );
});

test("a sender is told when the recipient has ended", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn(done, agentOf(awaitFile("go") + done, { role: "slow" }));
  const send = (to_agent_id) =>
    home.call("send_message", message({ fleet_id: fleet.fleet_id, to_agent_id }));
  await until(() => home.agents(fleet)[0].status === "complete");
  assert.match(send("r").warning, /has ended \(complete\), and will not read this/);
  assert.match(send("*").warning, /1 of its 2 recipients have ended/);
  assert.equal(send("slow").warning, undefined);
});

test("a role that two workers have is refused with both, and nothing is sent", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn(done, done);
  await home.collect(fleet);
  const refusal = home.refusal(
    "send_message",
    message({ fleet_id: fleet.fleet_id, to_agent_id: "r" }),
  );
  for (const words of [refusal.error, home.failure(2, ["logs", "r"])])
    for (const id of fleet.agent_ids) assert.ok(words.includes(id), words);
  assert.deepEqual(home.call("search_messages").messages, []);
});

test("messages, councils, runs and tasks go by their short ids", (t) => {
  const home = new WorkerHome(t);
  const { message_id } = home.call("send_message", message());
  assert.equal(home.call("ack_message", { agent_id: "b", message_id: short(message_id) }).ok, true);
  const begun = home.call("get_timeline", { kind: "receipt" }).rows[0].summary.slice(-8);
  assert.equal(home.call("get_receipts", { message_id: begun }).receipts[0].message_id, message_id);

  const terms = { proposer: "a", fleet_id: "f", subject: "s", quorum: 1, voters: ["b"] };
  const council = short(home.call("open_ratification", terms).message_id);
  assert.equal(
    home.call("cast_vote", { agent_id: "b", message_id: council, approve: true }).status,
    "ratified",
  );

  const run_id = short(home.call("orchestration_start").run_id);
  const add = (more) =>
    home.call("orchestration_add_task", { run_id, name: "n", auto_start: false, ...more });
  const first = add().task_id;
  const second = add({ depends_on: [short(first)] }).task_id;
  assert.equal(home.call("orchestration_skip_task", { task_id: `#${second}` }).task_id, second);
  const { tasks } = home.call("orchestration_status", { run_id, task_id: short(first) });
  assert.equal(tasks[0].task_id, first);
});

test("a task goes by its key, and a joined agent by its name beside a run", (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  const { agent_id } = home.call("join_fleet", { fleet: "team", name: "alice" });
  const tasks = [task("build", undefined, { approval: { voters: ["alice"] } })];
  const { run_id } = home.call("goal_mesh", goalOf(tasks, { background: true }));
  const [shown] = home.call("orchestration_status", { run_id, task_id: "build" }).tasks;
  assert.deepEqual(
    home.call("tally_ratification", { message_id: shown.council_id }).tally.pending,
    [agent_id],
  );
  const later = home.call("orchestration_start").run_id;
  home.call("orchestration_add_task", { run_id: later, name: "n", auto_start: false });
  assert.equal(home.call("claim_task", { run_id: later, agent_id: "alice" }).ok, true);
});

test("neither a short id nor a team's name starts a fleet that looks like another", (t) => {
  const home = new WorkerHome(t);
  const thread = randomUUID();
  for (const fleet_id of [thread, short(thread)]) home.call("send_message", message({ fleet_id }));
  home.makeRepository();
  const team = home.call("join_fleet", { fleet: "team", name: "b" }).fleet_id;
  assert.equal(home.call("join_fleet", { fleet: short(team), name: "a" }).fleet_id, team);
  home.call("send_message", message({ fleet_id: "team" }), { cwd: home.path });
  assert.deepEqual(
    home.sql("SELECT fleet_id FROM messages").map(({ fleet_id }) => fleet_id),
    [thread, thread, team],
  );
});

test("a made-up name is neither the end of a longer one nor a worker's role elsewhere", async (t) => {
  const home = new WorkerHome(t);
  home.call("send_message", message({ fleet_id: "new-frontend" }));
  const { message_id } = home.call(
    "send_message",
    message({ fleet_id: "frontend", to_agent_id: "r" }),
  );
  await home.work(done);
  assert.equal(home.call("get_inbox", { agent_id: "r" }).messages[0].fleet_id, "frontend");
  for (let times = 0; times < 2; ++times)
    assert.equal(home.call("ack_message", { agent_id: "r", message_id }).ok, true);
  assert.match(home.text(["logs", "r"]), /answer/);
});
