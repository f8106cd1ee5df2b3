// The `fxwitness` command. Each subcommand is a module with a `usage` and a `run`, loaded when asked for.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./paths.ts";

interface Command {
  usage: string;
  /** Throws to fail with a message, or sets `process.exitCode` if it has already said why. */
  run(args: string[]): Promise<void>;
}

const COMMANDS = new Map<string, [summary: string, load: () => Promise<Command>]>([
  [
    "serve",
    ["Serve the Worker and page on this machine (the default)", () => import("./serve.ts")],
  ],
  [
    "evaluate",
    [
      "Run a file of cases in the three modes, here or on a deployment",
      () => import("../bench/eval/command.ts"),
    ],
  ],
]);

const HELP = `fxwitness [command] [options]

Checks currency conversions against the ECB in exact decimals, over REST, MCP and A2A.

${[...COMMANDS].map(([name, [summary]]) => `  ${name.padEnd(10)}${summary}`).join("\n")}

Every command takes --help.`;

const isHelp = (argument: string) => argument === "--help" || argument === "-h";

async function main(args: string[]): Promise<void> {
  const [first = "serve", ...rest] = args;
  if (isHelp(first) || first === "help") return console.log(HELP);
  if (first === "--version") {
    return console.log(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version);
  }
  const [name, options] = first.startsWith("-") ? ["serve", args] : [first, rest];
  const entry = COMMANDS.get(name);
  if (!entry) throw new Error(`there is no command "${name}"\n\n${HELP}`);
  const command = await entry[1]();
  return options.some(isHelp) ? console.log(command.usage) : command.run(options);
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(`fxwitness: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
