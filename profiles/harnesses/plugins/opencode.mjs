// OpenCode's plugin. A `tool.execute.before` handler that throws blocks the call, and tells the
// model why.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";

import { decide, tell } from "./hook.mjs";

/**
 * @typedef {{tool: string, sessionID: string, callID: string}} Call
 * @typedef {Record<string, unknown>} Args
 * @typedef {{input: Partial<Call>, output: {args: Args}, decided?: Args}} Allowed
 * @typedef {{id: string, sessionID: string, permission: string, metadata: Args,
 *            tool?: {callID: string}}} Prompt
 * @typedef {Call & {type: string, state: {status: string, error: string}}} Part
 * @typedef {{type: "permission.asked", properties: Prompt} |
 *           {type: "message.part.updated", properties: {part: Part}}} Event
 * @typedef {{output?: string, metadata?: Args, content?: {text?: string}[]}} Result
 * @typedef {{_client: {post(request: {url: string, body: object}): Promise<unknown>}}} Client
 */

/**
 * The files that OpenCode reads into a sub-agent's prompt, with no call, where that says "@file".
 * @param {string} prompt
 * @param {string} worktree
 * @returns {string[]}
 */
function attachments(prompt, worktree) {
  const mentions = prompt.match(/(?<=(?<![\w`])@)\.?[^\s`,.]*(?:\.[^\s`,.]+)*/g) ?? [];
  return mentions
    .filter((name) => name !== "")
    .map((name) => resolve(worktree, name.replace(/^~(?=\/)/, homedir)))
    .filter((path) => existsSync(path));
}

/**
 * @param {{client: Client, directory: string, worktree: string}} project
 * @param {{prompts?: "answer" | "report"}} options
 * @returns {Promise<object>}
 */
export default async function ({ client, directory: cwd, worktree }, { prompts } = {}) {
  /** @type {Map<string, Allowed>} The calls that were allowed and have not ended. */
  const running = new Map();
  /** @type {(call: {sessionID: string, callID?: string}) => string} */
  const keyOf = ({ sessionID, callID }) => `${sessionID} ${callID}`;

  /** @param {Prompt} prompt */
  async function prompted(prompt) {
    const { id, sessionID, permission, metadata, tool } = prompt;
    // `opencode run` refuses at once every prompt of its own sessions. This leaves one to us.
    if (prompts === "answer") prompt.sessionID += id;
    const key = keyOf({ sessionID, ...tool });
    /** @type {Allowed} */
    const call = running.get(key) ?? {
      input: { tool: permission, sessionID },
      output: { args: metadata },
    };
    const { input, output, decided } = call;
    Object.assign(output.args, decided);
    // A refusal is no failure of the tool.
    running.delete(key);
    const body = await tell({ input, output, event: "permission.asked", cwd }).then(
      ({ accepted }) => ({ reply: accepted ? "once" : "reject" }),
      (error) => ({ reply: "reject", message: error.message }),
    );
    if (body.reply === "once" && tool) running.set(key, call);
    if (prompts === "answer") await client._client.post({ url: `/permission/${id}/reply`, body });
  }

  /** @param {Part} part */
  async function changed({ type, tool, sessionID, callID, state }) {
    const input = { tool, sessionID, callID };
    if (type !== "tool" || state.status !== "error" || !running.delete(keyOf(input))) return;
    await tell({ event: "tool.error", input, output: { output: state.error } });
  }

  // It was set for OpenCode alone, which has read it by now.
  if (process.env.XDG_CONFIG_HOME?.endsWith("/opencode/user")) delete process.env.XDG_CONFIG_HOME;
  // OpenCode runs on without a plugin that fails to load, but gets no model until it has sent this.
  await tell({ event: "start" });
  return {
    /** @type {(input: Call, output: {args: Args}) => Promise<void>} */
    "tool.execute.before": async (input, output) => {
      const args = { ...output.args };
      if (input.tool === "task") args.attachments = attachments(String(args.prompt), worktree);
      await decide({ input, output: { args }, cwd }, output.args);
      running.set(keyOf(input), { input, output, decided: { ...output.args } });
      // OpenCode prompts for the programs that a line runs, and "> file" runs none. The prompt
      // undoes this.
      if (prompts && input.tool === "bash") output.args.command = `:; ${output.args.command}`;
    },

    /** @type {(input: Call, output: Result) => Promise<void>} */
    "tool.execute.after": async (input, { output, metadata, content }) => {
      running.delete(keyOf(input));
      output ??= content?.map((part) => part.text).join("\n");
      await tell({ input, output: { output, metadata: { exit: metadata?.exit } } });
    },

    /** @type {(input: {event: Event}) => Promise<void>} */
    event: async ({ event }) => {
      if (event.type === "permission.asked" && prompts) await prompted(event.properties);
      if (event.type === "message.part.updated") await changed(event.properties.part);
    },
  };
}
