// A scripted language model on loopback. It speaks the streaming APIs that the hosts use: Chat
// Completions (OpenCode), Messages (Claude Code), Responses (Codex) and Gemini's.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** What the user said at first, and then after each of the model's answers. */
function promptsIn(messages) {
  const turns = [[]];
  for (const { role, content } of messages) {
    if (role === "user") turns.at(-1).push(textOf(content));
    if (role === "assistant" && textOf(content).trim()) turns.push([]);
  }
  return turns.map((texts) => texts.join("\n"));
}

/**
 * Each API reads a request as {prompts, tools, results}, and writes a move as server-sent events.
 * A move takes 100 tokens in, of which `cached` were read from a cache, and gives 10 out.
 */
const apis = {
  "/v1/chat/completions": {
    read: ({ messages, tools = [] }) => ({
      prompts: promptsIn(messages),
      tools: tools.map((tool) => ({ name: tool.function.name })),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
    }),
    write({ id, model, text, tool, input, cached }) {
      const call = { name: tool?.name, arguments: JSON.stringify(input) };
      const delta = tool ? { tool_calls: [{ index: 0, id, function: call }] } : { content: text };
      const usage = {
        prompt_tokens: 100,
        completion_tokens: 10,
        prompt_tokens_details: { cached_tokens: cached },
      };
      return [
        { model, choices: [{ index: 0, delta }] },
        { choices: [{ index: 0, delta: {}, finish_reason: tool ? "tool_calls" : "stop" }], usage },
      ];
    },
  },
  "/v1/messages": {
    read: ({ messages, tools = [] }) => ({
      prompts: promptsIn(messages),
      tools,
      results: messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => textOf(content)),
    }),
    write({ id, model, text, tool, input, cached }) {
      const [content_block, delta] = tool
        ? [
            { type: "tool_use", id, name: tool.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(input) },
          ]
        : [
            { type: "text", text: "" },
            { type: "text_delta", text },
          ];
      // As in the real API, the count of the output is whole only at the message's end.
      const usage = {
        input_tokens: 100 - cached,
        cache_read_input_tokens: cached,
        output_tokens: 1,
      };
      const stop_reason = tool ? "tool_use" : "end_turn";
      return [
        { type: "message_start", message: { id, role: "assistant", model, content: [], usage } },
        { type: "content_block_start", index: 0, content_block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 10 } },
        { type: "message_stop" },
      ];
    },
  },
  "/v1/responses": {
    read: ({ input, tools = [] }) => ({
      prompts: promptsIn(input),
      tools: tools.flatMap(
        (tool) => tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? tool,
      ),
      results: input.filter((item) => "output" in item).map(({ output }) => textOf(output)),
    }),
    write({ id, model, text, tool, input, cached }) {
      const { name, namespace } = tool ?? {};
      const item = tool
        ? { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) }
        : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
      const usage = {
        input_tokens: 100,
        output_tokens: 10,
        total_tokens: 110,
        input_tokens_details: { cached_tokens: cached },
      };
      return [
        { type: "response.created", response: { id, model } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id, model, usage } },
      ];
    },
  },
  streamGenerateContent: {
    read: ({ contents, tools = [] }) => ({
      prompts: promptsIn(
        contents.map(({ role, parts }) => ({
          role: role.replace("model", "assistant"),
          content: parts,
        })),
      ),
      tools: tools.flatMap(({ functionDeclarations }) => functionDeclarations ?? []),
      results: contents
        .flatMap(({ parts }) => parts)
        .filter((part) => part.functionResponse)
        .map(({ functionResponse: { response } }) => response.output ?? response.error),
    }),
    write({ text, tool, input, cached }) {
      const parts = [tool ? { functionCall: { name: tool.name, args: input } } : { text }];
      const usageMetadata = {
        promptTokenCount: 100,
        cachedContentTokenCount: cached,
        candidatesTokenCount: 6,
        thoughtsTokenCount: 4,
        totalTokenCount: 110,
      };
      return [
        {
          candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
          usageMetadata,
        },
      ];
    },
  },
};

/** Plays `script` from its start with the conversation so far, and returns its next move. */
function moveOf(script, { prompts, tools, results }) {
  if (tools.length === 0) return { text: "A title" };
  const play = script(prompts.shift(), tools);
  const isAnswer = ({ value }) => !Array.isArray(value);
  const repliesTo = (step) => (isAnswer(step) ? prompts : results);
  let step = play.next();
  while (!step.done && repliesTo(step).length > 0) step = play.next(repliesTo(step).shift());
  if (isAnswer(step)) return { text: step.value };
  const [wanted, input] = step.value;
  const tool =
    tools.find(({ name }) => name === wanted) ??
    tools.find(({ name }) => name?.endsWith(`_${wanted}`));
  return tool ? { tool, input } : { text: `I was offered no tool ${wanted}` };
}

/**
 * `script(prompt, tools)` is a generator. It yields [tool, input], is given the tool's result as
 * text, and returns the final answer. If it yields an answer instead, it is given the prompt with
 * which the session is resumed. It throws {status} to have the provider refuse, with any further
 * fields of the error.
 *
 * In what it returns, `cached` may be set, and `delay` in milliseconds for each request. `answered`
 * counts the moves that a host stayed for.
 */
export async function serveModel(t, script) {
  const model = { requests: [], answered: 0, cached: 0, delay: 0 };
  let moves = 0;
  const server = createServer(async (request, response) => {
    const api = apis[new URL(request.url, "http://model").pathname.split(":").at(-1)];
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    model.requests.push(body);
    if (model.delay > 0) await setTimeout(model.delay);
    try {
      const move = { id: `id_${++moves}`, model: body.model, cached: model.cached };
      const conversation = api.read(body);
      const events = api.write({ ...move, ...moveOf(script, conversation) });
      if (conversation.tools.length > 0 && !response.destroyed) ++model.answered;
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of events) {
        if (event.type) response.write(`event: ${event.type}\n`);
        response.write(`data: ${JSON.stringify(event)}\n\n`);
      }
      response.end();
    } catch (failure) {
      const { status = 400, ...fields } = failure;
      const error = { type: "error", message: failure.stack ?? "The provider says no", ...fields };
      response.writeHead(status, { "content-type": "application/json" });
      response.end(JSON.stringify({ type: "error", error }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
