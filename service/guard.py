"""What is refused before a request's body is parsed."""

from collections.abc import Collection
from secrets import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 256 * 1024
_TOO_LARGE = f"The body is larger than {LARGEST_BODY} bytes."


class Guard:
    def __init__(self, app: ASGIApp, token: str, public: Collection[str]) -> None:
        self._app = app
        self._token = token.encode()
        self._public = public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, _limited(receive), send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        known = scheme.lower() == "bearer" and compare_digest(token.strip().encode("latin-1"), self._token)
        if not known and scope["path"] not in self._public:
            detail = "Send the service's token as Authorization: Bearer TOKEN."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return JSONResponse({"detail": _TOO_LARGE}, 413)
        return None


def _limited(receive: Receive) -> Receive:
    """A chunked body does not announce its length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > LARGEST_BODY:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return counting
