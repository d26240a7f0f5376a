// SSH keys from the real ssh-keygen, a real ssh-agent, and a FIDO token in software.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { until } from "./home.mjs";
import { passphrase } from "./keys.mjs";

/** The options of ssh-keygen for each type of key. */
export const keyTypes = {
  ed25519: ["-t", "ed25519"],
  p256: ["-t", "ecdsa", "-b", "256"],
  p384: ["-t", "ecdsa", "-b", "384"],
  p521: ["-t", "ecdsa", "-b", "521"],
  rsa: ["-t", "rsa", "-b", "2048"],
  "ed25519-sk": ["-t", "ed25519-sk"],
  "ecdsa-sk": ["-t", "ecdsa-sk"],
};

/** Runs one of OpenSSH's programs in the home, and gives its output. */
export function openssh(home, program, args, { input = "", env } = {}) {
  const all = { PATH: process.env.PATH, ...home.env, ...env };
  return execFileSync(program, args, { env: all, input, encoding: "utf8", stdio: "pipe" });
}

/** From now on the home has a token, which is touched whenever a key asks for that. */
export function plugInToken(home) {
  if (home.env.SSH_SK_PROVIDER) return;
  const source = fileURLToPath(new URL("token.c", import.meta.url));
  home.env.SSH_SK_PROVIDER = join(home.path, "token.so");
  execFileSync("cc", ["-shared", "-fPIC", "-o", home.env.SSH_SK_PROVIDER, source, "-lcrypto"]);
}

/**
 * Makes the pair `name` and `name.pub` in the home. By default it has the passphrase that `unlock`
 * gives, and with `secret: ""` it has none. `line` is its public key, without the comment.
 */
export function sshKey(home, name, { type = "ed25519", secret = passphrase, options = [] } = {}) {
  const file = join(home.path, name);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (type.endsWith("-sk")) plugInToken(home);
  const usual = ["-q", "-a", "1", "-C", "on a laptop", "-N", secret, "-f", file];
  openssh(home, "ssh-keygen", [...usual, ...keyTypes[type], ...options]);
  const line = readFileSync(`${file}.pub`, "utf8").split(" ", 2).join(" ");
  return { file, pub: `${file}.pub`, line, secret };
}

/** The entry for a policy. */
export const sshEntry = (name, key) => `  - name: ${name}\n    ssh: "${key.line} on a laptop"\n`;

/** The variables with which OpenSSH has its prompts answered by this script. */
export const answeredBy = (home, name, script) => ({
  SSH_ASKPASS: home.write(name, `#!/bin/sh\n${script}\n`, 0o755),
  SSH_ASKPASS_REQUIRE: "force",
});

const typing = (home, key) => answeredBy(home, "type-passphrase", `echo '${key.secret}'`);

/** The armoured signature that ssh-keygen makes. */
export function sshSign(home, key, input, { namespace = "meshledger", options = [] } = {}) {
  const args = ["-q", "-Y", "sign", "-n", namespace, "-f", key.file, ...options];
  return openssh(home, "ssh-keygen", args, { input, env: typing(home, key) });
}

/** What `ssh-keygen -Y verify` prints. It throws if the signature is not good. */
export function sshVerify(home, key, input, signature) {
  const signers = home.write("allowed_signers", `voter ${key.line}\n`);
  const files = ["-f", signers, "-s", home.write("ballot.sig", signature)];
  const args = ["-Y", "verify", "-n", "meshledger", "-I", "voter", ...files];
  return openssh(home, "ssh-keygen", args, { input });
}

/**
 * Starts an agent for the home, which ends with the test. `confirm` is the script that answers for
 * a key that was added with -c: it allows a signature by succeeding.
 */
export async function startAgent(home, { confirm = "false" } = {}) {
  const socket = join(home.path, "agent.sock");
  const env = { PATH: process.env.PATH, ...answeredBy(home, "confirm", confirm) };
  const args = ["-D", "-a", socket, "-P", `${home.path}/*`];
  const agent = spawn("ssh-agent", args, { env, stdio: "ignore" });
  const ended = once(agent, "exit");
  home.servers.push({ kill: () => (agent.kill(), ended) });
  await until(() => existsSync(socket));
  home.env.SSH_AUTH_SOCK = socket;
  return {
    add: (key, ...options) =>
      openssh(home, "ssh-add", [...options, key.file], { env: typing(home, key) }),
    remove: (key) => openssh(home, "ssh-add", ["-d", key.pub]),
  };
}
