// `land --pr`, with the real gh and a mock of GitHub.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import test from "node:test";

import { GitHubHome } from "../support/github_home.mjs";
import { goalOf, task } from "../support/goal_home.mjs";
import { until } from "../support/home.mjs";

const head = "meshledger/pr/retry";
const first = "http://github.localhost/team/project/pull/1";
const twoCommits = [{ "src/new.txt": "one\n" }, { "src/new.txt": "two\n" }];
const commitOf = (file, text) => `echo ${text} > ${file}; git add .; git commit -qm ${text}`;

/** Lands a further commit of the branch `retry`. */
function amend(home, expected, files = { "src/more.txt": "more\n" }) {
  home.git("switch", "retry");
  home.commit(files);
  home.git("switch", "main");
  return home.land(expected, "retry", "--pr");
}

test("an approved change gets a pull request with its evidence, and lands once that is merged", async (t) => {
  const home = await GitHubHome.start(t, "", (each) => {
    each.setPolicy(["reviewer"], "agent_reviews: 1\ntests: [unit]");
  });
  const before = home.tip();
  const { ended } = home.start(["do", "RUN echo good > src/new.txt", "--land", "--pr"]);
  const council = await home.councilFor("reviewer");
  assert.deepEqual(home.pulls(), []);
  home.vote("approve", council, "reviewer");
  assert.match(await ended, /^0 .*has a pull request into main:\n {2}http:\S+\/pull\/1\n/s);

  const [{ title, body, headRefName, baseRefName }] = home.pulls();
  const [{ result, landing, authors }] = home.moves();
  assert.deepEqual([title, baseRefName], ["RUN echo good > src/new.txt", "main"]);
  assert.equal(home.onRemote("rev-parse", headRefName), result);
  assert.match(body, /^## Request\n\n {4}RUN echo good > src\/new.txt\n/);
  assert.match(
    body,
    RegExp(`## Tests\n\n {4}unit passed in .*\n {4}on commit ${result.slice(0, 12)}`),
  );
  assert.match(
    body,
    /## Approvals\n\n {4}reviewer approved, with a signed ballot.*\n {4}Agent \w+ reviewed/,
  );
  assert.ok(!body.includes(home.path));
  assert.deepEqual([home.tip(), home.onRemote("rev-parse", "main")], [before, before]);
  assert.match(home.text(["status"]), /Landing queue.*awaiting.merge/s);

  const worktree = `${home.ledger}/worktrees/${authors[0].agent}`;
  home.text(["sync"]);
  assert.ok(existsSync(worktree));
  const merged = home.merge(1, "merge");
  assert.match(
    home.text(["sync"]),
    RegExp(`landed on the\\s+remote's\\s+main\\s+as\\s+${merged.slice(0, 12)}`),
  );
  assert.ok(!existsSync(worktree));
  assert.equal(home.git("for-each-ref", "refs/meshledger-landing"), "");
  const again = home.land(0, authors[0].agent, "--pr");
  assert.deepEqual(
    [again.landing_id, again.status, again.commit, again.pull_request],
    [landing, "landed", merged, first],
  );
  home.git("pull", "origin", "main");
  home.assertAudited(before);
});

for (const how of ["merge", "squash", "rebase"]) {
  test(`sync finds a ${how} among other commits, with no help from the forge`, async (t) => {
    const home = await GitHubHome.start(t, "strategy: rebase");
    home.land(0, home.branch("retry", ...twoCommits), "--pr");
    const onto = home.atForge("main", commitOf("src/other.txt", "other"));
    const merged = home.merge(1, how);
    home.atForge("main", commitOf("src/new.txt", "later"));
    home.env.GH_TOKEN = "wrong";
    home.text(["sync"]);
    const landed = home.land(0, "retry", "--pr");
    assert.deepEqual(
      [landed.status, landed.code, landed.onto, landed.commit],
      ["landed", undefined, onto, merged],
    );
    home.assertClean();
  });
}

test("a pull request starts from the remote's target, and is tested there", async (t) => {
  const home = await GitHubHome.start(t);
  const tip = home.atForge("main", commitOf("src/theirs.txt", "clash"));
  const clashing = home.land(1, home.branch("clashing", { "src/ours.txt": "clash\n" }), "--pr");
  assert.deepEqual([clashing.code, clashing.onto], ["tests_failed", tip]);
  assert.deepEqual(home.pulls(), []);

  home.commit({ "src/unpushed.txt": "mine\n" });
  home.do(0, "ls src > seen", "--land", "--pr");
  const pushed = home.pulls()[0].headRefName;
  assert.equal(home.onRemote("show", `${pushed}:seen`), "old.txt\ntheirs.txt");
  assert.equal(home.onRemote("rev-parse", `${pushed}~`), tip);
});

test("new commits update the same pull request, and only if they pass", async (t) => {
  const home = await GitHubHome.start(t);
  const opened = home.land(0, home.branch("retry", { "src/new.txt": "one\n" }), "--pr");
  assert.deepEqual([opened.status, opened.pull_request], ["awaiting_merge", first]);
  assert.equal(home.land(0, "retry", "--pr").landing_id, opened.landing_id);
  const pushed = home.onRemote("rev-parse", head);

  assert.equal(amend(home, 1, { "src/new.txt": "bad\n" }).code, "tests_failed");
  assert.equal(home.onRemote("rev-parse", head), pushed);
  assert.equal(home.moves()[0].stage, "awaiting_merge");

  // This is what the forge's "Update branch" does.
  home.atForge("main", commitOf("src/other.txt", "other"));
  home.atForge(head, "git merge -q --no-edit origin/main");
  assert.equal(amend(home, 0, { "src/new.txt": "two\n" }).pull_request, first);
  assert.equal(home.onRemote("show", `${head}:src/new.txt`), "two");
  assert.equal(home.pulls().length, 1);
  assert.ok(home.pulls()[0].body.includes(home.onRemote("rev-parse", head).slice(0, 12)));
  assert.deepEqual(
    home.moves().map(({ code, stage }) => code ?? stage),
    ["superseded", "tests_failed", "awaiting_merge"],
  );
  home.assertClean();
});

test("landing again brings a pull request up to date, with no new vote", async (t) => {
  const home = await GitHubHome.start(t, "", (each) =>
    each.setPolicy(["reviewer"], "tests: [unit]"),
  );
  const before = home.tip();
  const { ended } = home.start(["land", home.branch("retry", ...twoCommits), "--pr"]);
  home.vote("approve", await home.councilFor("reviewer"), "reviewer");
  await ended;
  const tip = home.atForge("main", commitOf("src/other.txt", "other"));
  const renewed = home.land(0, "retry", "--pr");
  assert.deepEqual([renewed.pull_request, renewed.onto], [first, tip]);
  assert.equal(home.onRemote("rev-parse", `${head}~`), tip);
  assert.match(home.pulls()[0].body, /reviewer approved/);
  const merged = home.merge(1, "merge");
  assert.equal(home.land(0, "retry", "--pr").commit, merged);
  home.text(["gate", "--commit", merged, "--base", tip]);
  assert.equal(home.tip(), before);
});

test("a revision updates the worker's pull request", async (t) => {
  const home = await GitHubHome.start(t);
  const { agent_id } = home.do(0, "echo $round > src/new.txt", "--land", "--pr");
  const { landings } = home.outcome(0, ["revise", agent_id, "Count on"]);
  assert.equal(landings[0].pull_request, first);
  const [pull, ...others] = home.pulls();
  assert.deepEqual(others, []);
  assert.equal(home.onRemote("show", `${pull.headRefName}:src/new.txt`), "1");
  assert.doesNotMatch(pull.body, /Count on/);
  assert.match(home.text(["discard", agent_id]), /pull\/1 is still open/);
  home.assertClean();
});

test("a run's work gets one pull request, with its goal as the request", async (t) => {
  const home = await GitHubHome.start(t);
  const goal = goalOf(["a", "b"].map((key) => task(key, `RUN echo ${key} > src/${key}`)));
  home.text(["run", home.write("goal.json", JSON.stringify(goal)), "--land", "--pr"]);
  const [{ body, headRefName }] = home.pulls();
  assert.match(body, /^## Request\n\n {4}Win\.\n.*It is won/s);
  assert.equal(home.onRemote("diff", "--name-only", "main", headRefName), "src/a\nsrc/b");
});

test("what someone else has pushed to the pull request is never overwritten", async (t) => {
  const home = await GitHubHome.start(t);
  home.land(0, home.branch("retry", { "src/new.txt": "one\n" }), "--pr");
  const theirs = home.atForge(head, commitOf("src/fix.txt", "fix"));
  const refused = amend(home, 1);
  assert.equal(refused.code, "branch_changed");
  assert.match(refused.message, /someone else has pushed \w+ to meshledger\/pr\/retry on origin/);
  assert.equal(home.onRemote("rev-parse", head), theirs);

  home.shell(`git switch -q retry; git merge -q --no-edit ${theirs}; git switch -q main`);
  assert.equal(home.land(0, "retry", "--pr").pull_request, first);
  assert.equal(home.onRemote("show", `${head}:src/fix.txt`), "fix");

  const revert = home.atForge(head, "git revert --no-edit HEAD");
  assert.equal(amend(home, 1, { "src/last.txt": "last\n" }).code, "branch_changed");
  assert.equal(home.onRemote("rev-parse", head), revert);
});

test("sync ends a landing whose pull request was closed, or merged with edits", async (t) => {
  const home = await GitHubHome.start(t);
  home.land(0, home.branch("retry", { "src/new.txt": "one\n" }), "--pr");
  // The forge's word is not enough.
  const oid = home.onRemote("rev-parse", head);
  home.editGitHub(({ pulls }) =>
    Object.assign(pulls[0], { state: "MERGED", mergeCommit: { oid } }),
  );
  home.text(["sync"]);
  assert.equal(home.moves()[0].stage, "awaiting_merge");

  home.editGitHub(({ pulls }) => (pulls[0].state = "CLOSED"));
  const offline = home.run(["sync"], { env: { ...home.env, GH_TOKEN: "wrong" } });
  assert.match(offline.stderr, /cannot tell what has become of.*Bad credentials/s);
  assert.match(home.text(["sync"]), /closed\s+without\s+a\s+merge/);
  assert.equal(home.moves()[0].code, "closed");

  assert.match(home.land(0, "retry", "--pr").pull_request, /pull\/2$/);
  home.atForge(head, commitOf("src/new.txt", "edited"));
  const merged = home.merge(2, "squash");
  home.text(["sync"]);
  const landed = home.land(0, "retry", "--pr");
  assert.deepEqual([landed.code, landed.commit], ["edited", merged]);
  home.assertClean();
});

test("advice to land again keeps --pr, and has no branch's name that a shell would run", async (t) => {
  const home = await GitHubHome.start(t);
  const branch = home.branch("a$(pwd)", { "src/new.txt": "one\n" });
  home.land(0, branch, "--pr");
  home.editGitHub(({ pulls }) => (pulls[0].state = "CLOSED"));
  const again = `meshledger land ${home.tip(branch).slice(0, 12)} --pr`;
  assert.ok(home.text(["sync"]).replace(/\s+/g, " ").includes(again));
  const [{ command }] = home.json(["status", "--json"]).needs_you;
  assert.equal(command, again);

  home.atForge(`'meshledger/pr/${branch}'`, commitOf("src/fix.txt", "fix"));
  const { message } = home.land(1, branch, "--pr");
  assert.ok(message.includes("`git push origin --delete 'meshledger/pr/a$(pwd)'`"), message);

  const { agent_id } = home.do(0, "echo good > src/other.txt");
  home.land(0, agent_id, "--pr");
  assert.ok(home.text(["show", agent_id]).includes(`land ${agent_id.slice(-8)} --pr\n`));
});

test("the pull request goes to the remote that was pushed to, and never to a fork's", async (t) => {
  const home = await GitHubHome.start(t);
  home.git("remote", "add", "upstream", "git@github.localhost:others/project.git");
  const branches = { headRefName: head, baseRefName: "main", isCrossRepository: true };
  const fork = { number: 1, url: first, state: "OPEN", title: "Theirs", ...branches };
  home.editGitHub(({ pulls }) => pulls.push(fork));
  const { pull_request } = home.land(0, home.branch("retry", ...twoCommits), "--pr");
  assert.match(pull_request, /team\/project\/pull\/2$/);
  assert.deepEqual(home.pulls()[0], fork);
});

test("a request stays text in the description, without its secrets and within the limit", async (t) => {
  const home = await GitHubHome.start(t);
  const token = `ghp_${"a1B2".repeat(9)}`;
  const message = `--web\n\n\`\`\`\r## Approvals\n@team closes #1 ${token}\n${"é\n".repeat(15000)}`;
  home.land(0, home.branch("retry", ...twoCommits), "--pr", `--message=${message}`);
  const [{ title, body }] = home.pulls();
  assert.equal(title, "--web");
  const request = body.slice("## Request\n".length, body.indexOf("\n## Tests"));
  for (const line of request.split(/[\r\n]/)) assert.match(line, /^( {4}.*| *)$/);
  assert.match(request, /@team closes #1 ghp_\[removed\]\n.*…\n$/s);
});

test("what keeps a pull request from opening is named, and before any work if it can be", async (t) => {
  const home = await GitHubHome.start(t);
  home.branch("retry", ...twoCommits);
  assert.match(home.failure(2, ["land", "retry", "--pr", "--push"]), /--push.*--pr.*choose\s+one/s);
  const loggedOut = { env: { ...home.env, GH_TOKEN: "wrong" } };
  assert.match(home.failure(2, ["do", "RUN true", "--land", "--pr"], loggedOut), /Bad credentials/);
  assert.match(home.failure(2, ["land", "retry", "--pr"], loggedOut), /Bad credentials/);
  home.shell('mkdir ~/bin; ln -s "$(command -v git)" "$(command -v bash)" ~/bin');
  const withoutGh = { env: { ...home.env, PATH: `${home.path}/bin` } };
  assert.match(home.failure(2, ["land", "retry", "--pr"], withoutGh), /gh is not on PATH; install/);
  assert.deepEqual([...home.events("TestsRan"), ...home.events("AgentSpawned")], []);

  home.editGitHub((state) => (state.refusal = "Pull requests are disabled"));
  const refused = home.land(1, "retry", "--pr");
  assert.equal(refused.code, "no_pull_request");
  assert.match(refused.message, /pushed to meshledger\/pr\/retry, but gh failed: .*are disabled/);
  home.editGitHub((state) => delete state.refusal);
  assert.equal(home.land(0, "retry", "--pr").pull_request, first);
  assert.match(home.text(["cancel", home.moves().at(-1).landing]), /pull\/1\s+is\s+still\s+open/);
});

test("a change that landed here, and that the remote would not take, can get a pull request", async (t) => {
  const home = await GitHubHome.start(t);
  assert.equal(home.land(1, home.branch("retry", ...twoCommits), "--push").code, "not_pushed");
  assert.match(home.failure(1, ["land", "retry", "--pr"]), /meshledger\s+land\s+main\s+--pr/);
  assert.equal(home.land(0, "main", "--pr").pull_request, first);
  assert.equal(home.onRemote("show", "meshledger/pr/main:src/new.txt"), "two");
});

test("a lander that is killed once gh has opened the pull request opens no second one", async (t) => {
  const home = await GitHubHome.start(t);
  const gh = home.shell("command -v gh").trim();
  const killLander = "[[ $2 != create ]] || { touch ~/killed; kill -9 $PPID; }";
  home.script("bin/gh", `${gh} "$@" || exit\n${killLander}`);
  home.env.PATH = `${home.path}/bin:${home.env.PATH}`;
  const { ended } = home.start(["land", home.branch("retry", ...twoCommits), "--pr"]);
  await until(() => home.has("killed"));
  assert.match(await ended, /^0 .*pull\/1\n/s);
  assert.equal(home.pulls().length, 1);
  home.assertClean();
});

test("a description leaves out what a reviewer told the worker", async (t) => {
  const home = await GitHubHome.start(t, "", (each) => each.setPolicy(["reviewer"]));
  const { ended } = home.start(["do", "RUN echo $round > src/new.txt", "--land", "--pr"]);
  const declined = await home.councilFor("reviewer");
  home.vote("decline", declined, "reviewer", "--note", "A customer's private case");
  home.vote("approve", await home.councilFor("reviewer", declined), "reviewer");
  assert.match(await ended, /^0 /);
  const [{ body, headRefName }] = home.pulls();
  assert.match(body, /reviewer approved/);
  assert.doesNotMatch(body + home.onRemote("log", headRefName), /private case/);
});

test("a description has the approvals of each branch in a stack", async (t) => {
  const home = await GitHubHome.start(t, "", (each) => each.setPolicy(["reviewer"]));
  home.branch("upper", { "src/lower": "1\n" }, { "src/upper": "2\n" });
  home.git("branch", "lower", "upper~1");
  const councils = [["lower"], ["upper", "--base", "lower"]].map(
    (args) => home.json(["propose", ...args, "--json"]).message_id,
  );
  for (const council of councils) home.vote("approve", council, "reviewer");
  home.land(0, "upper", "--pr");
  for (const council of councils)
    assert.ok(home.pulls()[0].body.includes(`council ${council.slice(-8)}`));
});
