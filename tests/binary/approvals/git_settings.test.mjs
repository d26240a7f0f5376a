// Nothing in git's configuration, attributes, refs or environment changes a verdict.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ApprovalHome, numbers } from "../support/approval_home.mjs";

/** On the branch "feature", an approved commit sits on one that is not. Returns the hidden one. */
function stack(home) {
  home.git("switch", "--create", "feature");
  const hidden = home.commit("hidden");
  home.commit("harmless");
  home.approveHead();
  return hidden;
}

const findsHidden = /^1 APPROVED.*UNAPPROVED .*Write hidden/s;

test("on a local main branch the gate judges all that came after the policy", (t) => {
  const home = new ApprovalHome(t);
  const start = home.commit(".meshledger/policy.yaml", home.read("policy.yaml"));
  home.commit("fine");
  home.approveHead();
  assert.match(home.gate(), new RegExp(`^0 .*The target is ${start}`, "s"));
  home.commit("hidden");
  home.commit("harmless");
  home.approveHead();
  assert.match(home.gate(), findsHidden);
});

test("without --base the gate takes the main branch, the remote's first, and says which", (t) => {
  const home = new ApprovalHome(t);
  const hidden = stack(home);
  assert.match(home.gate(), findsHidden);
  assert.match(home.gate(), /The target is refs\/heads\/main; use --base to choose another\./);

  home.git("branch", "master", hidden);
  assert.match(home.gate(), /^2 .*name the target with --base/);
  home.git("branch", "--move", "main", "trunk");
  assert.equal(JSON.parse(home.gate("--json").slice(2)).base, "refs/heads/master");
  home.git("branch", "--delete", "--force", "master");
  assert.match(home.gate(), /^2 .*name the target with --base/);

  home.addRemote();
  home.git("push", "origin", "trunk:main", "trunk");
  home.git("branch", "main", hidden);
  assert.match(home.gate(), /^1 .*Write hidden.*The target is refs\/remotes\/origin\/main/s);
  home.git("remote", "set-head", "origin", "trunk");
  assert.match(home.gate(), /^1 .*The target is refs\/remotes\/origin\/trunk/s);
});

