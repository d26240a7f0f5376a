// The real OpenCode, Claude Code, Codex and Gemini CLI, set up to use a scripted model and nothing else.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { spawnAsync } from "./home.mjs";
import { serveModel } from "./scripted_model.mjs";
import { WorkerHome } from "./worker_home.mjs";

const modules = fileURLToPath(new URL("../node_modules", import.meta.url));

// The first three packages would put these in place with an install script, and we run none.
const programs = {
  opencode: `opencode-linux-${process.arch}/bin/opencode`,
  opencode2: `@opencode/cli-linux-${process.arch}/bin/opencode`,
  claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: "@openai/codex/bin/codex.js",
  gemini: "@google/gemini-cli/bundle/gemini.js",
};

export const opencodeConfig = (url, more) =>
  JSON.stringify({
    autoupdate: false,
    share: "disabled",
    lsp: false,
    formatter: false,
    enabled_providers: ["mock"],
    model: "mock/m1",
    small_model: "mock/m1",
    provider: {
      mock: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: "none" },
        models: { m1: {}, m2: { cost: { input: 1, output: 10 } } },
      },
    },
    ...more,
  });

const codexConfig = (url) => `
model = "m1"
model_provider = "mock"
analytics.enabled = false
features.plugins = false
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
wire_api = "responses"
stream_max_retries = 0
`;

const geminiConfig = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: "gemini-api-key" } },
};

/** A repository, with the hosts on PATH. The ledger's path is one that needs quoting. */
export async function homeWithHosts(t, script) {
  const model = await serveModel(t, script);
  const home = new WorkerHome(t, {
    MESHLEDGER_DEFAULT_RUNTIME: "",
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: "none",
    GEMINI_MODEL: "gemini-2.5-pro",
    npm_config_offline: "true",
  });
  for (const what of [
    "AUTOUPDATE",
    "MODELS_FETCH",
    "DEFAULT_PLUGINS",
    "LSP_DOWNLOAD",
    "CLAUDE_CODE",
  ]) {
    home.env[`OPENCODE_DISABLE_${what}`] = "1";
  }
  home.ledger = home.env.MESHLEDGER_DIR = join(home.path, "the (real) [ledger]");
  home.write(".config/opencode/opencode.json", opencodeConfig(model.url));
  home.write(".codex/config.toml", codexConfig(model.url));
  home.write(".gemini/settings.json", JSON.stringify(geminiConfig));

  const bin = join(home.path, "bin");
  mkdirSync(bin);
  for (const [name, path] of Object.entries(programs)) {
    if (!existsSync(join(modules, path))) throw new Error(`${path} is missing; run ./dev test`);
    symlinkSync(join(modules, path), join(bin, name));
  }
  home.env.PATH = `${bin}:${home.env.PATH}`;
  home.makeRepository();
  return { home, model };
}

export const resultPathIn = (prompt) => prompt.match(/to the file (.*result\.json)/)[1];
export const resultOf = (more) =>
  JSON.stringify({ schema: "mf.agent.result/v1", outcome: "done", summary: "Did it.", ...more });

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** The move that writes a file, with whichever tool this host has for it. */
export function fileWriteCall(tools, path, content) {
  const has = (wanted) => tools.some(({ name }) => name === wanted);
  if (has("Write")) return ["Write", { file_path: path, content }];
  if (has("write_file")) return ["write_file", { file_path: path, content }];
  if (has("exec_command"))
    return ["exec_command", { cmd: `printf %s ${quoted(content)} > ${quoted(path)}` }];
  return ["write", { filePath: path, content }];
}

const delegation = { description: "d", prompt: "Subtask" };

/** By runtime: the move that runs a command, and those that give a subagent the prompt "Subtask". */
export const movesOf = {
  "claude-cli": {
    shell: (command) => ["Bash", { command }],
    *delegate() {
      yield ["Agent", { ...delegation, subagent_type: "general-purpose" }];
    },
  },
  "opencode-cli": {
    shell: (command) => ["bash", { command, description: "d" }],
    *delegate() {
      yield ["task", { ...delegation, subagent_type: "general" }];
    },
  },
  "codex-cli": {
    shell: (cmd) => ["exec_command", { cmd }],
    *delegate() {
      const { agent_id } = JSON.parse(yield ["spawn_agent", { message: "Subtask" }]);
      yield ["wait_agent", { targets: [agent_id] }];
    },
  },
};

const patchFor = (path, content) =>
  `*** Begin Patch\n*** Add File: ${path}\n${content.replace(/.*\n/g, "+$&")}*** End Patch`;
function* directly(tool, input) {
  return yield [tool, input];
}

/** Each host as a person starts it, for one prompt or at a terminal, and its model's moves. */
export const ownSessions = {
  claude: {
    ...movesOf["claude-cli"],
    name: "claude",
    title: "Claude Code",
    once: (session) => [
      "claude",
      "-p",
      "--permission-mode=acceptEdits",
      "--allowedTools=Bash",
      ...(session ? ["--resume", session] : []),
    ],
    terminal: "claude --permission-mode acceptEdits",
    write: (file_path, content) => ["Write", { file_path, content }],
    call: directly,
  },
  codex: {
    ...movesOf["codex-cli"],
    name: "codex",
    title: "Codex",
    // At a terminal the user would be asked for each of these.
    once: (session) => [
      "codex",
      "exec",
      "--trust",
      "--dangerously-bypass-hook-trust",
      "--sandbox=danger-full-access",
      ...(session ? ["resume", session] : []),
    ],
    terminal: "codex",
    write: (path, content) => [
      "exec_command",
      { cmd: `apply_patch <<'END'\n${patchFor(path, content)}\nEND` },
    ],
    call: directly,
  },
  opencode: {
    ...movesOf["opencode-cli"],
    name: "opencode",
    title: "OpenCode",
    once: (session) => ["opencode", "run", ...(session ? ["--session", session] : [])],
    terminal: "opencode --prompt",
    write: (filePath, content) => ["write", { filePath, content }],
    call: directly,
  },
  "opencode 2": {
    name: "opencode",
    title: "OpenCode",
    once: (session) => [
      "opencode2",
      "run",
      "--standalone",
      "--auto",
      ...(session ? ["--session", session] : []),
    ],
    terminal: "opencode2 --standalone --prompt",
    write: (path, content) => ["write", { path, content }],
    shell: (command) => ["shell", { command }],
    /** It does not wait for its servers, so the first calls may come before ours is there. */
    *call(tool, input) {
      const code = `return await tools.meshledger.${tool}(${JSON.stringify(input)})`;
      for (let tries = 1; ; ++tries) {
        const result = yield ["execute", { code }];
        if (!result.includes("Unknown tool") || tries === 300) return result;
      }
    },
    *delegate() {
      yield ["subagent", { ...delegation, agent: "general" }];
    },
  },
};

/** A tool's JSON, before which Codex puts some words of its own. */
export const jsonIn = (result) => JSON.parse(result.slice(result.indexOf("{")));

/** What the host prints. It finds the ledger by its own configuration. */
export async function runSession(home, host, prompt, { session, env = home.env } = {}) {
  const [file, ...args] = host.once(session);
  const options = { env: { ...env, PWD: home.cwd, MESHLEDGER_DIR: undefined }, cwd: home.cwd };
  const { status, stdout, stderr } = await spawnAsync(file, [...args, prompt], options);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Replaces a file of the working directory. Claude Code's tool wants to have read it first. */
export function* rewrite(tools, path, content) {
  if (tools.some(({ name }) => name === "Read")) yield ["Read", { file_path: path }];
  yield fileWriteCall(tools, path, content);
}
