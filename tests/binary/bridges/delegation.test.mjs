// Tasks for remote agents: the official A2A server, and another meshledger.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";

import { until } from "../support/home.mjs";
import { createCertificate, Listener, serveLocally } from "../support/http.mjs";
import { serveRemote } from "../support/remote_agent.mjs";
import { awaitFile, done, WorkerHome } from "../support/worker_home.mjs";

const token = "remote-secret";

/** A home with one run, and the remote agent `far`. */
class Delegator extends WorkerHome {
  constructor(t, cardUrl, more = "") {
    super(t, { FAR_URL: cardUrl, FAR_TOKEN: token });
    const entry = "remoteAgents:\n  - id: far\n    cardUrl: ${FAR_URL}\n    token: ${FAR_TOKEN}\n";
    this.write(".config/meshledger/a2a.yaml", entry + more);
    this.run_id = this.call("orchestration_start").run_id;
  }

  add(more) {
    const task = {
      run_id: this.run_id,
      name: "Count",
      goal: "Count sheep.",
      executor: "remote:far",
    };
    return this.call("orchestration_add_task", { ...task, ...more }).task_id;
  }

  /** The task's status, once it has this key or status. The caller has none of the variables. */
  when(id, wanted) {
    return until(() => {
      const { tasks } = this.call(
        "orchestration_status",
        { run_id: this.run_id },
        { env: { HOME: this.path } },
      );
      return tasks.find((task) => task.task_id === id && (task.status === wanted || task[wanted]));
    });
  }

  /** Once every delegation has come to its last. */
  async stages() {
    const stages = () =>
      this.json(["sql", "--json", "SELECT stage FROM delegations"]).map(({ stage }) => stage);
    await until(() =>
      stages().every((stage) => ["ended", "cancelled", "abandoned"].includes(stage)),
    );
    this.text(["verify"]);
    return stages();
  }

  async killDelegate() {
    const isOurs = (pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(
          `\0delegate\0--ledger\0${this.ledger}\0`,
        );
      } catch {
        return false;
      }
    };
    const pid = readdirSync("/proc").find(isOurs);
    process.kill(Number(pid), "SIGKILL");
    await until(() => !isOurs(pid));
  }
}

for (const binding of ["JSONRPC", "HTTP+JSON"]) {
  for (const streaming of [true, false]) {
    test(`a task goes by ${binding}, ${streaming ? "streaming" : "polling"}`, async (t) => {
      const remote = await serveRemote(t, { binding, streaming });
      const home = new Delegator(t, remote.cardUrl);
      const artifacts = [
        { name: `${home.path}/notes.txt`, path: home.path, content: "c", mime: "text/plain" },
        { name: `file://${home.path}/a`, content: { b: 1 } },
        { name: `../..${home.path}/c` },
        { name: "src/d" },
      ];
      const id = home.add({
        role: "researcher",
        context: { acceptance_criteria: "All of them.", artifacts, cwd: home.path },
      });
      const dependent = home.add({
        executor: "local",
        goal: `cat > "$HOME/told"; ${done}exit`,
        depends_on: [id],
      });
      const waiting = await home.when(id, "remote_task_id");
      const [job] = remote.jobs;
      assert.deepEqual(
        [waiting.status, waiting.remote_task_id],
        ["waiting_result", job.ids.taskId],
      );
      assert.deepEqual(job.request.message.parts, [
        { text: "# Count\n\nCount sheep." },
        { text: "## Acceptance Criteria\n\nAll of them." },
        {
          data: {
            artifacts: [
              { name: "notes.txt", content: "c", mime: "text/plain" },
              { name: "a", content: '{"b":1}' },
              { name: "c" },
              { name: "src/d" },
            ],
          },
        },
      ]);
      assert.deepEqual(
        [job.request.metadata, job.request.message.metadata],
        Array(2).fill({ skillId: "researcher" }),
      );
      assert.ok(!JSON.stringify(job.request).includes(home.path));

      job.move("WORKING", "half way");
      assert.equal((await home.when(id, "progress")).progress, "half way");
      job.produce("forty");
      job.move("COMPLETED");
      assert.equal((await home.when(id, "completed")).result, "forty");
      await home.when(dependent, "completed");
      assert.match(home.read("told"), /forty/);
      assert.equal(remote.requests.length === 2, streaming);
      for (const { headers } of remote.requests)
        assert.equal(headers.authorization, `Bearer ${token}`);

      const unwanted = home.add();
      const { remote_task_id } = await home.when(unwanted, "remote_task_id");
      home.call("cancel_fleet", { fleet_id: home.run_id });
      assert.deepEqual(await home.stages(), ["ended", "cancelled"]);
      assert.deepEqual(remote.cancelled, [remote_task_id]);
    });
  }
}

