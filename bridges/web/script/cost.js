// What workers and sessions have spent, as a chart and a table.

import { h, svg } from "./dom.js";
import { counted, dollars, figure, shortId, spaced } from "./format.js";
import { code, facts, heading, link, listed, muted, named, note, notice, table } from "./parts.js";
import { hrefOf } from "./routes.js";

/** @param {CostRow} row */
function costOf({ cost_usd, known_cost_usd }) {
  if (cost_usd !== null) return dollars(cost_usd);
  return known_cost_usd > 0 ? `at least ${dollars(known_cost_usd)}` : "unknown";
}

/**
 * A bar for each day. A question mark stands over one whose cost is not all known.
 * @param {Costs} costs
 */
function dayChart({ rows, from, days }) {
  const most = Math.max(...rows.map((row) => row.known_cost_usd));
  const [top, height] = [18, 150];
  const dateOf = (/** @type {number} */ day) =>
    new Date(from + day * 86_400_000).toJSON().slice(0, 10);
  const bars = Array.from({ length: days }, (_, day) => {
    const row = rows.find(({ key }) => key === dateOf(day));
    if (!row) return null;
    const size = row.known_cost_usd > 0 ? Math.max((row.known_cost_usd / most) * height, 2) : 0;
    const [y, across] = [
      top + height - size,
      (/** @type {number} */ part) => `${((day + part) * 100) / days}%`,
    ];
    return svg(
      "g",
      {},
      svg("title", {}, `${row.key}: ${costOf(row)}`),
      svg("rect", { x: across(0.1), y, width: `${80 / days}%`, height: size, rx: 2 }),
      row.cost_usd === null &&
        svg("text", { x: across(0.5), y: y - 4, "text-anchor": "middle" }, "?"),
    );
  });
  const base = top + height;
  const chart = svg(
    "svg",
    {
      width: "100%",
      height: base + 22,
      role: "img",
      "aria-label": `Cost by day, over ${days} days`,
    },
    svg("line", { x1: 0, x2: "100%", y1: base, y2: base }),
    most > 0 && [
      svg("line", { x1: 0, x2: "100%", y1: top, y2: top }),
      svg("text", { x: 0, y: top - 5 }, dollars(most)),
    ],
    bars,
    svg("text", { x: 0, y: base + 16 }, dateOf(0)),
    svg("text", { x: "100%", y: base + 16, "text-anchor": "end" }, dateOf(days - 1)),
  );
  return h("div", { class: "card cost-chart" }, chart);
}

/**
 * @param {string} by
 * @param {CostRow} row
 * @returns {Child}
 */
function subjectOf(by, { key, title }) {
  if (by === "fleet" || by === "agent")
    return [link(hrefOf(by, key), named(title)), " ", muted(shortId(key))];
  if (by !== "commit") return named(key);
  return /^[0-9a-f]+$/.test(key)
    ? [code(key.slice(0, 12)), " ", named(title)]
    : [spaced(key), " ", muted(title)];
}

/** @param {Costs} costs */
function costTable({ by, rows }) {
  const most = Math.max(...rows.map((row) => row.known_cost_usd));
  const share = (/** @type {CostRow} */ { known_cost_usd }) =>
    known_cost_usd > 0 &&
    svg(
      "svg",
      { class: "cost-share", "aria-hidden": "true" },
      svg("rect", { width: `${(known_cost_usd / most) * 100}%`, height: "100%", rx: 2 }),
    );
  return table(
    [by.charAt(0).toUpperCase() + by.slice(1), "Cost", "Share", "Tokens in", "Tokens out"],
    (by === "day" ? rows.toReversed() : rows).map((row) => [
      subjectOf(by, row),
      costOf(row),
      by !== "day" && share(row),
      row.input_tokens > 0 && figure(row.input_tokens),
      row.output_tokens > 0 && figure(row.output_tokens),
    ]),
  );
}

/** @param {Costs} costs */
const costNotes = ({ by, rows, total, unpriced_models, is_cut, fault }) => [
  is_cut &&
    note(`These are ${rows.length} of the rows. `, code(`meshledger cost --by ${by}`), " has all."),
  fault && note("The prices cannot be read: ", named(fault)),
  unpriced_models.length > 0 &&
    note(
      "No price is known for ",
      listed(unpriced_models.map(code)),
      ". Add it to ",
      code("prices.yaml"),
      ".",
    ),
  total.unreported_attempts > 0 &&
    note(`${counted(total.unreported_attempts, "attempt")} reported no usage.`),
];

/** @type {Show} */
export async function showCost({ params }, ask) {
  /** @type {Costs} */
  const costs = await ask("cost", { by: params.by });
  const { by, rows, total, landed, not_landed, days, events } = costs;
  const tabs = ["day", "repo", "fleet", "agent", "model", "commit"].map((each) =>
    h(
      "a",
      { href: hrefOf("cost", "", { by: each }), "aria-current": each === by && "page" },
      `By ${each}`,
    ),
  );
  const content = [
    heading(
      `What workers and recorded sessions spent in the last ${days} days, by UTC`,
      "Cost",
      null,
    ),
    rows.length > 0 &&
      facts({
        Total: costOf(total),
        Landed: landed && costOf(landed),
        "Not landed": not_landed && costOf(not_landed),
      }),
    h("nav", { class: "tabs", "aria-label": "Costs" }, tabs),
    rows.length === 0
      ? notice("Nothing was spent", "Usage appears here as agents' hosts report it.")
      : [by === "day" && dayChart(costs), costTable(costs), costNotes(costs)],
  ];
  // Tracing commits is too slow to repeat at each event.
  return { title: "Cost", events: by === "commit" ? undefined : events, content };
}
