// The scenarios of the official MCP conformance suite that apply to a server with only tools.
// The others call tools, prompts and resources that exist only in the suite's own example server.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { ROOT } from "../../cli/paths.ts";
import { startWorker } from "../support/worker.ts";

const SUITE = join(ROOT, "node_modules/.bin/conformance");

const worker = await startWorker();
after(() => worker.close());

for (const scenario of ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]) {
  test(`MCP conformance: ${scenario}`, async () => {
    const args = [SUITE, "server", "--url", `${worker.url}/mcp`, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  });
}
