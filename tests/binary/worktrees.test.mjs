import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { agentOf, awaitFile, declare, done, Farm } from "./farm.mjs";

const isolated = (script, more) => agentOf(script, { isolation: "worktree", ...more });

test("each agent's work is committed to a branch of its own, and the checkout is untouched", async (t) => {
  const farm = new Farm(t);
  farm.makeRepository();
  farm.script("project/.git/hooks/pre-commit", "exit 1");
  const base = farm.git("rev-parse", "HEAD");
  const agents = await farm.ended(
    farm.spawn(
      isolated(done + "echo new > 'é x.txt'; rm old.txt; mkdir dist; : > dist/built", {
        role: "../A b",
        cwd: "src",
      }),
      isolated(
        done +
          "echo own > own; git add own; git -c user.name=a -c user.email=a@example.com commit -qnm own",
      ),
      isolated("echo half > half; exit 1"),
      ...Array(12).fill(isolated(done)),
    ),
  );
  const [edited, committed, failed, ...idle] = agents.map((agent) => agent.worktree);
  assert.equal(edited.branch, `meshledger/A-b-${agents[0].id.slice(-8)}`);
  assert.deepEqual(edited.changed_files, ["src/old.txt", "src/é x.txt"]);
  assert.deepEqual(
    [edited.base, edited.commit, edited.uncommitted],
    [base, farm.git("rev-parse", edited.branch), false],
  );
  assert.equal(farm.git("show", `${edited.commit}:src/é x.txt`), "new");
  assert.deepEqual(
    [committed.changed_files, farm.git("log", "--format=%s", committed.branch)],
    [["own"], "own\nstart"],
  );
  assert.deepEqual(
    [failed.changed_files, failed.commit, failed.uncommitted, agents[2].spawn_attempt],
    [["half"], base, true, 1],
  );
  for (const tree of idle) assert.deepEqual([tree.commit, tree.changed_files], [base, []]);
  assert.equal(farm.git("status", "--porcelain"), "");
  assert.equal(farm.verify().errors, 0);
});

test("failing to isolate fails the launch", async (t) => {
  const farm = new Farm(t);
  const error = async () =>
    (await farm.work(done + ": > $HOME/ran", { isolation: "worktree" })).error;
  assert.match(await error(), /cannot isolate.*not a git repository/);
  farm.git("init");
  assert.match(await error(), /cannot isolate.*no commit yet/);
  assert.ok(!farm.has("ran"));
});

test("cancelling ends a checkout that hangs", async (t) => {
  const farm = new Farm(t);
  farm.makeRepository();
  farm.write("project/.git/info/attributes", "*.txt filter=slow\n");
  farm.git("config", "filter.slow.smudge", "echo started > $HOME/filter; sleep 600");
  const fleet = farm.spawn(isolated(done));
  await farm.line("filter");
  assert.equal(farm.call("cancel_fleet", fleet).still_running, 0);
  assert.deepEqual(farm.workers(), []);
});

test("clean removes what is finished and merged, and nothing else", async (t) => {
  const farm = new Farm(t);
  farm.makeRepository();
  const artifact = declare({ outcome: "done", artifacts: ["dist"] }) + "echo it | tee dist";
  const scripts = [done, done + ": > merged", done + ": > unmerged", ": > uncommitted", artifact];
  const agents = await farm.ended(farm.spawn(...scripts.map((script) => isolated(script))));
  const busy = farm.spawn(isolated("echo here > $HOME/busy; " + awaitFile("go") + done));
  await farm.line("busy");
  farm.git("merge", agents[1].worktree.branch);
  const left = () => agents.map((agent) => existsSync(agent.worktree.path));

  assert.match(farm.run(["clean", "--dry-run"]).stdout, /Would remove/);
  assert.deepEqual(left(), [true, true, true, true, true]);
  const { stdout, status } = farm.run(["clean"]);
  assert.equal(status, 0);
  assert.match(
    stdout,
    /not merged\n.*uncommitted changes\n.*ignores its artifact dist\n.*at work in it\n/,
  );
  assert.deepEqual(left(), [false, false, true, true, true]);
  assert.equal(farm.git("branch", "--list", "meshledger/*").split("\n").length, 4);

  const attempts = () => readdirSync(join(farm.ledger, "attempts")).length;
  assert.equal(attempts(), 6);
  farm.run(["clean", "--older-than", "0"]);
  assert.equal(attempts(), 1);
  assert.equal(farm.run(["clean", "--older-than", "soon"]).status, 2);
  farm.write("go");
  assert.equal((await farm.ended(busy))[0].status, "complete");
  assert.equal(farm.verify().errors, 0);
});
