// Every client of the matrix, behind one shape for A2A and one for MCP.
import type { Python } from "./python.ts";
import { a2aSdk, mcpSdk1, mcpSdk2 } from "./typescript.ts";

export interface Conversation {
  url: string;
  headers: Record<string, string>;
  /** What the user says, turn by turn. */
  turns: string[];
}

/** All that the client shows of the last turn's answer. */
export interface Reply {
  text: string;
  /** The task's state as A2A 0.3 spells it, `null` for a plain message, or absent if hidden. */
  state?: string | null;
}

export interface A2aClient {
  name: string;
  talk(conversation: Conversation): Promise<Reply>;
  /** The client sends no task id, so it cannot answer a question. */
  forgetful?: boolean;
}

export interface ToolCall {
  name: string;
  arguments: Record<string, unknown>;
}

export interface ToolSession {
  url: string;
  headers: Record<string, string>;
  calls: ToolCall[];
}

export interface ToolReplies {
  tools: string[];
  results: { content: { text: string }[]; structuredContent?: unknown; isError?: boolean }[];
  revision?: string;
}

export interface McpClient {
  name: string;
  use(session: ToolSession): Promise<ToolReplies>;
  /** The revision that it must settle on, where the client tells. */
  revision?: string;
}

const through =
  (python: Python, name: string, options = {}) =>
  (request: object) =>
    python.call(name, { ...request, ...options });

export function a2aClients(current: Python, legacy: Python): A2aClient[] {
  const inBothModes = [false, true].flatMap((streaming) =>
    Object.entries({
      "a2a-sdk 1": through(current, "a2a_sdk", { streaming }),
      "a2a-sdk 0.3": through(legacy, "a2a_sdk", { streaming }),
      "Google ADK": through(current, "adk_a2a", { streaming }),
      "Google ADK as a sub-agent": through(current, "adk_a2a", { streaming, sub_agent: true }),
      "Agent Framework": through(current, "agent_framework_a2a", { streaming }),
      "@a2a-js/sdk": (conversation: Conversation) => a2aSdk(conversation, streaming),
    }).map(([name, talk]) => ({ name: `${name}, ${streaming ? "streaming" : "blocking"}`, talk })),
  );
  const strands = { name: "Strands", talk: through(legacy, "strands_a2a"), forgetful: true };
  return [...inBothModes, strands];
}

export function mcpClients(current: Python, legacy: Python): McpClient[] {
  const [initialized, discovered] = ["2025-11-25", "2026-07-28"];
  return [
    { name: "Python mcp 1", use: through(legacy, "mcp_sdk"), revision: initialized },
    ...(["legacy", "auto"] as const).flatMap((mode) => {
      const revision = mode === "auto" ? discovered : initialized;
      const typescript = (session: ToolSession) => mcpSdk2(session, mode);
      return [
        { name: `Python mcp 2, ${mode}`, use: through(current, "mcp_sdk", { mode }), revision },
        { name: `TypeScript client 2, ${mode}`, use: typescript, revision },
      ];
    }),
    { name: "TypeScript SDK 1", use: mcpSdk1, revision: initialized },
    { name: "Google ADK", use: through(current, "adk_mcp") },
    { name: "Agent Framework", use: through(current, "agent_framework_mcp") },
    { name: "Strands", use: through(legacy, "strands_mcp") },
  ];
}
