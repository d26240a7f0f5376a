// Approving with SSH keys, and what keeps a program from doing so in a person's name.

import assert from "node:assert/strict";
import { chmodSync, copyFileSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";
import { Home } from "../support/home.mjs";
import { passphrase, unlock } from "../support/keys.mjs";
import {
  answeredBy,
  keyTypes,
  openssh,
  plugInToken,
  sshEntry,
  sshKey,
  sshVerify,
  startAgent,
} from "../support/ssh.mjs";
import { Terminal } from "../support/terminal.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

const plainHome = (t) => new Home(t, { PATH: process.env.PATH });
const add = (name, key) => ["approver", "add", name, "--ssh", key];

/** Commits a policy to main, and proposes a branch. Nobody in the policy need be enrolled. */
function proposeUnder(home, policy) {
  home.git("switch", "main");
  home.write("policy.yaml", `approvers:\n${policy}`);
  home.commit(".meshledger/policy.yaml", home.read("policy.yaml"));
  home.git("switch", "--force-create", "work");
  home.commit("feature");
  return home.json(["propose", "--json"]).message_id;
}

const isOpen = (home) => /^1 .*the vote has not ended/s.test(home.gate());

const diagnosis = (home, ...args) =>
  JSON.parse(home.run(["doctor", "--json", ...args]).stdout).checks.find(
    ({ check }) => check === "ssh-keys",
  );

test("a key of each type in the policy approves, and ssh-keygen can check its ballot", (t) => {
  const home = new ApprovalHome(t);
  const keys = Object.keys(keyTypes).map((type) => [type, sshKey(home, `keys/${type}`, { type })]);
  const entries = keys.map(([name, key]) => sshEntry(name, key)).join("");
  const council = proposeUnder(home, `${entries}needed: ${keys.length}\n`);
  for (const [name, key] of keys) {
    const cast = home.json(["approve", "--ssh-key", key.file, "--json", ...unlock(home)]);
    assert.equal(cast.voter, name);
  }
  assert.match(home.gate(), /^0 APPROVED/);
  assert.deepEqual(home.verify().findings, []);
  const proof = home.write("proof.json", home.text(["prove", council]));
  const check = ["check-proof", proof, "--key", home.text(["key"]).trim()];
  const [shown, { votes }] = [home.text(check), home.json([...check, "--json"])];
  for (const [name, key] of keys) {
    const { ssh } = votes.find((vote) => vote.agent_id === name);
    assert.equal(ssh.key, key.line);
    assert.ok(ssh.statement.includes(`voter ${name}\ncommit ${home.git("rev-parse", "HEAD")}\n`));
    const [fingerprint] = sshVerify(home, key, ssh.statement, ssh.signature).match(/SHA256:\S+/);
    assert.ok(shown.includes(fingerprint + (name.endsWith("-sk") ? ", touched\n" : "\n")), shown);
  }
});

test("the key is found in ~/.ssh, in git's settings, or as --as names it", (t) => {
  const home = new ApprovalHome(t);
  const keys = { a: ".ssh/a", b: "keys/b", c: ".ssh/c", d: ".ssh/d" };
  for (const name in keys) keys[name] = sshKey(home, keys[name]);
  const entries = Object.entries(keys).map(([name, key]) => sshEntry(name, key));
  const council = proposeUnder(home, `${entries.join("")}needed: 4\n`);
  for (const key of [keys.c, keys.d]) rmSync(key.pub);
  const voter = (...args) => home.json(["approve", "--json", ...args, ...unlock(home)]).voter;

  home.git("config", "user.signingkey", "3AA5C34371567BD2");
  assert.equal(home.json(["pending", "--json"]).pending[0].voter, "a");
  assert.doesNotMatch(home.text(["show", council]), /no such agent/);
  assert.equal(voter(), "a");
  assert.match(home.failure(1, ["approve", "--as", "b"]), /not in ~\/.ssh .*--ssh-key/s);
  home.git("config", "user.signingkey", "~/keys/b.pub");
  const fromOutside = ["approve", council, "--json", "--repo", home.cwd, "--as", "b"];
  assert.equal(home.json([...fromOutside, ...unlock(home)], { cwd: home.path }).voter, "b");
  home.git("config", "user.signingkey", `key::${keys.c.line}`);
  assert.equal(voter(), "c");
  assert.equal(voter("--as", "d"), "d");
  assert.match(home.gate(), /^0 /);
});

test("ssh-keygen asks for the passphrase at the terminal, even where there is a display", async (t) => {
  const home = new ApprovalHome(t);
  const council = proposeUnder(home, sshEntry("owner", sshKey(home, ".ssh/id_ed25519")));
  const approve = ["approve", council];
  assert.match(home.failure(1, approve, { detached: true }), /at a terminal, or give --passphrase/);
  const wrong = ["--passphrase-file", home.write("wrong", "guess")];
  assert.match(home.failure(1, [...approve, ...wrong]), /incorrect passphrase/);

  const terminal = new Terminal(home, "DISPLAY=:none meshledger approve --yes", { rows: 60 });
  await terminal.shows(/\+feature/, /Enter passphrase/);
  terminal.press(passphrase, "Enter");
  assert.doesNotMatch(await terminal.shows(/owner approved it/), /sesame/);
});

test("approver add takes a file of either half or the line, and prints the entry", (t) => {
  const home = plainHome(t);
  const key = sshKey(home, "keys/one");
  const entry = `  - name: "lead"\n    ssh: ${key.line}\n`;
  const saved = home.write("saved", `\uFEFF# work\r\n${key.line} on a laptop\r\n\r\n`);
  for (const given of [key.file, key.pub, "~/keys/one.pub", key.line, saved])
    assert.equal(home.text(add("lead", given)), entry);
  assert.match(home.run(add("lead", key.line)).stderr, /has not been tested/);

  const old = sshKey(home, "keys/old", { type: "p256", options: ["-m", "PEM"] });
  assert.match(home.text(add("lead", old.file)), /ssh: ecdsa-sha2-nistp256 /);
  assert.equal(home.text(["approver", "list"]), `approvers:\n${entry}`);
  assert.match(home.failure(1, add("other", key.pub)), /another's/);

  rmSync(old.pub);
  const refused = {
    [old.file]: /ssh-keygen -y/,
    "keys/none": /no such file/,
    keys: /no such file/,
    [key.line.slice(0, -8)]: /cut short/,
    [home.write("two", `${key.line}\n${old.line}\n`)]: /several lines/,
  };
  for (const given in refused) assert.match(home.failure(2, add("other", given)), refused[given]);
  const secret = readFileSync(key.file, "utf8");
  const pasted = home.failure(2, ["approver", "add", "other", `--ssh=${secret}`]);
  assert.ok(/a private key/.test(pasted) && !pasted.includes(secret.split("\n")[2]), pasted);
});

test("a key that the policy or a council has for one name is not enrolled under another", (t) => {
  const home = new ApprovalHome(t);
  const key = sshKey(home, "keys/one");
  home.commit(".meshledger/policy.yaml", `approvers:\n${sshEntry("owner", key)}`);
  const taken = /has that key for owner/;
  assert.match(home.failure(1, add("Owner", key.pub)), taken);
  assert.match(home.failure(1, add("lead", key.pub)), taken);

  home.git("switch", "--create", "work");
  home.commit("feature");
  home.text(["propose"]);
  const outside = { cwd: home.path };
  assert.match(home.failure(1, add("Owner", key.pub), outside), taken);
  home.text(add("owner", key.pub), outside);
});

test("a person whose SSH key is on this machine gets their mail", (t) => {
  const home = plainHome(t);
  home.text(add("lead", sshKey(home, ".ssh/id_ed25519").pub));
  home.text(["send", "lead", "Which port?"], home.as("builder"));
  assert.match(home.text(["inbox"]), /Which port\?/);
});

test("a key without a passphrase is refused as a person's, however it is named", (t) => {
  const home = plainHome(t);
  const key = sshKey(home, ".ssh/bare", { secret: "" });
  const old = sshKey(home, "keys/old", { type: "p256", secret: "", options: ["-m", "PEM"] });
  // OpenSSH would not load these, but any program can read them.
  for (const { file } of [key, old]) chmodSync(file, 0o644);
  const elsewhere = home.write("elsewhere.pub", key.line);
  for (const given of [key.file, key.pub, key.line, elsewhere, old.file, old.pub])
    assert.match(home.failure(1, add("lead", given)), /has no passphrase.*ssh-keygen -p/s);
  assert.ok(!home.has(".local/share/meshledger"));

  chmodSync(key.file, 0o600);
  copyFileSync(key.file, join(home.path, ".ssh/backup"));
  openssh(home, "ssh-keygen", ["-p", "-a", "1", "-N", passphrase, "-f", key.file]);
  assert.match(home.failure(1, add("lead", key.file)), /backup has no passphrase/);
  rmSync(join(home.path, ".ssh/backup"));
  home.text(add("lead", key.file));
});

test("approve and doctor refuse such a key in the policy, but a bot may sign with one", (t) => {
  const home = new ApprovalHome(t);
  assert.equal(diagnosis(home, "--no-spawn").status, "ok");
  const [key, bots] = [".ssh/bare", "keys/ci"].map((name) => sshKey(home, name, { secret: "" }));
  const machines = home.text([...add("ci", bots.pub), "--machine"]);
  const policy = `${sshEntry("owner", key)}machines:\n${machines}required: [ci]\n`;
  const council = proposeUnder(home, policy);
  for (const verb of ["approve", "decline"]) {
    const refusal = home.failure(1, [verb, council]);
    assert.match(refusal, /^meshledger: \S+bare has no passphrase/);
  }
  assert.equal(home.json(["approve", "--ssh-key", bots.file, "--json"]).voter, "ci");
  assert.ok(isOpen(home));
  const { status, detail } = diagnosis(home, "--no-spawn");
  assert.equal(status, "warn");
  assert.match(detail, /^owner: \S+bare has no passphrase[^:]*$/);
});

test("a key that the SSH agent uses unasked is refused, even beside its passphrase", async (t) => {
  const home = new ApprovalHome(t);
  const key = sshKey(home, ".ssh/id_ed25519");
  const agent = await startAgent(home);
  const council = proposeUnder(home, sshEntry("owner", key));
  assert.equal(diagnosis(home).status, "ok");

  agent.add(key);
  const silent = /the SSH agent signs with \S+ without a prompt or a touch/;
  assert.match(home.failure(1, add("owner", key.pub)), silent);
  assert.match(home.failure(1, ["approve", council]), silent);
  assert.match(home.failure(1, ["approve", council, ...unlock(home)]), silent);
  assert.match(diagnosis(home).detail, silent);
  assert.ok(isOpen(home));

  agent.remove(key);
  const env = { ...home.env, ...answeredBy(home, "dialog", `echo ${passphrase}`) };
  home.text(["approve", council], { env });
  assert.match(home.gate(), /^0 /);
});

test("an agent that asks each time may sign, and one that asks only once may not", async (t) => {
  const home = new ApprovalHome(t);
  const key = sshKey(home, "keys/one");
  const consent = join(home.path, "consent");
  const agent = await startAgent(home, { confirm: `. ${consent}` });
  agent.add(key, "-c");
  renameSync(key.file, join(home.path, "gone"));
  home.write("consent", "false");
  const council = proposeUnder(home, home.text(add("owner", key.line)));

  assert.match(home.failure(1, ["approve", council]), /agent refused operation/);
  home.write("consent", "true");
  assert.match(home.failure(1, ["approve", council]), /without a prompt or a touch/);
  assert.ok(isOpen(home));
  home.write("consent", `echo false > ${consent}`);
  assert.match(home.run(["approve", council]).stderr, /if it asks now, refuse/);
  assert.match(home.gate(), /^0 /);
});

test("a security key needs no passphrase, but always a touch", async (t) => {
  const home = new ApprovalHome(t);
  plugInToken(home);
  const agent = await startAgent(home);
  const type = "ed25519-sk";
  const options = ["-O", "no-touch-required"];
  const touched = sshKey(home, "keys/touched", { type, secret: "" });
  const bare = sshKey(home, "keys/bare", { type: "ecdsa-sk", secret: "", options });
  const locked = sshKey(home, "keys/locked", { type, options });
  assert.match(home.failure(1, add("other", bare.pub)), /without a touch/);
  const council = proposeUnder(home, sshEntry("owner", locked) + sshEntry("owner", touched));

  const approve = (key) => ["approve", council, "--ssh-key", key.pub];
  assert.match(home.failure(1, [...approve(locked), ...unlock(home)]), /signed without a touch/);
  for (const key of [locked, touched]) agent.add(key);
  assert.match(home.failure(1, add("other", locked.pub)), /without a prompt or a touch/);
  assert.match(home.failure(1, approve(locked)), /signed without a touch/);
  home.text(add("owner", touched.pub));
  assert.match(home.run(approve(touched)).stderr, /touch your security key/);
  assert.match(home.gate(), /^0 /);
});

test("under `presence: true` a touch counts, and a passphrase does not", (t) => {
  const home = new ApprovalHome(t);
  const token = sshKey(home, ".ssh/token", { type: "ecdsa-sk", secret: "" });
  const plain = sshKey(home, ".ssh/plain");
  const people = home.entries + sshEntry("lead", plain) + sshEntry("lead", token);
  const first = proposeUnder(home, `${people}presence: true\n`);
  const withPlain = ["approve", first, "--ssh-key", plain.file, ...unlock(home)];
  assert.match(home.failure(1, withPlain), /no council takes .*only security keys/s);
  assert.match(home.failure(1, ["approve", first, "--as", "reviewer"]), /do not include reviewer/);
  const byHand = home.propose({ base: "main" });
  assert.match(home.vote(byHand, "reviewer"), /NOT count this approval: the policy asks for pres/);
  assert.match(home.gate(), /^1 .*reviewer\s+used\s+no\s+security\s+key/s);

  home.text(["approve", home.json(["propose", "--json"]).message_id, "--as", "lead"]);
  assert.match(home.gate(), /^0 /);

  const impossible = {
    "presence: maybe": /true or false/,
    "presence: true\nneeded: 2": /for 2 of the approvers/,
    "presence: true\npaths: [{match: a, required: [reviewer]}]": /'reviewer', who is required/,
  };
  for (const settings in impossible) {
    home.write("policy.yaml", `approvers:\n${people}${settings}\n`);
    assert.match(home.gate().replace(/\s+/g, " "), impossible[settings]);
  }
});

test("a worker has the SSH agent only if the operator shares it", async (t) => {
  const home = new WorkerHome(t, { SSH_AGENT_PID: "1" });
  home.env.SSH_AUTH_SOCK = join(home.path, "agent.sock");
  const report = (name) => `echo "[$SSH_AUTH_SOCK$SSH_AGENT_PID]" > "$HOME/${name}"`;
  const child = JSON.stringify({ agents: [{ role: "c", prompt: `${report("child")}\nexit` }] });
  const exported = "SSH_AUTH_SOCK=$HOME/agent.sock MESHLEDGER_SHARE_SSH_AGENT=1";
  home.spawn(`${report("parent")}; ${exported} "$ML" call spawn_fleet '${child}'; sleep 600`);
  assert.deepEqual([await home.line("parent"), await home.line("child")], ["[]", "[]"]);

  home.env.MESHLEDGER_SHARE_SSH_AGENT = "1";
  home.spawn(report("shared"));
  assert.equal(await home.line("shared"), `[${home.env.SSH_AUTH_SOCK}1]`);
});
