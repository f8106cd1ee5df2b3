// Loopback servers that stand where a cloud's front door and its token server would.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";

export interface Seen {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

type Handler = (seen: Seen) => Response | Promise<Response>;

/** Serves until the test ends, and keeps every request. */
export async function startServer(t: TestContext, handle: Handler) {
  const calls: Seen[] = [];
  const server = createServer(async (request, response) => {
    const { method = "", url: path = "", headers } = request;
    const seen = { method, path, headers, body: await text(request) };
    calls.push(seen);
    const reply = await handle(seen);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  }).listen(0, "127.0.0.1");
  server.keepAliveTimeout = 600_000;
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, calls };
}

/** Passes a request on to the agent at `agentUrl`, whatever path it came to. */
export async function relay(agentUrl: string, { method, body }: Seen): Promise<Response> {
  const headers = { "a2a-version": "1.0" };
  const reply = await (method === "GET"
    ? fetch(`${agentUrl}/.well-known/agent-card.json`)
    : fetch(agentUrl, { method, headers, body }));
  return Response.json(await reply.json());
}
