import assert from "node:assert/strict";
import { test } from "node:test";

import { ApprovalHome } from "../support/approval_home.mjs";

test("lines of a patch that differ in any byte look different", (t) => {
  const home = new ApprovalHome(t);
  const shown = [
    ["\tcc", "⇥   cc"],
    ["    cc", "    cc"],
    ["⇥   cc", "\\u21e5   cc"],
    ["cc  ", "cc␣␣"],
    ["cc \t", "cc␣⇥   "],
    [" ", "␣"],
    ["cc\r", "cc\\u000d"],
    ["cc\\u000d", "cc\\u005cu000d"],
    ["cc\\u005cu000d", "cc\\u005cu005cu000d"],
    ["\\n \\u00e9 \\x1b \\", "\\n \\u00e9 \\x1b \\"],
    ["c\u200bc\u00a0\u00ad\ufeff", "c\\u200bc\\u00a0\\u00ad\\ufeff"],
    ["\u3164\ufe0f\u2800\u202e\u{e0041}", "\\u3164\\ufe0f\\u2800\\u202e\\U000e0041"],
    [Buffer.from([0xe9, 0x41, 0xe8]), "\\xe9A\\xe8"],
    ["\\xe9", "\\u005cxe9"],
    ["p\u0430ss", "p\u0430ss\n? not ASCII: U+0430 at 2"],
    ["e\u0301", "e\u0301\n? not ASCII: U+0301 at 2"],
    ["日本語", "日本語"],
  ];
  const lines = shown.flatMap(([line]) => [Buffer.from(line), Buffer.from("\n")]);
  home.commit("Makefile", Buffer.concat([...lines, Buffer.from("end")]));
  const text = home.vote(home.propose(), "lead");
  assert.equal(
    text.match(/^@@.*?\n(.*?)\n\\ No newline at end of file/ms)[1],
    [...shown.map(([, marked]) => `+${marked}`), "+end"].join("\n"),
  );
  assert.match(text, /⇥ is a tab/);

  home.commit("plain");
  assert.doesNotMatch(home.vote(home.propose(), "lead"), /is a tab/);
});
