"""Writing the overview, and a page for each document."""

import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from leitong.errors import LeitongError
from leitong.reading.files import REPORT_MARKER, is_clutter
from leitong.report import wording
from leitong.results import CheckedDocument, CheckResult, Passage

PAGE_NAME = re.compile(r"\d+\.html")
SLACK = 3  # Characters by which a passage may overhang another and still be listed under it.


@dataclass
class Exhibit:
    """A passage shown beside its source, and other sources of the same text."""

    passage: Passage
    also_in: dict[str, None] = field(default_factory=dict)


def ensure_writable(folder: Path) -> None:
    """Fail before the work is done, and never write among someone's own files."""
    if folder.exists() and not folder.is_dir():
        raise LeitongError(f"cannot write the report to {folder}: it is a file")
    is_ours = not folder.exists() or (folder / REPORT_MARKER).exists()
    if not is_ours and not all(is_clutter(entry.name) for entry in folder.iterdir()):
        raise LeitongError(f"{folder} holds other files; choose a new folder for the report")


def write_report(result: CheckResult, folder: Path) -> None:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = wording.percent
    environment.globals["wording"] = wording
    pages = {document.id: f"{number}.html" for number, document in enumerate(result.documents, 1)}
    papers = folder / "papers"

    def write(path: Path, template: str, **values: object) -> None:
        page = environment.get_template(template).render(result=result, pages=pages, **values)
        path.write_bytes(page.encode("utf-8", "replace"))

    try:
        papers.mkdir(parents=True, exist_ok=True)
        (folder / REPORT_MARKER).touch()
        # The overview goes first and returns last, so that half a report never looks whole.
        (folder / "index.html").unlink(missing_ok=True)
        for page in papers.iterdir():
            if PAGE_NAME.fullmatch(page.name):
                page.unlink()
        style = files(__package__).joinpath("templates", "report.css").read_bytes()
        (folder / "report.css").write_bytes(style)
        for document in result.documents:
            write(
                papers / pages[document.id],
                "paper.html",
                paper=document,
                exhibits=_exhibits(document),
            )
        write(folder / "index.html", "overview.html")
    except OSError as error:
        raise LeitongError(f"cannot write the report to {folder}: {error.strerror}") from error


def _exhibits(document: CheckedDocument) -> list[Exhibit]:
    """Each stretch of text is shown once, however many sources it has."""
    ranks = {source.id: rank for rank, source in enumerate(document.sources)}
    exhibits: list[Exhibit] = []
    for passage in sorted(document.passages, key=lambda p: (p.start, -p.end, ranks[p.source])):
        if exhibits and passage.end <= exhibits[-1].passage.end + SLACK:
            exhibits[-1].also_in[passage.source] = None
        else:
            exhibits.append(Exhibit(passage))
    return exhibits
