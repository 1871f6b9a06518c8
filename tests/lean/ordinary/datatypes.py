"""Enums, optionals, unions, recursive dataclasses and ``match``."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto

import bowsim as bs


class Turn(Enum):
    LEFT = auto()
    RIGHT = auto()


@dataclass(frozen=True)
class Number:
    value: int


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Sum:
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Quotient:
    top: Term
    bottom: Term


Term = Number | Name | Sum | Quotient


@dataclass(frozen=True)
class Tree:
    key: int
    left: Tree | None = None
    right: Tree | None = None

    def size(self) -> int:
        return 1 + sum(child.size() for child in (self.left, self.right) if child is not None)


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError("backwards")


@bs.definition
def evaluate(term: Term, names: dict[str, int]) -> int:
    """
    >>> evaluate(Quotient(Sum((Number(7), Name("x"))), Number(2)), {"x": 1})
    >>> evaluate(Quotient(Number(1), Sum(())), {})
    >>> evaluate(Name("y"), {})
    """
    match term:
        case Number(value):
            return value
        case Name(text=text):
            return names[text]
        case Sum(terms):
            return sum(evaluate(x, names) for x in terms)
        case Quotient(top, bottom):
            return evaluate(top, names) // evaluate(bottom, names)


@bs.definition
def simplify(term: Term) -> Term:
    """
    >>> simplify(Sum((Quotient(Name("x"), Number(1)),))), simplify(Quotient(Name("x"), Name("x")))
    """
    match term:
        case Quotient(top, Number(1)) | Sum([top]):
            return simplify(top)
        case Quotient(a, b) if a == b:
            return Number(1)
    return term


def _insert(tree: Tree | None, key: int) -> Tree:
    if tree is None:
        return Tree(key)
    if key < tree.key:
        return replace(tree, left=_insert(tree.left, key))
    return Tree(tree.key, tree.left, _insert(tree.right, key))


@bs.definition
def grown(keys: list[int]) -> Tree | None:
    """
    >>> grown([2, 1, 3]), grown([])
    """
    tree = None
    for key in keys:
        tree = _insert(tree, key)
    return tree


@bs.definition
def follow(tree: Tree, turns: list[Turn]) -> tuple[int, int, str]:
    """
    >>> follow(Tree(2, Tree(1)), [Turn.LEFT])
    >>> follow(Tree(2, Tree(1)), [Turn.RIGHT])
    """
    node: Tree | None = tree
    for turn in turns:
        node = node.left if turn is Turn.LEFT else node.right
    return node.key, tree.size(), "".join(turn.name[0] * turn.value for turn in turns)


@bs.definition
def widened(span: Span, by: int) -> Span:
    """
    >>> widened(Span(1, 2), 3)
    >>> widened(Span(1, 2), -3)
    """
    return Span(span.start - by, span.end + by)


@bs.definition
def described(value: int | str | None, items: list[int]) -> str:
    """
    >>> [described(x, xs) for x in (None, 0, 3, "a") for xs in ([], [1], [1, 2, 3])]
    """
    match value, items:
        case None, []:
            return "nothing"
        case ((0 | None), [x]):
            return f"only {x}"
        case int(n), [first, *rest] if n > first:
            return f"{n} and {rest}"
        case str(), _:
            return value.upper()
    return str(value or len(items))
