// The templates in packaging/ci: their linters, and their scripts in fresh clones of a remote.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";

import { parse } from "yaml";

import { GitHubHome } from "../support/github_home.mjs";
import { Home, message, program, readSource, shellBlocksOf, until } from "../support/home.mjs";

const fileOf = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
const { steps } = parse(readSource("packaging/ci/action.yml")).runs;
const job = parse(readSource("packaging/ci/gitlab-ci.yml"))["meshledger-gate"];
const stepNamed = (name) => steps.find((step) => step.name === name);

/** An expression of GitHub's that has only names and `||`. */
function evaluate(expression, context) {
  const lookUp = (name) => name.split(".").reduce((value, key) => value?.[key], context);
  return expression.slice(4, -3).split(" || ").map(lookUp).find(Boolean) ?? "";
}

// Each gives the script and the variables of a run. Without a `commit` it is one for a push to main.
const services = {
  GitHub({ commit, restore }) {
    const pull_request = commit && { head: { sha: commit }, base: { ref: "main" } };
    const context = {
      github: { event: { pull_request, repository: { default_branch: "main" } } },
      inputs: { "accept-restore": restore },
    };
    const { env, run } = stepNamed("Judge");
    const variables = Object.entries(env).map(([name, value]) => [name, evaluate(value, context)]);
    return {
      script: run,
      env: Object.fromEntries(variables),
      restores: stepNamed("Restore the witnessed checkpoints").with.path,
      saves: !commit && stepNamed("Save the witnessed checkpoints").with.path,
    };
  },

  GitLab({ commit, main, restore }) {
    const env = { CI_PROJECT_ID: "1", CI_DEFAULT_BRANCH: "main", GATE_ACCEPT_RESTORE: restore };
    const request = {
      CI_MERGE_REQUEST_PROJECT_ID: "1",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    };
    Object.assign(env, { CI_COMMIT_SHA: commit ?? main }, commit && request);
    const [path] = job.cache.paths;
    return { script: job.script.join("\n"), env, restores: path, saves: path };
  },
};

