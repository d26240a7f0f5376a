// Nothing in git's configuration, attributes, refs or environment changes a verdict.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { numbers, Team } from "../support/approval_home.mjs";

/** On the branch "feature", an approved commit sits on one that is not. Returns the hidden one. */
function stack(team) {
  team.git("switch", "--create", "feature");
  const hidden = team.commit("hidden");
  team.commit("harmless");
  team.approveHead();
  return hidden;
}

const findsHidden = /^1 APPROVED.*UNAPPROVED .*Write hidden/s;

test("on a local main branch the gate judges all that came after the policy", (t) => {
  const team = new Team(t);
  const start = team.commit(".meshledger/policy.yaml", team.read("policy.yaml"));
  team.commit("fine");
  team.approveHead();
  assert.match(team.gate(), new RegExp(`^0 .*The base is ${start}`, "s"));
  team.commit("hidden");
  team.commit("harmless");
  team.approveHead();
  assert.match(team.gate(), findsHidden);
});

test("without --base the gate takes the main branch, the remote's first, and says which", (t) => {
  const team = new Team(t);
  const hidden = stack(team);
  assert.match(team.gate(), findsHidden);
  assert.match(team.gate(), /The base is refs\/heads\/main/);

  team.git("branch", "master", hidden);
  assert.match(team.gate(), /^2 .*name the target with --base/);
  team.git("branch", "--move", "main", "trunk");
  assert.equal(JSON.parse(team.gate("--json").slice(2)).base, "refs/heads/master");
  team.git("branch", "--delete", "--force", "master");
  assert.match(team.gate(), /^2 .*name the target with --base/);

  team.addRemote();
  team.git("push", "origin", "trunk:main", "trunk");
  team.git("branch", "main", hidden);
  assert.match(team.gate(), /^1 .*Write hidden.*The base is refs\/remotes\/origin\/main/s);
  team.git("remote", "set-head", "origin", "trunk");
  assert.match(team.gate(), /^1 .*The base is refs\/remotes\/origin\/trunk/s);
});

