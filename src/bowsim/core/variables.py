"""The type variables that the library shares; ``bowsim.variables`` makes them public."""

from typing import TypeVar

from bowsim.core.dims import Dim
from bowsim.core.scalars import Field, Scalar

S = TypeVar("S", bound=Scalar)
R = TypeVar("R", bound=Field)

T = TypeVar("T")
U = TypeVar("U")
Doc = TypeVar("Doc")
Kw = TypeVar("Kw")

A = TypeVar("A", bound=Dim)
B = TypeVar("B", bound=Dim)
C = TypeVar("C", bound=Dim)
D = TypeVar("D", bound=Dim)
L = TypeVar("L", bound=Dim)
M = TypeVar("M", bound=Dim)
N = TypeVar("N", bound=Dim)
DIn = TypeVar("DIn", bound=Dim)
DOut = TypeVar("DOut", bound=Dim)
