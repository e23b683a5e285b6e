import dask.dataframe as dd
import pandas as pd
import pytest

import separatrix as sx


@pytest.mark.parametrize(
    "use",
    [
        lambda frame: sx.train(frame, "y"),
        sx.TableVectorizer().fit,
        lambda frame: sx.NumberEncoder().fit(frame[["y"]].to_dask_array()),
        lambda frame: sx.TextVectorizer().fit(frame["text"]),
    ],
)
def test_tables_and_texts_are_not_pulled_from_a_cluster(use):
    frame = dd.from_pandas(pd.DataFrame({"text": ["a b", "b c"], "y": [0, 1]}))
    with pytest.raises(sx.InputError, match="Dask collection"):
        use(frame)
