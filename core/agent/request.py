"""Putting together what the model is sent."""

import asyncio
from dataclasses import replace

from ..errors import UserError
from ..files import File
from ..llm.messages import Message, ModelSpec, Request
from ..session.events import Notice
from ..text import estimate_tokens
from .mentions import mentions
from .templates import render
from .turn import Turn

_LISTED_PATHS = 200
_FILES_SHARE = 0.6
_ASSUMED_WINDOW = 128_000


class Composer:
    """The chosen files ride with the latest message alone, so the history never holds an outdated copy."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._attached = (-1, False, "")

    async def compose(self, model: ModelSpec, window: int | None, *, tools: bool) -> Request:
        bench, mode = self._turn.bench, self._turn.mode
        system = render(
            "system",
            project=bench.project.root.name,
            mode=mode.name,
            tools=tools,
            edits=mode.edits,
            instructions=bench.settings.instructions,
        )
        messages = list(bench.session.state.history())
        latest = max(index for index, message in enumerate(messages) if message.role == "user")
        # Between two messages of the person's it stays as it is, so that a provider can cache it.
        if self._attached[:2] != (latest, tools):
            if not tools:
                named = "\n".join(message.text for message in messages[max(latest - 1, 0) : latest + 1])
                self._turn.files += mentions(named, bench.review.view, bare=True)
            self._attached = (latest, tools, await self._attachment(window or _ASSUMED_WINDOW, listed=not tools))
        if attachment := self._attached[2]:
            messages[latest] = replace(messages[latest], text=f"{attachment}\n\n{messages[latest].text}")
        specs = tuple(tool.spec for tool in self._turn.tools.values()) if tools else ()
        return Request(model, (Message("system", system), *messages), specs)

    async def _attachment(self, window: int, *, listed: bool) -> str:
        paths = await asyncio.to_thread(self._turn.bench.review.view.paths) if listed else ()
        files: list[dict[str, str]] = []
        room = int(window * _FILES_SHARE)
        left_out: list[str] = []
        for path in dict.fromkeys(self._turn.files):
            try:
                file = self._sendable(path, room)
            except UserError as error:
                left_out.append(error.cause)
                self._turn.files = [other for other in self._turn.files if other != path]
                continue
            room -= estimate_tokens(len(file.text))
            files.append({"path": file.path, "text": file.text.replace("\r\n", "\n")})
        if left_out:
            more = f" Nor were {len(left_out) - 3} more." if len(left_out) > 3 else ""
            self._turn.emit(Notice(f"Not sent: {' '.join(left_out[:3])}{more}", "warning"))
        listing = sorted(sorted(paths, key=lambda path: path.count("/"))[: min(_LISTED_PATHS, window // 200)])
        return render("files", files=files, listing=listing, unlisted=len(paths) - len(listing))

    def _sendable(self, path: str, room: int) -> File:
        file = self._turn.bench.review.read_for_model(path)
        if file is None:
            raise UserError(f"{path} does not exist.")
        if file.binary:
            raise UserError(f"{path} is binary.")
        if estimate_tokens(len(file.text)) > room:
            raise UserError(f"{path} does not fit in the model's window.")
        return file


def request_tokens(request: Request) -> int:
    messages = sum(len(m.text) + sum(len(call.arguments) for call in m.tool_calls) for m in request.messages)
    return estimate_tokens(messages + len(str(request.tools)))
