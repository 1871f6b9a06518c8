"""The five solvers at work: on documents, and against float formats."""

from bowsim.solving.report import Failure, PrecisionReport, Trial, plot_precision
from bowsim.solving.solution import Solution, solve
from bowsim.solving.study import precision

__all__ = [
    "Failure",
    "PrecisionReport",
    "Solution",
    "Trial",
    "plot_precision",
    "precision",
    "solve",
]
