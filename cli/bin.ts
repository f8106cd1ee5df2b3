#!/usr/bin/env node
// The package's entry point. Wrangler needs Node 22.19, so an older Node hands over to a newer one,
// which scripts/setup installs into the per-user cache the first time.
import { runInPlace } from "./child.ts";
import { ROOT } from "./paths.ts";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);

if (major > 22 || (major === 22 && minor >= 19)) {
  await import("./main.ts");
} else if (process.platform === "win32") {
  console.error(`fxwitness: Node 22.19 or later is needed, and this is ${process.version}`);
  process.exitCode = 1;
} else {
  const handOver =
    'bash "$0/scripts/setup" node && . "$0/scripts/env.sh" && exec node "$0/dist/main.js" "$@"';
  await runInPlace("bash", ["-c", handOver, ROOT, ...process.argv.slice(2)]);
}
