// A home with its own installed copy of the program, which a test replaces with a later release.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";

import { program, until } from "./home.mjs";
import { awaitFile, WorkerHome } from "./worker_home.mjs";

/** Builds of today's code with a higher version of the format, or only of the index. */
export const later = { format: `${program}_later_format`, index: `${program}_later_index` };

/** The start of a worker's script. It notes each launch, and then waits for `home.write("go")`. */
export const held = (name) => `echo >> "$HOME/${name}.launches"; ${awaitFile("go")}`;

export class UpgradeHome extends WorkerHome {
  constructor(t, env) {
    super(t, env);
    mkdirSync(join(this.path, "bin"));
    this.program = this.env.ML = join(this.path, "bin/meshledger");
    this.install(program);
  }

  /** As a package manager does, while the old file is still running. */
  install(file) {
    copyFileSync(file, `${this.program}.new`);
    renameSync(`${this.program}.new`, this.program);
  }

  /** The first command of the new release raises the ledger, and dispatches nothing. */
  upgrade(file = later.format) {
    this.install(file);
    this.raise();
  }

  raise() {
    this.call("save_fleet_template", { name: "any", agents: [{ role: "r", prompt: "p" }] });
  }

  run(args, options) {
    const usual = { env: this.env, cwd: this.cwd, encoding: "utf8" };
    return spawnSync(this.program, args, { ...usual, ...options });
  }

  serve(options) {
    return super.serve({ file: this.program, ...options });
  }

  launches(name) {
    return this.has(`${name}.launches`) ? this.read(`${name}.launches`).length : 0;
  }

  launched(...names) {
    return until(() => names.every((name) => this.launches(name) > 0));
  }

  /** The paths of the files of that name in all attempts' folders. */
  attemptFiles(name) {
    const attempts = join(this.ledger, "attempts");
    return readdirSync(attempts)
      .filter((attempt) => readdirSync(join(attempts, attempt)).includes(name))
      .map((attempt) => join(attempts, attempt, name));
  }

  /** A process that runs the subcommand on this ledger. */
  pidOf(subcommand) {
    const words = `\0${subcommand}\0--ledger\0${this.ledger}\0`;
    return readdirSync("/proc").find((pid) => commandLineOf(pid).includes(words));
  }

  /** Waits, without running any command, until no supervisor, delegate or dispatcher is left. */
  settled() {
    // One of them can start another and end, between two steps of a look.
    let emptyLooks = 0;
    return until(() => {
      const isBusy = ["supervise", "delegate", "steward"].some((name) => this.pidOf(name));
      emptyLooks = isBusy ? 0 : emptyLooks + 1;
      return emptyLooks === 10;
    });
  }

  assertClean() {
    const { errors, warnings } = this.verify();
    assert.deepEqual([errors, warnings], [0, 0]);
    for (const name of ["outcome", "token", "environment"])
      assert.deepEqual(this.attemptFiles(name), []);
  }
}

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
}
