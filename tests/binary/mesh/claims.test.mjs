import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import test from "node:test";

import { program } from "../support/home.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

function guardedRepository(t) {
  const home = new WorkerHome(t);
  home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
  home.makeRepository();
  home.script("project/.git/hooks/pre-commit", `exec '${program}' check-claims`);
  const commit = (options, ...args) => {
    const { status, stderr } = spawnSync("git", ["commit", "-qm", "m", ...args], {
      env: home.env,
      cwd: home.cwd,
      encoding: "utf8",
      ...options,
    });
    return `${status} ${stderr}`;
  };
  return { home, commit };
}

test("of 20 processes that race for one claim, exactly one wins, 100 times over", async (t) => {
  const { home } = guardedRepository(t);
  const servers = Array.from({ length: 20 }, (_, index) => home.serve(home.as(`agent${index}`)));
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
  assert.deepEqual(home.verify().findings, []);
});

test("after a restart an agent commits the files that it claimed, and nobody else can", async (t) => {
  const { home, commit } = guardedRepository(t);
  const server = home.serve(home.as("alice"));
  await server.call("claim_paths", { paths: ["src"], reason: "mine\u001b[2J" });
  await server.kill();
  assert.equal((await home.serve(home.as("alice")).call("catch_up")).claims[0].path, "src/**");

  home.write("project/src/old.txt", "new\n");
  for (const how of ["--all", "src/old.txt"])
    assert.match(commit(home.as("bob"), how), /^1 .*src\/old.txt +alice +src\/\*\*.*mine\\u001b/s);
  assert.match(commit({}, "--all"), /^1 .*neither MESHLEDGER_AGENT/s);
  assert.equal(commit(home.as("alice"), "--all"), "0 ");
});

test("moving, deleting or adding a claimed file is stopped, in any worktree or folder", (t) => {
  const { home, commit } = guardedRepository(t);
  home.git("worktree", "add", "../second");
  home.git("config", "diff.relative", "true");
  home.call(
    "claim_paths",
    { paths: ["*.txt"] },
    { ...home.as("alice"), cwd: join(home.cwd, "src") },
  );
  home.cwd = join(home.path, "second");
  const stagings = [
    () => home.git("mv", "src/old.txt", "moved"),
    () => home.git("rm", "src/old.txt"),
    () => home.git("add", home.write('second/src/é "new"\n.txt')),
  ];
  for (const stage of stagings) {
    stage();
    assert.match(commit(home.as("bob")), /^1 .*alice/s);
    home.write("second/docs/keep");
    home.failure(1, ["check-claims"], { cwd: join(home.cwd, "docs") });
    home.git("reset", "--hard");
  }
  home.git("add", home.write("second/src/free.c"));
  assert.equal(commit(home.as("bob")), "0 ");
});

test("a file that two agents have come to hold can be committed by either", (t) => {
  const { home, commit } = guardedRepository(t);
  home.call("claim_paths", { paths: ["new.js"] }, home.as("alice"));
  home.call("claim_paths", { paths: ["**/*.py"] }, home.as("bob"));
  home.git("add", home.write("project/new.js/a.py"));
  assert.match(commit(home.as("carol")), /^1 /);
  assert.equal(commit(home.as("alice")), "0 ");
});

test("a path into another worktree is the same file", (t) => {
  const { home } = guardedRepository(t);
  for (const worktree of ["../beside", "dist/within"]) {
    home.git("worktree", "add", worktree);
    const paths = [join(home.cwd, worktree, "src/old.txt")];
    assert.deepEqual(home.call("claim_paths", { paths }, home.as("alice")).paths, ["src/old.txt"]);
  }
});

test("claims need a repository, and check-claims passes without a ledger", (t) => {
  const { home, commit } = guardedRepository(t);
  assert.equal(commit({}, "--allow-empty"), "0 ");
  assert.ok(!home.has(".local"));
  const outside = { ...home.as("alice"), cwd: home.path };
  assert.match(
    home.failure(1, ["call", "claim_paths", '{"paths": ["a"]}'], outside),
    /git repository/,
  );
  assert.match(home.failure(2, ["check-claims"], outside), /not in a git repository/);
});
