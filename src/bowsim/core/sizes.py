"""The state of one checked call, and the matching of dimensions within it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, cast

from bowsim.core.dims import Dim, One, OutOfRangeError, Succ
from bowsim.core.errors import ArgumentError, ShapeError
from bowsim.core.types import (
    ANY_DIMENSION,
    DimType,
    FixedSize,
    Type,
    Var,
    describe,
    is_dimension,
)


class Match:
    """One call's state: what each variable is bound to, and which argument bound it."""

    __slots__ = ("bound", "owner", "pending", "place")

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.place = ""
        self.bound: dict[str, tuple[Any, str]] = {}
        self.pending: list[tuple[Type, int | Dim, str]] = []

    def finish(self) -> None:
        """Check the indices and untagged dimensions that waited for the variables' sizes."""
        for pattern, value, place in self.pending:
            self.place = place
            size = self.size(pattern)
            if isinstance(value, Dim):
                if size not in (None, value.size):
                    raise self.misfit(f"{describe(pattern)} = {size}", value)
            elif value < 0 or (size is not None and value >= size):
                raise OutOfRangeError(
                    f"{self.owner}: {self.place} is {value}, which is no index of "
                    f"{describe(pattern)}" + (f" = {size}" if size else "")
                )
        self.pending.clear()

    def size(self, t: Type) -> int | None:
        """The size of a dimension type, if its variables are bound."""
        if isinstance(t, Var):
            return self.bound[t.name][0].size if t.name in self.bound else None
        if not isinstance(t, DimType):
            return t.size if isinstance(t, FixedSize) else None
        sizes = [size for arg in t.operands if (size := self.size(arg)) is not None]
        if len(sizes) < len(t.operands):
            return None
        return int(cast(Any, t.cls).combine(*sizes)) if len(sizes) == 2 else sum(sizes) + 1

    def misfit(self, expected: str, found: Dim) -> ShapeError:
        """The error for a dimension that is not the one expected."""
        detail = f"in {self.owner}: {self.place} has dimension {found!r} where {expected} is needed"
        return ShapeError("MatchingShapes", detail, {"argument": self.place, "found": found})

    def mistyped(self, t: Type, value: object) -> ArgumentError:
        """The error for a value of the wrong type."""
        found = f"{value!r:.60} ({type(value).__name__})"
        wanted = "a dimension, such as Dim(3)" if is_dimension(t) else describe(t)
        return ArgumentError(f"{self.owner}: {self.place} must be {wanted}, but holds {found}")


Matcher: TypeAlias = Callable[[Any, Match], None]


def dimension_matcher(t: Type) -> Matcher:
    """A function that raises unless a dimension fits t, and binds t's variables."""
    if isinstance(t, Var) and t != ANY_DIMENSION:
        return _dimension_variable(t)
    if not isinstance(t, DimType):
        return lambda dim, match: None
    parts = [dimension_matcher(arg) for arg in t.operands]

    def check(dim: Any, match: Match) -> None:
        if issubclass(type(dim), t.cls):
            inner = () if t.cls is One else (dim.base,) if t.cls is Succ else (dim.a, dim.b)
            for check_part, part in zip(parts, inner, strict=True):
                check_part(part, match)
        elif (size := match.size(t)) not in (None, dim.size):
            raise match.misfit(f"{describe(t)} = {size}", dim)
        elif type(dim) is not Dim:
            raise match.misfit(describe(t), dim)
        elif t.cls is Succ and dim.size > 1:
            parts[0](Dim(dim.size - 1), match)
        elif t.cls is Succ:
            raise match.misfit(describe(t), dim)
        else:
            match.pending.append((t, dim, match.place))

    return check


def _dimension_variable(t: Var) -> Matcher:
    def check(dim: Dim, match: Match) -> None:
        if t.tag and type(dim) is not Dim and not isinstance(dim, t.tag):
            raise match.misfit(t.name, dim)
        first, place = match.bound.setdefault(t.name, (dim, match.place))
        if first is not dim:
            if not _agree(first, dim):
                raise match.misfit(f"{t.name} = {first!r} (from {place})", dim)
            if type(first) is Dim:
                match.bound[t.name] = dim, match.place

    return check


def _agree(x: Any, y: Any) -> bool:
    """Equal in size, and in tag wherever both have one."""
    if x.size != y.size or type(x) is Dim or type(y) is Dim:
        return bool(x.size == y.size)
    parts = [name for name in ("base", "a", "b") if name in vars(x)]
    return type(x) is type(y) and all(_agree(getattr(x, p), getattr(y, p)) for p in parts)
