"""A file or a table in, an evaluated model out."""
