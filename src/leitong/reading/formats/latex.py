"""Read the text of a LaTeX source whose includes are already in place."""

import re
from typing import Any

from pylatexenc import latex2text, latexwalker
from pylatexenc.latex2text import EnvironmentTextSpec, MacroTextSpec
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from leitong.reading.formats.draft import Draft
from leitong.text.document import Document

# Control characters carry headings and hidden text through the library's plain-text output.
MARKED = re.compile("\x01(\\d)([^\x01\x02]*)\x02")
HIDDEN = "0"
HEADINGS = {"chapter": "1", "section": "2"}
CITATIONS = ("cite", "citep", "citet", "upcite", "parencite", "autocite", "textcite", "supercite")
LAST_ARGUMENT = {
    **dict.fromkeys(("texttt", "url", "textsf", "textup", "mbox", "uline", "keywords"), "{"),
    **dict.fromkeys(("subsection", "subsubsection", "paragraph", "caption", "footnote"), "*[{"),
    "href": "[{{",
}
DROPPED = {
    **dict.fromkeys(("ref", "eqref", "autoref", "cref", "label"), "{"),
    **dict.fromkeys(("bibliography", "bibliographystyle"), "{"),
    **dict.fromkeys(("includegraphics", "documentclass", "usepackage", "addbibresource"), "*[{"),
    **dict.fromkeys(("maketitle", "today"), ""),
    "addcontentsline": "{{{",
}
TITLED = {"abstract": "Abstract", "thebibliography": "References"}
TITLED |= dict.fromkeys(("acknowledgements", "acknowledgments"), "Acknowledgements")
BODY = re.compile(r"\\begin\s*\{document\}(.*)\\end\s*\{document\}", re.DOTALL)
# The library drops code, so that is turned into plain words first.
VERBATIM = re.compile(
    r"\\begin\{(verbatim|lstlisting|minted)\}(.*?)\\end\{\1\}|\\verb\*?([^\w\s])([^\n]*?)\3",
    re.DOTALL,
)
SPECIAL = re.compile(r"[\\{}$%&#]")
PROSE = re.compile(r"[\u4e00-\u9fff]{8}|(?:\b[A-Za-z]+,? ){8}")
COMMAND = re.compile(r"\\[A-Za-z]+|[{}]")
LINK = re.compile(r"(\\(?:url|href))\{[^{}\n]*\}")
WHITE_GROUP = re.compile(r"\{\s*\\color\{white\}")
DEFINITION = re.compile(r"\\(?:newcommand|def)\*?\{?\\([A-Za-z]+)\}?\{([^{}#\\]{1,100000})\}")


def read(data: bytes) -> Document:
    source = data.decode()
    body = source
    if found := BODY.search(source):  # Some thesis classes take the abstract in the preamble.
        preamble = DEFINITION.sub("", source[: found.start()]).splitlines()
        prose = (COMMAND.sub(" ", line) for line in preamble if PROSE.search(line))
        body = "\n".join([*prose, found[1]])
    body = WHITE_GROUP.sub(r"\\textcolor{white}{", LINK.sub(r"\1{}", body))
    parsing, writing = _contexts(dict(DEFINITION.findall(source)))
    body = VERBATIM.sub(lambda code: SPECIAL.sub(" ", code[2] or code[4] or ""), body)
    text = latex2text.LatexNodes2Text(writing).latex_to_text(body, latex_context=parsing)
    draft = Draft()
    before, *marked = MARKED.split(text)
    draft.write(before)
    for mark, inside, after in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
        if mark == HIDDEN:
            draft.write(inside, hidden=True)
        else:
            draft.begin_heading()
            draft.write(" ".join(inside.split()))
            draft.end_heading(int(mark))
        draft.write(after)
    return draft.finish()


def _contexts(definitions: dict[str, str]) -> tuple[Any, Any]:
    """Return pylatexenc's contexts: the arguments that macros take, and the text they become."""
    rules: dict[str, tuple[str, Any]] = {
        **{name: ("", text.replace("%", "%%")) for name, text in definitions.items()},
        **{name: (arguments, "") for name, arguments in DROPPED.items()},
        **{name: (arguments, _last_argument) for name, arguments in LAST_ARGUMENT.items()},
        **dict.fromkeys(CITATIONS, ("*[[{", "†")),
        **dict.fromkeys((*HEADINGS, "phantom"), ("*[{", _marked)),
        "textcolor": ("[{{", _marked),
        "bibitem": ("[{", "\n"),
    }
    parsing = latexwalker.get_default_latex_context_db()
    macros = [MacroSpec(name, arguments) for name, (arguments, _) in rules.items()]
    bibliography = EnvironmentSpec("thebibliography", "{")
    parsing.add_context_category("own", macros, [bibliography], prepend=True)
    writing = latex2text.get_default_latex_context_db()
    macro_texts = [
        MacroTextSpec(name, result, discard=False) if result else MacroTextSpec(name)
        for name, (_, result) in rules.items()
    ]
    titles = [EnvironmentTextSpec(name, f"\n{title}\n%s\n") for name, title in TITLED.items()]
    writing.add_context_category("own", macro_texts, titles, prepend=True)
    return parsing, writing


def _argument(node: Any, l2tobj: Any, number: int) -> str:
    arguments = node.nodeargd.argnlist if node.nodeargd else []
    return str(l2tobj.nodelist_to_text([arguments[number]])) if arguments else ""


def _last_argument(node: Any, l2tobj: Any) -> str:
    text = _argument(node, l2tobj, -1)
    return f"\n{text}\n" if LAST_ARGUMENT[node.macroname].startswith("*") else text


def _marked(node: Any, l2tobj: Any) -> str:
    text = _argument(node, l2tobj, -1)
    if node.macroname == "textcolor" and _argument(node, l2tobj, -2).strip() != "white":
        return text
    return f"\x01{HEADINGS.get(node.macroname, HIDDEN)}{MARKED.sub('', text)}\x02"
