// `meshledger run`.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import test from "node:test";

import { achieved, GoalHome, goalOf, outcomes, report, task } from "../support/goal_home.mjs";
import { Home, program, readSource, until } from "../support/home.mjs";

const example = readSource("examples/release.yaml");

test("the example runs with nothing installed", (t) => {
  const home = new Home(t);
  const shown = home.text(["run", home.write("release.yaml", example)]);
  assert.match(shown, /^notes: achieved, Counted.*^review: running$.*^└─ review +achieved/ms);
  assert.match(shown, /Goal achieved: 4 of 4 tasks reported achieved, 4 required\.\n/);
});

test("it exits 0 only if the tasks that the mode needs reported achieved", (t) => {
  const home = new GoalHome(t);
  const run = (tasks, more) => {
    const file = home.write("goal.json", JSON.stringify(goalOf(tasks, more)));
    const { status, stdout } = home.run(["run", file, "--json"]);
    return [status, ...outcomes(JSON.parse(stdout))];
  };
  const blocked = task("blocked", report({ reported_status: "blocked" }));
  const one = { failure_mode: "quorum", quorum: 1, max_concurrency: 1 };
  assert.deepEqual(run([task("a")]), [0, "completed"]);
  assert.deepEqual(run([task("a"), blocked]), [1, "completed", "completed"]);
  assert.deepEqual(run([task("bad", "exit 1"), task("a")], one), [
    0,
    "failed:child_error",
    "completed",
  ]);
  assert.deepEqual(run([blocked, task("a")], one), [0, "completed", "completed"]);
});

test("a terminal gets a tree that is redrawn in place, and an agent's words cannot steer it", (t) => {
  const home = new GoalHome(t);
  const child = task("child", `sleep 1; ${report({ summary: "\u001b]0;owned\u0007" })}`);
  const root = task("root", home.nest("reply", { tasks: [child] }) + achieved);
  const file = home.write("goal.json", JSON.stringify(goalOf([root])));
  const { status, stdout } = spawnSync("script", ["-qec", `${program} run ${file}`, "/dev/null"], {
    env: home.env,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout);
  assert.match(stdout, /└─ root +waiting_children\s+└─ child +running +0 s.*\x1b\[3A/s);
  assert.match(stdout, /child +achieved +\\u001b\]0;owned/);
  assert.doesNotMatch(stdout, /\x07/);
});

test("a goal's task is told how to nest instead", (t) => {
  const home = new GoalHome(t);
  const file = home.write("goal.yaml", example);
  home.mesh([task("a", `"$ML" run ${file} 2> "$HOME/said"`)]);
  assert.match(home.read("said"), /add nested tasks with `meshledger call goal_mesh`/);
});

test("Ctrl-C cancels the run", async (t) => {
  const home = new GoalHome(t);
  const file = home.write("goal.json", JSON.stringify(goalOf([task("a", "sleep 600")])));
  const child = spawn(program, ["run", file, "--json"], { env: home.env });
  const closed = once(child, "close");
  await until(() => home.starts().length === 1);
  child.kill("SIGINT");
  assert.equal(JSON.parse(await text(child.stdout)).terminalReason, "cancelled");
  assert.equal((await closed)[0], 1);
  assert.deepEqual(home.workers(), []);
});

test("YAML is read as people write it", (t) => {
  const home = new Home(t);
  const yaml = `---
runtime: local-demo
goal: { statement: 2026, success_criteria: done, constraints: }
tasks:
  - &usual
    key: 1
    description: yes
    objective: |
      Count: these
    acceptance_criteria: [null words]
    auto_start: True
  - <<: *usual
    key: 2
    depends_on: 1
`;
  const windows = "\ufeff" + yaml.replaceAll("\n", "\r\n");
  for (const content of [yaml, windows, Buffer.from(windows, "utf16le")]) {
    const { swarmId } = home.json(["run", home.write("goal.yml", content), "--json"]);
    const { title, tasks } = home.call("orchestration_status", { run_id: swarmId });
    assert.deepEqual(
      [title, tasks[1].name, tasks[1].depends_on],
      ["2026", "2", [tasks[0].task_id]],
    );
  }
});

// A search of the keys for each mapping that is merged would take billions of comparisons.
test("of 90,000 merged mappings, the first to have a key gives its value", (t) => {
  const home = new Home(t);
  const merging = (mappings) => home.write("goal.yaml", `<<: [${mappings.join(", ")}]\n`);
  const many = Array.from({ length: 90_000 }, (_, n) => `{k${n}: 1}`);
  assert.match(home.failure(2, ["run", merging(many)]), /'k0' is not allowed/);

  const task = "{key: a, description: d, objective: o, acceptance_criteria: c}";
  const goal = (statement) => `goal: {statement: ${statement}, success_criteria: done}`;
  const file = merging([
    `{runtime: local-demo, ${goal("first")}}`,
    `{tasks: [${task}], ${goal("second")}}`,
  ]);
  const { swarmId } = home.json(["run", file, "--json"]);
  assert.equal(home.call("orchestration_status", { run_id: swarmId }).title, "first");
});

test("a bad file is refused by its fault, and runs nothing", (t) => {
  const home = new Home(t);
  const refusal = (content, name = "goal.yaml") =>
    home.failure(2, ["run", home.write(name, content)]);
  const laughs = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`);
  assert.match(refusal(""), /goal\.yaml: it is empty/);
  assert.match(refusal("goal: [\n"), /line \d+: this is not YAML/);
  assert.match(refusal(example + "\nruntime: other"), /'runtime' is given twice/);
  assert.match(refusal(example + "\n---\na: 1"), /a second document/);
  assert.match(
    refusal(example.replace("objective", "objectif")),
    /'tasks\[0\]\.objectif' is not allowed/,
  );
  assert.match(refusal(Buffer.from("runtime: caf\xe9", "latin1")), /line 1: this is not UTF-8/);
  assert.match(refusal(`l0: &l0 ${"x".repeat(100)}\n${laughs.join("\n")}`), /aliases expand/);
  assert.match(refusal("a: &a [*a]"), /nested more than 64 deep/);
  assert.match(refusal('{"tasks": [], "tasks": []}', "goal.json"), /tasks/);
  assert.ok(!home.has(".local"));
  assert.match(
    refusal(example.replace("[notes]", "[review]")),
    /dependency_cycle: review -> review/,
  );
  assert.deepEqual(home.call("list_fleets").fleets, []);
});

const goalWith = (lines) => `runtime: local-demo #any will do
goal: { statement: Win, success_criteria: won }
tasks:
  - key: a #the first
    description: d
${lines}
`;

test("a # that would cut a text short is refused, with its line and the remedy", (t) => {
  const home = new Home(t);
  const criteria = "    acceptance_criteria: c\n";
  for (const [lines, line] of [
    [`${criteria}    objective: Fix issue #108 in map`, 7],
    [`${criteria}    objective: 修复 问题\t#108`, 7],
    [`${criteria}    objective: #108 is open`, 7],
    [`${criteria}    objective: &shared Fix\n      the issue #108`, 8],
    [`${criteria}    objective: Fix issue\n      #108 in map`, 8],
    ["    objective: o\n    acceptance_criteria:\n      - Closes #108", 8],
    ["    objective: o\n    acceptance_criteria: Closes #108", 7],
  ]) {
    const windows = "\ufeff" + goalWith(lines).replaceAll("\n", "\r\n");
    for (const content of [goalWith(lines), windows, Buffer.from(windows, "utf16le")]) {
      assert.match(
        home.failure(2, ["run", home.write("goal.yaml", content)]),
        new RegExp(`line ${line}: YAML takes '#108' for a comment.*double quotes`),
      );
    }
  }
  assert.ok(!home.has(".local"));

  for (const [written, meant] of [
    ['"Fix issue #108" #quoted', "Fix issue #108"],
    ["|\n      Fix issue #108", "Fix issue #108\n"],
    ["Fix C# and a#b # a comment", "Fix C# and a#b"],
    ["Fix it\n    #depends_on: b", "Fix it"],
  ]) {
    const file = home.write("goal.yaml", goalWith(`${criteria}    objective: ${written}`));
    const { swarmId } = home.json(["run", file, "--json"]);
    const query = `SELECT prompt FROM agents WHERE fleet_id = '${swarmId}'`;
    assert.deepEqual(home.json(["sql", "--json", query]), [{ prompt: meant }]);
  }
});

