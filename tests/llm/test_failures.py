import socket
import threading
from contextlib import aclosing

import pytest

from agent_tui.core.llm.messages import Chunk, ModelError, ModelSpec, Request, Retry
from support.asking import HELLO, WIRES, events, request
from support.model_server import Fail, Say, Silence

every_wire = pytest.mark.parametrize("name", WIRES)
AT_ONCE = {"Retry-After": "0"}


async def failure(gateway, asked):
    with pytest.raises(ModelError) as caught:
        await events(gateway, asked)
    assert caught.value.hint
    return caught.value


@every_wire
async def test_a_busy_provider_is_tried_again(gateway, server, name):
    server.script(Fail(429, "Slow down", AT_ONCE), Fail(503, "Overloaded", AT_ONCE), "At last")
    first, second, *_, done = await events(gateway, request(server, name))
    assert [(each.delay, each.attempt, each.attempts) for each in (first, second)] == [(0, 2, 5), (0, 3, 5)]
    assert first.reason == f"Too many requests to {server.url}: Slow down."
    assert done.message.text == "At last"


@pytest.mark.parametrize(
    ("header", "delay"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", 1), ("-3", 0), ("", 1)]
)
async def test_the_countdown_is_the_one_the_provider_asks_for(gateway, server, header, delay):
    server.script(Fail(429, "Slow down", {"Retry-After": header}))
    async with aclosing(gateway.stream(request(server))) as stream:
        assert (await anext(stream)).delay == delay


async def test_nobody_is_kept_waiting_for_an_hour(gateway, server):
    server.script(Fail(429, "Slow down", {"Retry-After": "3600"}))
    assert "60 minutes" in (await failure(gateway, request(server))).hint


@every_wire
async def test_retries_come_to_an_end(gateway, server, name):
    server.script(*[Fail(500, "Broken", AT_ONCE)] * 9)
    assert (await failure(gateway, request(server, name, retries=2))).kind == "server"
    assert len(server.requests) == 3


@every_wire
@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (401, "Who are you?", "auth"),
        (429, "You exceeded your current quota, please check your plan and billing details.", "quota"),
        (400, "Your credit balance is too low to access the API.", "quota"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", "context"),
        (400, "the request exceeds the available context size, try increasing it", "context"),
        (400, "registry/library/gemma:2b does not support tools", "no_tools"),
        (500, "tools param requires --jinja flag", "no_tools"),
        (404, "No endpoints found that support tool use.", "no_tools"),
        (404, "model 'scripted' not found", "request"),
        (400, "Unknown field", "request"),
    ],
)
async def test_what_waiting_cannot_mend_is_reported_at_once(gateway, server, name, status, message, kind):
    server.script(Fail(status, message))
    error = await failure(gateway, request(server, name))
    assert (error.kind, len(server.requests)) == (kind, 1)
    assert error.cause.rstrip(".").endswith(f": {message.rstrip('.')}")


@every_wire
async def test_a_local_server_that_is_down_is_named_without_retries(gateway, name):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unserved.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"Could not connect to {address}. Start the server") as caught:
            await anext(gateway.stream(Request(ModelSpec(name, address), (HELLO,))))
    assert caught.value.kind == "unreachable"


@every_wire
async def test_a_stream_that_ends_early_is_not_a_reply(gateway, server, name):
    server.script(Say("half of a file " * 20, drop=True))
    assert "ended before the reply did" in (await failure(gateway, request(server, name, retries=0))).cause


async def test_the_words_of_a_failed_attempt_are_dropped(gateway, server):
    server.script(Say("half of a file " * 20, drop=True), "Whole")
    *_, retry, chunk, done = await events(gateway, request(server))
    assert isinstance(retry, Retry)
    assert (chunk, done.message.text) == (Chunk("Whole"), "Whole")


@pytest.mark.parametrize(
    ("reply", "setting"),
    [(Silence(), "first_chunk_timeout"), (Say("Hello there", hold=threading.Event(), hold_after=5), "idle_timeout")],
)
async def test_a_silent_model_is_given_up_on(gateway, server, reply, setting):
    server.script(reply)
    error = await failure(gateway, request(server, retries=0, **{setting: 0.2}))
    assert error.kind == "stalled"
    assert setting in error.hint


@pytest.mark.parametrize(
    ("model", "words"),
    [(ModelSpec("nonesuch"), "No provider is known"), (ModelSpec("openai/x", "127.0.0.1:1"), "not a web address")],
)
async def test_a_mistyped_model_or_address_is_explained(gateway, model, words):
    with pytest.raises(ModelError, match=words):
        await gateway.describe(model)
