"""Google ADK: an `LlmAgent` behind `to_a2a`."""

from collections.abc import AsyncGenerator

from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai.types import ModelContent
from starlette.applications import Starlette

from desk import Desk
from serving import DESCRIPTION, HOST, serve


def make_app(desk: Desk, port: int) -> Starlette:
    class ScriptedModel(BaseLlm):
        async def generate_content_async(
            self, llm_request: LlmRequest, stream: bool = False
        ) -> AsyncGenerator[LlmResponse, None]:
            prompt = "".join(part.text or "" for part in llm_request.contents[-1].parts or [])
            yield LlmResponse(content=ModelContent(await desk.answer(prompt)))

    agent = LlmAgent(name="adk", description=DESCRIPTION, model=ScriptedModel(model="scripted"))
    return to_a2a(agent, host=HOST, port=port)


if __name__ == "__main__":
    serve(make_app)
