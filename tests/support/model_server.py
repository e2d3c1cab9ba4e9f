"""A loopback model provider that says what a script tells it to, in the OpenAI, Anthropic and Ollama protocols.

By hand: `python tests/support/model_server.py --port 8123 script.json`, where the script is a list such as
["Hello", {"text": "Editing", "delay": 0.05, "calls": [{"name": "read_file", "arguments": {"path": "a.py"}}]},
 {"status": 429, "message": "Slow down"}]
"""

import argparse
import itertools
import json
import select
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_ids = itertools.count(1)


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str


def call(name, /, **arguments):
    return Call(name, json.dumps(arguments))


def raw_call(name, arguments):
    """A call whose arguments are sent as they are, valid or not."""
    return Call(name, arguments)


@dataclass(frozen=True)
class Say:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    reasoning: str = ""
    finish: str | None = None  # In OpenAI's words, such as "length".
    chunk_size: int = 64
    delay: float = 0  # Before each chunk.
    hold: threading.Event | None = None  # The reply pauses after `hold_after` characters of text until this is set.
    hold_after: int = 0
    drop: bool = False  # The stream ends half way.
    usage: tuple[int, ...] | None = (100, 20)  # Input, output and, if given, cached tokens.


@dataclass(frozen=True)
class Fail:
    status: int = 500
    message: str = "Something broke"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Silence:
    """Takes the request and never answers."""


@dataclass(frozen=True)
class Raw:
    """Sends these bytes, head and all, and closes the connection."""

    data: bytes = b""


class ModelServer:
    def __init__(self, port=0):
        self.requests = []
        self.headers = []  # Of each request, with names in lower case.
        self.hung_up = threading.Event()  # A client left before its reply was over.
        self.models = ["scripted"]
        self.model_fields = {}  # More for each entry of /models.
        self.context_length = 65536
        self.capabilities = ["completion", "tools"]
        self.replies = deque()
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", port), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        """Each is a str, Say, Fail, Silence or Raw, or a function from the request's body to one of those."""
        self.replies.extend(replies)

    def reply_to(self, body, headers, wire):
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            if problem := wire.problem(body):
                return Fail(400, f"Invalid history: {problem}")
            if not self.replies:
                return Fail(400, f"The script has no reply left for request {len(self.requests)}")
            reply = self.replies.popleft()
        reply = reply(body) if callable(reply) else reply
        return Say(reply) if isinstance(reply, str) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        names = self.server.owner.models
        match self.path.removeprefix("/v1"):
            case "/models":
                models = [{"id": name, "object": "model", **self.server.owner.model_fields} for name in names]
                self._json(200, {"object": "list", "data": models})
            case "/api/tags":
                self._json(200, {"models": [{"name": name, "model": name} for name in names]})
            case _:
                self._json(404, {"error": "Not found"})

    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0].removeprefix("/v1")
        if path == "/api/show":
            info = {"general.architecture": "llama", "llama.context_length": owner.context_length}
            self._json(200, {"model_info": info, "capabilities": owner.capabilities, "template": ""})
        elif wire := _WIRES.get(path):
            headers = {name.lower(): value for name, value in self.headers.items()}
            try:
                self._answer(owner.reply_to(body, headers, wire), body, wire)
            except ConnectionError:
                owner.hung_up.set()
        else:
            self._json(404, {"error": "Not found"})

    def _answer(self, reply, body, wire):
        match reply:
            case Fail():
                self._json(reply.status, wire.error(reply), reply.headers)
            case Silence():
                self._wait(threading.Event())
            case Raw():
                self.close_connection = True
                self.wfile.write(reply.data)
            case Say():
                self._head(200, {"Content-Type": wire.content_type, "Transfer-Encoding": "chunked"})
                with suppress(_Dropped):
                    for frame in wire.frames(reply, self._pieces(reply), body):
                        data = frame.encode()
                        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
                self.wfile.write(b"0\r\n\r\n")

    def _pieces(self, say):
        """The reply at its pace, as (kind, text), where a kind is "reasoning", "text" or the index of a call."""

        def cut(kind, text):
            return [(kind, text[at : at + say.chunk_size]) for at in range(0, len(text), say.chunk_size)]

        early = cut("reasoning", say.reasoning) + cut("text", say.text[: say.hold_after])
        pieces = early + cut("text", say.text[say.hold_after :])
        for index, each in enumerate(say.calls):
            pieces += cut(index, each.arguments) or [(index, "")]
        due = time.monotonic()
        for position, piece in enumerate([*pieces, None]):
            if say.hold and position == len(early):
                self._wait(say.hold)
                due = time.monotonic()
            if say.drop and position == (len(pieces) + 1) // 2:
                raise _Dropped
            if piece:
                due += say.delay
                time.sleep(max(due - time.monotonic(), 0))
                yield piece

    def _wait(self, release):
        while not release.wait(0.01):
            readable = select.select([self.connection], [], [], 0)[0]
            if self.server.owner.stopping.is_set() or (readable and not self.connection.recv(1, socket.MSG_PEEK)):
                self.close_connection = True
                raise ConnectionResetError

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _json(self, status, value, headers=None):
        data = json.dumps(value).encode()
        self._head(status, {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})})
        self.wfile.write(data)


