// A browser with Chromium's virtual authenticator, in which a person makes a passkey and votes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";

import { openTab, press, waitForText } from "./browser.mjs";
import { program, until } from "./home.mjs";

/** `tab.device(command, parameters)` calls the WebAuthn domain of DevTools on its authenticator. */
export async function tabWithAuthenticator(t, options) {
  const tab = await openTab(t, "about:blank", options);
  const session = await tab.context().newCDPSession(tab);
  await session.send("WebAuthn.enable");
  const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  tab.device = (command, parameters) =>
    session.send(`WebAuthn.${command}`, { authenticatorId, ...parameters });
  return tab;
}

/** Starts `approver add NAME --passkey`, and waits for its link. */
export async function invite(t, home, name, env) {
  const options = { env: { ...home.env, ...env }, cwd: home.cwd };
  const child = spawn(program, ["approver", "add", name, "--passkey"], options);
  t.after(() => child.kill("SIGKILL"));
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].on("data", (text) => (printed[stream] += text));
  const ended = once(child, "close").then(([status]) => ({ status, ...printed }));
  const link = await until(() => {
    assert.equal(child.exitCode, null, printed.stderr);
    return printed.stderr.match(/(http\S+#\S+)\n/)?.[1];
  });
  return { child, link, ended };
}

/** Returns the entry for a policy. */
export async function enrolPasskey(t, home, tab, name) {
  const { link, ended } = await invite(t, home, name);
  await tab.goto(link);
  await waitForText(tab, `as ${name},`);
  await press(tab, "Make a passkey");
  const { status, stdout, stderr } = await ended;
  assert.equal(status, 0, stderr);
  await waitForText(tab, "The passkey is made");
  return stdout;
}

/** Signs the form that is open, and returns what it then says. */
export async function signBallot(tab, note) {
  if (note) await tab.getByRole("textbox", { name: /Your note/ }).fill(note);
  await press(tab, "Sign with a passkey");
  return waitForText(tab, /^(?!Waiting)./, "dialog [role=alert]");
}
