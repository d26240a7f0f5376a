// `approver add --passkey`, and its one-time link.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { press, waitForText } from "../support/browser.mjs";
import { Home } from "../support/home.mjs";
import { fetchAll, Listener } from "../support/http.mjs";
import { enrolPasskey, invite, tabWithAuthenticator } from "../support/passkeys.mjs";

const invitationsIn = (home) =>
  readdirSync(home.ledger).filter((name) => name.startsWith("invitation-"));

const secretOf = (link) => link.split("/").at(-1);

test("with no listener running, the command serves its link, on localhost", async (t) => {
  const home = new Home(t, { MESHFLEET_SSE_PORT: "0" });
  const tab = await tabWithAuthenticator(t);
  const { link, ended } = await invite(t, home, "lead");
  assert.match(link, /^http:\/\/localhost:\d+\/#\/passkey\/[0-9a-f]{64}$/);
  await tab.goto(link);

  await tab.device("setUserVerified", { isUserVerified: false });
  await press(tab, "Make a passkey");
  await waitForText(tab, "No passkey was used");
  await tab.device("setUserVerified", { isUserVerified: true });
  await press(tab, "Make a passkey");

  const { status, stdout, stderr } = await ended;
  assert.equal(status, 0, stderr);
  const { credentials } = await tab.device("getCredentials");
  const [{ credentialId, rpId }] = credentials;
  assert.equal(rpId, "localhost");
  const entry = `  - name: "lead"\n    passkey: ${new URL(link).origin} ${credentialId} MFkw`;
  assert.ok(stdout.startsWith(entry), stdout);
  await waitForText(tab, stdout.trim().replace(/\s+/g, " "));
  assert.equal(home.text(["approver", "list"]), `approvers:\n${stdout}`);
  assert.deepEqual(invitationsIn(home), []);
  assert.deepEqual(home.verify().findings, []);
});

test("the link leads to the running listener, works once, and opens nothing else", async (t) => {
  const home = new Home(t);
  const listener = await Listener.start(home);
  const tab = await tabWithAuthenticator(t);
  const { child, link, ended } = await invite(t, home, "lead");
  assert.equal(new URL(link).origin, `http://localhost:${listener.port}`);
  const token = secretOf(link);
  for (const path of ["/web/overview", "/web/ballot", "/mcp", "/events/stream"])
    assert.equal((await listener.fetch(path, { token })).status, 401, path);
  for (const body of [{}, [], { public_key: 1, client_data: "?" }]) {
    const { status, json } = await listener.fetch("/web/invitation", { token, body });
    assert.deepEqual([status, /no passkey for http:/.test(json.error)], [400, true]);
  }

  // It is spent even before the command has looked.
  child.kill("SIGSTOP");
  await tab.goto(link);
  await press(tab, "Make a passkey");
  await waitForText(tab, "The passkey is made");
  await tab.reload();
  await waitForText(tab, "This link has been used, or its command has ended");
  child.kill("SIGCONT");
  const { stdout: first } = await ended;

  const second = await enrolPasskey(t, home, tab, "lead");
  assert.notEqual(second, first);
  assert.equal((await tab.device("getCredentials")).credentials.length, 2);
  assert.equal(home.text(["approver", "list"]), `approvers:\n${first}`);
});

test("a link ends with its command, and the ledger's folder cannot answer for it", async (t) => {
  const home = new Home(t);
  const listener = await Listener.start(home);
  const statusOf = async ({ link }) =>
    (await listener.fetch("/web/invitation", { token: secretOf(link) })).status;

  const planted = await invite(t, home, "lead");
  assert.equal(await statusOf(planted), 200);
  const [name] = invitationsIn(home);
  const file = join(home.ledger, name);
  assert.ok(!(name + readFileSync(file, "utf8")).includes(secretOf(planted.link)));
  writeFileSync(`${file}.answer`, "s".repeat(64) + "k".repeat(32));
  const { status, stdout, stderr } = await planted.ended;
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /did not come through the link/);

  const interrupted = await invite(t, home, "lead");
  interrupted.child.kill("SIGINT");
  assert.match((await interrupted.ended).stderr, /no passkey was made/);
  assert.deepEqual(invitationsIn(home), []);

  const killed = await invite(t, home, "lead");
  killed.child.kill("SIGKILL");
  await killed.ended;
  for (const each of [planted, interrupted, killed]) assert.equal(await statusOf(each), 401);
  assert.equal(home.text(["approver", "list"]), "approvers:\n");

  await listener.kill();
  const { link } = await invite(t, home, "lead", { MESHFLEET_SSE_PORT: "0" });
  const own = new URL("/web/invitation", link.replace("localhost", "127.0.0.1"));
  assert.equal((await fetchAll(own.href, { token: secretOf(link) })).json.name, "lead");
});

test("what could not end in an enrolment is refused before any link is made", async (t) => {
  const home = new Home(t);
  const refusal = (expected, name, ...more) =>
    home.failure(expected, ["approver", "add", name, "--passkey", ...more], { timeout: 30_000 });
  home.text(["approver", "add", "ci", "--machine"]);
  home.call("join_fleet", { fleet: "team", name: "builder" });
  assert.match(refusal(1, "ci"), /machine/);
  assert.match(refusal(1, "builder"), /an agent called builder/);
  assert.match(refusal(2, "lead", "--machine"), /--passkey/);
  assert.match(home.failure(2, ["approver", "list", "--passkey"]), /--passkey/);

  for (const address of ["https://192.0.2.1", "http://ledger.example"]) {
    const listener = await Listener.start(home, ["--public-url", address]);
    assert.match(refusal(1, "lead"), /only on localhost, or over HTTPS under a name/);
    await listener.kill();
  }

  home.env.MESHFLEET_SSE_PORT = (await Listener.start(new Home(t))).port;
  assert.match(refusal(1, "lead"), /cannot be served.*Start `meshledger serve`/);
  assert.deepEqual(invitationsIn(home), []);
});
