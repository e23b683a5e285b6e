"""Putting each source's weights into the user's own words and units."""

from collections import Counter
from dataclasses import replace

import numpy as np

from separatrix.core.types import Floats, Ints
from separatrix.features.categories import CategoryFeature
from separatrix.features.conditions import ConditionFeature
from separatrix.features.dates import DateFeature
from separatrix.features.functions import FunctionFeature
from separatrix.features.numbers import NumberFeature
from separatrix.features.products import ProductFeature
from separatrix.io.notes import quoted, shortened
from separatrix.model.classes import Classes
from separatrix.model.explain.checklist import checklist_of
from separatrix.model.explain.curves import Weighted, date_terms, number_terms
from separatrix.model.explain.ledger import Ledger
from separatrix.model.explain.sources import ColumnSource, IndexSource, MediaSource, Source, TextSource
from separatrix.model.explain.weights import Effect, Score, Term, Weights
from separatrix.model.links import Logit

USUAL_TERMS = 10

# Something that raises a score, after how much it does so in a row that has it.
Sign = tuple[float, str]


def explain_weights(ledger: Ledger, label: object | None, top: int | None) -> Weights:
    model, output, asked = ledger.model, ledger.model.output, ledger.side(label)
    sides = range(output.planes) if asked is None else [asked]
    spreads = _spreads(ledger)[[0] if ledger.has_one_plane else sides]
    starts, scores = ledger.starts(), []
    for side, of_side in zip(sides, spreads.tolist(), strict=True):
        found = [
            _effect(ledger, s, side, size, top or USUAL_TERMS)
            for s, size in zip(ledger.sources, of_side, strict=True)
        ]
        found.sort(key=lambda each: -each[0].spread)
        signs = sorted((sign for _, some in found for sign in some if sign[0] > 0), key=lambda sign: -sign[0])
        phrases = tuple(phrase for _, phrase in signs[: top or USUAL_TERMS])
        scores.append(
            Score(ledger.label(side), ledger.of_side(side, starts), tuple(e for e, _ in found), phrases)
        )
    overall = np.hypot.reduce(spreads, axis=0) / np.sqrt(len(spreads))
    weights = Weights(
        target=output.column,
        unit=("log odds" if isinstance(model.link, Logit) else "score")
        if isinstance(output, Classes)
        else output.column,
        threshold=ledger.threshold(sides[0]),
        starting_point=ledger.starting_point(),
        spreads={ledger.sources[i].name: float(overall[i]) for i in np.argsort(-overall, kind="stable")},
        scores=tuple(scores),
        rule=checklist_of(model),
        spreads_are_guessed=_saved_spreads(ledger) is None,
    )
    return replace(weights, most_columns=max(top or 0, weights.most_columns))


def _saved_spreads(ledger: Ledger) -> Floats | None:
    typical, names = ledger.model.typical, tuple(source.name for source in ledger.sources)
    return typical.spreads if typical is not None and typical.sources == names else None


def _spreads(ledger: Ledger) -> Floats:
    """Those of training. Failing that, what they would be if features were independent and evenly used."""
    if (saved := _saved_spreads(ledger)) is not None:
        return saved
    spreads = np.zeros((ledger.model.output.planes, len(ledger.sources)))
    for plane, number in np.ndindex(spreads.shape):
        source = ledger.sources[number]
        if isinstance(source, ColumnSource):
            sizes = [w.std() if means.any() else abs(w[0]) for _, w, means in _parts(ledger, source, plane)]
        else:
            sizes = ledger.weights(plane, source.positions).tolist()
        spreads[plane, number] = np.hypot.reduce([0, *sizes])
    return spreads