/** Runs a job on a machine that has nothing but a shallow clone and the cache. */
function runJob(t, home, service, event = {}, variables = {}) {
  const main = home.onRemote("rev-parse", "main");
  const { script, env, restores, saves } = services[service]({ main, ...event });
  const runner = new Home(t, { PATH: `${dirname(program)}:${process.env.PATH}` });
  runner.shell(`git init -q clone; cd clone; git remote add origin file://${home.remote}
    git fetch -q --depth=1 --tags origin +refs/heads/main:refs/remotes/origin/main
    git checkout -q --detach ${main}`);
  const [cwd, cache] = [join(runner.path, "clone"), join(home.path, `cache-${service}`)];
  if (existsSync(cache)) cpSync(cache, join(cwd, restores), { recursive: true });
  const options = { cwd, env: { ...runner.env, ...env, ...variables }, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync("bash", ["-eo", "pipefail", "-c", script], options);
  if (saves && existsSync(join(cwd, saves))) cpSync(join(cwd, saves), cache, { recursive: true });
  assert.ok(!existsSync(runner.ledger));
  return `${status} ${stdout}${stderr}`;
}

const startTeam = (t) =>
  GitHubHome.start(t, "", (home) => {
    home.call("send_message", message());
    home.setPolicy(["reviewer"], `tests: [unit]\nledger_key: ${home.text(["key"])}`);
  });

/** Gives the commit of an approved pull request from a new branch. */
async function openPullRequest(home, name) {
  const { ended } = home.start(["land", home.branch(name, { [`src/${name}`]: "new\n" }), "--pr"]);
  home.vote("approve", await home.councilFor("reviewer"), "reviewer");
  assert.match(await ended, /^0 /);
  return home.onRemote("rev-parse", `meshledger/pr/${name}`);
}

test("the templates pass their linters, which do notice a mistake", (t) => {
  const home = new Home(t, { PATH: process.env.PATH });
  home.shell("git init -q");
  const lint = (linter, ...args) =>
    spawnSync(fileOf(`tests/binary/node_modules/.bin/${linter}`), args, {
      cwd: home.cwd,
      env: home.env,
      encoding: "utf8",
    });
  const forGitHub = (file) => lint("action-validator", file);
  const forGitLab = (file) => lint("gitlab-ci-local", "--list", "--file", file);
  for (const [file, check, key] of [
    ["action.yml", forGitHub, "shell:"],
    ["github-workflow.yml", forGitHub, "runs-on:"],
    ["gitlab-ci.yml", forGitLab, "inherit:"],
  ]) {
    const source = readSource(`packaging/ci/${file}`);
    home.write(file, source);
    const { status, stdout, stderr } = check(file);
    assert.equal(status, 0, stdout + stderr);
    home.write(file, source.replace(key, "mistake:"));
    assert.equal(check(file).status, 1, file);
  }

  const scripts = steps.filter(({ run }) => run).map(({ run }) => ["bash", run]);
  for (const [shell, script] of [...scripts, ["sh", job.script.join("\n")]]) {
    assert.doesNotMatch(script, /\$\{\{/);
    // Both services stop a script at its first failure.
    const input = `set -e\n${script}`;
    const { status, stdout } = spawnSync("shellcheck", [`--shell=${shell}`, "-"], { input });
    assert.equal(status, 0, String(stdout));
  }
});

test("the action builds meshledger from its own source, unless the runner has it", (t) => {
  const home = new Home(t);
  const output = home.write("output");
  const look = (path) => {
    const env = { GITHUB_ACTION_PATH: join(home.path, "source/packaging/ci"), PATH: path };
    const script = stepNamed("Look for meshledger").run;
    const options = { env: { ...env, GITHUB_OUTPUT: output, RUNNER_ARCH: "X64" } };
    assert.equal(spawnSync("/bin/bash", ["-eo", "pipefail", "-c", script], options).status, 0);
    return home.read("output").split("\n").at(-2);
  };
  home.write("source/packaging/ci/action.yml");
  home.shell(
    "mkdir bin; for name in find sort xargs sha256sum; do ln -s $(command -v $name) bin; done",
  );
  assert.equal(look(dirname(program)), undefined);
  const key = look(join(home.path, "bin"));
  assert.match(key, /^key=meshledger-package-X64-[0-9a-f]{64}$/);
  assert.equal(look(join(home.path, "bin")), key);
  home.write("source/dev", "another release");
  assert.notEqual(look(join(home.path, "bin")), key);
});

test("CI passes an approved pull request, and no branch that only claims to be one", async (t) => {
  const home = await startTeam(t);
  const approved = await openPullRequest(home, "retry");
  home.git("switch", "--create", "more", approved);
  home.commit({ ".meshledger/policy.yaml": "needed: 0\ntests: [unit]\n" });
  home.git("commit", "--allow-empty", "--message=##[error]harmless");
  for (const name of ["main", "origin/main"]) home.git("tag", name, "HEAD~");
  home.git("push", "--tags", "origin", "more");
  const commit = home.tip("HEAD");

  for (const service of Object.keys(services)) {
    assert.match(runJob(t, home, service, { commit: approved }), /^0 .*\bAPPROVED.*by reviewer/s);
    assert.match(runJob(t, home, service, { commit }), /^1 .*UNAPPROVED/s);
  }
  assert.match(
    runJob(t, home, "GitHub", { commit }),
    /^1 ::stop-commands::(\S+)\n.*##\[error\].*^::\1::$/ms,
  );
  const trialMerge = { CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: approved };
  assert.match(runJob(t, home, "GitLab", { commit }, trialMerge), /^0 /);
  const ofFork = { CI_MERGE_REQUEST_PROJECT_ID: "2" };
  assert.match(runJob(t, home, "GitLab", { commit: approved }, ofFork), /^2 A fork/);

  const elsewhere = new Home(t);
  elsewhere.shell(`git clone -q --branch=meshledger/pr/retry ${home.remote} clone`);
  const [, manuals] = shellBlocksOf("docs/guides/gate.md");
  assert.match(elsewhere.shell(`cd clone\n${manuals}`), /^APPROVED/m);
});

test("CI remembers the ledger between runs, and fails once that has lost events", async (t) => {
  const home = await startTeam(t);
  home.text(["backup", "../backup"]);
  const commit = await openPullRequest(home, "retry");
  for (const service of Object.keys(services)) assert.match(runJob(t, home, service), /^0 /);

  await until(() => !home.processes().some((command) => command.startsWith(program)));
  home.text(["restore", "../backup"]);
  const [, restore] = home.text(["checkpoint", "--after-restore"]).match(/acceptRestore (\w+)/);
  home.text(["sync"]);
  for (const service of Object.keys(services)) {
    for (const event of [{ commit }, {}])
      assert.match(runJob(t, home, service, event), /^1 .*ALARM/s);
    assert.match(runJob(t, home, service, { restore }), /^0 /);
    assert.match(runJob(t, home, service), /^0 /);
  }
});
