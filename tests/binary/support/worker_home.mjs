// A home whose `command` runtime is a shell, so that a prompt is a stand-in worker's script.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { Home, program, until } from "./home.mjs";

export const writeResult = (fields) =>
  `echo '${JSON.stringify({ schema: "mf.agent.result/v1", summary: "s", ...fields })}' > "$RESULT_PATH"; `;
export const done = writeResult({ outcome: "done" }) + "echo answer; ";
export const awaitFile = (name) => `until [ -e "$HOME/${name}" ]; do sleep 0.02; done; `;

/** The briefing that follows a prompt is no script, so the shell must exit before it. */
export const agentOf = (script, more) => ({ role: "r", prompt: `${script}\nexit`, ...more });

export class WorkerHome extends Home {
  constructor(t, env = {}) {
    // This runs before the home is deleted, so that a test that fails leaves no worker behind.
    let home;
    t.after(() => home.cancelAll());
    super(t, {
      PATH: process.env.PATH,
      MESHLEDGER_COMMAND: '["bash"]',
      MESHLEDGER_DEFAULT_RUNTIME: "command",
      MESHFLEET_RETRY_BASE_MS: "1",
      ML: program,
      GIT_CONFIG_SYSTEM: process.env.MESHLEDGER_TEST_GITCONFIG,
      ...env,
    });
    home = this;
  }

  cancelAll() {
    for (const { id } of this.call("list_fleets", { all_repositories: true }).fleets)
      this.call("cancel_fleet", { fleet_id: id });
  }

  spawn(...agents) {
    const given = agents.map((agent) => (typeof agent === "string" ? agentOf(agent) : agent));
    return this.call("spawn_fleet", { agents: given });
  }

  agents({ fleet_id }) {
    return this.call("fleet_status", { fleet_id }).agents;
  }

  /** The agents, once all have ended. */
  async ended(fleet) {
    await this.collect(fleet);
    return this.agents(fleet);
  }

  async work(script, more) {
    return (await this.ended(this.spawn(agentOf(script, more))))[0];
  }

  /** The error of a refused call. */
  refusal(tool, args) {
    const { status, stdout } = this.run(["call", tool, JSON.stringify(args)]);
    if (status !== 1) throw new Error(`not refused: ${stdout}`);
    return JSON.parse(stdout);
  }

  /** A stand-in for a host's program. */
  script(name, body) {
    return this.write(name, `#!/bin/bash\n${body}\n`, 0o755);
  }

  /** The line that a worker writes to the file. */
  line(name) {
    return until(() => this.has(name) && this.read(name).match(/^(.*)\n/)?.[1]);
  }

  git(...args) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    // Unusual settings are for the program to cope with, and not for a test's own commands.
    const env = { ...this.env, GIT_CONFIG_SYSTEM: undefined };
    const options = { cwd: this.cwd, env, encoding: "utf8", stdio: "pipe" };
    return execFileSync("git", [...identity, ...args], options).trim();
  }

  /** From now on the server runs in a repository with one commit. */
  makeRepository() {
    this.write("project/src/old.txt", "old\n");
    this.write("project/.gitignore", "dist\n");
    this.cwd = join(this.path, "project");
    this.git("init", "--initial-branch=main");
    this.git("add", "--all");
    this.git("commit", "--message=start");
  }

  /** The command lines of the processes that are not meshledger itself. */
  workers() {
    return this.processes().filter((command) => !command.startsWith(program));
  }
}
