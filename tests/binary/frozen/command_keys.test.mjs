// The keys of what commands print as JSON, and their types, as tests/frozen/commands.json records them.

import assert from "node:assert/strict";
import test from "node:test";

import { AcpHome, player, spendThen } from "../support/acp_home.mjs";
import { ApprovalHome } from "../support/approval_home.mjs";
import { clusterOf } from "../support/cluster.mjs";
import { Samples } from "../support/frozen.mjs";
import { GitHubHome } from "../support/github_home.mjs";
import { GoalHome, goalOf, task } from "../support/goal_home.mjs";
import { Home, message, readSource } from "../support/home.mjs";
import { unlock } from "../support/keys.mjs";
import { badThenGood, LandingHome } from "../support/landing_home.mjs";
import { TeamHome } from "../support/team_home.mjs";

/** Returns a function that runs the command `name` with more arguments, and samples its output. */
const runner =
  (home, samples) =>
  (name, args = [], { status = 0, ...options } = {}) => {
    const ran = home.run([...name.split(" "), ...args], options);
    assert.equal(ran.status, status, `${name}: ${ran.stderr}${ran.stdout}`);
    return samples.addJson(name, ran.stdout);
  };

function sampleApprovals(t, samples) {
  const home = new ApprovalHome(t);
  const run = runner(home, samples);
  home.git("checkout", "-b", "feature");
  home.commit("change");
  const council = home.propose();
  const gate = ["--commit", "HEAD", "--policy", home.policy];
  run("pending --json");
  run("gate --json", gate, { status: 1 });
  home.vote(council, "reviewer");
  run("gate --json", gate);
  run("audit --format json", ["--branch", "feature", "--policy", home.policy], { status: 1 });
  home.text(["prove", council, "-o", "../proof"]);
  run("check-proof --json", ["../proof", "--key", home.write("key", home.text(["key"]))]);
}

async function sampleViews(t, samples) {
  const home = new GoalHome(t);
  const run = runner(home, samples);
  const goal = goalOf([task("good"), task("bad", "exit 1")]);
  run("run --json", [home.write("goal.json", JSON.stringify(goal))], { status: 1 });
  const { fleet_id, agent_ids } = await home.fleet(["lead", "peer"]);
  const [from_agent_id, agent_id] = agent_ids;
  const note = message({ fleet_id, from_agent_id, to_agent_id: agent_id });
  home.call("ack_message", { agent_id, message_id: home.call("send_message", note).message_id });
  const terms = { fleet_id, proposer: from_agent_id, subject: "ship", quorum: 1 };
  const { message_id } = home.call("open_ratification", terms);
  home.call("cast_vote", { agent_id, message_id, approve: true, note: "good" });

  run("inspect --json");
  samples.addJson("inspect FLEET --json", home.text(["inspect", fleet_id, "--json"]));
  run("inspect --json", ["nothing"], { status: 1 });
  for (const view of ["timeline", "--receipts", "--councils", "--events", "--metrics"])
    run(`inspect ${view} --json`);
  run("sql --json", ["SELECT 1 AS whole, 0.5 AS fraction, 'a' AS text, NULL AS absent"]);

  home.sql("UPDATE messages SET payload = 'edited'");
  run("verify --json", ["--explain"], { status: 1 });
  for (const view of ["--verify", "--verify-v2", "--verify-v3"])
    run(`inspect ${view} --json`, [], { status: 1 });
}

function sampleMail(t, samples) {
  const home = new GoalHome(t);
  home.makeRepository();
  const run = runner(home, samples);
  for (const name of ["alice", "bob"]) home.text(["mail", "begin", name]);
  const send = () => run("mail to --json", ["bob", "--from", "alice"], { input: "Hello.\n" });
  send();
  run("mail chk --json", ["bob"]);
  send();
  run("mail watch --json", ["bob", "--once"]);

  home.call("catch_up", {}, home.as("bob"));
  for (const hook_event_name of ["SessionStart", "Stop"]) {
    const note = { to_agent_id: "bob", type: "alert", payload: "lunch" };
    home.call("send_message", note, home.as("alice"));
    run("hook --json", [], { ...home.as("bob"), input: JSON.stringify({ hook_event_name }) });
  }
}

