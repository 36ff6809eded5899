"""Leitong's OCR against RapidOCR called page by page, on a PDF printed to skewed images at 150 dpi.

python benchmarks/ocr.py THESIS.pdf [PAGES]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import pypdfium2
from PIL import Image

import leitong

# With a path for each model, RapidOCR downloads nothing.
RAPIDOCR = """
import sys, pypdfium2, rapidocr
from importlib.resources import files
models = files("rapidocr") / "models"
steps = "Det", "Cls", "Rec"
paths = {f"{s}.model_path": str(next(models.glob(f"*_{s.lower()}_*"))) for s in steps}
engine = rapidocr.RapidOCR(params=paths | {"Global.log_level": "error"})
for page in pypdfium2.PdfDocument(sys.argv[1]):
    print(*engine(page.render(150 / 72).to_pil()).txts or (), sep="\\n")
"""


def timed(name: str, work: Callable[[], Any]) -> Any:
    began, cpu = perf_counter(), sum(os.times()[:4])
    result = work()
    print(f"{name}: {perf_counter() - began:.1f} s, {sum(os.times()[:4]) - cpu:.1f} CPU s")
    return result


def main(source: str, count: str = "6") -> None:
    pages = list(pypdfium2.PdfDocument(source))[: int(count)]
    typed = "\n".join(page.get_textpage().get_text_range() for page in pages)
    first, *rest = (
        page.render(150 / 72).to_pil().rotate(1.5 * (-1) ** n, Image.BICUBIC, fillcolor="white")
        for n, page in enumerate(pages)
    )
    leitong.compare(typed, typed)  # Loading the kernels is not OCR's time.
    with tempfile.TemporaryDirectory() as folder:
        first.save(scan := Path(folder, "a.pdf"), save_all=True, append_images=rest, resolution=150)
        ours = timed("Leitong", lambda: leitong.compare(scan, typed))
        command = [sys.executable, "-X", "utf8", "-c", RAPIDOCR, scan]
        offline = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
        text = timed("RapidOCR", lambda: subprocess.check_output(command, env=offline).decode())
    for name, found in (("Leitong", ours), ("RapidOCR", leitong.compare(text, typed))):
        print(f"{name}: {found.ratio:.1%} of the scan, {found.source_ratio:.1%} of the typed text")


if __name__ == "__main__":
    main(*sys.argv[1:])
