"""Values as Python source that builds them again."""

import dataclasses
import inspect
import math
import sys
from collections import Counter, defaultdict, deque
from enum import Enum
from fractions import Fraction
from pathlib import Path
from typing import Any

from bowsim.core.dims import Dim, One
from bowsim.core.display import literal
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers, find_numbers
from bowsim.core.vectors import Vec
from bowsim.numbers.convert import matrix, vector
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import Real
from bowsim.testing.functions import Complement, Lookup

_WIDTH = 88


class Speller:
    """Spells the values of one case, and gathers the imports that they need."""

    def __init__(self) -> None:
        self._imports: dict[str, set[str]] = {}
        self._formats: dict[FloatFormat, str] = {}

    def imports(self) -> list[str]:
        """The import statements for everything spelled so far."""
        modules = sorted(self._imports, key=lambda module: (module != "fractions", module))
        return [f"from {m} import {', '.join(sorted(self._imports[m]))}" for m in modules]

    def assignment(self, name: str, value: Any) -> str:
        """``name = value``. A format is called by its name from then on."""
        line = f"{name} = {self.spell(value)}"
        if isinstance(value, FloatFormat):
            self._formats.setdefault(value, name)
        return line

    def name(self, thing: Any, name: str | None = None) -> str:
        """The name of a class, function or constant. It is imported if it can be."""
        name = name or thing.__qualname__.rpartition("<locals>.")[2]
        module = thing.__module__
        if module.startswith("bowsim.") and getattr(sys.modules["bowsim"], name, None) is thing:
            module = "bowsim"
        is_known = module.partition(".")[0] in {"bowsim", *sys.stdlib_module_names} - {"builtins"}
        if is_known or _can_be_imported(module, name.partition(".")[0]):
            self._imports.setdefault(module, set()).add(name.partition(".")[0])
        return name

    def spell(self, value: Any) -> str:
        """An expression whose value equals this one."""
        if isinstance(value, Enum):
            return f"{self.name(type(value))}.{value.name}"
        if isinstance(value, Fraction):
            denominator = f", {value.denominator}" if value.denominator > 1 else ""
            return f"{self.name(Fraction)}({value.numerator}{denominator})"
        if isinstance(value, float) and not math.isfinite(value):
            return f'float("{value}")'
        if isinstance(value, Numbers):
            return self._system(value)
        if isinstance(value, Float | Real):
            numbers: Any = value.numbers
            return f"{self._system(numbers)}({literal(value, numbers)!r})"
        if isinstance(value, Dim):
            parts = [vars(value)[part] for part in ("base", "a", "b") if part in vars(value)]
            sized = [] if isinstance(value, One) else parts or [value.size]
            return self._call(type(value), map(self.spell, sized))
        if isinstance(value, Vec | Mat):
            return self._array(value)
        if isinstance(value, type) or inspect.isfunction(value):
            return self.name(value)
        if dataclasses.is_dataclass(value):
            names = [field.name for field in dataclasses.fields(value) if field.init]
            return self._call(type(value), (f"{n}={self.spell(getattr(value, n))}" for n in names))
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return self._call(type(value), map(self.spell, value))
        return self._function(value) if callable(value) else self._collection(value)

    def _system(self, numbers: Numbers[Any]) -> str:
        if not isinstance(numbers, FloatFormat):
            return self.name(numbers, repr(numbers))
        self.name(FloatFormat)
        return self._formats.get(numbers, repr(numbers))

    def _array(self, value: Vec[Any, Any] | Mat[Any, Any, Any]) -> str:
        numbers = value.numbers if isinstance(value, Mat) else find_numbers(value[0])
        if isinstance(value, Vec) and numbers is None:
            return self._call(Vec, map(self.spell, (value.dim, value.to_list())))
        assert numbers is not None
        if isinstance(value, Vec):
            builder, dims = self.name(vector), {"dim": value.dim}
            parts = [repr([literal(x, numbers) for x in value])]
        else:
            builder, dims = self.name(matrix), {"rows": value.rows, "columns": value.columns}
            parts = [repr([[literal(x, numbers) for x in row] for row in value])]
        parts += [] if numbers is RATIONALS else [self._system(numbers)]
        parts += [f"{key}={self.spell(d)}" for key, d in dims.items() if type(d) is not Dim]
        return _bracket(f"{builder}(", parts, ")")

    def _function(self, value: Any) -> str:
        if isinstance(value, Complement):
            return f"lambda *x: not ({self.spell(value.predicate)})(*x)"
        if inspect.ismethod(value):
            return f"{self.spell(value.__self__)}.{value.__name__}"
        if not isinstance(value, Lookup):
            return repr(value)
        unusual = {key: x for key, x in value.table.items() if repr(x) != repr(value.default)}
        if not unusual:
            return f"lambda *x: {self.spell(value.default)}"
        return f"lambda *x: {self.spell(unusual)}.get(x, {self.spell(value.default)})"

    def _collection(self, value: Any) -> str:
        if type(value) is defaultdict:
            return self._call(defaultdict, map(self.spell, (value.default_factory, dict(value))))
        if type(value) in (Counter, deque):
            return self._call(
                type(value), [self.spell((list if type(value) is deque else dict)(value))]
            )
        if type(value) is dict:
            return _bracket(
                "{", [f"{self.spell(k)}: {self.spell(v)}" for k, v in value.items()], "}"
            )
        if type(value) not in (list, tuple, set, frozenset) or not value:
            if not type(value).__module__.startswith("builtins"):
                self.name(type(value))
            return repr(value)
        items = list(map(self.spell, value))
        if type(value) is tuple:
            return f"({items[0]},)" if len(items) == 1 else _bracket("(", items, ")")
        if type(value) is list:
            return _bracket("[", items, "]")
        spelled = _bracket("{", sorted(items), "}")
        return spelled if type(value) is set else f"frozenset({spelled})"

    def _call(self, cls: type, arguments: Any) -> str:
        return _bracket(f"{self.name(cls)}(", list(arguments), ")")


def _bracket(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    body = "".join(f"    {item},\n".replace("\n", "\n    ", item.count("\n")) for item in items)
    return f"{opening}\n{body}{closing}"


def _can_be_imported(module: str, name: str) -> bool:
    """Whether a user's module has the name, and is called what its file is."""
    loaded = sys.modules.get(module)
    file = Path(getattr(loaded, "__file__", None) or "")
    return hasattr(loaded, name) and file.stem == module.rpartition(".")[2] != "__main__"
