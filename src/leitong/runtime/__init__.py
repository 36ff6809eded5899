"""Every layer builds on these modules: Numba, threads, arrays, settings, errors and messages."""
