"""Statements as simpler ones that mean the same, before anything is known of their types."""

import ast
import copy
from itertools import count

from bowsim.translate.flow import names_in


def desugared(function: ast.FunctionDef) -> ast.FunctionDef:
    """A copy of a function in which each assignment has one target."""
    function = copy.deepcopy(function)
    _Desugarer(names_in(function)).generic_visit(function)
    return ast.fix_missing_locations(function)


class _Desugarer(ast.NodeTransformer):
    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        targets = [part for target in node.targets for part in ast.walk(target)]
        are_names = not any(isinstance(x, ast.Subscript | ast.Attribute) for x in targets)
        match node:
            case ast.Assign([_, _, *_], value):
                first = next((x for x in node.targets if isinstance(x, ast.Name)), None)
                rest = [target for target in node.targets if target is not first]
                if first is None or first.id in names_in(*rest) or not are_names:
                    first, rest = ast.Name(self._fresh("value"), ast.Store()), node.targets
                steps = [(first, value), *((x, ast.Name(first.id, ast.Load())) for x in rest)]
            case ast.Assign([ast.Tuple(parts)], ast.Tuple(values)) if (
                are_names
                and len(parts) == len(values)
                and not any(isinstance(x, ast.Starred) for x in [*parts, *values])
                and not names_in(*parts) & names_in(*values)
            ):
                steps = list(zip(parts, values, strict=True))
            case _:
                return [node]
        simpler = (ast.copy_location(ast.Assign([target], x), node) for target, x in steps)
        return [step for assignment in simpler for step in self.visit_Assign(assignment)]

    def _fresh(self, stem: str) -> str:
        name = next(name for k in count() if (name := f"{stem}{k or ''}") not in self._names)
        self._names.add(name)
        return name
