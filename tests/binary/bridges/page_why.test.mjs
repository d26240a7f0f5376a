// The page's view of who wrote a line.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  assertNoMarkup,
  click,
  go,
  hostile,
  phone,
  visit,
  waitForText,
} from "../support/browser.mjs";
import { until } from "../support/home.mjs";
import { Listener } from "../support/http.mjs";
import { PlayedSession } from "../support/played_session.mjs";
import { WorktreeHome } from "../support/worktree_home.mjs";

test("the page explains a line, leads from each line to its own, and shows no ignored file", async (t) => {
  const home = new WorktreeHome(t);
  const code = `const text = '${hostile("code")}';\nreturn retry(text);\n`;
  new PlayedSession(home, "alice").prompt(hostile("prompt")).write("src/a.js", code);
  home.commit({ "src/a.js": `${code}// Typed by hand.\n` });
  home.write("project/dist/secret", "never shown\n");

  const tab = await visit(t, home, "", phone);
  await click(tab, "Why");
  const box = tab.getByLabel("File, line or commit");
  await box.pressSequentially("src/a.js:1");
  await box.press("Enter");
  await waitForText(
    tab,
    /Written by team\/alice Claude Code, m1 Observed its edit tool.*Asked “prompt<\/script>/,
  );
  await assertNoMarkup(tab);
  assert.equal(await tab.evaluate("document.documentElement.scrollWidth"), phone.viewport.width);
  await click(tab, "Line 3");
  await waitForText(tab, /Written by test, a person Claimed/);

  await go(tab, "#/why?q=HEAD");
  await waitForText(tab, /Agents wrote 2 of these 3 lines/);
  await go(tab, "#/why?q=dist/secret");
  await waitForText(tab, /cannot be explained.*not a committed text file/);
  await go(tab, `#/why?repository=${home.path}&q=.gitconfig`);
  await waitForText(tab, /knows no repository/);
});

test("a slow blame holds up no other request", async (t) => {
  const home = new WorktreeHome(t);
  new PlayedSession(home, "alice").write("a.js", "one();\n");
  home.commit({ "a.js": "one();\n" });
  const [begun, allowed] = ["begun", "allowed"].map((name) => join(home.path, name));
  home.write(
    "slow/git",
    `#!/bin/sh
case " $* " in *" blame "*) touch ${begun}; until [ -e ${allowed} ]; do sleep 0.02; done ;; esac
PATH='${home.env.PATH}' exec git "$@"\n`,
    0o755,
  );
  home.env.PATH = `${join(home.path, "slow")}:${home.env.PATH}`;

  const listener = await Listener.start(home);
  const slow = listener.fetch("/web/why?q=a.js:1");
  await until(() => existsSync(begun));
  const signal = AbortSignal.timeout(30_000);
  const other = await listener
    .fetch("/web/overview", { signal })
    .finally(() => home.write("allowed", ""));
  assert.equal(other.status, 200);
  assert.equal((await slow).json.why.agent, "team/alice");
});