test("an error in a goal gives its line, in YAML and in JSON", (t) => {
  const home = new Home(t);
  const usual = { runtime: "local-demo" };
  for (const [second, top, mark] of [
    [{ objectif: "o" }, {}, "objectif"],
    [{ max_attempts: "many" }, {}, "max_attempts"],
    [{ description: undefined, key: "lacking" }, {}, "lacking"],
    [{ depends_on: ["nowhere"] }, {}, "depends_on"],
    [{ depends_on: ["b"] }, {}, "depends_on"],
    [{ runtime: "abacus" }, {}, "abacus"],
    [{}, { runtime: "abacus" }, "abacus"],
    [{}, { failure_mode: "quorum", quorum: 3 }, ": 3"],
  ]) {
    const { tasks, ...rest } = goalOf([task("a", "o"), task("b", "o", second)], {
      ...usual,
      ...top,
    });
    const linesOf = (object) =>
      Object.entries(object)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
    const yaml = [
      ...linesOf(rest),
      "tasks:",
      ...tasks.map((each) => "- " + linesOf(each).join("\n  ")),
    ];
    const items = tasks.map((each) => `{${linesOf(each).join(",\n\t")}}`);
    const json = `{${linesOf(rest).join(",\n")},\n"tasks": [\n${items.join(",\n")}]}`;
    for (const [name, content] of [
      ["goal.yaml", yaml.join("\n")],
      ["goal.json", json],
    ]) {
      const line = content.split("\n").findIndex((each) => each.includes(mark)) + 1;
      const refusal = home.failure(2, ["run", home.write(name, content)]);
      assert.ok(refusal.includes(`${name}: line ${line}: `), `${line}: ${refusal}`);
    }
  }
});
