"""A whole `check` of Word and PDF files against bare text extraction, one file after another.

python benchmarks/reading.py FOLDER
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import office_oxide
import pypdfium2


def bare_text(path: Path) -> str:
    if path.suffix != ".pdf":
        return office_oxide.extract_text(path)
    with pypdfium2.PdfDocument(path) as file:
        return "".join(page.get_textpage().get_text_range() for page in file)


def main(folder: str) -> None:
    paths = sorted(Path(folder).iterdir())
    began = perf_counter()
    characters = sum(len(bare_text(path)) for path in paths)
    bare = perf_counter() - began
    with tempfile.TemporaryDirectory() as report:
        began = perf_counter()
        command = [sys.executable, "-m", "leitong", "check", folder, "-o", report]
        subprocess.run(command, check=True, capture_output=True)
        whole = perf_counter() - began
    print(f"{len(paths)} files, {characters:,} characters")
    print(f"bare {bare:.1f} s, check {whole:.1f} s, {whole / bare:.2f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
