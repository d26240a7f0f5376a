// The commands with which a person runs the team: status, send, inbox, spawn and show.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Home, message, until } from "../support/home.mjs";
import { enrol } from "../support/keys.mjs";
import { LandingHome } from "../support/landing_home.mjs";
import { Terminal } from "../support/terminal.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

const hostile = "\x1b]0;pwned\x07\x1b[2J 审查 ".repeat(12);

function assertFits(text) {
  assert.doesNotMatch(text, /[\x00-\x09\x0b-\x1f]/);
  for (const line of text.split("\n"))
    assert.ok(line.replace(/\p{Script=Han}/gu, "..").length <= 80, line);
}

function team(t, ...names) {
  const home = new Home(t, { PATH: process.env.PATH });
  for (const name of names) home.call("catch_up", {}, home.as(name));
  return home;
}

const payloadsOf = (home, options) =>
  home.json(["inbox", "--json"], options).messages.map((each) => each.payload);

test("mail goes to an agent or a fleet by name, typed or from standard input", (t) => {
  const home = team(t, "alice", "bob");
  assert.match(home.text(["send", "alice", "leave", "the parser"]), /^Sent \w{8} to alice\.\n$/);
  const sent = home.json(["send", "team", "-", "--type", "alert", "--json"], {
    input: "\ufeffStop.\n",
  });
  assert.equal(sent.recipients.length, 2);
  assert.deepEqual(payloadsOf(home, home.as("alice")), ["leave the parser", "Stop.\n"]);
  assert.match(
    home.text(["inbox", "--ack"], home.as("bob")),
    /^\w{8} +alert from operator +\(asserted\) .* UTC\n {2}\| Stop\.\n$/,
  );
  assert.equal(home.text(["inbox"], home.as("bob")), "No messages.\n");
  assert.match(
    home.text(["show", sent.message_id.slice(-8)]),
    /alice .* seen\n +bob .* acknowledged/,
  );

  assert.match(home.failure(1, ["send", "alcie", "hello"]), /called alcie; did you mean alice\?/);
  assert.match(home.failure(1, ["send", "team/alcie", "hello"]), /did you mean team\/alice\?/);
  assert.match(home.failure(2, ["send", "alice", " "]), /TEXT is blank/);
  assert.match(home.failure(2, ["send", "alice", "hi", "--type", "chat"]), /handoff/);
  assert.equal(home.sql("SELECT count(*) AS n FROM messages")[0].n, 2);
});

test("show says whether anyone is there to read a message", async (t) => {
  const home = team(t, "alice", "bob");
  const [worker] = (await home.fleet(["r"])).agent_ids;
  const send = (to_agent_id) =>
    home.call("send_message", message({ to_agent_id, fleet_id: "team" })).message_id;
  const sent = ["alice", "bob", worker, "scout", "typo"].map(send);
  home.call("leave_fleet", {}, home.as("bob"));
  home.call("ack_message", { agent_id: "scout", message_id: send("scout") });
  assert.deepEqual(
    sent.map((id) => home.text(["show", id]).match(/^To\n.* {2}(\S.*)$/m)[1]),
    ["waiting", "left", "ended", "waiting", "no such agent"],
  );
});

test("a question comes first in status, and the command beside it answers it", async (t) => {
  const home = team(t, "alice");
  enrol(home, "ada");
  home.text(["send", "operator", "the build is green"], home.as("alice"));
  home.text(["send", "ada", "Drop the old API?", "--type", "question"], home.as("alice"));
  const status = home.text(["status"]);
  const [, id] = status.match(
    /^Needs you\n +question +alice .*\n +Drop the old API\?\n +meshledger send (\w{8}) TEXT\n[^]*\n1 message in your inbox/,
  );
  assert.deepEqual(payloadsOf(home), ["the build is green", "Drop the old API?"]);

  const waiting = home.runAsync(["inbox", "--wait", "--json"], home.as("alice"));
  home.text(["send", id, "Yes"]);
  const [answer] = JSON.parse((await waiting).stdout).messages;
  assert.deepEqual(
    [answer.from_agent_id, answer.type, answer.payload],
    ["operator", "result", "Yes"],
  );
  assert.ok(answer.correlation_id.endsWith(id));
  assert.deepEqual(home.json(["status", "--json"]).needs_you, []);
  assert.deepEqual(payloadsOf(home), ["the build is green"]);
  home.text(["send", "ada", "from one person to another"]);
  assert.deepEqual(home.verify().findings, []);
});

test("mail that could not be shown is not acknowledged", (t) => {
  const home = team(t, "alice");
  home.text(["send", "operator", "keep me"], home.as("alice"));
  assert.throws(() => home.shell("meshledger inbox --ack > /dev/full 2> /dev/null"));
  assert.deepEqual(payloadsOf(home), ["keep me"]);
});

