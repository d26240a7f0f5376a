// Secrets are kept out of the ledger, and one that got in can be erased.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { GoalHome, task } from "../support/goal_home.mjs";
import { Home, message, until } from "../support/home.mjs";
import { agentOf, awaitFile, done, WorkerHome } from "../support/worker_home.mjs";

const secret = "q7Lm2Vx9Rt4Kp8Zw3Hn6";

const holdersOf = (value, folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file).isFile() && readFileSync(file).includes(value));

const matching = ["redact", "--matching", "-"];
const input = { input: `${secret}\n` };

test("a worker's keys reach no stream, result, message or commit message", async (t) => {
  const home = new WorkerHome(t, { PAYMENTS_API_KEY: secret, DB_PASSWORD: 'pa"ss-w0rd' });
  home.makeRepository();
  const agent = await home.work(
    String.raw`K=$PAYMENTS_API_KEY; env; env >&2; touch made
    printf %s "$K" | head -c 9; sleep 0.2; echo "$K" | tail -c +10
    echo '{"said": "pa\'"$(echo "$DB_PASSWORD" | tail -c +3)"'"}'
    echo "ghp_$(echo "$K$K" | rev)"; echo ordinary words
    "$ML" call send_message '{"to_agent_id": "'$MESHLEDGER_AGENT_ID'", "type": "alert", "payload": "use '$K'"}'
    echo '{"outcome": "done", "summary": "Set '$K'"}' > "$RESULT_PATH"`,
    { isolation: "worktree" },
  );
  assert.equal(agent.status, "complete", agent.error);
  assert.match(agent.output, /^PAYMENTS_API_KEY=\[removed\]$/m);
  assert.ok(
    agent.output.includes('\n[removed]\n{"said": "[removed]"}\nghp_[removed]\nordinary words\n'),
  );
  assert.equal(home.git("log", "-1", "--format=%s", agent.worktree.branch), "Set [removed]");
  assert.deepEqual(home.sql("SELECT payload FROM messages")[0].payload, "use [removed]");
  for (const value of [secret, "ss-w0rd", [...secret].reverse().join("")])
    assert.deepEqual(holdersOf(value, home.ledger), []);
  assert.equal(home.verify().errors, 0);
});

test("a key in a task's report is masked, in the ledger and in the report's file", (t) => {
  const home = new GoalHome(t, { PAYMENTS_API_KEY: secret });
  const script = `echo '{"status": "achieved", "summary": "s", "evidence": ["'$PAYMENTS_API_KEY'"]}' > "$RESULT_PATH"`;
  assert.deepEqual(home.mesh([task("a", script)]).tasks[0].report.evidence, [
    { claim: "[removed]" },
  ]);
  assert.deepEqual(holdersOf(secret, join(home.ledger, "attempts")), []);
  assert.ok(!home.text(["export", "--format", "events"]).includes(secret));
});

test("a key in the result of a worker whose supervisor is lost is masked too", async (t) => {
  const home = new WorkerHome(t, { PAYMENTS_API_KEY: secret });
  const fleet = home.spawn('env > "$RESULT_PATH"; echo $PPID > ~/supervisor; sleep 600');
  process.kill(Number(await home.line("supervisor")), "SIGKILL");
  await until(() => home.agents(fleet)[0].status === "interrupted");
  assert.deepEqual(holdersOf(secret, home.ledger), []);
});

test("redact --matching erases what an earlier redaction left in free space", (t) => {
  const home = new Home(t);
  const payload = `${"filler ".repeat(5000)}${secret}`;
  home.text([
    "redact",
    home.call("send_message", message({ payload })).message_id,
    "--reason",
    "r",
  ]);
  home.text(matching, input);
  assert.deepEqual(holdersOf(secret, home.ledger), []);
});

