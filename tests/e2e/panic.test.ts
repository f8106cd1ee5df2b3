// No input is known to cause a panic, so this one is a trap sprung beneath a call out of the Wasm.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { launch } from "../../cli/miniflare.ts";
import { ROOT } from "../../cli/paths.ts";
import { a2aSend, CLAIM, rpc, toolCall } from "../support/calls.ts";
import { readReply } from "../support/worker.ts";

/** `(module (func unreachable) (start 0))` */
const TRAP = Buffer.from("0061736d01000000010401600000030201000801000a05010300000b", "hex");

const TRAPPED_ENTRY = `
import trap from "./trap.wasm";
export * from "./index.js";
export { default } from "./index.js";

const { get } = Headers.prototype;
Headers.prototype.get = function (name) {
  const value = get.call(this, name);
  if (value === "trap") new WebAssembly.Instance(trap);
  return value;
};`;

test("the request after a panic is answered, and tasks are kept", async (t) => {
  const modules = [
    { type: "ESModule", path: join(ROOT, "build/entry.js"), contents: TRAPPED_ENTRY },
    { type: "CompiledWasm", path: join(ROOT, "build/trap.wasm"), contents: TRAP },
  ];
  const { directUrl, close } = await launch({
    directPort: 0,
    vars: { FRANKFURTER_URL: "off", FIXED_NOW: "2026-11-23T18:00:00Z" },
    customise: (built: any) => ({ ...built, modules: [...modules, ...built.modules] }),
    onLog() {},
  });
  t.after(close);
  const post = async (path: string, body: unknown) =>
    readReply(await fetch(directUrl + path, { method: "POST", body: JSON.stringify(body) }));

  const { id } = (await post("/a2a", a2aSend({ text: "Convert 100 EUR" }))).json.result.task;
  const verify = toolCall("verify_conversion", CLAIM);
  // The Wasm asks for the media type of a body that is not JSON.
  const trapped = { method: "POST", body: "{", headers: { "content-type": "trap" } };
  for (let round = 0; round < 3; round++) {
    assert.equal((await fetch(`${directUrl}/a2a`, trapped)).status, 500);
    assert.equal((await post("/mcp", verify)).json?.result.structuredContent.verdict, "confirmed");
    assert.equal((await post("/a2a", rpc("GetTask", { id }))).json?.result.id, id);
  }
});
