"""Weights and a bias, errors, the compile policy and the thread pool."""
