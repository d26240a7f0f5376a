// Finds the processes that a test has started, however far they have detached themselves.

import { readdirSync, readFileSync } from "node:fs";

/** The `pid` and `command` line of each live process that has a variable with this value. */
export function processesWithVariable(value) {
  return readdirSync("/proc").flatMap((pid) => {
    const read = (name) => readFileSync(`/proc/${pid}/${name}`, "utf8");
    try {
      if (!read("environ").includes(`=${value}\0`)) return [];
      return { pid: Number(pid), command: read("cmdline").replaceAll("\0", " ") };
    } catch {
      return [];
    }
  });
}

/** Returns how many there were. */
export function killAll(processes) {
  for (const { pid } of processes) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
  return processes.length;
}
