// Reads the examples of docs/agents.md, and runs each as its reader would.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ROOT } from "../../cli/paths.ts";
import { CLIENT_INFO } from "./typescript.ts";

export interface Snippet {
  heading: string;
  language: string;
  /** The text of the doc, with only the Worker's address changed. */
  sourceFor(url: string): string;
}

const DOCUMENTED_URL = "http://127.0.0.1:8787";

export function readSnippets(): Snippet[] {
  const doc = readFileSync(join(ROOT, "docs/agents.md"), "utf8");
  return [...doc.matchAll(/^```(python|ts|json)\n(.*?)^```$/gms)].map((match) => {
    const [, language, source] = match;
    const heading = [...doc.slice(0, match.index).matchAll(/^##+ (.*)$/gm)].at(-1)![1]!;
    assert.ok(source!.includes(DOCUMENTED_URL), `the example under "${heading}" calls no Worker`);
    return {
      heading,
      language: language!,
      sourceFor: (url) => source!.replaceAll(DOCUMENTED_URL, url),
    };
  });
}

export async function runTypeScript(source: string): Promise<string> {
  const args = ["--input-type=module-typescript", "--eval", source];
  return (await promisify(execFile)(process.execPath, args, { cwd: ROOT })).stdout;
}

/** Starts the one server of an `mcpServers` file, as a desktop application does. */
export async function connectOverStdio(configuration: string, stateFolder: string) {
  const { command, args, env } = JSON.parse(configuration).mcpServers.fxwitness;
  const isolation = {
    MCP_REMOTE_CONFIG_DIR: stateFolder,
    // npx must run the pinned copy in node_modules, and ask the registry nothing.
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  };
  const client = new Client(CLIENT_INFO);
  const server = { command, args, env: { ...env, ...isolation }, cwd: ROOT };
  await client.connect(new StdioClientTransport({ ...server, stderr: "ignore" }));
  return client;
}
