"""Build the thesis that the tests read in four formats. Needs LibreOffice and a CJK font.

python tools/build_test_thesis.py
"""

import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parents[1] / "tests"


def main() -> None:
    sys.path.insert(0, str(TESTS))
    from handins import docx, paras, thesis
    from samples import PAPERS

    folder = TESTS / "thesis"
    folder.mkdir(exist_ok=True)
    text = thesis(1, chapter=PAPERS["01"] + PAPERS["09"])
    (folder / "thesis.txt").write_bytes(text.encode())
    (folder / "thesis.docx").write_bytes(docx(paras(text)))
    for form in ("doc", "pdf"):
        subprocess.run(
            ["soffice", "--headless", "--convert-to", form, "thesis.docx"], cwd=folder, check=True
        )


if __name__ == "__main__":
    main()
