// That the corpus passes is a test of its own. These show that it can fail.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Home, readSource } from "../support/home.mjs";

test("a case that goes otherwise, and a check without a case, fail the corpus", (t) => {
  const home = new Home(t);
  for (const baseline of ["ledger.json", "records.json"])
    home.write(`corpus/${baseline}`, readSource(`corpus/${baseline}`));
  const [honest] = JSON.parse(readSource("corpus/cases/ledger-rows.json"));
  home.write(
    "corpus/cases/few.json",
    JSON.stringify([
      honest,
      { ...honest, id: "<hidden>", class: "undetectable", findings: [] },
      { ...honest, id: "misclassed", class: "anomaly" },
      {
        id: "idle",
        class: "undetectable",
        records: { set: { "/schema_version": 2 } },
        findings: [],
      },
    ]),
  );

  const shown = home.failure(1, ["corpus", "corpus", "--junit", "results.xml"]);
  assert.match(shown, /FAILED <hidden>: .*unexpected .*projection\.row_mismatch/);
  assert.match(shown, /FAILED misclassed: its class is caught/);
  assert.match(shown, /FAILED idle: .*change nothing/);
  assert.match(shown, /FAILED event\.missing: no passing case/);
  assert.match(shown, /caught +1\/1\n *anomaly +0\/1\n *undetectable +0\/2\n *coverage +1\//);
  assert.match(
    home.read("results.xml"),
    /<testsuite name="undetectable" tests="2" failures="2">\s+<testcase classname="undetectable" name="&lt;hidden&gt;"><failure /,
  );
});
