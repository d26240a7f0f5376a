// Written by `meshledger init opencode --write`, which replaces it when it is run again.
// It tells `meshledger hook` of OpenCode's sessions in the form that Claude Code uses, and acts on
// the answers. OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.

import { type ChildProcess, spawn } from "node:child_process";

const [program, ...words]: string[] = ["meshledger", "hook"];

interface Answer {
  hookSpecificOutput?: { additionalContext?: string; permissionDecisionReason?: string };
}

/** What one request to a model used. */
interface Step {
  cost: number;
  tokens: { input: number; output: number; reasoning: number; cache: Record<string, number> };
}

interface Call {
  sessionID: string;
  id: string;
  tool: string;
  input: unknown;
}

/** How a hook ended. */
interface Ending {
  output: string;
  signal: string | null;
}

interface Session {
  /** The session that the user started, of which this may be a subagent's. */
  root: string;
  model?: string;
  isStarted?: boolean;
  isBusy?: boolean;
  isOver?: boolean;
  waiter?: ChildProcess;
}

/** What the two versions do in different ways. */
interface Host {
  directory: string;
  /** One process serves one terminal, so a new session takes the place of an idle one. */
  hasOneUser: boolean;
  parentOf(id: string): Promise<string | undefined>;
  prompt(id: string, text: string): Promise<unknown>;
}

class Hooks {
  private readonly sessions = new Map<string, Session>();
  private readonly reports = new Set<Promise<unknown>>();
  private lastStarted?: Session;

  constructor(private readonly host: Host) {}

  /** Returns the mail that waits for the model. */
  async prompt(id: string, prompt: string): Promise<string | undefined> {
    const session = await this.session(id);
    session.isBusy = true;
    if (session.root === id && !session.isStarted) {
      const replaces = this.host.hasOneUser && this.lastStarted?.isBusy === false;
      session.isStarted = true;
      this.lastStarted = session;
      await this.tell(id, "SessionStart", { source: replaces ? "clear" : "startup" });
    }
    return (await this.tell(id, "UserPromptSubmit", { prompt }))?.additionalContext;
  }

  /** Throws if another agent holds the file. */
  async beforeTool(call: Call): Promise<void> {
    const denial = (await this.tellOfTool("PreToolUse", call))?.permissionDecisionReason;
    if (denial) throw new Error(denial);
  }

  /** Returns the mail that has come since. */
  async afterTool(call: Call): Promise<string | undefined> {
    return (await this.tellOfTool("PostToolUse", call))?.additionalContext;
  }

  async useModel(id: string, provider: string, model: string): Promise<void> {
    (await this.session(id)).model = `${provider}/${model}`;
  }

  /** Each step is told at once, since an OpenCode that is interrupted may run no more hooks. */
  async count(id: string, { tokens, cost }: Step): Promise<void> {
    const usage = {
      input_tokens: tokens.input + tokens.cache.read + tokens.cache.write,
      output_tokens: tokens.output + tokens.reasoning,
      cache_read_tokens: tokens.cache.read,
      cache_write_tokens: tokens.cache.write,
      micro_usd: Math.round(cost * 1e6),
    };
    this.report(id, await this.session(id), "Usage", { usage });
  }

  async stop(id: string): Promise<void> {
    const session = await this.session(id);
    session.isBusy = false;
    if (!session.isStarted || session.isOver) return;
    // No hook can prolong a turn here, so this one asks for no mail. Mail wakes the session.
    this.report(id, session, "Stop", { stop_hook_active: true });
    session.waiter ??= this.waitForMail(id, session);
  }

  async end(ids: string[] = [...this.sessions.keys()]): Promise<void> {
    for (const id of ids) {
      while (this.reports.size > 0) await Promise.all(this.reports);
      const session = this.sessions.get(id);
      if (!session?.isStarted || session.isOver) continue;
      session.isOver = true;
      session.waiter?.kill();
      await this.tell(id, "SessionEnd", { reason: "other" });
    }
  }

  private async session(id: string): Promise<Session> {
    if (!this.sessions.has(id)) {
      const parent = await this.host.parentOf(id).catch(() => undefined);
      const root = parent ? (await this.session(parent)).root : id;
      if (!this.sessions.has(id)) this.sessions.set(id, { root });
    }
    return this.sessions.get(id) as Session;
  }

