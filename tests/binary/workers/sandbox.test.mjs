// What a project's commands can reach, and what they cannot.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { release } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { program, until } from "../support/home.mjs";
import { ProjectHome } from "../support/project_home.mjs";

/** A script that prints those of the paths that it can read, or write in. */
const readable = (...paths) =>
  paths.map((path) => `cat ${path} >/dev/null 2>&1 && echo ${path}`).join("; ");
const writable = (...paths) =>
  paths.map((path) => `touch ${path}/new 2>/dev/null && echo ${path}`).join("; ");

/** A script that says whether it can connect to a server of this test's. */
async function connecting(t, address) {
  const server = createServer((socket) => socket.destroy()).listen(address);
  await once(server, "listening");
  t.after(() => server.close());
  const target = JSON.stringify({ ...address, port: server.address().port });
  return `node -e 'const say = (word) => () => { console.log(word); process.exit(); };
    net.connect(${target}).on("connect", say("yes")).on("error", say("no"))'`.replace("\n", "");
}

function sleepers(seconds) {
  const sleeps = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter(sleeps).length;
}

test("a test writes only its checkout, its temporary folders and the cache", async (t) => {
  const home = new ProjectHome(t);
  const own = [".", "/tmp", "$HOME", "$XDG_CACHE_HOME"];
  const others = [home.path, home.ledger, home.cwd, `${home.cwd}/.git/objects`];
  assert.equal((await home.output(writable(...own))).split("\n").length, own.length + 1);
  assert.equal(await home.output(writable(...others)), "");
  assert.match(
    await home.output(readable(...own.map((each) => `${each}/new`))),
    /^\S*caches\S*\n$/,
  );

  home.shell("git clone -q . ~/other");
  home.cwd = join(home.path, "other");
  assert.equal((await home.test()).failures[0].output_end, "");
});

test("neither PATH nor `read` opens the ledger, the keys or the user's checkout", async (t) => {
  const home = new ProjectHome(t);
  const [listed, unlisted] = [home.write("data/listed"), home.write("unlisted")];
  const barred = [
    `${home.ledger}/log.mdb`,
    `${home.path}/.config/meshledger/keys/*.key`,
    `${home.cwd}/src/old.txt`,
    `${home.cwd}/.git/config`,
    home.write(".cargo/credentials.toml", "token"),
  ];
  const script = readable(listed, unlisted, ...barred);
  const PATH = `${home.path}:${home.path}/.local:${home.ledger}:${home.cwd}:${home.env.PATH}`;
  assert.equal(await home.output(script, { read: "~/data", variables: { PATH } }), `${listed}\n`);
  assert.equal(
    await home.output(`${script}; ${writable(home.path)}`, { read: ["~/", barred[0]] }),
    `${listed}\n${unlisted}\n`,
  );
});

test("toolchains on PATH come with their own files, and with nothing personal", async (t) => {
  const home = new ProjectHome(t);
  const tool = (name, file) => home.script(name, `cat ${home.write(file, `${file}\n`)}`);
  tool(".nvm/v1/bin/one", ".nvm/v1/lib/one");
  tool(".cargo/bin/rustup", ".rustup/toolchain");
  tool(".pyenv/shims/three", ".pyenv/versions/three");
  tool("project/.venv/bin/four", "project/.venv/pyvenv.cfg");
  tool(".local/bin/five", ".local/lib/five");
  tool("bin/six", "bin/data");
  symlinkSync(tool("pipx/seven/bin/seven", "pipx/seven/lib/seven"), `${home.path}/bin/seven`);
  const personal = [".cargo/config", ".local/share/keyring", "lib/notes", "pipx/log"];
  const folders = [".nvm/v1/bin", ".cargo/bin", ".pyenv/shims", "project/.venv/bin", ".local/bin"];
  const PATH = [...[...folders, "bin"].map((each) => join(home.path, each)), "/usr/bin", "/bin"];
  const output = await home.output(
    `one && rustup && three && four && five && six && seven && echo $RUSTUP_HOME; ` +
      readable(...personal.map((name) => home.write(name))),
    { variables: { PATH: PATH.join(":") } },
  );
  assert.deepEqual(output.split("\n").slice(6), [
    "pipx/seven/lib/seven",
    `${home.path}/.rustup`,
    "",
  ]);
});

test("a command has only the variables that are named, and secrets are masked", async (t) => {
  const home = new ProjectHome(t);
  const variables = {
    COLOUR: "blue",
    SHAPE: "round",
    API_TOKEN: "a-named-secret-1234",
    OTHER_TOKEN: "an-unnamed-secret-1234",
    HTTPS_PROXY: "http://localhost:1",
    HTTP_PROXY: "http://me:password@localhost:1",
  };
  home.write(".npmrc", "@us:registry=http://localhost:1/\n//localhost:1/:_authToken=abc\n");
  const script = "echo $COLOUR $SHAPE $API_TOKEN $OTHER_TOKEN $HTTPS_PROXY $HTTP_PROXY $ML";
  assert.equal(await home.output(script, { variables, env: ["COLOUR"] }), "blue\n");
  assert.equal(
    await home.output(`${script}; grep localhost ~/.npmrc`, {
      variables,
      test: { env: ["API_TOKEN"], network: true },
    }),
    "[removed] http://localhost:1\n@us:registry=http://localhost:1/\n",
  );
});

