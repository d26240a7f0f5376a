// The keys of every tool's result, and their types, as tests/frozen/results.json records them.
// Each call is made when no worker can change its answer, so that every run sees the same keys.

import assert from "node:assert/strict";
import test from "node:test";

import { candidate, route, sha256 } from "../support/advisers.mjs";
import { Samples } from "../support/frozen.mjs";
import { GoalHome, goalOf, report, task } from "../support/goal_home.mjs";
import { message, until } from "../support/home.mjs";
import { badThenGood, LandingHome } from "../support/landing_home.mjs";
import { agentOf, awaitFile, done, WorkerHome, writeResult } from "../support/worker_home.mjs";

const env = { MESHLEDGER_TOOLSETS: "all", MESHFLEET_SSE_PORT: "0" };
const wait_ms = 50000;

/** Starts a server, and returns a function that calls a tool there and samples the result. */
function session(home, samples) {
  const server = home.serve();
  return async (name, args) => {
    const { result } = await server.request("tools/call", { name, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
    const value = samples.addJson(name, result.content[0].text);
    assert.deepEqual(result.structuredContent, value);
    return value;
  };
}

async function sampleFleets(t, samples) {
  const home = new WorkerHome(t, env);
  home.makeRepository();
  const call = session(home, samples);
  const agents = [
    agentOf(`${awaitFile("go")}echo new > new.txt; ${done}`, { isolation: "worktree" }),
    agentOf(writeResult({ outcome: "blocked", reason: "no access" }) + "echo answer"),
    agentOf(`${done}exit 1`),
    agentOf("echo broken >&2; exit 1"),
  ];
  const { fleet_id, agent_ids } = await call("spawn_fleet", { agents });
  await call("set_fleet_timeout", { fleet_id, timeout_ms: 600000 });
  await call("attach_agent", { fleet_id, ...agentOf(done) });
  home.write("go");
  await call("collect_results", { fleet_id, wait_ms });
  await call("collect_results", { fleet_id, verbosity: "full", limit: 1 });
  await call("collect_results", { fleet_id, agent_id: agent_ids[0] });
  for (const verbosity of ["full", "summary"]) {
    await call("fleet_status", { fleet_id, verbosity });
    await call("get_health", { verbosity });
  }

  const template = { name: "idle", description: "d", agents: [agentOf(awaitFile("never"))] };
  await call("save_fleet_template", template);
  await call("list_fleet_templates");
  await call("list_fleet_templates", { name: "idle" });
  await call("spawn_from_template", { name: "idle" });
  const idle = await call("spawn_from_template", { name: "idle", launch: true });
  await call("cancel_fleet", { fleet_id: idle.fleet_id });
  await home.collect(idle);
  await call("list_fleets");
  await call("list_fleets", { limit: 1 });
}

async function sampleTeam(t, samples) {
  const home = new WorkerHome(t, env);
  home.makeRepository();
  const [call, alice, bob] = [1, 2, 3].map(() => session(home, samples));
  const { fleet_id } = await alice("join_fleet", { fleet: "team", name: "alice", role: "lead" });
  await bob("join_fleet", { fleet: "team", name: "bob" });

  const note = { to_agent_id: "bob", type: "alert", payload: "lunch", correlation_id: "c" };
  const { message_id } = await alice("send_message", note);
  await alice("send_messages", { messages: [note, { ...note, to_agent_id: "*" }] });
  await alice("claim_paths", { paths: ["a"], reason: "editing" });
  await bob("claim_paths", { paths: ["b"] });
  const refusal = home.failure(1, ["call", "claim_paths", '{"paths": ["a"]}'], home.as("carol"));
  samples.addJson("claim_paths, refused", refusal);
  const terms = { subject: "ship", quorum: 1, voters: ["bob"], required_signoffs: ["bob"] };
  const council = { message_id: (await alice("open_ratification", terms)).message_id };
  await bob("catch_up");
  await bob("get_inbox", { limit: 1 });
  await bob("get_inbox");
  await bob("wait_for_message");
  await bob("receipt", { message_id, action: "reviewed", note: "fine" });
  await bob("ack_message", { message_id });
  await call("get_receipts", { message_id });
  await call("search_messages", { query: "lunch", limit: 1 });

  await call("sweep_ratifications");
  await call("tally_ratification", council);
  await bob("cast_vote", { ...council, approve: true, note: "good" });
  await call("tally_ratification", council);
  await call("get_timeline", { fleet_id });
  await call("get_timeline", { limit: 1 });
  await bob("subscribe_inbox");
  await call("subscribe_events", { fleet_id });
  await alice("release_paths");
  await bob("leave_fleet");
}

async function sampleDiscussions(t, samples) {
  const home = new WorkerHome(t, { ...env, MESHLEDGER_COMMAND: '["~/worker"]' });
  home.script(
    "worker",
    `ids=$(grep '^{"agent_id"') || { ${done} exit; }
     "$ML" call reply_discussion "\${ids%\\}}, "'"type": "result", "payload": "so"}' > ~/reply
     echo > ~/replied`,
  );
  const call = session(home, samples);
  const fleet = home.spawn("", "");
  await home.collect(fleet);
  const [from_agent_id, to_agent_id] = fleet.agent_ids;
  const terms = { max_turns: 3, timeout_ms: wait_ms, turn_timeout_ms: wait_ms, wake_peer: true };
  const question = { fleet_id: fleet.fleet_id, from_agent_id, to_agent_id, payload: "why?" };
  const { discussion_id, answer } = await call("ask_peer", { ...question, ...terms });
  await until(() => home.has("replied"));
  samples.addJson("reply_discussion", home.read("reply"));
  await call("get_discussion", { discussion_id, include_receipts: true });
  const head = { discussion_id, expected_head_message_id: answer.id };
  await call("wake_agent", { agent_id: from_agent_id, ...head });
}

async function sampleGoals(t, samples) {
  const home = new GoalHome(t, env);
  home.makeRepository();
  const call = session(home, samples);
  const evidence = [{ claim: "the tests pass", reference: "make test" }];
  const tasks = [
    task("good", `echo new > new.txt; ${report({ evidence, remaining_problems: ["docs"] })}`, {
      isolation: "worktree",
    }),
    task("bad", "exit 1"),
    task("later", undefined, { depends_on: ["bad"], dependency_failure: "skip" }),
  ];
  await call("goal_mesh", goalOf(tasks));
  const { run_id } = await call("goal_mesh", goalOf(tasks, { background: true }));
  await call("orchestration_status", { run_id, wait_ms });
  await call("orchestration_status", { run_id, task_id: "good" });
  await call("spawn_task", { task: "a b", runtime: "local-demo", wait: true });
}

async function sampleOrchestration(t, samples) {
  const home = new WorkerHome(t, env);
  home.makeRepository();
  const [call, alice] = [1, 2].map(() => session(home, samples));
  await alice("join_fleet", { fleet: "team", name: "alice" });
  await home.collect(await alice("spawn_fleet", { agents: [agentOf(done)] }));
  const { run_id } = await call("orchestration_start", { title: "release", session_key: "s" });
  const add = async (name, ...depends_on) =>
    (await call("orchestration_add_task", { run_id, name, depends_on, auto_start: false })).task_id;
  const good = await add("good");
  const [bad, skipped] = [await add("bad", good), await add("skipped", good)];
  await add("unclaimed");
  await call("orchestration_patch_state", { run_id, patch: { a: 1 } });
  await alice("claim_task", { task_id: good });
  await alice("report_task", { task_id: good, progress: "half" });
  await alice("catch_up");
  await call("orchestration_status", { run_id });
  await alice("report_task", { task_id: good, result: "all", reported_status: "achieved" });
  await alice("claim_task", { task_id: bad });
  await alice("report_task", { task_id: bad, error: "broken" });
  await call("orchestration_retry_task", { task_id: bad });
  await call("orchestration_skip_task", { task_id: skipped, reason: "needless" });
  await call("orchestration_complete", { run_id, force: true });
}

async function sampleRouting(t, samples) {
  const home = new WorkerHome(t, env);
  home.write(".claude/agents/a.md", "---\nname: A\ndescription: d\n---\nReview.\n");
  const call = session(home, samples);
  await call("list_agents");
  await call("register_capability", { agent_id: "a", fleet_id: "f", role: "r", skills: ["zig"] });
  await call("record_routing_outcome", { agent_id: "a", capability_key: "zig", success: true });
  await call("route_work", { description: "zig" });

  const declared = [candidate("a"), candidate("b", { capabilities: ["go"] })];
  const budget = { used: 1, total: 4, window: { starts_at_ms: 0, ends_at_ms: 100 } };
  const { candidates } = await call("compile_route_candidates", {
    manifest: { version: "meshfleet.route-candidates.v0.1", candidates: declared },
    observations: [{ candidate_id: "a", status: "green", confidence: "measured", budget }],
  });
  const preference = { objective: "prefer_near_reset", now_ms: 50 };
  await call("recommend_route", { task: route, candidates, preference });
  const job = { kind: "benchmark", priority: 1, required_quality_tags: [], route };
  await call("plan_speculative_backlog", {
    version: "meshfleet.speculative-backlog.v0.1",
    candidates: candidates.map((each) => ({ ...each, quality_tags: [] })),
    tasks: [
      { ...job, task_id: "yes", speculative_approval: { state: "approved", approval_ref: "r" } },
      { ...job, task_id: "no", speculative_approval: { state: "not_approved" } },
    ],
  });
}

async function sampleLedger(t, samples) {
  const home = new WorkerHome(t, env);
  const call = session(home, samples);
  const run = { task_id: "t_1", run_id: 1 };
  const receipt = {
    schema: "hermes.kanban-result/v1",
    ...run,
    assignee: "a",
    terminal_outcome: "completed",
    result_contract: "ok",
    quality_gate: "passed",
    completed_at: 1,
    evidence: [{ kind: "command_run", handle: "make" }],
  };
  await call("record_work_receipt", { ...receipt, payload_sha256: sha256(receipt) });
  await call("get_work_receipt", { source: "hermes-kanban", ...run });
  await call("ping");
  await call("get_build_identity");

  await call("send_message", message());
  home.text(["sql", "SELECT 1"]);
  home.sql("UPDATE messages SET payload = 'edited'");
  for (const tool of ["verify_ledger", "verify_ledger_v2", "verify_ledger_v3"]) await call(tool);
}

async function sampleChanges(t, samples) {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const call = session(home, samples);
  const agent = { role: "r", prompt: `RUN ${badThenGood}`, isolation: "worktree", review: 1 };
  const { fleet_id, agent_ids } = await call("spawn_fleet", { agents: [agent] });
  await home.collect({ fleet_id });
  await call("revise_agent", { agent_id: agent_ids[0], text: "Again" });
  await home.collect({ fleet_id });
  await call("collect_results", { fleet_id });
  await call("run_tests", { commit: home.branch("failing", { "src/b": "bad\n" }) });
  const { landings } = await call("land", { what: [agent_ids[0], "failing"], wait_ms });
  home.vote("approve", landings[0].council_id, "ada");
  await call("land", { what: agent_ids, wait_ms });
  for (const subject of ["src/new.txt:1", "src/old.txt:1"]) await call("why", { subject });
}

test("every tool's result has the keys that it had", async (t) => {
  const samples = new Samples();
  await sampleFleets(t, samples);
  await sampleTeam(t, samples);
  await sampleDiscussions(t, samples);
  await sampleGoals(t, samples);
  await sampleOrchestration(t, samples);
  await sampleRouting(t, samples);
  await sampleLedger(t, samples);
  await sampleChanges(t, samples);

  const { tools } = (await new WorkerHome(t, env).serve().request("tools/list")).result;
  const unsampled = tools.map(({ name }) => name).filter((name) => !samples.names().includes(name));
  assert.deepEqual(unsampled, [], `add a call of ${unsampled} to this file`);
  samples.assertFrozen("results.json");
});

test("a key that is lost, added or given another type is noticed at any depth", () => {
  const sampled = (text) => {
    const samples = new Samples();
    samples.addJson("tool", text);
    return samples;
  };
  const record = sampled('{"rows": [{"id": 1}]}').toJSON();
  const id = "tool .rows[].id: number";
  for (const [text, lost, added] of [
    ['{"rows": [{"id": 2}, {"id": 3.5}]}', [], []],
    ['{"rows": [{}]}', [id], []],
    ['{"rows": [{"id": "1"}]}', [id], ["tool .rows[].id: string"]],
    ['{"rows": [{"id": 1, "more": null}]}', [], ["tool .rows[].more: null"]],
  ])
    assert.deepEqual(sampled(text).compare(record), { lost, added });
  assert.throws(() => sampled('{"rows": [{"id": 1.0}]}'), /integer as a fraction/);
});
