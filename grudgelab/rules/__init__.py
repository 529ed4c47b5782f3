"""Finding instruction files, and compiling their prose to predicates."""
