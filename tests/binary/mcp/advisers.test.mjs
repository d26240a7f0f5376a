// The three advisers. Whole replies are compared as text, so key order and number forms count.

import assert from "node:assert/strict";
import { test } from "node:test";

import { candidate, noEffects, noneOf, route, sha256 } from "../support/advisers.mjs";
import { Home } from "../support/home.mjs";

const compiler = "meshfleet.route-candidates.v0.1";
const planner = "meshfleet.speculative-backlog.v0.1";
const nearReset = (now_ms) => ({ objective: "prefer_near_reset", now_ms });
const budget = (used, total, more) => ({ budget: { measured: true, used, total, ...more } });
const within = (starts_at_ms, ends_at_ms) => ({ window: { starts_at_ms, ends_at_ms } });
const unasked = { evidence_only: true, status: "not_requested" };

async function assertReply(server, name, input, expected) {
  const { result } = await server.request("tools/call", { name, arguments: input });
  assert.equal(result.content[0].text, JSON.stringify(expected));
}

const rank = (server, candidates, more) =>
  server.call("recommend_route", { task: route, candidates, top_n: candidates.length, ...more });

const backlogTask = (task_id, priority, more) => ({
  task_id,
  kind: "benchmark",
  priority,
  speculative_approval: { state: "approved", approval_ref: "r1" },
  required_quality_tags: [],
  route,
  ...more,
});

test("a tie goes to the budget that is nearer to its reset", async (t) => {
  const observed_outcomes = { successes: 4, failures: 0 };
  const candidates = [
    candidate("a", { observed_outcomes }),
    candidate("b", { observed_outcomes, ...budget(2, 8, within(0, 302400000)) }),
    candidate("c", { capabilities: ["go"], privacy: "unrestricted" }),
  ];
  const server = new Home(t).serve();
  await assertReply(
    server,
    "recommend_route",
    { task: route, preference: nearReset(0), candidates },
    {
      advisory: true,
      effects: noEffects,
      preference: { ...nearReset(0), horizon_ms: 604800000, evidence_only: true },
      ranked: [
        {
          candidate_id: "b",
          rank: 1,
          components: {
            declared_fit: 1,
            observed_outcomes: 1.25,
            budget_adjustment: 1,
            final_score: 1.25,
            reset_urgency: 0.375,
          },
          budget: { measured: true, status: "healthy", utilization: 0.25 },
          identity: unasked,
          reason_codes: ["RESET_WINDOW_CURRENT"],
        },
      ],
      excluded: [{ candidate_id: "c", reason_codes: ["PRIVACY_MISMATCH", "CAPABILITY_MISSING"] }],
    },
  );
  assert.equal((await rank(server, candidates)).ranked[0].candidate_id, "a");
});

test("every gate that fails is named, and an exhausted budget only alone", async (t) => {
  const task = {
    ...route,
    locality: "same_host",
    coordination: "pair_discussion",
    policy_tags: ["eu"],
    min_context_tokens: 0,
  };
  const fit = {
    locality: "same_host",
    coordination_modes: ["pair_discussion"],
    policy_tags: ["eu"],
    context_window: 0,
  };
  const candidates = [
    candidate("unfit", { capabilities: ["go"], privacy: "network_ok", ...budget(8, 8) }),
    candidate("spent", { ...fit, ...budget(8, 8) }),
    candidate("fit", fit),
  ];
  const { ranked, excluded } = await rank(new Home(t).serve(), candidates, { task });
  assert.deepEqual(
    ranked.map((row) => row.candidate_id),
    ["fit"],
  );
  assert.deepEqual(
    excluded.map((row) => row.reason_codes.join(" ")),
    [
      "PRIVACY_MISMATCH LOCALITY_MISMATCH POLICY_MISMATCH CAPABILITY_MISSING COORDINATION_MISMATCH CONTEXT_INSUFFICIENT",
      "BUDGET_EXHAUSTED",
    ],
  );
});

