// The constraints of Agent Trace 0.1, as https://agent-trace.dev/schemas/v1/trace-record.json
// (CC BY 4.0) states them. No package carries that file.

import assert from "node:assert/strict";

import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const object = (needed, others) => ({
  type: "object",
  properties: { ...needed, ...others },
  required: Object.keys(needed),
  additionalProperties: false,
});
const list = (items) => ({ type: "array", items });
const string = (more) => ({ type: "string", ...more });

const url = string({ format: "uri" });
const line = { type: "integer", minimum: 1 };
const contributor = object(
  { type: { enum: ["human", "ai", "mixed", "unknown"] } },
  { model_id: string({ maxLength: 250 }) },
);
const range = object({ start_line: line, end_line: line }, { content_hash: string(), contributor });
const conversation = object(
  { ranges: list(range) },
  { url, contributor, related: list(object({ type: string(), url })) },
);

const isValid = addFormats(new Ajv()).compile(
  object(
    {
      version: string({ pattern: "^\\d+\\.\\d+$" }),
      id: string({ format: "uuid", pattern: "^.{14}[1-8].{4}[89abAB]" }),
      timestamp: string({ format: "date-time", pattern: "Z$" }),
      files: list(object({ path: string(), conversations: list(conversation) })),
    },
    {
      vcs: object({ type: { enum: ["git", "jj", "hg", "svn"] }, revision: string() }),
      tool: object({ name: string(), version: string() }),
      metadata: { type: "object" },
    },
  ),
);

export const assertAgentTrace = (record) =>
  assert.ok(isValid(record), JSON.stringify(isValid.errors));
