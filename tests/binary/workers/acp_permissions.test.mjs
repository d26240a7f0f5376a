// What an ACP agent is allowed, who decides it, and what is recorded.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { AcpHome, player } from "../support/acp_home.mjs";
import { until } from "../support/home.mjs";

const at = (kind, ...paths) => ({ kind, locations: paths.map((path) => ({ path })) });
const askAll = (calls) =>
  `for (const call of ${JSON.stringify(calls)}) await ask(call); await done();`;

test("access allows reading and editing in the worker's directory, and nothing else", async (t) => {
  const home = new AcpHome(t);
  home.env.MESHLEDGER_PERMISSION_TIMEOUT_MS = "0";
  const inside = (name) => join(home.cwd, name);
  symlinkSync(home.path, inside("way-out"));
  symlinkSync(join(home.path, "new.txt"), inside("dangling"));
  const settings = [
    ".env",
    ".mcp.json",
    "opencode.json",
    "src/opencode.jsonc",
    ".gemini/settings.json",
    ".claude/settings.json",
    ".codex/config.toml",
    ".cursor/mcp.json",
    ".opencode/plugins/a.js",
  ];
  // With each call, the levels of access that allow it.
  const calls = [
    [at("read", inside("src/old.txt")), "read write none"],
    [{ kind: "other", title: "mcp__meshledger__cast_vote" }, "read write none"],
    [at("edit", inside("src/new/a.txt"), "b.txt"), "write"],
    [at("delete", inside("src/old.txt")), "write"],
    [at("read", "/etc/passwd"), ""],
    [at("edit", `${home.cwd}-other/a`), ""],
    [at("edit", inside("../a")), ""],
    [at("edit", inside("way-out/a")), ""],
    [at("edit", inside("missing/../way-out/a")), ""],
    [at("edit", inside("dangling")), ""],
    [at("edit", "~/a"), ""],
    [at("edit", inside(".git/hooks/pre-commit")), ""],
    ...settings.map((name) => [at("edit", inside(name)), ""]),
    [at("edit", inside(".env.example")), "write"],
    [at("edit"), ""],
    [{ ...at("move", inside("a")), rawInput: { destination: "/tmp/a" } }, ""],
    [{ ...at("read", inside("a")), content: [{ type: "diff", path: "/a", newText: "" }] }, ""],
    [{ ...at("execute", home.cwd), title: "mcp__meshledger__ping" }, ""],
    [{ kind: "fetch" }, ""],
    [{ kind: "other", title: "meshledger_ping; rm -r /" }, ""],
  ];
  for (const level of ["read", "write", "none"]) {
    home.write("answers");
    const agent = await home.played(askAll(calls.map(([call]) => call)), {
      access: level === "none" ? undefined : level,
    });
    const expected = calls.map(([, levels]) => levels.includes(level));
    assert.deepEqual(
      home.lines("answers"),
      expected.map((is) => (is ? "allow_once" : "reject_once")),
    );
    const recorded = home.rows(`SELECT allowed FROM permissions WHERE agent_id = '${agent.id}'`);
    assert.deepEqual(
      recorded.map(({ allowed }) => allowed === 1),
      expected,
    );
    const codes = agent.diagnostics.map(({ code }) => code);
    assert.ok(codes.includes("PERMISSION_DENIED"));
    assert.equal(codes.includes("ACCESS_NOT_ENFORCED"), level === "read");
  }
  assert.deepEqual(home.rows("SELECT id FROM messages"), []);
  assert.equal(home.verify().ok, true);
});

test("a reader may write its result, and its commands are denied without asking", async (t) => {
  const home = new AcpHome(t);
  await home.played(
    `await ask({ kind: "edit", locations: [{ path: process.env.RESULT_PATH }] });
     await ask({ kind: "execute" }); await ask({ kind: "read", locations: [{ path: "." }] }, ["allow_always"]); await done();`,
    { access: "read" },
  );
  assert.deepEqual(home.lines("answers"), ["allow_once", "reject_once", "cancelled"]);
  assert.deepEqual(home.rows("SELECT DISTINCT ground FROM permissions"), [{ ground: "access" }]);
});

test("what access does not cover is put to a person, whose plain yes allows it once", async (t) => {
  const home = new AcpHome(t);
  home.env.MESHLEDGER_IDLE_TIMEOUT_MS = "20000";
  const call = {
    kind: "execute",
    title: "Run the tests",
    rawInput: { command: "npm test\x1b[2J" },
  };
  const fleet = home.spawn(player(askAll([call, call, call]), { access: "write" }));
  const [id] = fleet.agent_ids;
  for (const [index, answer] of ["Yes!", "yes, but only the unit tests", "no"].entries()) {
    const { kind, detail, message_id } = await until(() => home.needs()[0]);
    assert.equal(kind, "question");
    assert.match(detail, /execute: Run the tests \(npm test[^\x1b]*\)\nAnswer yes within 2/);
    // Neither of these is a person's answer to this question.
    home.text(["send", id, "yes"]);
    const { token } = home.call("join_fleet", { fleet: "team", name: `peer${index}` });
    home.call("send_message", {
      token,
      to_agent_id: id,
      type: "result",
      payload: "yes",
      correlation_id: message_id,
    });
    home.text(["send", message_id, answer]);
    await until(() => home.lines("answers").length > index);
  }
  await home.ended(fleet);
  assert.deepEqual(home.lines("answers"), ["allow_once", "reject_once", "reject_once"]);
  assert.deepEqual(
    home.rows("SELECT allowed, ground, question_id NOT NULL AS was_asked FROM permissions"),
    [1, 0, 0].map((allowed) => ({ allowed, ground: "person", was_asked: 1 })),
  );
  assert.match(home.text(["logs", id]), /allowed by a person: execute[^]*denied by a person/);
  assert.equal(home.verify().ok, true);

  home.text(["redact", id, "--reason", "private"]);
  assert.doesNotMatch(
    JSON.stringify(home.rows("SELECT request FROM permissions UNION SELECT payload FROM messages")),
    /npm/,
  );
  assert.equal(home.verify().ok, true);
});

test("a request that nobody answers in time is denied, and later ones do not wait", async (t) => {
  const home = new AcpHome(t);
  home.env.MESHLEDGER_PERMISSION_TIMEOUT_MS = "300";
  const agent = await home.played(askAll([{ kind: "execute" }, { kind: "fetch" }]), {
    access: "write",
  });
  assert.equal(agent.status, "complete");
  assert.deepEqual(
    home.rows("SELECT allowed, ground, question_id NOT NULL AS was_asked FROM permissions"),
    [
      { allowed: 0, ground: "no_answer", was_asked: 1 },
      { allowed: 0, ground: "no_answer", was_asked: 0 },
    ],
  );
  assert.deepEqual(
    home.needs().map(({ kind }) => kind),
    ["denied"],
  );
});
