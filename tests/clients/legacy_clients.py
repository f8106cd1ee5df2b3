"""The clients of the `legacy` environment. `clients.ts` says what each takes and returns."""

import httpx
from a2a.client import ClientConfig, ClientFactory, create_text_message_object
from a2a.types import Message
from a2a.utils import get_artifact_text, get_message_text
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from strands.agent.a2a_agent import A2AAgent
from strands.tools.mcp import MCPClient

TIMEOUT = 60


async def a2a_sdk(url, headers, turns, streaming):
    async with httpx.AsyncClient(headers=headers, timeout=TIMEOUT) as http:
        config = ClientConfig(streaming=streaming, httpx_client=http)
        client = await ClientFactory.connect(url, config)
        task = None
        for turn in turns:
            message = create_text_message_object(content=turn)
            if task:
                message.task_id, message.context_id = task.id, task.context_id
            events = [event async for event in client.send_message(message)]
            task = None if isinstance(events[-1], Message) else events[-1][0]
        if not task:
            return {"text": "".join(map(get_message_text, events)), "state": None}
        text = "".join(map(get_artifact_text, task.artifacts or []))
        if task.status.message:
            text += get_message_text(task.status.message)
        return {"text": text, "state": task.status.state.value}


async def strands_a2a(url, headers, turns):
    async with httpx.AsyncClient(headers=headers, timeout=TIMEOUT) as http:
        agent = A2AAgent(url, client_config=ClientConfig(httpx_client=http))
        for turn in turns:
            result = await agent.invoke_async(turn)
        return {"text": str(result), "state": result.state.get("a2a_task_state")}


async def mcp_sdk(url, headers, calls):
    async with (
        httpx.AsyncClient(headers=headers, timeout=TIMEOUT) as http,
        streamable_http_client(url, http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        revision = (await session.initialize()).protocolVersion
        tools = [tool.name for tool in (await session.list_tools()).tools]
        results = [await session.call_tool(call["name"], call["arguments"]) for call in calls]
        results = [result.model_dump(exclude_none=True) for result in results]
        return {"tools": tools, "results": results, "revision": revision}


async def strands_mcp(url, headers, calls):
    with MCPClient(url=url, headers=headers) as client:
        tools = [tool.tool_name for tool in client.list_tools_sync()]
        results = [await client.call_tool_async("call", **call) for call in calls]
    results = [result | {"isError": result["status"] == "error"} for result in results]
    return {"tools": tools, "results": results}
