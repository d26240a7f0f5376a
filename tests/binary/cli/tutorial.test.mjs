import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import test from "node:test";

import { program, shellBlocksOf, until } from "../support/home.mjs";
import { startTerminal } from "../support/keys.mjs";
import { WorkerHome } from "../support/worker_home.mjs";

/** A shell that stops at the first command that fails. */
class Terminal {
  constructor(t, home) {
    // Commands come on descriptor 3, so that none of them can read the next from its input.
    this.shell = startTerminal(t, home, "cat <&3 | sh -e /dev/fd/4 4<&0 < /dev/tty");
    const input = this.shell.stdout;
    this.lines = createInterface({ input, crlfDelay: Infinity })[Symbol.asyncIterator]();
    this.screen = "";
    t.after(() => this.shell.stdio[3].end());
  }

  async type(script) {
    this.shell.stdio[3].write(`trap 'echo FAILED' EXIT\n${script}\necho DONE\n`);
    for (let line; (line = (await this.lines.next()).value) !== "DONE"; this.screen += `${line}\n`)
      assert.notEqual(line ?? "FAILED", "FAILED", this.screen);
  }
}

test("the tutorial takes two terminals from a request to a landed commit", async (t) => {
  const home = new WorkerHome(t, { PATH: `${dirname(program)}:${process.env.PATH}` });
  home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
  const [first, second] = [new Terminal(t, home), new Terminal(t, home)];
  for (const script of shellBlocksOf("docs/guides/tutorial.md")) {
    const terminal = script.startsWith("# Terminal 1") ? first : second;
    if (script.includes("meshledger approve "))
      await until(() => first.screen.includes("waits for the approval of lead"));
    await terminal.typing;
    terminal.typing = terminal.type(script);
    if (!script.includes("which now waits")) await terminal.typing;
  }

  assert.match(first.screen, /New passphrase of lead.*All tests pass.*unit failed.*Revision 1/s);
  assert.match(first.screen, /landed on main.*APPROVED.*Verdict: clean.*Verdict: CAUGHT/s);
  assert.match(second.screen, /return 1; }.*Passphrase of lead.*The council is ratified/s);
  assert.match(
    second.screen,
    /"payload": "I have upload.sh".*"holder": "alice".*No claim.*upload.sh +alice.*No commit/s,
  );
  assert.match(home.read("trial/keys/approvers/lead.pem"), /BEGIN ENCRYPTED PRIVATE KEY/);
  home.cwd = join(home.path, "trial/app");
  assert.equal(home.git("log", "--format=%s", "main"), "Retry uploads three times\nStart");
});