test("scores are those of JavaScript, to the last bit", async (t) => {
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const wishes = ["x", "y", "z"];
  const candidates = Array.from({ length: 256 }, (_, index) =>
    candidate(`c${index}`, {
      capabilities: ["cpp", ...wishes.slice(0, index % 4)],
      observed_outcomes: { successes: index % 7, failures: index % 5 },
      ...budget([0.6, 0.8, 1e-7][index] ?? random(), 1, within(0, 1 + Math.floor(random() * 1e9))),
    }),
  );
  const more = { task: { ...route, optional_capabilities: wishes }, preference: nearReset(1) };
  const { ranked } = await rank(new Home(t).serve(), candidates, more);
  assert.equal(ranked.length, 256);
  for (const [place, { candidate_id, components, budget: shown }] of ranked.entries()) {
    const given = candidates[candidate_id.slice(1)];
    const { successes, failures } = given.observed_outcomes;
    const { used, window } = given.budget;
    const declared_fit = 0.85 + ((given.capabilities.length - 1) / 3) * 0.15;
    const observed_outcomes = 1 + ((successes - failures) / (successes + failures + 4)) * 0.5;
    const [status, budget_adjustment] =
      used <= 0.6
        ? ["healthy", 1]
        : used < 0.8
          ? ["tapered", 1 - ((used - 0.6) / 0.2) * 0.5]
          : ["constrained", 0.5];
    assert.deepEqual(shown, { measured: true, status, utilization: used });
    assert.deepEqual(components, {
      declared_fit,
      observed_outcomes,
      budget_adjustment,
      final_score: declared_fit * observed_outcomes * budget_adjustment,
      reset_urgency: (1 - used) * Math.max(0, 1 - (window.ends_at_ms - 1) / 604800000),
    });
    assert.ok(place === 0 || ranked[place - 1].components.final_score >= components.final_score);
  }
});

test("ties sort by UTF-16, and windows and identities are only reported", async (t) => {
  const requested_identity = { model: "m" };
  const seen = (model) => ({
    requested_identity,
    observed_identity: { runtime: "r", model, source: "s" },
  });
  const candidates = [
    candidate("～", { requested_identity }),
    candidate("😀", { ...seen("m"), ...budget(0, 1) }),
    candidate("a", { ...seen("other"), ...budget(0, 1, within(6, 9)) }),
    candidate("Z", budget(0, 1, within(5, 5 + 604800000))),
  ];
  const { ranked } = await rank(new Home(t).serve(), candidates, { preference: nearReset(5) });
  assert.deepEqual(
    ranked.map((row) => [row.candidate_id, row.identity.status, row.reason_codes.at(-1)]),
    [
      ["Z", "not_requested", "RESET_WINDOW_CURRENT"],
      ["a", "claim_mismatch", "RESET_WINDOW_NOT_CURRENT"],
      ["😀", "claim_match", "RESET_WINDOW_MISSING"],
      ["～", "unobserved", "RESET_BUDGET_UNMEASURED"],
    ],
  );
});

test("a manifest is joined with its observations", async (t) => {
  const server = new Home(t).serve();
  const manifest = { version: compiler, candidates: [candidate("x")] };
  const spent = {
    candidate_id: "x",
    status: "exhausted",
    confidence: "measured",
    budget: { used: 9, total: 8 },
  };
  await assertReply(
    server,
    "compile_route_candidates",
    { manifest, observations: [spent] },
    {
      compiler_version: compiler,
      projection: true,
      effects: noEffects,
      candidates: [candidate("x", budget(9, 8))],
      diagnostics: [{ candidate_id: "x", reason_codes: ["BUDGET_EXHAUSTED_EVIDENCE"] }],
    },
  );

  manifest.candidates = ["d", "c", "b", "a"].map((id) =>
    candidate(id, { policy_tags: ["z", "y"] }),
  );
  const green = (candidate_id, confidence, more) => ({
    candidate_id,
    status: "green",
    confidence,
    ...more,
  });
  const observed_outcomes = { successes: 1, failures: 0 };
  const observations = [
    green("b", "assumed"),
    green("c", "measured", { observed_outcomes }),
    green("d", "measured", { budget: { used: 1, total: 2, ...within(0, 1) } }),
  ];
  const { candidates, diagnostics } = await server.call("compile_route_candidates", {
    manifest,
    observations,
  });
  assert.deepEqual(
    diagnostics.map((row) => row.reason_codes.join(" ")),
    [
      "OBSERVATION_MISSING BUDGET_UNMEASURED",
      "OBSERVATION_ASSUMED BUDGET_UNMEASURED",
      "BUDGET_UNMEASURED",
      "",
    ],
  );
  assert.deepEqual(
    candidates[2],
    candidate("c", { budget: { measured: false }, policy_tags: ["z", "y"], observed_outcomes }),
  );
  assert.equal((await rank(server, candidates)).ranked[0].candidate_id, "c");
});

