// `why`, `blame`, the audit's shares and the Agent Trace export.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { assertAgentTrace } from "../support/agent_trace.mjs";
import { LandingHome } from "../support/landing_home.mjs";
import { authorsOf, PlayedSession, why } from "../support/played_session.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

const upload = "int upload(void) {\n  return retry(send_file, 3);\n}\n";
const download = "int download(void) {\n  return fetch_file(mirror);\n} // download\n";
const three = (author) => Array(3).fill(author);

function homeWithAlice(t) {
  const home = new WorkerHome(t);
  home.makeRepository();
  home.commitAll = (...more) => {
    home.git("add", "--all");
    home.git("commit", "--message=work", ...more);
  };
  return { home, alice: new PlayedSession(home, "alice").prompt("Retry uploads") };
}

test("why gives the whole chain, from the prompt to the approval", async (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"], "tests: [unit]\nagent_reviews: 1");
  const alice = new PlayedSession(home, "alice").prompt("Look at the uploads");
  const note = (payload) =>
    home.call("send_message", { to_agent_id: "alice", type: "alert", payload }, home.as("bob"));
  note("the server rate-limits at 5 a second");
  alice.prompt("Retry uploads\nthree times").shell("git switch -c retry");
  alice.write("src/upload.c", upload);
  note("too late to matter");
  alice.prompt("Commit that").shell("git add src; git commit -m 'Retry uploads'; git switch main");
  const made = home.tip("retry");
  const { ended } = home.start(["land", "retry"]);
  home.vote("approve", await home.councilFor("ada"), "ada");
  assert.match(await ended, /^0 /);

  assert.match(
    home.text(["why", "src/upload.c:2"]),
    new RegExp(`^commit ${made.slice(0, 7)}\\w* "Retry uploads", landed on main .*
written by   team/alice \\(Claude Code, m1\\)
observed     its edit tool wrote the line
asked        "Retry uploads three times"
before that  "Look at the uploads"
had seen     bob: "the server rate-limits at 5 a second"
tested       unit: passed on this tree
approved by  ada \\(signed\\), 1 agent review
$`),
  );
  const answer = home.call(
    "why",
    { subject: "upload.c:1-3" },
    { ...home.as("bob"), cwd: join(home.cwd, "src") },
  );
  assert.deepEqual(answer, why(home, made));
  const { commit, author_kind, agent, prompt, seen, tests, approvals } = answer;
  assert.deepEqual(
    [commit, author_kind, agent, prompt, seen.length, tests[0].status],
    [made, "agent", "team/alice", "Retry uploads\nthree times", 1, "passed"],
  );
  assert.deepEqual(
    approvals.map(({ role, basis }) => `${role} ${basis}`),
    ["person observed", "reviewer observed"],
  );

  // The next commit is no part of what was tested and approved.
  home.commit({ "src/later.c": download });
  const later = why(home, "src/later.c:2");
  assert.deepEqual(
    [later.author_kind, later.landed, later.tests, later.approvals],
    ["person", null, [], []],
  );
  assert.equal(why(home, "src/old.txt:1").landed, null);
  home.assertClean();
});

for (const strategy of ["squash", "rebase", "merge"]) {
  test(`a worker's lines are its own once they have landed by ${strategy}`, (t) => {
    const home = new LandingHome(t, `strategy: ${strategy}`);
    const script =
      "echo 'one line of the feature' >> src/old.txt; git commit -qam $$; echo 'and a second' > src/new.txt";
    const discarded = home.do(0, script);
    const { agent_id } = home.do(0, script);
    assert.notEqual(discarded.agent_id, agent_id);
    home.commit({ "src/meanwhile": "more\n" });
    home.land(0, agent_id);
    for (const subject of ["src/old.txt:2", "src/new.txt:1"]) {
      const { agent_id: said, prompt, landed, tests } = why(home, subject);
      assert.deepEqual(
        [said, prompt, landed.target, tests[0].name],
        [agent_id, `RUN ${script}`, "main", "unit"],
      );
    }
    assert.equal(why(home, "src/old.txt:1").agent, null);
    home.assertClean();
  });
}

