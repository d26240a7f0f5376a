// What was released stays: tests/frozen has a ledger, the schema and the interface as they were.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { frozen, losses } from "../support/frozen.mjs";
import { Home, message, readSource } from "../support/home.mjs";

/** Where the JSON Schema `now` refuses something that `then` took. */
function narrowings(then, now, path) {
  if (!now) return [path];
  const isWithin = (part, whole) => [part].flat().every((each) => [whole].flat().includes(each));
  const faults = (key, [before, after] = [then[key], now[key]]) => {
    const inner = (name) => narrowings(before[name], after?.[name], `${path}/${name}`);
    if (key === "properties" && before) return Object.keys(before).flatMap(inner);
    if (after === undefined) return [];
    if (key === "items" && before) return narrowings(before, after, `${path}/items`);
    let isKept = JSON.stringify(before) === JSON.stringify(after);
    if (key === "required") isKept = isWithin(after, before ?? []);
    if (key === "enum" || key === "type") isKept = isWithin(before, after);
    if (/^(exclusiveM|m)ax/.test(key)) isKept = after >= before;
    if (/^(exclusiveM|m)in/.test(key)) isKept = after <= before;
    return isKept ? [] : [`${path}/${key}`];
  };
  return Object.keys({ ...then, ...now }).flatMap((key) => faults(key));
}

function withoutProse({ description, properties, items, ...schema }) {
  const inner = Object.entries(properties ?? {}).map(([name, each]) => [name, withoutProse(each)]);
  if (properties) schema.properties = Object.fromEntries(inner);
  if (items) schema.items = withoutProse(items);
  return schema;
}

/** Each command, by itself and with each of its options. */
function commandsOf(home, words = []) {
  const offers = (last) =>
    home.text(["complete"], { input: [...words, last, ""].join("\n") }).match(/^[^\t\n]+/gm) ?? [];
  const choices = ["call", "init", "approver"].includes(words[0]) ? [] : offers("");
  return [
    [[...words, "options"].join(" "), Object.fromEntries(offers("-").map((name) => [name, true]))],
    ...choices.flatMap((choice) => commandsOf(home, [...words, choice])),
  ];
}

test("commands that only read take the frozen ledger as it is, and leave it so", (t) => {
  const home = new Home(t);
  cpSync(frozen("ledger"), home.ledger, { recursive: true });
  const file = `${home.ledger}/log.mdb`;
  const { errors, log } = home.verify();
  assert.equal(errors, 0);
  home.text(["replay", "--until", String(log.events), "-o", "replayed.db"]);
  home.text(["backup", "backup"]);
  assert.equal(home.json(["verify", "--json", "backup"]).log.root, log.root);
  const bytes = readFileSync(file);
  assert.ok(bytes.equals(readFileSync(frozen("ledger/log.mdb"))));

  // A fleet's id is among an event's hashed bytes.
  const [fleet] = Object.keys(JSON.parse(readSource("tests/frozen/export.json")).fleets);
  const forged = bytes.toString("latin1").replaceAll(fleet, "x".repeat(fleet.length));
  writeFileSync(file, forged, "latin1");
  assert.match(home.failure(1, ["verify"]), /log\.damaged/);
});

test("the frozen ledger opens whole, verifies, and goes on", (t) => {
  const home = new Home(t);
  cpSync(frozen("ledger"), home.ledger, { recursive: true });
  const verify = () =>
    home.json(["verify", "--json", "--checkpoint", frozen("checkpoint"), "--key", frozen("key")]);
  const exported = home.json(["export", "--format", "json"]);
  assert.deepEqual(losses(JSON.parse(readSource("tests/frozen/export.json")), exported), []);
  const { errors, completeness, log } = verify();
  assert.deepEqual([errors, completeness], [0, "proven_to_checkpoint"]);

  const lines = home.text(["export", "--format", "events"]);
  const kinds = declarationsIn(readSource("tests/frozen/schema.fbs")).Body.members;
  assert.deepEqual(
    kinds.filter((kind) => !lines.includes(`"kind":"${kind}"`)),
    [],
  );

  home.text(["rebuild"]);
  assert.deepEqual(home.json(["export", "--format", "json"]), exported);
  home.call("send_message", message());
  const after = verify();
  assert.deepEqual([after.errors, after.log.events > log.events], [0, true]);
});

