// A remote agent on the official A2A server, which does what its test says.

import {
  AgentCard,
  Message,
  SendMessageRequest,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import {
  agentCardHandler,
  jsonRpcHandler,
  restHandler,
  UserBuilder,
} from "@a2a-js/sdk/server/express";
import express from "express";

import { serveLocally } from "./http.mjs";

const messageOf = (text) => ({ messageId: `about ${text}`, role: "ROLE_AGENT", parts: [{ text }] });

/** One task that the agent was sent. */
class Job {
  constructor({ request, taskId, contextId }, bus) {
    this.request = SendMessageRequest.toJSON(request);
    this.ids = { taskId, contextId };
    this.bus = bus;
    this.ended = new Promise((resolve) => (this.end = resolve));
  }

  accept() {
    const status = { state: "TASK_STATE_WORKING" };
    const task = { ...this.ids, id: this.ids.taskId, status, history: [this.request.message] };
    this.bus.publish(AgentEvent.task(Task.fromJSON(task)));
  }

  move(state, text) {
    const status = { state: `TASK_STATE_${state}`, message: text && messageOf(text) };
    this.bus.publish(
      AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...this.ids, status })),
    );
    if (state !== "WORKING") this.end();
  }

  produce(content, append = false, artifactId = "a") {
    const parts = [typeof content === "string" ? { text: content } : { data: content }];
    const update = { ...this.ids, append, artifact: { artifactId, parts } };
    this.bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
  }

  answer(text) {
    this.bus.publish(AgentEvent.message(Message.fromJSON(messageOf(text))));
    this.end();
  }
}

/** `remote.intercept` may be set to a middleware, and `remote.begin` to what a job starts with. */
export async function serveRemote(t, { binding = "JSONRPC", streaming = true, tls, url } = {}) {
  const app = express();
  const remote = { jobs: [], requests: [], cancelled: [], begin: (job) => job.accept() };
  remote.base = await serveLocally(t, app, tls);
  remote.cardUrl = `${remote.base}/card`;
  const card = AgentCard.fromJSON({
    name: "remote",
    capabilities: { streaming },
    supportedInterfaces: [
      { url: url ?? `${remote.base}/api`, protocolBinding: binding, protocolVersion: "1.0" },
    ],
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), {
    async execute(context, bus) {
      const job = new Job(context, bus);
      remote.jobs.push(job);
      remote.begin(job);
      await job.ended;
    },
    async cancelTask(id) {
      remote.cancelled.push(id);
      remote.jobs.find(({ ids }) => ids.taskId === id).move("CANCELED");
    },
  });
  app.use((request, response, next) => {
    remote.requests.push(request);
    return remote.intercept ? remote.intercept(request, response, next) : next();
  });
  app.use("/card", agentCardHandler({ agentCardProvider: requestHandler }));
  const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
  app.use("/api", (binding === "JSONRPC" ? jsonRpcHandler : restHandler)(options));
  return remote;
}
