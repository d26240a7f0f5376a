// A home whose workers run the shell script that is their task's objective.

import { WorkerHome } from "./worker_home.mjs";

export const report = (fields) => {
  const whole = { reported_status: "achieved", summary: "s", evidence: [], ...fields };
  return `echo '${JSON.stringify(whole)}' > "$RESULT_PATH"; `;
};

export const achieved = report();

export const task = (key, objective = achieved, more) => ({
  key,
  description: `about ${key}`,
  objective,
  acceptance_criteria: [`${key} is done`],
  ...more,
});

export const goalOf = (tasks, more) => ({
  goal: { statement: "Win.", success_criteria: ["It is won."], constraints: ["No cheating."] },
  tasks,
  ...more,
});

/** Each task's status, with its kind of failure after a colon. */
export const outcomes = ({ tasks }) =>
  tasks.map(({ status, failure }) => (failure ? `${status}:${failure.kind}` : status));

export class GoalHome extends WorkerHome {
  constructor(t, env) {
    super(t, env);
    this.nestings = 0;
    const worker = this.script(
      "worker",
      String.raw`prompt=$(cat)
      key=$(sed -n 's/^Your task, \([^:]*\):.*/\1/p' <<<"$prompt")
      echo "$key" >> "$HOME/starts"
      echo "$prompt" > "$HOME/$key.prompt"
      eval "$(sed -n 's/^Objective: //p' <<<"$prompt")"`,
    );
    this.env.MESHLEDGER_COMMAND = JSON.stringify([worker]);
  }

  mesh(tasks, more) {
    return this.call("goal_mesh", goalOf(tasks, more));
  }

  /** The keys of the tasks whose workers have started, in that order. */
  starts() {
    return this.has("starts") ? this.read("starts").trim().split("\n") : [];
  }

  /** A script that calls goal_mesh, and leaves the reply in the file `name`. */
  nest(name, args) {
    const file = this.write(`nesting${++this.nestings}.json`, JSON.stringify(args));
    return `"$ML" call goal_mesh - < ${file} > "$HOME/${name}"; `;
  }

  status(run_id, wait_ms = 50000) {
    return this.call("orchestration_status", { run_id, wait_ms });
  }
}
