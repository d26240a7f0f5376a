// What the tests of the advisers share.

import { createHash } from "node:crypto";

export const sha256 = (json) => createHash("sha256").update(JSON.stringify(json)).digest("hex");

export const each = (names, value) =>
  Object.fromEntries(names.split(" ").map((name) => [name, value]));
export const noneOf = (names) => each(names, false);
export const noEffects = noneOf("persisted executed authorized woke_agents contacted_providers");

export const route = { required_capabilities: ["cpp"], privacy: "local_only", locality: "any" };

export const candidate = (candidate_id, more) => ({
  candidate_id,
  capabilities: ["cpp"],
  privacy: "local_only",
  locality: "any",
  ...more,
});