test("spawned workers are named after their prompts, and status follows them to main", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  assert.match(home.failure(2, ["spawn", "fix", "the", "bug"]), /3 workers with a word each/);
  const slow =
    "Add a file\nRUN touch ~/began; until [ -e ~/go ]; do sleep .02; done; echo a > src/a";
  assert.match(
    home.text(["spawn", slow, "Break it\nRUN echo FATAL: no disk >&2; exit 1"]),
    /^Started 2 workers in fleet \w{8}:\n +\w{8} +add-a-file\n +\w{8} +break-it\n/,
  );
  home.call("claim_paths", { paths: ["docs/**"], reason: "tidying" }, home.as("alice"));
  home.call("claim_paths", { paths: ["notes.md"] }, home.as("alice"));
  await until(() => home.has("began") && home.json(["status", "--json"]).needs_you.length === 1);
  const busy = home.text(["status"]);
  assert.match(busy, /failed +break-it .*\n.*FATAL: no disk\n +meshledger retry \w{8}\n/);
  assert.match(
    busy,
    /At work\n +\w{8} +add-a-file +working +\d+s +Add a file\n.*team\/alice +joined/,
  );
  assert.match(
    busy,
    /Claims\n +docs\/\*\* +alice +ends in \w+ +tidying\n +notes.md +alice +ends in \w+\n/,
  );
  assert.equal(home.git("status", "--porcelain"), "");

  home.write("go");
  const landing = home.start(["land", "add-a-file"]);
  const council = await home.councilFor("ada");
  const waiting = home.text(["status"]);
  assert.match(waiting, new RegExp(`waits for ada.\n +meshledger approve ${council.slice(-8)}\n`));
  assert.equal(waiting.match(/meshledger approve/g).length, 1);
  assert.match(waiting, /Landing queue\n +\w{8} +add-a-file onto main +awaiting approval/);
  assert.match(home.text(["show", council.slice(-8)]), /^council .* open\n[^]*ada +pending/);
  home.vote("approve", council, "ada");
  assert.match(await landing.ended, /^0 /);

  assert.doesNotMatch(home.text(["status"]), /approve|Landing queue/);
  const commit = home.text(["show", "main"]);
  assert.match(commit, /^commit \w{12} .* landed\n[^]*Agents +add-a-file[^]*Tests +unit passed/);
  assert.match(commit, /began on command\n[^]*ada approved it, signed\n[^]*onto main: landed\n/);
  assert.match(home.text(["show", "add-a-file"]), /Landing +landed, onto main\n[^]*\| Add a file/);
  assert.deepEqual(home.json(["show", "main", "--json"]).details.council_ids, [council]);
  assert.match(home.text(["show", "main^"]), /Tests +(none on record|unit passed)/);
  for (const text of [busy, waiting, commit]) assertFits(text);

  const elsewhere = { cwd: `${home.path}/other` };
  home.shell("git init -q ~/other");
  assert.match(home.text(["status"], elsewhere), /^Nobody is at work, and nothing is stuck/);
});

test("the commands that status gives take a failed change to main", async (t) => {
  const home = new LandingHome(t);
  const next = () => home.json(["status", "--json"]).needs_you.map((need) => need.command);
  const paste = ([command]) => home.text(command.split(" ").slice(1));
  const request = "Add a file\nRUN [ $round = 0 ] && exit 5; echo a > src/a";
  const { agent_id, fleet_id, role } = home.outcome(1, ["do", request, "--land"]);
  assert.equal(role, "add-a-file");
  assert.deepEqual(next(), [`meshledger retry ${agent_id.slice(-8)}`]);
  paste(next());
  await home.collect({ fleet_id });
  assert.deepEqual(next(), [`meshledger land ${agent_id.slice(-8)}`]);
  paste(next());
  assert.deepEqual([home.onMain("src/a"), next()], ["a", []]);

  home.do(0, "echo c > src/c", "--reviewers", "1", "--land");
  assert.match(home.text(["show", "HEAD"]), /reviewer \(\w{8}\) approved it\n/);

  home.review("exit 7");
  const reviewed = home.do(1, "echo b > src/b", "--reviewers", "1");
  assert.deepEqual(next(), [`meshledger retry ${reviewed.agent_id.slice(-8)}`]);
});

