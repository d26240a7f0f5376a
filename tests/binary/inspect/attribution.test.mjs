// Precision and recall of `blame`, on seeded histories in which every line's author is known.
// docs/internals/performance.md has the figures, which MESHLEDGER_THOROUGH=1 measures.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";

import { isThorough, seeded } from "../support/home.mjs";
import { authorsOf, PlayedSession } from "../support/played_session.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

/** Real code of a pinned version, so that lines repeat as they really do. A history uses a block once. */
const sources = new URL("../node_modules/eslint/lib/rules/", import.meta.url);
const blocks = readdirSync(sources)
  .filter((name) => name.endsWith(".js"))
  .sort()
  .flatMap((name) => readFileSync(new URL(name, sources), "utf8").split("\n\n"))
  .filter((block, index, all) => all.indexOf(block) === index)
  .map((block) => block.trimEnd().split("\n"))
  .filter((lines) => lines.length >= 3 && lines.length <= 25);

const essence = (text) => text.replace(/\s/g, "");

/** Each file is a list of `{text, author}`. Two agents and a person take turns at them. */
class History {
  constructor(t, seed) {
    this.random = seeded(seed * 7919);
    this.unused = [...blocks];
    this.home = new WorkerHome(t);
    this.home.makeRepository();
    this.sessions = Object.fromEntries(
      ["alice", "bob"].map((name) => [name, new PlayedSession(this.home, name)]),
    );
    this.files = new Map();
    this.made = 0;
  }

  pick(items) {
    return items[this.random(items.length)];
  }

  block(author) {
    const [texts] = this.unused.splice(this.random(this.unused.length), 1);
    return [...texts, ""].map((text) => ({ text, author }));
  }

  /** By an edit tool, by a shell, or by hand. */
  save(author, name, lines) {
    this.files.set(name, lines);
    const content = lines.map(({ text }) => `${text}\n`).join("");
    const session = this.sessions[author];
    if (!session) this.home.write(`project/${name}`, content);
    else if (this.random(3) > 0) session.write(name, content);
    else session.shell(`cat > ${name} <<'END'\n${content}END`);
  }

  edit() {
    const author = this.pick(["alice", "bob", "person"]);
    if (this.files.size < 2 || this.random(12) === 0)
      return this.save(author, `f${++this.made}.js`, [
        ...this.block(author),
        ...this.block(author),
      ]);
    const [name, old] = this.pick([...this.files]);
    const lines = [...old];
    const place = this.random(lines.length);
    const gap = lines.findIndex(({ text }, index) => index >= place && text === "") + 1;
    const own = (text) => ({ text, author });
    this.pick([
      () => lines.splice(gap, 0, ...this.block(author)),
      () => lines.splice(gap, 0, ...this.block(author)),
      () => lines.splice(place, 0, ...this.block(author).slice(1, 2 + this.random(3))),
      () => lines.splice(place, 1, own(`${lines[place].text} // ${++this.made}`)),
      () => lines.splice(place, 1 + this.random(3), ...this.block(author).slice(0, 2)),
      () => lines.length > 20 && lines.splice(place, 1 + this.random(4)),
      // The very line that somebody else has written in another place.
      () => {
        const { text } = this.pick(lines);
        const isBeside = lines
          .slice(Math.max(place - 2, 0), place + 2)
          .some((each) => essence(each.text) === essence(text));
        if (!isBeside) lines.splice(place, 0, own(text));
      },
      () =>
        lines.forEach(
          (line, index) => (lines[index] = { ...line, text: line.text.replace(/^\s+/, "$&$&") }),
        ),
    ])();
    this.save(author, name, lines);
  }

  rename() {
    const [name, lines] = this.pick([...this.files]);
    const command = `mv ${name} f${++this.made}.js`;
    this.run(command);
    this.files.delete(name);
    this.files.set(`f${this.made}.js`, lines);
  }

  /** The person or an agent does it, which is to make no difference. */
  run(command) {
    const session = this.sessions[this.pick(["alice", "bob", "person"])];
    const identity = "git config user.name test; git config user.email test@example.com";
    return session ? session.shell(command) : this.home.shell(`${identity}; ${command}`);
  }

  commit(options = "") {
    this.run(`git add --all; git commit -q --allow-empty -m work ${options}`);
  }

  /** An attempt that is thrown away leaves edits on record that no commit has. */
  discardAttempt() {
    const kept = new Map(this.files);
    for (let edits = 0; edits < 2; ++edits) this.edit();
    for (const name of this.files.keys()) if (!kept.has(name)) rmSync(`${this.home.cwd}/${name}`);
    this.run("git checkout -q -- .");
    this.files = kept;
  }

  /** A branch of a few commits, which reaches main in one of git's ways after main has moved. */
  branch() {
    this.home.git("switch", "--force-create", "work");
    for (
      let commits = 1 + this.random(3), isFirst = true;
      commits > 0;
      --commits, isFirst = false
    ) {
      for (let edits = 1 + this.random(4); edits > 0; --edits) this.edit();
      if (this.random(6) === 0) this.rename();
      this.commit(!isFirst && this.random(3) === 0 ? "--amend" : "");
    }
    if (this.random(3) === 0) this.discardAttempt();
    this.run("git switch -q main");
    this.run("git commit -q --allow-empty -m meanwhile");
    this.run(
      this.pick([
        "git merge -q --squash work 2>&1; git commit -q --allow-empty -m squashed",
        "git rebase -q main work; git switch -q main; git merge -q --ff-only work",
        "git cherry-pick --allow-empty main..work",
        "git merge -q --no-ff --no-edit work",
      ]),
    );
  }

  /** Adds each line that is not blank to `counts`. */
  score(counts) {
    for (const [name, lines] of this.files) {
      authorsOf(this.home, name).forEach((said, index) => {
        const { text, author } = lines[index];
        if (!text.trim()) return;
        ++counts.lines;
        counts.byAgents += author !== "person";
        counts.givenToAgents += said !== "person" && said !== "unknown";
        counts.rightAgent += said === author && author !== "person";
        counts.givenToPerson += said === "person";
        counts.rightPerson += said === author && author === "person";
        if (said !== author)
          counts.misses.push(`${name}:${index + 1} ${author} as ${said}: ${text}`);
      });
    }
  }
}

test("of the lines that are given to an agent 99% are its own, and 95% of agents' lines are found", (t) => {
  const counts = {
    lines: 0,
    byAgents: 0,
    givenToAgents: 0,
    rightAgent: 0,
    givenToPerson: 0,
    rightPerson: 0,
    misses: [],
  };
  for (let seed = 1; seed <= (isThorough ? 40 : 5); ++seed) {
    const history = new History(t, seed);
    for (let branches = 0; branches < 12; ++branches) history.branch();
    history.score(counts);
    assert.deepEqual(history.home.verify().findings, []);
  }
  const { misses, ...figures } = counts;
  const precision = counts.rightAgent / counts.givenToAgents;
  const recall = counts.rightAgent / counts.byAgents;
  const ofPeople = counts.rightPerson / counts.givenToPerson;
  t.diagnostic(JSON.stringify({ precision, recall, ofPeople, ...figures }));
  assert.ok(precision >= 0.99 && recall >= 0.95 && ofPeople >= 0.98, misses.join("\n"));
});
