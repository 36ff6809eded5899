"""The guard refuses requests that are too large, or do not come from this machine's own page."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from leitong.reading.limits import MAX_FILE_BYTES, MB

MAX_JSON_BYTES = 32 * MB
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, port: int) -> None:
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or await answer(request)
        response.headers.update(HEADERS)
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host")
        # Another site may link to the page, but may do nothing else.
        is_link = request.method == "GET" and request.url.path == "/"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        is_own_origin = headers.get("origin") in (None, f"http://{host}")
        if host not in self._hosts or is_foreign or not is_own_origin:
            return refusal(403, "only this machine's own page may ask")
        if "transfer-encoding" in headers:
            return refusal(411, "a request must state its length")
        limit = MAX_FILE_BYTES if request.method == "PUT" else MAX_JSON_BYTES
        if int(headers.get("content-length", 0)) > limit + MB:  # The names need room too.
            return refusal(413, f"the file is larger than the limit of {limit // MB:,} MB")
        return None


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
