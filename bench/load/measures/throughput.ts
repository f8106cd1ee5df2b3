// Single conversions under load: ours, the baseline Workers and the vendors' agents.

import { startAgents } from "../../agents/launch.ts";
import type { Conversion } from "../../eval/arithmetic.ts";
import { PINNED_DAY, pinnedFixing } from "../../eval/ecb.ts";
import { startFrankfurter } from "../../stand-in/frankfurter.ts";
import { alternate, type Bench, burstSeconds, startBaseline, startOurs } from "../bench.ts";
import { conversions } from "../inputs.ts";
import { a2aConvert, mcpVerify, mcpVerifyWithReceipt, type Probe } from "../requests.ts";
import { driver, type Load } from "../wrk.ts";

export const LOAD_TARGETS = ["empty", "canned", "a2a", "mcp", "receipt", "sdk", "agents"] as const;
export type LoadTarget = (typeof LOAD_TARGETS)[number];

const DISTINCT_REQUESTS = 5000;
/** V8 takes about ten seconds of load to optimise a Worker. */
const WARM_UP_BURSTS = 5;
/** The agents print 28 digits where we print 20, so they are held to the first ones. */
const AGENT_CHARACTERS = 13;

function agentConvert(version: string) {
  return (conversion: Conversion, id: number): Probe => ({
    ...a2aConvert(conversion, id, version),
    needles: [conversion.converted_amount.slice(0, AGENT_CHARACTERS)],
  });
}

async function startLoads(bench: Bench, wanted: readonly LoadTarget[]) {
  const inputs = conversions(1, DISTINCT_REQUESTS, pinnedFixing());
  const load = (origin: string, probe: (input: Conversion, id: number) => Probe): Load => ({
    origin,
    probes: inputs.map((input, index) => probe(input, index + 1)),
    matchBy: "id",
  });
  const loads = new Map<string, Load>();
  for (const [name, probe] of Object.entries({ empty: a2aConvert, canned: mcpVerify })) {
    if (!wanted.some((target) => target === name)) continue;
    const ignored = (input: Conversion, id: number) => ({ ...probe(input, id), needles: ["ok"] });
    loads.set(name, { ...load(await startBaseline(bench, name), ignored), matchBy: "order" });
  }
  let ours: string | undefined;
  const probes = { a2a: a2aConvert, mcp: mcpVerify, receipt: mcpVerifyWithReceipt };
  for (const name of ["a2a", "mcp", "receipt"] as const) {
    if (!wanted.includes(name)) continue;
    ours ??= await startOurs(bench);
    loads.set(name, load(ours, probes[name]));
  }
  if (wanted.includes("sdk"))
    loads.set("sdk", load(await startBaseline(bench, "mcp-sdk"), mcpVerify));
  if (wanted.includes("agents")) {
    const frankfurter = bench.own(await startFrankfurter({ until: PINNED_DAY }));
    const { peers } = bench.own(await startAgents({ frankfurterUrl: frankfurter.url }));
    for (const { name, url } of peers) {
      loads.set(name, load(url, agentConvert(name === "strands" ? "0.3" : "1.0")));
    }
  }
  return loads;
}

export async function throughput(bench: Bench, wanted: readonly LoadTarget[]): Promise<void> {
  const steps = [];
  for (const [name, load] of await startLoads(bench, wanted)) {
    const drive = driver(bench.folder, load);
    // Untimed, for the compilers, and for the agents to fetch their rates.
    await drive(8, WARM_UP_BURSTS * bench.seconds);
    steps.push(
      ...bench.connections.map((connections) => async () => {
        const { perSecond, p50Ms, p99Ms } = await drive(
          connections,
          burstSeconds(bench, connections),
        );
        bench.record(`load/${name}/${connections}/per_second`, perSecond);
        bench.record(`load/${name}/${connections}/p50_ms`, p50Ms);
        bench.record(`load/${name}/${connections}/p99_ms`, p99Ms);
      }),
    );
  }
  await alternate(bench.rounds, steps);
}
