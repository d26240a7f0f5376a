// Starts `meshledger serve`, and speaks raw HTTP to it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { program, until } from "./home.mjs";

export const modern = "2026-07-28";

/** Resolves at the response's head. A body that is no string goes as JSON. */
export async function open(url, { token, body, headers, ...options } = {}) {
  const request = (url.startsWith("https") ? https : http).request(url, {
    method: body === undefined ? "GET" : "POST",
    agent: false,
    ...options,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined && { "content-type": "application/json" }),
      ...headers,
    },
  });
  request.end(typeof body === "object" ? JSON.stringify(body) : body);
  const [response] = await once(request, "response");
  request.on("error", () => {});
  return response;
}

export async function fetchAll(url, options) {
  const response = await open(url, options);
  const text = Buffer.concat(await response.toArray()).toString();
  const json = response.headers["content-type"]?.endsWith("json") ? JSON.parse(text) : undefined;
  return { status: response.statusCode, headers: response.headers, text, json };
}

/** What a browser's EventSource would make of a response. */
export class Stream {
  events = [];
  isClosed = false;

  constructor(response) {
    assert.equal(response.statusCode, 200);
    assert.equal(response.headers["content-type"], "text/event-stream");
    this.response = response;
    let rest = "";
    response.setEncoding("utf8").on("data", (text) => {
      this.opening ??= text;
      const blocks = (rest + text).split("\n\n");
      rest = blocks.pop();
      for (const block of blocks) {
        const { id, event, data } = Object.fromEntries(
          block.split("\n").map((line) => line.match(/^([^:]*): ?(.*)/s).slice(1)),
        );
        this.lastId = id ?? this.lastId;
        if (data) this.events.push({ id: Number(id), event, data: JSON.parse(data) });
      }
    });
    response.on("error", () => {}).on("close", () => (this.isClosed = true));
  }

  static async open(url, options) {
    return new Stream(await open(url, options));
  }

  async first(count) {
    await until(() => this.events.length >= count);
    return this.events.slice(0, count);
  }

  async all() {
    await until(() => this.isClosed);
    return this.events.map(({ data }) => data);
  }

  cut() {
    this.response.removeAllListeners("data").destroy();
  }
}

export class Listener {
  /** On any free port, unless `args` name one. It ends with the home's test. */
  static async start(home, args = []) {
    const all = ["serve", ...args, ...(args.includes("--port") ? [] : ["--port", "0"])];
    const listener = new Listener();
    const options = { env: home.env, cwd: home.cwd, stdio: ["ignore", "pipe", "inherit"] };
    listener.child = spawn(program, all, options);
    listener.closed = once(listener.child, "close");
    home.servers.push(listener);
    const lines = createInterface({ input: listener.child.stdout })[Symbol.asyncIterator]();
    listener.base = (await lines.next()).value.match(/^Listening on +(.*)/)[1];
    await lines.next();
    listener.link = (await lines.next()).value.match(/^Web page +(.*)/)[1];
    listener.actingLink = (await lines.next()).value.match(/^Acting link +(.*)/)[1];
    listener.port = new URL(listener.base).port;
    listener.token =
      home.env.MESHFLEET_SSE_TOKEN ?? readFileSync(join(home.ledger, "http-token"), "utf8").trim();
    return listener;
  }

  fetch(path, options) {
    return fetchAll(this.base + path, { token: this.token, ...options });
  }

  stream(path, options) {
    return Stream.open(this.base + path, { token: this.token, ...options });
  }

  async call(name, args, options) {
    const { json } = await this.fetch("/mcp", { ...toolCall(name, args), ...options });
    assert.ok(!json.result.isError, json.result.content[0].text);
    return json.result.structuredContent;
  }

  kill(signal = "SIGKILL") {
    this.child.kill(signal);
    return this.closed;
  }
}

/** The body and the headers of a request of the modern era. */
export const mcpRequest = (method, params = {}) => ({
  headers: {
    "mcp-protocol-version": modern,
    "mcp-method": method,
    ...(params.name && { "mcp-name": params.name }),
  },
  body: {
    jsonrpc: "2.0",
    id: 1,
    method,
    params: {
      ...params,
      _meta: {
        "io.modelcontextprotocol/protocolVersion": modern,
        "io.modelcontextprotocol/clientCapabilities": {},
        ...params._meta,
      },
    },
  },
});

export const toolCall = (name, args) => mcpRequest("tools/call", { name, arguments: args });

/** Serves `handler` on loopback until the test ends, and returns its URL. */
export async function serveLocally(t, handler, tls) {
  const server = (tls ? https.createServer(tls, handler) : http.createServer(handler)).listen(
    0,
    "127.0.0.1",
  );
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
}

/** The paths of a new certificate, signed by its own key. */
export function createCertificate(home, subject = "IP:127.0.0.1") {
  const [cert, key] = ["cert", "key"].map((kind) => join(home.path, `${subject}.${kind}.pem`));
  // No browser takes a certificate with an Ed25519 key.
  const how = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test";
  const args = [
    ...how.split(" "),
    "-addext",
    `subjectAltName=${subject}`,
    "-out",
    cert,
    "-keyout",
    key,
  ];
  execFileSync("openssl", args, { stdio: "ignore" });
  return { cert, key };
}

/** Ends TLS, and passes what lies under /mesh to a new listener. It notes each URL, as a log would. */
export async function behindProxy(t, home) {
  const { cert, key } = createCertificate(home, "DNS:mesh.localhost");
  const port = await new Promise((resolve) => {
    const probe = http.createServer().listen(0, "127.0.0.1", () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
  const logged = [];
  const forward = (request, response) => {
    const { method, url, headers } = request;
    logged.push(url, headers.referer);
    const path = url.replace(/^\/mesh/, "");
    const onward = http.request({ host: "127.0.0.1", port, method, path, headers }, (answer) =>
      answer
        .on("error", () => response.destroy())
        .pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request
      .pipe(onward)
      .on(
        "error",
        () => response.headersSent || response.writeHead(502).end("<h1>Bad Gateway</h1>"),
      );
  };
  const proxy = await serveLocally(t, forward, {
    cert: readFileSync(cert),
    key: readFileSync(key),
  });
  const url = `https://mesh.localhost:${new URL(proxy).port}/mesh`;
  const listener = await Listener.start(home, ["--act", "--port", `${port}`, "--public-url", url]);
  return { url, listener, logged };
}
