"""Least squares and ridge. `choose.solve` tries the quick methods first, and the accurate ones after."""
