// Checks that each header compiles alone.
//
//   node tests/headers.mjs COMPILER [OPTIONS] -- HEADER...
//
// Reading everything that a header includes takes Clang about three seconds. So each header is
// compiled on top of the precompiled form of the largest header that it includes itself. That adds
// no declaration which the header would not have seen anyway.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, normalize } from "node:path";
import { promisify } from "node:util";

const divide = process.argv.indexOf("--");
const [compiler, ...options] = process.argv.slice(2, divide);
const headers = new Set(process.argv.slice(divide + 1).map(normalize));
const scratch = mkdtempSync(join(tmpdir(), "meshledger-headers-"));

function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

const includesOf = remembered((header) =>
  headers.has(header) ? (readFileSync(header, "utf8").match(/(?<=^#include ["<])[^">]+/gm) ?? []) : [],
);
const reachOf = remembered(
  (header) => new Set(includesOf(header).flatMap((other) => [other, ...reachOf(other)])),
);
const baseOf = (header) =>
  includesOf(header)
    .filter((other) => headers.has(other))
    .sort((one, other) => reachOf(other).size - reachOf(one).size)[0];
const bases = new Set([...headers].map(baseOf));

const ready = [...headers].filter((header) => baseOf(header) === undefined);
const scratchFile = (header, extension) => join(scratch, header.replaceAll("/", "-") + extension);

async function compile(header) {
  const [source, base] = [scratchFile(header, ".h"), baseOf(header)];
  writeFileSync(source, `#include "${header}"\n`);
  try {
    await promisify(execFile)(compiler, [
      ...options,
      ...(base ? ["-include-pch", scratchFile(base, ".pch")] : []),
      ...(bases.has(header) ? ["-o", scratchFile(header, ".pch")] : ["-fsyntax-only"]),
      ...["-fpch-instantiate-templates", "-x", "c++-header", source],
    ]);
    ready.push(...[...headers].filter((other) => baseOf(other) === header));
  } catch (failure) {
    console.error(`${header} does not compile alone:\n${failure.stderr || failure.message}`);
    process.exitCode = 1;
  }
}

const running = new Set();
while (ready.length > 0 || running.size > 0) {
  while (ready.length > 0 && running.size < availableParallelism()) {
    const job = compile(ready.shift()).then(() => running.delete(job));
    running.add(job);
  }
  await Promise.race(running);
}
rmSync(scratch, { recursive: true });
if (!process.exitCode) console.log(`Each of ${headers.size} headers compiles alone.`);
