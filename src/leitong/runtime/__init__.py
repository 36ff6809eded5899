"""What every layer stands on: Numba, threads, arrays, settings, errors and messages."""
