// Calls Cordon's hook client for a harness that has plugins but no command hooks.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

/** @type {{program: string, dialect: string, seconds: number}} */
const hook = JSON.parse(readFileSync(new URL("hook.json", import.meta.url), "utf8"));

// A timer any longer than this fires at once.
const longestTimer = 2 ** 31 - 1;

/**
 * Resolves to what the hook printed if it exits 0. Anything else, a crash or silence too, is thrown.
 * @param {object} event
 * @returns {Promise<string>}
 */
export async function tell(event) {
  const client = spawn(hook.program, [hook.dialect], {
    cwd: "/",
    timeout: Math.min(hook.seconds * 1000, longestTimer),
    killSignal: "SIGKILL",
  });
  /** @type {Promise<number | string | null>} */
  const ended = new Promise((resolve, reject) => {
    client.on("error", reject).on("exit", (code, signal) => resolve(code ?? signal));
  });
  // A client that stops reading says why in its status.
  client.stdin.on("error", () => {}).end(JSON.stringify(event));
  const [status, out, reason] = await Promise.all([ended, text(client.stdout), text(client.stderr)]);
  if (status !== 0) throw new Error(reason.trim() || `Cordon's hook gave no verdict (${status})`);
  return out;
}

/**
 * Throws unless the call may run, and applies a rewrite to `input` in place.
 * @param {object} event
 * @param {Record<string, unknown>} input
 * @returns {Promise<void>}
 */
export async function decide(event, input) {
  const reply = await tell(event);
  if (reply === "") return;
  /** @type {{input?: object}} */
  const { input: rewritten } = JSON.parse(reply);
  if (!rewritten) throw new Error("Cordon's hook gave no verdict");
  for (const key of Object.keys(input)) Reflect.deleteProperty(input, key);
  Object.assign(input, rewritten);
}
