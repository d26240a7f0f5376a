// A team on several machines. One has the ledger, and each reviewer has a clone and an SSH key.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { Home } from "./home.mjs";
import { LandingHome } from "./landing_home.mjs";
import { sshEntry, sshKey } from "./ssh.mjs";

/** A machine without a ledger. */
export class CloneHome extends Home {
  constructor(t, name) {
    super(t, { PATH: process.env.PATH });
    this.name = name;
    this.write(".gitconfig", `[user]\nname = ${name}\nemail = ${name}@example.com\n`);
    this.key = sshKey(this, "key", { secret: "" });
  }

  clone(remote) {
    this.git("clone", remote, "clone");
    this.cwd = join(this.path, "clone");
    return this;
  }

  git(...args) {
    return this.gitWith("", ...args).trim();
  }

  gitWith(input, ...args) {
    const options = { cwd: this.cwd, env: this.env, encoding: "utf8", stdio: "pipe", input };
    return execFileSync("git", args, options);
  }

  vote(how, ...args) {
    return this.text([how, "--ssh-key", this.key.file, ...args]);
  }

  pending(...args) {
    return this.json(["pending", "--json", ...args]).pending;
  }

  /** The exit status, and then all that the gate prints about a commit that the remote has. */
  gate(commit, ...args) {
    this.git("fetch", "origin", "+refs/heads/*:refs/remotes/origin/*", commit);
    const { status, stdout, stderr } = this.run(["gate", "--commit", commit, ...args]);
    return `${status} ${stdout}${stderr}`;
  }

  /** Pushes a commit with just these files to a ref, as anyone with access could. */
  plant(ref, files) {
    const blob = (content) => this.gitWith(content, "hash-object", "-w", "--stdin").trim();
    const lines = Object.entries(files).map(([name, text]) => `100644 blob ${blob(text)}\t${name}`);
    const tree = this.gitWith(lines.join("\n"), "mktree").trim();
    this.git("push", "--force", "origin", `${this.git("commit-tree", "-m", ref, tree)}:${ref}`);
  }
}

/** The machine with the ledger. Its policy pins the keys of `lead` and `reviewer`. */
export class TeamHome extends LandingHome {
  constructor(t, settings = "") {
    super(t);
    this.remote = join(this.path, "remote.git");
    this.git("init", "--bare", "--initial-branch=main", this.remote);
    this.git("remote", "add", "origin", this.remote);
    this.lead = new CloneHome(t, "lead");
    this.reviewer = new CloneHome(t, "reviewer");
    this.text(["test"]);
    this.ledgerKey = this.text(["key"]).trim();
    this.refs = `refs/${this.ledgerKey.split("+")[0]}`;
    this.pin([this.lead, this.reviewer], settings);
    for (const each of [this.lead, this.reviewer]) each.clone(this.remote);
  }

  /** Commits and pushes a policy. */
  pin(people, settings = "", ledgerKey = `ledger_key: ${this.ledgerKey}`) {
    const entries = people.map(({ name, key }) => sshEntry(name, key)).join("");
    this.commit({ ".meshledger/policy.yaml": `approvers:\n${entries}${ledgerKey}\n${settings}\n` });
    this.git("push", "origin", "main");
  }

  /** Proposes a new branch. Gives its `commit` and its `council`. */
  proposeBranch(name) {
    this.branch(name, { [`src/${name}`]: `${name}\n` });
    const council = this.json(["propose", name, "--push", "--json"]).message_id;
    return { council, commit: this.tip(name) };
  }

  sync() {
    return this.json(["sync", "--json"]).published;
  }

  statusOf(council) {
    return this.call("tally_ratification", { message_id: council }).status;
  }

  onRemote(...args) {
    return this.git("--git-dir", this.remote, ...args);
  }

  /** The remote's refs in one of the ledger's folders. */
  refsIn(folder) {
    const lines = this.onRemote("for-each-ref", "--format=%(refname)", `${this.refs}/${folder}`);
    return lines.split("\n").filter(Boolean);
  }

  /** The files of a ballot on the remote. */
  filesOf(ref) {
    const show = (name) =>
      execFileSync("git", ["--git-dir", this.remote, "show", `${ref}:${name}`]);
    const names = this.onRemote("ls-tree", "--name-only", ref).split("\n");
    return Object.fromEntries(names.map((name) => [name, String(show(name))]));
  }
}
