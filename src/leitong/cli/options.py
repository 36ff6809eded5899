"""This module groups the options that commands share. A group is the signature of a function."""

from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from typer import Argument, Option, Typer

from leitong.methods import METHODS
from leitong.reading.urls import SCHEME, Url
from leitong.runtime.settings import Settings, Unit, Weighting

Function: TypeAlias = Callable[..., None]
MethodName: TypeAlias = Literal[tuple(METHODS)]  # type: ignore[valid-type]
Place: TypeAlias = str
"""An argument of this type arrives as a `Path` or a `Url`. Typer takes no union."""


def place(argument: str) -> Path | Url:
    return Url(argument) if SCHEME.match(argument) else Path(argument)


PlaceArgument = partial(Argument, parser=place)
PlaceOption = partial(Option, parser=place, metavar="PATH|URL")
Paths = Annotated[
    list[Place],
    PlaceArgument(
        metavar="PATH...", help="Files, folders, libraries, web addresses, or - for a pipe."
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, not a table.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write the result as CSV.")]
Threshold = Annotated[
    float | None, Option(help="The least similarity, from 0 to 1.", show_default="0.6")
]
Seed = Annotated[int, Option(help="Chooses the random hashes and samples.")]
Record, Feature, MinHash, SimHash = (
    partial(Option, rich_help_panel=panel)
    for panel in ("Records", "Features", "MinHash", "SimHash")
)


def side_files(
    include: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Read these side files too, such as '*.py'. Repeatable."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Do not read these files or folders. Repeatable."),
    ] = None,
) -> None: ...


def programs(
    code: Annotated[
        bool, Option("--code", help="They are programs, and each may be a folder or a zip.")
    ] = False,
    language: Annotated[
        str | None,
        Option(metavar="NAME", help="With --code, the language of .txt files, such as java."),
    ] = None,
) -> None: ...


def reading(
    text_field: Annotated[
        list[str] | None,
        Record(
            metavar="NAME",
            help="The field with the text, such as body or meta.title. Repeatable.",
            show_default="the usual fields",
        ),
    ] = None,
    id_field: Annotated[
        str | None, Record(metavar="NAME", help="The field with the id.", show_default="id")
    ] = None,
    lines: Annotated[bool, Record("--lines", help="Each line of a file is one text.")] = False,
    encoding: Annotated[
        str | None,
        Option(metavar="NAME", help="The encoding of text files.", show_default="detected"),
    ] = None,
    ocr: Annotated[bool, Option(help="Recognise scans, if the extra ocr is installed.")] = True,
) -> None: ...


UnitOption = Annotated[Unit, Feature(help="A token is a Han character or a spaced word.")]


def features(
    unit: UnitOption = Settings.unit,
    ngram: Annotated[
        int | None, Feature(help="Units in a shingle.", show_default="5 tokens, 2 chars, 1 word")
    ] = None,
    stopwords: Annotated[Path | None, Feature(metavar="FILE", help="More words to drop.")] = None,
    user_dict: Annotated[
        Path | None, Feature(metavar="FILE", help="Words to keep whole, one a line.")
    ] = None,
) -> None: ...


def methods(
    method: Annotated[MethodName, Option(help="How pairs are proposed and scored.")] = "minhash",
    containment: Annotated[
        bool, MinHash("--containment", help="Find short texts inside long ones.")
    ] = False,
    bits: Annotated[int, SimHash(help="64 or 128.")] = Settings.bits,
    weights: Annotated[Weighting, SimHash(help="How features vote.")] = Settings.weights,
    heaviest: Annotated[
        int | None, SimHash(metavar="N", help="Use only the N heaviest features.")
    ] = None,
    seed: Seed = Settings.seed,
) -> None: ...


def cutoffs(
    threshold: Threshold = None,
    distance: Annotated[
        int | None, SimHash(help="The most bits that differ, in place of a threshold.")
    ] = None,
) -> None: ...


def bands(
    num_perm: Annotated[int, MinHash(help="Hashes in a signature.")] = Settings.num_perm,
    bands: Annotated[int | None, MinHash(help="By default, chosen from the threshold.")] = None,
    rows: Annotated[int | None, MinHash(help="Hashes in a band.")] = None,
) -> None: ...


def command(app: Typer, *groups: Function) -> Callable[[Function], None]:
    """Add a command that takes the groups' options as `**options`, ready for its job.

    If two groups have an option of the same name, the first wins. An option that has no value is
    left out.
    """

    def register(function: Function) -> None:
        options = dict[str, Parameter]()
        for parameter in (p for f in (function, *groups) for p in signature(f).parameters.values()):
            if parameter.kind != Parameter.VAR_KEYWORD:
                options.setdefault(parameter.name, parameter.replace(kind=Parameter.KEYWORD_ONLY))

        def run(**values: Any) -> None:
            if language := values.pop("language", None):
                values["code"] = language
            function(**{name: value for name, value in values.items() if value is not None})

        run.__signature__ = Signature(list(options.values()))  # type: ignore[attr-defined]
        run.__annotations__ = {name: option.annotation for name, option in options.items()}
        app.command(function.__name__, help=function.__doc__)(run)

    return register
