// What workerd costs any MCP server: this reads what one must read, and sends a fixed reply of the
// same length as ours.

const REPLY = "ok".padEnd(1300);
let options: Response | undefined;

export default {
  fetch(request: Request): Promise<Response> {
    for (const name of ["content-length", "origin", "accept", "mcp-protocol-version"]) {
      request.headers.get(name);
    }
    options ??= new Response(null, {
      headers: { "content-type": "application/json", "access-control-allow-origin": "*" },
    });
    return request.text().then(() => new Response(REPLY, options));
  },
};
