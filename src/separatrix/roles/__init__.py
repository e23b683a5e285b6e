"""What each column of a training table is, and fitting the features that suit it."""
