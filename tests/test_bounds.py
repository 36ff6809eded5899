"""No input makes a kernel reach outside an array."""

import os
import subprocess
import sys
from pathlib import Path

PROPERTY_TESTS = (
    "well_formed or plain_python or equal_runs or any_text or a_join or identical_texts"
)


def test_the_property_tests_pass_with_bounds_checks(tmp_path):
    # A cache of its own, since Numba would otherwise load kernels compiled without the checks.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", PROPERTY_TESTS]
    done = subprocess.run([*command, Path(__file__).parent], env=environment, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
