"""Fitted features plus weights: predicting, judging, saving and loading."""
