// The TypeScript clients. `clients.ts` says what each takes and returns.
import { randomUUID } from "node:crypto";
import { type Part, SendMessageRequest, type Task, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import {
  Client as Client2,
  StreamableHTTPClientTransport as Transport2,
} from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Conversation, Reply, ToolCall, ToolReplies, ToolSession } from "./clients.ts";

export const CLIENT_INFO = { name: "fxwitness-tests", version: "1.0.0" };

const textOf = (holder?: { parts: Part[] }) =>
  holder?.parts.map(({ content }) => (content?.$case === "text" ? content.value : "")).join("") ??
  "";

export async function a2aSdk(conversation: Conversation, streaming: boolean): Promise<Reply> {
  const client = await new ClientFactory().createFromUrl(conversation.url);
  const options = { serviceParameters: conversation.headers };
  let task: Task | undefined;
  let messages = "";
  for (const text of conversation.turns) {
    messages = "";
    const ids = { messageId: randomUUID(), taskId: task?.id, contextId: task?.contextId };
    const request = SendMessageRequest.fromJSON({
      message: { ...ids, role: "ROLE_USER", parts: [{ text }] },
    });
    if (!streaming) {
      const result = await client.sendMessage(request, options);
      if ("parts" in result) messages += textOf(result);
      else task = result;
      continue;
    }
    for await (const { payload } of client.sendMessageStream(request, options)) {
      if (payload?.$case === "message") messages += textOf(payload.value);
      if (payload?.$case === "task") task = payload.value;
      if (payload?.$case === "statusUpdate") task!.status = payload.value.status;
      if (payload?.$case === "artifactUpdate") task!.artifacts.push(payload.value.artifact!);
    }
  }
  if (!task) return { text: messages, state: null };
  const state = TaskState[task.status!.state].replace("TASK_STATE_", "").replace("_", "-");
  const text = messages + [...task.artifacts, task.status!.message].map(textOf).join("");
  return { text, state: state.toLowerCase() };
}

export async function useTools(client: Client1 | Client2, calls: ToolCall[]): Promise<ToolReplies> {
  try {
    const tools = (await client.listTools()).tools.map(({ name }) => name);
    const results: any[] = [];
    for (const call of calls) results.push(await client.callTool(call));
    return { tools, results };
  } finally {
    await client.close();
  }
}

export async function mcpSdk1({ url, headers, calls }: ToolSession): Promise<ToolReplies> {
  const client = new Client1(CLIENT_INFO);
  const transport = new Transport1(new URL(url), { requestInit: { headers } });
  await client.connect(transport);
  return { revision: transport.protocolVersion, ...(await useTools(client, calls)) };
}

export async function mcpSdk2(session: ToolSession, mode: "legacy" | "auto"): Promise<ToolReplies> {
  const { url, headers, calls } = session;
  const client = new Client2(CLIENT_INFO, { versionNegotiation: { mode } });
  await client.connect(new Transport2(new URL(url), { requestInit: { headers } }));
  return { revision: client.getNegotiatedProtocolVersion(), ...(await useTools(client, calls)) };
}
