// What `--help` shows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { Home } from "../support/home.mjs";

const page = readFileSync(new URL("../../../docs/reference/commands.md", import.meta.url), "utf8");

/** The subcommands that a help text lists, by heading. */
function groupsIn(help) {
  const sections = [...help.matchAll(/^(\w[\w ]*):\n((?: .*\n)+)/gm)];
  return sections
    .filter(([, heading]) => !["Options", "Positionals"].includes(heading))
    .map(([, heading, lines]) => [heading, lines.match(/(?<=^ {2})\w\S*/gm)]);
}

/** The words and the help of a command, and of every command below it. */
function* commandsFrom(home, words = []) {
  const help = home.text([...words, "--help"]);
  yield { words, help };
  for (const name of groupsIn(help).flatMap(([, names]) => names))
    yield* commandsFrom(home, [...words, name]);
}

test("the help lists the subcommands in the groups and the order of the manual", (t) => {
  const documented = page
    .split(/^## /m)
    .filter((section) => section.includes("| Command |"))
    .map((section) => {
      const cells = section.match(/^\| [^|]*/gm).join("");
      return [section.split("\n")[0], [...new Set(cells.match(/(?<=(\[|, |\| )`)[\w-]+/g))]];
    });
  assert.equal(documented.length, 7);
  assert.deepEqual(groupsIn(new Home(t).text(["--help"])), documented);
});

test("an option shows a placeholder exactly if it takes a value", (t) => {
  const home = new Home(t);
  const wrong = [];
  let options = 0;
  for (const { words, help } of commandsFrom(home)) {
    for (const [, option, placeholder] of help.matchAll(
      /^ {2}(?:-\w,)?(--[\w-]+)( (?!REQUIRED)[A-Z-])?/gm,
    )) {
      // Completion offers no option where a value is due.
      const input = [...words, option, "--"].join("\n");
      const takesValue = home.text(["complete"], { input }) === "";
      if (takesValue !== Boolean(placeholder)) wrong.push([...words, option].join(" "));
      options += 1;
    }
  }
  assert.ok(options > 150, `${options} options`);
  assert.deepEqual(wrong, []);
});
