"""The server listens on this machine only."""

import signal
import socket
import sys
import tempfile
import webbrowser
from pathlib import Path

import uvicorn

from leitong.library.writer import ensure_usable
from leitong.runtime.errors import LeitongError
from leitong.runtime.messages import Lang, Language
from leitong.web.routes import application

HOST = "127.0.0.1"


def run(library: Path | None, port: int, lang: Lang | None, opens_browser: bool) -> None:
    if library is not None:
        ensure_usable(library)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise LeitongError(f"cannot listen on port {port}; choose another with --port") from error
    port = listener.getsockname()[1]
    for name in ("SIGTERM", "SIGHUP"):  # Closing the terminal must remove the papers too.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: sys.exit())
    with (
        listener,
        tempfile.TemporaryDirectory(prefix="leitong-", ignore_cleanup_errors=True) as work,
    ):
        app, address = application(Path(work), library, port, lang), f"http://{HOST}:{port}/"
        for code in [lang] if lang else ("zh", "en"):
            print(Language(code)("page.listening", address=address), flush=True)
        if opens_browser:
            webbrowser.open(address)
        config = uvicorn.Config(
            app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listener])
