// The Worker's entry module. It does the one thing that Rust cannot do cheaply, which is to wait:
// with the body read here, a warm request is a single synchronous call into Wasm.
import * as wasm from "../../build/bindgen/index.js";

/** Longer bodies are read in Rust, once the caller is let in and the route's limit is known. */
const SHORT_BODY_BYTES = 16 * 1024;

export default {
  async fetch(request: Request, env: unknown): Promise<Response> {
    const { headers, method, url } = request;
    const length = method === "POST" ? Number(headers.get("content-length")) : 0;
    let body: Uint8Array | undefined;
    try {
      if (length > 0 && length <= SHORT_BODY_BYTES) body = await request.bytes();
    } catch {
      // The body was cut off. Rust finds that too, and says so in the route's protocol.
    }
    return wasm.serve(env, request, headers, method, url, body);
  },

  scheduled: (_event: unknown, env: unknown): Promise<void> => wasm.refresh(env),
};

/** The Durable Object that `wrangler.toml` binds as `TASKS`. */
export class TaskStore {
  readonly #shard: () => wasm.TaskShard;

  constructor({ storage }: { storage: unknown }, env: unknown) {
    let made: { instance: number; shard: wasm.TaskShard } | undefined;
    // A panic replaces the Wasm instance, and the shard goes with it.
    this.#shard = () => {
      const instance: number = wasm.__worker_init_state().instanceId;
      if (made?.instance !== instance) made = { instance, shard: new wasm.TaskShard(storage, env) };
      return made.shard;
    };
  }

  async fetch(request: Request): Promise<Response> {
    const order = await request.text();
    return this.#shard().serve(order);
  }

  alarm(): void {
    this.#shard().sweep();
  }
}
