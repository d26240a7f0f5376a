// What makes two folders one repository, or two.

import assert from "node:assert/strict";
import { cpSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { clusterOf } from "../support/cluster.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

class Checkouts extends WorkerHome {
  constructor(t) {
    super(t);
    this.makeRepository();
    this.cwd = this.path;
    this.team = this.teamIn("project");
  }

  in(folder) {
    return { cwd: join(this.path, folder) };
  }

  teamIn(folder) {
    return this.call("catch_up", {}, { ...this.as("alice"), ...this.in(folder) }).fleet_id;
  }

  move(from, to) {
    renameSync(join(this.path, from), join(this.path, to));
  }

  copy(from, to) {
    cpSync(join(this.path, from), join(this.path, to), { recursive: true });
  }
}

test("a repository that moves keeps its team, its claims and its history", (t) => {
  const home = new Checkouts(t);
  home.call("claim_paths", { paths: ["src"] }, { ...home.as("alice"), ...home.in("project") });
  home.move("project", "renamed");
  assert.equal(home.teamIn("renamed"), home.team);
  const asBob = { ...home.as("bob"), ...home.in("renamed") };
  assert.match(home.failure(1, ["call", "claim_paths", '{"paths": ["src"]}'], asBob), /alice/);
  assert.equal(home.json(["inspect", "--repo", "renamed", "--json"]).data[0].id, home.team);

  // As from one file system to another.
  home.copy("renamed", "far");
  rmSync(join(home.path, "renamed"), { recursive: true });
  symlinkSync("far", join(home.path, "renamed"));
  assert.equal(home.teamIn("far"), home.team);
  assert.equal(home.verify().errors, 0);
});

test("a server goes with its repository", async (t) => {
  const home = new Checkouts(t);
  const server = home.serve({ ...home.as("alice"), ...home.in("project") });
  await server.call("ping");
  home.move("project", "renamed");
  home.git("init", "project");
  assert.equal((await server.call("catch_up")).fleet_id, home.team);
  assert.deepEqual((await server.call("claim_paths", { paths: ["src"] })).paths, ["src/**"]);
});

test("a clone, a copy and a newcomer at the old path each have their own team", (t) => {
  const home = new Checkouts(t);
  home.git("clone", "project", "clone");
  home.copy("project", "copy");
  home.copy("project", "unused");
  const others = [home.teamIn("clone"), home.teamIn("copy")];
  home.move("project", "renamed");
  home.git("init", "project");
  others.push(home.teamIn("project"));
  assert.equal(home.teamIn("renamed"), home.team);
  others.push(home.teamIn("unused"));
  assert.equal(new Set([home.team, ...others]).size, 5);
  assert.deepEqual(
    ["clone", "copy", "project", "unused"].map((each) => home.teamIn(each)),
    others,
  );
});

test("a repository that events name by its path is marked by any command that is run in it", (t) => {
  const home = new Checkouts(t);
  rmSync(join(home.path, "project/.git/meshledger"), { recursive: true });
  rmSync(join(home.ledger, "repositories"), { recursive: true });
  home.text(["inspect"], home.in("project"));
  home.move("project", "renamed");
  assert.equal(home.teamIn("renamed"), home.team);
});

test("two clones are one once a person declares it", (t) => {
  const home = new Checkouts(t);
  home.git("clone", "project", "clone");
  const name = home.text(["repository"], home.in("project")).trim();
  assert.equal(name, join(home.path, "project"));
  const declare = ["repository", "--same-as", name];
  assert.match(home.failure(1, declare, { ...home.as("bob"), ...home.in("clone") }), /operator/);
  assert.match(home.failure(2, declare.with(2, "/typo"), home.in("clone")), /knows no repository/);
  assert.match(home.failure(2, declare), /not in a git repository/);
  assert.equal(home.text(declare, home.in("clone")).trim(), name);
  assert.deepEqual([home.teamIn("clone"), home.teamIn("project")], [home.team, home.team]);
});

test("two hosts' clones are apart though their paths are alike, until they are declared one", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const [near, far] = hosts;
  near.makeRepository();
  const here = { cwd: near.cwd };
  const join = (host, name) => host.call("join_fleet", { fleet: "team", name }, here).fleet_id;
  const team = join(near, "alice");
  const name = near.text(["repository"]).trim();
  rmSync(`${near.cwd}/.git`, { recursive: true });
  near.git("init");
  assert.notEqual(join(far, "bob"), team);
  far.text(["repository", "--same-as", name], here);
  assert.equal(join(far, "carol"), team);
});
