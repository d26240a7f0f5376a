// `meshledger dashboard`, in a terminal that tmux gives it, and in a pipe.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { Home, message, program, until } from "../support/home.mjs";
import { Terminal } from "../support/terminal.mjs";

/** The shell notes the terminal's modes before and after, and the exit status. */
function dashboardIn(home, args = "", variables = "") {
  const script = `trap : INT; echo before; stty -g > modes
    ${variables} sh -c 'echo $$ > pid; exec "${program}" dashboard ${args}'
    echo "exit $?"; stty -g | cmp - modes && echo modes restored`;
  return new Terminal(home, script, { columns: 130, rows: 30 });
}

function twoTeams(t) {
  const home = new Home(t);
  const [red, blue] = ["red", "blue"].map((fleet) => {
    const { token, fleet_id, agent_id } = home.call("join_fleet", { fleet, name: `${fleet}-lead` });
    const { message_id } = home.call("send_message", message({ fleet_id, to_agent_id: agent_id }));
    home.call("receipt", { token, message_id, action: `${fleet}-action` });
    return { fleet_id, short: fleet_id.slice(-8) };
  });
  return { home, red, blue };
}

test("it is live, and keys choose a fleet, scroll and show receipts", async (t) => {
  const { home, red, blue } = twoTeams(t);
  const terminal = dashboardIn(home, "--interval 600000");
  await terminal.shows(/all fleets/, /Fleets \(2\)/, /blue-lead.*\n.*red-lead/, /Events \(11\)/);

  terminal.press("Down", "Down", "r");
  const chosen = await terminal.shows(
    new RegExp(`> ${red.short}`),
    /Receipts \(1\)/,
    /Events \(4\)/,
  );
  assert.doesNotMatch(chosen, /blue-lead|blue-action/);
  terminal.press("Up");
  await terminal.shows(new RegExp(`fleet ${blue.short}`), /blue-lead/);

  terminal.press("a", "r");
  home.call("send_messages", { messages: Array(60).fill(message()) });
  await terminal.shows(/all fleets/, /Events \(1–\d+ of 50\)\n.*\n +70 /);
  terminal.press("Tab", "Tab", "Down");
  await terminal.shows(/▶ Events \(2–\d+ of 50\)\n.*\n +69 /);
  terminal.press("End");
  await terminal.shows(/–50 of 50/, /\n +21 .*\n q quit/);
});

test("it survives any size, and aligns wide characters", async (t) => {
  const home = new Home(t);
  for (const name of ["审查员", "🚀", "plain"])
    home.call("join_fleet", { fleet: "team", name, role: "reviewer" });
  const letter = {
    fleet_id: "team",
    from_agent_id: "plain",
    to_agent_id: "🚀",
    type: "alert",
    payload: "p",
  };
  const { message_id } = home.call("send_message", letter);
  home.call("receipt", { message_id, agent_id: "team/🚀", action: "\x1b[2J\x1b]0;\x07" });
  const terminal = dashboardIn(home);
  await terminal.shows(
    / 审查员  \w{8} /,
    / 🚀      \w{8} /,
    / plain   \w{8} /,
    /\\u001b\[2J\\u001b]0;/,
  );

  // 15 columns end in the middle of a wide character.
  for (const [width, height] of [
    [15, 20],
    [1, 1],
    [40, 4],
    [200, 60],
  ]) {
    terminal.tmux("resize-window", "-x", `${width}`, "-y", `${height}`);
    if (width === 15) await terminal.shows(/\n  \w{8}  审\n/, /\n q quit.*\n$/);
    if (height === 4) await terminal.shows(/^ meshledger.*\n▶ Fleets.*\n.*\n q quit.*\n$/);
  }
  const screen = await terminal.shows(/审查员/, /agent_joined/, /\n q quit.*\n$/);
  assert.equal(screen.split("\n").length, 61);
});

for (const [ending, end] of Object.entries({
  q: (terminal) => terminal.press("q"),
  "Ctrl-C": (terminal) => terminal.press("C-c"),
  SIGTERM: (_, home) => process.kill(Number(home.read("pid")), "SIGTERM"),
})) {
  test(`${ending} restores the terminal, and exits 0`, async (t) => {
    const { home } = twoTeams(t);
    const terminal = dashboardIn(home);
    await terminal.shows(/q quit/);
    end(terminal, home);
    assert.doesNotMatch(await terminal.shows(/^before\n.*exit 0\nmodes restored/), /Fleets/);
    assert.equal(terminal.tmux("display", "-p", "#{cursor_flag}#{alternate_on}"), "10\n");
  });
}

test("a terminal that it cannot draw in is named, and left as it was", async (t) => {
  const { home } = twoTeams(t);
  const terminal = dashboardIn(home, "", "TERM=dumb");
  await terminal.shows(/cannot place its cursor; use --once\nexit 2\nmodes restored/);
});

test("--once prints plain text, and --fleet keeps every panel to that fleet", (t) => {
  const { home, red } = twoTeams(t);
  const once = (...args) => home.text(["dashboard", "--once", ...args]);
  assert.match(
    once("--events", "2"),
    /^Needs attention \(0\)\n\nFleets \(2\).*Agents \(2\).*Events \(2\)(\n.*){3}\n$/s,
  );
  assert.doesNotMatch(once(), /Receipts|\x1b/);
  assert.match(once("--receipts", "--receipt-limit", "1"), /Receipts \(1\)\n.*\n.*blue-action/);

  // The fleet's events lie beyond those that are skimmed.
  for (let batch = 0; batch < 3; ++batch)
    home.call("send_messages", { messages: Array(1000).fill(message()) });
  for (const name of ["red", red.short, red.fleet_id]) {
    const text = once("--fleet", name, "--receipts");
    assert.match(text, /Fleets \(1\).*red-lead.*Events \(4\).*fleet_created.*Receipts \(1\)/s);
    assert.doesNotMatch(text, /blue/);
  }
  const unknown = home.run(["dashboard", "--once", "--fleet", "green"]);
  assert.deepEqual([unknown.status, /there is no fleet green/.test(unknown.stderr)], [0, true]);
  assert.match(
    home.failure(2, ["dashboard", "--interval", "0"]),
    /--interval must be a whole number from 1/,
  );
  home.write("broken/log.mdb", "no ledger".repeat(5000));
  assert.match(home.failure(1, ["dashboard", "--once", "--ledger", "broken"]), /log\.mdb/);
});

test("in a pipe it waits for a ledger, and prints each change", async (t) => {
  const home = new Home(t);
  const args = ["dashboard", "--poll-only", "--interval", "20"];
  const child = spawn(program, args, { env: home.env });
  home.servers.push(child);
  let text = "";
  child.stdout.on("data", (more) => (text += more));
  assert.match(String(await once(child.stderr, "data")), /no ledger .* yet; waiting/);
  assert.ok(!home.has(".local"));
  for (const count of [2, 3]) {
    home.call("send_message", message());
    await until(() => text.includes(`Events (${count})`));
  }
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.equal(text.match(/Events \(2\)/g).length, 1);
});
