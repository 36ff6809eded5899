"""Tell a file's programming language, and extract the code from a Jupyter notebook."""

import json
from functools import cache

from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.util import ClassNotFound

from leitong.runtime.errors import SettingsError, UnreadableError

# These settle extensions that have several lexers. C is read as C++, so that the two can match.
PREFERRED = {"c": "cpp", "h": "cpp", "sql": "sql", "m": "matlab", "v": "verilog", "pl": "perl"}
NOT_PROGRAMS = {
    *("text", "markdown", "restructuredtext", "tex", "bibtex", "diff", "rconsole"),
    *("json", "xml", "yaml", "toml", "ini", "properties", "make", "cmake", "groff"),
}


def require_language(language: str) -> None:
    try:
        find_lexer_class_by_name(language)
    except ClassNotFound as error:
        raise SettingsError(f"code must be a language such as java, not {language!r}") from error


def language_by_name(name: str) -> str | None:
    """Return a file's language, or None for prose, data and what Pygments does not know."""
    return _by_suffix(name.rpartition(".")[2].lower()) if "." in name else None


@cache
def _by_suffix(suffix: str) -> str | None:
    if suffix in PREFERRED:
        return PREFERRED[suffix]
    lexer = find_lexer_class_for_filename(f"a.{suffix}")
    lexer = lexer or find_lexer_class_for_filename(f"a.{suffix.upper()}")
    language = lexer.aliases[0] if lexer and lexer.aliases else None
    return None if language in NOT_PROGRAMS else language


def cells_of(notebook: str) -> tuple[str, dict[int, str]]:
    """Return a notebook's language, and its code cells by their numbers among all cells."""
    try:
        parsed = json.loads(notebook)
        suffix = parsed.get("metadata", {}).get("language_info", {}).get("file_extension", ".py")
        cells = {
            number: "".join(cell["source"])
            for number, cell in enumerate(parsed["cells"], 1)
            if cell["cell_type"] == "code"
        }
        return language_by_name(suffix) or "python", cells
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableError("unread.damaged_notebook") from error
