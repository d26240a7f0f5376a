// An agent on the official ACP SDK. In place of a model it runs the JavaScript that follows "PLAY "
// in its prompt, or for a review or a discussion's turn, the file $HOME/play.js.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

import * as acp from "@agentclientprotocol/sdk";

const abilities = process.argv.slice(2);
const inHome = (name) => join(process.env.HOME, name);
const note = (name, line) => fs.appendFileSync(inHome(name), `${line}\n`);
const cancellation = new AbortController();
const { signal } = cancellation;
let session;
let server;

const modelOption = () => ({
  id: "model",
  name: "Model",
  category: "model",
  type: "select",
  currentValue: session.model,
  options: ["small", "large"].map((value) => ({ value, name: value })),
});
const save = () => fs.writeFileSync(inHome(`${session.id}.session`), JSON.stringify(session));

function reopen({ sessionId, mcpServers }) {
  [server] = mcpServers;
  if (!fs.existsSync(inHome(`${sessionId}.session`))) throw acp.RequestError.resourceNotFound();
  session = JSON.parse(fs.readFileSync(inHome(`${sessionId}.session`)));
}

async function callTool(name, args) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const mcp = new Client({ name: "agent", version: "1" });
  await mcp.connect(new StdioClientTransport({ command: server.command, args: server.args }));
  const { content } = await mcp.callTool({ name, arguments: args }, undefined, { signal });
  await mcp.close();
  return JSON.parse(content[0].text);
}

/** What a script can use. */
function movesFor(client, prompt) {
  const update = (fields) =>
    client.notify(acp.methods.client.session.update, { sessionId: session.id, update: fields });
  const say = (text) =>
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  const finish = (result) => {
    fs.writeFileSync(process.env.RESULT_PATH, JSON.stringify(result));
    return say("Done.");
  };
  return {
    ...{ fs, prompt, session, client, update, say, note, inHome, tool: callTool },
    sleep: (milliseconds) => sleep(milliseconds, null, { signal }),
    async until(name) {
      while (!fs.existsSync(inHome(name))) await sleep(20, null, { signal });
    },
    /** One turn of a model. */
    spend(usd) {
      session.cost += usd;
      save();
      note("turns", usd);
      const cost = { amount: session.cost, currency: "USD" };
      return update({ sessionUpdate: "usage_update", used: 50_000, size: 200_000, cost });
    },
    async ask(call, kinds = ["allow_always", "allow_once", "reject_once"]) {
      const { outcome } = await client.request(acp.methods.client.session.requestPermission, {
        sessionId: session.id,
        toolCall: { toolCallId: randomUUID(), title: "A call", ...call },
        options: kinds.map((kind) => ({ optionId: kind, name: kind, kind })),
      });
      note("answers", outcome.optionId ?? outcome.outcome);
    },
    done: () => finish({ schema: "mf.agent.result/v1", outcome: "done", summary: "Did it." }),
    achieve: () => finish({ reported_status: "achieved", summary: "Did it.", evidence: [] }),
  };
}

async function play({ params, client }) {
  const prompt = params.prompt[0].text;
  const own = /cast_vote once|reply_discussion/.test(prompt)
    ? null
    : prompt.match(/PLAY (.*)/)?.[1];
  session.script = own ?? session.script ?? fs.readFileSync(inHome("play.js"), "utf8");
  ++session.prompts;
  save();
  const moves = movesFor(client, prompt);
  const script = new (async () => {}).constructor(...Object.keys(moves), session.script);
  try {
    return { stopReason: "end_turn", ...(await script(...Object.values(moves))) };
  } catch (failure) {
    if (signal.aborted) return { stopReason: "cancelled" };
    throw failure;
  }
}

const { agent: methods } = acp.methods;
acp
  .agent({ name: "scripted" })
  .onRequest(methods.initialize, () => ({
    protocolVersion: acp.PROTOCOL_VERSION,
    agentCapabilities: {
      loadSession: abilities.includes("load"),
      sessionCapabilities: abilities.includes("resume") ? { resume: {} } : {},
    },
  }))
  .onRequest(methods.session.new, ({ params }) => {
    [server] = params.mcpServers;
    session = { id: randomUUID(), cost: 0, prompts: 0, model: "small" };
    return { sessionId: session.id, configOptions: [modelOption()] };
  })
  .onRequest(
    methods.session.resume,
    ({ params }) => (reopen(params), { configOptions: [modelOption()] }),
  )
  .onRequest(methods.session.load, async ({ params, client }) => {
    reopen(params);
    await movesFor(client).say("This was said before.\n");
    return { configOptions: [modelOption()] };
  })
  .onRequest(methods.session.setConfigOption, ({ params }) => {
    session.model = params.value;
    return { configOptions: [modelOption()] };
  })
  .onRequest(methods.session.prompt, play)
  .onNotification(methods.session.cancel, () => {
    note("cancels", session.id);
    cancellation.abort();
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
