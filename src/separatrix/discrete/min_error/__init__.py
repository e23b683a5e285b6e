"""The plane with the fewest errors. `search.fewest_errors` runs the other modules in turn."""
