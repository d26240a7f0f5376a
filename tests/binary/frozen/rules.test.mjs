// The verifier decides history again, so no rule, and no limit that a rule reads, may change for
// events that are already stored. docs/internals/changing-a-rule.md says what to do instead.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";

import { frozen } from "../support/frozen.mjs";
import { Home, readSource } from "../support/home.mjs";

const pinned = JSON.parse(readSource("tests/frozen/rule_limits.json"));

/** The name and the initializer of each constant in a C++ text. Functions are left out. */
function constantsIn(source) {
  const declaration = /\bconstexpr [\w:<>, ]+ (\w+)(?: =\s*([^;]*)|{([^;]*)});/g;
  const found = source.replace(/^ *\/\/.*/gm, "").matchAll(declaration);
  return [...found].map(([, name, assigned, braced]) => [name, assigned ?? braced]);
}

function limitsIn(header) {
  const numberIn = (text) => Number(text.replaceAll("'", ""));
  return Object.fromEntries(constantsIn(header).map(([name, value]) => [name, numberIn(value)]));
}

test("every limit that a rule reads is pinned, and has its pinned value", () => {
  const header = readSource("schema/rule_limits.hpp");
  assert.deepEqual(limitsIn(header), pinned.limits);
  assert.equal(header.match(/=|{\d/g).length, Object.keys(pinned.limits).length);
  // The numbers are without units, so each duration must have the same one.
  assert.doesNotMatch(header, /chrono::(?!milliseconds)/);

  for (const edited of [
    header.replace("attempts_per_task = 3", "attempts_per_task = 4"),
    header.replace("attempts_per_task = 3", "attempts_per_task = 3 + 1"),
    `${header}inline constexpr std::chrono::milliseconds new_limit{5};`,
  ])
    assert.notDeepEqual(limitsIn(edited), pinned.limits);
});

test("every other number or word that mesh/ names is pinned, or is known to decide nothing", () => {
  const mesh = frozen("../../mesh");
  const filesIn = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : [`${folder}/${entry.name}`],
    );
  const constants = filesIn(mesh)
    .flatMap((file) => constantsIn(readFileSync(file, "utf8")))
    .filter(([name, value]) => /^["\d]|chrono/.test(value) && !(name in pinned.read_by_no_rule));
  assert.deepEqual(
    constants.map(([name, value]) => `${name} = ${value}`).sort(),
    pinned.constants.toSorted(),
  );
});

/** The exports in one file of histories. Each begins with event 0. */
function exportsIn(file) {
  const lines = gunzipSync(readFileSync(frozen(`histories/${file}`))).toString();
  return lines.split(/^(?={"position":0,)/m);
}

for (const file of readdirSync(frozen("histories"))) {
  test(`the rules still decide the histories in ${file} as they were written`, (t) => {
    const home = new Home(t);
    for (const lines of exportsIn(file)) {
      const { errors, log } = home.json(["verify", "--json", home.write("events.jsonl", lines)]);
      assert.deepEqual([errors, log.events], [0, lines.trim().split("\n").length]);
    }
  });
}