test("each remote ending becomes the task's, without the token", async (t) => {
  const remote = await serveRemote(t);
  const home = new Delegator(t, remote.cardUrl);
  const outcome = async (play) => {
    remote.begin = play;
    const { status, result, error, task_id } = await home.when(home.add(), "finished_at");
    const whole = home.call("orchestration_status", { run_id: home.run_id, task_id });
    return [
      status,
      result?.length === 200 ? JSON.stringify(whole).match(/é{201,}/)[0].length : (result ?? error),
    ];
  };
  const ending = (state, text) => (job) => (job.accept(), job.move(state, text));
  assert.deepEqual(await outcome((job) => job.answer("at once")), ["completed", "at once"]);
  assert.deepEqual(await outcome(ending("COMPLETED", "é".repeat(5000))), ["completed", 4000]);
  assert.deepEqual(await outcome(ending("FAILED", `bad ${token}`)), ["failed", "bad [removed]"]);
  assert.deepEqual(await outcome(ending("REJECTED", "no")), ["failed", "no"]);
  assert.deepEqual(await outcome(ending("CANCELED", "stopped")), ["cancelled", "stopped"]);
  const inPieces = (job) => (
    job.accept(),
    job.produce("one "),
    job.produce("two", true),
    job.move("COMPLETED")
  );
  assert.deepEqual(await outcome(inPieces), ["completed", "one two"]);
  const inData = (job) => (job.accept(), job.produce({ sheep: 40 }), job.move("COMPLETED"));
  assert.deepEqual(await outcome(inData), ["completed", '{"sheep":40}']);
  const inArtifacts = (job) => (
    job.accept(),
    job.produce("counted"),
    job.produce({ sheep: 40 }, false, "b"),
    job.move("COMPLETED", "Done")
  );
  assert.deepEqual(await outcome(inArtifacts), ["completed", 'counted\n\n{"sheep":40}']);

  remote.begin = ending("INPUT_REQUIRED", "which?");
  assert.match((await home.when(home.add(), "progress")).progress, /INPUT_REQUIRED: which\?/);
  assert.ok(!home.text(["export", "--format", "events"]).includes(token));
});

test("a killed delegate, a cut stream and failed polls send nothing twice", async (t) => {
  const remote = await serveRemote(t);
  const home = new Delegator(t, remote.cardUrl);
  const id = home.add();
  await home.when(id, "remote_task_id");
  remote.intercept = (request, response) => response.sendStatus(503);
  remote.requests.at(-1).socket.destroy();
  assert.match((await home.when(id, "progress")).progress, /a poll failed.*503/);
  await home.killDelegate();
  remote.intercept = undefined;
  remote.jobs[0].move("COMPLETED", "after all");
  assert.equal((await home.when(id, "completed")).result, "after all");

  // Killed when the request has arrived, and before it has learnt the remote id.
  remote.begin = () => {};
  const unheard = home.add();
  await until(() => remote.jobs.length === 2);
  await home.killDelegate();
  remote.jobs[1].accept();
  remote.jobs[1].move("COMPLETED", "found again");
  assert.equal((await home.when(unheard, "completed")).result, "found again");

  const lost = home.add();
  await until(() => remote.jobs.length === 3);
  await home.killDelegate();
  assert.match((await home.when(lost, "failed")).error, /not sent again/);
  assert.deepEqual([await home.stages(), remote.jobs.length], [["ended", "ended", "abandoned"], 3]);
});

test("a lost answer or a slip in the file gives up no work that is under way", async (t) => {
  const remote = await serveRemote(t, { streaming: false });
  const home = new Delegator(t, remote.cardUrl);
  remote.intercept = (request, response, next) => {
    if (request.method === "POST" && remote.jobs.length === 0)
      response.end = () => request.socket.destroy();
    next();
  };
  const id = home.add();
  await home.when(id, "remote_task_id");

  const file = ".config/meshledger/a2a.yaml";
  const sound = home.read(file);
  home.write(file, `remoteAgents: [{id: far, cardUrl: x, token:${token}}]`);
  await home.killDelegate();
  assert.match((await home.when(id, "progress")).progress, /a2a.yaml: .*token:\[removed\]/);
  home.write(file, sound);
  remote.jobs[0].move("COMPLETED", "mended");
  assert.equal((await home.when(id, "completed")).result, "mended");
  assert.equal(remote.jobs.length, 1);
});

