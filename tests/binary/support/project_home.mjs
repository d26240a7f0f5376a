// A user with a repository whose main branch has a project's file.

import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { WorktreeHome } from "./worktree_home.mjs";

export const projectFile = ".meshledger/project.yaml";

export class ProjectHome extends WorktreeHome {
  constructor(t) {
    super(t);
    this.env.TMPDIR = join(this.path, "tmp");
    mkdirSync(this.env.TMPDIR);
  }

  /** Commits the project's file. JSON is YAML too. */
  project(settings, files = {}) {
    const yaml = typeof settings === "string" ? settings : JSON.stringify(settings);
    this.commit({ [projectFile]: yaml, ...files });
  }

  /** What `meshledger test --json` gives, with its exit status. */
  async test(args = [], variables = {}) {
    const env = { ...this.env, ...variables };
    const { status, stdout, stderr } = await this.runAsync(["test", "--json", ...args], { env });
    return { status, stderr, ...JSON.parse(stdout) };
  }

  /** What a script prints when it is the project's only test. */
  async output(script, { variables, test, ...settings } = {}) {
    this.project({ ...settings, tests: { probe: { run: `(${script}) ; exit 9`, ...test } } });
    const { failures, stderr } = await this.test([], variables);
    if (failures?.[0]?.name !== "probe") throw new Error(stderr + JSON.stringify(failures));
    return failures[0].output_end;
  }

  leftovers() {
    return readdirSync(this.env.TMPDIR);
  }
}
