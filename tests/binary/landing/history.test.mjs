// What a landing does to the history, the user's checkout and the remote, also when it is killed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { badThenGood, LandingHome } from "../support/landing_home.mjs";

const two = [{ "src/a": "a\n" }, { "src/b": "b\n" }];
const trailersOf = (home, commit = "main") =>
  home.git("log", "-1", "--format=%(trailers:only,unfold)", commit).split("\n");

test("each strategy gives its shape of history, with the user as the committer", (t) => {
  const shapes = { squash: ["1"], rebase: ["1", "1"], merge: ["2"] };
  for (const [strategy, parents] of Object.entries(shapes)) {
    const home = new LandingHome(t, `strategy: ${strategy}`);
    home.branch("mine", ...two);
    home.commit({ "src/c": "c\n" });
    const start = home.tip();
    home.configure("[user]\nname = Ada\n");
    const { landing_id } = home.land(0, "mine");
    const commits = home
      .git("rev-list", "--first-parent", "--parents", `${start}..main`)
      .split("\n");
    assert.deepEqual(
      commits.map((line) => `${line.split(" ").length - 1}`),
      parents,
    );
    for (const [commit] of commits.map((line) => line.split(" "))) {
      assert.equal(home.git("log", "-1", "--format=%cn", commit), "Ada");
      assert.deepEqual(trailersOf(home, commit), [`Meshledger-Evidence: landing ${landing_id}`]);
    }
    assert.equal(
      home.git("ls-tree", "--name-only", "main", "src/"),
      "src/a\nsrc/b\nsrc/c\nsrc/old.txt",
    );
  }
});

test("a subject has at most 72 characters, and an agent's words do not pass for trailers", (t) => {
  const home = new LandingHome(t);
  const summary = `${"Make naïve uploads retry ".repeat(5)}\\n\\nSigned-off-by: Boss <boss@example.com>`;
  const result = `{"schema": "mf.agent.result/v1", "outcome": "done", "summary": "${summary}"}`;
  const agent = home.do(0, `echo a > src/a; printf %s '${result}' > $RESULT_PATH`, "--land");
  assert.match(home.git("log", "-1", "--format=%s"), /^Make naïve .{40,58}\.\.\.$/);
  assert.deepEqual(trailersOf(home), [
    `Meshledger-Agent: ${agent.agent_id}`,
    `Meshledger-Evidence: landing ${agent.landings[0].landing_id}`,
  ]);
  home.land(0, home.branch("mine", { "src/b": "b\n" }), "-m", "Add b\n\nBecause.\n\nFixes: 12");
  assert.match(
    home.git("log", "-1", "--format=%B"),
    /^Add b\n\nBecause.\n\nFixes: 12\nMeshledger-Ev/,
  );
});

test("neither a commit that failed its tests nor its claim reaches the target, even by a merge", (t) => {
  const home = new LandingHome(t, "strategy: merge");
  const start = home.tip();
  const claim = `echo '{"outcome": "done", "summary": "Claim '$round'"}' > $RESULT_PATH`;
  const { agent_id } = home.do(0, `${badThenGood}; echo $round > src/round; ${claim}`);
  home.outcome(0, ["revise", agent_id, "More"]);
  home.land(0, agent_id);
  const subjects = home.git("log", "--topo-order", "--format=%s", `${start}..main`);
  assert.equal(subjects, "Claim 2\nClaim 2\nClaim 1");
});

test("the commit has the user's own signature and sign-off", (t) => {
  const home = new LandingHome(t, "sign_off: true");
  const branch = home.branch("mine", ...two);
  home.shell(
    `ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.com $(cat ~/key.pub)" > ~/signers`,
  );
  home.configure(`[gpg]\nformat = ssh\n[gpg "ssh"]\nallowedSignersFile = ~/signers
[commit]\ngpgSign = true\n[user]\nsigningKey = ${home.path}/missing\n`);
  assert.equal(home.land(2, branch).status, "unjudged");
  home.git("config", "user.signingKey", join(home.path, "key"));
  home.land(0, branch);
  assert.equal(home.git("log", "-1", "--format=%G?"), "G");
  assert.equal(trailersOf(home).at(-1), "Signed-off-by: test <test@example.com>");
});

test("the user's uncommitted work survives a landing, and refuses one that would overwrite it", (t) => {
  const home = new LandingHome(t);
  home.commit({ "src/other.txt": "other\n" });
  const branch = home.branch("mine", { "src/old.txt": "new\n", "src/a": "a\n", "dist/b": "b\n" });
  const start = home.tip();
  home.configure('[merge]\nautoStash = true\n[branch "main"]\nmergeOptions = --squash\n');
  for (const name of ["src/old.txt", "src/a", "dist/b"]) {
    home.write(`project/${name}`, "precious\n");
    const refused = home.land(1, branch);
    assert.equal(refused.code, "checkout_in_the_way");
    assert.ok(refused.message.includes(name), refused.message);
    assert.equal(home.read(`project/${name}`), "precious\n");
    assert.equal(home.tip(), start);
    home.shell("git reset -q --hard; git clean -qfdx");
  }
  home.shell(
    "echo staged > src/staged; git add src/staged; echo edit >> src/other.txt; echo > loose",
  );
  const status = home.git("status", "--porcelain", "--untracked-files");
  home.land(0, branch);
  assert.equal(home.git("status", "--porcelain", "--untracked-files"), status);
  assert.equal(home.read("project/src/old.txt"), "new\n");
  assert.equal(home.git("stash", "list"), "");
});

