// A bounded run of mixed traffic at the built Worker, while its upstream and a peer flap.

import { randomUUID } from "node:crypto";
import { launch, withoutRateLimit } from "../../cli/miniflare.ts";
import { bundledFixings } from "../eval/ecb.ts";
import { startA2aPeer } from "../eval/peers/a2a.ts";
import type { Fault as PeerFault } from "../eval/peers/faults.ts";
import { startMcpPeer } from "../eval/peers/mcp.ts";
import { FORMAT_VERSION } from "../eval/records.ts";
import { SETTINGS } from "../load/bench.ts";
import { pick, seeded } from "../load/inputs.ts";
import { startFrankfurter, type Fault as UpstreamFault } from "../stand-in/frankfurter.ts";
import { connect } from "./client.ts";
import { FLAPPING_PEER, nextExchange, run, STEADY_PEER, type World } from "./mix.ts";
import { publish, weekAfterBundle } from "./upstream.ts";

export const DEFAULT_REQUESTS = 200_000;
const CONNECTIONS = 32;
const ABORT_ONE_IN = 200;
const MEMORY_SAMPLES = 20;
const FLAP_MS = 200;
const FAULTS_KEPT = 10;
/** A leak of 6 bytes a request passes this over the second half of a default run. */
const GROWTH_ALLOWED_BYTES = 512 << 10;
const MEMORY_ALLOWED_BYTES = 16e6;
const PANIC = /panicked|RuntimeError|will never generate a response/;

const UPSTREAM_FAULTS: UpstreamFault[] = [
  "down",
  "hang",
  "server_error",
  "html",
  "truncated",
  "wild_rate",
];
const PEER_FAULTS: PeerFault[] = [
  "timeout",
  "hang_up",
  "server_error",
  "garbage",
  "refusal",
  "disagreement",
];

export interface SoakResult {
  v: typeof FORMAT_VERSION;
  /** Kind to number sent. */
  requests: Record<string, number>;
  seconds: number;
  upstream_calls: number;
  /** The newest fixing that the Worker held at the end. */
  date: string;
  /** At even steps, from the start to the end. */
  memory_bytes: number[];
  /** The first few things that went wrong. None is a pass. */
  faults: string[];
}

export function memoryFaults(samples: readonly number[]): string[] {
  const halfway = samples[samples.length >> 1] ?? 0;
  const last = samples.at(-1) ?? 0;
  const faults = [];
  if (last - halfway > GROWTH_ALLOWED_BYTES) {
    faults.push(`memory grew from ${halfway} to ${last} bytes in the second half`);
  }
  if (last > MEMORY_ALLOWED_BYTES) faults.push(`memory ended at ${last} bytes`);
  if (samples.some((bytes, index) => bytes < (samples[index - 1] ?? 0))) {
    faults.push("memory shrank, so the Wasm instance was replaced");
  }
  return faults;
}

async function startServers(key: string, now: string, onLog: (line: string) => void) {
  const upstream = await startFrankfurter();
  const steady = await startMcpPeer({ name: STEADY_PEER });
  const flapping = await startA2aPeer({ name: FLAPPING_PEER, shape: "artifact" });
  const stop = (...more: { close(): Promise<void> }[]) =>
    Promise.all([upstream, steady, flapping, ...more].map((server) => server.close()));
  const PEERS = JSON.stringify([steady.config, { ...flapping.config, timeout_seconds: 1 }]);
  const vars = { ...SETTINGS, FRANKFURTER_URL: upstream.url, FIXED_NOW: now, API_KEYS: key, PEERS };
  try {
    const worker = await launch({ directPort: 0, vars, onLog, customise: withoutRateLimit });
    const client = connect(worker.directUrl ?? worker.url);
    const cron = async () => (await fetch(`${worker.url}/cdn-cgi/local/scheduled`)).text();
    return { upstream, flapping, client, cron, close: () => stop(client, worker) };
  } catch (error) {
    await stop();
    throw error;
  }
}

export async function soak(total: number): Promise<SoakResult> {
  const { last, week, now } = weekAfterBundle();
  const world: World = { random: seeded(1), key: randomUUID(), recent: [last, ...week] };
  const faults: string[] = [];
  const fail = (fault: string) => faults.length < FAULTS_KEPT && faults.push(fault);
  const { upstream, flapping, client, cron, close } = await startServers(world.key, now, (line) => {
    if (PANIC.test(line)) fail(`the Worker logged: ${line}`);
  });
  const requests: Record<string, number> = {};
  const memory_bytes: number[] = [];
  let sent = 0;

  async function sendOne(): Promise<void> {
    sent += 1;
    if (sent % ABORT_ONE_IN === 0) {
      requests.aborted = (requests.aborted ?? 0) + 1;
      return client.abort(run(world), requests.aborted % 2 === 0);
    }
    const [kind, exchange] = nextExchange(world);
    requests[kind] = (requests[kind] ?? 0) + 1;
    let answer = "nothing";
    try {
      const reply = await client.send(exchange);
      answer = `${reply.status} ${reply.body.slice(0, 600)}`;
      exchange.check(reply);
    } catch (error) {
      const asked = `${exchange.path} ${exchange.body?.slice(0, 300) ?? ""}`;
      fail(`${kind}: ${(error as Error).message}\n  asked ${asked}\n  got ${answer}`);
    }
  }

  async function health() {
    const state = JSON.parse((await client.send({ path: "/health" })).body);
    memory_bytes.push(state.memory_bytes);
    return state;
  }

  const weather = seeded(2);
  const flapper = setInterval(() => {
    upstream.fault = weather(2) ? pick(weather, UPSTREAM_FAULTS) : undefined;
    flapping.fault = weather(2) ? pick(weather, PEER_FAULTS) : undefined;
  }, FLAP_MS);

  try {
    const started = performance.now();
    // Each year is read once and kept, which is not the growth that the soak looks for.
    for (const year of new Set(bundledFixings().map(({ date }) => date.slice(0, 4)))) {
      await client.send({ path: `/v1/${year}-01-31` });
    }
    let state = await health();
    for (let step = 1; step <= MEMORY_SAMPLES && faults.length === 0; step++) {
      const until = Math.ceil((total * step) / MEMORY_SAMPLES);
      // The upstream is a day further on after every few steps.
      const fixing = step % 3 === 0 ? week[step / 3 - 1] : undefined;
      if (fixing) publish(upstream, fixing);
      const sender = async () => {
        while (sent < until && faults.length < FAULTS_KEPT) await sendOne();
      };
      await Promise.all([cron(), ...Array.from({ length: CONNECTIONS }, sender)]);
      state = await health();
      console.error(`  ${sent} requests, ${state.memory_bytes} bytes, rates of ${state.date}`);
    }
    return {
      v: FORMAT_VERSION,
      requests,
      seconds: (performance.now() - started) / 1000,
      upstream_calls: upstream.calls.length,
      date: state.date,
      memory_bytes,
      faults: [...faults, ...memoryFaults(memory_bytes)],
    };
  } finally {
    clearInterval(flapper);
    await close();
  }
}
