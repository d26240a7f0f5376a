// A user whose repository has a project's file. Workers and reviewers are shell scripts.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

import { program, until } from "./home.mjs";
import { enrol, unlock } from "./keys.mjs";
import { writeResult } from "./worker_home.mjs";
import { WorktreeHome } from "./worktree_home.mjs";

/** The project's one test fails for a file with the word "bad", or for two with "clash". */
const check = `! grep -r bad src && [ "$(grep -rl clash src | wc -l)" -lt 2 ]\n`;

// A request is a script, which is told how often it has run before. A reviewer's is ~/review.
const standIn = `prompt=$(cat)
echo >> ~/runs-$MESHLEDGER_AGENT_ID; round=$(($(wc -l < ~/runs-$MESHLEDGER_AGENT_ID) - 1))
echo "$prompt" > ~/prompt-$MESHLEDGER_AGENT_ID-$round
if [[ $prompt == "Review a change"* ]]; then
  council=$(grep -o '"message_id":"[^"]*"' <<< "$prompt")
  vote() { $ML call cast_vote "{$council, \\"approve\\": $1, \\"note\\": \\"$2\\"}"; }
  . ~/review; exit
fi
if [[ $prompt == *reported_status* ]]; then
  echo '{"reported_status": "achieved", "summary": "It passes", "evidence": []}' > "$RESULT_PATH"
else ${writeResult({ outcome: "done", summary: "It passes" })} fi
eval "$(grep -m1 -o 'RUN .*' <<< "$prompt" | cut -c5-)"; echo answer`;

/** Writes a bad file first, and a good one when it is sent back. */
export const badThenGood = "[ $round = 0 ] && echo bad > src/new.txt || echo good > src/new.txt";

export class LandingHome extends WorktreeHome {
  /** `settings` follow the project's tests. With null there is no project's file. */
  constructor(t, settings = "") {
    super(t);
    this.t = t;
    this.env.MESHLEDGER_COMMAND = JSON.stringify([this.script("stand-in", standIn)]);
    this.review("vote true fine");
    if (settings !== null) this.setProject(settings);
  }

  setProject(settings, tests = "unit: sh test/check.sh") {
    const project = `tests:\n  ${tests}\n${settings}\n`;
    this.commit({ "test/check.sh": check, ".meshledger/project.yaml": project });
  }

  /** Enrols these people, and commits a policy that lists them. */
  setPolicy(people, settings = "") {
    const entries = people.map((name) => enrol(this, name)).join("");
    const approvers = entries && `approvers:\n${entries}`;
    this.commit({ ".meshledger/policy.yaml": `${approvers}${settings}\n` });
  }

  review(script) {
    this.write("review", script);
  }

  /** A person's branch with a commit for each set of files. The checkout stays where it is. */
  branch(name, ...commits) {
    const here = this.git("branch", "--show-current");
    this.git("switch", "--create", name, "main");
    for (const files of commits) this.commit(files);
    this.git("switch", here);
    return name;
  }

  tip(revision = "main") {
    return this.git("rev-parse", revision);
  }

  /** One on each line, but for the checkpoints, which a lander writes after it has reported. */
  refNames() {
    return this.git("for-each-ref", "--format=%(refname)").replace(/\n.*\/checkpoints$/m, "");
  }

  onMain(file) {
    return this.git("show", `main:${file}`);
  }

  /** A command's JSON, which must exit with `expected`. */
  outcome(expected, args, options) {
    const { status, stdout, stderr } = this.run([...args, "--json"], options);
    assert.equal(status, expected, stderr + stdout);
    return JSON.parse(stdout);
  }

  do(expected, script, ...args) {
    return this.outcome(expected, ["do", `RUN ${script}`, ...args]);
  }

  /** The one landing that `land` reports. */
  land(expected, ...args) {
    const { landings } = this.outcome(expected, ["land", ...args]);
    assert.equal(landings.length, 1);
    return landings[0];
  }

  /** A command that runs on. `ended` gives its exit status and all that it printed. */
  start(args) {
    const child = spawn(program, args, { env: this.env, cwd: this.cwd });
    this.t.after(() => child.kill("SIGKILL"));
    const parts = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    return { child, ended: parts.then(([[status], out, errors]) => `${status} ${out}${errors}`) };
  }

  promptOf(agent, round) {
    return this.read(`prompt-${agent}-${round}`);
  }

  pending(name) {
    return this.json(["pending", "--as", name, "--json"]).pending;
  }

  /** The id of the council that waits for that person, once there is another than `earlier`. */
  councilFor(name, earlier) {
    return until(() => this.pending(name).find((each) => each.message_id !== earlier)?.message_id);
  }

  vote(how, council, name, ...args) {
    return this.text([how, council, "--as", name, ...unlock(this), ...args]);
  }

  /** The bodies of the log's events of one kind. */
  events(kind) {
    return this.text(["export", "--format", "events"])
      .split("\n")
      .filter((line) => line.includes(`"${kind}"`))
      .map((line) => JSON.parse(line))
      .filter((event) => event.kind === kind)
      .map((event) => event.body);
  }

  assertClean() {
    assert.deepEqual(this.verify().findings, []);
  }

  /** What has landed must pass both of these. */
  assertAudited(since) {
    const policy = ["--policy", ".meshledger/policy.yaml"];
    this.text(["gate", "--commit", "main", "--base", since, ...policy]);
    this.text(["audit", ...policy]);
    this.assertClean();
  }
}