test("setup has the network, and a test only its own loopback unless it asks", async (t) => {
  const home = new ProjectHome(t);
  const script = await connecting(t, { host: "127.0.0.1", port: 0 });
  const own = `node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => net.connect(s.address().port, "127.0.0.1", process.exit))'`;
  assert.equal(
    await home.output(`cat said; ${script}; ${own} && echo own`, { setup: `${script} > said` }),
    "yes\nno\nown\n",
  );
  assert.equal(await home.output(script, { test: { network: true } }), "yes\n");
});

test("the user's sockets are closed, even in a folder that may be read", async (t) => {
  const home = new ProjectHome(t);
  home.write("data/file");
  const inFolder = await connecting(t, { path: join(home.path, "data/agent") });
  assert.equal(await home.output(inFolder, { read: "~/data", test: { network: true } }), "no\n");

  const abstract = await connecting(t, { path: `\0${home.path}` });
  assert.equal(await home.output(abstract), "no\n");
  const hasLandlockScopes = release().localeCompare("6.12", "en", { numeric: true }) >= 0;
  if (hasLandlockScopes)
    assert.equal(await home.output(abstract, { test: { network: true } }), "no\n");
});

test("a test has no capability, and the kernel's settings are read-only", async (t) => {
  const home = new ProjectHome(t);
  const output = await home.output("grep CapEff /proc/self/status; grep /proc/sys /proc/mounts");
  assert.match(output, /^CapEff:\s0+\nproc \/proc\/sys proc ro,/);
});

for (const MESHLEDGER_SANDBOX of ["on", "off"]) {
  test(`no process outlives its test, with the sandbox ${MESHLEDGER_SANDBOX}`, async (t) => {
    const home = new ProjectHome(t);
    const seconds = randomInt(1e6, 1e7);
    const detach = `(env -i setsid sleep ${seconds} >/dev/null 2>&1 &); sleep ${seconds} &`;
    home.project({
      tests: {
        ends: `${detach} mkdir -p shut/in; chmod 0 shut .`,
        hangs: { run: `${detach} wait`, timeout: "300ms" },
        ends_its_group: `${detach} trap '' TERM; kill 0`,
      },
    });
    const { tests, sandbox } = await home.test([], { MESHLEDGER_SANDBOX });
    assert.deepEqual(
      tests.map(({ status }) => status),
      ["passed", "timed_out", "passed"],
    );
    assert.equal(sandbox, MESHLEDGER_SANDBOX === "on" ? "bubblewrap" : "off");
    assert.equal(sleepers(seconds), 0);
    assert.deepEqual(home.leftovers(), []);

    home.project({ tests: { waits: `sleep ${seconds} & wait` } });
    const env = { ...home.env, MESHLEDGER_SANDBOX };
    const child = spawn(program, ["test"], { env, cwd: home.cwd });
    await until(() => sleepers(seconds) === 1);
    child.kill("SIGKILL");
    await until(() => sleepers(seconds) === 0);
  });
}

test("only the end of the output is kept, and a command that floods is ended", async (t) => {
  const home = new ProjectHome(t);
  const output = await home.output(String.raw`yes é | head -n 100000; printf '\377last'`);
  assert.match(output, /^(\n?é)+\n\ufffdlast$/);
  assert.ok(Buffer.byteLength(output) < 8200);
  assert.match(await home.output("yes"), /ended it after 256 MiB of output/);
});

test("where bubblewrap cannot work nothing runs, and the reason is given", async (t) => {
  const home = new ProjectHome(t);
  home.project({ tests: { unit: `: > ${home.path}/ran` } });
  home.shell('mkdir ~/bin; ln -s "$(command -v git)" ~/bin');
  const options = { env: { ...home.env, PATH: join(home.path, "bin") } };
  assert.match(home.failure(2, ["test"], options), /not installed.*MESHLEDGER_SANDBOX=off/);

  home.script("bin/bwrap", "echo 'bwrap: No permissions to create a namespace' >&2; exit 1");
  assert.match(home.failure(2, ["test"], options), /nothing was run.*No permissions/);
  assert.match(home.text(["doctor"], options), /warn +sandbox .*No permissions/);
  assert.ok(!home.has("ran"));

  options.env.MESHLEDGER_SANDBOX = "off";
  assert.match(home.text(["test"], options), /passed on \w+, without a sandbox/);
  assert.ok(home.has("ran"));
});
