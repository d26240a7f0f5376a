// Plays the hooks of one session of Claude Code, with the fields that it really sends. That is far
// quicker than the host, which the tests in cli/sessions.test.mjs run.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const hookArgs = ["hook", "--json", "--host", "claude"];

export class PlayedSession {
  /** With a `name` it is that agent of the fleet "team". */
  constructor(home, name, { cwd = home.cwd, id = randomUUID(), source = "startup" } = {}) {
    Object.assign(this, { home, cwd, id });
    this.env = name ? home.as(name).env : home.env;
    this.transcript = join(home.path, `${id}.jsonl`);
    this.tell("SessionStart", { source });
  }

  inputFor(hook_event_name, more) {
    const { id: session_id, transcript: transcript_path, cwd } = this;
    return JSON.stringify({ session_id, transcript_path, cwd, hook_event_name, ...more });
  }

  /** The hook's answer, if it has one. */
  tell(event, more) {
    const { env, cwd } = this;
    const answer = this.home.text(hookArgs, { env, cwd, input: this.inputFor(event, more) });
    return answer && JSON.parse(answer);
  }

  prompt(prompt) {
    this.tell("UserPromptSubmit", { prompt });
    return this;
  }

  /** Runs `work` between the two hooks of a tool. Returns the reason if the first denies it. */
  use(tool_name, tool_input, work, more) {
    const call = { model: "m1", tool_name, tool_input, tool_use_id: randomUUID() };
    const denial = this.tell("PreToolUse", call);
    if (denial) return denial.hookSpecificOutput.permissionDecisionReason;
    this.tell("PostToolUse", { ...call, tool_response: work() ?? {}, ...more });
  }

  write(name, content) {
    const file_path = join(this.cwd, name);
    return this.use("Write", { file_path, content }, () => {
      const originalFile = existsSync(file_path) ? readFileSync(file_path, "utf8") : null;
      mkdirSync(dirname(file_path), { recursive: true });
      writeFileSync(file_path, content);
      return { type: originalFile === null ? "create" : "update", originalFile };
    });
  }

  /** `meanwhile` stands for whatever else goes on while the command runs. */
  shell(command, meanwhile = () => {}) {
    const env = { ...this.env, CLAUDE_CODE_SESSION_ID: this.id };
    for (const who of ["GIT_AUTHOR", "GIT_COMMITTER"])
      Object.assign(env, { [`${who}_NAME`]: "test", [`${who}_EMAIL`]: "test@example.com" });
    this.use("Bash", { command }, () => {
      this.output = execFileSync("bash", ["-ec", command], {
        env,
        cwd: this.cwd,
        encoding: "utf8",
        stdio: "pipe",
      });
      meanwhile();
    });
    return this.output;
  }

  /** What a tool answers to its agent. */
  call(tool, args) {
    return this.home.call(tool, args, { env: { ...this.env, CLAUDE_CODE_SESSION_ID: this.id } });
  }
}

/** The rows of a query on tables that are up to date. */
export const rowsOf = (home, query) => home.json(["sql", "--json", query]);

export const why = (home, subject, options) => home.json(["why", subject, "--json"], options);

/** For each line of the file, its agent's name within the team, or else `person` or `unknown`. */
export const authorsOf = (home, file) =>
  home
    .json(["blame", "--json", "--", file])
    .lines.map(({ agent, author_kind }) => agent?.replace("team/", "") ?? author_kind);
