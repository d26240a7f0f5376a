import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";

import { Home, message, program } from "../support/home.mjs";
import { done, WorkerHome } from "../support/worker_home.mjs";

const note = (to_agent_id, payload = "hello") => ({ to_agent_id, type: "alert", payload });

test("a joined session cannot send, acknowledge, read or vote as another", async (t) => {
  const home = new Home(t);
  const [alice, bob] = [home.serve(), home.serve()];
  await alice.call("join_fleet", { fleet: "team", name: "alice" });
  const { agent_id } = await bob.call("join_fleet", { fleet: "team", name: "bob" });
  const { message_id } = await alice.call("open_ratification", { subject: "s", quorum: 1 });

  for (const other of [agent_id, "bob", "team/bob"]) {
    for (const [tool, args] of [
      ["send_message", { ...note("alice"), from_agent_id: other }],
      ["ack_message", { message_id, agent_id: other }],
      ["cast_vote", { message_id, agent_id: other, approve: true }],
      ["wait_for_message", { agent_id: other }],
      ["leave_fleet", { agent_id: other }],
    ]) {
      assert.equal((await alice.refusal(tool, args)).code, "not_allowed", tool);
    }
  }
  assert.equal((await bob.call("cast_vote", { message_id, approve: true })).status, "ratified");
  assert.deepEqual(
    home.json(["sql", "--json", "SELECT assurance, signature NOT NULL AS signed FROM votes"]),
    [{ assurance: "authenticated", signed: 1 }],
  );
  assert.deepEqual(home.verify().findings, []);
});

test("a request sent right behind join_fleet is already the agent's, and the list stays", async (t) => {
  const server = new Home(t).serve();
  const before = await server.request("tools/list");
  server.send("tools/call", { name: "join_fleet", arguments: { fleet: "team", name: "alice" } });
  server.send("tools/call", { name: "send_message", arguments: note("alice") });
  const { agent_id } = (await server.receive()).result.structuredContent;
  assert.deepEqual((await server.receive()).result.structuredContent.recipients, [agent_id]);
  assert.deepEqual((await server.request("tools/list")).result, before.result);
});

test("MESHLEDGER_AGENT is one identity across restarts, kept in a private file", async (t) => {
  const home = new Home(t);
  const starts = Array.from({ length: 8 }, () =>
    promisify(execFile)(program, ["call", "catch_up"], { ...home.as("alice"), cwd: home.cwd }),
  );
  const ids = (await Promise.all(starts)).map(({ stdout }) => JSON.parse(stdout).agent_id);
  assert.equal(new Set(ids).size, 1);

  const first = home.serve(home.as("alice"));
  const { agent_id, token } = await first.call("join_fleet", { fleet: "team", name: "alice" });
  assert.equal(agent_id, ids[0]);
  await first.kill();
  const second = home.serve(home.as("alice"));
  assert.equal((await second.call("catch_up")).agent_id, agent_id);
  assert.match(
    (await second.refusal("join_fleet", { fleet: "team", name: "bob" })).error,
    /makes you team\/alice/,
  );

  const tokens = join(home.ledger, "tokens");
  assert.deepEqual(
    readdirSync(tokens).map((name) => statSync(join(tokens, name)).mode & 0o777),
    [0o600],
  );
  assert.ok(!home.text(["export", "--format", "events"]).includes(token));

  await second.call("leave_fleet");
  assert.deepEqual(readdirSync(tokens), []);
  assert.equal((await second.refusal("send_message", message())).code, "not_joined");
  assert.notEqual(home.call("catch_up", {}, home.as("alice")).agent_id, agent_id);
  assert.equal((await second.call("catch_up")).name, "alice");
});

test("MESHLEDGER_AGENT takes no name that is in use, until it is given the token", async (t) => {
  const home = new Home(t);
  const { agent_id, token } = home.call("join_fleet", { fleet: "team", name: "alice" });
  const server = home.serve(home.as("alice"));
  assert.equal((await server.refusal("send_message", message())).code, "name_taken");
  await server.call("join_fleet", { fleet: "team", name: "alice", token });
  assert.equal(await server.end(), 0);
  assert.match(server.stderr, /cannot join as team\/alice/);
  assert.equal(home.call("catch_up", {}, home.as("alice")).agent_id, agent_id);
});

test("a session whose agent was made to leave is refused until it joins again", async (t) => {
  const home = new Home(t);
  const server = home.serve();
  const request = { fleet: "team", name: "alice" };
  const { agent_id } = await server.call("join_fleet", request);
  home.call("leave_fleet", { agent_id: "team/alice" });
  assert.equal((await server.refusal("send_message", message())).code, "bad_token");
  assert.notEqual((await server.call("join_fleet", request)).agent_id, agent_id);
});

test("a bad MESHLEDGER_AGENT is named, and an agent does not act as a person", (t) => {
  const home = new Home(t);
  for (const value of ["alice", "team/", "a/b/c"]) {
    const env = { ...home.env, MESHLEDGER_AGENT: value };
    assert.match(home.failure(2, ["call", "catch_up"], { env }), /MESHLEDGER_AGENT.*team\/alice/);
  }
  assert.ok(!home.has(".local"));
  assert.match(home.failure(1, ["approver", "add", "me"], home.as("alice")), /only the operator/);
});

test("a fleet's name is its repository's, and is shared by its worktrees", (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  home.git("worktree", "add", "../second");
  home.write("other/.git/HEAD");
  const idsIn = (folder) => {
    const { fleet_id, agent_id } = home.call(
      "catch_up",
      {},
      { ...home.as("alice"), cwd: join(home.path, folder) },
    );
    return [fleet_id, agent_id];
  };
  assert.deepEqual(idsIn("second/src"), idsIn("project"));
  assert.notEqual(idsIn("other")[0], idsIn("project")[0]);
  assert.match(home.text(["inspect", "team"]), /alice +joined +active .* ago/);
});

test("a worker of a joined agent is itself, and reaches that agent by name", async (t) => {
  const home = new WorkerHome(t);
  const script = `"$ML" call send_message '${JSON.stringify(note("alice"))}' > /dev/null; test -z "$MESHLEDGER_AGENT" || exit 1; ${done} exit`;
  const { agent_id, fleet_id } = home.call(
    "attach_agent",
    { role: "r", prompt: script },
    home.as("alice"),
  );
  assert.equal(
    home.call("wait_for_message", {}, home.as("alice")).messages[0].from_agent_id,
    agent_id,
  );
  const results = await home.collect({ fleet_id });
  assert.deepEqual([results.total, results.delivered, results.lost], [1, 1, 0]);
  assert.deepEqual(home.verify().findings, []);
});

test("a voter cannot be weighted once by name and again by id", (t) => {
  const home = new Home(t);
  home.call("catch_up", {}, home.as("bob"));
  const [{ id, fleet_id }] = home.json(["sql", "--json", "SELECT id, fleet_id FROM agents"]);
  const terms = { proposer: "p", fleet_id, subject: "s", quorum: 1, weights: { bob: 2, [id]: 5 } };
  assert.match(home.failure(1, ["call", "open_ratification", JSON.stringify(terms)]), /twice/);
});