test("cancel takes a worker's change or a branch out of the landing queue", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const doing = home.start(["do", "Add a file\nRUN echo a > src/a", "--land"]);
  const landing = home.start(["land", home.branch("topic", { "src/b": "b\n" })]);
  await until(() => home.pending("ada").length === 2);
  const { landings } = home.json(["status", "--json"]);
  const id = landings.find(({ what }) => what === "topic").landing_id.slice(-8);
  assert.match(home.text(["show", id]), /^landing \w+ +topic onto main +awaiting approval\n/);
  for (const name of ["add-a-file", id])
    assert.equal(
      home.text(["cancel", name]),
      `Cancelled ${name}. It has left the landing queue.\n`,
    );
  for (const { ended } of [doing, landing]) assert.match(await ended, /^1 [^]*was withdrawn/);
  assert.deepEqual(home.pending("ada"), []);
});

test("spawn can wait, and outside a repository starts only workers that read", (t) => {
  const home = new WorkerHome(t, { MESHLEDGER_DEFAULT_RUNTIME: "local-demo" });
  assert.match(home.failure(2, ["spawn", "count the files"]), /needs a git repository/);
  const text = home.text(["spawn", "count the files", "count the files", "--read-only", "--wait"]);
  assert.match(text, /count-the-files +complete .*\n.*count-the-files-2 +complete/);
  assert.match(home.failure(2, ["spawn", "a b", "--read-only", "--runtime", "nope"]), /--runtime/);
});

test("today's cost counts from local midnight", async (t) => {
  const home = new WorkerHome(t);
  const usage = { input_tokens: 1200, output_tokens: 34 };
  const result = { type: "result", subtype: "success", result: "ok", total_cost_usd: 1.5, usage };
  home.script("bin/claude", `cat > /dev/null; echo '${JSON.stringify(result)}'`);
  home.env.PATH = `${home.path}/bin:${home.env.PATH}`;
  assert.match(home.text(["status"]), /Today: no cost reported\.\n$/);
  const { usage: used } = await home.work("", { runtime: "claude-cli" });
  assert.equal(used.cost_usd, 1.5);
  assert.match(home.text(["status"]), /Today: \$1\.50 for 1,234 tokens\.\n$/);
  assert.match(home.shell("faketime tomorrow meshledger status"), /Today: no cost reported/);
  const { since } = home.json(["status", "--json"], { env: { ...home.env, TZ: "IST-5:30" } }).today;
  assert.match(new Date(since).toISOString(), /T18:30:00/);
});

test("a crowded repository fits one screen, whatever its agents write", async (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  const names = Array.from({ length: 12 }, (_, number) => `agent-${number}`);
  for (const name of names)
    home.call("claim_paths", { paths: [`${name}/**`], reason: hostile }, home.as(name));
  for (const name of names.slice(0, 7))
    home.text(["send", "operator", hostile, "--type", "question"], home.as(name));
  const status = home.text(["status"]);
  assert.ok(status.split("\n").length <= 24, status);
  assert.match(status, /^Needs you \(\d of 7; --all shows more\)\n/);
  const all = home.text(["status", "--all"]);
  assert.equal(all.match(/^ +question /gm).length, 7);
  const [, id] = status.match(/send (\w{8}) TEXT/);
  for (const args of [["inbox"], ["show", id], ["show", "team"], ["show", "agent-3"]])
    assertFits(home.text(args));
  for (const text of [status, all]) assertFits(text);
});

test("a terminal gets colours, its own width, and local and relative times", async (t) => {
  const home = team(t, "alice");
  const sent = home.json(["send", "operator", "word ".repeat(30), "--json"], home.as("alice"));
  const { timestamp } = home.json(["show", sent.message_id, "--json"]).details;
  const local = new Date(timestamp + 5.5 * 3600_000).toISOString().slice(11, 16);
  const script = "TZ=IST-5:30 meshledger inbox; echo end";

  const coloured = new Terminal(home, script, { columns: 60 });
  const screen = await coloured.shows(/^end$/m);
  assert.match(screen, new RegExp(`handoff from alice +.*${local}.* \\(\\d+[sm] ago\\)\n`));
  assert.equal(screen.match(/^ {2}\| word( word)*$/gm).length, 3);
  assert.match(coloured.painted(), /\x1b\[[\d;]*1m/);

  const plain = new Terminal(home, `NO_COLOR=1 ${script}`);
  await plain.shows(/ago\)\n[^]*^end$/m);
  assert.doesNotMatch(plain.painted(), /\x1b/);
});

test("an agent's shell is shown nothing of another repository", async (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  const { id } = await home.work("echo secret plan; exit 1", { role: "insider" });
  home.shell("git init -q ~/other");
  const outsider = { ...home.as("eve"), cwd: `${home.path}/other` };
  assert.doesNotMatch(home.text(["status"], outsider), /insider/);
  for (const command of ["show", "retry", "cancel"])
    assert.match(home.failure(1, [command, id], outsider), /another repository/);
  assert.doesNotMatch(home.failure(1, ["show", "insidr"], outsider), /insider/);
});
