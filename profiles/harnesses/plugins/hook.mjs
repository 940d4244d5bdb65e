// Calls Cordon's hook client for a harness that has plugins but no command hooks.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

/** @type {{program: string, arguments: string[], milliseconds?: number}} */
const hook = JSON.parse(readFileSync(new URL("hook.json", import.meta.url), "utf8"));

/** @type {(why: unknown) => Error} */
const noVerdict = (why) => new Error(`Denied, because Cordon's hook gave no verdict: ${why}`);

/**
 * Resolves to the hook's reply, which may be empty. A denial, a crash, silence or junk is thrown.
 * @param {object} event
 * @returns {Promise<Record<string, unknown>>}
 */
export async function tell(event) {
  const client = spawn(hook.program, hook.arguments, {
    timeout: hook.milliseconds,
    killSignal: "SIGKILL",
  });
  /** @type {Promise<unknown>} */
  const ended = new Promise((resolve) => {
    client.on("error", resolve).on("exit", (code, signal) => resolve(code ?? signal));
  });
  // A client that stops reading says why in its status.
  client.stdin.on("error", () => {}).end(JSON.stringify(event));
  const [status, out, err] = await Promise.all([ended, text(client.stdout), text(client.stderr)]);
  if (status === 2 && err !== "") throw new Error(err.trim());
  if (status !== 0) throw noVerdict(status);
  if (out !== "" && !out.startsWith('{"')) throw noVerdict("its reply is not an object");
  return JSON.parse(out || "{}");
}

/**
 * Throws unless the call may run, and applies a rewrite to `input` in place.
 * @param {object} event
 * @param {Record<string, unknown>} input
 * @returns {Promise<void>}
 */
export async function decide(event, input) {
  const { rewritten } = await tell(event);
  if (!rewritten) return;
  for (const key of Object.keys(input)) Reflect.deleteProperty(input, key);
  Object.assign(input, rewritten);
}
