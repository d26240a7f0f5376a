// The repository as a plugin of the real Claude Code.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";

import { program } from "../support/home.mjs";
import { homeWithHosts } from "../support/hosts.mjs";

test("Claude Code validates the plugin, installs it, and uses its server and its skills", async (t) => {
  const { home } = await homeWithHosts(t, function* (prompt) {
    const command = prompt.match(/`(meshledger mail chk) NAME`/)[1];
    return yield ["Bash", { command: `${command} bob` }];
  });
  home.env.PATH = `${dirname(program)}:${home.env.PATH}`;
  const claude = async (...args) => {
    const running = promisify(execFile)("claude", args, { env: home.env, cwd: home.cwd });
    running.child.stdin.end();
    return (await running).stdout;
  };
  // Installing copies the whole folder, and this one has a build in it.
  const plugin = join(home.path, "checkout");
  for (const part of [".claude-plugin", "skills"])
    cpSync(new URL(`../../../${part}`, import.meta.url), join(plugin, part), { recursive: true });

  for (const manifest of ["plugin.json", "marketplace.json"])
    await claude("plugin", "validate", "--strict", join(plugin, ".claude-plugin", manifest));
  await claude("plugin", "marketplace", "add", plugin);
  await claude("plugin", "install", "meshledger@meshledger");

  for (const name of ["alice", "bob"]) home.text(["mail", "begin", name]);
  home.text(["mail", "to", "bob", "Lunch?", "--from", "alice", "--type", "consult"]);
  const output = await claude(
    "-p",
    "/agent-message-chk",
    "--output-format",
    "stream-json",
    "--verbose",
  );
  const lines = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { skills, mcp_servers, plugins } = lines.find(({ subtype }) => subtype === "init");
  assert.deepEqual(
    skills.filter((name) => name.startsWith("meshledger:")).sort(),
    ["begin", "chk", "end", "suit", "to", "watch"].map(
      (name) => `meshledger:agent-message-${name}`,
    ),
  );
  assert.deepEqual(
    mcp_servers.map(({ status }) => status),
    ["connected"],
  );
  assert.equal(
    `meshledger ${plugins.find(({ name }) => name === "meshledger").version}\n`,
    home.text(["--version"]),
  );
  assert.match(lines.at(-1).result, /action: reply.*\| Lunch\?/s);
});
