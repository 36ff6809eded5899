"""The verbs. The command line and the Python interface both call these."""
