// The subcommands of `advise`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { candidate, each, noEffects, noneOf, route, sha256 } from "../support/advisers.mjs";
import { Home, program } from "../support/home.mjs";

const advise = (home, name, input) => home.json(["advise", name], { input: JSON.stringify(input) });
const complaint = (home, name, input) =>
  home.failure(1, ["advise", name], { input: JSON.stringify(input) });

/** A copy of `json` with another value at a path, or with none. */
function edited(json, path, value) {
  const copy = structuredClone(json);
  const steps = path.split(".");
  steps.slice(0, -1).reduce((part, step) => part[step], copy)[steps.at(-1)] = value;
  return copy;
}

const models = [
  { id: "Z", providers: ["p", "q"] },
  { id: "m", providers: ["p"] },
];
const snapshot = {
  version: "meshfleet.routeplane-model-snapshot.v1",
  source: {
    kind: "routeplane-v1-models",
    endpoint: "http://127.0.0.1:4356/v1/models",
    fetched_at_ms: 10,
    expires_at_ms: 20,
    payload_sha256: sha256(models),
  },
  models,
};
const policies = [candidate("b", { model: "m" }), candidate("a", { model: "gone" })];

// The test ends at once if another program has the port, so only its own server is ever asked.
test("the catalog is one GET of its fixed address, and each failure has a code", async (t) => {
  const requests = [];
  let respond;
  const server = createServer((request, response) => (requests.push(request), respond(response)));
  await once(server.listen(4356, "127.0.0.1"), "listening");
  t.after(() => (server.close(), server.closeAllConnections()));
  const run = async (args, input = "") => {
    const child = spawn(program, ["advise", ...args], { env: {} });
    child.stdin.on("error", () => {}).end(input);
    const [out, err, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { status, out, err };
  };

  const data = [...models].reverse();
  const payload = {
    object: "list",
    data: data.map(({ id, providers }) => ({
      id,
      object: "model",
      providers: [...providers].reverse(),
    })),
  };
  const serve = (body) => (response) =>
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  respond = serve(payload);
  const { out } = await run(["routeplane-catalog", "--ttl-ms", "7"]);
  const { fetched_at_ms } = JSON.parse(out).source;
  const source = { ...snapshot.source, fetched_at_ms, expires_at_ms: fetched_at_ms + 7 };
  assert.equal(out, JSON.stringify({ ...snapshot, source }) + "\n");
  assert.deepEqual(
    requests.map(({ method, url, headers }) => [method, url, headers.authorization]),
    [["GET", "/v1/models", undefined]],
  );

  const fetched = await run(["routeplane-recommend"], JSON.stringify({ policies, task: route }));
  assert.equal(JSON.parse(fetched.out).ranked[0].candidate_id, "b");

  const large = " ".repeat(2 ** 20 + 1);
  for (const [code, behaviour, ...args] of [
    ["redirect", (response) => response.writeHead(302, { location: "/v1/models" }).end()],
    [
      "http_status",
      (response) => response.writeHead(503, { "content-length": large.length }).end(large),
    ],
    ["body_too_large", serve(large)],
    ["body_too_large", (response) => (response.write(large), response.end())],
    ["body_read_failed", (response) => response.write("{", () => response.destroy())],
    ["fetch_failed", (response) => response.destroy()],
    ["timeout", (response) => response.write("{"), "--timeout-ms", "500"],
    ["invalid_json", serve("{")],
    ["invalid_catalog", serve({ ...payload, data: [payload.data[0], payload.data[0]] })],
    ["invalid_catalog", serve(edited(payload, "data.0.providers", []))],
  ]) {
    respond = behaviour;
    requests.length = 0;
    const { status, out, err } = await run(["routeplane-catalog", ...args]);
    assert.deepEqual([status, out], [1, ""]);
    assert.match(err, new RegExp(`: ${code}: .*\n$`));
    assert.ok(requests.length <= 1);
  }
  for (const args of [
    ["--ttl-ms", "0"],
    ["--ttl-ms", "1", "--ttl-ms", "2"],
    ["--url", "x"],
  ])
    assert.match((await run(["routeplane-catalog", ...args])).err, /--(ttl-ms|url)/);
});

test("policies become candidates if the snapshot has their model", (t) => {
  const home = new Home(t);
  const input = { snapshot, policies, now_ms: 10 };
  const diagnostics = [
    { candidate_id: "a", reason_codes: ["MODEL_NOT_ADVERTISED"] },
    { candidate_id: "b", reason_codes: ["OBSERVATION_MISSING", "BUDGET_UNMEASURED"] },
  ];
  const observations = [{ candidate_id: "a", status: "green", confidence: "assumed" }];
  assert.deepEqual(advise(home, "routeplane-compile", { ...input, observations }), {
    compiler_version: "meshfleet.route-candidates.v0.1",
    projection: true,
    effects: noEffects,
    candidates: [
      candidate("b", {
        budget: { measured: false },
        requested_identity: { runtime: "routeplane", model: "m" },
      }),
    ],
    diagnostics,
    source: snapshot.source,
  });
  for (const [path, value, fault] of [
    ["now_ms", 20, /'snapshot' has expired/],
    ["now_ms", 9, /'snapshot' is from after/],
    ["now_ms", "10", /'now_ms' must be an integer/],
    ["snapshot.models.1.id", "A", /'snapshot.models' must be sorted/],
    ["snapshot.models.1.id", "n", /'snapshot.models' must have the hash/],
    ["snapshot.source.expires_at_ms", 600011, /'snapshot.source.expires_at_ms' must be/],
  ])
    assert.match(complaint(home, "routeplane-compile", edited(input, path, value)), fault);

  const asked = {
    ...input,
    task: route,
    preference: { objective: "prefer_near_reset", now_ms: 0 },
  };
  const advice = advise(home, "routeplane-recommend", asked);
  assert.deepEqual(
    Object.keys(advice).join(" "),
    "status advisory effects source compilation ranked excluded preference",
  );
  assert.deepEqual([advice.status, advice.compilation.diagnostics], ["evaluated", diagnostics]);
  assert.match(complaint(home, "routeplane-recommend", { ...asked, top_n: 2 }), /'top_n' must not/);
  const none = advise(home, "routeplane-recommend", { ...asked, policies: [], top_n: 2 });
  assert.deepEqual(
    [none.status, none.ranked, none.excluded, none.preference],
    ["no_compiled_candidates", [], [], undefined],
  );
  assert.ok(!home.has(".local"));
});

const lane = (name, more) => ({
  lane: name,
  measured: true,
  used: 1.5,
  total: 4,
  unit: "usd",
  utilization: 0.375,
  state: "OK",
  note: "secret",
  detail: "😀".repeat(4096),
  ...more,
});
const report = {
  generated: "1970-01-01T00:00:01.000999+00:00",
  lanes: [
    lane("b"),
    lane("a", { measured: false, used: null, total: null, unit: "", utilization: null }),
  ],
  routes: {
    ...each(
      "agentic-build breadth bulk design judgment media-audio media-image media-video research",
      null,
    ),
    verdict: "b",
  },
};
const sanitizing = (start = 1000, finish = 1000, now = 1000) =>
  `advise fleetbudget-sanitize --collection-start-ms ${start} --collection-finish-ms ${finish} --now-ms ${now}`.split(
    " ",
  );

test("only the numbers of a budget report survive", (t) => {
  assert.equal(
    new Home(t).text(sanitizing(), { input: JSON.stringify(report) }),
    JSON.stringify({
      version: "meshfleet.fleetbudget-snapshot.v1",
      observed_at_ms: 1000,
      expires_at_ms: 301000,
      lanes: [
        { lane_id: "a", measured: false, used: null, total: null, unit: null },
        { lane_id: "b", measured: true, used: 1.5, total: 4, unit: "usd" },
      ],
    }) + "\n",
  );
});

test("a bad budget report gets a code and a path, and none of its words", (t) => {
  const home = new Home(t);
  const whole = JSON.stringify(report);
  const check = (args, input, status, code, path) =>
    assert.equal(
      home.failure(status, args, { input }),
      JSON.stringify({ error: { code, path } }) + "\n",
    );
  for (const [place, value, code, path] of [
    ["generated", undefined, "report_schema_drift", "report.generated"],
    ["lanes.0.secret", 1, "report_schema_drift", "report.lanes[0].<unknown-member>"],
    ["routes.secret", null, "report_schema_drift", "report.routes[*].key"],
    ["routes.bulk", undefined, "report_schema_drift", "report.routes[*].key"],
    ["routes.bulk", 1, "invalid_report", "report.routes[*].value"],
    ["generated", "2026-02-30T00:00:00+00:00", "invalid_report", "report.generated"],
    ["generated", "1970-01-01T00:00:01Z", "invalid_report", "report.generated"],
    ["lanes.0.used", "1", "invalid_report", "report.lanes[0].used"],
    ["lanes.1.used", 0, "invalid_report", "report.lanes[1].used"],
    ["lanes.1.lane", "b", "invalid_report", "report.lanes[1].lane"],
    ["lanes.0.utilization", null, "invalid_report", "report.lanes[0].utilization"],
    ["lanes.0.note", "x".repeat(4097), "invalid_report", "report.lanes[0].note"],
  ])
    check(sanitizing(), JSON.stringify(edited(report, place, value)), 1, code, path);

  for (const spelling of [
    '1,"used":1',
    "1e999",
    "9007199254740992",
    "1.00000000000000000001",
    '"\\ud800"',
  ])
    check(sanitizing(), whole.replace("1.5", spelling), 1, "invalid_json");
  check(sanitizing(), whole + " ".repeat(2 ** 20), 1, "input_too_large", "input.report_bytes");
  check(sanitizing(), "\ufeff" + whole, 1, "invalid_utf8", "input.report_bytes");
  check(sanitizing(), Buffer.from([0xff]), 1, "invalid_utf8", "input.report_bytes");
  check(sanitizing(1001, 1001, 1001), whole, 1, "stale_report");
  check(sanitizing(1000, 1000, 301000), whole, 1, "stale_report");
  check(sanitizing(999, 999, 999), whole, 1, "future_report");
  check(
    sanitizing(0, 180001, 180001),
    whole,
    1,
    "invalid_input",
    "input.collection_finished_at_ms",
  );
  check(sanitizing(1000, 1000, 999), whole, 1, "invalid_input", "input.now_ms");
  for (const args of [
    sanitizing("1e3"),
    sanitizing().slice(0, -2),
    [...sanitizing(), "--now-ms", "1"],
  ])
    check(args, whole, 2, "invalid_input");
});

test("a lane with all its numbers and a current window gives an observation", (t) => {
  const home = new Home(t);
  const bounds = { starts_at_ms: 0, ends_at_ms: 15 };
  const full = { measured: true, used: 4, total: 4, unit: "usd" };
  const empty = { used: null, total: null, unit: null };
  const lanes = [
    { lane_id: "bare", measured: true, ...empty },
    { lane_id: "full", ...full, window: { id: "w", ...bounds } },
    { lane_id: "off", measured: false, ...empty },
    { lane_id: "over", ...full, window: { id: "w", ...bounds, ends_at_ms: 14 } },
  ];
  const times = { observed_at_ms: 10, expires_at_ms: 20 };
  const snapshotOf = (lanes) => ({ version: "meshfleet.fleetbudget-snapshot.v1", ...times, lanes });
  const bindings = ["full", "bare", "off", "over", "absent"].map((lane_id, index) => ({
    candidate_id: `c${index}`,
    lane_id,
  }));
  const input = {
    snapshot: snapshotOf([...lanes].reverse()),
    bindings: [...bindings].reverse(),
    now_ms: 14,
  };

  const { source, observations, diagnostics } = advise(home, "fleetbudget-observations", input);
  assert.deepEqual(source, {
    kind: "fleetbudget-sanitized-v1",
    ...times,
    snapshot_sha256: sha256(
      snapshotOf(lanes.map((one) => ({ ...one, window: one.window ?? null }))),
    ),
    bindings_sha256: sha256({ bindings }),
  });
  assert.deepEqual(
    diagnostics.map((row) => row.reason_codes.join(" ")),
    [
      "",
      "BUDGET_USED_UNAVAILABLE BUDGET_TOTAL_UNAVAILABLE BUDGET_UNIT_UNAVAILABLE WINDOW_MISSING",
      "LANE_UNMEASURED",
      "WINDOW_NOT_CURRENT",
      "LANE_NOT_REPORTED",
    ],
  );
  const manifest = { version: "meshfleet.route-candidates.v0.1", candidates: [candidate("c0")] };
  assert.deepEqual(
    home.call("compile_route_candidates", { manifest, observations }).candidates[0].budget,
    { measured: true, used: 4, total: 4, window: bounds },
  );

  for (const [path, value, named] of [
    ["now_ms", 20, "now_ms"],
    ["snapshot.lanes.1.used", 1, "snapshot.lanes[1]"],
    ["snapshot.lanes.0.window.starts_at_ms", 11, "snapshot.lanes[0].window"],
  ]) {
    const words = complaint(home, "fleetbudget-observations", edited(input, path, value));
    assert.ok(words.includes(`fleetbudget_observations: 'input.${named}' must`), words);
  }
});

test("a summary of wrapper usage must add up", (t) => {
  const home = new Home(t);
  const group = {
    wrapper: "klo",
    accounting_lane: "kilo",
    requested_service: "kilo",
    transport: "direct",
    model_tag: "custom",
    success: 2,
    failure: 1,
    incomplete: 1,
    ...each("input_tokens_observations input_tokens_total", 3),
    ...each(
      "output_tokens_observations output_tokens_total duration_ms_observations duration_ms_total",
      0,
    ),
    failure_class_counts: {
      ...each(
        "auth empty interrupted invalid_request protocol rate_limit route_unavailable timeout transport unknown",
        0,
      ),
      none: 2,
      quota: 1,
    },
  };
  const summary = {
    schema_version: "fleet.wrapper-usage-summary/v1",
    window: { start_ms: 0, end_ms: 1 },
    source: { bytes: 99, lines: 14, sha256: sha256("x") },
    effect_flags: noneOf(
      "logging_activated meshfleet_projected provider_calls_made provider_identity_inferred quota_or_balance_inferred routing_or_scheduling_changed source_modified unused_quota_rewarded",
    ),
    rejections: each(
      "duplicate_begin duplicate_finish invalid_event_invariant invalid_field_set invalid_field_type invalid_field_value invalid_json invalid_schema_version non_canonical_json non_object_json orphan_finish pair_mismatch",
      0,
    ),
    groups: [group, { ...structuredClone(group), model_tag: "default" }],
  };
  const status = advise(home, "wrapper-usage", summary);
  assert.deepEqual(status, {
    schema_version: "meshfleet.wrapper-usage-status/v1",
    accepted: true,
    effects: noEffects,
    authority: noneOf(
      "executes schedules changes_routing persists activates_logging infers_provider_identity infers_quota_or_balance derives_meshfleet_health",
    ),
    source: {
      summary_schema_version: summary.schema_version,
      window: summary.window,
      ...summary.source,
      producer_effect_flags: summary.effect_flags,
    },
    rejections: summary.rejections,
    groups: summary.groups,
  });
  assert.deepEqual(Object.keys(status.groups[0]), Object.keys(group).sort());

  for (const [path, value, named] of [
    ["groups.0.secret", 1, "groups[0].<unknown-member>"],
    ["window.end_ms", 0, "window.end_ms"],
    ["source.bytes", 13, "source.lines"],
    ["source", { bytes: 0, lines: 0, sha256: sha256("x") }, "source.sha256"],
    ["effect_flags.source_modified", true, "effect_flags.source_modified"],
    ["groups.0.transport", "routeplane", "groups[0].transport"],
    ["groups.0.failure_class_counts.auth", 1, "groups[0].failure_class_counts"],
    ["groups.0.input_tokens_observations", 4, "groups[0].input_tokens_observations"],
    ["groups.0.duration_ms_total", 1, "groups[0].duration_ms_total"],
    ["groups.1.model_tag", "custom", "groups"],
    ["rejections.invalid_json", 1, "groups"],
  ]) {
    const words = complaint(home, "wrapper-usage", edited(summary, path, value));
    assert.ok(words.includes(`wrapper_usage_observations: '${named}' `), words);
  }
  assert.deepEqual(
    home.json(["advise", "wrapper-usage", "--schema"]).required,
    Object.keys(summary),
  );
  assert.match(home.failure(2, ["advise", "wrapper"]), /did you mean wrapper-usage/);
  assert.match(home.failure(2, ["advise"]), /routeplane-catalog/);
});
