// A later release takes a ledger over while this build's delegates talk to a remote agent.

import assert from "node:assert/strict";
import test from "node:test";

import express from "express";

import { until } from "../support/home.mjs";
import { serveRemote } from "../support/remote_agent.mjs";
import { UpgradeHome } from "../support/upgrade_home.mjs";

test("remote tasks are sent once, and their results are recorded", async (t) => {
  const remote = await serveRemote(t);
  const home = new UpgradeHome(t);
  home.write(
    ".config/meshledger/a2a.yaml",
    `remoteAgents: [{id: far, cardUrl: "${remote.cardUrl}"}]`,
  );
  const { run_id } = home.call("orchestration_start");
  const tasks = () => home.call("orchestration_status", { run_id }).tasks;
  const add = (name) => {
    const count = remote.jobs.length;
    home.call("orchestration_add_task", { run_id, name, goal: name, executor: "remote:far" });
    return until(() => remote.jobs[count]);
  };
  const accepted = await add("accepted before the upgrade");
  await until(() => tasks()[0].remote_task_id);
  remote.begin = () => {};
  const acceptedLater = await add("accepted after it");
  const answered = await add("answered without a task");
  // Listing the remote tasks is the other way to find one again.
  remote.intercept = (request, response, next) =>
    express.json()(request, response, () =>
      request.body?.method === "ListTasks" ? response.sendStatus(503) : next(),
    );

  home.upgrade();
  accepted.move("COMPLETED", "one");
  acceptedLater.accept();
  acceptedLater.move("COMPLETED", "two");
  answered.answer("three");
  await home.settled();

  assert.deepEqual(
    tasks().map(({ status, result }) => `${status} ${result}`),
    ["completed one", "completed two", "completed three"],
  );
  assert.deepEqual([remote.jobs.length, home.verify().errors], [3, 0]);
});
