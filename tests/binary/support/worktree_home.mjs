// A user with a repository, whose workers are shell scripts that each get a worktree.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";

import { agentOf, done, WorkerHome } from "./worker_home.mjs";

const usualSettings = `[user]
name = test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
`;

/** Each of these changes what a plain git command does or prints. */
export const unusualGitSettings = `[submodule]
recurse = true
[safe]
bareRepository = explicit
[status]
showUntrackedFiles = no
[diff]
ignoreSubmodules = all
[core]
ignoreStat = true
[color]
ui = always
[clone]
defaultRemoteName = upstream
[log]
decorate = full
`;

export class WorktreeHome extends WorkerHome {
  constructor(t) {
    super(t);
    this.write(".gitconfig", usualSettings);
    this.makeRepository();
  }

  configure(settings) {
    this.write(".gitconfig", usualSettings + settings);
  }

  commit(files) {
    for (const [name, content] of Object.entries(files)) this.write(`project/${name}`, content);
    this.git("add", "--force", ...Object.keys(files));
    this.git("commit", "--message=change");
  }

  /** The submodule `lib`, which has the submodule `inner`. Each has a file README. */
  addSubmodule() {
    this.shell(`
      for name in inner lib; do
        git init -q ~/$name; echo $name > ~/$name/README
        git -C ~/$name add .; git -C ~/$name commit -qm start
      done
      git -C ~/lib submodule -q add ~/inner inner; git -C ~/lib commit -qm inner
      git submodule -q add ~/lib lib; git commit -qm lib
      git submodule -q update --init --recursive`);
  }

  /** The ended agents that ran these scripts, each of which says that it is done. */
  isolate(...scripts) {
    const agent = (script) => agentOf(`${done}${script}\ntrue`, { isolation: "worktree" });
    return this.ended(this.spawn(...scripts.map(agent)));
  }

  /** Why each agent's worktree stays, or "removed". The dry run must have said the same. */
  clean(agents) {
    const dryRun = this.text(["clean", "--dry-run"]);
    for (const { worktree } of agents) assert.ok(existsSync(worktree.path));
    const printed = this.text(["clean"]);
    assert.equal(dryRun.replaceAll("Would remove", "Removed"), printed);
    return agents.map(({ worktree: { path } }) => {
      if (!existsSync(path)) return "removed";
      return printed.split(`Kept ${path}: `)[1].split("\n")[0];
    });
  }
}
