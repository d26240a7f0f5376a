// Compares what the program gives today with the records in tests/frozen.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const frozen = (name) => fileURLToPath(new URL(`../../frozen/${name}`, import.meta.url));

const isObject = (value) => typeof value === "object" && value !== null;
const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
const idOrFile = /^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\/.*)$/;

/** Where `now` lacks or changes something that `then` has. */
export function losses(then, now, path = "") {
  if (!isObject(then) || !isObject(now)) return then === now ? [] : [path];
  return Object.keys(then).flatMap((key) => losses(then[key], now[key], `${path}/${key}`));
}

/** Each path within a value, with its JSON type. A key that is an id or a file is written as `*`. */
function typedPaths(value, path = "") {
  const step = (key) => (Array.isArray(value) ? "[]" : `.${key.replace(idOrFile, "*")}`);
  const members = isObject(value) ? Object.entries(value) : [];
  // The commit is null in a program that was built from an archive.
  const type = path.endsWith(".source_commit") ? typeOf(value ?? "") : typeOf(value);
  return [
    `${path || "."}: ${type}`,
    ...members.flatMap(([key, member]) => typedPaths(member, path + step(key))),
  ];
}

/** Collects facts about named outputs, such as ".agents[].id: string" about `fleet_status`. */
export class Samples {
  #facts = new Map();

  add(name, ...facts) {
    this.#facts.set(name, new Set([...(this.#facts.get(name) ?? []), ...facts]));
  }

  /** Adds the paths and types in a JSON text, and returns its value. */
  addJson(name, text) {
    // Parsing hides whether an integer was written as 1 or as 1.0, which a typed client refuses.
    const outsideStrings = text.replace(/"(?:[^"\\]|\\.)*"/g, "");
    assert.doesNotMatch(outsideStrings, /\.0+\b/, `${name} writes an integer as a fraction`);
    const value = JSON.parse(text);
    this.add(name, ...typedPaths(value));
    return value;
  }

  names() {
    return [...this.#facts.keys()].sort();
  }

  toJSON() {
    return Object.fromEntries(
      this.names().map((name) => [name, [...this.#facts.get(name)].sort()]),
    );
  }

  /** The facts that `record` has and the samples lack, and the reverse. */
  compare(record) {
    const lines = (facts) =>
      new Set(Object.entries(facts).flatMap(([name, all]) => all.map((fact) => `${name} ${fact}`)));
    const without = (some, others) => [...some].filter((line) => !others.has(line));
    const [then, now] = [lines(record), lines(this.toJSON())];
    return { lost: without(then, now), added: without(now, then) };
  }

  /** A lost fact always fails. A new fact fails until MESHLEDGER_FREEZE adds it to the file. */
  assertFrozen(file) {
    const { lost, added } = this.compare(JSON.parse(readFileSync(frozen(file), "utf8")));
    assert.equal(lost.length, 0, `these are in ${file}, and are gone:\n${lost.join("\n")}`);
    if (process.env.MESHLEDGER_FREEZE) {
      writeFileSync(frozen(file), `${JSON.stringify(this, null, 1)}\n`);
    } else {
      const advice = `run this again with MESHLEDGER_FREEZE=1 to add these to ${file}`;
      assert.equal(added.length, 0, `${advice}:\n${added.join("\n")}`);
    }
  }
}
