// A cluster's credentials and TLS are NATS's own.

import assert from "node:assert/strict";
import test from "node:test";

import * as jwt from "@nats-io/jwt";

import { ClusterHost } from "../support/cluster.mjs";
import { message } from "../support/home.mjs";
import { createCertificate } from "../support/http.mjs";
import { Nats, Relay } from "../support/nats.mjs";

async function serverWith(t, settings) {
  const nats = await Nats.start(1, settings);
  t.after(() => nats.end());
  return nats.servers[0];
}

/** Later processes, in another directory, get in with what was stored. */
function assertBinds(host, args) {
  const shown = host.text(["cluster", "create", ...args]);
  host.call("send_message", message(), { cwd: "/" });
  assert.equal(host.status().sequence, 2);
  return shown;
}

test("a password in the URL is kept in one private file, and is never shown or exported", async (t) => {
  const host = new ClusterHost(t);
  const server = await serverWith(t, "authorization { user: ann, password: hunter2 }");
  const urlWith = (password) => ["--url", `nats://ann:${password}@127.0.0.1:${server.port}`];
  const refused = host.failure(2, ["cluster", "create", ...urlWith("hunter3")]);
  assert.match(refused, /authorization violation/i);

  const shown = [refused, assertBinds(host, urlWith("hunter2"))];
  shown.push(host.text(["export", "--format", "events"]), JSON.stringify(host.status()));
  host.text(["cluster", "join", ...urlWith("hunter2"), "--ledger", "second"]);
  host.text(["compact", "--ledger", "second"]);
  for (const ledger of [host.ledger, `${host.path}/second`]) {
    host.text(["cluster", "status", "--ledger", ledger]);
    const holders = host.shell(`grep -rl hunter2 ${ledger} | xargs stat -c '%a %n'`);
    assert.equal(holders, `600 ${ledger}/nats-urls\n`);
  }
  await server.kill();
  shown.push(host.failure(1, ["cluster", "status"]));
  assert.doesNotMatch(shown.join(), /hunter/);
});

test("TLS checks the server against the authority, and shows it the host's certificate", async (t) => {
  const host = new ClusterHost(t);
  const [own, stranger] = [createCertificate(host), createCertificate(host, "DNS:elsewhere")];
  const files = `cert_file: "${own.cert}", key_file: "${own.key}", ca_file: "${stranger.cert}"`;
  const server = await serverWith(t, `tls { ${files}, verify: true }`);
  const url = ["--url", `tls://127.0.0.1:${server.port}`];
  const proof = ["--tlscert", stranger.cert, "--tlskey", stranger.key];
  for (const args of [proof, ["--tlsca", stranger.cert, ...proof], ["--tlsca", own.cert]])
    assert.match(host.failure(2, ["cluster", "create", ...url, ...args]), /cannot connect/);
  assertBinds(host, [...url, "--tlsca", own.cert, ...proof]);
});

test("TLS refuses a trusted certificate of another name", async (t) => {
  const host = new ClusterHost(t);
  const { cert, key } = createCertificate(host, "DNS:elsewhere");
  const server = await serverWith(t, `tls { cert_file: "${cert}", key_file: "${key}" }`);
  const args = ["--url", `tls://127.0.0.1:${server.port}`, "--tlsca", cert];
  assert.match(host.failure(2, ["cluster", "create", ...args]), /mismatch/);
});

test("a credentials file with only the permissions that the manual lists is enough", async (t) => {
  const host = new ClusterHost(t);
  const [operator, system, account] = [
    jwt.createOperator,
    jwt.createAccount,
    jwt.createAccount,
  ].map((create) => create());
  const unlimited = { conn: -1, subs: -1, data: -1, payload: -1, disk_storage: -1, streams: -1 };
  const entryFor = async (keys, limits) =>
    `${keys.getPublicKey()}: ${await jwt.encodeAccount("a", keys, { limits }, { signer: operator })}`;
  const server = await serverWith(
    t,
    `operator: ${await jwt.encodeOperator("o", operator)}
    system_account: ${system.getPublicKey()}
    resolver: MEMORY
    resolver_preload: {\n${await entryFor(system, {})}\n${await entryFor(account, unlimited)}\n}`,
  );
  const user = jwt.createUser();
  const token = await jwt.encodeUser("u", user, account, {
    pub: {
      allow: [
        "meshledger.meshledger.>",
        "$JS.API.*.*.meshledger",
        "$JS.API.CONSUMER.*.meshledger.>",
        "$JS.FC.meshledger.>",
      ],
    },
    sub: { allow: ["meshledger.meshledger.news", "_INBOX.>"] },
  });
  host.write("user.creds", jwt.fmtCreds(token, user));

  assert.match(host.failure(2, ["cluster", "create", "--url", server.url]), /authorization/i);
  const args = ["--url", server.url, "--creds", "user.creds"];
  assertBinds(host, args);

  // The client library now and then leaves the signature out of a login.
  const relay = await Relay.start(t, server);
  relay.onRequest = (chunk) => {
    if (!chunk.includes('"sig"')) return;
    chunk.write('"xxx"', chunk.indexOf('"sig"'));
    relay.onRequest = undefined;
  };
  const relayed = ["--url", relay.url, "--creds", "user.creds", "--ledger", "relayed"];
  await host.command(["cluster", "join", ...relayed]);
  assert.equal(relay.onRequest, undefined);

  // So many messages are read through a consumer, and a denial would be printed.
  const writer = host.serve();
  const bulky = message({ payload: "x".repeat(30000) });
  for (let sent = 0; sent < 400; ++sent) await writer.call("send_message", bulky);
  const { status, stderr } = host.run(["cluster", "join", ...args, "--ledger", "second"]);
  assert.deepEqual([status, stderr], [0, ""]);
});
