// What a worktree holds besides the commit's own files.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { agentOf, done } from "../support/worker_home.mjs";
import { farmWithHosts, resultOf, resultPathIn, writing } from "../support/hosts.mjs";
import { Isolated } from "../support/worktree_home.mjs";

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
    const { farm } = await farmWithHosts(t, function* (prompt, tools) {
      yield shell("touch barred");
      yield shell("touch allowed");
      yield writing(tools, resultPathIn(prompt), resultOf());
      return "Tried.";
    });
    const trust = `[projects.${JSON.stringify(farm.cwd)}]\ntrust_level = "trusted"\n`;
    farm.write(".codex/config.toml", farm.read(".codex/config.toml") + trust);
    farm.write("project/.git/info/exclude", `${file}\n`);
    farm.write(`project/${file}`, rule);
    const agent = await farm.work("Touch", { runtime, access: "write", isolation: "worktree" });
    assert.deepEqual([agent.error, agent.worktree.changed_files], [undefined, ["allowed"]]);
    farm.git("merge", agent.worktree.branch);
    assert.match(farm.text(["clean"]), /^Removed/);
  });
}

test("Claude Code's rules for files cover the worktree's copies, however they name them", async (t) => {
  const names = ["absolute", "home", "rooted", "asked", "free"];
  const { farm } = await farmWithHosts(t, function* (prompt, tools) {
    for (const name of names) yield writing(tools, `${name}/file`, "x");
    yield writing(tools, resultPathIn(prompt), resultOf());
    return "Tried.";
  });
  const settings = (permissions) => JSON.stringify({ permissions });
  farm.write(
    ".claude/settings.json",
    settings({ deny: ["Edit(~/project/home/**)", "Edit(~/project/**)"] }),
  );
  farm.write(
    "project/.claude/settings.local.json",
    settings({
      deny: [`Edit(/${farm.cwd}/absolute/**)`, "Edit(/rooted/**)"],
      ask: [`Edit(/${farm.cwd}/asked/**)`],
    }),
  );
  const agent = await farm.work("Write", {
    runtime: "claude-cli",
    access: "write",
    isolation: "worktree",
  });
  assert.deepEqual([agent.error, agent.worktree.changed_files], [undefined, ["free/file"]]);
});

test("host settings are copied from any folder and through links, ignored or not", async (t) => {
  const farm = new Isolated(t);
  farm.write("dotfiles/opencode.json", "linked\n");
  farm.write("dotfiles/codex/config.toml", "folder\n");
  farm.write("project/src/.claude/settings.local.json", "nested\n");
  farm.script("project/.claude/hooks/guard", "echo hook");
  farm.shell(`ln -s ../dotfiles/opencode.json .; ln -s ../dotfiles/codex .codex
    git worktree add -q .claude/worktrees/other`);
  const look = `cat opencode.json .codex/config.toml src/.claude/*; .claude/hooks/guard; ls .claude`;
  const agent = await farm.work(`${done} cd ..; ${look}; : > new`, {
    isolation: "worktree",
    cwd: "src",
  });
  assert.equal(agent.output.trim(), "answer\nlinked\nfolder\nnested\nhook\nhooks");
  assert.deepEqual([agent.worktree.changed_files, agent.worktree.uncommitted], [["new"], false]);
  assert.equal(farm.git("diff", "--name-only", "main", agent.worktree.commit), "new");
});

test("ignored files that .worktreeinclude lists are copied, and never committed", async (t) => {
  const farm = new Isolated(t);
  farm.commit({
    ".gitignore": ".env\ncerts\n*.log\n",
    ".worktreeinclude": ".env\ncerts/\ndraft\n",
  });
  farm.write("project/.env", "PORT=4000\n", 0o600);
  for (const name of ["certs/a/key", "src/.env", "other.log", "draft"])
    farm.write(`project/${name}`);
  const [plain, forced, unignored, committed] = await farm.isolate(
    "cat .env; stat -c %a .env; find . -type f ! -name '.git*' | LC_ALL=C sort",
    "git add --force .env; : > new",
    ": > .gitignore",
    "git add --force .env; git commit -qm env",
  );
  assert.deepEqual(plain.output.trim().split("\n").slice(1), [
    ...["PORT=4000", "600"],
    ...["./.env", "./.worktreeinclude", "./certs/a/key", "./src/.env", "./src/old.txt"],
  ]);
  assert.equal(farm.git("diff", "--name-only", "main", forced.worktree.commit), "new");
  assert.equal(farm.git("diff", "--name-only", "main", unignored.worktree.commit), ".gitignore");
  assert.match(committed.error, /\.env is a copy of a local file/);
});

test("a worker's child gets the local files too", async (t) => {
  const farm = new Isolated(t);
  farm.write("project/.git/info/exclude", ".env\n.worktreeinclude\n");
  farm.write("project/.worktreeinclude", ".env\n");
  farm.write("project/.env", "PORT=4000\n");
  const child = agentOf(done + "cat .env > $HOME/seen", { isolation: "worktree" });
  farm.write("child", JSON.stringify({ agents: [child] }));
  await farm.isolate(`"$ML" call spawn_fleet - < $HOME/child`);
  assert.equal(await farm.line("seen"), "PORT=4000");
});

test("submodules are checked out at any depth, without their upstream", async (t) => {
  const farm = new Isolated(t);
  farm.addSubmodule();
  farm.shell(`cd lib; git checkout -q --detach; echo unpushed > README; git commit -qam unpushed
    cd ..; git -c diff.ignoreSubmodules=none commit -qam bump
    rm -rf ~/lib ~/inner`);
  const [agent] = await farm.isolate(
    "git submodule -q update --init; cat lib/README lib/inner/README; git -C lib remote get-url origin",
  );
  assert.equal(agent.output.trim(), `answer\nunpushed\ninner\n${farm.path}/lib`);
  assert.deepEqual([agent.status, agent.worktree.changed_files], ["complete", []]);
  assert.equal(farm.git("status", "--porcelain"), "");
});

test("a submodule is fetched if the origin lacks it, unless the user does without it", async (t) => {
  const farm = new Isolated(t);
  farm.addSubmodule();
  farm.git("worktree", "add", "../second");
  farm.cwd = join(farm.path, "second");
  const [fetched] = await farm.isolate("");
  assert.equal(readFileSync(join(fetched.worktree.path, "lib/README"), "utf8"), "lib\n");
  assert.deepEqual(farm.clean([fetched]), ["removed"]);

  farm.shell("git -C ../project submodule -q deinit --force lib");
  const [without] = await farm.isolate("");
  assert.equal(without.status, "complete");
  assert.ok(!existsSync(join(without.worktree.path, "lib/README")));
});
