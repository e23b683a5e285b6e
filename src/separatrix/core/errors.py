"""Errors that a user can fix. A message names the place, the cause and the remedy."""


class SeparatrixError(Exception):
    """A mistake in what the user gave; the command line prints it without a traceback."""


class InputError(SeparatrixError, ValueError):
    """Data or options that cannot be used as they are."""


class ModelFileError(SeparatrixError, ValueError):
    """A model file that is damaged, too large, or written by a newer release."""