  /**
   * OpenCode 2 signals its whole process group as it quits, which is just when a turn is reported.
   * So a hook has a group of its own. Only one that waits for mail is to end with the host.
   */
  private run(flag: string, input: object, onEnd: (ending: Ending) => void): ChildProcess {
    const cwd = this.host.directory;
    const child = spawn(program, [...words, flag, "--host", "opencode"], {
      cwd,
      detached: flag !== "--wait",
      stdio: ["pipe", "pipe", "ignore"],
    });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    child.stdin.on("error", () => {}).end(JSON.stringify({ cwd, ...input }));
    return child
      .on("error", () => onEnd({ output: "", signal: null }))
      .on("close", (_status, signal) => onEnd({ output, signal }));
  }

  /** A hook that fails has no answer, and OpenCode goes on. */
  private async tell(
    id: string,
    event: string,
    more: object,
  ): Promise<Answer["hookSpecificOutput"]> {
    const { root, model } = await this.session(id);
    const names = { session_id: root, agent_id: root === id ? undefined : id };
    const input = { hook_event_name: event, ...names, model, ...more };
    const ask = () => new Promise<Ending>((resolve) => this.run("--json", input, resolve));
    // The host's signal reaches only a hook that is still in its group, and so has done nothing.
    return ask()
      .then((ending) => (ending.signal === "SIGTERM" ? ask() : ending))
      .then(({ output }) => (JSON.parse(output) as Answer).hookSpecificOutput)
      .catch(() => undefined);
  }

  private tellOfTool(event: string, call: Call): Promise<Answer["hookSpecificOutput"]> {
    const tool = { tool_name: call.tool, tool_input: call.input, tool_use_id: call.id };
    return this.tell(call.sessionID, event, tool);
  }

  /** Only `end` waits for a report. One that came after the end would open the session again. */
  private report(id: string, { root }: Session, event: string, more: object): void {
    if (this.sessions.get(root)?.isOver) return;
    const report = this.tell(id, event, more).finally(() => this.reports.delete(report));
    this.reports.add(report);
  }

  private waitForMail(id: string, session: Session): ChildProcess {
    return this.run("--wait", { session_id: id }, ({ output }) => {
      session.waiter = undefined;
      if (output) this.host.prompt(id, output.trim()).catch(() => {});
    });
  }
}

// OpenCode 1.

interface ContextV1 {
  directory: string;
  client: {
    session: {
      get(request: object): Promise<{ data?: { parentID?: string } }>;
      promptAsync(request: object): Promise<unknown>;
    };
  };
}

interface MessageV1 {
  id: string;
  sessionID: string;
  agent: string;
  model: { providerID: string; modelID: string };
}

interface PromptV1 {
  message: MessageV1;
  parts: { id: string; text?: string; synthetic?: boolean; [key: string]: unknown }[];
}

interface CallV1 {
  sessionID: string;
  callID: string;
  tool: string;
  args?: unknown;
}

interface EventV1 {
  type: string;
  properties: {
    sessionID: string;
    info: { id: string };
    part: Step & { type: string; sessionID: string };
  };
}

