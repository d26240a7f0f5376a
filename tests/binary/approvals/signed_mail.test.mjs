// Agents' signatures on their mail, by each way in which they send, see and acknowledge.

import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";
import test from "node:test";

import { assertOneHistory, clusterOf } from "../support/cluster.mjs";
import { Home, program, until } from "../support/home.mjs";
import { fetchAll, Listener, Stream } from "../support/http.mjs";
import { done, WorkerHome } from "../support/worker_home.mjs";

const note = (to_agent_id) => ({ to_agent_id, type: "alert", payload: "the plan" });
const all = ["MessageSent", "MessageSeen", "MessageAcknowledged"];

const joinTeam = (home, ...names) =>
  names.map((name) => home.call("join_fleet", { fleet: "team", name }));

const withToken = (home, { token }) => ({ env: { ...home.env, MESHLEDGER_TOKEN: token } });

const eventsOf = (home) =>
  home.text(["export", "--format", "events"]).trim().split("\n").map(JSON.parse);

const isSeen = (home, message_id) => home.call("get_receipts", { message_id }).delivery[0].seen_at;

/** What a reader without the ledger is told of a message. */
function checkProof(home, id, ...args) {
  home.text(["prove", id, "-o", "proof"]);
  const key = home.write("key", home.text(["key"]));
  return home.text(["check-proof", "proof", "--key", key, ...args]);
}

const signedMail = (home, id) => JSON.parse(checkProof(home, id, "--json")).signed_mail;
const signedKinds = (home, id) => signedMail(home, id).map(({ kind }) => kind);

const sha256 = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();

function rootOf(leaves) {
  if (leaves.length === 1) return sha256(Buffer.of(0), leaves[0]);
  const half = 2 ** Math.floor(Math.log2(leaves.length - 1));
  return sha256(Buffer.of(1), rootOf(leaves.slice(0, half)), rootOf(leaves.slice(half)));
}

function hasSigned({ key, signature }, lines) {
  const x = Buffer.from(key, "hex").toString("base64url");
  const signer = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  return verify(null, Buffer.from(lines.join("\n") + "\n"), signer, Buffer.from(signature, "hex"));
}

/** Checks each signature as docs/reference/log-format.md says, with none of the program's code. */
function checkSignatures(home) {
  const events = eventsOf(home);
  const leaves = events.map(({ bytes }) => Buffer.from(bytes, "base64"));
  const signatures = events.filter(({ kind }) => kind === "MailSigned");
  for (const { position, body } of signatures) {
    const { agent, first, previous, seal, delegation } = body;
    assert.ok(
      hasSigned(seal, [
        "meshledger mail v1",
        `ledger ${events[0].body.ledger}`,
        `agent ${agent}`,
        `key ${(delegation ?? seal).key}`,
        `first ${first}`,
        `previous ${previous ?? "none"}`,
        `events ${position}`,
        `root ${rootOf(leaves.slice(0, position)).toString("hex")}`,
      ]),
    );
    if (delegation)
      assert.ok(hasSigned(delegation, ["meshledger sightings v1", `key ${seal.key}`]));
  }
  home.text(["verify"]);
  return signatures.map(({ body }) => body);
}

test("over stdio, a send, its sighting and its acknowledgement are signed", async (t) => {
  const home = new Home(t);
  const team = joinTeam(home, "lead", "reviewer");
  const [lead, reviewer] = team.map((agent) => home.serve(withToken(home, agent)));
  const waiting = reviewer.call("wait_for_message");
  const { message_id } = await lead.call("send_message", note("reviewer"));
  await waiting;
  await reviewer.call("ack_message", { message_id });

  const keys = eventsOf(home)
    .filter(({ kind }) => kind === "AgentJoined")
    .map(({ body }) => body.key);
  assert.deepEqual(
    signedMail(home, message_id).map((each) => [each.kind, each.agent_id, each.public_key]),
    [0, 1, 1].map((who, step) => [all[step], team[who].agent_id, keys[who]]),
  );
  const text = checkProof(home, message_id);
  assert.match(text, new RegExp(`saw it .* signed with the key ${keys[1]}`));
  assert.match(text, /Proven by the signatures:\n {2}that each signed sending or response/);
  assert.doesNotMatch(text, /NOT SIGNED/);
  assert.equal(checkSignatures(home).length, 3);
});

