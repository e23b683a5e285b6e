import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from separatrix.features import text, text_counts, text_ngrams, text_rules, text_words
from separatrix.features.text import TextFeature, Texts
from separatrix.features.text_rules import terms_of, words_of
from separatrix.features.text_vocabulary import ABSENT, Vocabulary

ALPHABETS = [
    "ab c!",
    "aAbB \t\n\0_'?$%*1",
    "中文字のカ a。",
    "ภาษ\u0e48\u0e34\u0e33 x",
    "हिन्दी \u200d",
    "عَرَبِيّ \u0640",
    "e\u0301éÉßİΣςﬁ½² \xad\u2028\x85",
    "😀\ufe0f€𠀀𝐀한\ud800\U0010ffff a",
]
SETTINGS = [
    {"pieces": False},
    {"pieces": True},
    {"pieces": False, "longest": 1, "min_texts": 1},
    {"pieces": False, "longest": 4, "min_texts": 3},
    {"pieces": True, "shortest": 2, "longest": 3, "min_texts": 1},
]


def random_texts(seed, count=150):
    rng = random.Random(seed)
    anything = [chr(rng.randrange(rng.choice([0x300, 0x3000, 0x20000]))) for _ in range(300)]
    alphabets = [*ALPHABETS, "".join(ALPHABETS), anything, ["internationali", "s", "z", "e ", " "]]
    return ["".join(rng.choices(rng.choice(alphabets), k=rng.randrange(30))) for _ in range(count)]


def everyone(texts):
    return np.ones(len(texts), bool)


def assert_same(block, other):
    assert block.width == other.width
    for name in ("starts", "index", "value"):
        np.testing.assert_array_equal(getattr(block, name), getattr(other, name))


@pytest.fixture
def in_small_parts(monkeypatch):
    """Cross every border between batches, chunks and threads."""
    monkeypatch.setenv("SEPARATRIX_THREADS", "3")
    monkeypatch.setattr("separatrix.core.threads._WORK_PER_THREAD", 1)
    monkeypatch.setattr(text_words, "_BATCH_CHARACTERS", 40)
    monkeypatch.setattr(text_ngrams, "_PLACES_PER_CALL", 100)
    monkeypatch.setattr(text_counts, "_WORDS_PER_CHUNK", 30)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("A b2, snake_case... 50%?", "a b2 snake case 50 % ?"),
        ("Cafe\u0301 CAFÉ Straße İstanbul", "café café strasse istanbul"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("اللُّغَة العربـية", "اللُّغَة العربية"),
        ("我用iPhone15拍照。", "我 用 iphone15 拍 照"),
        ("ｶﾞｽ代", "ガ ス 代"),
        ("ที่นี่", "ที่ นี่"),
        ("co\xadop ❤\ufe0f€5", "coop ❤ € 5"),
    ],
)
def test_words(written, words):
    assert words_of(written) == text_rules.folded(words).split(" ")


def test_only_scripts_without_spaces_get_longer_runs():
    assert terms_of("a b 中文字", longest=1)[5:] == ["中 文", "文 字", "中 文 字"]


def test_kernel_finds_the_words_of_the_rules_for_each_character():
    codes = [*range(0x20100), *range(0xE0000, 0xE0200)]
    texts = [" a".join(map(chr, codes[i : i + 64])) for i in range(0, len(codes), 64)]
    words = text_words.read_words(texts, with_pieces=False)
    found = np.split(words.stream, words.starts[1:-1])
    assert [[words.spellings[i] for i in each[:-1]] for each in found] == list(map(words_of, texts))


def test_long_words_with_one_hash_stay_apart():
    # A Thue-Morse word and its complement collide under any odd base, modulo 2⁶⁴.
    word = "".join("ab"[i.bit_count() % 2] for i in range(2048))
    texts = [word, word.translate(str.maketrans("ab", "ba"))]
    assert text_words.read_words(texts, with_pieces=False).spellings == texts


@pytest.mark.usefixtures("in_small_parts")
@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("seed", range(4))
def test_kernels_match_the_rules_to_the_bit(seed, settings, monkeypatch):
    texts, new = random_texts(seed), random_texts(seed + 100)
    counted = Texts.of(texts, **settings)
    feature, block = counted.fit("note", everyone(texts), sublinear=seed > 0)
    rules = (feature.shortest, feature.longest, feature.pieces)
    seen = Counter(term for each in texts for term in set(terms_of(each, *rules)))
    assert feature.terms() == sorted(term for term, n in seen.items() if n >= counted.min_texts)
    assert_same(block, feature.encode(texts))
    plain = feature.encode(new)
    monkeypatch.setattr(text, "_FEW_CHARACTERS", 0)
    assert_same(plain, feature.encode(new))


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_fold_gets_what_its_own_rows_would_give(settings):
    texts = [*random_texts(7), "heldout a", "heldout a", "heldout a"]
    rows = np.append(np.random.default_rng(0).random(150) < 0.6, [False] * 3)
    feature, block = Texts.of(texts, **settings).fit("note", rows)
    own = [each for each, shown in zip(texts, rows, strict=True) if shown]
    alone, _ = Texts.of(own, **settings).fit("note", everyone(own))
    assert feature.terms() == alone.terms()
    assert not any("heldout" in term for term in feature.terms())
    np.testing.assert_array_equal(feature.idf, alone.idf)
    assert_same(block, alone.encode(texts))


@pytest.mark.parametrize("cells", [[], [None], ["", "..."], ["once", None]])
def test_no_terms_give_no_features(cells, monkeypatch):
    series = pl.Series(cells, dtype=pl.String)
    feature, block = Texts.of(series, pieces=False).fit("note", everyone(cells))
    assert (feature.width, len(block), feature.names()) == (0, len(cells), [])
    monkeypatch.setattr(text, "_FEW_CHARACTERS", -1)
    assert_same(block, feature.encode(series))


def test_short_texts_get_pieces_however_many_cells_are_empty():
    assert Texts.of(["my card is late"] * 3).pieces
    assert not Texts.of(["my card is late " * 30] + [""] * 100).pieces


def test_names_close_up_scripts_without_spaces():
    feature, _ = Texts.of(["ok 中文"] * 2, pieces=False).fit("note", everyone("ab"))
    assert feature.names() == [f'note: "{term}"' for term in ("ok", "ok 中", "中", "中文", "文")]


def test_searching_the_bytes_agrees_with_a_list():
    terms = sorted({term for each in random_texts(1) for term in terms_of(each)})
    known = terms[1:-1:2]
    for term in terms:
        expected = known.index(term) if term in known else ABSENT
        assert Vocabulary.of(known).find([term]) == [expected]


def test_idf_must_match_the_vocabulary():
    feature = TextFeature("note", Vocabulary.of(["a", "b"]).lines, np.ones(2))
    with pytest.raises(ValueError, match="one IDF"):
        replace(feature, idf=np.ones(1))


def test_a_few_texts_need_no_numba():
    script = (
        "import sys, numpy as np; from separatrix.features.text import TextFeature\n"
        "feature = TextFeature('note', np.frombuffer(b'a\\nb\\n', np.uint8), np.array([3.0, 4.0]))\n"
        "print(feature.encode(['B a c']).value, {'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[0.6 0.8] set()\n"
