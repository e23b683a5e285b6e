"""Penalties with an L1 part: proximal Newton steps on a working set of columns."""
