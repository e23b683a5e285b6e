"""The same optima, for rows that come in pieces. Only model-sized sums leave a piece."""
