"""Short ways to talk to the gateway in a test."""

from agent_tui.core.llm.messages import Message, ModelSpec, Request, ToolSpec

OPENAI, ANTHROPIC, OLLAMA = WIRES = ("openai/scripted", "anthropic/claude-sonnet-4-5", "ollama/scripted")
READ = ToolSpec("read_file", "Reads a file.", {"type": "object", "properties": {"path": {"type": "string"}}})
HELLO = Message("user", "Hello")


def request(server, name=OPENAI, messages=(HELLO,), tools=(READ,), **settings):
    return Request(ModelSpec(name, server.url, **settings), tuple(messages), tools)


async def events(gateway, asked):
    return [event async for event in gateway.stream(asked)]


async def completion(gateway, asked):
    return (await events(gateway, asked))[-1]
