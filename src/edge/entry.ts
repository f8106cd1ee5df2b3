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

/** A panic replaces the Wasm instance, and with it the Rust half of every Durable Object. */
export class TaskStore {
  readonly #current: () => wasm.TaskStore;

  constructor(state: unknown, env: unknown) {
    let made: { instance: number; store: wasm.TaskStore } | undefined;
    this.#current = () => {
      const instance: number = wasm.__worker_init_state().instanceId;
      if (made?.instance !== instance) made = { instance, store: new wasm.TaskStore(state, env) };
      return made.store;
    };
  }

  fetch(request: Request): Promise<Response> {
    return this.#current().fetch(request);
  }

  alarm(): Promise<unknown> {
    return this.#current().alarm();
  }
}
