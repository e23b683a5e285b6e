"""A file per algorithm, and `choose`, which picks among them."""
