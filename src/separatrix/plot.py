"""Pictures of models and algorithms. Each takes `ax=None` and returns the axes, which `save` writes."""

from separatrix.plots.best_of_k import best_of_k
from separatrix.plots.boundary import boundary
from separatrix.plots.calibration import calibration
from separatrix.plots.confusion import confusion
from separatrix.plots.curves import flexibility_curve, learning_curve
from separatrix.plots.effects import effects
from separatrix.plots.overfitting import overfitting
from separatrix.plots.perceptron import perceptron
from separatrix.plots.ranking import precision_recall, roc
from separatrix.plots.style import save
from separatrix.plots.weights import weights

__all__ = [
    "best_of_k",
    "boundary",
    "calibration",
    "confusion",
    "effects",
    "flexibility_curve",
    "learning_curve",
    "overfitting",
    "perceptron",
    "precision_recall",
    "roc",
    "save",
    "weights",
]
