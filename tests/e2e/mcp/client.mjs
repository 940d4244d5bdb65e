// Drives `cordon mcp` with the official client.
//
//   client.mjs PACKAGES VERSION CORDON...
//
// PACKAGES is the directory that holds node_modules.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

const [packages, version, command, ...args] = process.argv.slice(2);
const require = createRequire(`${packages}/`);
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const client = new Client(
  { name: "test", version: "1" },
  version >= "2026" ? { versionNegotiation: { mode: { pin: version } } } : {},
);
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
assert.equal(client.getNegotiatedProtocolVersion(), version);

async function call(name, input = {}) {
  const result = await client.callTool({ name, arguments: input });
  assert.ok(!result.isError, result.content[0].text);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

async function refusal(name, input) {
  const result = await client.callTool({ name, arguments: input });
  assert.ok(result.isError, result.content[0].text);
  return result.content[0].text;
}

const script = (name, text) => ({ profile: "exec", name, command: ["sh", "-c", text] });

async function finish(worker) {
  let result;
  do result = await call("wait_worker", { worker });
  while (result.state === "running");
  return result;
}

async function stall(name) {
  const work = "git commit -qm half --allow-empty; touch ready; exec sleep 600";
  await call("start_worker", script(name, work));
  while (!existsSync(`../project.worktrees/cordon-${name}/ready`)) await sleep(20);
}

const { tools } = await client.listTools();
assert.deepEqual(tools[0].inputSchema.properties.profile.enum, ["exec"]);

const work = String.raw`echo saved >a; git add a; git commit -qm a; echo loose >b; seq 20000 >long
  printf 'red \033[31m'`;
await call("start_worker", script("writer", work));
const written = await finish("writer");
assert.equal(written.state, "completed");
assert.equal(written.branch, "cordon/writer");
assert.deepEqual(written.changed_files, ["a", "b", "long"]);
assert.equal(written.output, String.raw`red \x1b[31m`);
assert.deepEqual(await call("worker_result", { worker: "writer" }), written);

let diff = "";
for (let offset = 0; offset !== undefined; ) {
  const page = await call("worker_diff", { worker: "writer", offset });
  diff += page.diff;
  offset = page.next_offset;
}
assert.match(diff, /^\+saved$[^]*^\+loose$[^]*^\+20000$/m);
assert.equal(diff.match(/^\+\d+$/gm).length, 20000);
assert.doesNotMatch((await call("worker_diff", { worker: "writer", path: "b" })).diff, /saved/);
assert.match(await refusal("start_worker", script("writer", "true")), /is taken/);

await stall("stopped");
assert.match(await refusal("start_worker", script("extra", "true")), /allows 1 at once/);
assert.match(await refusal("worker_diff", { worker: "stopped" }), /still running/);
const waited = await call("wait_worker", { worker: "stopped", timeout_seconds: 0.01 });
assert.equal(waited.state, "running");
assert.equal((await call("stop_worker", { worker: "stopped" })).cause, "operator_stop");

await stall("abandoned");
const { workers } = await call("list_workers");
assert.deepEqual(
  workers.map(({ state }) => state),
  ["completed", "stopped", "running"],
);
await client.close();