/** The members of each table, enum and union, and those of them that are required. */
function declarationsIn(schema) {
  const found = schema.replace(/\/\/.*/g, "").matchAll(/(?:table|enum|union) (\w+)[^{]*{(.*?)}/gs);
  return Object.fromEntries(
    [...found].map(([, name, body]) => {
      const members = body.replace(/\s/g, "").split(/[;,]/).filter(Boolean);
      return [
        name,
        { members, required: members.filter((each) => /\(required/.test(each)).join() },
      ];
    }),
  );
}

/** flatc's exit status, and then each way in which `schema` breaks with the frozen `file`. */
function conflictsWith(schema, file, home) {
  const args = ["--conform", frozen(file), home.write("now.fbs", schema)];
  const { status } = spawnSync("flatc", args, { cwd: home.path });
  const then = readFileSync(frozen(file), "utf8");
  // flatc lets a table lose its last fields, or gain one that old events lack and it requires.
  return [status, ...losses(declarationsIn(then), declarationsIn(schema))];
}

test("the schema has only gained fields and kinds", (t) => {
  const home = new Home(t);
  const then = readSource("tests/frozen/schema.fbs");
  const conflicts = (schema) => conflictsWith(schema, "schema.fbs", home);
  const files = [
    "states",
    "parts",
    "runs",
    "bridges",
    "landing",
    "sessions",
    "budgets",
    "events",
    "cluster",
  ];
  const now = files.map((name) => readSource(`schema/${name}.fbs`).replace(/^include .*/gm, ""));
  assert.deepEqual(conflicts(now.join("\n")), [0]);

  const changed = (from, to) => conflicts(then.replace(from, to)).join();
  const last = /(table MessageSent {[^}]*\n)(.*;\n)}/;
  assert.equal(changed(last, "$1$2 more: int; }"), "0");
  assert.match(changed("quorum: uint;", "quorum: ulong;"), /^1,/);
  assert.match(changed(last, "$1}"), /MessageSent\/members/);
  assert.match(changed(last, "$1$2 more: string (required); }"), /MessageSent\/required/);
});

test("the files that a supervisor shares with a later release have only gained fields", (t) => {
  const home = new Home(t);
  const conflicts = (schema) => conflictsWith(schema, "handover.fbs", home);
  assert.deepEqual(conflicts(readSource("schema/handover.fbs")), [0]);

  const retyped = readSource("tests/frozen/handover.fbs").replace("ubyte", "uint");
  assert.deepEqual(conflicts(retyped), [1, "/SavedOutcome/members/3"]);
});

test("the arguments with which an earlier release starts this one keep their meaning", (t) => {
  const home = new Home(t);
  // Only --ledger can lead to this folder.
  const ledger = `${home.path}/elsewhere`;
  const invocations = JSON.parse(readSource("tests/frozen/invocations.json"));
  const args = (name) => invocations[name].map((word) => (word === "LEDGER" ? ledger : word));

  home.text(args("steward"));
  assert.ok(existsSync(`${ledger}/steward.lock`));
  mkdirSync(`${ledger}/landings`);
  home.text(args("ballot-fetcher"));
  assert.match(home.failure(2, args("delegate")), /there is no such delegation/);
  assert.match(home.failure(2, args("lander")), /there is no such landing/);
  for (const name of ["supervise", "mcp"])
    assert.match(home.failure(2, args(name)), /the attempt ATTEMPT is not running/);
  assert.ok(!existsSync(home.ledger));
});

test("tools, commands, options and settings have only been added to", async (t) => {
  const home = new Home(t, { MESHLEDGER_TOOLSETS: "all" });
  const { tools } = (await home.serve().request("tools/list")).result;
  const settings = home.text(["settings"]).match(/(?<=^\| `)\w+/gm);
  const now = {
    ...Object.fromEntries(commandsOf(home)),
    settings: Object.fromEntries(settings.map((name) => [name, true])),
    ...Object.fromEntries(tools.map(({ name, inputSchema }) => [name, withoutProse(inputSchema)])),
  };
  const then = JSON.parse(readSource("tests/frozen/interface.json"));
  const breaches = Object.entries(then).flatMap(([name, was]) =>
    (was.type ? narrowings : losses)(was, now[name], name),
  );
  assert.deepEqual(breaches, []);

  if (process.env.MESHLEDGER_FREEZE) {
    const lines = Object.entries(now).map(([name, is]) => `"${name}": ${JSON.stringify(is)}`);
    writeFileSync(frozen("interface.json"), `{\n${lines.join(",\n")}\n}\n`);
  } else {
    assert.deepEqual(now, then, "it has grown; run this again with MESHLEDGER_FREEZE=1");
  }
});

test("a schema that takes less than it did is noticed", () => {
  const then = { properties: { a: { type: "string", enum: ["x"], maxLength: 5 } }, required: [] };
  const withA = (more) => ({ ...then, properties: { a: { ...then.properties.a, ...more } } });
  for (const [now, expected] of [
    [withA({ enum: ["x", "y"], maxLength: 6 }), []],
    [{ properties: { ...then.properties, b: {} } }, []],
    [withA({ enum: ["y"] }), ["/a/enum"]],
    [withA({ maxLength: 4, minLength: 1 }), ["/a/maxLength", "/a/minLength"]],
    [withA({ type: "integer", pattern: "x" }), ["/a/type", "/a/pattern"]],
    [{ properties: {}, required: ["b"] }, ["/a", "/required"]],
  ])
    assert.deepEqual(narrowings(then, now, ""), expected);
});
