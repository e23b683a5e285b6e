"""φ: how the values of a column become numbers that a weight can multiply."""
