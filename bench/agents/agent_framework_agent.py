"""Microsoft Agent Framework: an `Agent` behind `A2AExecutor`."""

from collections.abc import Sequence
from typing import Any

from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from agent_framework import Agent, BaseChatClient, ChatResponse, Message
from agent_framework_a2a import A2AExecutor
from starlette.applications import Starlette

from desk import Desk
from serving import DESCRIPTION, HOST, serve


def make_app(desk: Desk, port: int) -> Starlette:
    class ScriptedModel(BaseChatClient):
        async def _inner_get_response(
            self, *, messages: Sequence[Message], **_: Any
        ) -> ChatResponse:
            answer = await desk.answer(messages[-1].text)
            return ChatResponse(messages=[Message("assistant", [answer])])

    interface = AgentInterface(url=f"http://{HOST}:{port}/", protocol_binding="JSONRPC")
    card = AgentCard(
        name="agent-framework",
        description=DESCRIPTION,
        version="1.0.0",
        default_input_modes=["text"],
        default_output_modes=["text"],
        capabilities=AgentCapabilities(streaming=True),
        supported_interfaces=[interface],
    )
    handler = DefaultRequestHandler(A2AExecutor(Agent(ScriptedModel())), InMemoryTaskStore(), card)
    return Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


if __name__ == "__main__":
    serve(make_app)
