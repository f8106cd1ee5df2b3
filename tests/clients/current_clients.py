"""The clients of the `current` environment. `clients.ts` says what each takes and returns."""

import json

import httpx
import httpx2
from a2a.client import ClientConfig, ClientFactory, create_client
from a2a.helpers import get_stream_response_text, new_text_message
from a2a.types import Role, SendMessageRequest, TaskState
from agent_framework import MCPStreamableHTTPTool
from agent_framework.exceptions import ToolExecutionException
from agent_framework_a2a import A2AAgent
from google.adk.agents import LlmAgent
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_response import LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools.mcp_tool import McpToolset, StreamableHTTPConnectionParams
from google.genai.types import ModelContent, Part
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

TIMEOUT = 60


def state_name(state):
    return state and TaskState.Name(state).removeprefix("TASK_STATE_").lower().replace("_", "-")


async def a2a_sdk(url, headers, turns, streaming):
    async with httpx.AsyncClient(headers=headers, timeout=TIMEOUT) as http:
        client = await create_client(url, ClientConfig(streaming=streaming, httpx_client=http))
        ids = {}
        for turn in turns:
            message = new_text_message(turn, role=Role.ROLE_USER, **ids)
            text, state = "", None
            async for event in client.send_message(SendMessageRequest(message=message)):
                if event.HasField("task"):
                    ids = {"task_id": event.task.id, "context_id": event.task.context_id}
                    state = event.task.status.state
                elif event.HasField("status_update"):
                    state = event.status_update.status.state
                if state != TaskState.TASK_STATE_WORKING or event.HasField("artifact_update"):
                    text += get_stream_response_text(event)
                if event.HasField("task") and not event.task.artifacts:
                    text += "".join(part.text for part in event.task.status.message.parts)
        return {"text": text, "state": state_name(state)}


async def agent_framework_a2a(url, headers, turns, streaming):
    async with httpx.AsyncClient(headers=headers, timeout=TIMEOUT) as http:
        agent = A2AAgent(url=url, http_client=http)
        session = agent.create_session()
        for turn in turns:
            if streaming:
                updates = agent.run(turn, session=session, stream=True)
                text = "".join([update.text async for update in updates])
            else:
                text = (await agent.run(turn, session=session)).text
        return {"text": text, "state": state_name(session.service_session_id["task_state"])}


class ScriptedModel(BaseLlm):
    """Gives its replies in order, then says that it is done."""

    model: str = "scripted"
    replies: list[list[Part]]

    async def generate_content_async(self, llm_request, stream=False):
        yield LlmResponse(content=ModelContent(self.replies.pop(0) if self.replies else "Done."))


async def adk_a2a(url, headers, turns, streaming, sub_agent=False):
    async with httpx.AsyncClient(headers=headers, timeout=TIMEOUT) as http:
        agent = RemoteA2aAgent(
            "fxwitness",
            f"{url}/.well-known/agent-card.json",
            a2a_client_factory=ClientFactory(ClientConfig(streaming=streaming, httpx_client=http)),
        )
        if sub_agent:
            # ADK passes the parent's words on too. They must not be read as the request.
            remark = Part(text="Earlier we converted 7 GBP to CHF.")
            transfer = Part.from_function_call(
                name="transfer_to_agent", args={"agent_name": "fxwitness"}
            )
            model = ScriptedModel(replies=[[remark, transfer] for _ in turns])
            agent = LlmAgent(name="parent", model=model, sub_agents=[agent])
        runner = InMemoryRunner(agent)
        for turn in turns:
            events = await runner.run_debug(turn, quiet=True)
        events = [event for event in events if event.author == "fxwitness"]
        parts = [part for event in events if event.content for part in event.content.parts]
        text = "".join(part.text or "" for part in parts if not part.thought)
        # ADK turns a question into a function call, and a failed call into an event.
        text += "".join(json.dumps(part.function_call.args) for part in parts if part.function_call)
        if not text:
            raise RuntimeError([event.error_message for event in events])
        return {"text": text}


async def mcp_sdk(url, headers, calls, mode):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=TIMEOUT) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(call["name"], call["arguments"]) for call in calls]
        results = [result.model_dump(by_alias=True, exclude_none=True) for result in results]
        return {"tools": tools, "results": results, "revision": client.protocol_version}


async def adk_mcp(url, headers, calls):
    connection = StreamableHTTPConnectionParams(url=url, headers=headers, timeout=TIMEOUT)
    toolset = McpToolset(connection_params=connection)
    replies = [[Part.from_function_call(name=c["name"], args=c["arguments"])] for c in calls]
    agent = LlmAgent(name="caller", model=ScriptedModel(replies=replies), tools=[toolset])
    try:
        tools = [tool.name for tool in await toolset.get_tools()]
        events = await InMemoryRunner(agent).run_debug("Use your tools.", quiet=True)
    finally:
        await toolset.close()
    results = [reply.response for event in events for reply in event.get_function_responses()]
    return {"tools": tools, "results": results}


async def agent_framework_mcp(url, headers, calls):
    async def call_tool(name, arguments):
        try:
            contents = await server.call_tool(name, **arguments)
        except ToolExecutionException as error:
            return {"isError": True, "content": [{"text": error.args[0]}]}
        return {"content": [{"text": content.text} for content in contents]}

    async with MCPStreamableHTTPTool("fxwitness", url, static_headers=headers) as server:
        tools = [function.name for function in server.functions]
        return {"tools": tools, "results": [await call_tool(**call) for call in calls]}
