// Pi's extension. A `tool_call` handler that throws blocks the call, and tells the model why.
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";

import { decide, tell } from "./hook.mjs";

/**
 * @typedef {{input: Record<string, unknown>, content?: {text?: string}[]}} Event
 * @typedef {{cwd: string, sessionManager: {getSessionId(): string}}} Context
 * @typedef {(event: Event, context: Context) => Promise<void>} Handler
 */

/**
 * The file that Pi will open. To its tools "@.envrc" is `.envrc`, and all spaces are alike.
 * @param {string} path
 * @param {string} cwd
 * @returns {string}
 */
function fileMeant(path, cwd) {
  const plain = path
    .replace(/^@/, "")
    .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ")
    .replace(/^~(?=\/|$)/, homedir);
  return isAbsolute(plain) ? plain : resolve(cwd, plain);
}

/**
 * @param {Event} event
 * @param {Context} context
 * @returns {object}
 */
function located(event, { cwd, sessionManager }) {
  return { ...event, cwd, sessionId: sessionManager.getSessionId() };
}

/** @param {{on(name: string, handler: Handler): void}} pi */
export default function (pi) {
  pi.on("session_start", async (event, context) => {
    await tell(located(event, context));
  });

  pi.on("tool_call", async (event, context) => {
    const input = { ...event.input };
    if (typeof input.path === "string") input.path = fileMeant(input.path, context.cwd);
    await decide(located({ ...event, input }, context), event.input);
  });

  pi.on("tool_result", async (event, context) => {
    // Images are left out.
    const content = event.content?.filter((part) => part.text !== undefined);
    await tell(located({ ...event, content }, context));
  });
}
