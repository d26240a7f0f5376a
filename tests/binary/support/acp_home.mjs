// A repository whose workers are the agent in acp_agent.mjs.

import { fileURLToPath } from "node:url";

import { ProjectHome } from "./project_home.mjs";

const agent = [process.execPath, fileURLToPath(new URL("acp_agent.mjs", import.meta.url))];

/** A prompt, or a task's objective, that has the agent run this. */
export const play = (script) => `PLAY ${script.replaceAll(/\s*\n\s*/g, " ")}`;
export const player = (script, more) => ({ role: "r", prompt: play(script), ...more });

/** Spends until it is stopped, and ends with `ending` once it is resumed. */
export const spendThen = (ending, usd = 1) =>
  `while (session.prompts === 1) { await spend(${usd}); await sleep(60000); } ${ending}`;

export class AcpHome extends ProjectHome {
  constructor(t) {
    super(t);
    this.env.MESHLEDGER_DEFAULT_RUNTIME = "acp:sdk";
    this.agentsAre({
      sdk: { command: [...agent, "load"], reports_cost: true },
      resuming: [...agent, "resume"],
      forgetful: agent,
    });
  }

  agentsAre(more) {
    const known = JSON.parse(this.env.MESHLEDGER_ACP_AGENTS ?? "{}");
    this.env.MESHLEDGER_ACP_AGENTS = JSON.stringify({ ...known, ...more });
  }

  /** What agents have noted in the file. */
  lines(name) {
    return this.has(name) ? this.read(name).trim().split("\n") : [];
  }

  async played(script, more) {
    return (await this.ended(this.spawn(player(script, more))))[0];
  }

  spawnWithin(usd, ...agents) {
    return this.call("spawn_fleet", { agents, budget: { usd } });
  }

  rows(query) {
    return this.json(["sql", "--json", query]);
  }

  needs() {
    return this.json(["status", "--json"]).needs_you;
  }
}
