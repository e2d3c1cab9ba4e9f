from typing import Literal

from pydantic import BaseModel

from ..errors import UsageError
from ..llm.messages import ModelSpec


class Settings(BaseModel, frozen=True, extra="forbid"):
    model: str | None = None
    api_base: str | None = None
    edit_mode: Literal["auto", "tools", "text"] = "auto"
    reasoning_effort: str | None = None
    context_window: int | None = None
    retries: int = 4
    max_steps: int = 50
    max_cost: float | None = None
    instructions: str = ""
    theme: Literal["dark", "light"] = "dark"
    keys: dict[str, str] = {}

    def model_spec(self) -> ModelSpec:
        if not self.model:
            raise UsageError("No model is set.", "Pass --model, or set one in the app with /model.")
        return ModelSpec(
            self.model, self.api_base, None, self.reasoning_effort, self.context_window, retries=self.retries
        )
