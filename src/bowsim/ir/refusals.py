"""Refusing what cannot be translated faithfully."""

from collections.abc import Iterable
from dataclasses import dataclass

from bowsim.core.errors import InputError


@dataclass(frozen=True, order=True)
class Refusal:
    """One place outside the exportable subset."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}"


class TranslationError(InputError):
    """Some Python has no faithful translation. ``refusals`` lists every such place."""

    def __init__(self, refusals: Iterable[Refusal]) -> None:
        self.refusals = tuple(sorted(set(refusals)))
        super().__init__(self.refusals)

    def __str__(self) -> str:
        count = len(self.refusals)
        heading = f"{count} place{'s' * (count != 1)} cannot be translated to Lean:"
        return "\n".join([heading, *(f"  {refusal}" for refusal in self.refusals)])


class UnsupportedError(Exception):
    """Raised at a refused construct, and caught at the nearest enclosing expression."""