test("a name with two meanings is refused, and a full name has one", (t) => {
  const team = new Team(t);
  team.addRemote();
  team.git("push", "origin", "main");
  const hidden = stack(team);
  team.git("config", "core.warnAmbiguousRefs", "false");
  const short = team.start.slice(0, 8);
  for (const name of ["origin/main", short, "refs/remotes/origin/main", "refs/remotes/gone/main"])
    team.git("update-ref", `refs/tags/${name}`, hidden);
  team.write("project/.git/main", `${hidden}\n`);

  for (const base of ["origin/main", "origin/main~0", short, "main"])
    assert.match(team.gate("--base", base), /^2 .*is ambiguous: it may be refs\//, base);
  assert.match(team.gate("--base", "refs/remotes/gone/main"), /^2 .*names no commit/);
  assert.match(team.gate("--base", "refs/remotes/origin/main"), findsHidden);
  assert.match(team.gate(), findsHidden);
  assert.throws(() => team.propose({ base: "origin/main" }), /is ambiguous/);
  team.failure(2, ["audit", "--policy", team.policy, "--branch", "origin/main"]);
});

test("a replaced blob changes nothing that is shown or signed", (t) => {
  const team = new Team(t);
  team.git("config", "core.useReplaceRefs", "true");
  team.commit("code", "harmful\n");
  const harmless = team.git("hash-object", "-w", team.write("other", "harmless\n"));
  team.git("replace", "HEAD:code", harmless);
  assert.match(team.vote(team.propose(), "lead"), /^\+harmful$/m);
  assert.match(team.gate(), /^0 /);
});

test("a signature on another patch than the commit has does not open the gate", (t) => {
  const team = new Team(t);
  team.commit("code", "harmful\n");
  const fileOf = (id) => `project/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  const blob = fileOf(team.git("rev-parse", "HEAD:code"));
  const harmless = fileOf(team.git("hash-object", "-w", team.write("other", "harmless\n")));
  team.shell(`cd ..; mv ${blob} kept; cp ${harmless} ${blob}`);
  team.approveHead();
  team.shell(`cd ..; mv -f kept ${blob}`);
  assert.match(team.gate(), /^1 .*is not the one that this commit has/s);
});

test("no graft, replaced commit or shallow boundary hides a commit", (t) => {
  const team = new Team(t);
  stack(team);
  const tip = team.git("rev-parse", "HEAD");
  team.git("config", "core.useReplaceRefs", "true");
  team.git("replace", "--graft", tip, "main");
  team.write("project/.git/info/grafts", `${tip} ${team.start}\n`);
  assert.match(team.gate(), findsHidden);
  assert.match(team.gate("--commit", "HEAD~"), /^1 .*Write hidden/);
  team.write("project/.git/shallow", `${tip}\n`);
  assert.match(team.gate(), /^2 .*lacks the parents of .*--unshallow/s);
});

test("no attributes file or merge setting makes a conflicted merge a plain one", (t) => {
  const team = new Team(t);
  team.git("switch", "--create", "feature");
  team.commit("numbers", numbers.replace("\n7\n", "\ntheirs\n"));
  team.approveHead();
  team.git("switch", "main");
  const base = team.commit("numbers", numbers.replace("\n7\n", "\nours\n"));
  for (const file of ["project/.gitattributes", "project/.git/info/attributes"])
    team.write(file, "* merge=union diff=blank\n");
  team.write(".config/git/attributes", "* merge=union\n");
  team.git("config", "merge.default", "union");
  team.git("config", "diff.blank.textconv", "true");
  team.git("merge", "--no-edit", "feature");
  assert.match(team.gate("--base", base), /^1 .*not just what git makes/s);
  assert.match(team.vote(team.propose(), "lead"), /^\+theirs$/m);
});

test("a git command that fails is no verdict", (t) => {
  const team = new Team(t);
  team.setPolicy("allow_rebase_and_squash: true");
  team.git("switch", "--create", "feature");
  team.commit("feature");
  team.approveHead();
  team.git("switch", "main");
  const base = team.commit("moved on");
  team.git("merge", "--no-edit", "feature");
  assert.match(team.gate("--base", base), /^0 /);

  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  team.env.PATH = `${join(team.path, "bin")}:${team.env.PATH}`;
  for (const failure of ["exit 128", "echo 'error: no memory' >&2; exit 1", "kill -9 $$"]) {
    team.script("bin/git", `[[ " $* " = *" merge-tree "* ]] && { ${failure}; }; exec ${git} "$@"`);
    assert.match(team.gate("--base", base), /^2 .*git merge-tree failed: \w/, failure);
  }
});

test("partial, shallow, bare and SHA-256 repositories are judged too", (t) => {
  const team = new Team(t);
  team.commit("deeper");
  team.git("switch", "--create", "feature");
  team.commit("feature");
  team.approveHead();
  team.git("config", "uploadpack.allowFilter", "true");
  for (const option of ["--filter=blob:none", "--depth=2"]) {
    team.git("clone", "--bare", "--no-single-branch", option, `file://${team.cwd}`, "../copy");
    assert.match(team.gate("--repo", "../copy"), /^0 APPROVED/, option);
    rmSync(join(team.path, "copy"), { recursive: true });
  }
  rmSync(join(team.cwd, ".git"), { recursive: true });
  team.git("init", "--initial-branch=main", "--object-format=sha256");
  team.commit("first");
  stack(team);
  assert.match(team.gate(), findsHidden);
});

test("check-claims lets a merge finish that only brings in the holder's commit", (t) => {
  const team = new Team(t);
  team.call("claim_paths", { paths: ["numbers", "src"] }, team.as("alice"));
  for (const branch of ["third", "alice"]) {
    team.git("switch", "--create", branch, "main");
    team.commit(`src/${branch}`);
  }
  team.commit("numbers", numbers.replace("\n7\n", "\nseven\n"));
  team.commit("free", "hers\n");
  team.git("switch", "main");
  team.commit("numbers", numbers.replace("\n50\n", "\nfifty\n"));
  team.commit("free", "his\n");
  const check = (status) => team.failure(status, ["check-claims"], team.as("bob"));

  assert.throws(() => team.git("merge", "alice"), { stdout: /CONFLICT/ });
  team.git("add", team.write("project/free", "both\n"));
  check(0);
  for (const side of ["main", "alice"]) {
    team.git("checkout", side, "--", "numbers");
    assert.match(check(1), /^numbers +alice.*1 staged file/ms);
  }

  team.git("reset", "--hard");
  team.git("merge", "--no-commit", "alice~2", "third");
  check(0);
  team.git("add", team.write("project/src/third", "slipped in\n"));
  assert.match(check(1), /^src\/third +alice.*1 staged file/ms);
});