test("a name with two meanings is refused, and a full name has one", (t) => {
  const home = new ApprovalHome(t);
  home.addRemote();
  home.git("push", "origin", "main");
  const hidden = stack(home);
  home.git("config", "core.warnAmbiguousRefs", "false");
  const short = home.start.slice(0, 8);
  for (const name of ["origin/main", short, "refs/remotes/origin/main", "refs/remotes/gone/main"])
    home.git("update-ref", `refs/tags/${name}`, hidden);
  home.write("project/.git/main", `${hidden}\n`);

  for (const base of ["origin/main", "origin/main~0", short, "main"])
    assert.match(home.gate("--base", base), /^2 .*is ambiguous: it may be refs\//, base);
  assert.match(home.gate("--base", "refs/remotes/gone/main"), /^2 .*names no commit/);
  assert.match(home.gate("--base", "refs/remotes/origin/main"), findsHidden);
  assert.match(home.gate(), findsHidden);
  assert.throws(() => home.propose({ base: "origin/main" }), /is ambiguous/);
  home.failure(2, ["audit", "--policy", home.policy, "--branch", "origin/main"]);
});

test("a replaced blob changes nothing that is shown or signed", (t) => {
  const home = new ApprovalHome(t);
  home.git("config", "core.useReplaceRefs", "true");
  home.commit("code", "harmful\n");
  const harmless = home.git("hash-object", "-w", home.write("other", "harmless\n"));
  home.git("replace", "HEAD:code", harmless);
  assert.match(home.vote(home.propose(), "lead"), /^\+harmful$/m);
  assert.match(home.gate(), /^0 /);
});

test("a signature on another patch than the commit has does not open the gate", (t) => {
  const home = new ApprovalHome(t);
  home.commit("code", "harmful\n");
  const fileOf = (id) => `project/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  const blob = fileOf(home.git("rev-parse", "HEAD:code"));
  const harmless = fileOf(home.git("hash-object", "-w", home.write("other", "harmless\n")));
  home.shell(`cd ..; mv ${blob} kept; cp ${harmless} ${blob}`);
  home.approveHead();
  home.shell(`cd ..; mv -f kept ${blob}`);
  assert.match(home.gate(), /^1 .*differs from this commit's real patch/s);
});

test("no graft, replaced commit or shallow boundary hides a commit", (t) => {
  const home = new ApprovalHome(t);
  stack(home);
  const tip = home.git("rev-parse", "HEAD");
  home.git("config", "core.useReplaceRefs", "true");
  home.git("replace", "--graft", tip, "main");
  home.write("project/.git/info/grafts", `${tip} ${home.start}\n`);
  assert.match(home.gate(), findsHidden);
  assert.match(home.gate("--commit", "HEAD~"), /^1 .*Write hidden/);
  home.write("project/.git/shallow", `${tip}\n`);
  assert.match(home.gate(), /^2 .*lacks the parents of .*--unshallow/s);
});

test("no attributes file or merge setting makes a conflicted merge a plain one", (t) => {
  const home = new ApprovalHome(t);
  home.git("switch", "--create", "feature");
  home.commit("numbers", numbers.replace("\n7\n", "\ntheirs\n"));
  home.approveHead();
  home.git("switch", "main");
  const base = home.commit("numbers", numbers.replace("\n7\n", "\nours\n"));
  for (const file of ["project/.gitattributes", "project/.git/info/attributes"])
    home.write(file, "* merge=union diff=blank\n");
  home.write(".config/git/attributes", "* merge=union\n");
  home.git("config", "merge.default", "union");
  home.git("config", "diff.blank.textconv", "true");
  home.git("merge", "--no-edit", "feature");
  assert.match(
    home.gate("--base", base),
    /^1 .*merge, which needs one because it has manual edits/s,
  );
  assert.match(home.vote(home.propose(), "lead"), /^\+theirs$/m);
});

test("a git command that fails is no verdict", (t) => {
  const home = new ApprovalHome(t);
  home.setPolicy("allow_rebase_and_squash: true");
  home.git("switch", "--create", "feature");
  home.commit("feature");
  home.approveHead();
  home.git("switch", "main");
  const base = home.commit("moved on");
  home.git("merge", "--no-edit", "feature");
  assert.match(home.gate("--base", base), /^0 /);

  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  home.env.PATH = `${join(home.path, "bin")}:${home.env.PATH}`;
  for (const failure of ["exit 128", "echo 'error: no memory' >&2; exit 1", "kill -9 $$"]) {
    home.script("bin/git", `[[ " $* " = *" merge-tree "* ]] && { ${failure}; }; exec ${git} "$@"`);
    assert.match(home.gate("--base", base), /^2 .*git merge-tree failed: \w/, failure);
  }
});

test("partial, shallow, bare and SHA-256 repositories are judged too", (t) => {
  const home = new ApprovalHome(t);
  home.commit("deeper");
  home.git("switch", "--create", "feature");
  home.commit("feature");
  home.approveHead();
  home.git("config", "uploadpack.allowFilter", "true");
  for (const option of ["--filter=blob:none", "--depth=2"]) {
    home.git("clone", "--bare", "--no-single-branch", option, `file://${home.cwd}`, "../copy");
    assert.match(home.gate("--repo", "../copy"), /^0 APPROVED/, option);
    rmSync(join(home.path, "copy"), { recursive: true });
  }
  rmSync(join(home.cwd, ".git"), { recursive: true });
  home.git("init", "--initial-branch=main", "--object-format=sha256");
  home.commit("first");
  stack(home);
  assert.match(home.gate(), findsHidden);
});

test("check-claims lets a merge finish that only brings in the holder's commit", (t) => {
  const home = new ApprovalHome(t);
  home.call("claim_paths", { paths: ["numbers", "src"] }, home.as("alice"));
  for (const branch of ["third", "alice"]) {
    home.git("switch", "--create", branch, "main");
    home.commit(`src/${branch}`);
  }
  home.commit("numbers", numbers.replace("\n7\n", "\nseven\n"));
  home.commit("free", "hers\n");
  home.git("switch", "main");
  home.commit("numbers", numbers.replace("\n50\n", "\nfifty\n"));
  home.commit("free", "his\n");
  const check = (status) => home.failure(status, ["check-claims"], home.as("bob"));

  assert.throws(() => home.git("merge", "alice"), { stdout: /CONFLICT/ });
  home.git("add", home.write("project/free", "both\n"));
  check(0);
  for (const side of ["main", "alice"]) {
    home.git("checkout", side, "--", "numbers");
    assert.match(check(1), /^numbers +alice.*1 staged file/ms);
  }

  home.git("reset", "--hard");
  home.git("merge", "--no-commit", "alice~2", "third");
  check(0);
  home.git("add", home.write("project/src/third", "slipped in\n"));
  assert.match(check(1), /^src\/third +alice.*1 staged file/ms);
});
