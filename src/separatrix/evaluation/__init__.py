"""Judging classifiers and the algorithms that make them."""