test("a backlog is queued by priority, and only approved tasks are proposed", async (t) => {
  const input = {
    version: planner,
    candidates: [candidate("x", { quality_tags: [] })],
    tasks: [
      backlogTask("t1", 5),
      backlogTask("t2", 9, { speculative_approval: { state: "not_approved" } }),
    ],
  };
  await assertReply(new Home(t).serve(), "plan_speculative_backlog", input, {
    planner_version: planner,
    supplied_input_sha256: "69604e52f8037dca3f9aa2ae782f302649a6f4ddfe640f50cd82b16e5cb84e7a",
    projection: true,
    proposed: [
      {
        task_id: "t1",
        queue_index: 1,
        kind: "benchmark",
        priority: 5,
        approval_ref: "r1",
        candidate_ids: ["x"],
        rankings: [
          {
            candidate_id: "x",
            rank: 1,
            components: {
              declared_fit: 1,
              observed_outcomes: 1,
              budget_adjustment: 1,
              final_score: 1,
            },
            budget: { measured: false, status: "unmeasured" },
            identity: unasked,
            reason_codes: ["OUTCOMES_UNMEASURED", "BUDGET_UNMEASURED"],
          },
        ],
        reason_codes: ["CAPACITY_UNMODELED"],
      },
    ],
    blocked: [
      {
        task_id: "t2",
        queue_index: 0,
        reason_codes: ["SPECULATIVE_APPROVAL_REQUIRED"],
        candidate_exclusions: [],
      },
    ],
    capacity: { mode: "unmodeled", status: "unknown" },
    effects: {
      ...noEffects,
      ...noneOf(
        "polled read_credentials inferred_provider allocated_pool reserved_capacity scheduled spent_budget sent published used_external_identity",
      ),
    },
  });
});

test("a backlog's hash does not depend on order, and its exclusions are sorted", async (t) => {
  const ordered = {
    version: planner,
    candidate_limit: 1,
    preference: nearReset(0),
    candidates: [
      candidate("a\n", { quality_tags: [], capabilities: ["go"], ...budget(1e-7, 1e21) }),
      candidate("é", { quality_tags: ["p", "q"], ...budget(0.1 + 0.2, 1) }),
    ],
    tasks: [
      backlogTask("t1", 1, {
        required_quality_tags: ["p", "q"],
        route: { ...route, policy_tags: ["eu"] },
      }),
      backlogTask("t2", 1),
    ],
  };
  const rewritten = (change) => JSON.parse(JSON.stringify(ordered), (_, value) => change(value));
  const isRecord = (value) => value?.constructor === Object;
  const canonical = rewritten((value) =>
    isRecord(value)
      ? Object.fromEntries(
          Object.keys(value)
            .sort()
            .map((key) => [key, value[key]]),
        )
      : value,
  );
  const reversed = rewritten((value) => (Array.isArray(value) ? value.reverse() : value));

  const plan = new Home(t).call("plan_speculative_backlog", reversed);
  assert.equal(plan.supplied_input_sha256, sha256(canonical));
  assert.deepEqual(plan.preference, { ...nearReset(0), evidence_only: true });
  assert.deepEqual([plan.proposed[0].queue_index, plan.proposed[0].candidate_ids], [1, ["é"]]);
  assert.deepEqual(plan.blocked[0].candidate_exclusions, [
    { candidate_id: "a\n", reason_codes: ["QUALITY_TAG_MISMATCH"] },
    { candidate_id: "é", reason_codes: ["POLICY_MISMATCH"] },
  ]);
});

