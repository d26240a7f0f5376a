// What `clean` removes, and what it never does. Each run is compared with its dry run.

import assert from "node:assert/strict";
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { agentOf, writeResult } from "../support/worker_home.mjs";
import { unusualGitSettings, WorktreeHome } from "../support/worktree_home.mjs";

const agentsBranches = (home) => home.git("branch", "--list", "meshledger/*");

for (const [name, settings] of [
  ["usual", ""],
  ["odd", unusualGitSettings],
]) {
  test(`the only copy of anything keeps a worktree, under ${name} git settings`, async (t) => {
    const home = new WorktreeHome(t);
    home.commit({
      ".gitignore": ".env\n*.log\nnode_modules\nbuild\n",
      ".worktreeinclude": ".env\n",
    });
    home.write("project/.env", "PORT=4000\n");
    home.write("project/same.log", "same\n");
    home.addSubmodule();
    home.configure(settings);
    const sideCommit = "git switch -qc side; git commit -q --allow-empty -m s; git switch -qd @~";
    const cases = [
      ["", /^removed/],
      ["mkdir -p node_modules/a; : > node_modules/a/b; chmod -R a-w node_modules", /^removed/],
      ["echo same > same.log; ln -s ~/project/src node_modules", /^removed/],
      ["echo other > same.log", /ignores same\.log/],
      ["mkdir build; echo precious > build/notes", /ignores build\/notes/],
      [
        "git -C lib commit -q --allow-empty -m detached; git submodule -q update",
        /submodule lib has the only copy of the commit/,
      ],
      ["echo KEY=1 >> .env", /ignores \.env/],
      ["git init -q src", /ignores src\/\.git/],
      ["git update-index --skip-worktree src/old.txt; : > src/old.txt", /old\.txt has uncommitted/],
      ["cd lib; echo notes >> $(git rev-parse --git-path info/exclude); : > notes", /lib\/notes/],
      [`cd lib/inner; ${sideCommit}`, /submodule lib\/inner has the only copy of the commit/],
      ["cd lib; echo stashed > README; git stash -q", /submodule lib has the only copy/],
      ["rm -rf lib; mkdir lib; echo precious > lib/notes", /lib\/notes/],
      ["git worktree lock .", /locked/],
    ];
    const agents = await home.isolate(...cases.map(([script]) => script));
    home.clean(agents).forEach((fate, index) => assert.match(fate, cases[index][1]));
    assert.equal(agentsBranches(home).split("\n").length, cases.length - 3);
    assert.ok(home.has("project/src/old.txt") && home.has("project/lib/inner/README"));
  });
}

test("the repository of a submodule whose files are gone keeps a worktree", async (t) => {
  const home = new WorktreeHome(t);
  home.addSubmodule();
  const agents = await home.isolate(
    `git submodule -q add ~/inner second; git -C second commit -q --allow-empty -m own
    git rm -qf second`,
  );
  assert.match(home.clean(agents)[0], /modules\/second has the only copy of the commit/);
});

test("a copy of a local file keeps a worktree once the original is gone", async (t) => {
  const home = new WorktreeHome(t);
  home.commit({ ".gitignore": ".env\n", ".worktreeinclude": ".env\n" });
  const original = home.write("project/.env", "PORT=4000\n");
  const agents = await home.isolate("");
  rmSync(original);
  assert.match(home.clean(agents)[0], /ignores \.env/);
  home.write("project/.env", "PORT=5000\n");
  assert.deepEqual(home.clean(agents), ["removed"]);
});

test("work that was squashed or picked counts as merged, and a part of it does not", async (t) => {
  const home = new WorktreeHome(t);
  home.commit({ list: "1\n2\n3\n4\n5\n", mine: "base\n", ".gitattributes": "mine merge=keep\n" });
  home.git("config", "merge.keep.driver", "true");
  const twice = (name) => `echo a > ${name}; git add .; git commit -qm a; echo b > ${name}2`;
  const agents = await home.isolate(
    `${twice("squashed")}; sed -i s/1/one/ list`,
    twice("picked"),
    twice("half"),
    "echo theirs > mine",
    ": > gone; git add .; git commit -qm a; rm gone",
  );
  const [squashed, picked, half] = agents.map(({ worktree }) => worktree);
  home.commit({ list: "1\n2\nthree\n4\n5\n", mine: "ours\n" });
  home.git("merge", "--squash", squashed.branch);
  home.git("commit", "--message=squashed");
  home.commit({ squashed: "changed since\n" });
  home.git("cherry-pick", `${picked.base}..${picked.branch}`);
  home.git("cherry-pick", `${half.branch}~`);
  assert.deepEqual(
    home.clean(agents).map((fate) => fate.replace(/.* are /, "")),
    ["removed", "removed", "not merged", "not merged", "not merged"],
  );
});

test("work that was squashed as part of another agent's counts as merged", async (t) => {
  const home = new WorktreeHome(t);
  const [first] = await home.isolate("echo one > file");
  const [second] = await home.isolate(`git merge -q ${first.worktree.branch}; echo two > file`);
  home.git("merge", "--squash", second.worktree.branch);
  home.git("commit", "--message=squashed");
  assert.deepEqual(home.clean([first, second]), ["removed", "removed"]);
  assert.equal(agentsBranches(home), "");
});

test("a checkout that failed half way is removed, unless somebody has put a file in it", async (t) => {
  const home = new WorktreeHome(t);
  home.commit({ ".gitattributes": "vault filter=locked\n", vault: "x\n" });
  home.configure('[filter "locked"]\nsmudge = false\nclean = cat\nrequired = true\n');
  const agents = await home.isolate("", "");
  assert.match(agents[0].error, /cannot isolate.*filter/s);
  home.shell(`: > ${agents[1].worktree.path}/notes`);
  assert.deepEqual(home.clean(agents), ["removed", "notes has uncommitted changes"]);
  assert.equal(agentsBranches(home).split("\n").length, 1);
});

test("a worktree whose repository has moved stays until git has repaired it", async (t) => {
  const home = new WorktreeHome(t);
  const agents = await home.isolate("");
  renameSync(home.cwd, join(home.path, "moved"));
  home.cwd = join(home.path, "moved");
  home.shell(home.clean(agents)[0].match(/`(git worktree repair .*)`/)[1]);
  assert.deepEqual(home.clean(agents), ["removed"]);
});

test("an artifact keeps the folder of an old attempt", async (t) => {
  const home = new WorktreeHome(t);
  const script = `review=$(dirname "$RESULT_PATH")/review.md; echo fine | tee "$review"
    ${writeResult({ outcome: "done", artifacts: ["FILE"] })} sed -i "s|FILE|$review|" "$RESULT_PATH"`;
  await home.ended(home.spawn(agentOf(script)));
  assert.match(home.text(["clean", "--older-than", "0"]), /holds the artifact outbox\/review\.md/);
  assert.equal(readdirSync(join(home.ledger, "attempts")).length, 1);
});
