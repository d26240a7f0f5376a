// Lets the newer conformance runner start on Node.js 20. All that it needs of 22 is the name
// fs.globSync, which no scenario calls.

import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread) register(import.meta.url);

const fs = `export * from "node:fs"; export { default } from "node:fs"; export let globSync;`;

export const resolve = (specifier, context, next) =>
  specifier === "fs" && context.parentURL.includes("/conformance-modern/")
    ? { url: `data:text/javascript,${encodeURIComponent(fs)}`, shortCircuit: true }
    : next(specifier, context);
