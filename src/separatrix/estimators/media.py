"""The features that `train` gives images and sound, as scikit-learn transformers."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from separatrix.core.errors import InputError
from separatrix.core.types import Floats, Labels
from separatrix.features.image import ImageMeasures
from separatrix.io.sounds import Samples
from separatrix.io.tables import is_path
from separatrix.model.media_inputs import MediaInputs, measure_all
from separatrix.model.media_measuring import Measures, sound_measures_for, without_unused_colour


class _MediaVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Learn the scale of the features and return them, decoding each file once."""
        items = self._items(X)
        if not items:
            raise InputError("X is empty, so there is nothing to learn from.")
        measures = self._measures(items)
        measures, values = without_unused_colour(measures, measure_all(measures, items))
        self.inputs_ = MediaInputs.fit(measures, values, np.ones(len(items), bool))
        return self.inputs_.encode(values)

    def transform(self, X: Any) -> Floats:
        """Return a float32 row for each item of X."""
        check_is_fitted(self)
        return self.inputs_.encode(measure_all(self.inputs_.measures, self._items(X)))

    def get_feature_names_out(self, input_features: Any = None) -> Labels:
        check_is_fitted(self)
        return np.array(self.inputs_.names(), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _items(self, X: Any) -> list[Any]:
        if is_path(X) or not isinstance(X, Iterable):
            raise InputError(
                "X must be a list of paths or arrays, one for each row. Put a single one in a list."
            )
        if hasattr(X, "columns"):
            X = np.asarray(X)
        if isinstance(X, np.ndarray) and X.shape[1:] == (1,):  # One column of a table.
            X = X[:, 0]
        return [item if is_path(item) else self._in_memory(item) for item in X]

    def _in_memory(self, item: Any) -> Any:
        raise NotImplementedError

    def _measures(self, items: Sequence[Any]) -> Measures:
        raise NotImplementedError


class ImageVectorizer(_MediaVectorizer):
    """Brightness, gradient histograms and colour, by region, from images of any size.

    X is a list of paths, or of arrays of shape (height, width) or (height, width, channels). White is 1 in
    floats, 65,535 in uint16, and 255 in other integers. Colour is left out if all training images are grey.

    >>> stripes = np.tile([0, 0, 255, 255], (16, 4))
    >>> ImageVectorizer().fit_transform([stripes, stripes.T]).shape
    (2, 832)
    """

    def _in_memory(self, item: Any) -> Any:
        if hasattr(item, "getbands"):  # As an array, a Pillow image would lose its palette and its rotation.
            raise InputError('X holds a Pillow image. Pass its path, or np.asarray(image.convert("RGB")).')
        return np.asarray(item)

    def _measures(self, items: Sequence[Any]) -> Measures:
        return ImageMeasures()


class SoundVectorizer(_MediaVectorizer):
    """Log-mel bands over time, from recordings of any length and sample rate.

    X is a list of paths, or of arrays of shape (samples,) or (samples, channels). Arrays need `sample_rate`,
    in hertz. Files have their own.

    >>> tones = [np.sin(np.arange(4000) * step) for step in (0.2, 0.9)]
    >>> SoundVectorizer(sample_rate=8000).fit_transform(tones).shape
    (2, 290)
    """

    def __init__(self, sample_rate: float | None = None) -> None:
        self.sample_rate = sample_rate

    def _in_memory(self, item: Any) -> Any:
        if not isinstance(self.sample_rate, Real):
            raise InputError("X holds arrays, so SoundVectorizer needs their sample_rate, in hertz.")
        return Samples(np.asarray(item), self.sample_rate)

    def _measures(self, items: Sequence[Any]) -> Measures:
        return sound_measures_for(items)
