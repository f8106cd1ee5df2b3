import { parseArgs } from "node:util";
import { readPort, readVars } from "./arguments.ts";

export const usage = `fxwitness serve [options]

Serves the built Worker and page on loopback, until interrupted.

  --port N          Default 8787; 0 takes any free port
  --direct-port N   Also serve the Worker with no proxy or asset router in front, for measuring
  --state DIR       Keep fetched rates and tasks here between runs
  --var NAME=VALUE  A setting or secret; may be repeated`;

export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      port: { type: "string", default: "8787" },
      "direct-port": { type: "string" },
      state: { type: "string" },
      var: { type: "string", multiple: true },
    },
  });
  const direct = values["direct-port"];
  const options = {
    port: readPort("--port", values.port),
    directPort: direct === undefined ? undefined : readPort("--direct-port", direct),
    state: values.state,
    vars: readVars(values.var),
  };
  // Wrangler takes a second to load, which help and a usage error should not wait for.
  const { launch } = await import("./miniflare.ts");
  // Miniflare keeps this process alive, and ends workerd on SIGINT, SIGTERM and SIGHUP.
  const { url, directUrl } = await launch(options);
  if (directUrl) console.log(`Direct on ${directUrl}`);
  console.log(`Ready on ${url}`);
}
