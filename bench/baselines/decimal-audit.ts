// The audit in decimal.js. It takes JSON, which JavaScript parses and prints natively.

import { type Claim, verify } from "./tolerance.ts";

export default {
  async fetch(request: Request): Promise<Response> {
    const claims: Claim[] = await request.json();
    const results = claims.map((claim, index) => Object.assign(verify(claim), { row: index + 1 }));
    const rows = results.length;
    const confirmed = results.filter((result) => result.agreed).length;
    const refuted = rows - confirmed;
    const summary = { rows, confirmed, close: 0, refuted, unverifiable: 0, errors: 0 };
    return Response.json({ summary, results });
  },
};
