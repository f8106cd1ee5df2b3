// Receipts, checked by an independent JOSE library with a key from `fxwitness keygen`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Decimal } from "decimal.js";
import { calculateJwkThumbprint, createLocalJWKSet, errors, jwtVerify } from "jose";
import { a2aSend, CLAIM, toolCall } from "../support/calls.ts";
import { fxwitness } from "../support/process.ts";
import { startWorker, type Worker } from "../support/worker.ts";

async function keygen() {
  const { stdout, stderr } = await fxwitness("keygen");
  return { secret: stdout, publicKey: JSON.parse(stderr.slice(stderr.indexOf("{"))) };
}

async function open(receipt: string, publisher: Worker) {
  const keys = createLocalJWKSet((await publisher.request("/.well-known/jwks.json")).json);
  return jwtVerify<any>(receipt, keys, { algorithms: ["EdDSA"] });
}

const key = await keygen();
const worker = await startWorker({ vars: { SIGNING_KEY: key.secret } });
after(() => worker.close());

const claim = { ...CLAIM, receipt: true };
const receiptFrom = async (signer: Worker, body: object = claim) =>
  (await signer.post("/api/verify", body)).json.receipt as string;

test("each protocol's receipt verifies, and holds enough to redo the arithmetic", async () => {
  const overMcp = await worker.post("/mcp", toolCall("verify_conversion", claim));
  const overA2a = await worker.post("/a2a", a2aSend({ text: JSON.stringify(claim) }));
  const receipts = [
    await receiptFrom(worker),
    overMcp.json.result.structuredContent.receipt,
    JSON.parse(overA2a.json.result.message.parts[0].text).receipt,
  ];
  for (const receipt of receipts) {
    const { payload, protectedHeader } = await open(receipt, worker);
    assert.equal(protectedHeader.kid, await calculateJwkThumbprint(key.publicKey));
    assert.equal(protectedHeader.kid, key.publicKey.kid);
    assert.partialDeepStrictEqual(payload, {
      v: 1,
      iss: worker.url,
      claim: CLAIM,
      verdict: "confirmed",
      finding: "correct",
      date: "2026-11-23",
    });
    assert.ok(Number.isInteger(payload.iat));
    const redone = Decimal.mul(payload.claim.amount, payload.target_leg).div(payload.source_leg);
    assert.equal(redone.toFixed(), CLAIM.converted_amount);
  }
});

test("a refuted claim's receipt says so, and cannot be edited to say otherwise", async () => {
  const receipt = await receiptFrom(worker, { ...claim, converted_amount: "91.42" });
  const { payload } = await open(receipt, worker);
  assert.deepEqual([payload.verdict, payload.finding], ["refuted", "inverted"]);

  const forged = Buffer.from(JSON.stringify({ ...payload, verdict: "confirmed" })).toString(
    "base64url",
  );
  const edited = receipt.split(".").with(1, forged).join(".");
  await assert.rejects(open(edited, worker), errors.JWSSignatureVerificationFailed);
});

test("there is no receipt unless one is asked for", async () => {
  const { json } = await worker.post("/api/verify", CLAIM);
  assert.deepEqual([json.verdict, json.receipt], ["confirmed", undefined]);
});

test("a retired key's receipts verify for as long as it is published", async (t) => {
  const receipt = await receiptFrom(worker);
  const next = await keygen();
  // Retired whole, by mistake: its private half must still not be published.
  const rotated = await startWorker({
    vars: { SIGNING_KEY: next.secret, RETIRED_KEYS: `[${key.secret}]` },
  });
  t.after(() => rotated.close());
  assert.equal((await open(receipt, rotated)).protectedHeader.kid, key.publicKey.kid);
  const { keys } = (await rotated.request("/.well-known/jwks.json")).json;
  assert.deepEqual(
    keys.map(({ d }: any) => d),
    [undefined, undefined],
  );

  const newer = await receiptFrom(rotated);
  assert.equal((await open(newer, rotated)).protectedHeader.kid, next.publicKey.kid);
  await assert.rejects(open(newer, worker), errors.JWKSNoMatchingKey);
});

test("with no signing key, asking for a receipt says how to set one", async (t) => {
  const keyless = await startWorker();
  t.after(() => keyless.close());
  const { error } = (await keyless.post("/api/verify", claim)).json;
  assert.match(error.message, /SIGNING_KEY/);
  assert.match(error.message, /keygen/);
  assert.deepEqual((await keyless.request("/.well-known/jwks.json")).json, { keys: [] });
});

test("the stored receipt of format 1 verifies against its key, once that is retired", async (t) => {
  // The public half of RFC 8037's example key.
  const key = { kty: "OKP", crv: "Ed25519", x: "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo" };
  const later = await startWorker({ vars: { RETIRED_KEYS: JSON.stringify([key]) } });
  t.after(() => later.close());
  const stored = readFileSync(new URL("../fixtures/receipt-v1.jws", import.meta.url), "utf8");
  const keys = createLocalJWKSet((await later.request("/.well-known/jwks.json")).json);
  const { payload } = await jwtVerify(stored.trim(), keys);
  assert.deepEqual([payload.v, payload.finding, payload.target_leg], [1, "wrong_date", "1.0939"]);
});
