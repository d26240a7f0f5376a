// Holds the checks of MeshFleet's records to a model of them, on ledgers falsified at random.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { Home, isThorough, readSource } from "../support/home.mjs";
import { compare, differences, unreadable } from "./records/differences.mjs";
import { mutantsFrom } from "./records/mutants.mjs";

const now = 1800000000000;

test("the record checks differ from the model's only as the manual lists", (t) => {
  const home = new Home(t);
  const next = mutantsFrom(19);
  const tally = {};
  for (let left = isThorough ? 20000 : 300; left > 0; --left) {
    const text = next();
    home.write("mutant.json", text);
    const { status, stdout, stderr } = home.run([
      "verify",
      join(home.path, "mutant.json"),
      "--json",
      `--now=${now}`,
    ]);
    let outcome = unreadable.name;
    if (unreadable.when(JSON.parse(text))) {
      assert.equal(status, 2, text);
    } else {
      assert.ok(status === 0 || status === 1, stderr + text);
      const { model, ours, needed } = compare(text, JSON.parse(stdout).findings, now);
      assert.deepEqual({ findings: ours, text }, { findings: model, text });
      outcome = needed ?? "The same findings";
    }
    tally[outcome] = (tally[outcome] ?? 0) + 1;
  }
  for (const [outcome, count] of Object.entries(tally)) t.diagnostic(`${outcome}: ${count}`);
});

test("the manual lists each difference that the comparison allows, and no other", () => {
  const [, section] = readSource("docs/reference/meshfleet.md").match(
    /## The record checks\n(.*?)\n## /s,
  );
  const listed = [...section.matchAll(/^\| (.*?) \|/gm)].map((row) => row[1]).slice(1);
  const allowed = new Set([...differences, unreadable].map(({ name }) => name));
  assert.deepEqual(listed.sort(), [...allowed].sort());
});
