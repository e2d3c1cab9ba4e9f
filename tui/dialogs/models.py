"""Choosing a model: by a key that is at hand, a key to enter, or a local server."""

import asyncio

from textual.dom import DOMNode

from ...core.llm.gateway import Gateway
from ...core.llm.keys import has_key, key_variable, store_key
from ...core.llm.local import served_models
from ...core.llm.messages import KnownModel
from ...core.session.narration import thousands
from ..outside import take_tour
from ..reporting import app_of
from .ask import AskLine
from .picker import Choice, Picker

_PROVIDERS = {
    "anthropic": "Anthropic",
    "openai": "OpenAI",
    "gemini": "Google Gemini",
    "openrouter": "OpenRouter",
    "deepseek": "DeepSeek",
    "mistral": "Mistral",
    "groq": "Groq",
    "xai": "xAI",
}
_WELCOME = "The model proposes, and nothing is written until you accept it.\nWhich model shall it be?"

Chosen = tuple[str, str | None]
"""A model's name and its server's address."""


async def pick_model(node: DOMNode, gateway: Gateway, *, first_run: bool) -> Chosen | None:
    ways = [Choice(name, label, "its key is at hand") for name, label in _PROVIDERS.items() if has_key(name)]
    ways += [Choice("key", "Enter an API key…"), Choice("local", "A local server…", "Ollama, llama.cpp, vLLM")]
    ways += [Choice("tour", "Take the tour first", "two minutes, with no key and no network")] * first_run
    ways += [Choice("", "Not now", "/apply reviews a reply from any chat")] * first_run
    title, note = ("Welcome to agent-tui", _WELCOME) if first_run else ("Choose a model", "")
    while (way := await Picker(title, ways, note).answer(node)) == "tour":
        take_tour(node)
    if way == "local":
        return await _from_local_server(node)
    provider = await _enter_key(node) if way == "key" else way
    return await _from_catalog(node, gateway, provider) if provider else None


async def _enter_key(node: DOMNode) -> str | None:
    provider = await Picker("Whose key?", [Choice(name, label) for name, label in _PROVIDERS.items()]).answer(node)
    if not provider:
        return None
    note = f"It goes to your system keyring, or a file that only you can read. ${key_variable(provider)} works too."
    if not (key := await AskLine(f"Your {_PROVIDERS[provider]} key", note, secret=True).answer(node)):
        return None
    app_of(node).notify(f"The key is kept in {await asyncio.to_thread(store_key, provider, key)}.", markup=False)
    return provider


async def _from_local_server(node: DOMNode) -> Chosen | None:
    note = "Ollama listens on port 11434, llama.cpp on 8080 and vLLM on 8000."
    if not (address := await AskLine("The server's address", note, "http://localhost:11434").answer(node)):
        return None
    base, names = await asyncio.to_thread(served_models, address)
    name = names[0] if len(names) == 1 else await Picker("Which model?", [Choice(n, n) for n in names]).answer(node)
    return (name, base) if name else None


async def _from_catalog(node: DOMNode, gateway: Gateway, provider: str) -> Chosen | None:
    def qualified(name: str) -> str:
        return name if name.startswith(f"{provider}/") else f"{provider}/{name}"

    app_of(node).notify("Loading the list of models…", timeout=2)
    models = sorted((m for m in await gateway.catalog() if m.provider == provider), key=lambda m: m.name, reverse=True)
    choices = {
        qualified(m.name): Choice(qualified(m.name), m.name.removeprefix(f"{provider}/"), _facts(m)) for m in models
    }
    picker = Picker(
        f"Which of {_PROVIDERS[provider]}'s models?",
        list(choices.values()),
        typed=lambda name: Choice(qualified(name), name, "use this name"),
    )
    name = await picker.answer(node)
    return (name, None) if name else None


def _facts(model: KnownModel) -> str:
    window = f"{thousands(model.context_window)} tokens" if model.context_window else ""
    price = (
        f"${model.input_price:g} in, ${model.output_price:g} out" if model.input_price and model.output_price else ""
    )
    return " · ".join(filter(None, (window, price, "no tools" * (model.supports_tools is False))))
