// What git says of a change: its commits, and its patch file by file.

import { h } from "./dom.js";
import { counted, figure } from "./format.js";
import { at, badge, code, listed, muted, named, note, section, table } from "./parts.js";
import { tokensOf } from "./syntax.js";
import { commitCode } from "./work.js";

/** Characters that show as nothing, or that would reorder the code around them. */
const unseenCharacter = /((?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

/** @param {string} text */
export const revealed = (text) =>
  text.split(unseenCharacter).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const digits = piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return h("span", { class: "unseen" }, `U+${digits}`);
  });

/**
 * Each side is read on its own, since a comment or a string may begin on only one of them.
 * @param {string} path
 * @param {string} hunk
 */
function hunkRows(path, hunk) {
  const [header, ...lines] = hunk.split("\n").filter(Boolean);
  const [, oldStart, newStart] = header.match(/^@@ -(\d+)\S* \+(\d+)/) ?? [];
  /** @type {(sign: string, start: string) => () => [number, import("./syntax.js").Token[]]} */
  const side = (sign, start) => {
    const own = lines.filter((line) => line[0] === sign || line[0] === " ");
    const tokens = tokensOf(
      path,
      own.map((line) => line.slice(1)),
    );
    let taken = 0;
    return () => [Number(start) + taken, tokens[taken++]];
  };
  const [nextOld, nextNew] = [side("-", oldStart), side("+", newStart)];
  /** @type {(text: string) => Child} */
  const aside = (text) => h("div", { class: "aside" }, revealed(text));
  const rows = lines.map((line) => {
    const [sign] = line;
    if (!"-+ ".includes(sign)) return aside(line);
    const [before, after] = [sign === "+" ? null : nextOld(), sign === "-" ? null : nextNew()];
    const [number, tokens] = after ?? before ?? [0, []];
    const pieces = tokens.map(([text, kind]) =>
      kind ? h("span", { class: kind }, revealed(text)) : revealed(text),
    );
    const tag = { "+": "ins", "-": "del" }[sign] ?? "div";
    return h(
      tag,
      { class: "line", "data-number": number, "data-sign": sign },
      h("code", {}, pieces),
    );
  });
  return [aside(header), rows];
}

/** @param {ChangedFile} file */
function modeNote({ old_mode, mode }) {
  /** @type {Record<string, string>} */
  const kinds = {
    100644: "a plain file",
    100755: "executable",
    120000: "a link",
    160000: "a submodule",
  };
  if (!mode || mode === (old_mode ?? "100644")) return null;
  return muted(`${old_mode ? "now " : ""}${kinds[mode] ?? mode}`);
}

/** @param {{added: number, removed: number}} lines */
const lineCounts = ({ added, removed }) =>
  h(
    "span",
    { class: "counts" },
    h("span", { class: "good" }, `+${figure(added)}`),
    " ",
    h("span", { class: "bad" }, `−${figure(removed)}`),
  );

/**
 * @param {ChangedFile} file
 * @param {Child} elsewhere
 */
function fileCard(file, elsewhere) {
  const { path, old_path, status, patch } = file;
  return h(
    "details",
    { class: "card file", open: true, "data-key": path },
    h(
      "summary",
      {},
      listed(
        [
          h("code", {}, old_path && [named(revealed(old_path)), " → "], named(revealed(path))),
          status !== "modified" && muted(status),
          modeNote(file),
          file.is_flagged && badge("flagged", "judges the change"),
          !file.is_binary && lineCounts(file),
        ],
        " ",
      ),
    ),
    // Unlike ^, this takes no carriage return for the end of a line.
    patch && patch.split(/\n(?=@@)/).map((hunk) => hunkRows(path, hunk)),
    file.is_binary && note("It is binary, or too large to compare."),
    file.is_cut && note("Not all of it is shown. ", elsewhere),
  );
}

/** @param {ReadContent} content */
const commitList = ({ commits, commit_count }) =>
  commits.length > 0 &&
  section(
    counted(commit_count, "commit"),
    table(
      ["Commit", "Subject", "Author", "When"],
      commits.map(({ id, subject, author, time }) => [
        commitCode(id),
        h("span", { class: "words" }, subject),
        named(author),
        at(time),
      ]),
    ),
    commit_count > commits.length && note(`These are the newest ${figure(commits.length)}.`),
  );

/**
 * @param {ChangeContent} content
 * @param {string} command That which prints all of the patch.
 */
export function contentSections(content, command) {
  if ("absence" in content)
    return section("Files", note(`They cannot be shown: ${content.absence}.`));
  const { files, file_count, left_out, left_out_count } = content;
  const elsewhere = [code(command), " has it all."];
  /** @param {"added" | "removed"} side */
  const total = (side) => files.reduce((sum, file) => sum + file[side], 0);
  return [
    commitList(content),
    section(
      [
        `${counted(file_count, "file")} changed `,
        file_count === files.length &&
          lineCounts({ added: total("added"), removed: total("removed") }),
      ],
      content.has_uncommitted_work && note("This includes work that is not committed."),
      files.some((file) => file.is_flagged) &&
        note(
          "This change alters the tests, the CI or the settings that judge it. Check that it weakens nothing.",
        ),
      left_out_count > 0 &&
        note(
          `Left out for their size or number, or as repositories, ${counted(left_out_count, "uncommitted file")}: `,
          listed(left_out.map((path) => named(revealed(path)))),
        ),
      files.map((file) => fileCard(file, elsewhere)),
      file_count > files.length &&
        note(`Only the first ${figure(files.length)} are listed. `, elsewhere),
    ),
  ];
}
