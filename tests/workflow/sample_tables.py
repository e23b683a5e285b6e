"""Seeded tables for the tests of every layer that handles them."""

import numpy as np
import polars as pl


def customers(rows=120, seed=0):
    """Numbers on unlike scales, empty cells and a category, with a label that depends on them."""
    random = np.random.default_rng(seed)
    price = random.uniform(5, 90, rows).round(2)
    income = random.integers(800, 90_000, rows)
    home = random.choice(["owner", "renter", "with family"], rows)
    odds = price / 15 - income / 20_000 + 2 * (home == "owner") - 1.5 + random.logistic(size=rows)
    visits = pl.Series(random.integers(0, 9, rows)).scatter(range(3, rows, 11), None)
    churn = np.where(odds > 0, "Yes", "No")
    return pl.DataFrame({"price": price, "income": income, "home": home, "visits": visits, "churn": churn})


def houses(rows=150, seed=0):
    """A price in dollars that depends on two numbers and a category, with noise of deviation 20,000."""
    random = np.random.default_rng(seed)
    area = random.uniform(40, 250, rows).round(1)
    age = random.integers(0, 60, rows)
    district = random.choice(["centre", "hills", "port"], rows, p=[0.3, 0.5, 0.2])
    worth = 90_000 + 2000 * area - 900 * age + 60_000 * (district == "centre")
    price = (worth + random.normal(0, 20_000, rows)).round()
    return pl.DataFrame({"area": area, "age": age, "district": district, "price": price})


def accounts(rows=400, seed=0):
    """Churn if two hold: age > 50, plan is Basic, no calls on record, joined by 2020."""
    random = np.random.default_rng(seed)
    age, plan = random.integers(18, 90, rows), random.choice(["Basic", "Plus", "Pro"], rows)
    calls = np.where(random.random(rows) < 0.3, np.nan, random.integers(0, 5, rows))
    joined = random.choice(["2019-05-01", "2020-01-01", "2022-03-04", "2023-07-09"], rows)
    points = 1 * (age > 50) + (plan == "Basic") + np.isnan(calls) + (joined < "2021")
    table = {"age": age, "plan": plan, "calls": pl.Series(calls).fill_nan(None), "joined": joined}
    unused = random.normal(size=rows).round(2)
    return pl.DataFrame(table | {"unused": unused, "churn": np.where(points >= 2, "Yes", "No")})


def as_libsvm(X, y):
    lines = (
        [f"{label}", *(f"{i}:{v}" for i, v in enumerate(x, 1) if v)] for x, label in zip(X, y, strict=True)
    )
    return "".join(" ".join(line) + "\n" for line in lines)


def libsvm_text(rows=60, seed=0, base=1):
    """Four features, of which the first two decide between +1 and -1."""
    X = np.random.default_rng(seed).normal(size=(rows, 4)).round(3)
    lines = ([f"{1 if x[0] > x[1] else -1:+}", *(f"{i}:{v}" for i, v in enumerate(x, base))] for x in X)
    return "".join(" ".join(line) + "\n" for line in lines)


def written(folder, content, name="data.csv"):
    """Write a table or a text, and return its path."""
    text = content if isinstance(content, str) else content.write_csv()
    (folder / name).write_bytes(text.encode())
    return folder / name