test("a line is followed through a rename and reindentation, but not through a person's change", (t) => {
  const { home, alice } = homeWithAlice(t);
  alice.write("a.c", upload + download);
  assert.equal(why(home, "a.c:2").commit, null);
  assert.equal(why(home, "a.c:2").agent, "team/alice");
  const name = 'src/b "é":1.c';
  home.shell("rm a.c");
  home.write(
    `project/${name}`,
    `\ufeff${(upload + download).replace("3", "4").replaceAll("  ", "\t").replaceAll("\n", "\r\n")}`,
  );
  home.commitAll();
  assert.deepEqual(authorsOf(home, name), ["alice", "person", "alice", ...three("alice")]);
  assert.equal(why(home, `${name}:5:9`).agent, "team/alice");

  home.git("mv", name, "c.c");
  home.commitAll();
  home.shell("sed -i 's/fetch_file/fetch _file/; s/^int/    int/' c.c");
  home.commitAll();
  assert.deepEqual(authorsOf(home, "c.c").slice(3), ["alice", "unknown", "alice"]);
  assert.match(home.text(["why", "HEAD"]), /the commit adds no line of text/);
});

test("an agent gets no credit for lines that it keeps, moves, copies or has git bring in", (t) => {
  const { home, alice } = homeWithAlice(t);
  home.write("project/a.c", download);
  alice.write("a.c", download + upload);
  assert.deepEqual(authorsOf(home, "a.c"), [...three("person"), ...three("alice")]);
  alice.shell("git stash -u; git switch -c other");
  alice.shell("git stash pop");
  alice.shell("mv a.c moved.c; git add .; git commit -m work");
  alice.shell(`cp ${home.write("elsewhere.c", "int taken(void) { return 1; }\n")} b.c`);
  assert.deepEqual(authorsOf(home, "moved.c"), [...three("unknown"), ...three("alice")]);
  assert.deepEqual(authorsOf(home, "b.c"), ["unknown"]);
  alice.shell("cp moved.c copy.c");
  assert.deepEqual(authorsOf(home, "copy.c").slice(0, 3), three("unknown"));

  home.write("project/c.c", "the person's own line\n");
  home.commitAll();
  home.git("switch", "main");
  const script = home.script("update", "git merge -q other");
  alice.shell(`${script}; echo 'the last line' >> c.c; git commit -qam more`);
  assert.deepEqual(authorsOf(home, "c.c"), ["person", "alice"]);
});

test("lines of an edit tool and of a shell are each given their own ground", (t) => {
  const { home, alice } = homeWithAlice(t);
  alice.write("a.c", upload);
  alice.shell("echo 'int retries = 3;' >> a.c");
  const { reason, others } = why(home, "a.c");
  assert.match(`${reason}; ${others[0].reason}`, /^its edit tool.*; .*its shell command ran$/);
});

test("of two agents in one folder, the one whose tool wrote a line has it, and otherwise neither", (t) => {
  const { home, alice } = homeWithAlice(t);
  const bob = new PlayedSession(home, "bob");
  alice.shell("true", () => bob.write("a.c", upload));
  alice.shell("true", () => bob.shell(`printf '${download}' > b.c`));
  assert.deepEqual(
    [authorsOf(home, "a.c"), authorsOf(home, "b.c")],
    [three("bob"), three("unknown")],
  );
  assert.match(why(home, "b.c:1").reason, /several agents/);
});

test("what a person writes while the host asks for permission is not the agent's", (t) => {
  const { home, alice } = homeWithAlice(t);
  const file_path = home.write("project/a.c", "first\n");
  alice.use("Edit", { file_path, old_string: "first\n", new_string: `first\n${upload}` }, () => {
    home.write("project/a.c", `first\n${upload}int typed_by_hand;\n`);
  });
  assert.deepEqual(authorsOf(home, "a.c"), ["person", ...three("alice"), "unknown"]);
});

