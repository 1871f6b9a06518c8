"""A network's weights as data: listing them by name, and moving them between number systems."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from bowsim.core.marks import is_marked_structure
from bowsim.core.matrices import Mat, storage_of
from bowsim.core.scalars import Numbers, Scalar, find_numbers
from bowsim.core.storage import ArrayStorage
from bowsim.core.structures import field_values
from bowsim.core.variables import D, DIn, DOut, M, S, T, U
from bowsim.core.vectors import Vec
from bowsim.floats.network import FloatTransformer
from bowsim.floats.variables import H, R
from bowsim.numbers.formats import Float

_Other = TypeVar("_Other", bound=Scalar)

Model: TypeAlias = FloatTransformer[Any, Any, Any, Any, Any, Any, S]
"""A transformer whose sizes are known only at run time."""


def once(function: Callable[[T], U]) -> Callable[[T], U]:
    """``function``, called once for each object. A deep model may use one part in many places."""
    done: dict[int, tuple[T, U]] = {}

    def remembered(part: T) -> U:
        if id(part) not in done:
            done[id(part)] = part, function(part)
        return done[id(part)][1]

    return remembered


def _is_weights(part: object) -> bool:
    return isinstance(part, Mat) or (isinstance(part, Vec) and find_numbers(part[0]) is not None)


def _parts(whole: object) -> dict[Any, Any]:
    """A list's items by place, or a structure's fields by name."""
    if isinstance(whole, tuple | Vec):
        return dict(enumerate(whole))
    return field_values(whole) if is_marked_structure(type(whole)) else {}


def named_weights(model: object, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every matrix and vector of a model or a layer, with its path as in a model file."""
    if _is_weights(model):
        yield path.removeprefix("."), model
        return
    for key, part in _parts(model).items():
        step = f"[{key}]" if isinstance(key, int) else f".{key}"
        yield from named_weights(part, path + step * (key not in ("attention", "feed_forward")))


def with_systems(model: T, system: Callable[[Numbers[Any]], Numbers[Any]]) -> T:
    """A model or a layer with each number system replaced, and each weight rounded once."""

    @once
    def converted(part: Any) -> Any:
        if isinstance(part, Numbers):
            return system(part)
        if _is_weights(part):
            return part.to(system(part.numbers))
        if numbers := find_numbers(part):
            return system(numbers)(part)
        parts = {key: converted(own) for key, own in _parts(part).items()}
        if isinstance(part, tuple | Vec):
            return Vec(part.dim, parts.values()) if isinstance(part, Vec) else (*parts.values(),)
        return type(part)(**parts) if parts else part

    return cast(T, converted(model))


def extreme_weights(weights: Mat[Any, Any, Float] | Vec[Any, Float]) -> list[Float]:
    """Some of the weights, among them the greatest in size (or NaN) and the least that is not 0."""
    if isinstance(weights, Vec):
        return weights.to_list()
    held = storage_of(weights)
    if not isinstance(held, ArrayStorage):
        return [x for _, _, x in weights.nonzeros()]
    values = held.array[held.array != 0]
    places = (np.abs(values).argmax(), np.abs(values).argmin()) if values.size else ()
    return [weights.numbers(values[place]) for place in places]


def convert_model(
    model: FloatTransformer[DIn, D, H, M, R, DOut, S], numbers: Numbers[_Other]
) -> FloatTransformer[DIn, D, H, M, R, DOut, _Other]:
    """The same transformer in another number system, each weight rounded once."""
    return cast(Model[_Other], with_systems(model, lambda _: numbers))
