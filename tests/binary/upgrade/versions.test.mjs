// What a program does with a ledger whose format or index is of another release.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { frozen } from "../support/frozen.mjs";
import { Home, message, program } from "../support/home.mjs";
import { later } from "../support/upgrade_home.mjs";

for (const [part, release] of Object.entries(later)) {
  test(`readers answer rightly from an older ${part}, and not at all from a newer`, (t) => {
    const home = new ApprovalHome(t);
    const council = home.approveHead();
    const run = (file, args) => {
      const { status, stdout, stderr } = spawnSync(file, args, { env: home.env, cwd: home.cwd });
      return `${status} ${stdout}${stderr}`;
    };
    const gate = ["gate", "--commit", "HEAD", "--policy", home.policy];
    const audit = ["audit", "--policy", home.policy];
    const log = () => readFileSync(join(home.ledger, "log.mdb"));

    const before = log();
    assert.match(run(release, gate), /^0 APPROVED/);
    assert.match(run(release, audit), /^1 .*APPROVED/s);
    assert.equal(run(release, audit), run(program, audit));
    assert.match(run(release, ["verify"]), /^0 /);
    assert.doesNotMatch(run(release, ["doctor"]), /index has version/);
    assert.ok(before.equals(log()));

    assert.match(run(release, ["pending"]), /^0 /);
    // From here on, only the later release can clean up after the test.
    home.run = (args, options) =>
      spawnSync(release, args, { env: home.env, cwd: home.cwd, encoding: "utf8", ...options });
    for (const args of [gate, audit, ["verify"], ["pending"], ["prove", council]])
      assert.match(run(program, args), /^2 .*version 1000.*newer meshledger/s, args[0]);
    assert.match(run(program, ["doctor"]), /^1 .*version 1000/s);
  });

  test(`a server that is running reads nothing once the ${part} is newer`, async (t) => {
    const home = new Home(t);
    const server = home.serve();
    await server.call("send_message", message());
    spawnSync(release, ["pending"], { env: home.env });
    // The server may notice the upgrade while it is idle, and end before this call.
    const reply = await server.request("tools/call", {
      name: "get_inbox",
      arguments: { agent_id: "b" },
    });
    assert.ok(reply === undefined || reply.result.isError);
    assert.equal(await server.end(), 2);
    assert.match(server.stderr, /version 1000.*newer meshledger/);
  });
}

test("a ledger of 0.1.0 is not upgraded under that release's supervisors", async (t) => {
  const home = new Home(t);
  cpSync(frozen("ledger"), home.ledger, { recursive: true });
  const attempt = (name, file) => home.write(`.local/share/meshledger/attempts/${name}/${file}`);
  /** A supervisor shows itself by holding its attempt's lock. */
  const hold = async (name) => {
    const holder = spawn("flock", [attempt(name, "lock"), "sh", "-c", "echo; cat"]);
    t.after(() => holder.stdin.end());
    await once(holder.stdout, "data");
    return holder;
  };
  const working = await hold("working");
  attempt("working", "outbox/result.json");
  await hold("not-begun");
  attempt("ended", "outbox/result.json");
  attempt("ended", "lock");

  const send = ["call", "send_message", JSON.stringify(message())];
  assert.match(home.failure(2, send), /0\.1\.0 is still running 1 worker,/);
  assert.equal(home.verify().errors, 0);
  assert.ok(
    readFileSync(join(home.ledger, "log.mdb")).equals(readFileSync(frozen("ledger/log.mdb"))),
  );

  // The old supervisor starts the next attempt's with the new program, which must wait for it.
  attempt("next", "environment");
  attempt("next", "token");
  const next = spawn(program, ["supervise", "next"], { env: home.env });
  const said = once(next.stderr, "data");
  assert.match(home.failure(2, send), /still running/);
  working.stdin.end();
  assert.match(String(await said), /the log has no started attempt next/);
  home.text(send);
  assert.equal(home.verify().errors, 0);
});
