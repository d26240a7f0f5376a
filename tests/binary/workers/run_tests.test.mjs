// The tool `run_tests`, as a server's client and as a worker call it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { ProjectHome } from "../support/project_home.mjs";

const callInto = (name, args = "{}") => `$ML call run_tests '${args}' > ~/${name}; `;
const resultIn = (home, name) => JSON.parse(home.read(name));

test("a worker's uncommitted work is tested, without its local files", async (t) => {
  const home = new ProjectHome(t);
  home.project({ tests: { unit: "test ! -e .mcp.json && test ! -e dist && ! test -e broken" } });
  home.write("project/.mcp.json", "{}");
  const [agent] = await home.isolate(
    callInto("clean") +
      "touch broken dist; git add .mcp.json; git status --short > ~/before; " +
      callInto("broken") +
      "git status --short > ~/after; " +
      callInto("head", '{"commit": "HEAD"}') +
      "mv broken new; rm src/old.txt; " +
      callInto("mended"),
  );
  const [clean, broken, head, mended] = ["clean", "broken", "head", "mended"].map((name) =>
    resultIn(home, name),
  );
  assert.deepEqual([clean.uncommitted, clean.commit], [false, home.git("rev-parse", "HEAD")]);
  assert.deepEqual([broken.uncommitted, broken.passed, head.passed], [true, false, true]);
  assert.equal(home.read("after"), home.read("before"));
  assert.equal(mended.passed, true);
  assert.equal(mended.tree, home.git("rev-parse", `${agent.worktree.commit}^{tree}`));
  assert.notEqual(mended.commit, agent.worktree.commit);
  assert.equal(home.verify().ok, true);
});

test("a worker that waits for its tests is not taken for silent", async (t) => {
  const home = new ProjectHome(t);
  home.project({ tests: { unit: "test ! -e slow || sleep 4" } });
  home.env.MESHLEDGER_IDLE_TIMEOUT_MS = "3000";
  const [agent] = await home.isolate(`touch slow; ${callInto("result")} rm slow`);
  assert.equal(agent.status, "complete", agent.error);
  assert.equal(resultIn(home, "result").passed, true);
});

test("only the operator turns the sandbox off", async (t) => {
  const home = new ProjectHome(t);
  home.project({ tests: { unit: "true" } });
  const child = { role: "child", prompt: `${callInto("child")} exit` };
  home.write("spawn.json", JSON.stringify({ agents: [child] }));
  await home.isolate(
    `export MESHLEDGER_SANDBOX=off; ${callInto("worker")}
    env -u MESHLEDGER_TOKEN ${callInto("without_token")}
    $ML call spawn_fleet - < ~/spawn.json
    until [ -s ~/child ]; do sleep 0.02; done`,
  );
  for (const name of ["worker", "without_token", "child"])
    assert.equal(resultIn(home, name).sandbox, "bubblewrap", name);

  home.env.MESHLEDGER_SANDBOX = "off";
  const { token } = home.call("join_fleet", { fleet: "team", name: "alice" });
  assert.equal(home.call("run_tests", { token }).sandbox, "bubblewrap");
  assert.equal((await home.test([], { MESHLEDGER_TOKEN: token })).sandbox, "bubblewrap");
  await home.isolate(callInto("allowed"));
  assert.equal(resultIn(home, "allowed").sandbox, "off");
});

test("a token keeps to its repository", async (t) => {
  const home = new ProjectHome(t);
  home.project({ tests: { unit: "true" } });
  const { token } = home.call("join_fleet", { fleet: "team", name: "alice" });
  home.shell("git clone -q . ~/other");
  home.cwd = join(home.path, "other");
  assert.equal(home.refusal("run_tests", { token }).code, "not_allowed");
});

test("the server answers meanwhile, reports progress, and ends a cancelled run", async (t) => {
  const home = new ProjectHome(t);
  home.project({ tests: { first: "true", second: "sleep 600" } });
  const server = home.serve();
  const requestId = server.send("tools/call", { name: "run_tests", _meta: { progressToken: 7 } });
  await until(async () => /^first passed/.test((await server.receive()).params.message));

  const id = server.send("tools/call", { name: "ping" });
  await until(async () => (await server.receive()).id === id);
  const cancellation = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } };
  server.write(JSON.stringify(cancellation) + "\n");
  assert.equal(await server.end(), 0);
  assert.deepEqual(home.leftovers(), []);
});