async function server({ directory, client: { session } }: ContextV1): Promise<object> {
  // A wake keeps to the agent and the model that the user chose, such as `plan`, which cannot edit.
  const lastMessages = new Map<string, MessageV1>();
  const hooks = new Hooks({
    directory,
    hasOneUser: true,
    parentOf: async (id) => (await session.get({ path: { id } })).data?.parentID,
    prompt(id, text) {
      const { agent, model } = lastMessages.get(id) ?? {};
      const body = { agent, model, parts: [{ type: "text", text }] };
      return session.promptAsync({ path: { id }, body });
    },
  });

  return {
    async "chat.message"(_input: unknown, { message, parts }: PromptV1) {
      const { id: messageID, sessionID, model } = message;
      lastMessages.set(sessionID, message);
      await hooks.useModel(sessionID, model.providerID, model.modelID);
      const typed = parts.filter((part) => part.text && !part.synthetic).map((part) => part.text);
      const text = await hooks.prompt(sessionID, typed.join("\n"));
      const id = `${parts.at(-1)?.id ?? "prt_"}m`;
      if (text) parts.push({ id, sessionID, messageID, type: "text", text, synthetic: true });
    },

    "tool.execute.before": (call: CallV1, { args }: { args: unknown }) =>
      hooks.beforeTool({ ...call, id: call.callID, input: args }),

    /** An MCP tool gives `content`, and a built-in one `output`. */
    async "tool.execute.after"(call: CallV1, result: { content?: unknown[]; output?: string }) {
      const text = await hooks.afterTool({ ...call, id: call.callID, input: call.args });
      if (!text) return;
      // OpenCode goes on to cut the end off a long result of an MCP tool.
      if (result.content) result.content.unshift({ type: "text", text });
      else result.output += `\n\n${text}`;
    },

    async "shell.env"({ sessionID }: Partial<CallV1>, { env }: { env: Record<string, string> }) {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },

    async event({ event: { type, properties } }: { event: EventV1 }) {
      if (type === "message.part.updated" && properties.part.type === "step-finish")
        await hooks.count(properties.part.sessionID, properties.part);
      if (type === "session.idle") await hooks.stop(properties.sessionID);
      if (type === "session.deleted") await hooks.end([properties.info.id]);
    },

    dispose: () => hooks.end(),
  };
}

// OpenCode 2.

interface PromptV2 {
  sessionID: string;
  prompt: { text: string };
}

interface RequestV2 {
  sessionID: string;
  kind: string;
  model: { providerID: string; id: string };
}

interface CallV2 extends Call {
  result?: { content: string | object[] };
}

interface ContextV2 {
  location: { directory: string };
  event: { subscribe(): AsyncIterable<{ type: string; data: Step & { sessionID: string } }> };
  tool?: { hook(name: string, listener: (call: CallV2) => Promise<void>): Promise<unknown> };
  session: {
    get(request: object): Promise<{ parentID?: string }>;
    prompt(request: object): Promise<unknown>;
    hook<Event>(name: string, listener: (event: Event) => Promise<void>): Promise<unknown>;
  };
}

async function setup({ location, event, tool, session }: ContextV2): Promise<unknown> {
  // OpenCode 1 calls this too, without the parts that it needs.
  if (!tool) return;
  const hooks = new Hooks({
    directory: location.directory,
    hasOneUser: false,
    parentOf: async (sessionID) => (await session.get({ sessionID })).parentID,
    prompt: (sessionID, text) => session.prompt({ sessionID, text }),
  });
  // Events come from every project that the server has open, and prompts only from this one.
  const ours = new Set<string>();

  await session.hook("prompt", async ({ sessionID, prompt }: PromptV2) => {
    ours.add(sessionID);
    const mail = await hooks.prompt(sessionID, prompt.text);
    if (mail) prompt.text += `\n\n${mail}`;
  });
  await session.hook("model.request", async ({ sessionID, kind, model }: RequestV2) => {
    if (kind === "primary") await hooks.useModel(sessionID, model.providerID, model.id);
  });
  // A script's calls have the id of the script. Only it sees their results, so they get no mail.
  const scripts = new Set<string>();
  await tool.hook("execute.before", async (call) => {
    if (call.tool === "execute") scripts.add(call.id);
    await hooks.beforeTool(call);
  });
  await tool.hook("execute.after", async (call) => {
    if (call.tool === "execute") scripts.delete(call.id);
    if (scripts.has(call.id)) return;
    const text = call.result && (await hooks.afterTool(call));
    if (!text || !call.result) return;
    const { content } = call.result;
    const more = Array.isArray(content) ? content : [{ type: "text", text: content }];
    call.result = { ...call.result, content: [{ type: "text", text }, ...more] };
  });

  async function follow(): Promise<void> {
    for await (const { type, data } of event.subscribe()) {
      if (!ours.has(data?.sessionID)) continue;
      if (/^session\.step\.(ended|failed)$/.test(type) && data.tokens)
        await hooks.count(data.sessionID, data);
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type))
        await hooks.stop(data.sessionID);
      if (type === "session.deleted") await hooks.end([data.sessionID]);
    }
  }
  follow().catch(() => {});
  return () => hooks.end();
}

export default { id: "meshledger", server, setup };
