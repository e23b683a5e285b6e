"""Multiplying by X, however it is stored."""
