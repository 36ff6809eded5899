"""Reading a whole library to see that it is sound."""

from typing import NamedTuple

from leitong.library.catalogue import Catalogue
from leitong.library.segment import Layout, Segment, fault_of
from leitong.runtime.errors import LeitongError


class Faults(NamedTuple):
    documents: int
    of_catalogue: list[str]
    of_keys: list[str]
    """These a rebuild puts right."""
    unsound: list[Layout]


def examine(catalogue: Catalogue) -> Faults:
    with catalogue.transaction():
        numbers, layouts = catalogue.numbers(), catalogue.layouts()
        faults = {layout: fault_of(catalogue.folder, layout) for layout in layouts}
        segments = [Segment(catalogue.folder, one) for one in layouts if not faults[one]]
    faults |= {segment.layout: "is damaged" for segment in segments if not segment.is_intact()}
    unsound = [layout for layout in layouts if faults[layout]]
    of_keys = [f"the key file {layout.name} {faults[layout]}" for layout in unsound]
    keyed = sorted(n for segment in segments for n in segment.roster["number"].tolist())
    if not unsound and keyed != numbers:
        unsound, of_keys = layouts, ["the key files do not hold the catalogue's documents"]

    of_catalogue = [f"the catalogue is damaged: {fault}" for fault in catalogue.faults()]
    for number in numbers:
        try:
            catalogue.document(number)
        except LeitongError as error:
            of_catalogue.append(str(error))
    return Faults(len(numbers), of_catalogue, of_keys, unsound)
