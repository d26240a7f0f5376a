// The manual's links lead somewhere, and its index leads to every page.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { readSource } from "../support/home.mjs";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const notOurs = new Set([".git", "build", "node_modules"]);

const filesIn = (folder) =>
  readdirSync(join(root, folder), { withFileTypes: true })
    .filter((entry) => !notOurs.has(entry.name))
    .flatMap((entry) => {
      const name = join(folder, entry.name);
      return entry.isDirectory() ? filesIn(name) : [name];
    });

const files = filesIn(".");
const pages = files.filter((file) => file.endsWith(".md"));

const withoutCodeBlocks = (page) => readSource(page).replace(/^ *```.*?^ *```/gms, "");

/** As GitHub makes them: a repeated heading gets -1, -2 and so on. */
function anchorsOf(page) {
  const anchors = new Set();
  for (const [, heading] of withoutCodeBlocks(page).matchAll(/^#+ (.*)/gm)) {
    const plain = heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "");
    const first = plain.replaceAll(" ", "-");
    let anchor = first;
    for (let repeat = 1; anchors.has(anchor); ++repeat) anchor = `${first}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

/** A page's relative links, each with its file named from the top of the tree. */
function linksOf(page) {
  const prose = withoutCodeBlocks(page).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

function assertAllResolve(links) {
  assert.ok(links.length > 0, "no link was found");
  const resolves = ({ file, anchor }) =>
    existsSync(join(root, file)) && (!anchor || anchorsOf(file).has(anchor));
  const describe = ({ page, file, anchor }) => `${page}: ${file}${anchor ? `#${anchor}` : ""}`;
  assert.deepEqual(links.filter((link) => !resolves(link)).map(describe), []);
}

test("every relative link in a Markdown file leads to a file, and to a heading in it", () => {
  assertAllResolve(pages.flatMap(linksOf));
});

test("the index links to every page of the manual", () => {
  const index = "docs/README.md";
  const listed = new Set([index, ...linksOf(index).map((link) => link.file)]);
  const unlisted = pages.filter((page) => page.startsWith("docs/") && !listed.has(page));
  assert.deepEqual(unlisted, []);
});

test("every page that the source names exists", () => {
  // The tests are left out, because they make up such paths to claim.
  const sources = files.filter((file) => !file.startsWith("tests/") && !file.endsWith(".md"));
  const pagesNamedIn = (page) =>
    [...readSource(page).matchAll(/\b(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)].map(
      ([, file, anchor]) => ({ page, file, anchor }),
    );
  assertAllResolve(sources.flatMap(pagesNamedIn));
});
