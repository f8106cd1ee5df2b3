// One burst of load from wrk, with every answer checked.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ask, JSON_HEADERS, type Probe } from "./requests.ts";

export interface Load {
  origin: string;
  /** They share a path and headers. JSON-RPC ids count from 1. */
  probes: Probe[];
  /** `id` where answers echo the request's. `order` needs one connection, or answers all alike. */
  matchBy: "id" | "order";
}

export interface Burst {
  perSecond: number;
  p50Ms: number;
  /** Needs 100 answers. */
  p99Ms: number | undefined;
}

export type Driver = (connections: number, seconds: number) => Promise<Burst>;

const SCRIPT = join(import.meta.dirname, "wrk.lua");

export function driver(folder: string, { origin, probes, matchBy }: Load): Driver {
  const [first] = probes;
  if (!first) throw new Error("a load needs a request");
  const plan = join(folder, `${randomUUID()}.plan`);
  writeFileSync(
    plan,
    probes.map(({ body, needles }) => `${body}\n${needles.join("\t")}\n`).join(""),
  );
  const headers = Object.entries({ ...JSON_HEADERS, ...first.headers });
  const target = origin + first.path;

  return async (connections, seconds) => {
    // A server's first answer can take longer than a burst lasts.
    await ask(origin, first);
    const { stdout } = await promisify(execFile)("wrk", [
      ...["--threads=1", `--connections=${connections}`, `--duration=${seconds}s`, "--timeout=60s"],
      ...headers.map(([name, value]) => `--header=${name}: ${value}`),
      ...[`--script=${SCRIPT}`, target, "--", plan, `by-${matchBy}`],
    ]);
    const [figures = "", example] = stdout.split("\n").slice(-3);
    const { answers, microseconds, p50, p99, lost, wrong } = JSON.parse(figures);
    if (wrong > 0)
      throw new Error(`${target} got ${wrong} of ${answers} answers wrong: ${example}`);
    if (lost > 0) throw new Error(`${target} lost ${lost} requests`);
    if (answers === 0) throw new Error(`${target} answered nothing in ${seconds} s`);
    // wrk leaves requests in flight. This one queues behind them, so they slow no later burst.
    await ask(origin, first);
    return {
      perSecond: answers / (microseconds / 1e6),
      p50Ms: p50 / 1000,
      p99Ms: answers >= 100 ? p99 / 1000 : undefined,
    };
  };
}
