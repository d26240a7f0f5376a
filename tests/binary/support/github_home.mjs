// A user whose remote is a GitHub with a protected main branch. The real gh sends every request to
// the mock's socket, and git reaches a bare repository through a stand-in for ssh.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { LandingHome } from "./landing_home.mjs";

const protection = `while read -r old new ref; do
  [[ $ref != refs/heads/main || -e ~/merging ]] || { echo "Protected branch" >&2; exit 1; }
done`;

export class GitHubHome extends LandingHome {
  /** `prepare` commits what main is to have before it is protected. */
  static async start(t, settings = "", prepare = () => {}) {
    const home = new GitHubHome(t, settings);
    prepare(home);
    home.addRemote();
    await home.serve();
    return home;
  }

  addRemote() {
    this.remote = join(this.path, "team/project.git");
    this.git("clone", "--bare", ".", this.remote);
    this.script("team/project.git/hooks/pre-receive", protection);
    this.env.GIT_SSH_COMMAND = this.script("ssh", 'cd ~ && eval "${@: -1}"');
    this.env.GIT_SSH_VARIANT = "simple";
    this.git("remote", "add", "origin", "git@github.localhost:team/project.git");
    this.git("fetch", "origin");
    this.git("clone", this.remote, "../forge");
  }

  async serve() {
    const socket = join(this.path, "github.socket");
    this.write(".config/gh/config.yml", `http_unix_socket: ${socket}\n`);
    this.write(".config/gh/hosts.yml", "github.localhost:\n  user: lead\n  oauth_token: right\n");
    Object.assign(this.env, { GH_HOST: "github.localhost", GH_NO_UPDATE_NOTIFIER: "1" });
    const state = this.write("github.json", JSON.stringify({ pulls: [] }));
    const script = fileURLToPath(new URL("github_server.mjs", import.meta.url));
    const server = spawn(process.execPath, [script, socket, state, this.remote], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.t.after(() => server.kill());
    await once(server.stdout, "data");
  }

  pulls() {
    return JSON.parse(this.read("github.json")).pulls;
  }

  editGitHub(edit) {
    const state = JSON.parse(this.read("github.json"));
    edit(state);
    this.write("github.json", JSON.stringify(state));
  }

  onRemote(...args) {
    return this.git("--git-dir", this.remote, ...args);
  }

  /** Runs a script in the forge's own clone, on that branch, and pushes. Gives the new tip. */
  atForge(branch, script) {
    return this.shell(
      `export GIT_CONFIG_SYSTEM=/dev/null GIT_COMMITTER_NAME=forge; cd ../forge
      git fetch -q; git switch -qC work origin/${branch}
      { ${script}; } >&2
      touch ~/merging; git push -q origin HEAD:${branch}; rm ~/merging
      git rev-parse HEAD`,
    ).trim();
  }

  /** Presses one of the three buttons. Gives the last commit that main gets. */
  merge(number, how) {
    const head = `origin/${this.pulls()[number - 1].headRefName}`;
    const buttons = {
      merge: `git merge -q --no-ff -m "Merge pull request" ${head}`,
      squash: `git merge -q --squash ${head} >/dev/null 2>&1; git commit -qm "Squash"`,
      rebase: `git cherry-pick $(git rev-list --reverse --no-merges HEAD..${head}) >/dev/null`,
    };
    const oid = this.atForge("main", buttons[how]);
    this.editGitHub(({ pulls }) => {
      Object.assign(pulls[number - 1], { state: "MERGED", mergeCommit: { oid } });
    });
    return oid;
  }

  /** The last move of each landing, oldest landing first. */
  moves() {
    return [...new Map(this.events("LandingMoved").map((move) => [move.landing, move])).values()];
  }
}
