"""Searches and proofs over finitely many planes: random draws, the fewest errors, rules and separability."""