class _Dropped(Exception):
    pass


def _history_problem(turns):
    """What a provider would object to. A turn is (role, has content, ids of its calls, ids that it answers)."""
    waiting = []
    for role, has_content, calls, answers in turns:
        for answer in answers:
            if answer not in waiting:
                return f"the tool result {answer} follows no such call"
            waiting.remove(answer)
        if waiting and role != "tool":
            break
        if role == "assistant" and not (has_content or calls):
            return "an assistant turn is empty"
        if len(set(calls)) < len(calls):
            return "tool call ids must be unique"
        waiting += calls
    return f"the tool call {waiting[0]} has no result" if waiting else None


class _OpenAI:
    content_type = "text/event-stream"

    def error(self, fail):
        return {"error": {"message": fail.message, "type": "error", "code": None}}

    def problem(self, body):
        turns = []
        for message in body["messages"]:
            calls = message.get("tool_calls") or []
            try:
                [json.loads(each["function"]["arguments"]) for each in calls]
            except ValueError:
                return "the arguments of a tool call are not JSON"
            answers = [message.get("tool_call_id")] if message["role"] == "tool" else []
            turns.append((message["role"], message.get("content"), [each["id"] for each in calls], answers))
        return _history_problem(turns)

    def frames(self, say, pieces, body):
        head = {"id": f"chatcmpl-{next(_ids)}", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}

        def frame(delta, finish=None):
            return (
                f"data: {json.dumps(head | {'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish}]})}\n\n"
            )

        yield frame({"role": "assistant", "content": ""})
        for kind, group in itertools.groupby(pieces, lambda piece: piece[0]):
            if isinstance(kind, int):
                function = {"name": say.calls[kind].name, "arguments": ""}
                opening = {"index": kind, "id": f"call_{next(_ids)}", "type": "function", "function": function}
                yield frame({"tool_calls": [opening]})
            for _, text in group:
                if isinstance(kind, int):
                    yield frame({"tool_calls": [{"index": kind, "function": {"arguments": text}}]})
                else:
                    yield frame({"content" if kind == "text" else "reasoning_content": text})
        yield frame({}, say.finish or ("tool_calls" if say.calls else "stop"))
        if say.usage and body.get("stream_options", {}).get("include_usage"):
            read, written, cached = (*say.usage, 0)[:3]
            usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
            usage["prompt_tokens_details"] = {"cached_tokens": cached}
            yield f"data: {json.dumps(head | {'choices': [], 'usage': usage})}\n\n"
        yield "data: [DONE]\n\n"


