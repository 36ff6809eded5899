"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from typer import Argument, Context, Option

from leitong.methods import METHODS
from leitong.runtime.messages import Lang
from leitong.runtime.settings import Options, Unit, Weighting

RECORDS, FEATURES, MINHASH, SIMHASH = "Records", "Features", "MinHash", "SimHash"

Paths = Annotated[
    list[Path],
    Argument(metavar="PATH...", help="Files, folders, libraries, or - for a pipe.", readable=False),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, not a table.")]
LangOption = Annotated[
    Lang | None, Option(help="The language.", show_default="that of the documents")
]
Code = Annotated[
    bool, Option("--code", help="They are programs, and each may be a folder or a zip.")
]
CodeLanguage = Annotated[
    str | None,
    Option(metavar="NAME", help="With --code, the language of .txt files, such as java."),
]
Include = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="Read these side files too, such as '*.py'. Repeatable."),
]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="Do not read these files or folders. Repeatable."),
]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write the result as CSV.")]
MethodName: TypeAlias = Literal[tuple(METHODS)]  # type: ignore[valid-type]
MethodOption = Annotated[MethodName, Option(help="How pairs are proposed and scored.")]
Threshold = Annotated[
    float | None, Option(help="The least similarity, from 0 to 1.", show_default="0.6")
]
Seed = Annotated[int, Option(help="Chooses the random hashes and samples.")]

TextField = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="The field with the text, such as body or meta.title. Repeatable.",
        show_default="the usual fields",
        rich_help_panel=RECORDS,
    ),
]
IdField = Annotated[
    str | None,
    Option(
        metavar="NAME", help="The field with the id.", show_default="id", rich_help_panel=RECORDS
    ),
]
Lines = Annotated[
    bool, Option("--lines", help="Each line of a file is one text.", rich_help_panel=RECORDS)
]

UnitOption = Annotated[
    Unit, Option(help="A token is a Han character or a spaced word.", rich_help_panel=FEATURES)
]
Ngram = Annotated[
    int | None,
    Option(
        help="Units in a shingle.",
        show_default="5 tokens, 2 chars, 1 word",
        rich_help_panel=FEATURES,
    ),
]
Stopwords = Annotated[
    Path | None, Option(metavar="FILE", help="More words to drop.", rich_help_panel=FEATURES)
]
UserDict = Annotated[
    Path | None,
    Option(metavar="FILE", help="Words to keep whole, one a line.", rich_help_panel=FEATURES),
]

Containment = Annotated[
    bool,
    Option("--containment", help="Find short texts inside long ones.", rich_help_panel=MINHASH),
]
NumPerm = Annotated[int, Option(help="Hashes in a signature.", rich_help_panel=MINHASH)]
Bands = Annotated[
    int | None, Option(help="By default, chosen from the threshold.", rich_help_panel=MINHASH)
]
Rows = Annotated[int | None, Option(help="Hashes in a band.", rich_help_panel=MINHASH)]

Bits = Annotated[int, Option(help="64 or 128.", rich_help_panel=SIMHASH)]
Distance = Annotated[
    int | None,
    Option(help="The most bits that differ, in place of a threshold.", rich_help_panel=SIMHASH),
]
WeightsOption = Annotated[Weighting, Option(help="How features vote.", rich_help_panel=SIMHASH)]
Heaviest = Annotated[
    int | None,
    Option(metavar="N", help="Use only the N heaviest features.", rich_help_panel=SIMHASH),
]


def chosen(context: Context) -> dict[str, Any]:
    """Those of a command's arguments that choose fields and measure, as the jobs take them."""
    given = {name: v for name, v in context.params.items() if v is not None}
    code = {"code": given.get("language", given["code"])} if "code" in given else {}
    return code | {
        name: Path(value) if name in ("stopwords", "user_dict") else value
        for name, value in given.items()
        if name
        in (*Options.__annotations__, "text_field", "id_field", "lines", "include", "exclude")
    }