test("the command line and the hook sign, and so do a search and a catching up", (t) => {
  const home = new Home(t);
  const reviewer = home.as("reviewer");
  home.call("catch_up", {}, reviewer);
  const readers = [
    () => home.text(["hook"], reviewer),
    () => home.text(["inbox"], reviewer),
    () => home.call("catch_up", {}, reviewer),
    (message_id) => home.call("search_messages", { message_id }, reviewer),
  ];
  for (const read of readers) {
    const { message_id } = home.json(["send", "reviewer", "the plan", "--json"], home.as("lead"));
    read(message_id);
    home.call("ack_message", { message_id }, reviewer);
    assert.deepEqual(signedKinds(home, message_id), all);
  }
  checkSignatures(home);
});

test("over HTTP, tools and a stream sign with the bearer's token", async (t) => {
  const home = new Home(t);
  const [lead, reviewer] = joinTeam(home, "lead", "reviewer").map(({ token }) => ({ token }));
  const listener = await Listener.start(home);
  await listener.stream("/inbox/reviewer/stream", reviewer);
  const { message_id } = await listener.call("send_message", note("reviewer"), lead);
  await until(() => isSeen(home, message_id));
  await listener.call("ack_message", { message_id }, reviewer);

  assert.deepEqual(signedKinds(home, message_id), all);
  const [, seen, acknowledged] = checkSignatures(home);
  assert.deepEqual([seen.delegation, acknowledged.previous], [undefined, seen.first + 1]);
});

test("a stream's ticket signs sightings, on a listener that never had the token", async (t) => {
  const home = new Home(t, { MESHFLEET_SSE_PORT: "0" });
  const [reviewer] = joinTeam(home, "reviewer");
  const server = home.serve(withToken(home, reviewer));
  const { pathname, search } = new URL((await server.call("subscribe_inbox")).stream_url);
  await server.end();
  const url = new URL(pathname + search, (await Listener.start(home)).base).href;
  const altered = url.slice(0, -10) + (url.at(-10) === "0" ? "1" : "0") + url.slice(-9);
  for (const wrong of [altered, url.slice(0, -1), `${url}00`])
    assert.equal((await fetchAll(wrong)).status, 401);

  await Stream.open(url);
  const { message_id } = home.json(["send", "reviewer", "the plan", "--json"]);
  await until(() => isSeen(home, message_id));
  const { key } = eventsOf(home).find(({ kind }) => kind === "AgentJoined").body;
  assert.deepEqual(
    signedMail(home, message_id).map((each) => [each.kind, each.public_key, each.by_ticket]),
    [["MessageSeen", key, true]],
  );
  assert.match(checkProof(home, message_id), /saw it .* signed by a stream's ticket from the key/);
  const [{ seal, delegation }] = checkSignatures(home);
  assert.equal(delegation.key, key);
  assert.notEqual(seal.key, key);
});

test("a worker signs with the key of its attempt", async (t) => {
  const home = new WorkerHome(t);
  await home.work(`"${program}" send operator "the plan" > /dev/null; ${done}`);
  const events = eventsOf(home);
  const [start, sent] = ["AttemptStarted", "MessageSent"].map(
    (wanted) => events.find(({ kind }) => kind === wanted).body,
  );
  assert.equal(start.signs_mail, true);
  assert.equal(signedMail(home, sent.message)[0].public_key, start.key);
  checkSignatures(home);
});

test("an agent signs the letters that it sends and reads", (t) => {
  const home = new Home(t);
  for (const name of ["lead", "reviewer"]) home.text(["mail", "begin", name]);
  home.text(["mail", "to", "reviewer"], { ...home.as("lead"), input: "the plan" });
  home.text(["mail", "chk"], home.as("reviewer"));
  assert.equal(checkSignatures(home).length, 2);
});

test("in a cluster, a commit that is decided again is signed again", async (t) => {
  const { hosts } = await clusterOf(t, 2);
  const team = joinTeam(hosts[0], "lead", "reviewer");
  const servers = hosts.map((host, index) => host.serve(withToken(host, team[index])));
  const talk = async (server, index) => {
    let last;
    for (let round = 0; round < 15; ++round)
      last = await server.call("send_message", note(team[1 - index].agent_id));
    return last;
  };
  const [{ message_id }] = await Promise.all(servers.map(talk));
  await servers[1].call("get_inbox");
  await servers[1].call("ack_message", { message_id });

  assertOneHistory(hosts);
  assert.equal(checkSignatures(hosts[0]).length, 32);
  assert.deepEqual(signedKinds(hosts[0], message_id), all);
});
