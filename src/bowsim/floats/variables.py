"""The paper's dimensions that the core has no type variable for."""

from typing import TypeVar

from bowsim.core.dims import Dim

H = TypeVar("H", bound=Dim)
"""The heads of an attention layer."""

R = TypeVar("R", bound=Dim)
"""The hidden units of a feed-forward layer."""
