import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";

/** Runs a program in this one's place: the same terminal, signals and exit code. */
export async function runInPlace(program: string, args: string[]): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => child.kill(signal));
  }
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  process.exitCode = code ?? 128 + constants.signals[signal];
  return process.exitCode;
}