class _Anthropic:
    content_type = "text/event-stream"

    def error(self, fail):
        return {"type": "error", "error": {"type": "api_error", "message": fail.message}}

    def problem(self, body):
        turns = []
        for message in body["messages"]:
            content = message["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
            answers = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            if calls and not body.get("tools"):
                return "tool_use blocks need the tools parameter"
            if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
                return "text blocks must not be empty"
            turns.append((message["role"], blocks, calls, answers))
        return _history_problem(turns)

    def frames(self, say, pieces, body):
        def frame(kind, **fields):
            return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

        read, written, cached = (*(say.usage or (0, 0)), 0)[:3]
        usage = {"input_tokens": read - cached, "cache_read_input_tokens": cached, "output_tokens": 0}
        message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": body["model"]}
        yield frame("message_start", message=message | {"content": [], "usage": usage})
        for index, (kind, group) in enumerate(itertools.groupby(pieces, lambda piece: piece[0])):
            if kind == "reasoning":
                block, delta, key = {"type": "thinking", "thinking": ""}, "thinking_delta", "thinking"
            elif kind == "text":
                block, delta, key = {"type": "text", "text": ""}, "text_delta", "text"
            else:
                block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": say.calls[kind].name, "input": {}}
                delta, key = "input_json_delta", "partial_json"
            yield frame("content_block_start", index=index, content_block=block)
            for _, text in group:
                yield frame("content_block_delta", index=index, delta={"type": delta, key: text})
            if kind == "reasoning":
                yield frame(
                    "content_block_delta", index=index, delta={"type": "signature_delta", "signature": "signed"}
                )
            yield frame("content_block_stop", index=index)
        finish = say.finish or ("tool_calls" if say.calls else "stop")
        reason = {"length": "max_tokens", "tool_calls": "tool_use", "stop": "end_turn"}.get(finish, "refusal")
        yield frame("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": written})
        yield frame("message_stop")


class _Ollama:
    content_type = "application/x-ndjson"

    def error(self, fail):
        return {"error": fail.message}

    def problem(self, body):
        """Ollama pairs calls and results by their order."""
        turns, asked, answered = [], itertools.count(), itertools.count()
        for message in body["messages"]:
            calls = [next(asked) for _ in message.get("tool_calls") or []]
            answers = [next(answered)] if message["role"] == "tool" else []
            turns.append((message["role"], message.get("content"), calls, answers))
        return _history_problem(turns)

    def frames(self, say, pieces, body):
        def frame(message, **fields):
            head = {"model": body["model"], "created_at": "2026-01-01T00:00:00Z", "done": False}
            return json.dumps(head | {"message": {"role": "assistant", "content": "", **message}} | fields) + "\n"

        for kind, group in itertools.groupby(pieces, lambda piece: piece[0]):
            if isinstance(kind, int):
                arguments = "".join(text for _, text in group)
                with suppress(ValueError):
                    arguments = json.loads(arguments)
                yield frame({"tool_calls": [{"function": {"name": say.calls[kind].name, "arguments": arguments}}]})
            else:
                yield from (frame({"content" if kind == "text" else "thinking": text}) for _, text in group)
        counts = dict(zip(("prompt_eval_count", "eval_count"), say.usage or (), strict=False))
        yield frame({}, done=True, done_reason=say.finish or "stop", **counts)


_WIRES = {"/chat/completions": _OpenAI(), "/messages": _Anthropic(), "/api/chat": _Ollama()}


def _from_json(entry):
    if isinstance(entry, str):
        return entry
    if "status" in entry:
        return Fail(**entry)
    if entry.get("silence"):
        return Silence()
    calls = [(each["name"], each.get("arguments", {})) for each in entry.get("calls", [])]
    calls = [raw_call(name, given) if isinstance(given, str) else call(name, **given) for name, given in calls]
    return Say(**entry | {"calls": calls})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("script", type=Path)
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()
    with ModelServer(options.port) as server, suppress(KeyboardInterrupt):
        server.script(*map(_from_json, json.loads(options.script.read_text(encoding="utf-8"))))
        print(server.url, flush=True)
        server.stopping.wait()