test("what a commit only claims is not taken for a fact", (t) => {
  const { home, alice } = homeWithAlice(t);
  const groundOf = (...options) => {
    home.shell('echo "line $(wc -l < src/old.txt)" >> src/old.txt');
    home.commitAll(...options);
    const { author_kind, basis, agent, reason } = why(home, "HEAD");
    assert.equal(agent, null);
    return `${author_kind} ${basis}: ${reason}`;
  };
  assert.match(groundOf(), /^person claimed/);
  assert.match(
    groundOf("--trailer=Co-Authored-By: Claude <noreply@anthropic.com>"),
    /^unknown claimed: the commit names Claude/,
  );
  assert.match(groundOf("--author=x <x@meshledger.invalid>"), /^unknown claimed/);
  assert.match(groundOf("--author=peer <peer@example.com>"), /^unknown none: .*another clone/);
  assert.match(groundOf("--date=2020-01-01T00:00Z"), /^unknown none: no agent was being recorded/);
  alice.use("Bash", { command: "generate", run_in_background: true }, () => {});
  assert.match(groundOf(), /^unknown none: some edits/);
});

test("a question that has no answer is refused with its cause", (t) => {
  const { home } = homeWithAlice(t);
  home.write("project/picture", "\0");
  for (const [subject, cause] of [
    ["src/old.txt:2", /has no line 2; its last is 1/],
    ["src/old.txt:0", /count from 1/],
    ["src/old.txt:3-2", /no range of lines/],
    ["none.c:1", /there is no file none.c/],
    ["picture:1", /not a text file/],
    ["src:1", /not a text file/],
    ["../.bashrc:1", /outside this repository/],
    [".git/config:1", /outside this repository/],
    ["nonsense", /give FILE:LINE/],
  ])
    assert.match(home.failure(2, ["why", subject]), cause);
  assert.match(home.failure(2, ["blame", "a"], { cwd: home.path }), /not in a git repository/);
});

test("a prompt and a line stay text in a terminal", (t) => {
  const { home, alice } = homeWithAlice(t);
  alice.prompt("Go\n\x1b[2Japproved by  nobody").write("a.c", `\x1b[2J${upload}`);
  for (const command of [
    ["why", "a.c:1"],
    ["blame", "a.c"],
  ]) {
    const shown = home.text(command);
    assert.ok(!shown.includes("\x1b") && !/^approved/m.test(shown), shown);
  }
  assert.match(home.text(["blame", "a.c"]), /^team\/alice +Go +2\) {3}return retry/m);
});

test("the audit has each commit's share, and the Agent Trace its ranges", (t) => {
  const home = new LandingHome(t);
  home.setPolicy(["ada"]);
  const alice = new PlayedSession(home, "alice").prompt("A private prompt");
  alice.write("a.c", upload);
  home.commit({ "a.c": `// By hand.\n${upload}` });
  const mixed = home.tip();
  home.commit({ "b.c": download });

  const { commits } = JSON.parse(home.run(["audit", "--format", "json"]).stdout);
  assert.deepEqual(
    commits.slice(0, 2).map((each) => each.written_by_agents),
    [
      { added_lines: 3, agent_lines: 0, share: 0 },
      { added_lines: 4, agent_lines: 3, share: 0.75 },
    ],
  );
  assert.match(home.run(["audit"]).stdout, /BY AGENTS[^]* 0% [^]* 75% /);
  assert.match(
    home.run(["audit", "--format", "csv"]).stdout,
    /,added_lines,agent_lines\r\n.*,"3","0"\r\n.*,"4","3"\r\n/,
  );

  const trace = home.text(["export", "--format", "agent-trace"]);
  assert.equal(home.text(["export", "--format", "agent-trace"]), trace);
  assert.doesNotMatch(trace, /private/);
  const record = JSON.parse(trace);
  assertAgentTrace(record);
  assert.throws(() => assertAgentTrace({ ...record, version: "0.1.0" }));
  const [{ path, conversations }] = record.files;
  assert.deepEqual(
    [record.vcs.revision, path, conversations[0].contributor, conversations[0].ranges],
    [mixed, "a.c", { type: "ai", model_id: "m1" }, [{ start_line: 2, end_line: 4 }]],
  );
});
