// Calls the Python clients, through one long-lived `driver.py` for each environment.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PYTHON } from "../../bench/agents/launch.ts";

export function startPython(environment: "current" | "legacy") {
  const child = spawn(PYTHON, [environment, join(import.meta.dirname, "driver.py"), environment], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async call(name: string, args: object): Promise<any> {
      child.stdin.write(`${JSON.stringify({ name, arguments: args })}\n`);
      const line = await lines.next();
      if (line.done) throw new Error(`The ${environment} Python driver has ended`);
      const { result, error } = JSON.parse(line.value);
      if (error) throw new Error(error);
      return result;
    },
    close: () => child.kill(),
  };
}

export type Python = ReturnType<typeof startPython>;
