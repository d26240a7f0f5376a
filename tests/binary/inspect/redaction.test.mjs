import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home, message, until } from "../support/home.mjs";
import { done, WorkerHome } from "../support/worker_home.mjs";

const secret = "sk-hunter2";

const filesWithSecret = (home) =>
  readdirSync(home.ledger, { recursive: true })
    .map((name) => join(home.ledger, name))
    .filter((file) => statSync(file).isFile() && readFileSync(file).includes(secret));

test("redacted text leaves every view, and compacting erases it from the files", async (t) => {
  const home = new Home(t);
  const text = `${"filler ".repeat(5000)}${secret}`;
  const council = home.call("open_ratification", {
    proposer: "a",
    fleet_id: "f",
    subject: secret,
    payload: text,
    quorum: 1,
    voters: ["b"],
  });
  home.call("cast_vote", { ...council, agent_id: "b", approve: true, note: secret });
  const ballot = home.sql("SELECT position FROM votes")[0].position;
  const { status, stderr } = home.run(["checkpoint", "-o", "checkpoint"]);
  assert.deepEqual([status, stderr], [0, "meshledger: wrote the checkpoint to checkpoint\n"]);
  home.text(["backup", "backup"]);
  const server = home.serve();
  await server.fill(1);

  assert.match(
    home.text(["redact", council.message_id.slice(-8), "--reason", "a key"]),
    /MessageSent.*CouncilOpened/s,
  );
  home.text(["redact", `${ballot}`, "--reason", "a key"]);
  assert.equal(
    (await server.call("get_inbox", { agent_id: "b" })).messages[0].payload,
    "[redacted]",
  );
  for (const view of [
    "export",
    "export --format json",
    "export --format csv",
    "inspect timeline",
    "inspect --receipts",
    "inspect --councils",
    "inspect --events 2000",
    `call tally_ratification {"message_id":"${council.message_id}"}`,
  ])
    assert.ok(!home.text(view.split(" ")).includes(secret), view);
  assert.equal(home.call("get_timeline", { kind: "redaction" }).rows.length, 3);

  assert.match(home.failure(1, ["compact"]), /another process has the ledger open/);
  await server.end();
  assert.ok(home.text(["compact"]).includes(`  ${join(home.path, "backup")}\n`));
  assert.deepEqual(filesWithSecret(home), []);
  assert.match(
    home.text(["verify", "--checkpoint", "checkpoint", "--key", home.text(["key"]).trim()]),
    /3 redacted.*Verdict: clean, and complete/s,
  );
  home.call("send_message", message());
  assert.equal(home.verify().counts.messages, 1002);
});

test("compacting names the folder whose files still hold what was redacted", async (t) => {
  const home = new WorkerHome(t);
  const agent = await home.work(`echo ${secret}; ${done}`);
  home.text(["redact", agent.id, "--reason", "a key"]);
  const [redacted] = home.agents(agent);
  assert.deepEqual([redacted.prompt, redacted.output], ["[redacted]", "[redacted]"]);
  assert.ok(!home.text(["logs", agent.id]).includes(secret));

  await until(() => home.processes().length === 0);
  const shown = home.text(["compact"]);
  const left = filesWithSecret(home);
  const folder = join(home.ledger, "attempts");
  assert.ok(left.length > 0 && left.every((file) => file.startsWith(`${folder}/`)), left.join());
  assert.ok(shown.endsWith(`:\n  ${folder}\n`), shown);
});

test("compacting does not erase an edit of the tables", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  home.sql("UPDATE messages SET payload = 'forged'");
  assert.match(home.failure(1, ["compact"]), /the tables contradict the log/);
  assert.match(home.failure(1, ["verify"]), /projection\.row_mismatch/);
});

test("what cannot be redacted is refused with its cause", (t) => {
  const home = new Home(t);
  const { message_id } = home.call("send_message", message());
  const redact = (id, reason = "why") => ["redact", id, "--reason", reason];
  assert.match(
    home.failure(1, redact("nothing")),
    /there is no message, agent, template, run, task, test run, landing or event/,
  );
  assert.match(home.failure(1, redact("event:0")), /it has no text/);
  assert.match(home.failure(2, redact(message_id, " ")), /--reason must say why/);
  home.env.MESHLEDGER_TOKEN = "any";
  assert.match(home.failure(1, redact(message_id)), /only the operator/);
  assert.equal(home.verify().log.events, 2);
});
