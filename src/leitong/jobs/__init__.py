"""This package holds the verbs, which the command line, the web page and Python all call."""
