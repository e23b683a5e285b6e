"""Losses, penalties and duality gaps."""
