"""AWS Strands: an `Agent` behind `A2AServer`, which speaks A2A 0.3."""

from collections.abc import AsyncIterator
from typing import Any, NoReturn

from starlette.applications import Starlette
from strands import Agent
from strands.models import Model
from strands.multiagent.a2a import A2AServer
from strands.types.content import Messages
from strands.types.streaming import StreamEvent

from desk import Desk
from serving import DESCRIPTION, HOST, serve


class ScriptedModel(Model):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    async def stream(self, messages: Messages, *_: Any, **__: Any) -> AsyncIterator[StreamEvent]:
        prompt = "".join(block.get("text", "") for block in messages[-1]["content"])
        answer = await self.desk.answer(prompt)
        yield {"messageStart": {"role": "assistant"}}
        # Real models stream tokens, so the answer is split inside its last number.
        for fragment in (answer[:-3], answer[-3:]):
            yield {"contentBlockDelta": {"delta": {"text": fragment}}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn"}}

    def get_config(self) -> dict[str, Any]:
        return {"model_id": "scripted", "context_window_limit": 200_000}

    def update_config(self, **_: Any) -> NoReturn:
        raise NotImplementedError("the scripted model has no settings")

    def structured_output(self, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError("the scripted model writes only text")


def make_app(desk: Desk, port: int) -> Starlette:
    def make_agent(_context_id: str) -> Agent:
        model = ScriptedModel(desk)
        return Agent(model, name="strands", description=DESCRIPTION, callback_handler=None)

    return A2AServer(agent_factory=make_agent, host=HOST, port=port).to_starlette_app()


if __name__ == "__main__":
    serve(make_app)
