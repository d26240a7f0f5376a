// Who wrote a line or a commit, on what prompt, and what it passed on its way here.

import { revealed } from "./diff.js";
import { h } from "./dom.js";
import { counted, cut, figure } from "./format.js";
import {
  ago,
  badge,
  code,
  facts,
  heading,
  link,
  listed,
  muted,
  named,
  note,
  notice,
  repositoryTitle,
  section,
} from "./parts.js";
import { hrefOf, hrefWith } from "./routes.js";
import { commitCode } from "./work.js";

/** @param {string} text */
const quotedWords = (text) => h("div", { class: "words" }, `“${text}”`);

/** @param {Authorship} author */
const writerName = ({ author_kind, agent, git_author }) =>
  author_kind === "unknown" ? "Unknown" : (agent ?? `${git_author}, a person`);

/** @param {ExplainedPart} part */
function writerOf(part) {
  const { agent_id, host, model } = part;
  if (!agent_id) return named(writerName(part));
  const details = [host, model].filter(Boolean).join(", ");
  return [link(hrefOf("agent", agent_id), named(writerName(part))), " ", muted(details)];
}

/** @param {ExplainedPart} part */
const rangeWords = ({ ranges }) =>
  ranges.map(({ path, first, last }) => `${path}:${first}${last > first ? `-${last}` : ""}`);

/**
 * @param {ExplainedPart} part
 * @param {number} now
 */
function partSection(part, now) {
  const { commit, subject, committed_at, landed, tests, approvals, prompt, basis } = part;
  const arrival = landed
    ? [
        link(hrefOf("change", landed.landing_id), `landed on ${landed.target}`),
        " ",
        ago(landed.timestamp, now),
      ]
    : ["made ", ago(committed_at, now)];
  const mail = part.seen.map(({ from, payload, assurance }) =>
    h(
      "div",
      {},
      named(from),
      assurance !== "authenticated" && muted(" (claimed)"),
      quotedWords(payload),
    ),
  );
  const results = tests.map(({ name, status }) => [named(name), " ", badge(status)]);
  const voters = approvals.map(({ voter, role, basis, council_id }) => [
    link(hrefOf("council", council_id), named(voter)),
    muted(` ${role}, ${basis === "observed" ? "signed" : "claimed and not signed"}`),
  ]);
  const reasonLabel = { observed: "Observed", claimed: "Claimed", none: "Because" }[basis];
  return section(
    named(cut(rangeWords(part).join(", "), 80) || "No lines"),
    h(
      "div",
      { class: "card explanation" },
      facts({
        "Written by": writerOf(part),
        [reasonLabel]: part.reason,
        Asked: prompt && quotedWords(prompt),
        "Before that": part.earlier_prompts.length > 0 && part.earlier_prompts.map(quotedWords),
        "Had seen": mail.length > 0 && mail,
        Commit: [commitCode(commit), " ", named(subject), ", ", arrival],
        Tested:
          results.length > 0
            ? [listed(results), muted(` on ${tests[0].ran_on}`)]
            : "No run on record",
        "Approved by": voters.length > 0 ? listed(voters) : "Nobody on record",
      }),
    ),
  );
}

/**
 * Each line leads to its own explanation.
 * @param {Blame} blame
 * @param {Route} route
 */
function blameSection({ path, lines, is_cut }, route) {
  const captions = lines.map((each) =>
    [writerName(each), each.commit.slice(0, 12), each.prompt && `“${cut(each.prompt, 80)}”`]
      .filter(Boolean)
      .join(" · "),
  );
  const rows = lines.map(({ line, text }, index) => {
    const q = `${path}:${line}`;
    const marks = { "data-number": line, "aria-current": q === route.params.q && "true" };
    return [
      captions[index] !== captions[index - 1] && h("div", { class: "aside" }, captions[index]),
      h(
        "a",
        {
          class: "line",
          href: hrefWith(route, { q }),
          "aria-label": `Line ${line}: ${text}`,
          ...marks,
        },
        h("code", {}, revealed(text.replace(/\r$/, ""))),
      ),
    ];
  });
  return section(
    named(path),
    h("div", { class: "card file" }, rows),
    is_cut &&
      note(
        `These are ${figure(lines.length)} of its lines. `,
        code("meshledger blame"),
        " prints all.",
      ),
  );
}

/**
 * @param {WhyView} view
 * @param {string} q
 */
function questionBox({ repository, repositories }, q) {
  /** @param {KeyboardEvent & {target: HTMLInputElement}} press */
  const onkeydown = (press) => {
    if (press.key === "Enter")
      location.hash = hrefOf("why", "", { repository, q: press.target.value });
  };
  const others = repositories.filter((each) => each !== repository);
  return [
    h("input", {
      class: "subject",
      value: q,
      placeholder: "src/upload.c:42",
      "aria-label": "File, line or commit",
      onkeydown,
    }),
    others.length > 0 &&
      note(
        "Other repositories: ",
        listed(others.map((each) => link(hrefOf("why", "", { repository: each }), named(each)))),
      ),
  ];
}

/**
 * It does not follow the log, because each drawing runs git's blame.
 * @type {Show}
 */
export async function showWhy(route, ask) {
  const { q = "", repository } = route.params;
  /** @type {WhyView} */
  const view = await ask("why", { q, repository });
  const { why, blame, fault, now } = view;
  if (!view.repository) {
    const advice = ["Run ", code("meshledger init --write"), " in one, and start an agent there."];
    return {
      title: "Why",
      content: [heading(null, "Why", null), notice("No repository is known yet", advice)],
    };
  }
  const content = [
    heading(repositoryTitle(view.repository), "Why is this line here?", null),
    questionBox(view, q),
    fault && notice("This cannot be explained", fault),
    !why &&
      !fault &&
      note(
        "Type a file, FILE:LINE, FILE:LINE-LINE or a commit, and press Enter. Files are read as HEAD has them.",
      ),
    why &&
      why.total_lines > 1 &&
      note(`Agents wrote ${figure(why.agent_lines)} of these ${counted(why.total_lines, "line")}.`),
    why && [why, ...why.others].map((part) => partSection(part, now)),
    why && why.omitted > 0 && note(`${counted(why.omitted, "smaller part")} left out.`),
    blame && blameSection(blame, route),
  ];
  return { title: q || "Why", content };
}
