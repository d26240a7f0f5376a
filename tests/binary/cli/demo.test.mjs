import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home } from "../support/home.mjs";

test("the demo lands a revised change, catches a forgery, and touches nothing of the user's", (t) => {
  const home = new Home(t, { PATH: process.env.PATH, MESHLEDGER_DEFAULT_RUNTIME: "claude-cli" });
  home.env.TMPDIR = home.path;
  home.env.GIT_DIR = join(home.path, "elsewhere");
  home.write(".gitconfig", "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n");
  const { status, stdout, stderr } = home.run(["demo"]);
  assert.deepEqual([status, stderr], [0, ""], stdout);
  assert.match(stdout, /All tests pass.*FAIL: a lost upload.*Revision 1.*signed ballot/s);
  assert.match(stdout, /landed on main.*APPROVED.*Verdict: clean.*test_results.*Verdict: CAUGHT/s);
  assert.deepEqual(readdirSync(home.path), [".gitconfig"]);
});

test("the demo says what it lacks, and runs without a sandbox only if it is told to", (t) => {
  const home = new Home(t);
  home.env.PATH = join(home.path, "bin");
  mkdirSync(home.env.PATH);
  assert.match(home.failure(2, ["demo"]), /git is not on PATH/);

  for (const name of ["git", "sh"]) {
    const path = execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
    symlinkSync(path.trim(), join(home.env.PATH, name));
  }
  assert.match(home.failure(2, ["demo"]), /bubblewrap.*MESHLEDGER_SANDBOX=off meshledger demo/s);
  home.env.MESHLEDGER_SANDBOX = "off";
  assert.match(home.text(["demo"]), /landed on main.*Verdict: CAUGHT/s);
});