function sampleChanges(t, samples) {
  const home = new LandingHome(t, "setup: 'true'\nmax_revisions: 1");
  const run = runner(home, samples);
  const { agent_id } = run("do --json", ["RUN echo bad > src/a"], { status: 1 });
  run("test --json", [home.branch("failing", { "src/b": "bad\n" })], { status: 1 });
  run("land --json", ["failing"], { status: 1 });
  run("revise --json", [agent_id, "Again"], { status: 1 });
  run("do --json", [`RUN ${badThenGood}`, "--reviewers", "1", "--land"]);
  for (const subject of ["src/new.txt:1", "src/old.txt:1"]) run("why --json", [subject]);
  for (const file of ["src/new.txt", "src/old.txt"]) run("blame --json", [file]);

  home.setPolicy([], "tests: [unit]\nagent_reviews: 1");
  const policy = ["--policy", ".meshledger/policy.yaml"];
  const { landings } = run("land --json", [home.branch("passing", { "src/c": "c\n" })]);
  run("gate --json", ["--commit", "main", ...policy]);
  run("audit --format json", policy);
  home.text(["prove", landings[0].landing_id.slice(-8), "-o", "../proof"]);
  run("check-proof --json", ["../proof", "--key", home.write("key", home.text(["key"]))]);
  run("diff --json", [agent_id]);

  home.setPolicy(["ada"]);
  home.branch("proposed", { "src/d": "d\n" });
  for (const verb of ["decline", "approve"]) {
    const { message_id } = run("propose --json", ["proposed"]);
    run(`${verb} --json`, ["--note", "Read", ...unlock(home)]);
    run("diff --json", [message_id]);
  }
  run("propose --json", ["proposed"]);
}

async function samplePullRequests(t, samples) {
  const home = await GitHubHome.start(t);
  const run = runner(home, samples);
  run("land --json", [home.branch("retry", { "src/a": "a\n" }), "--pr"]);
  const { agent_id } = run("do --json", ["RUN echo b > src/b", "--land", "--pr"]);
  run("status --json");
  run("diff --json", [agent_id]);
  home.merge(1, "squash");
  run("sync --json");
}

function sampleSyncing(t, samples) {
  const team = new TeamHome(t, 'paths: [{match: "src/**", required: [lead]}]');
  const { council } = team.proposeBranch("voted");
  team.lead.vote("approve");
  team.lead.plant(`${team.refs}/ballots/junk`, { junk: "" });
  team.branch("open", { "src/open": "open\n" });
  team.text(["propose", "open"]);
  for (const home of [team, team.lead]) runner(home, samples)("sync --json");

  const run = runner(team, samples);
  run("gate --json", ["--commit", "voted"]);
  team.text(["prove", council, "-o", "../proof"]);
  run("check-proof --json", ["../proof", "--key", team.ledgerKey]);
}

async function sampleDailyWork(t, samples) {
  const home = new LandingHome(t);
  const run = runner(home, samples);
  home.setPolicy(["ada"]);
  home.start(["do", "RUN echo a > src/a", "--land"]);
  const council = await home.councilFor("ada");
  const { agent_ids } = run("spawn --json", ["RUN sleep 600"]);
  const goal = goalOf([task("slow", "RUN sleep 600")], { background: true });
  const { run_id } = home.call("goal_mesh", goal);
  home.call("claim_paths", { paths: ["docs/**"] }, home.as("alice"));
  const asking = ["operator", "Now?", "--type", "question"];
  const { message_id } = run("send --json", asking, home.as("alice"));
  run("status --json");
  run("inbox --json");
  for (const what of [council, message_id, "HEAD"]) run("show --json", [what]);
  for (const what of [agent_ids[0], run_id])
    for (const command of ["cancel", "retry"]) run(`${command} --json`, [what]);
}

async function sampleBudgets(t, samples) {
  const home = new AcpHome(t);
  const run = runner(home, samples);
  const fleet = home.spawnWithin(1, player(spendThen("await done();")));
  await home.ended(fleet);
  run("cost --json", ["--by", "commit"]);
  run("resume --json", [fleet.fleet_id, "--budget", "2"]);
}

function sampleSetup(t, samples) {
  const home = new LandingHome(t);
  const run = runner(home, samples);
  for (const args of [[], ["claude"], ["--write"]]) run("init --json", args);
  const { message_id } = home.call("send_message", message());
  home.text(["backup", "../backup"]);
  home.text(["redact", message_id, "--reason", "secret"]);
  run("restore --json", ["../backup"]);
}

test("every command's JSON has the keys that it had", async (t) => {
  const samples = new Samples();
  sampleApprovals(t, samples);
  await sampleViews(t, samples);
  sampleMail(t, samples);
  sampleChanges(t, samples);
  await samplePullRequests(t, samples);
  sampleSyncing(t, samples);
  await sampleDailyWork(t, samples);
  await sampleBudgets(t, samples);
  sampleSetup(t, samples);
  samples.addJson("doctor --json", new Home(t).run(["doctor", "--json", "--no-spawn"]).stdout);
  const { hosts } = await clusterOf(t, 1);
  runner(hosts[0], samples)("cluster status --json");

  const unsampled = Object.entries(JSON.parse(readSource("tests/frozen/interface.json")))
    .filter(([, options]) => options["--json"])
    .map(([name]) => name.replace(/options$/, "--json"))
    .filter((name) => !samples.names().includes(name));
  assert.deepEqual(unsampled, [], `add a run of ${unsampled} to this file`);
  samples.assertFrozen("commands.json");
});
