// A repository with a ledger beside it, in which "lead" and "reviewer" are enrolled and pinned.

import { dirname, join } from "node:path";

import { program } from "./home.mjs";
import { enrol, unlock } from "./keys.mjs";
import { WorkerHome } from "./worker_home.mjs";

export const numbers = Array.from({ length: 60 }, (_, index) => `${index}\n`).join("");

export class ApprovalHome extends WorkerHome {
  constructor(t) {
    super(t, { PATH: `${dirname(program)}:${process.env.PATH}` });
    this.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    this.makeRepository();
    this.start = this.commit("numbers", numbers);
    this.entries = this.enrol("lead") + this.enrol("reviewer");
    this.policy = join(this.path, "policy.yaml");
    this.setPolicy("");
  }

  enrol(name) {
    return enrol(this, name);
  }

  addRemote() {
    this.git("init", "--bare", "--initial-branch=main", "../remote.git");
    this.git("remote", "add", "origin", "../remote.git");
  }

  setPolicy(settings) {
    this.write("policy.yaml", `approvers:\n${this.entries}${settings}\n`);
  }

  /** Returns its id. */
  commit(name, content = `${name}\n`, subject = `Write ${name}`) {
    this.write(`project/${name}`, content);
    this.git("add", "--all");
    this.git("commit", `--message=${subject}`);
    return this.git("rev-parse", "HEAD");
  }

  /** Opens a council on HEAD, and returns its id. */
  propose(more) {
    const usual = { proposer: "builder", fleet_id: "team", subject: "ship", commit: "HEAD" };
    return this.call("open_ratification", {
      ...usual,
      voters: ["lead", "reviewer"],
      quorum: 1,
      ...more,
    }).message_id;
  }

  vote(council, name, how = "approve") {
    return this.text([how, council, "--as", name, ...unlock(this)]);
  }

  approveHead(more) {
    const council = this.propose(more);
    this.vote(council, "reviewer");
    return council;
  }

  /** The exit status, and then all that it prints. */
  gate(...args) {
    const usual = [
      ["--commit", "HEAD"],
      ["--policy", this.policy],
    ].filter(([name]) => !args.includes(name));
    const { status, stdout, stderr } = this.run(["gate", ...usual.flat(), ...args]);
    return `${status} ${stdout}${stderr}`;
  }
}
