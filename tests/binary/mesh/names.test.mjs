// The names and roles that callers choose, and others are shown.

import assert from "node:assert/strict";
import { test } from "node:test";

import { goalOf, task } from "../support/goal_home.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

test("no name or role holds a control or direction-changing character", async (t) => {
  const server = new WorkerHome(t).serve();
  const { run_id } = await server.call("orchestration_start", { title: "t" });
  const agentAs = (role) => ({ role, prompt: "exit" });
  const requests = (word) => [
    ["join_fleet", { fleet: "team", name: word }],
    ["join_fleet", { fleet: word, name: "alice" }],
    ["join_fleet", { fleet: "team", name: "alice", role: word }],
    ["spawn_fleet", { agents: [agentAs(word)] }],
    ["attach_agent", { fleet_id: run_id, ...agentAs(word) }],
    ["save_fleet_template", { name: "t", agents: [agentAs(word)] }],
    ["register_capability", { agent_id: "a", fleet_id: "f", role: word, skills: [] }],
    ["goal_mesh", goalOf([task(word)])],
    ["orchestration_add_task", { run_id, name: word }],
    ["orchestration_add_task", { run_id, name: "n", assigned_to: word }],
    ["spawn_task", { task: "exit", label: word }],
  ];
  for (const character of "\0\n\x1b\x7f\x85\x9b\u061c\u200e\u200f\u2028\u202a\u202e\u2066\u2069") {
    for (const [tool, args] of requests(`a${character}b`))
      assert.match(
        (await server.refusal(tool, args)).error,
        /no control or direction-changing/,
        tool,
      );
  }
});

test("a name may be in any script", (t) => {
  const home = new WorkerHome(t);
  for (const name of ["审查员", "מבקר", "می\u200cخوانم", "👩\u200d💻"])
    assert.equal(home.call("join_fleet", { fleet: name, name, role: name }).name, name);
});
