import ast
import copy
import pickle
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import leitong
from leitong.reading.structure.headings import NAMES
from leitong.report.views import VIEWS
from leitong.results import SideKind
from leitong.runtime.messages import Language, Message, catalogue

SOURCE = Path(leitong.__file__).parent
ENGLISH = catalogue("en")
GROUPS = "|".join({id_.partition(".")[0] for id_ in ENGLISH})
ID = re.compile(rf"""["']((?:{GROUPS})\.(?!(?:css|js|zip|html)["'])\w+)["']""")
# The terminal alone shows the errors of these, and it shows errors in English.
ENGLISH_ONLY = (
    *("deduplication/", "evaluation/", "methods/", "jobs/dedup.py", "jobs/evaluate.py"),
    *("library/metadata.py", "report/spreadsheets.py", "web/server.py"),
)


def slots(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def calls(*names):
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names:
                yield path.relative_to(SOURCE).as_posix(), node


def test_every_message_is_translated_with_the_same_arguments():
    chinese = catalogue("zh")
    assert {id_: slots(t) for id_, t in chinese.items()} == {
        i: slots(t) for i, t in ENGLISH.items()
    }
    assert [id_ for id_, text in chinese.items() if text.isascii()] == ["warning.stored"]


def test_the_catalogue_has_just_the_ids_that_are_used():
    paths = (path for kind in ("py", "html") for path in SOURCE.rglob(f"*.{kind}"))
    used = {id_ for path in paths for id_ in ID.findall(path.read_text(encoding="utf-8"))}
    parts = (*NAMES, "cover", "body", "template", "binding_line", "file")
    by_kind = ("title", "rank", "legend", "strength", "parts", "mostly_common")
    used |= {f"part.{name}" for name in parts} | {f"side.{kind}" for kind in get_args(SideKind)}
    assert used | {f"{kind}.{name}" for kind in VIEWS for name in by_kind} == set(ENGLISH)


def test_each_message_is_given_its_arguments():
    for path, call in calls("Message", "say", "JobError", "UnreadableError"):
        for node in (
            getattr(first := call.args[0], "body", first),
            getattr(first, "orelse", first),
        ):
            if isinstance(node, ast.Constant) and node.value in ENGLISH:
                given = {keyword.arg for keyword in call.keywords}
                assert None in given or slots(ENGLISH[node.value]) <= given, (path, call.lineno)


def test_every_error_that_a_page_can_show_has_an_id():
    assert [path for path, _ in calls("LeitongError") if not path.startswith(ENGLISH_ONLY)] == []
    for path, call in calls("Message", "JobError", "UnreadableError"):
        is_literal = isinstance(call.args[0], ast.Constant)
        assert not is_literal or call.args[0].value in ENGLISH, (path, call.lineno)


@pytest.mark.parametrize("carried", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_message_is_translated_but_not_the_names_in_it(carried):
    cause = Message("unread.too_large", what=Message("subject.file"), limit=1024)
    message = carried(Message("error.template_unread", id="the file {id}", cause=cause))
    assert message.endswith("the file {id}: the file is larger than the limit of 1,024 MB")
    assert (
        Language("zh").message(message) == "无法读取模板 the file {id}：文件超过了 1,024 MB 的上限"
    )