test("what contradicts itself is refused by its path", async (t) => {
  const server = new Home(t).serve();
  const one = (more) => ({ task: route, candidates: [candidate("a", more)] });
  const seen = (more) => ({
    manifest: { version: compiler, candidates: [candidate("a")] },
    observations: [{ candidate_id: "a", status: "green", confidence: "measured", ...more }],
  });
  const planned = (more) => ({
    version: planner,
    candidates: [candidate("a", { quality_tags: [] })],
    tasks: [backlogTask("t", 1, more)],
  });
  const artifact = {
    source_material: "text_only",
    review_scope: "private_review_only",
    human_release_required: false,
  };
  const cases = {
    recommend_route: [
      [
        { ...one({ extra: 1 }), task: { ...route, privacy: "open" } },
        "'candidates[0].extra' is not allowed",
      ],
      [{ ...one(), token: "t" }, "'token' is not allowed"],
      [
        { task: route, candidates: [candidate("a"), candidate("a")] },
        "'candidates[1].candidate_id' is a duplicate candidate_id",
      ],
      [{ ...one(), top_n: 2 }, "'top_n' must not exceed"],
      [
        { ...one(), task: { ...route, optional_capabilities: ["go", "cpp"] } },
        "'task.optional_capabilities[1]' must not repeat",
      ],
      [
        { ...one(), preference: { objective: "exhaust_before_reset", now_ms: 0 } },
        "'preference.objective' must be",
      ],
      [one({ capabilities: ["cpp", "cpp"] }), "'candidates[0].capabilities[1]' is a duplicate"],
      [one({ capabilities: ["Cpp"] }), "'candidates[0].capabilities[0]' must be"],
      [one({ candidate_id: "😀".repeat(64) + "x" }), "'candidates[0].candidate_id' must be"],
      [one(budget(1, 0)), "'candidates[0].budget.total' must be a number above 0"],
      [one(budget(-1, 1)), "'candidates[0].budget.used' must be"],
      [one({ budget: { measured: false, used: 0 } }), "'candidates[0].budget.used' is not allowed"],
      [one(budget(0, 1, within(5, 5))), "'candidates[0].budget.window.ends_at_ms' must be after"],
      [one({ requested_identity: {} }), "'candidates[0].requested_identity' must have"],
    ],
    compile_route_candidates: [
      [{ ...seen(), extra: 1 }, "'input.extra' is not allowed"],
      [seen({ candidate_id: "b" }), "'observations[0].candidate_id' must name a candidate"],
      [seen({ status: "unconfigured" }), "'observations[0].status' must be"],
      [
        seen({ confidence: "assumed", budget: { used: 0, total: 1 } }),
        "'observations[0].budget' is not allowed",
      ],
      [
        seen({ confidence: "assumed", status: "exhausted" }),
        "'observations[0].confidence' must be measured",
      ],
      [seen({ status: "exhausted" }), "'observations[0].budget' must have used"],
      [seen({ budget: { used: 1, total: 1 } }), "'observations[0].budget' must have used"],
    ],
    plan_speculative_backlog: [
      [planned({ kind: "video_candidate" }), "'tasks[0].artifact' is required"],
      [planned({ artifact }), "'tasks[0].artifact.human_release_required' must be true"],
      [
        planned({ speculative_approval: { state: "not_approved", approval_ref: "r" } }),
        "'tasks[0].speculative_approval.approval_ref' is not allowed",
      ],
    ],
  };
  for (const [tool, inputs] of Object.entries(cases)) {
    for (const [input, fault] of inputs) {
      const { error } = await server.refusal(tool, input);
      assert.ok(error.startsWith(`${tool}: ${fault}`), error);
    }
  }
  await server.call("recommend_route", one({ candidate_id: "😀".repeat(64) }));
});

test("an adviser needs no ledger and no identity", (t) => {
  const home = new Home(t, { MESHLEDGER_TOKEN: "bad" });
  const { status, stderr } = home.run([
    "call",
    "recommend_route",
    JSON.stringify({ task: route, candidates: [candidate("a")] }),
  ]);
  assert.deepEqual([status, stderr, home.has(".local")], [0, "", false]);
});
