import { createHash, generateKeyPairSync } from "node:crypto";
import { parseArgs } from "node:util";

export const usage = `fxwitness keygen

Prints a new private Ed25519 key as a JWK, the value for SIGNING_KEY:

  npx fxwitness keygen | npx wrangler secret put SIGNING_KEY --name fxwitness

Its public half goes to standard error. When you replace the key, add that half to RETIRED_KEYS,
and its receipts can still be checked.`;

export async function run(args: string[]): Promise<void> {
  parseArgs({ args });
  const { crv, kty, x, d } = generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" });
  // RFC 7638: the required members, in this order.
  const kid = createHash("sha256").update(JSON.stringify({ crv, kty, x })).digest("base64url");
  console.log(JSON.stringify({ kty, crv, x, d }));
  console.error(`Public key: ${JSON.stringify({ kty, crv, x, kid })}`);
}
