"""The report's pages. Each is whole without its script, which adds what a click does."""

import json
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from leitong.language import Language
from leitong.report import figures, wording
from leitong.report.anonymity import Disguise
from leitong.report.paper import PaperView, key_of
from leitong.report.programs import Listings
from leitong.results import CheckedDocument, CheckResult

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
def script() -> str:
    """One function that holds the style too. A page on disk can read no file to copy."""
    style = json.dumps(asset("base.css") + asset("report.css"))
    return f"(function report(style) {{\n{''.join(map(asset, SCRIPTS))}}})({style});\n"


@cache
def templates(package: str, say: Language) -> Environment:
    """As a filter, `say` translates a sentence once, when its template is compiled."""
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
    environment.globals |= {"say": say, "wording": wording, "figures": figures, "key_of": key_of}
    return environment


class Pages:
    def __init__(self, result: CheckResult) -> None:
        self.say, self._result, self._listings = (
            Language(result.language),
            result,
            Listings(result.read),
        )
        self.names = {paper.id: f"{rank}.html" for rank, paper in enumerate(result.documents, 1)}

    def overview(self) -> str:
        return self._render("overview.html", pages=self.names, root="")

    def paper(self, paper: CheckedDocument) -> str:
        view = PaperView(self._result, paper, self._listings, Disguise.none(self.say))
        return self._render("paper.html", paper=paper, view=view, pages=self.names, root="../")

    def handout(self, paper: CheckedDocument) -> str:
        """One file, for the author's eyes."""
        view = PaperView(
            self._result, paper, self._listings, Disguise.of(self._result, paper, self.say)
        )
        return self._render(
            "paper.html", paper=paper, view=view, pages={}, root=None, script=script()
        )

    def _render(self, name: str, **values: object) -> str:
        return (
            templates(__package__, self.say)
            .get_template(name)
            .render(result=self._result, **values)
        )
