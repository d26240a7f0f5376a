import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import test from "node:test";

import { Farm } from "../support/worker_home.mjs";
import { program } from "../support/home.mjs";

function guardedRepository(t) {
  const farm = new Farm(t);
  farm.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
  farm.makeRepository();
  farm.script("project/.git/hooks/pre-commit", `exec '${program}' check-claims`);
  const commit = (options, ...args) => {
    const { status, stderr } = spawnSync("git", ["commit", "-qm", "m", ...args], {
      env: farm.env,
      cwd: farm.cwd,
      encoding: "utf8",
      ...options,
    });
    return `${status} ${stderr}`;
  };
  return { farm, commit };
}

test("of 20 processes that race for one claim, exactly one wins, 100 times over", async (t) => {
  const { farm } = guardedRepository(t);
  const servers = Array.from({ length: 20 }, (_, index) => farm.serve(farm.as(`agent${index}`)));
  await Promise.all(servers.map((server) => server.call("ping")));
  const spellings = ["src/old.txt", "src", "**/*.txt", "src/o*"];
  for (let round = 0; round < 100; ++round) {
    const claim = (server, index) =>
      server.request("tools/call", {
        name: "claim_paths",
        arguments: { paths: [spellings[(index + round) % 4]] },
      });
    const replies = (await Promise.all(servers.map(claim))).map(({ result }) =>
      JSON.parse(result.content[0].text),
    );
    const winner = replies.findIndex((reply) => reply.ok);
    assert.equal(replies.filter(({ holder }) => holder === `agent${winner}`).length, 19);
    await servers[winner].call("release_paths");
  }
  assert.deepEqual(farm.verify().findings, []);
});

test("after a restart an agent commits the files that it claimed, and nobody else can", async (t) => {
  const { farm, commit } = guardedRepository(t);
  const server = farm.serve(farm.as("alice"));
  await server.call("claim_paths", { paths: ["src"], reason: "mine\u001b[2J" });
  await server.kill();
  assert.equal((await farm.serve(farm.as("alice")).call("catch_up")).claims[0].path, "src/**");

  farm.write("project/src/old.txt", "new\n");
  for (const how of ["--all", "src/old.txt"])
    assert.match(commit(farm.as("bob"), how), /^1 .*src\/old.txt +alice +src\/\*\*.*mine\\u001b/s);
  assert.match(commit({}, "--all"), /^1 .*neither MESHLEDGER_AGENT/s);
  assert.equal(commit(farm.as("alice"), "--all"), "0 ");
});

test("moving, deleting or adding a claimed file is stopped, in any worktree or folder", (t) => {
  const { farm, commit } = guardedRepository(t);
  farm.git("worktree", "add", "../second");
  farm.git("config", "diff.relative", "true");
  farm.call(
    "claim_paths",
    { paths: ["*.txt"] },
    { ...farm.as("alice"), cwd: join(farm.cwd, "src") },
  );
  farm.cwd = join(farm.path, "second");
  const stagings = [
    () => farm.git("mv", "src/old.txt", "moved"),
    () => farm.git("rm", "src/old.txt"),
    () => farm.git("add", farm.write('second/src/é "new"\n.txt')),
  ];
  for (const stage of stagings) {
    stage();
    assert.match(commit(farm.as("bob")), /^1 .*alice/s);
    farm.write("second/docs/keep");
    farm.failure(1, ["check-claims"], { cwd: join(farm.cwd, "docs") });
    farm.git("reset", "--hard");
  }
  farm.git("add", farm.write("second/src/free.c"));
  assert.equal(commit(farm.as("bob")), "0 ");
});

test("a file that two agents have come to hold can be committed by either", (t) => {
  const { farm, commit } = guardedRepository(t);
  farm.call("claim_paths", { paths: ["new.js"] }, farm.as("alice"));
  farm.call("claim_paths", { paths: ["**/*.py"] }, farm.as("bob"));
  farm.git("add", farm.write("project/new.js/a.py"));
  assert.match(commit(farm.as("carol")), /^1 /);
  assert.equal(commit(farm.as("alice")), "0 ");
});

test("a path into another worktree is the same file", (t) => {
  const { farm } = guardedRepository(t);
  for (const worktree of ["../beside", "dist/within"]) {
    farm.git("worktree", "add", worktree);
    const paths = [join(farm.cwd, worktree, "src/old.txt")];
    assert.deepEqual(farm.call("claim_paths", { paths }, farm.as("alice")).paths, ["src/old.txt"]);
  }
});

test("claims need a repository, and check-claims passes without a ledger", (t) => {
  const { farm, commit } = guardedRepository(t);
  assert.equal(commit({}, "--allow-empty"), "0 ");
  assert.ok(!farm.has(".local"));
  const outside = { ...farm.as("alice"), cwd: farm.path };
  assert.match(
    farm.failure(1, ["call", "claim_paths", '{"paths": ["a"]}'], outside),
    /git repository/,
  );
  assert.match(farm.failure(2, ["check-claims"], outside), /no git repository/);
});
