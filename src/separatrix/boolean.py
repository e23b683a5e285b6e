"""Classes of Boolean functions: count them, narrow them by the rows seen, and see what they decide.

>>> conjunctions(4).count, threshold_functions(3).count
(16, 104)
"""

from separatrix.discrete.hypotheses import BooleanFunction, Hypotheses
from separatrix.discrete.hypothesis_classes import (
    all_functions,
    conjunctions,
    disjunctions,
    m_of_n_rules,
    threshold_functions,
)

__all__ = [
    "BooleanFunction",
    "Hypotheses",
    "all_functions",
    "conjunctions",
    "disjunctions",
    "m_of_n_rules",
    "threshold_functions",
]
