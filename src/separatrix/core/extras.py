"""Libraries that only some features need."""

from collections.abc import Iterator
from contextlib import contextmanager

from separatrix.core.errors import SeparatrixError


@contextmanager
def from_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an optional library, so that its absence names the remedy."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SeparatrixError(
            f'{purpose} needs {error.name}. In the separatrix checkout, run: pip install ".[{extra}]"'
        ) from None
