// Messages by their words, and fleets and agents by their names or ids.

import { h } from "./dom.js";
import { agentList } from "./fleet.js";
import { fleetList } from "./overview.js";
import { at, heading, link, note, notice, section, table, tag, who } from "./parts.js";
import { hrefOf, hrefWith } from "./routes.js";

/**
 * @param {string} text
 * @param {string} words
 */
function highlighted(text, words) {
  const wanted = words.match(/[\p{L}\p{N}]+/gu);
  if (!wanted) return text;
  const pieces = text.split(new RegExp(`(${wanted.join("|")})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
}

/**
 * @param {SearchView} view
 * @param {string} words
 */
const hitList = ({ messages }, words) =>
  table(
    ["Sent", "Between", "Type", "Text"],
    messages.map(({ id, fleet_id, from, to, type, timestamp, excerpt }) => [
      at(timestamp),
      h("span", { class: "route" }, who(from), " → ", who(to)),
      tag(type),
      h(
        "a",
        { class: "words", href: hrefOf("fleet", fleet_id, { message: id }) },
        highlighted(excerpt.trim() || "(no text)", words),
      ),
    ]),
  );

const scope =
  "Messages are found by whole words, in any order. Fleets, runs and agents are found by name, and all by id.";

/** @type {Show} */
export async function showSearch(route, ask) {
  const { q = "", before } = route.params;
  const top = heading("Search", q.trim() || "Search", null);
  if (!q.trim()) return { title: "Search", content: [top, notice("Type something above", scope)] };
  /** @type {SearchView} */
  const view = await ask("search", { q, before });
  const { fleets = [], agents = [], messages, older, is_indexing, now } = view;
  const content = [
    top,
    is_indexing && note("The newest messages are still being indexed. More may appear."),
    fleets.length > 0 && section("Fleets and runs", fleetList(fleets, now)),
    agents.length > 0 && section("Agents", agentList(agents, now)),
    messages.length > 0 && section("Messages", hitList(view, q)),
    fleets.length + agents.length + messages.length === 0 && notice("Nothing was found", scope),
    older !== undefined && note(link(hrefWith(route, { before: older }), "Older messages")),
  ];
  return { title: q, events: view.events, content, staleIn: is_indexing && 250 };
}
