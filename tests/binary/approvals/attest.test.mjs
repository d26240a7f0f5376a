// `attest`, whose every envelope is checked here by Sigstore's verifier.

import assert from "node:assert/strict";
import { createPublicKey } from "node:crypto";
import { test } from "node:test";

import { bundleFromJSON } from "@sigstore/bundle";
import { toSignedEntity, Verifier } from "@sigstore/verify";

import { ApprovalHome } from "../support/approval_home.mjs";
import { shellBlocksOf } from "../support/home.mjs";
import { TeamHome } from "../support/team_home.mjs";

const policyPath = ".meshledger/policy.yaml";
const projectPath = ".meshledger/project.yaml";
const approvalType = "urn:meshledger:attestation:approval:v1";
const testsType = "https://in-toto.io/attestation/test-result/v0.1";

/** The statement in a DSSE envelope. Throws unless the key in `pem` signed it. */
function open(dsseEnvelope, pem) {
  const bundle = bundleFromJSON({
    mediaType: "application/vnd.dev.sigstore.bundle.v0.3+json",
    verificationMaterial: { publicKey: { hint: dsseEnvelope.signatures[0].keyid } },
    dsseEnvelope,
  });
  const trusted = { publicKey: () => ({ publicKey: createPublicKey(pem), validFor: () => true }) };
  new Verifier(trusted, { tlogThreshold: 0 }).verify(toSignedEntity(bundle));
  assert.equal(dsseEnvelope.payloadType, "application/vnd.in-toto+json");
  return JSON.parse(Buffer.from(dsseEnvelope.payload, "base64"));
}

const envelopesIn = (text) => text.split("\n").filter(Boolean).map(JSON.parse);

function attest(home, expected, ...args) {
  const { status, stdout, stderr } = home.run(["attest", ...args]);
  assert.equal(status, expected, stderr);
  const pem = home.text(["key", "--pem"]);
  return envelopesIn(stdout).map((envelope) => open(envelope, pem));
}

/** Main asks for an approval and a test. The branch "work" is checked out, with two commits. */
function onBranch(t) {
  const home = new ApprovalHome(t);
  const flaky = "test ! -e flaky || test -e tried || { touch tried; false; }";
  home.write(
    `project/${projectPath}`,
    `tests:\n  unit: {run: "${flaky}", retries: 1}\n  lint: test ! -e untidy\n`,
  );
  home.setPolicy(`tests: [unit]\nledger_key: ${home.text(["key"])}`);
  home.base = home.commit(policyPath, home.read("policy.yaml"));
  home.git("switch", "--create", "work");
  home.commits = [home.commit("one"), home.commit("two")].reverse();
  return home;
}

function pass(home) {
  home.run(["test"]);
  return home.approveHead({ base: "main" });
}

test("an approved and tested commit gets a statement of each, with no text and no path", (t) => {
  const home = onBranch(t);
  const council = pass(home);
  const [approval, tests, ...others] = attest(home, 0);
  const commit = { name: "commit", digest: { gitCommit: home.commits[0] } };
  const file = (name) => ({ name, digest: { gitBlob: home.git("rev-parse", `main:${name}`) } });
  assert.deepEqual(others, []);

  assert.equal(approval._type, "https://in-toto.io/Statement/v1");
  assert.deepEqual([approval.predicateType, approval.subject], [approvalType, [commit]]);
  assert.deepEqual(approval.predicate.policy, file(policyPath));
  const [{ commits, base, demands, approvals }] = approval.predicate.changes;
  assert.deepEqual([commits, base, demands.needed], [home.commits, home.base, 1]);
  const [{ name, kind, key }] = approvals[0].approvers;
  assert.deepEqual([approvals[0].council, name, kind], [council, "reviewer", "person"]);
  assert.ok(home.entries.endsWith(`key: ${key}\n`));

  const tree = { name: "tree", digest: { gitTree: home.git("rev-parse", "HEAD^{tree}") } };
  assert.deepEqual([tests.predicateType, tests.subject], [testsType, [commit, tree]]);
  const { configuration, ...results } = tests.predicate;
  assert.deepEqual(results, {
    result: "PASSED",
    passedTests: ["unit", "lint"],
    warnedTests: [],
    failedTests: [],
  });
  assert.deepEqual(configuration[0], file(projectPath));
  assert.ok(!JSON.stringify([approval, tests]).includes(home.path));

  const [envelope] = envelopesIn(home.text(["attest"]));
  const forged = { ...approval, subject: [{ digest: { gitCommit: home.base } }] };
  envelope.payload = Buffer.from(JSON.stringify(forged)).toString("base64");
  assert.throws(() => open(envelope, home.text(["key", "--pem"])), { code: "SIGNATURE_ERROR" });
});