test("a target that is checked out elsewhere is moved there, and one that is being rebased is not", (t) => {
  const home = new LandingHome(t);
  const [a, b, c] = ["a", "b", "c"].map((name) => home.branch(name, { [`src/${name}`]: "\n" }));
  home.git("switch", "--create", "elsewhere");
  home.land(0, a);
  assert.ok(!home.has("project/src/a"));
  home.git("worktree", "add", "../second", "main");
  home.land(0, b);
  assert.ok(home.has("second/src/b"));
  assert.equal(home.git("-C", "../second", "status", "--porcelain"), "");
  home.shell("git -C ../second rebase --exec false HEAD~1 2> /dev/null || true");
  assert.match(home.land(1, c).message, /main is being rebased/);
});

test("the project's target is landed on, whichever branch is the main one", (t) => {
  const home = new LandingHome(t, "target: develop");
  home.git("branch", "develop");
  const start = home.tip();
  home.do(0, "echo a > src/a", "--land");
  assert.equal(home.tip(), start);
  assert.equal(home.git("show", "develop:src/a"), "a");
});

test("nothing is pushed without --push, and never over another's commits", (t) => {
  const home = new LandingHome(t);
  home.shell(
    "git clone -q --bare . ~/remote.git; git remote add origin ~/remote.git; git fetch -q",
  );
  const remote = () => home.git("--git-dir=../remote.git", "rev-parse", "main");
  const [a, b, c] = ["a", "b", "c"].map((name) => home.branch(name, { [`src/${name}`]: "\n" }));
  const start = remote();
  home.land(0, a);
  assert.match(home.failure(1, ["land", a, "--push"]), /has landed already.* was not pushed/);
  assert.equal(remote(), start);
  home.script("project/.git/hooks/pre-push", "echo > ~/users-hook");
  home.script("project/hooks/pre-push", "echo > ~/changes-hook");
  home.git("config", "core.hooksPath", "hooks");
  home.land(0, b, "--push");
  assert.equal(remote(), home.tip());
  assert.deepEqual([home.has("users-hook"), home.has("changes-hook")], [true, false]);

  home.shell(
    "git clone -q ~/remote.git ~/other; cd ~/other; git commit -qm x --allow-empty; git push -q",
  );
  const [ours, theirs] = [home.tip(), remote()];
  assert.equal(home.land(1, c, "--push").code, "behind_remote");
  assert.ok(home.text(["status"]).includes(`meshledger land ${c} --push\n`));
  assert.deepEqual([home.tip(), remote()], [ours, theirs]);

  home.git("pull", "--ff-only", "origin", "main");
  home.git("--git-dir=../remote.git", "config", "receive.hideRefs", "refs/heads/main");
  const unpushed = home.land(1, c, "--push");
  assert.deepEqual([unpushed.status, unpushed.code, remote()], ["landed", "not_pushed", theirs]);
});

/** Puts a git on PATH that runs `script` once, in place of the first command with these words. */
function interceptGit(home, words, script) {
  const real = execFileSync("which", ["git"], { encoding: "utf8" }).trim();
  home.script(
    "bin/git",
    `git() { ${real} "$@"; }
if [[ " $* " == *" ${words} "* ]] && mkdir ~/intercepted 2> /dev/null; then ${script}; exit; fi
exec ${real} "$@"`,
  );
  home.env.PATH = `${home.path}/bin:${home.env.PATH}`;
}

test("a target that moves while the tests run is not overwritten, and the new merge is tested", (t) => {
  const home = new LandingHome(t);
  const branch = home.branch("mine", { "src/a": "clash\n" });
  const rival = home.branch("rival", { "src/b": "clash\n" });
  home.git("switch", "--detach");
  interceptGit(home, "update-ref -m", `git -C ~/project branch -f main rival; git "$@"`);
  assert.equal(home.land(1, branch).code, "tests_failed");
  assert.equal(home.tip(), home.tip(rival));
  home.assertClean();
});

const killings = {
  "before its intent": ["merge-tree", "kill -9 $PPID"],
  "between its intent and the move": ["--ff-only", "kill -9 $PPID"],
  "while git moves the target": ["--ff-only", `kill -9 $PPID; sleep 0.3; git "$@"`],
  "between the move and its outcome": ["--ff-only", `git "$@"; kill -9 $PPID`],
  "while it cleans up": ["worktree remove", `git "$@"; kill -9 $PPID`],
};
for (const [moment, [words, script]] of Object.entries(killings)) {
  test(`a lander that is killed ${moment} lands once, at the next look`, async (t) => {
    const home = new LandingHome(t);
    const start = home.tip();
    const { agent_id } = home.do(0, "echo a > src/a");
    interceptGit(home, words, script);
    home.call("land", { what: [agent_id] });
    await until(() => home.has("intercepted"));
    await until(
      () => home.call("list_fleets") && home.events("LandingMoved").at(-1)?.stage === "landed",
    );
    assert.equal(home.tip("main^"), start);
    assert.equal(home.events("LandingMoved").at(-1).result, home.tip());
    assert.equal(home.git("status", "--porcelain"), "");
    assert.equal(home.git("branch", "--format=%(refname:short)"), "main");
    home.assertClean();
  });
}

test("a landing whose repository has gone ends unjudged, and is not tried for ever", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const { landings } = home.call("land", { what: [home.branch("mine", ...two)], wait_ms: 50000 });
  await until(() => home.processes().length === 0);
  rmSync(home.cwd, { recursive: true });
  home.cwd = home.path;
  home.vote("decline", landings[0].council_id, "ada");
  await until(() => home.events("LandingMoved").at(-1).stage === "unjudged");
});
