// What a worktree holds besides the commit's own files.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { fileWriteCall, homeWithHosts, resultOf, resultPathIn } from "../support/hosts.mjs";
import { agentOf, done } from "../support/worker_home.mjs";
import { WorktreeHome } from "../support/worktree_home.mjs";

const denials = {
  "claude-cli": {
    file: ".claude/settings.json",
    rule: JSON.stringify({ permissions: { deny: ["Bash(touch barred)"] } }),
    shell: (command) => ["Bash", { command }],
  },
  "opencode-cli": {
    file: ".opencode/opencode.json",
    rule: JSON.stringify({
      $schema: "https://opencode.ai/config.json",
      permission: { bash: { "touch barred": "deny" } },
    }),
    shell: (command) => ["bash", { command, description: "touch" }],
  },
  "codex-cli": {
    file: ".codex/rules/local.rules",
    rule: 'prefix_rule(pattern = ["touch", "barred"], decision = "forbidden")\n',
    shell: (cmd) => ["exec_command", { cmd }],
  },
};

for (const [runtime, { file, rule, shell }] of Object.entries(denials)) {
  test(`${runtime} obeys a deny rule that git ignores, in a worktree too`, async (t) => {
    const { home } = await homeWithHosts(t, function* (prompt, tools) {
      yield shell("touch barred");
      yield shell("touch allowed");
      yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
      return "Tried.";
    });
    const trust = `[projects.${JSON.stringify(home.cwd)}]\ntrust_level = "trusted"\n`;
    home.write(".codex/config.toml", home.read(".codex/config.toml") + trust);
    home.write("project/.git/info/exclude", `${file}\n`);
    home.write(`project/${file}`, rule);
    const agent = await home.work("Touch", { runtime, access: "write", isolation: "worktree" });
    assert.deepEqual([agent.error, agent.worktree.changed_files], [undefined, ["allowed"]]);
    home.git("merge", agent.worktree.branch);
    assert.match(home.text(["clean"]), /^Removed/);
  });
}

test("Claude Code's rules for files cover the worktree's copies, however they name them", async (t) => {
  const names = ["absolute", "home", "rooted", "asked", "free"];
  const { home } = await homeWithHosts(t, function* (prompt, tools) {
    for (const name of names) yield fileWriteCall(tools, `${name}/file`, "x");
    yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
    return "Tried.";
  });
  const settings = (permissions) => JSON.stringify({ permissions });
  home.write(
    ".claude/settings.json",
    settings({ deny: ["Edit(~/project/home/**)", "Edit(~/project/**)"] }),
  );
  home.write(
    "project/.claude/settings.local.json",
    settings({
      deny: [`Edit(/${home.cwd}/absolute/**)`, "Edit(/rooted/**)"],
      ask: [`Edit(/${home.cwd}/asked/**)`],
    }),
  );
  const agent = await home.work("Write", {
    runtime: "claude-cli",
    access: "write",
    isolation: "worktree",
  });
  assert.deepEqual([agent.error, agent.worktree.changed_files], [undefined, ["free/file"]]);
});

test("host settings are copied from any folder and through links, ignored or not", async (t) => {
  const home = new WorktreeHome(t);
  home.write("dotfiles/opencode.json", "linked\n");
  home.write("dotfiles/codex/config.toml", "folder\n");
  home.write("project/src/.claude/settings.local.json", "nested\n");
  home.script("project/.claude/hooks/guard", "echo hook");
  home.shell(`ln -s ../dotfiles/opencode.json .; ln -s ../dotfiles/codex .codex
    git worktree add -q .claude/worktrees/other`);
  const look = `cat opencode.json .codex/config.toml src/.claude/*; .claude/hooks/guard; ls .claude`;
  const agent = await home.work(`${done} cd ..; ${look}; : > new`, {
    isolation: "worktree",
    cwd: "src",
  });
  assert.equal(agent.output.trim(), "answer\nlinked\nfolder\nnested\nhook\nhooks");
  assert.deepEqual([agent.worktree.changed_files, agent.worktree.uncommitted], [["new"], false]);
  assert.equal(home.git("diff", "--name-only", "main", agent.worktree.commit), "new");
});

test("ignored files that .worktreeinclude lists are copied, and never committed", async (t) => {
  const home = new WorktreeHome(t);
  home.commit({
    ".gitignore": ".env\ncerts\n*.log\n",
    ".worktreeinclude": ".env\ncerts/\ndraft\n",
  });
  home.write("project/.env", "PORT=4000\n", 0o600);
  for (const name of ["certs/a/key", "src/.env", "other.log", "draft"])
    home.write(`project/${name}`);
  const [plain, forced, unignored, committed] = await home.isolate(
    "cat .env; stat -c %a .env; find . -type f ! -name '.git*' | LC_ALL=C sort",
    "git add --force .env; : > new",
    ": > .gitignore",
    "git add --force .env; git commit -qm env",
  );
  assert.deepEqual(plain.output.trim().split("\n").slice(1), [
    ...["PORT=4000", "600"],
    ...["./.env", "./.worktreeinclude", "./certs/a/key", "./src/.env", "./src/old.txt"],
  ]);
  assert.equal(home.git("diff", "--name-only", "main", forced.worktree.commit), "new");
  assert.equal(home.git("diff", "--name-only", "main", unignored.worktree.commit), ".gitignore");
  assert.match(committed.error, /\.env is a copy of a local file/);
});

test("a worker's child gets the local files too", async (t) => {
  const home = new WorktreeHome(t);
  home.write("project/.git/info/exclude", ".env\n.worktreeinclude\n");
  home.write("project/.worktreeinclude", ".env\n");
  home.write("project/.env", "PORT=4000\n");
  const child = agentOf(done + "cat .env > $HOME/seen", { isolation: "worktree" });
  home.write("child", JSON.stringify({ agents: [child] }));
  await home.isolate(`"$ML" call spawn_fleet - < $HOME/child`);
  assert.equal(await home.line("seen"), "PORT=4000");
});

test("submodules are checked out at any depth, without their upstream", async (t) => {
  const home = new WorktreeHome(t);
  home.addSubmodule();
  home.shell(`cd lib; git checkout -q --detach; echo unpushed > README; git commit -qam unpushed
    cd ..; git -c diff.ignoreSubmodules=none commit -qam bump
    rm -rf ~/lib ~/inner`);
  const [agent] = await home.isolate(
    "git submodule -q update --init; cat lib/README lib/inner/README; git -C lib remote get-url origin",
  );
  assert.equal(agent.output.trim(), `answer\nunpushed\ninner\n${home.path}/lib`);
  assert.deepEqual([agent.status, agent.worktree.changed_files], ["complete", []]);
  assert.equal(home.git("status", "--porcelain"), "");
});

test("a submodule is fetched if the origin lacks it, unless the user does without it", async (t) => {
  const home = new WorktreeHome(t);
  home.addSubmodule();
  home.git("worktree", "add", "../second");
  home.cwd = join(home.path, "second");
  const [fetched] = await home.isolate("");
  assert.equal(readFileSync(join(fetched.worktree.path, "lib/README"), "utf8"), "lib\n");
  assert.deepEqual(home.clean([fetched]), ["removed"]);

  home.shell("git -C ../project submodule -q deinit --force lib");
  const [without] = await home.isolate("");
  assert.equal(without.status, "complete");
  assert.ok(!existsSync(join(without.worktree.path, "lib/README")));
});
