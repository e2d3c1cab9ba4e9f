"""Whether the model answers."""

import time
from contextlib import aclosing
from dataclasses import replace

from ...core.llm.gateway import Gateway
from ...core.llm.keys import has_key, key_variable
from ...core.llm.messages import Completion, Message, ModelError, ModelSpec, Request
from ...core.session.narration import dollars
from ...core.settings import Settings
from ..output import progress
from .finding import Finding

_PROMPT = "Reply with the one word: ready"
_PATIENCE_SECONDS = 60.0


async def check_model(settings: Settings, *, ask: bool) -> Finding:
    if not settings.model:
        advice = "Open the workbench, and choose one with /model:"
        return Finding("model", "warning", "none is set", advice, ("agent-tui",))
    model = settings.model_spec()
    if ask:
        return await _ask(model)
    provider = _provider(model)
    if provider and has_key(provider):
        return Finding("model", "ok", f"{model.name} has a key, and was not asked")
    if not provider or model.api_base:
        return Finding("model", "note", f"{model.name} was not asked")
    summary = f"{model.name} was not asked, and {key_variable(provider)} is not set"
    return Finding("model", "warning", summary, "If it needs a key:", _set_key(model))


async def _ask(model: ModelSpec) -> Finding:
    progress(f"· Asking {model.name} for one word. --no-request leaves this out.")
    once = replace(model, retries=0, first_chunk_timeout=model.first_chunk_timeout or _PATIENCE_SECONDS)
    try:
        async with Gateway() as gateway:
            await gateway.ready()
            began = time.monotonic()
            async with aclosing(gateway.stream(Request(once, (Message("user", _PROMPT),)))) as stream:
                [reply] = [item async for item in stream if isinstance(item, Completion)]
            seconds = time.monotonic() - began
    except ModelError as error:
        commands = _set_key(model) if error.kind == "auth" else ()
        if model.name.startswith("ollama") and error.kind in ("unreachable", "request"):
            commands = (
                "ollama serve" if error.kind == "unreachable" else f"ollama pull {model.name.split('/', 1)[-1]}",
            )
        return Finding("model", "failed", error.cause, error.hint, commands)
    cost = f", for {dollars(reply.usage.cost)}" if reply.usage.cost else ""
    return Finding("model", "ok", f"{model.name} answered in {seconds:.1f}s{cost}")


def _provider(model: ModelSpec) -> str:
    """The one whose key is needed, if the name tells."""
    provider, slash, _ = model.name.partition("/")
    return provider if slash and not provider.startswith("ollama") else ""


def _set_key(model: ModelSpec) -> tuple[str, ...]:
    return (f"export {key_variable(provider)}=YOUR_KEY",) if (provider := _provider(model)) else ()
