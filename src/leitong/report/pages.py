"""This module renders the report's pages. Their script adds only what a click does."""

import json
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from leitong.report import charts, wording
from leitong.report.handout import HandoutView, file_names
from leitong.report.paper import PaperView, key_of
from leitong.report.views import VIEWS
from leitong.results.check import CheckedDocument, CheckResult, Submission
from leitong.runtime.messages import Language

SCRIPTS = (
    "elements.js",
    "shared.js",
    "overview.js",
    "differences.js",
    "dismissals.js",
    "panel.js",
    "paper.js",
)


def asset(name: str, package: str = __package__) -> str:
    return files(package).joinpath("assets", name).read_text(encoding="utf-8")


@cache
def style() -> str:
    return asset("base.css") + asset("report.css")


@cache
def script() -> str:
    """Return the script as one function that also holds the style.

    A page on disk can read no file, so it needs both at hand to save a copy of itself.
    """
    body = "".join(map(asset, SCRIPTS))
    return f"(function report(style) {{\n{body}}})({json.dumps(style())});\n"


@cache
def templates(package: str, say: Language) -> Environment:
    """Load a package's templates. The filter `say` translates once, when a template is compiled."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"percent": wording.percent, "grouped": "{:,}".format, "say": say}
    environment.globals |= {"say": say, "wording": wording, "charts": charts, "key_of": key_of}
    return environment


class Pages:
    def __init__(self, result: CheckResult) -> None:
        self.say, self._result = Language(result.language), result
        self._text_view, self._lookup = (
            VIEWS[result.kind](result.read),
            wording.ResultLookup(result),
        )
        self.names = {paper.id: f"{rank}.html" for rank, paper in enumerate(result.documents, 1)}

    def overview(self) -> str:
        return self._render("overview.html", lookup=self._lookup, pages=self.names, root="")

    def paper(self, paper: CheckedDocument) -> str:
        view = PaperView(self._result, paper, self._text_view)
        return self._render(
            "paper.html", paper=paper, view=view, lookup=self._lookup, pages=self.names, root="../"
        )

    def handout(self, submission: Submission) -> str:
        """Render the author's handout, as one file with no script."""
        ids = [id_ for id_ in submission.documents if id_ not in submission.versions]
        views = [
            HandoutView(self._result, self._lookup.papers[id_], self._text_view) for id_ in ids
        ]
        names = file_names(self._result, submission, self.say)
        return self._render(
            "handout.html", submission=submission, views=views, names=names, style=style()
        )

    def _render(self, name: str, **values: object) -> str:
        template = templates(__package__, self.say).get_template(name)
        return template.render(result=self._result, text_view=self._text_view, **values)
