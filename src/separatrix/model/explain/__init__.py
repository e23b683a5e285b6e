"""Why a model answers as it does, in the user's own columns, words and units."""
