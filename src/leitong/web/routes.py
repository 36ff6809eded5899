"""These routes answer the requests of the web page."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Form, Request, Response, UploadFile
from fastapi.responses import FileResponse, HTMLResponse

from leitong.jobs.library import Library
from leitong.jobs.search import search
from leitong.reading.inputs import Given
from leitong.reading.limits import MAX_FILE_BYTES
from leitong.reading.urls import Url
from leitong.report.pages import asset, templates
from leitong.report.wording import set_aside
from leitong.runtime.errors import JobError, LeitongError, cause_of
from leitong.runtime.messages import Lang, Language
from leitong.web.guard import Guard, refusal
from leitong.web.upload import Role, Upload

SERVED = re.compile(r"index\.html|report\.js|summary\.xlsx|papers/\d+\.html")
MAX_BATCHES = 4  # Each batch holds its texts in memory.


class ServerState:
    """The server keeps the uploaded batches and the library here."""

    def __init__(self, work: Path, library: Path | None, lang: Lang | None) -> None:
        self.work, self.library, self.lang = work, library, lang
        self.batches: dict[str, Upload] = {}

    def library_size(self, code: bool = False) -> int:
        libraries = Given.of(self.library).libraries
        return Library(libraries[0]).size(code=code) if libraries else 0

    def required_library(self) -> Path:
        if self.library is None:
            raise JobError("error.serving_no_library")
        return self.library


def _state(request: Request) -> ServerState:
    return request.app.state.server  # type: ignore[no-any-return]


def _chosen_lang(request: Request) -> Lang | None:
    asked = request.query_params.get("lang")
    return "zh" if asked == "zh" else "en" if asked == "en" else _state(request).lang


def _language(request: Request) -> Language:
    is_chinese = request.headers.get("accept-language", "").startswith("zh")
    return Language(_chosen_lang(request) or ("zh" if is_chinese else "en"))


def _batch(request: Request, batch_id: str) -> Upload:
    if batch_id not in _state(request).batches:
        raise JobError("error.batch_gone")
    return _state(request).batches[batch_id]


State = Annotated[ServerState, Depends(_state)]
Say = Annotated[Language, Depends(_language)]
CurrentBatch = Annotated[Upload, Depends(_batch)]
router = APIRouter()


@router.get("/", response_class=HTMLResponse)
def page(state: State, say: Say) -> str:
    start, size = templates(__package__, say).get_template("start.html"), state.library_size()
    return start.render(library=state.library, library_size=size, max_bytes=MAX_FILE_BYTES)


@router.get("/start.css")
def style() -> Response:
    return Response(asset("base.css") + asset("start.css", __package__), media_type="text/css")


@router.get("/start.js")
def script() -> Response:
    own = asset("dropping.js", __package__) + asset("start.js", __package__)
    return Response(asset("elements.js") + own, media_type="text/javascript")


@router.post("/batches")
async def begin(state: State) -> dict[str, str]:
    idle = [batch for batch in state.batches.values() if batch.stage != "working"]
    for old in idle[: max(len(state.batches) + 1 - MAX_BATCHES, 0)]:
        state.batches.pop(old.id).discard()
    batch = Upload(state.work)
    return {"id": state.batches.setdefault(batch.id, batch).id}


@router.delete("/batches/{batch_id}")
async def discard(state: State, batch: CurrentBatch) -> None:
    if batch.stage != "working":
        state.batches.pop(batch.id).discard()


@router.put("/batches/{batch_id}/{role}")
def upload(
    batch: CurrentBatch, role: Role, files: list[UploadFile], names: Annotated[list[str], Form()]
) -> None:
    """Receive files. Their names are sent separately, since a browser alters some characters."""
    for file, name in zip(files, names, strict=False):
        batch.receive(role, name, file.file, file.size or 0)


@router.post("/batches/{batch_id}/read")
async def read(
    state: State,
    batch: CurrentBatch,
    code: Annotated[bool, Body()],
    library: Annotated[bool, Body()],
    addresses: Annotated[str, Body()] = "",
) -> None:
    urls = [Url(address) for address in addresses.split()]
    batch.read(state.library if library and state.library_size(code) else None, urls, code)


@router.post("/batches/{batch_id}/check")
async def check(request: Request, batch: CurrentBatch, authors: dict[str, str]) -> None:
    batch.check(authors, _chosen_lang(request))


@router.get("/batches/{batch_id}")
def status(batch: CurrentBatch, say: Say) -> dict[str, Any]:
    stage = batch.stage
    found = {"stage": stage, "activity": say.message(batch.activity), "share": batch.share}
    if stage == "failed":
        return found | {"error": say.message(batch.error)}
    if stage not in ("read", "done"):
        return found
    (loaded, authorship), files = batch.as_read(), defaultdict[str, list[str]](list)
    for id_, author in sorted(authorship.authors.items()):
        files[author].append(id_)
    writers = {authorship.authors[document.id] for document in loaded.checked}
    return found | {
        "authors": [
            {"author": author, "name": authorship.names.get(author, ""), "files": ids}
            for author, ids in files.items()
            if author in writers
        ],
        "skipped": [
            {"id": file.id, "reason": say.message(file.reason)}
            for file in (*loaded.unread, *loaded.unread_sources)
        ],
        "side_files": set_aside(loaded.side_files, say) if loaded.side_files else "",
    }


@router.get("/batches/{batch_id}/report.zip")
def download(batch: CurrentBatch) -> FileResponse:
    return FileResponse(archive := batch.archive(), filename=archive.name)


@router.get("/batches/{batch_id}/report/{name:path}")
def report(batch: CurrentBatch, name: str) -> Response:
    if not SERVED.fullmatch(name) or not (path := batch.folder / "report" / name).is_file():
        return refusal(404, "no such page")
    # Windows' registry may call a script plain text, which a browser then refuses.
    return FileResponse(path, media_type="text/javascript" if path.suffix == ".js" else None)


@router.post("/batches/{batch_id}/file")
def add_to_library(state: State, batch: CurrentBatch, say: Say) -> dict[str, Any]:
    result = batch.add_to(state.required_library())
    message = say("page.added", added=len(result.added), already=len(result.already))
    return {"message": message, "size": state.library_size()}


@router.post("/search")
def find(state: State, text: Annotated[str, Body(embed=True)]) -> Response:
    return Response(search(text, state.required_library()).to_json(), media_type="application/json")


def application(work: Path, library: Path | None, port: int, lang: Lang | None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.server = ServerState(work, library, lang)
    app.include_router(router)
    app.middleware("http")(Guard(port))
    for kind in (LeitongError, OSError):
        app.add_exception_handler(
            kind, lambda request, error: refusal(400, _language(request).message(cause_of(error)))
        )
    return app
