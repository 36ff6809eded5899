"""A method finds similar documents: it proposes candidates by keys, and scores them exactly.

The registry names the methods without importing them, so that `--help` does not wait for Numba.
"""

METHODS = {
    "minhash": "leitong.methods.jaccard:for_settings",
    "simhash": "leitong.methods.simhash:for_settings",
    "cosine": "leitong.methods.cosine:TfidfCosine",
    "exact": "leitong.methods.exact:Exact",
}
"""Each value names a `Method` class, or a function that chooses one for its settings and IDF."""
