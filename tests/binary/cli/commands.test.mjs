import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home, message, program, readSource } from "../support/home.mjs";

test("the ledger is the option, else each variable in turn", (t) => {
  const home = new Home(t);
  const env = {
    HOME: home.path,
    XDG_DATA_HOME: join(home.path, "xdg"),
    MESHFLEET_DB_FILE: "old.db",
    MESHLEDGER_DIR: "~/mine",
  };
  const isUsed = (folder, ...args) => {
    assert.equal(
      home.run(["call", "send_message", JSON.stringify(message()), ...args], { env }).status,
      0,
    );
    return existsSync(join(home.path, folder, "log.mdb"));
  };
  assert.ok(isUsed("a folder", "--ledger", "a folder"));
  for (const [variable, folder] of [
    ["MESHLEDGER_DIR", "mine"],
    ["MESHFLEET_DB_FILE", "old.db.ledger"],
    ["XDG_DATA_HOME", "xdg/meshledger"],
    ["HOME", ".local/share/meshledger"],
  ]) {
    assert.ok(isUsed(folder), variable);
    env[variable] = " ";
  }
  assert.match(home.run(["inspect"], { env }).stderr, /HOME is not set/);
  assert.equal(statSync(home.ledger).mode & 0o777, 0o700);
  for (const file of readdirSync(home.ledger))
    assert.equal(statSync(join(home.ledger, file)).mode & 0o777, 0o600, file);
});

test("commands that only read create no ledger", (t) => {
  const home = new Home(t);
  assert.equal(home.run(["inspect"]).stdout, "0 fleets.\n");
  assert.deepEqual(home.json(["inspect", "timeline", "--json"]).data, []);
  assert.deepEqual(home.call("get_inbox", { agent_id: "a" }), { messages: [] });
  for (const command of [
    "verify",
    "rebuild",
    "checkpoint",
    "key",
    "export",
    "compact",
    "backup copy",
    "replay --until 1 -o file",
    "redact 1 --reason r",
    "inspect --follow",
    "inspect --verify-v2",
  ])
    assert.match(home.failure(2, command.split(" ")), /there is no ledger/, command);
  assert.deepEqual(readdirSync(home.path), []);
});

test("call exits 1 for a refusal, and wrong usage exits 2", (t) => {
  const home = new Home(t);
  const refused = home.run(["call", "send_message"]);
  assert.deepEqual([refused.status, JSON.parse(refused.stdout).code], [1, "invalid_argument"]);
  for (const args of [
    [],
    ["mpc"],
    ["call"],
    ["call", "nothing"],
    ["call", "ping", "{"],
    ["call", "ping", "[]"],
    ["verify", "--jsn"],
  ]) {
    const { status, stdout, stderr } = home.run(args);
    assert.deepEqual([status, stdout, stderr.length > 0], [2, "", true], args.join(" "));
  }
});

test("verify exits 0, then 1 for an edit that it leaves, then 0 after a rebuild", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  assert.deepEqual(home.json(["verify", home.ledger, "--json"], { env: {} }), home.verify());

  home.sql("UPDATE messages SET payload = 'forged'");
  const files = () =>
    ["log.mdb", "projections.db"].map((name) => readFileSync(join(home.ledger, name)));
  const before = files();
  const { status, stdout } = home.run(["verify", "--json"]);
  assert.equal(status, 1);
  assert.deepEqual(Object.keys(JSON.parse(stdout)).slice(0, 7), [
    "ok",
    "scope",
    "errors",
    "warnings",
    "counts",
    "findings",
    "undetectable",
  ]);
  assert.deepEqual(files(), before);

  assert.equal(home.run(["rebuild"]).stderr, "");
  assert.equal(home.verify().ok, true);
  assert.deepEqual(home.sql("SELECT payload FROM messages"), [{ payload: "hello" }]);
});

test("verify exits 2 for a log that cannot be read, and says why", (t) => {
  const home = new Home(t);
  home.call("send_messages", { messages: Array(100).fill(message()) });
  const log = join(home.ledger, "log.mdb");
  const failure = (...args) => home.failure(2, ["verify", ...args]);
  assert.match(failure(log), /is a file, and a ledger is a folder/);
  truncateSync(log, 3 * 4096);
  assert.match(failure(), /cut short/);
  writeFileSync(log, "x".repeat(10000));
  assert.match(failure(), /not an LMDB file/);
});

test("a slip on the command line destroys nothing", (t) => {
  const home = new Home(t);
  home.failure(1, ["call", "send_message", "{}"]);
  const kept = home.write("kept.json", "an export");
  assert.match(home.failure(2, ["inspect", "--export", kept]), /no ledger/);
  assert.deepEqual([home.read("kept.json"), existsSync(home.ledger)], ["an export", false]);

  home.call("send_message", message());
  for (const name of ["copies", "tokens/a"])
    assert.match(
      home.failure(2, ["checkpoint", "-o", join(home.ledger, name)]),
      /inside the ledger/,
    );
  for (const command of ["rebuild", "compact"])
    assert.match(home.failure(1, [command], home.as("bob")), /only the operator/);
  home.shell("meshledger logs nobody <&- >&- 2>&- || true");
  for (const name of readdirSync(home.ledger))
    assert.doesNotMatch(readFileSync(join(home.ledger, name), "latin1"), /nobody/, name);
});

test("rebuild draws a progress bar on a terminal", (t) => {
  const home = new Home(t);
  home.call("send_message", message());
  const command = `"$PROGRAM" rebuild`;
  const shown = execFileSync("script", ["-qec", command, "/dev/null"], {
    env: { ...home.env, PROGRAM: program },
    encoding: "utf8",
  });
  assert.match(shown, /Rebuilding \[#{30}\] 100% +2\/2 events\r\nRebuilt/);
});

test("the pages of tools and of checks are those that the program prints", (t) => {
  for (const name of ["tools", "checks"]) {
    const file = `docs/reference/${name}.md`;
    assert.equal(new Home(t).text([name]), readSource(file), `run: meshledger ${name} > ${file}`);
  }
});

test("the README's shell session works as it is written", (t) => {
  const shown = new Home(t).shell(
    readSource("README.md").match(/```sh\n(export MESHLEDGER_DIR.*?)```/s)[1],
  );
  assert.match(
    shown,
    /Needs you\n +question +alice.*question alice\S+→operator.*question +Review the retry patch.*Verdict: clean/s,
  );
});
