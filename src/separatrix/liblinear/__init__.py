"""LIBLINEAR's `train` and `predict`, on our solvers. Nothing here imports scikit-learn."""
