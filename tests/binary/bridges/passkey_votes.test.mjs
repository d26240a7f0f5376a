// Approving and declining on the web page, with a passkey.

import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";
import { copyFileSync, renameSync } from "node:fs";
import { test } from "node:test";

import { click, go, phone, press, waitForText } from "../support/browser.mjs";
import { until } from "../support/home.mjs";
import { behindProxy, Listener } from "../support/http.mjs";
import { enrol } from "../support/keys.mjs";
import { LandingHome } from "../support/landing_home.mjs";
import { enrolPasskey, signBallot, tabWithAuthenticator } from "../support/passkeys.mjs";

/** Each of the people has a passkey in the tab, and the policy lists them. */
async function team(t, { people = ["lead"], policy = "", project = null } = {}) {
  const home = new LandingHome(t, project);
  const listener = await Listener.start(home);
  const tab = await tabWithAuthenticator(t);
  let entries = "";
  for (const name of people) entries += await enrolPasskey(t, home, tab, name);
  setPolicy(home, entries, policy);
  const show = (view) => tab.goto(listener.link.replace("127.0.0.1", "localhost") + view);
  return { home, listener, tab, entries, show };
}

function setPolicy(home, entries, more = "") {
  const policy = `approvers:\n${entries}ledger_key: ${home.text(["key"])}${more}\n`;
  home.commit({ ".meshledger/policy.yaml": policy });
}

const propose = (home, branch) => home.json(["propose", branch, "--json"]).message_id;

const buttons = (tab) => tab.locator(".ballot-bar button").allInnerTexts();

const sha256 = (bytes) => createHash("sha256").update(bytes).digest();

const publicKeyIn = (entry) =>
  createPublicKey({
    key: entry.trim().split(" ").at(-1),
    encoding: "base64",
    format: "der",
    type: "spki",
  });

/** Checks an assertion as the manual describes it, with none of the program's code. */
function assertSound({ key, statement, authenticator_data, client_data, signature }) {
  const [data, client, signed] = [authenticator_data, client_data, signature].map((text) =>
    Buffer.from(text, "base64"),
  );
  assert.equal(JSON.parse(client).challenge, sha256(statement).toString("base64url"));
  assert.ok(verify("sha256", Buffer.concat([data, sha256(client)]), publicKeyIn(key), signed));
}

test("a change is declined back to its worker, and the next one is approved and lands", async (t) => {
  const { home, listener, tab, entries } = await team(t, { policy: "presence: true", project: "" });
  const start = home.tip();
  const doing = home.start(["do", "RUN echo round $round > src/a", "--land"]);
  const first = await home.councilFor("lead");
  const [{ agent }] = home.events("AgentSpawned");

  // The link that `serve` prints has an IP address, and a worker's view follows its work.
  await tab.goto(`${listener.link}#/change/${agent}`);
  await waitForText(tab, "round 0");
  assert.deepEqual(await buttons(tab), []);
  await click(tab, "Read the change, and vote");
  await press(tab, "Decline");
  await tab.waitForURL(`http://localhost:${listener.port}/#/change/${first}`);
  assert.match(
    await signBallot(tab, "Count from one"),
    /lead declined it.* The council is rejected\. The change goes back to its author/,
  );
  const second = await home.councilFor("lead", first);
  assert.match(home.promptOf(agent, 1), /lead declined it:\n\| Count from one/);
  await waitForText(tab, /rejected.*round 0/);
  assert.deepEqual(await buttons(tab), []);

  await go(tab, `#/change/${second}`);
  await waitForText(tab, /unit.*round 1/);
  await press(tab, "Approve");
  const { change } = home.events("CouncilOpened").at(-1);
  await waitForText(tab, `Commit ${change.commit.slice(0, 7)}`, "dialog");
  assert.match(await signBallot(tab), /ratified\. The landing on main now goes on by itself/);
  assert.match(await doing.ended, /^0 /);
  assert.equal(home.onMain("src/a"), "round 1");
  home.assertAudited(start);

  const proof = home.write("proof.json", home.text(["prove", second]));
  const ledgerKey = home.text(["key"]).trim();
  await listener.kill();
  renameSync(home.ledger, `${home.ledger}.gone`);
  assert.match(home.text(["check-proof", proof, "--key", ledgerKey]), /lead .* a passkey that/);
  const [{ passkey }] = home.json(["check-proof", proof, "--key", ledgerKey, "--json"]).votes;
  assert.ok(entries.includes(passkey.key));
  assert.ok(passkey.statement.includes(`choice approve\nvoter lead\ncommit ${change.commit}\n`));
  assertSound(passkey);
  const policy = ["--policy", ".meshledger/policy.yaml"];
  home.text(["gate", "--commit", "main", "--base", start, "--proof", proof, ...policy]);
});

