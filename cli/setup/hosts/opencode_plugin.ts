// Written by `meshledger init opencode --write`, which replaces it when it is run again.
// It gives the model the mail that waits for it, with each prompt and after each tool call.

import { execFile } from "node:child_process";

const [program, ...words]: string[] = ["meshledger", "hook"];

interface Prompt {
  message: { id: string; sessionID: string };
  parts: { id: string; [key: string]: unknown }[];
}

/** An MCP tool gives `content`, and a built-in one `output`. */
interface ToolResult {
  content?: unknown[];
  output?: string;
}

interface Project {
  directory: string;
  client: { session: { get(request: object): Promise<{ data?: { parentID?: string } }> } };
}

interface Hooks {
  "chat.message"(input: unknown, prompt: Prompt): Promise<void>;
  "tool.execute.after"(input: { sessionID: string }, result: ToolResult): Promise<void>;
}

export async function Meshledger({ directory, client }: Project): Promise<Hooks> {
  async function mail(id: string, ...flags: string[]): Promise<string> {
    // A subagent would take its parent's mail.
    if ((await client.session.get({ path: { id } })).data?.parentID) return "";
    return new Promise((resolve) => {
      const options = { cwd: directory, timeout: 10000 };
      execFile(program, [...words, ...flags], options, (_error, text) => resolve(text));
    });
  }

  return {
    async "chat.message"(_input, { message: { id: messageID, sessionID }, parts }) {
      const text = await mail(sessionID);
      const id = `${parts.at(-1)?.id ?? "prt_"}m`;
      if (text) parts.push({ id, sessionID, messageID, type: "text", text, synthetic: true });
    },

    async "tool.execute.after"({ sessionID }, result) {
      const text = await mail(sessionID, "--unseen");
      if (!text) return;
      // OpenCode goes on to cut the end off a long result of an MCP tool.
      if (result.content) result.content.unshift({ type: "text", text });
      else result.output += `\n\n${text}`;
    },
  };
}
