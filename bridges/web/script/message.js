// One message: its text, and what became of it for each recipient.

import { h } from "./dom.js";
import { duration, shortId, spaced, stamp } from "./format.js";
import { assured, at, badge, facts, muted, named, table, verbatim, who } from "./parts.js";

/**
 * @param {number | undefined} time
 * @param {MessageView} message
 */
const stepOf = (time, { timestamp }) =>
  time === undefined
    ? muted("○ no")
    : h(
        "time",
        { class: "done", title: stamp(time) },
        time > timestamp ? `✓ after ${duration(time - timestamp)}` : "✓ at once",
      );

/** @param {MessageView} message */
function receiptsOf({ receipts }) {
  const rows = receipts.map(({ agent, action, assurance, note }) => [
    who(agent),
    [named(action), note && h("div", { class: "muted words" }, note)],
    assured(assurance),
  ]);
  return rows.length > 0 && table(["Receipt by", "Says", "Known as"], rows);
}

/** @param {MessageView} message */
export function messageDetails(message) {
  const rows = message.deliveries.map(({ agent, delivered_at, seen_at, acked_at }) => [
    who(agent),
    ...[delivered_at, seen_at, acked_at].map((time) => stepOf(time, message)),
  ]);
  return [
    facts({
      From: [who(message.from), " ", assured(message.assurance)],
      Type: spaced(message.type),
      Sent: at(message.timestamp),
      Id: h("span", { title: message.id }, shortId(message.id)),
      Thread: message.correlation_id,
    }),
    verbatim(message.payload),
    rows.length > 0
      ? table(["Recipient", "Delivered", "Seen", "Acknowledged"], rows)
      : badge("waiting", "no recipient"),
    receiptsOf(message),
  ];
}
