import pytest

import separatrix as sx


@pytest.mark.parametrize(
    ("files", "target", "C", "error_of_scikit_learn"),
    [
        ("imdb-{}.tsv.xz", "label", 30, 0.093),
        ("banking77-{}.csv", "category", 30, 0.109),
        ("20news-{}.jsonl.xz", "label", 300, 0.137),
    ],
)
@pytest.mark.filterwarnings("ignore:.*a pair of quotes spans lines")
def test_default_features_beat_a_hand_built_pipeline(data_folder, files, target, C, error_of_scikit_learn):
    model = sx.train(data_folder / "text" / files.format("train"), target, C=C, folds=2)
    assert model.evaluate(data_folder / "text" / files.format("test")).error < error_of_scikit_learn