test("a timeout is passed on as a cancellation, and a retry is a new remote task", async (t) => {
  const remote = await serveRemote(t);
  const home = new Delegator(t, remote.cardUrl);
  home.add({ timeout_ms: 2000, max_attempts: 2 });
  await until(() => remote.cancelled.length === 2);
  assert.deepEqual(await home.stages(), ["cancelled", "cancelled"]);
  assert.equal(new Set(remote.jobs.map(({ request }) => request.message.messageId)).size, 2);
  await until(() => readdirSync(`${home.ledger}/runs`).length === 0);
});

test("only the configured origin is contacted, and each fault is named", async (t) => {
  let strays = 0;
  const elsewhere = await serveLocally(t, (request, response) => (++strays, response.end()));
  const remote = await serveRemote(t, { url: `${elsewhere}/api` });
  const home = new Delegator(t, remote.cardUrl);
  const error = async (more) => (await home.when(home.add(more), "failed")).error;
  assert.match(await error(), /only the configured/);
  remote.intercept = (request, response) => response.redirect(elsewhere);
  assert.match(await error(), /redirect/);
  remote.intercept = (request, response) => response.status(401).json({ error: "who?" });
  assert.match(await error(), /401: who\?/);
  remote.intercept = (request, response) => response.send("<html>");
  assert.match(await error(), /JSON/);
  remote.intercept = (request, response) => response.send("x".repeat(17 * 2 ** 20));
  assert.match(await error(), /longer than 16 MiB/);
  assert.match(await error({ executor: "remote:near" }), /no remote agent near is configured/);
  delete home.env.FAR_TOKEN;
  assert.match(await error(), /the variable FAR_TOKEN, which is not set/);
  assert.equal(strays, 0);

  const add = JSON.stringify({ name: "n", executor: "remote:far" }).slice(1);
  const script = `run=$("$ML" call orchestration_start | grep run_id); "$ML" call orchestration_add_task "{$run"'${add}'; ${done}`;
  assert.match((await home.work(script, { access: "read" })).output, /you may only read/);
});

test("HTTPS needs a trusted certificate for that very host", async (t) => {
  const home = new Delegator(t, "");
  const attempt = async (subject, isTrusted) => {
    const { cert, key } = createCertificate(home, subject);
    const remote = await serveRemote(t, {
      tls: { cert: readFileSync(cert), key: readFileSync(key) },
    });
    remote.begin = (job) => job.answer("secure");
    const entry = { id: "far", cardUrl: remote.cardUrl, ...(isTrusted && { caFile: cert }) };
    home.write(".config/meshledger/a2a.yaml", JSON.stringify({ remoteAgents: [entry] }));
    const { result, error } = await home.when(home.add(), "finished_at");
    return result ?? error;
  };
  assert.equal(await attempt("IP:127.0.0.1", true), "secure");
  assert.match(await attempt("IP:127.0.0.1", false), /certificate verify failed/);
  assert.match(await attempt("DNS:other.example", true), /certificate verify failed/);
});

test("one meshledger delegates to another over TLS, and both may be killed", async (t) => {
  const far = new WorkerHome(t, { MESHFLEET_SSE_TOKEN: token });
  far.write(".config/meshledger/a2a.yaml", "agents: [{name: shell}]");
  const { cert, key } = createCertificate(far);
  const tls = ["--cert", cert, "--key", key];
  const listener = await Listener.start(far, tls);
  const home = new Delegator(
    t,
    `${listener.base}/a2a/shell/.well-known/agent-card.json`,
    `    caFile: ${cert}\n`,
  );

  const id = home.add({ goal: `${awaitFile("go")}${done}exit` });
  const { remote_task_id } = await home.when(id, "remote_task_id");
  await Promise.all([listener.kill(), home.killDelegate()]);
  far.write("go");
  await Listener.start(far, [...tls, "--port", listener.port]);
  assert.equal((await home.when(id, "completed")).result, "answer\n");
  assert.deepEqual(
    far.call("list_fleets").fleets.map((fleet) => fleet.id),
    [remote_task_id],
  );

  const slow = await home.when(home.add({ goal: awaitFile("never") }), "remote_task_id");
  home.call("cancel_fleet", { fleet_id: home.run_id });
  assert.deepEqual(await home.stages(), ["ended", "cancelled"]);
  assert.equal(far.agents({ fleet_id: slow.remote_task_id })[0].stopped_reason, "cancelled");
  far.text(["verify"]);
});

test("a ledger can delegate to its own listener", async (t) => {
  const home = new Delegator(t, "", "agents: [{name: shell}]\n");
  const listener = await Listener.start(home);
  home.env.FAR_URL = `${listener.base}/a2a/shell/.well-known/agent-card.json`;
  home.env.FAR_TOKEN = listener.token;
  assert.equal(
    (await home.when(home.add({ goal: `${done}exit` }), "finished_at")).result,
    "answer\n",
  );
});
