// The way from a request to a landed commit, with each real host as the author and as the reviewer.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import {
  fileWriteCall,
  homeWithHosts,
  movesOf,
  opencodeConfig,
  resultOf,
  resultPathIn,
  rewrite,
} from "../support/hosts.mjs";

const request = "Retry uploads three times";
const claim = "Trust me, the tests pass.";

/** In each project the test passes with one try or three, and fails with none. */
const npmProject = {
  source: "upload.js",
  withTries: (tries) => `exports.tries = ${tries};\n`,
  files: {
    ".meshledger/project.yaml": "setup: npm ci --offline --no-audit\ntests:\n  unit: npm test\n",
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ name: "uploader", scripts: { test: "node --test" } }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": {} } }),
    "upload.test.js": `require("node:assert").ok(require("./upload.js").tries, "nothing was sent");`,
  },
};

const cmakeProject = {
  source: "upload.cpp",
  withTries: (tries) => `int tries = ${tries};\n`,
  files: {
    ".meshledger/project.yaml": `tests:
  unit: cmake -B out -G Ninja && cmake --build out && ctest --test-dir out --output-on-failure
`,
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.25)
project(uploader CXX)
enable_testing()
add_executable(upload_test upload_test.cpp upload.cpp)
add_test(NAME upload COMMAND upload_test)
`,
    "upload_test.cpp": `#include <cstdio>
extern int tries;
int main() { return tries > 0 ? 0 : (std::puts("nothing was sent"), 1); }
`,
  },
};

function commit(home, files) {
  home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
  for (const [name, content] of Object.entries(files)) home.write(`project/${name}`, content);
  home.git("add", "--all");
  home.git("commit", "--message=change");
}

/** What a successful command prints. The model is served meanwhile. */
async function succeed(home, ...args) {
  const { status, stdout, stderr } = await home.runAsync(args);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

/** The author's attempts come first. */
const attemptsIn = (home) => home.sql("SELECT * FROM attempts ORDER BY agent_id, number");

/** The scripted model charges 100 tokens for a request. Those without tools only ask for a title. */
const tokensOf = (requests) => 100 * requests.filter(({ tools }) => tools?.length > 0).length;

function* author({ source, withTries }, prompt, tools) {
  yield* rewrite(tools, source, withTries(0));
  yield fileWriteCall(tools, resultPathIn(prompt), resultOf({ summary: claim }));
  const revision = yield claim;

  assert.match(revision, /nothing was sent/);
  assert.ok(!revision.includes(request));
  yield* rewrite(tools, source, withTries(3));
  assert.match(yield ["run_tests", {}], /"status":"passed"/);
  yield fileWriteCall(tools, resultPathIn(revision), resultOf());
  return "Mended.";
}

function* reviewer(prompt) {
  const council = JSON.parse(prompt.match(/^\{"message_id".*/m)[0]);
  yield ["cast_vote", { ...council, approve: true, note: "It does what was asked." }];
  return "Voted.";
}

describe("a false claim is caught, revised, reviewed and landed", { concurrency: 2 }, () => {
  for (const [runtime, model, project, reviewRuntime] of [
    ["opencode-cli", "mock/m2", npmProject, "claude-cli"],
    ["claude-cli", "sonnet", cmakeProject, "codex-cli"],
    ["codex-cli", "m2", npmProject, "opencode-cli"],
  ]) {
    test(`${runtime} writes ${project.source}, and ${reviewRuntime} reviews it`, async (t) => {
      const isReview = (text) => text.includes("The patch:");
      const { home, model: provider } = await homeWithHosts(t, (prompt, tools) =>
        isReview(prompt) ? reviewer(prompt) : author(project, prompt, tools),
      );
      // The shortest limits on a tool call that these hosts take, which run_tests must outlast.
      home.env.MCP_TOOL_TIMEOUT = "1000";
      const impatient = opencodeConfig(provider.url, { experimental: { mcp_timeout: 1 } });
      home.write(".config/opencode/opencode.json", impatient);
      commit(home, { ...project.files, [project.source]: project.withTries(1) });

      const worker = ["--runtime", runtime, "--model", model];
      const review = ["--reviewers", "1", "--review-runtimes", reviewRuntime];
      const shown = await succeed(home, "do", request, "--land", ...worker, ...review);
      assert.match(shown, /unit failed.*Revision 1.*run_tests.*approved it.*landed on main/s);
      assert.doesNotMatch(shown, /ask a human|codex exec resume/);
      assert.equal(home.read(`project/${project.source}`), project.withTries(3));
      assert.equal(home.git("status", "--porcelain"), "");

      const attempts = attemptsIn(home);
      const [first, second] = attempts;
      assert.deepEqual(
        attempts.map((attempt) => [attempt.runtime, attempt.status]),
        [
          [runtime, "failed"],
          [runtime, "complete"],
          [reviewRuntime, "complete"],
        ],
      );
      assert.ok(first.session_id && first.session_id === second.session_id);
      assert.equal(second.runtime_model, first.runtime_model);
      assert.match(shown, RegExp(`for ${tokensOf(provider.requests)} input`));

      const asked = provider.requests.map((body) => JSON.stringify(body)).findLast(isReview);
      for (const part of [RegExp(request), /\+(int |exports\.)tries = 3/, /unit passed/])
        assert.match(asked, part);
      for (const words of [claim, "Mended."]) assert.ok(!asked.includes(words));
      assert.deepEqual(home.sql("SELECT approve, signature IS NOT NULL AS signed FROM votes"), [
        { approve: 1, signed: 1 },
      ]);
      assert.equal(home.verify().errors, 0);
    });
  }
});

describe("work that is sent back after it was done", { concurrency: 2 }, () => {
  for (const [runtime, sessions] of [
    ["opencode-cli", ".local/share/opencode"],
    ["claude-cli", ".claude/projects"],
    ["codex-cli", ".codex/sessions"],
  ]) {
    test(`${runtime} counts a revision's own usage, and outlives its session`, async (t) => {
      const { home, model } = await homeWithHosts(t, function* (first, tools) {
        if (!first.includes(request)) return "Did my part.";
        for (let prompt = first; ; prompt = yield "Done.") {
          // Claude Code also takes a turn to tell the model that a subagent has finished.
          if (!prompt.includes("result.json")) continue;
          yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
          if (!prompt.includes("Work alone")) yield* movesOf[runtime].delegate();
        }
      });
      const spent = [];
      const note = () => spent.push(tokensOf(model.requests.splice(0)));
      const { agent_id } = JSON.parse(
        await succeed(home, "do", request, "--runtime", runtime, "--json"),
      );
      note();
      await succeed(home, "revise", agent_id, "Once more");
      note();
      rmSync(join(home.path, sessions), { recursive: true });
      assert.match(
        await succeed(home, "revise", agent_id, "Work alone"),
        /no longer had the session/,
      );
      note();

      const attempts = attemptsIn(home);
      assert.deepEqual(
        attempts.map(({ input_tokens }) => input_tokens),
        spent,
      );
      assert.deepEqual(
        attempts.map(({ session_id }) => session_id === attempts[0].session_id),
        [true, true, false],
      );
      // Were a running total taken for one attempt's cost, its tokens would seem dearer.
      const prices = attempts.map((each) => Math.round(each.cost_micro_usd / each.input_tokens));
      assert.equal(new Set(prices).size, 1);
    });
  }

  test("Codex resolves a conflict, though its sandbox keeps it from git's folder", async (t) => {
    const { home } = await homeWithHosts(t, function* (prompt, tools) {
      yield* rewrite(tools, "src/old.txt", "mine\n");
      yield fileWriteCall(tools, resultPathIn(prompt), resultOf());
      const revision = yield "Done.";

      assert.match(revision, /src\/old\.txt/);
      assert.match(yield movesOf["codex-cli"].shell("cat src/old.txt"), /<<<<<<</);
      yield* rewrite(tools, "src/old.txt", "both\n");
      assert.match(yield movesOf["codex-cli"].shell("git add src"), /Read-only file system/);
      yield fileWriteCall(tools, resultPathIn(revision), resultOf());
      return "Resolved.";
    });
    // Codex's sandbox would otherwise open all of the temporary folder, in which this home lies.
    const closed = "[sandbox_workspace_write]\nexclude_slash_tmp = true\n";
    home.write(".codex/config.toml", home.read(".codex/config.toml") + closed);
    const { agent_id } = JSON.parse(
      await succeed(home, "do", request, "--runtime", "codex-cli", "--json"),
    );
    commit(home, { "src/old.txt": "theirs\n" });
    assert.match(await succeed(home, "land", agent_id), /resolve a conflict.*landed on main/s);
    assert.equal(home.read("project/src/old.txt"), "both\n");
  });
});
