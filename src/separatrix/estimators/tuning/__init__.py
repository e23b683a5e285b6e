"""Fitting one estimator on many folds and penalties for little more than one fit, and choosing among them."""
