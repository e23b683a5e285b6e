from itertools import product

import numpy as np
import pytest

import separatrix as sx
from separatrix import boolean
from separatrix.discrete.expressions import read_expression, read_truth_table

ROWS = list(product((0, 1), repeat=4))
CLASSES = [getattr(boolean, name) for name in boolean.__all__ if name.islower()]


def test_the_textbook_counts():
    assert [boolean.threshold_functions(n).count for n in range(1, 6)] == [4, 14, 104, 1882, 94_572]
    assert boolean.all_functions(4).count == 65_536
    assert len(set(boolean.all_functions(4).consistent(ROWS[3:10], [0, 1, 1, 0, 0, 0, 1]))) == 512
    assert boolean.conjunctions(4).count == boolean.disjunctions(4).count == 16
    assert boolean.conjunctions(4, negations=True).count == 3**4
    assert boolean.m_of_n_rules(4).count == 4 * 2**3 + 2
    assert set(boolean.m_of_n_rules(4, negations=True)) < set(boolean.threshold_functions(4))


@pytest.mark.parametrize("negations", [False, True])
def test_threshold_functions_match_a_search_of_weights(negations):
    rows, weights = np.array(ROWS), product(range(-3 * negations, 4), repeat=4)
    tables = {tuple(sums > t) for sums in (rows @ w for w in weights) for t in {-99, *sums}}
    expected = {"".join("01"[int(bit)] for bit in table) for table in tables}
    assert {f.table for f in boolean.threshold_functions(4, negations=negations)} == expected


@pytest.mark.parametrize("kind", CLASSES)
def test_narrowing_matches_plain_loops(kind):
    rows, functions = list(product((0, 1), repeat=3)), kind(3)
    seen, labels = [(0, 0, 1), (1, 1, 0), (0, 0, 0)], [0, 1, 0]
    left = [f for f in functions if [f(*row) for row in seen] == labels]
    assert list(functions.consistent(seen, labels)) == left
    votes = {row: {f(*row) for f in left} for row in rows if row not in seen}
    assert functions.decided(seen, labels) == {row: min(v) for row, v in votes.items() if len(v) == 1}
    assert not list(functions.consistent(seen[:1] * 2, [0, 1]))
    assert functions.consistent([], []).count == functions.count


@pytest.mark.parametrize("kind", CLASSES)
def test_what_is_out_of_reach_or_malformed_is_refused(kind):
    for ask in (lambda: kind(40), lambda: kind(0), lambda: kind(2).consistent([[0, 2]], [1])):
        with pytest.raises(sx.InputError):
            ask()
    with pytest.raises(sx.InputError, match="decides nothing"):
        kind(1).decided([[0], [0]], [0, 1])


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a or b AND not c", lambda a, b, c: a or (b and not c)),
        ("¬a ∧ (b ⊕ c)", lambda a, b, c: not a and b != c),
        ("a -> b => c", lambda a, b, c: not a or not b or c),
        ("a||b<->!c&&1", lambda a, b, c: (a or b) == (not c)),
        ("a nand b nor c", lambda a, b, c: a and b and not c),
    ],
)
def test_expressions(text, meaning):
    assert read_expression(text).outputs.tolist() == [
        bool(meaning(*row)) for row in product((0, 1), repeat=3)
    ]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_expression, "a xor", "character 6: found the end"),
        (read_expression, "a adn b", "character 3: found 'adn'"),
        (read_expression, "(a or b", "to close the '[(]' at character 1"),
        (read_expression, "print('a')", "character 6"),
        (read_expression, "(" * 3000 + "a", "nested too deeply"),
        (read_expression, "a|" * 6000, "12,000 characters"),
        (read_expression, "|".join(f"x{i}" for i in range(17)), "17 variables"),
        (read_truth_table, "011", "It has 3"),
        (read_truth_table, "01x0", "character 3"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_mistake_is_placed(read, text, message):
    with pytest.raises(sx.InputError, match=message):
        read(text)
