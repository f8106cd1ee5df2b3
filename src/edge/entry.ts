// The Worker's entry module. It does the one thing that Rust cannot do cheaply, which is to wait:
// with the body read here, a warm request is a single synchronous call into Wasm.
import * as wasm from "../../build/bindgen/index.js";

/** Longer bodies are read in Rust, once the caller is let in and the route's limit is known. */
const SHORT_BODY_BYTES = 16 * 1024;

/** How much of a refused upload is thrown away, and for how long. */
const DISCARD_BYTES = 32 * 1024 * 1024;
const DISCARD_MS = 400;

/** Answering in mid-upload resets the connection, and the caller never sees why it was refused. */
async function discard(body: ReadableStream<Uint8Array>): Promise<void> {
  const drain = async () => {
    let bytes = 0;
    for await (const piece of body.values({ preventCancel: true })) {
      bytes += piece.length;
      if (bytes > DISCARD_BYTES) return;
    }
  };
  const deadline = new Promise((resolve) => setTimeout(resolve, DISCARD_MS));
  await Promise.race([drain().catch(() => {}), deadline]);
}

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
    const answer: Response | Promise<Response> = wasm.serve(
      env,
      request,
      headers,
      method,
      url,
      body,
    );
    if (body || method !== "POST") return answer;
    const response = await answer;
    if (!response.ok && request.body?.locked === false) await discard(request.body);
    return response;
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
