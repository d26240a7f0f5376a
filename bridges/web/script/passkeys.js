// What the page asks of a browser's passkeys. Bytes travel to and from the listener in base64.

import { Refused, Unanswered } from "./listener.js";
import { explanationOf, prose } from "./trouble.js";

/** ES256, Ed25519 and RS256, by their numbers in COSE. */
const passkeyAlgorithms = [-7, -8, -257];
/** Long enough to fetch a phone, and scan a code with it. */
const ceremonyTime = 300_000;

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));

/** @param {ArrayBuffer | null} bytes */
const toBase64 = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes ?? [])));

export const randomBytes = () => crypto.getRandomValues(new Uint8Array(32));

/** Throws in a browser that has none, such as the one inside a mail app. */
function credentialStore() {
  if (window.PublicKeyCredential) return navigator.credentials;
  throw new DOMException("this browser has no passkeys", "NotSupportedError");
}

/** @param {Invitation} invitation */
export async function makePasskey({ name, challenge }) {
  const made = await credentialStore().create({
    publicKey: {
      rp: { name: "meshledger" },
      // With the id of an earlier passkey, a device would overwrite that one.
      user: { id: randomBytes(), name, displayName: `${name} (meshledger)` },
      challenge: fromBase64(challenge),
      pubKeyCredParams: passkeyAlgorithms.map((alg) => ({ type: "public-key", alg })),
      authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
      timeout: ceremonyTime,
    },
  });
  const response = /** @type {AuthenticatorAttestationResponse} */ (
    /** @type {PublicKeyCredential} */ (made).response
  );
  return {
    authenticator_data: toBase64(response.getAuthenticatorData()),
    client_data: toBase64(response.clientDataJSON),
    public_key: toBase64(response.getPublicKey()),
  };
}

/**
 * @param {Passkey[]} passkeys Any of them may sign.
 * @param {string} challenge
 */
export async function signWithPasskey(passkeys, challenge) {
  const signed = await credentialStore().get({
    publicKey: {
      challenge: fromBase64(challenge),
      allowCredentials: passkeys.map(({ id }) => ({ type: "public-key", id: fromBase64(id) })),
      userVerification: "required",
      timeout: ceremonyTime,
    },
  });
  const response = /** @type {AuthenticatorAssertionResponse} */ (
    /** @type {PublicKeyCredential} */ (signed).response
  );
  return {
    authenticator_data: toBase64(response.authenticatorData),
    client_data: toBase64(response.clientDataJSON),
    signature: toBase64(response.signature),
  };
}

/**
 * A browser gives one error for most failures, so that a page cannot learn which passkeys it has.
 * @param {unknown} failure
 * @returns {Child}
 */
export function passkeyTrouble(failure) {
  if (failure instanceof Refused || failure instanceof Unanswered) return explanationOf(failure);
  const { name, message } = /** @type {Error} */ (failure);
  if (name !== "NotAllowedError" || /certificate/i.test(message))
    return prose(`The browser would not use a passkey here: ${message.replace(/\.$/, "")}.`);
  return "No passkey was used. Either the request was cancelled, or the device lacks the passkey, or it could not verify you by a fingerprint, a face or a PIN. Press again to retry.";
}
