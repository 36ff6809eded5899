"""No input makes a kernel reach outside an array."""

import os
import subprocess
import sys
from pathlib import Path

# Parts of the names of tests, which between them run the kernels of each package.
TESTS = {
    "text and passages": "well_formed or plain_python or equal_runs or any_text or identical_texts",
    "index": "a_join",
    "dedup": "that_of_brute_force or keeps_the_promise or nearly_all_boilerplate or hold_an_item",
    "records": "can_change_the_meaning or cannot_does_not or what_differed or another_encoding",
    "library": "would_in_a_batch or short_and_repetitive or search_gives_what",
    "code": "independent_solution or tiny_programs or padding_hides",
}


def test_the_kernels_tests_pass_with_bounds_checks(tmp_path):
    # A cache of its own, since Numba would otherwise load kernels compiled without the checks.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    chosen = " or ".join(TESTS.values())
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", chosen]
    done = subprocess.run([*command, Path(__file__).parent], env=environment, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
