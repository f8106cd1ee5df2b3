// `verify_conversion` on the official TypeScript MCP SDK, stateless and with JSON replies. The SDK
// wants a server and a transport for each request; all that can be shared is built once.

import { McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { z } from "zod";
import { verify } from "./tolerance.ts";

const TOOL = {
  description: "Checks a claimed conversion against the ECB's reference rates.",
  inputSchema: z.object({
    amount: z.string(),
    source_currency: z.string(),
    target_currency: z.string(),
    converted_amount: z.string(),
  }),
};

export default {
  async fetch(request: Request): Promise<Response> {
    const server = new McpServer({ name: "baseline", version: "1.0.0" });
    server.registerTool("verify_conversion", TOOL, (claim) => {
      const structuredContent = verify(claim);
      return {
        content: [{ type: "text", text: JSON.stringify(structuredContent) }],
        structuredContent,
      };
    });
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    return transport.handleRequest(request);
  },
};
