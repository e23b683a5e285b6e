"""Results in words, as blocks. The command line, notebooks and the report all say these."""