test("redact --matching erases every copy that we hold, keeps the logs and names the rest", async (t) => {
  const home = new WorkerHome(t);
  home.makeRepository();
  // The second copy in its output lies across two reads of the file.
  const agent = await home.work(
    `echo before ${secret} after; head -c 65495 /dev/zero | tr '\\0' .; echo ${secret}
    echo ${secret} > config; echo '{"outcome": "done", "summary": "Set ${secret}"}' > "$RESULT_PATH"`,
    { isolation: "worktree" },
  );
  home.call("send_message", message({ payload: `use ${secret}`, idempotency_key: "k" }));
  home.call("send_message", message({ payload: "harmless" }));
  home.text(["backup", join(home.path, "backup")]);
  home.text(["export", "-o", join(home.path, "export.json")]);
  const before = holdersOf(secret, join(home.ledger, "attempts"));

  const dryRun = home.text([...matching, "--dry-run"], input);
  assert.match(dryRun, /^Would erase:\n.*AgentSpawned.*AttemptEnded.*MessageSent.*stdout/s);
  assert.deepEqual(holdersOf(secret, join(home.ledger, "attempts")), before);
  assert.equal(home.verify().log.redactions, 0);

  const shown = home.text(matching, input);
  const { commit, path } = agent.worktree;
  assert.deepEqual(holdersOf(secret, home.ledger), [join(path, "config")]);
  for (const place of [
    join(path, "config"),
    `the message of commit ${commit}`,
    `a file of commit ${commit}`,
    `${home.path}/backup, a copy that holds the value`,
    `${home.path}/export.json, a copy that holds the value`,
  ])
    assert.ok(
      shown.split("check these yourself")[1].includes(place) && dryRun.includes(place),
      shown,
    );
  assert.ok(!(shown + dryRun).includes(secret));
  assert.match(home.text(["logs", agent.id]), /^before \*{20} after$/m);
  assert.deepEqual(
    home.call("get_inbox", { agent_id: "b" }).messages.map(({ payload }) => payload),
    ["[redacted]", "harmless"],
  );
  assert.match(home.text(["verify"]), /Verdict: clean/);
  assert.match(home.text(matching, input), /do not hold that value/);
});

test("redact --matching fails while a copy is in use, and finishes when run again", async (t) => {
  const home = new WorkerHome(t);
  const fleet = home.spawn(agentOf(`echo ${secret}; echo > ~/said; ${awaitFile("go")}${done}`));
  await until(() => home.has("said"));
  assert.match(
    home.failure(1, matching, input),
    /Still in use.*AgentSpawned\), until agent \S+ has ended.*has the ledger open/s,
  );
  home.write("go");
  await home.ended(fleet);
  home.text(matching, input);
  assert.deepEqual(holdersOf(secret, home.ledger), []);
});

test("redact --matching reaches a letter's file and an escaped copy, and names a hashed field", (t) => {
  const home = new Home(t);
  const quoted = `${secret}"x`;
  for (const name of ["ann", "bob"]) home.text(["mail", "begin", name]);
  home.text(["mail", "to", "bob", quoted, "--from", "ann"]);
  home.call("send_message", message({ payload: JSON.stringify({ quoted }) }));
  home.call("send_message", message({ to_agent_id: quoted }));
  assert.match(home.text(matching, { input: quoted }), /\(MessageSent\), in a hashed field/);
  assert.deepEqual(holdersOf(secret, join(home.path, ".agent-message")), []);
  assert.equal(home.call("get_inbox", { agent_id: "b" }).messages[0].payload, "[redacted]");
});

test("redact --matching refuses what would erase too much, or leak the value again", (t) => {
  const home = new Home(t);
  home.call("send_message", message({ payload: secret }));
  assert.match(home.failure(2, matching, { input: "the\n" }), /has 3 bytes, and needs from 6/);
  const refusal = home.failure(2, ["redact", "--matching", secret]);
  assert.ok(refusal.includes("on standard input") && !refusal.includes(secret));
  assert.match(home.failure(2, [...matching, "--reason", secret], input), /may not hold the value/);
  assert.match(home.failure(2, ["redact", "1", "--reason", "r", "--dry-run"]), /--matching/);
  assert.equal(home.verify().log.redactions, 0);
  home.env.MESHLEDGER_TOKEN = "any";
  assert.match(home.failure(1, [...matching, "--dry-run"], input), /only the operator/);
});