test("a note goes back to the worker of a change that was only proposed", async (t) => {
  const { home, tab, show } = await team(t);
  const { agent_id, worktree } = home.do(0, "echo round $round > src/a");
  await show(`#/council/${propose(home, worktree.branch)}`);
  assert.match(home.failure(1, ["approve"]), /with the passkey of lead, open the page/);
  await click(tab, "Read the change, and vote");
  await press(tab, "Decline");

  // The first reply is lost, and the second press sends the same ballot.
  await tab.route("**/web/ballot", (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  assert.match(await signBallot(tab, "Once more"), /cannot be reached/);
  await press(tab, "Sign with a passkey");
  await waitForText(tab, "lead declined it, with a signed ballot", "dialog");
  await until(() => home.events("AttemptEnded").length === 2);
  assert.match(home.promptOf(agent_id, 1), /Once more/);
  assert.equal(home.events("BallotCast").length, 1);
  assert.equal(home.events("RevisionRequested").length, 1);
});

test("a ballot counts only as it was signed, and only with a verified user", async (t) => {
  const { home, listener, tab, show } = await team(t, {
    people: ["lead", "reviewer"],
    policy: "needed: 2",
  });
  const [council, other] = ["one", "two"].map((name) =>
    propose(home, home.branch(name, { "src/a": name })),
  );
  await show(`#/change/${council}`);
  await press(tab, "Approve");
  await tab.getByLabel("Vote as").selectOption("reviewer");
  await tab.device("setResponseOverrideBits", { isBadUV: true });
  assert.match(await signBallot(tab, "Fine"), /not signed by a passkey of reviewer that verified/);
  await tab.device("setResponseOverrideBits", {});

  let signed;
  const holdBack = (route) => ((signed = route.request().postDataJSON()), route.abort());
  await tab.route("**/web/ballot", holdBack, { times: 1 });
  await press(tab, "Sign with a passkey");
  await waitForText(tab, "cannot be reached", "dialog");
  const cast = (changes) => listener.fetch("/web/ballot", { body: { ...signed, ...changes } });
  for (const [changes, expected] of [
    [{ approve: false }, "409 bad_signature"],
    [{ voter: "lead" }, "409 bad_signature"],
    [{ note: "Delete the tests" }, "409 bad_signature"],
    [{ note: undefined }, "409 bad_signature"],
    [{ council_id: other }, "409 bad_signature"],
    [{ signature: undefined }, "409 bad_signature"],
    [{ client_data: "?" }, "409 bad_signature"],
    [{ voter: "nobody" }, "409 not_a_voter"],
    [{ council_id: "none" }, "404 not_found"],
    [{ salt: "pepper" }, "400 invalid_argument"],
  ]) {
    const { status, json } = await cast(changes);
    assert.equal(`${status} ${json.code}`, expected, JSON.stringify(changes));
  }
  assert.deepEqual(home.events("BallotCast"), []);
  assert.equal((await cast({})).json.status, "open");

  await tab.reload();
  await press(tab, "Approve");
  assert.match(await signBallot(tab), /lead approved it.* ratified/);
  home.text(["gate", "--commit", "one"]);
  home.assertClean();
});

test("the form names what the page does not show, and no unseen change is approved", async (t) => {
  const { home, tab, show } = await team(t);
  const files = {
    "src/run.sh": "#\0\nrm -r src\n",
    "src/long": "x".repeat(2000),
    "src/a": "\u0430dmin \u0434\u0430\n",
    "src/latin": Buffer.from([0xe9]),
  };
  const council = propose(home, home.branch("hidden", files));
  await show(`#/change/${council}`);
  await press(tab, "Approve");
  await waitForText(
    tab,
    "Greek ones: \u0430dmin. Your signature also covers 3 files that this page does not show in full: src/latin, src/long, src/run.sh",
    "dialog",
  );
  await press(tab, "Sign with a passkey");
  assert.ok(!tab.requested.some((url) => url.endsWith("/web/challenge")));

  // Git now gives other bytes for the commit's file than the council recorded.
  const objectOf = (name) => {
    const id = home.tip(`hidden:${name}`);
    return `${home.cwd}/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  };
  renameSync(objectOf("src/a"), `${home.path}/blob`);
  copyFileSync(objectOf("src/old.txt"), objectOf("src/a"));
  await tab.getByRole("checkbox").check();
  assert.match(await signBallot(tab), /cannot be approved: the commit's patch or tree/);
  await tab.reload();
  await waitForText(tab, "differs from what the council recorded");
  assert.deepEqual(await buttons(tab), ["Decline"]);

  renameSync(`${home.path}/blob`, objectOf("src/a"));
  home.commit({ ".meshledger/policy.yaml": `approvers:\n${enrol(home, "reviewer")}` });
  await tab.reload();
  await press(tab, "Approve");
  await waitForText(tab, "will not count this approval: the key of lead is not in", "dialog");

  home.text(["approver", "remove", "lead"]);
  await waitForText(tab, /^(?!.*passkey)/);
  assert.deepEqual(home.events("BallotCast"), []);
});

test("a passkey votes at another port only once the policy names that port", async (t) => {
  const { home, listener, tab, entries } = await team(t);
  const elsewhere = await Listener.start(home);
  const show = (council) => tab.goto(`${elsewhere.link}#/change/${council}`);
  await show(propose(home, home.branch("one", { "src/a": "a" })));
  await waitForText(tab, `To vote, open the page at http://localhost:${listener.port} (lead).`);
  assert.deepEqual(await buttons(tab), []);

  setPolicy(home, entries + entries.replace(`:${listener.port} `, `:${elsewhere.port} `));
  await show(propose(home, home.branch("two", { "src/b": "b" })));
  await press(tab, "Approve");
  assert.match(await signBallot(tab), /lead approved it.* ratified/);
  home.text(["gate", "--commit", "two"]);
  home.assertClean();
});

test("a phone votes through a proxy with TLS, with a passkey of each algorithm, also on no commit", async (t) => {
  const home = new LandingHome(t, null);
  const { listener, logged } = await behindProxy(t, home);
  const tab = await tabWithAuthenticator(t, { ...phone, ignoreHTTPSErrors: true });
  const algorithms = { es256: -7, ed25519: -8, rs256: -257 };
  await tab.addInitScript((numbers) => {
    const { credentials } = globalThis.navigator;
    const create = credentials.create.bind(credentials);
    credentials.create = ({ publicKey }) => {
      const wanted = numbers[publicKey.user.name];
      const pubKeyCredParams = publicKey.pubKeyCredParams.filter(({ alg }) => alg === wanted);
      return create({ publicKey: { ...publicKey, pubKeyCredParams } });
    };
  }, algorithms);
  const voters = Object.keys(algorithms);
  for (const name of voters) {
    const entry = await enrolPasskey(t, home, tab, name);
    const { asymmetricKeyType } = publicKeyIn(entry);
    assert.equal(asymmetricKeyType, { es256: "ec", rs256: "rsa" }[name] ?? name);
  }
  const { token } = home.call("join_fleet", { fleet: "team", name: "builder" });
  const terms = { token, subject: "Release", voters, quorum: 3 };
  const { message_id } = home.call("open_ratification", terms);
  await tab.goto(`${listener.link}#/council/${message_id}`);
  for (const name of voters) {
    await press(tab, "Approve");
    await tab.getByLabel("Vote as").selectOption(name);
    assert.match(await signBallot(tab), new RegExp(`${name} approved it`));
    assert.equal(await tab.evaluate("document.documentElement.scrollWidth"), phone.viewport.width);
    await press(tab, "Close");
  }
  assert.equal(home.events("CouncilResolved")[0].status, "ratified");
  await waitForText(tab, "passkey for mesh.localhost");
  assert.doesNotMatch(logged.join(), /[/=][0-9a-f]{64}/);
  home.assertClean();
});
