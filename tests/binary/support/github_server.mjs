// The part of GitHub's API that pull requests need, on a Unix socket. It is a process of its own,
// since a test waits for its commands. Its state is a JSON file, which the test reads and edits.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const [socket, stateFile, repository] = process.argv.slice(2);

function hasBranch(name) {
  const args = ["--git-dir", repository, "for-each-ref", `refs/heads/${name}`];
  return execFileSync("git", args).length > 0;
}

function create({ pulls, refusal }, { baseRefName, headRefName, title, body }) {
  if (refusal) throw new Error(refusal);
  if (!hasBranch(headRefName)) throw new Error("Head ref must be a branch");
  if (!title || body.length > 65536) throw new Error("Title or body is invalid");
  const number = pulls.length + 1;
  const url = `http://github.localhost/team/project/pull/${number}`;
  const branches = { baseRefName, headRefName, isCrossRepository: false };
  pulls.push({ id: `pull-${number}`, number, url, state: "OPEN", title, body, ...branches });
  return { id: `pull-${number}`, url };
}

function graphql(state, { query, variables }) {
  const name = query.match(/(?:query|mutation) (\w+)/)[1];
  if (name === "PullRequestCreate")
    return { createPullRequest: { pullRequest: create(state, variables.input) } };
  const asked = `${variables.owner}/${variables.repo ?? variables.name}`;
  if (asked !== "team/project") throw new Error(`Could not resolve to a Repository ${asked}`);
  if (name === "RepositoryInfo") {
    const names = { id: "project", name: "project", owner: { login: "team" } };
    return { repository: { ...names, defaultBranchRef: { name: "main" } } };
  }
  if (name === "PullRequestByNumber")
    return { repository: { pullRequest: state.pulls[variables.pr_number - 1] } };
  if (name !== "PullRequestList" && name !== "PullRequestForBranch")
    throw new Error(`the mock has no ${name}`);
  const nodes = state.pulls.filter(
    (pull) =>
      pull.headRefName === (variables.headBranch ?? variables.headRefName) &&
      pull.baseRefName === (variables.baseBranch ?? pull.baseRefName) &&
      (variables.state ?? variables.states).includes(pull.state),
  );
  return { repository: { pullRequests: { totalCount: nodes.length, nodes } } };
}

function answer(state, { method, url, headers }, body) {
  if (headers.authorization !== "token right") return [401, { message: "Bad credentials" }];
  if (url === "/graphql") {
    try {
      return [200, { data: graphql(state, body) }];
    } catch ({ message }) {
      return [200, { errors: [{ message }] }];
    }
  }
  const pull = state.pulls[url.match(/^\/repos\/team\/project\/pulls\/(\d+)$/)?.[1] - 1];
  if (method !== "PATCH" || !pull) return [404, { message: "Not Found" }];
  return [200, Object.assign(pull, body)];
}

createServer(async (request, response) => {
  const body = await json(request).catch(() => ({}));
  const before = readFileSync(stateFile, "utf8");
  const state = JSON.parse(before);
  const [status, reply] = answer(state, request, body);
  if (JSON.stringify(state) !== before) writeFileSync(stateFile, JSON.stringify(state));
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
}).listen(socket, () => console.log("ready"));
