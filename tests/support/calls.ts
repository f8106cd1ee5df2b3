// Requests that several tests make, in each protocol's own envelope.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

export const CONVERSION = { amount: "100", source_currency: "EUR", target_currencies: ["USD"] };
/** Right on the day that `startWorker` pins. */
export const CLAIM = {
  amount: "100",
  source_currency: "EUR",
  target_currency: "USD",
  converted_amount: "109.39",
};

export const rpc = (method: string, params: unknown = {}) => ({
  jsonrpc: "2.0",
  id: 1,
  method,
  params,
});

export const toolCall = (name: string, args: unknown) =>
  rpc("tools/call", { name, arguments: args });

/** A2A 1.0. */
export const a2aSend = (part: object, method = "SendMessage") =>
  rpc(method, { message: { messageId: randomUUID(), role: "ROLE_USER", parts: [part] } });

/** A2A 0.3. */
export function legacySend(text: string, method = "message/send") {
  const parts = [{ kind: "text", text }];
  return rpc(method, {
    message: { kind: "message", messageId: randomUUID(), role: "user", parts },
  });
}

export const bearer = (key: string) => ({ authorization: `Bearer ${key}` });

export async function until(what: string, holds: () => unknown, seconds = 20): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  while (!(await holds())) {
    assert.ok(performance.now() < deadline, `waited ${seconds} s for ${what}`);
    await sleep(seconds * 2);
  }
}