def _effect(ledger: Ledger, source: Source, side: int, spread: float, most: int) -> tuple[Effect, list[Sign]]:
    if isinstance(source, ColumnSource):
        return _of_column(source.name, _parts(ledger, source, side), spread, most)
    weights = ledger.weights(side, source.positions)
    if isinstance(source, TextSource):
        weights = source.words.whole_weights(weights)
        terms = [Term(quoted(source.words.spelling(i)), float(weights[i])) for i in _both_ends(weights, most)]
        # A word's TF-IDF is seldom above a half, and that puts words on a scale with columns.
        signs = [(term.weight / 2, term.phrase) for term in terms]
        return Effect(source.name, "text", spread, tuple(terms), len(weights) - len(terms)), signs
    if isinstance(source, IndexSource):
        typical = ledger.model.typical
        sizes = weights * (1 if typical is None or typical.deviations is None else typical.deviations)
        shown = _both_ends(sizes, most)
        names = [f"feature {i + source.index_base}" for i in shown]
        terms = [Term(f"per unit of {name}", float(weights[i])) for name, i in zip(names, shown, strict=True)]
        signs = list(zip(sizes[shown].tolist(), names, strict=True))
        return Effect(source.name, "indices", spread, tuple(terms), len(weights) - len(terms)), signs
    assert isinstance(source, MediaSource)
    shown = _both_ends(weights, max(1, most // 5))  # There are many regions.
    terms = [
        Term(f"per unit of {source.measures[i]}", float(weights[i] / source.deviations[i])) for i in shown
    ]
    i = shown[np.abs(weights[shown]).argmax()] if len(shown) else 0
    sign = f"{'more' if weights[i] > 0 else 'less'} {source.measures[i].partition(' (')[0]}"
    return Effect(source.name, "region", spread, tuple(terms), len(weights) - len(terms)), [(spread, sign)]


def _parts(ledger: Ledger, source: ColumnSource, side: int) -> list[Weighted]:
    """Return the source's features with their weights, its plain feature first."""
    edges = np.cumsum([feature.width for feature in source.features])[:-1]
    parts = [
        Weighted(feature, ledger.weights(side, positions), ledger.means[positions])
        for feature, positions in zip(source.features, np.split(source.positions, edges), strict=True)
    ]
    return sorted(
        parts, key=lambda part: not isinstance(part.feature, NumberFeature | DateFeature | CategoryFeature)
    )


def _of_column(name: str, parts: list[Weighted], spread: float, most: int) -> tuple[Effect, list[Sign]]:
    feature, short = parts[0].feature, shortened(name, 30)
    if isinstance(feature, CategoryFeature):
        return _of_categories(feature, parts[0], spread, most)
    if isinstance(feature, DateFeature):
        terms, curve, omitted = date_terms(feature, parts, spread, most)
        signs = [(term.weight, f"{short}: {term.phrase.partition(',')[0]}") for term in terms[1:]]
        signs.append((abs(parts[0].weights[0]), f"{'later' if terms[0].weight > 0 else 'earlier'} {short}"))
        return Effect(name, "date", spread, tuple(terms), omitted, curve=curve), signs
    if isinstance(feature, NumberFeature | FunctionFeature):
        number, kind = (
            (feature, "number") if isinstance(feature, NumberFeature) else (feature.result, "function")
        )
        terms, curve = number_terms(number, parts, most)
        peak = max(curve, key=lambda point: point.effect)
        sign = {curve[0]: f"low {short}", curve[-1]: f"high {short}"}.get(
            peak, f"{short} near {peak.value:.4g}"
        )
        return Effect(name, kind, spread, tuple(terms), curve=curve), [(spread, sign)]
    terms = [term for part in parts for term in _position_terms(part, most)]
    omitted = sum(part.feature.width for part in parts) - len(terms)
    kind = "condition" if isinstance(feature, ConditionFeature) else "interaction"
    return Effect(name, kind, spread, tuple(terms), omitted), []


def _of_categories(
    feature: CategoryFeature, part: Weighted, spread: float, most: int
) -> tuple[Effect, list[Sign]]:
    _, weights, shares = part
    names = [*(quoted(key) if key else "empty" for key in feature.keys), "rare or new values"]
    reference, effects = int(shares.argmax()), weights - shares @ weights
    sizes = effects * np.sqrt(np.abs(shares))  # A value of few rows matters less, and is less well measured.
    others = np.delete(np.arange(len(weights)), reference)
    shown = others[np.argsort(-np.abs(sizes[others]), kind="stable")[: 2 * most]]
    terms = [Term(names[i], float(weights[i] - weights[reference])) for i in shown]
    terms.sort(key=lambda term: -term.weight)
    signs = [(float(sizes[i]), f"{shortened(feature.column, 30)} = {names[i]}") for i in (reference, *shown)]
    return Effect(
        feature.column, "category", spread, tuple(terms), len(others) - len(shown), names[reference]
    ), signs


def _position_terms(part: Weighted, most: int) -> list[Term]:
    """A product's weights are per unit of the product of its columns, each less its mean."""
    if not isinstance(product := part.feature, ProductFeature):
        return [Term(part.feature.names()[i], float(part.weights[i])) for i in _both_ends(part.weights, most)]
    with np.errstate(over="ignore"):
        weights = part.weights / product.scale
        for factor in product.factors:
            weights /= factor.deviation if isinstance(factor, NumberFeature) else 1
    names = [[_centred(f)] if isinstance(f, NumberFeature) else f.names() for f in product.factors]
    has_numbers = any(isinstance(factor, NumberFeature) for factor in product.factors)
    terms = []
    for position in _both_ends(weights, most):
        places = np.unravel_index(position, [len(each) for each in names])
        powers = Counter(each[i] for each, i in zip(names, places, strict=True))
        title = " × ".join(name if power == 1 else f"{name}^{power}" for name, power in powers.items())
        terms.append(
            Term(f"per unit of {title}" if has_numbers else title, float(np.nan_to_num(weights[position])))
        )
    return terms


def _centred(number: NumberFeature) -> str:
    return f"({number.column} {'-' if number.mean >= 0 else '+'} {abs(number.mean):.6g})"


def _both_ends(sizes: Floats, most: int) -> Ints:
    """Return the places of the most positive and the most negative, in falling order.

    >>> _both_ends(np.array([1.0, -2, 0, 3, -1, 2]), 2).tolist()
    [3, 5, 4, 1]
    """
    places = np.arange(len(sizes))
    if len(sizes) > 2 * most:
        parted = np.argpartition(sizes, [most - 1, len(sizes) - most])
        low, high = parted[:most], parted[-most:]
        places = np.sort(np.concatenate([high[sizes[high] > 0], low[sizes[low] < 0]]))
    return places[np.argsort(-sizes[places], kind="stable")]