test("a commit that is not approved gets no statement of approval, and tests are told as they were", (t) => {
  const home = onBranch(t);
  assert.match(home.failure(1, ["attest"]), /^meshledger: nothing is attested.*no council/s);
  assert.match(home.failure(1, ["attest", home.base]), /had no policy yet/);

  const results = (status) =>
    attest(home, status).map(({ predicateType, predicate }) =>
      predicateType === testsType
        ? [predicate.result, predicate.warnedTests, predicate.failedTests].flat().join(" ")
        : "approved",
    );
  home.commit("flaky");
  home.run(["test"]);
  assert.deepEqual(results(1), ["WARNED unit"]);
  home.commit("untidy");
  pass(home);
  assert.deepEqual(results(0), ["approved", "FAILED unit lint"]);
  assert.deepEqual(attest(home, 1, "HEAD~2"), []);
});

test("a commit is attested by the policy that it arrived under, and not by its own or a later one", (t) => {
  const home = onBranch(t);
  pass(home);
  const before = attest(home, 0);
  home.git("switch", "main");
  home.git("merge", "--no-ff", "--no-edit", "work");
  home.git("tag", "--annotate", "--message=release", "v1");
  home.git("switch", "--create", "coup");
  home.commit(policyPath, `approvers:\n${home.enrol("newcomer")}`);
  home.commit("own");
  home.vote(home.propose({ voters: ["newcomer"] }), "newcomer");
  assert.deepEqual(attest(home, 1), []);

  home.git("switch", "main");
  home.git("merge", "--ff-only", "coup");
  assert.deepEqual(attest(home, 0, "work"), before);
  const [merge] = attest(home, 0, "v1");
  assert.equal(merge.subject[0].digest.gitCommit, home.git("rev-parse", "v1^{commit}"));
  assert.deepEqual(merge.predicate.changes[0].approvals, before[0].predicate.changes[0].approvals);
});

test("the manual's commands sign with the ledger's key, or with a key of one's own", (t) => {
  const home = onBranch(t);
  pass(home);
  home.git("tag", "v1.2.0");
  const [sign, check, withOwnKey] = shellBlocksOf("docs/guides/attestations.md");
  assert.match(home.shell(sign + check), /Signature Verified Successfully/);
  const statements = (key) =>
    envelopesIn(home.read("project/app.intoto.jsonl")).map((envelope) =>
      open(envelope, home.read(`project/${key}`)),
    );
  const byLedger = statements("ledger.pem");
  const [{ signatures }] = envelopesIn(home.read("project/app.intoto.jsonl"));
  const raw = createPublicKey(home.read("project/ledger.pem")).export({ format: "jwk" }).x;
  const blob = Buffer.concat([
    Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0 "),
    Buffer.from(raw, "base64url"),
  ]);
  const fingerprint = home.shell(`echo ssh-ed25519 ${blob.toString("base64")} | ssh-keygen -lf -`);
  assert.equal(signatures[0].keyid, fingerprint.split(" ")[1]);

  home.shell(withOwnKey);
  assert.deepEqual(statements("release.pem"), byLedger);
  assert.throws(() => statements("ledger.pem"), { code: "SIGNATURE_ERROR" });
  home.write(
    "project/saved.key",
    `\uFEFF${home.read("project/release.key").replaceAll("\n", "\r\n")}`,
  );
  assert.equal(
    home.text(["attest", "--signing-key=saved.key"]),
    home.read("project/app.intoto.jsonl"),
  );
  assert.match(home.failure(2, ["attest", "--signing-key=release.pem"]), /not an Ed25519 private/);
});

test("a clone without the ledger attests from the published proofs, with a key of its own", (t) => {
  const home = new TeamHome(t, 'tests: [unit]\npaths: [{match: "src/retry", required: [lead]}]');
  const { commit } = home.proposeBranch("retry");
  home.text(["test", commit]);
  home.lead.vote("approve");
  home.sync();

  const ci = home.reviewer;
  ci.gate(commit);
  assert.match(ci.failure(2, ["attest", commit]), /on another machine, so give --signing-key/);
  ci.shell("openssl genpkey -algorithm ed25519 -out ../ci.key");
  const bundle = ci.text(["attest", commit, "--signing-key", "../ci.key"]);
  const statements = envelopesIn(bundle).map((envelope) => open(envelope, ci.read("ci.key")));
  assert.deepEqual(statements, attest(home, 0, commit));
  const [{ demands, approvals }] = statements[0].predicate.changes;
  assert.deepEqual([demands.paths, demands.required], [["src/retry"], ["lead"]]);
  const [{ keyType, key }] = approvals[0].approvers;
  assert.deepEqual([keyType, key], ["ssh", home.lead.key.line]);
});
