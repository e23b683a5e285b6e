"""Models with every kind of feature and random weights, and rows as people write them."""

import random
import warnings
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np

from separatrix.core.calibration import Calibration
from separatrix.core.linear import LinearModel
from separatrix.features.bends import BendFeature
from separatrix.features.categories import CategoryFeature
from separatrix.features.dates import CalendarFeature, DateFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.features.text import TextFeature
from separatrix.features.text_rules import terms_of
from separatrix.model.classes import Classes
from separatrix.model.links import Logit
from separatrix.model.model import Model
from separatrix.model.quantity import Quantity
from separatrix.model.table_inputs import TableInputs

NUMBERS = [
    *(12, 3.5, -0.0, True, "7", " 41.25 ", "1.234", "1,234", "1,5", "$1,200", "$ 1,200.50", "12%", "(30)"),
    *("1 234,5", "1'234", "\N{MINUS SIGN}5", "€7,25", "'12", "1e2", ".5", "5.", "+3", "\uff11", "1,23,456"),
    *(None, "", "NA", "n/a", "-", "Unknown", float("nan"), np.float32(0.1), np.int64(3), Decimal("1.234")),
    *("lots", "1_0", "inf", float("inf"), 1e200, 10**400, 9e99, "1.234.567", "12 kg", "1.234kg", "TBD", [1]),
]
WORDS = [
    *("owner", " OWNER ", "Renter.", "with  family", "boat", "castle", None, "?", "=1+1", "a\"b'c\\", "1"),
    *(1, 1.0, "+1,0", True, "True", 1e-7, 1.5e-5, float("nan"), "ow\u200bner", date(2020, 1, 2), b"owner"),
]
DATES = [
    *("2024-03-31", "31/03/2024", "01/02/2024", "03/31/2024", "March 5, 2023 4:30 pm", "20240229", 20240229),
    *("2023-12-31T23:30:00-05:00", date(2022, 5, 1), datetime(2023, 1, 1, 12, 30, 1, 5), "1969-07-20 20:17"),
    *(datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=9))), 45123.25, "45000", -3, None, "NA", "soon"),
]
TEXTS = ["Not bad, not GOOD!", "good good good £5", "中文很好 Zoë", "bad", "zzz", "", None, 5, " it's\nbad "]
POOLS = {"price": NUMBERS, "Weight (kg)": NUMBERS, "home": WORDS, "seen": DATES, "born": DATES, "says": TEXTS}
USUAL = {"price": 20.5, "Weight (kg)": 7, "home": "owner", "seen": "2024-01-05", "born": None, "says": "bad"}

OUTPUTS = {
    "two classes": (Classes("y", ("No", "Yes"), "text"), Logit()),
    "a threshold": (Classes("y", ("0", "1"), "integer", positive="0", cost=3.0, threshold=-0.8), Logit()),
    "calibrated": (Classes("y", ("a", "b", "c"), "text"), Calibration(1.7, np.array([0.3, -1.0, 0.1]))),
    "many classes": (Classes("y", tuple(map(str, range(30))), "integer"), None),
    "a quantity": (Quantity("y"), None),
}


def text_feature(column, terms):
    terms = sorted(set(terms))
    lines = np.frombuffer("\n".join([*terms, ""]).encode(), np.uint8)
    return TextFeature(column, lines, np.random.default_rng(0).uniform(1, 5, len(terms)), pieces=True)


def every_feature():
    price = NumberFeature("price", 30.0, 400.0, False, low=-100.0, high=2000.0)
    home = CategoryFeature(
        "home", ("", "0.000015", "1", "1e-7", "=1+1", "owner", "renter", "true"), rare=("boat",)
    )
    return (
        price,
        BendFeature("price", (0.0, 7.0, 12.0, 1500.0), 30.0),
        NumberFeature("Weight (kg)", 5.0, 300.0, True, ("tbd",), "kg"),
        home,
        ProductFeature((price, price, CategoryFeature("home", ("owner", "renter"))), 2.5),
        DateFeature("seen", 1.7e9, 3e7, False, "day-first", low=1.6e9, high=1.75e9),
        *(CalendarFeature("seen", part, "day-first") for part in ("month", "weekday", "hour")),
        DateFeature("born", 1.6e9, 5e8, True, serial=True),
        text_feature("says", [term for text in TEXTS[:4] for term in terms_of(text, pieces=True)]),
    )


def model_of(features, output=OUTPUTS["two classes"][0], link=None, columns=tuple(POOLS), has_header=True):
    inputs = TableInputs((*columns, output.column), has_header, tuple(features))
    weights = np.random.default_rng(1).normal(size=(output.planes, inputs.width + 1))
    return Model(inputs, LinearModel(weights[:, 1:], weights[:, 0]), output, link)


def rows(seed, mixed=60):
    """Each odd cell in a usual row, then odd cells together, then odd names."""
    chance = random.Random(seed)
    yield from (USUAL | {column: cell} for column, pool in POOLS.items() for cell in pool)
    for _ in range(mixed):
        yield USUAL | {column: chance.choice(POOLS[column]) for column in chance.sample(list(POOLS), 3)}
    for other in ("1,5", "2.5", "1.234.567"):
        yield from (USUAL | {"price": cell, "other": other} for cell in ("1.234", "$1,200"))
    yield {name.upper(): cell for name, cell in USUAL.items()}
    yield {name: cell for name, cell in USUAL.items() if name != "home"}
    yield {name: cell for name, cell in USUAL.items() if name != "home"} | {"HOME": "owner", "Home": "boat"}
    yield {}


def outcome(call, *arguments, **options):
    """Return the result or the ValueError, and the notes."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call(*arguments, **options)
        except ValueError as error:
            result = error
    return result, [str(warning.message) for warning in caught]
