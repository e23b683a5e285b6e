"""Data on a Dask cluster. Only this layer imports Dask, and the others import this layer only on use."""
