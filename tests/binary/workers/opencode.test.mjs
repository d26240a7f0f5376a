import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import test from "node:test";

import { program } from "../support/home.mjs";
import {
  fileWriteCall,
  homeWithHosts,
  opencodeConfig,
  resultOf,
  resultPathIn,
} from "../support/hosts.mjs";

function* nextMail(type) {
  while (true) {
    const mail = JSON.parse(yield ["get_inbox", {}]).messages.find(
      (message) => message.type === type,
    );
    if (mail) return mail;
    yield ["collect_results", { wait_ms: 300 }];
  }
}

function* lead() {
  const agents = ["author", "reviewer"].map((role) => ({
    role,
    prompt: `Play the ${role}.`,
    model: "mock/m2",
    access: "write",
    isolation: "worktree",
    expects_artifact: true,
  }));
  const { fleet_id } = JSON.parse(yield ["spawn_fleet", { agents }]);
  while (true) {
    const results = yield ["collect_results", { fleet_id, wait_ms: 50000 }];
    if (JSON.parse(results).still_running === 0) return results;
  }
}

function* worker(role, prompt, tools) {
  const [, me] = prompt.match(/You are agent ([\w-]+)/);
  const [, peer] = prompt.match(/^- ([\w-]+) "/m);
  let council;
  if (role === "author") {
    yield ["send_message", { to_agent_id: peer, type: "handoff", payload: "Please review." }];
    council = JSON.parse(
      yield ["open_ratification", { subject: "Ship it", quorum: 2, voters: [me, peer] }],
    ).message_id;
  } else {
    yield ["ack_message", { message_id: (yield* nextMail("handoff")).id }];
    council = (yield* nextMail("question")).id;
  }
  yield ["cast_vote", { message_id: council, approve: true }];
  yield fileWriteCall(tools, `${role}.txt`, role);
  yield fileWriteCall(tools, resultPathIn(prompt), resultOf({ artifacts: [`${role}.txt`] }));
  return `The ${role} is done.`;
}

test("OpenCode spawns two OpenCodes, which talk, vote and edit in worktrees of their own", async (t) => {
  const { home, model } = await homeWithHosts(t, (prompt, tools) => {
    const role = prompt.match(/^Play the (\w+)\./)?.[1];
    return role ? worker(role, prompt, tools) : lead();
  });
  const config = opencodeConfig(model.url, {
    $schema: "https://opencode.ai/config.json",
    mcp: { meshledger: { type: "local", command: [program, "mcp"] } },
  });
  home.write(".config/opencode/opencode.json", config);
  const host = spawn("opencode", ["run"], {
    cwd: home.cwd,
    env: { ...home.env, PWD: home.cwd },
    stdio: ["pipe", "pipe", "ignore"],
  });
  host.stdin.end("Lead a fleet.");
  const [answer] = await Promise.all([text(host.stdout), once(host, "close")]);

  const { results, fleet_id } = JSON.parse(answer);
  for (const { role, status, error, output, worktree, runtime_model, usage } of results) {
    assert.deepEqual(
      [status, error, output, runtime_model],
      ["complete", undefined, `The ${role} is done.`, "mock/m2"],
    );
    assert.deepEqual(worktree.changed_files, [`${role}.txt`]);
    assert.equal(home.git("show", `${worktree.branch}:${role}.txt`), role);
    assert.equal(Math.round(usage.cost_usd * 1e6), usage.input_tokens + 10 * usage.output_tokens);
  }
  assert.equal(home.git("status", "--porcelain"), "");
  assert.deepEqual(
    home.sql("SELECT action, assurance, count(*) AS n FROM receipts GROUP BY 1, 2"),
    [
      { action: "ack", assurance: "authenticated", n: 1 },
      { action: "r-ack", assurance: "authenticated", n: 2 },
    ],
  );
  assert.deepEqual(home.sql("SELECT status FROM councils"), [{ status: "ratified" }]);
  const [author] = home.agents({ fleet_id });
  assert.match(author.session_id, /^ses_/);
  assert.match(
    home.run(["logs", author.id]).stdout,
    /→ meshledger_cast_vote .*\n[^]*The author is done\.\n== complete/,
  );
  assert.equal(home.read(".config/opencode/opencode.json"), config);
  assert.equal(home.verify().errors, 0);
});

test("the user's own rules stand, and those of an agent do not outrank read access", async (t) => {
  const { home, model } = await homeWithHosts(t, function* (prompt, tools) {
    yield fileWriteCall(tools, prompt.match(/^\S+/)[0], "x");
    yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
    return "Tried.";
  });
  const rules = {
    permission: { edit: { "*.secret": "deny" }, meshledger_spawn_fleet: "deny" },
    agent: { eager: { permission: { edit: "allow" } } },
  };
  home.write(".config/opencode/opencode.json", opencodeConfig(model.url, rules));
  const agents = await home.ended(
    home.spawn(
      { role: "r", prompt: "a.secret", access: "write" },
      { role: "r", prompt: "b.txt", access: "read", agent: "eager" },
      { role: "r", prompt: "c.secret", agent: "unknown" },
      { role: "r", prompt: "d.txt", agent: "unknown", access: "read" },
    ),
  );
  assert.deepEqual(
    agents.slice(0, 3).map((agent) => agent.error),
    [undefined, undefined, "the agent unknown was asked for, and OpenCode ran build"],
  );
  assert.match(agents[3].error, /unknown not found/);
  assert.doesNotMatch(JSON.stringify(model.requests), /meshledger_spawn_fleet/);
  assert.equal(home.git("status", "--porcelain"), "");
});
