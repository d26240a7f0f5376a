// The official conformance runner's scenarios that need no fixtures.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";

import { Home } from "../support/home.mjs";
import { Listener, modern, serveLocally } from "../support/http.mjs";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const older = [pathOf("../node_modules/@modelcontextprotocol/conformance/dist/index.js")];
const newer = [
  "--import",
  pathOf("../support/older_node.mjs"),
  pathOf("../node_modules/conformance-modern/dist/index.js"),
];

const ofBothEras = [
  "tools-list",
  "resources-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];

const runs = [
  ...[...ofBothEras, "server-initialize", "ping"].map((scenario) => [older, scenario]),
  [newer, "server-session-lifecycle", "2025-11-25"],
  ...[
    ...ofBothEras,
    "http-header-validation",
    "sep-2164-resource-not-found",
    "caching",
    "server-stateless",
  ].map((scenario) => [newer, scenario, modern]),
];

/** These call tools or prompts that only a test server has. */
const needFixtures = {
  caching: ["sep-2549-prompts-list-caching-hints"],
  "server-stateless": [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
  ],
};

for (const [runner, scenario, revision] of runs) {
  test(`${scenario}, in ${revision ?? "the legacy era"}`, async (t) => {
    const home = new Home(t);
    const { base, token } = await Listener.start(home);
    // The runner cannot send a token. All else, Host too, goes through as it came.
    const proxy = await serveLocally(t, (incoming, outgoing) => {
      const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
      const onward = request(base + incoming.url, { method: incoming.method, headers }, (reply) => {
        outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
        reply.on("error", () => {}).pipe(outgoing);
      });
      incoming.pipe(onward).on("error", () => outgoing.destroy());
      outgoing.on("close", () => onward.destroy());
    });

    const args = ["server", "--url", `${proxy}/mcp`, "--scenario", scenario, "-o", "results"];
    if (revision) args.push("--spec-version", revision);
    const output = await new Promise((resolve) =>
      execFile(process.execPath, [...runner, ...args], { cwd: home.path }, (_, out, errors) =>
        resolve(out + errors),
      ),
    );
    assert.ok(home.has("results"), output);
    const [folder] = readdirSync(join(home.path, "results"));
    const checks = JSON.parse(home.read(`results/${folder}/checks.json`));
    const failed = checks.filter(({ status }) => status === "FAILURE").map(({ id }) => id);
    assert.deepEqual(failed, needFixtures[scenario] ?? [], output);
    assert.ok(
      checks.some(({ status }) => status === "SUCCESS"),
      output,
    );
  });
}
