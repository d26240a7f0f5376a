// Which proposals leave the ledger's machine, and when they are taken back.

import assert from "node:assert/strict";
import { test } from "node:test";

import { until } from "../support/home.mjs";
import { TeamHome } from "../support/team_home.mjs";

const scanner = 'while read _ id _; do ! git grep -q secret "$id" || { echo found; exit 1; }; done';

for (const folder of [".git/hooks", ".husky", "../hooks"]) {
  test(`a proposal that the hook in ${folder} refuses stays here, and holds up no other`, (t) => {
    const team = new TeamHome(t);
    team.branch("leak", { "src/key": "secret\n" });
    team.branch("clean", { "src/clean": "clean\n" });
    team.script(`project/${folder}/pre-push`, scanner);
    if (folder !== ".git/hooks") team.git("config", "core.hooksPath", folder);
    assert.match(
      team.failure(2, ["propose", "leak", "--push"]),
      /is not published, because git push/,
    );
    team.text(["propose", "clean", "--push"]);
    assert.deepEqual(team.refsIn("changes"), [`${team.refs}/changes/${team.tip("clean")}`]);
    assert.throws(() => team.onRemote("cat-file", "-e", team.tip("leak")));
  });
}

test("a proposal whose commit was discarded is not published, or is taken back", (t) => {
  const team = new TeamHome(t);
  team.proposeBranch("published");
  const commit = team.tip(team.branch("private", { "src/private": "private\n" }));
  team.text(["propose", "private"]);
  for (const name of ["published", "private"]) team.text(["discard", name]);
  assert.deepEqual([team.sync().proposals, team.refsIn("changes")], [[], []]);
  assert.throws(() => team.onRemote("cat-file", "-e", commit));
});

test("a landing that is cancelled stops asking reviewers", async (t) => {
  const team = new TeamHome(t);
  const { ended } = team.start(["land", team.branch("a", { "src/a": "a\n" }), "--push"]);
  await until(() => team.lead.pending().length > 0);
  await until(() => team.processes().some((each) => each.includes("ballot-fetcher")));
  team.text(["discard", "a"]);
  await ended;
  await until(() => team.lead.pending().length === 0);
});

test("a landing takes the ballots that were pushed for a proposal, and asks nobody again", (t) => {
  const team = new TeamHome(t);
  team.proposeBranch("a");
  team.lead.vote("approve");
  assert.equal(team.land(0, "a", "--push").status, "landed");
  assert.equal(team.events("CouncilOpened").length, 1);
  assert.match(team.reviewer.gate(team.tip()), /^0 APPROVED/);
  team.assertAudited("main~1");
});
