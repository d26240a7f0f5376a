// What the automatic commit refuses, and what it must not.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import test from "node:test";

import { achieved, GoalHome, outcomes, task } from "../support/goal_home.mjs";
import { unusualGitSettings, WorktreeHome } from "../support/worktree_home.mjs";

const markers = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";

/** The branches `other-text` and `other-binary` each conflict with main in that file. */
function withConflicts(home) {
  home.commit({ text: "base\n", binary: "\0base" });
  for (const name of ["text", "binary"]) {
    home.git("switch", "--create", `other-${name}`, "main");
    home.commit({ [name]: name === "text" ? "theirs\n" : "\0theirs" });
  }
  home.git("switch", "main");
  home.commit({ text: "ours\n", binary: "\0ours" });
}

async function expectRefusals(home, cases) {
  const agents = await home.isolate(...cases.map(([script]) => script));
  agents.forEach(({ status, error, worktree }, index) => {
    const [script, reason] = cases[index];
    assert.deepEqual([status, worktree.commit], ["failed", ""], script);
    assert.match(error, reason);
    assert.ok(error.endsWith(`kept in ${worktree.path}`) && existsSync(worktree.path));
    assert.equal(
      home.git("log", "--author=meshledger.invalid", "--format=%s", worktree.branch),
      "",
    );
  });
  assert.ok(!home.clean(agents).includes("removed"));
  assert.equal(home.verify().errors, 0);
}

async function expectCommits(home, scripts) {
  const agents = await home.isolate(...scripts);
  agents.forEach(({ error, worktree }, index) => {
    assert.deepEqual([error, worktree.uncommitted], [undefined, false], scripts[index]);
    assert.notEqual(worktree.commit, worktree.base, scripts[index]);
  });
}

for (const [name, settings] of [
  ["usual", ""],
  ["odd", unusualGitSettings],
]) {
  test(`harmful work is refused by file and reason, and kept, under ${name} git settings`, async (t) => {
    const home = new WorktreeHome(t);
    home.commit({ ".gitignore": "node_modules/\n" });
    home.write("project/node_modules/a/index.js");
    withConflicts(home);
    home.addSubmodule();
    home.configure(settings);
    const commit = "git add -A; git commit -qm own";
    await expectRefusals(home, [
      ["git merge other-text", /text has conflict markers/],
      [`git merge other-text; ${commit}`, /text has conflict markers/],
      ["git merge other-binary", /binary has a conflict that is not resolved/],
      [`printf '${markers}' > new`, /new has conflict markers/],
      ["git init -q site; : > site/page", /site\/ is a git repository of its own/],
      ["git clone -q ~/inner site; git add site", /site is a git repository of its own/],
      ["ln -s ~/project/node_modules .", /node_modules is a link to .* an absolute path/],
      ["ln -s ../../elsewhere src/link", /src\/link is a link to .* outside the worktree/],
      ["ln -s src node_modules", /node_modules is a link that would replace an untracked folder/],
      ["env > new", /new holds the worker's token/],
      [`env > new; ${commit}; git rm -q new`, /history of its branch holds the worker's token/],
      ["echo precious > lib/inner/notes", /lib\/inner\/notes is not committed in its submodule/],
      [`cd lib; : > new; ${commit}`, /lib is a submodule at the commit \w+, which only this/],
    ]);
  });
}

test("a worker's own commit is screened though it has pushed it, or put a branch on it", async (t) => {
  const home = new WorktreeHome(t);
  withConflicts(home);
  home.configure("[core]\nlogAllRefUpdates = false\n");
  const commit = "git add -A; git commit -qm own";
  const [conflicted, leaking] = await home.isolate(
    `git merge other-text; ${commit}; git branch backup`,
    `env > new; ${commit}; git update-ref refs/remotes/origin/fix @`,
  );
  assert.match(conflicted.error, /text has conflict markers/);
  assert.match(leaking.error, /new holds the worker's token/);
});

test("work that only resembles the harmful is committed", async (t) => {
  const home = new WorktreeHome(t);
  home.commit({ "manual.md": markers, ".gitattributes": "fixture conflict-marker-size=32\n" });
  withConflicts(home);
  home.addSubmodule();
  await expectCommits(home, [
    "git merge other-text; echo both > text",
    "git merge other-binary; git checkout --ours binary; git add binary",
    "printf 'Heading\n=======\n' > new.rst",
    "echo more >> manual.md",
    "mv manual.md moved.md",
    `printf '${markers}' > fixture`,
    "ln -s ../text src/link; ln -s absent dangling",
    "mv src source; ln -s source src",
    "rm text; mkdir text; : > text/-a; : > ':(b'",
    "git submodule -q add ~/inner second",
    "git -C lib checkout -q HEAD~; rm -rf lib/inner",
    "mkdir many; cd many; seq 900 | xargs touch",
  ]);
});

test("the automatic commit keeps to other agents' claims", async (t) => {
  const home = new WorktreeHome(t);
  home.call("claim_paths", { paths: ["src", "api"] }, home.as("alice"));
  const held = /src\/old.txt is held by alice, who claimed src\/\*\*/;
  await expectRefusals(home, [
    ["echo mine > src/old.txt", held],
    ["mv src/old.txt moved", held],
    ["git rm -q src/old.txt; git commit -qm own", held],
    ["mkdir api; : > api/new", /api\/new is held by alice/],
  ]);

  home.git("switch", "--create", "alices");
  home.commit({ "src/old.txt": "hers\n" });
  home.git("switch", "main");
  await expectCommits(home, [
    `"$ML" call claim_paths '{"paths": ["own"]}'; : > own`,
    "git merge -q alices; : > new",
    "git merge -q --no-ff --no-commit alices",
  ]);
});

test("a commit that git cannot make fails the agent", async (t) => {
  const home = new WorktreeHome(t);
  await expectRefusals(home, [
    [": > new; : > $(git rev-parse --git-dir)/index.lock", /git add failed: .*index\.lock/],
  ]);
});

test("a task whose work is refused fails on each attempt, and frees no dependent", (t) => {
  const home = new GoalHome(t);
  home.makeRepository();
  const commit = "git add link; git -c user.name=a -c user.email=a@example.com commit -qm own";
  const result = home.mesh(
    [
      task("link", `ln -s /usr link; ${commit}; ${achieved}`),
      task("next", achieved, { depends_on: ["link"] }),
    ],
    { isolation: "worktree", max_attempts: 2 },
  );
  assert.equal(outcomes(result)[0], "failed:child_error");
  assert.match(result.tasks[0].failure.message, /link is a link to \/usr/);
  assert.equal(result.tasks[0].worktree.commit, "");
  assert.deepEqual(home.starts(), ["link", "link"]);
  assert.equal(home.verify().errors, 0);
});

test("an edit outside a sparse checkout is committed with the rest", async (t) => {
  const home = new WorktreeHome(t);
  home.commit({ "a/x": "1", "b/y": "1" });
  home.git("sparse-checkout", "set", "a");
  const [{ worktree }] = await home.isolate("mkdir -p b; echo 2 > b/y; echo 2 > a/x");
  assert.equal(home.git("diff", "--name-only", "main", worktree.commit), "a/x\nb/y");
});
