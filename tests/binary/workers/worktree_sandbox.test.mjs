// The project's setup in a worker's worktree, where meshledger itself runs git afterwards.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ProjectHome } from "../support/project_home.mjs";

test("the setup can fill a worktree and ask git, and cannot touch git's own files", async (t) => {
  const home = new ProjectHome(t);
  home.addSubmodule();
  const barred = [
    "echo >> .git",
    "mv .git moved",
    "echo >> lib/.git/config",
    "echo >> lib/inner/.git/config",
    "mv lib moved",
    "git tag made",
    `cat ${home.cwd}/.git/config`,
    `cat ${home.ledger}/log.mdb`,
    `cat ${home.ledger}/attempts/*/token`,
  ];
  const tries = barred.map((line) => `(${line}) >/dev/null 2>&1 && echo '${line}'`).join("; ");
  home.project({ setup: `{ git rev-parse HEAD; cat lib/README; ${tries}; true; } > dist` });
  const [agent] = await home.isolate("cp dist ~/seen");
  assert.equal(agent.status, "complete", agent.error);
  assert.equal(home.read("seen"), `${home.git("rev-parse", "HEAD")}\nlib\n`);
});
