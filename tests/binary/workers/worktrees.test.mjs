import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { agentOf, awaitFile, done, WorkerHome, writeResult } from "../support/worker_home.mjs";

const isolated = (script, more) => agentOf(script, { isolation: "worktree", ...more });

test("each agent's work is committed to a branch of its own, and the checkout is untouched", async (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  home.script("project/.git/hooks/pre-commit", "exit 1");
  const base = home.git("rev-parse", "HEAD");
  const agents = await home.ended(
    home.spawn(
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
    [base, home.git("rev-parse", edited.branch), false],
  );
  assert.equal(home.git("show", `${edited.commit}:src/é x.txt`), "new");
  assert.deepEqual(
    [committed.changed_files, home.git("log", "--format=%s", committed.branch)],
    [["own"], "own\nstart"],
  );
  assert.deepEqual(
    [failed.changed_files, failed.commit, failed.uncommitted, agents[2].spawn_attempt],
    [["half"], base, true, 1],
  );
  for (const tree of idle) assert.deepEqual([tree.commit, tree.changed_files], [base, []]);
  assert.equal(home.git("status", "--porcelain"), "");
  assert.equal(home.verify().errors, 0);
});

test("failing to isolate fails the launch", async (t) => {
  const home = new WorkerHome(t);
  const error = async () =>
    (await home.work(done + ": > $HOME/ran", { isolation: "worktree" })).error;
  assert.match(await error(), /cannot isolate.*not a git repository/);
  home.git("init");
  assert.match(await error(), /cannot isolate.*no commit yet/);
  assert.ok(!home.has("ran"));
});

for (const [step, filter] of [
  ["checkout", "smudge"],
  ["commit", "clean"],
]) {
  test(`cancelling ends a ${step} that hangs`, async (t) => {
    const home = new WorkerHome(t);
    home.makeRepository();
    home.write("project/.git/info/attributes", "*.txt filter=slow\n");
    home.git("config", `filter.slow.${filter}`, "echo started > $HOME/filter; sleep 600");
    const fleet = home.spawn(isolated(done + "echo new > new.txt"));
    await home.line("filter");
    assert.equal(home.call("cancel_fleet", fleet).still_running, 0);
    assert.equal(home.agents(fleet)[0].stopped_reason, "cancelled");
    assert.deepEqual(home.workers(), []);
  });
}

test("a checkout that was cut short is done again, and not taken for deletions", async (t) => {
  const home = new WorkerHome(t, { MESHLEDGER_MAX_WORKERS: "1" });
  home.makeRepository();
  home.write("project/.git/info/attributes", "*.txt filter=slow\n");
  home.git("config", "filter.slow.smudge", "mkdir $HOME/once && sleep 600; cat");
  const terms = {
    payload: "p",
    max_turns: 2,
    timeout_ms: 1500,
    turn_timeout_ms: 1500,
    wake_peer: true,
  };
  const fleet = home.spawn(awaitFile("ask") + `"$ML" call ask_peer - < $HOME/ask`, isolated(done));
  home.write("ask", JSON.stringify({ ...terms, to_agent_id: fleet.agent_ids[1] }));
  const [, { status, worktree }] = await home.ended(fleet);
  assert.deepEqual([status, worktree.changed_files, home.has("once")], ["complete", [], true]);
});

test("work off its branch is left uncommitted, with a warning", async (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  const lines = writeResult({ outcome: "done", summary: "One\n\nTwo" }) + "echo it | tee new";
  const agents = await home.ended(
    home.spawn(
      ...[done + "git checkout -qb other; : > new", lines].map((script) => isolated(script)),
    ),
  );
  const { worktree, diagnostics } = agents[0];
  assert.deepEqual([worktree.uncommitted, diagnostics[0].code], [true, "NOT_COMMITTED"]);
  assert.equal(home.git("log", "-1", "--format=%B", agents[1].worktree.commit), "One\n\nTwo");
});

test("clean removes what is finished and merged, and nothing else", async (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  const artifact = writeResult({ outcome: "done", artifacts: ["dist"] }) + "echo it | tee dist";
  const scripts = [
    done,
    done + ": > merged",
    done + ": > unmerged",
    ": > uncommitted",
    artifact,
    ": > dist",
  ];
  const agents = await home.ended(home.spawn(...scripts.map((script) => isolated(script))));
  const busy = home.spawn(isolated("echo here > $HOME/busy; " + awaitFile("go") + done));
  await home.line("busy");
  home.git("merge", agents[1].worktree.branch);
  home.git("checkout", "--detach", agents[2].worktree.branch);
  const left = () => agents.map((agent) => existsSync(agent.worktree.path));

  assert.match(home.run(["clean", "--dry-run"]).stdout, /Would remove/);
  assert.deepEqual(left(), Array(6).fill(true));
  const { stdout, status } = home.run(["clean"]);
  assert.equal(status, 0);
  assert.match(
    stdout,
    /not merged\n.*uncommitted changes\n.*ignores dist.*\n.*ignores dist.*\n.*at work in it\n/,
  );
  assert.deepEqual(left(), [false, false, true, true, true, true]);
  assert.equal(home.git("branch", "--list", "meshledger/*").split("\n").length, 5);

  const attempts = () => readdirSync(join(home.ledger, "attempts")).length;
  assert.equal(attempts(), 7);
  home.run(["clean", "--older-than", "0"]);
  assert.equal(attempts(), 1);
  assert.equal(home.run(["clean", "--older-than", "soon"]).status, 2);
  home.write("go");
  assert.equal((await home.ended(busy))[0].status, "complete");
  assert.equal(home.verify().errors, 0);
});
