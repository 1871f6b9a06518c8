"""Where each variable is declared. Python's scope is the function, and Lean's is the block."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from bowsim.ir import tree as ir
from bowsim.ir.builtins import op
from bowsim.ir.tree import Local, Statements

_Key: TypeAlias = tuple[str, int]
_Names: TypeAlias = Mapping[_Key, str]


def scoped(tree: Any, parameters: Sequence[Local]) -> Any:
    """A tree whose variables are each declared once, under a name that hides none in use."""
    return _Scoper(tree).within(tree, parameters, {})


class _Scoper:
    def __init__(self, tree: Any) -> None:
        self._left = _uses(tree)  # those that are still to come
        stores = (x for x in ir.walk(tree) if isinstance(x, ir.Assign | ir.For))
        self._stores = Counter(key for x in stores for key in _uses(x.target))
        self._mutable: set[_Key] = set()

    def within(self, tree: Any, parameters: Sequence[Local], names: _Names) -> Any:
        """A tree in the scope of some parameters, which Lean does not let it assign."""
        names = {**names, **{x.key: x.name for x in parameters}}
        changed = [x for x in parameters if self._stores[x.key]]
        self._mutable |= {x.key for x in changed}
        tree = self._node(tree, names)
        if not changed:
            return tree
        own = (replace(x, version=0) for x in changed)
        return replace(tree, statements=(*(ir.Declare(x, x, True) for x in own), *tree.statements))

    def _node(self, node: Any, names: _Names) -> Any:
        match node:
            case Local(t, _, version) if version:
                self._left[node.key] -= 1
                return Local(t, names[node.key])
            case ir.Lambda(t, parameters, body) if any(x.version for x in parameters):
                self._left.subtract(x.key for x in parameters)
                return ir.Lambda(
                    t,
                    tuple(replace(x, version=0) for x in parameters),
                    self.within(body, parameters, names),
                )
            case ir.DoBlock() | ir.If() | ir.While() | ir.Try() | ir.Handler():
                parts: dict[str, Any] = {
                    name: self._block(part, names) if _is_block(part) else self._node(part, names)
                    for name, part in vars(node).items()
                    if _is_block(part) or name in ("condition", "handlers")
                }
                return replace(node, **parts)
        return ir.map_children(node, lambda part: self._node(part, names))

    def _block(self, statements: Statements, outer: _Names) -> Statements:
        names, out = dict(outer), list[ir.Statement]()
        for statement in statements:
            uses = _uses(statement)
            inner = [_uses(part) for part in _scopes(statement)]
            new = [x for x in ir.variables_of(statement) if x.key not in names]
            new = [x for x in new if all(own[x.key] < self._left[x.key] for own in inner)]
            new = list({x.key: x for x in new}.values())
            if isinstance(statement, ir.Assign) and new and _declares(statement, new, uses):
                value = self._node(statement.value, names)
                mutable = any(self._stores[x.key] > 1 for x in new)
                self._declare(new, names, mutable)
                out.append(
                    ir.Declare(
                        self._node(statement.target, names), value, mutable, span=statement.span
                    )
                )
                continue
            for variable in new:
                self._declare([variable], names, variable.name != "_")
                default = ir.Operation(variable.type, op.DEFAULT, ())
                out += [ir.Declare(Local(variable.type, names[variable.key]), default, True)] * (
                    variable.name != "_"
                )
            out.append(
                self._for(statement, names)
                if isinstance(statement, ir.For)
                else self._node(statement, names)
            )
        return tuple(out)

    def _for(self, loop: ir.For, outer: _Names) -> ir.For:
        """Lean's loop binds new variables, which its body cannot assign."""
        source, names, target, head = (
            self._node(loop.source, outer),
            dict(outer),
            loop.target,
            list[ir.Statement](),
        )
        for variable in ir.variables_of(target):
            if variable.name != "_" and (variable.key in names or self._stores[variable.key] > 1):
                item = replace(variable, version=-variable.version)
                target = ir.renamed(target, variable, item)
                head.append(ir.Assign(variable, item))
                self._left[item.key] = 2
        self._declare(ir.variables_of(target), names, False)
        return replace(
            loop,
            target=self._node(target, names),
            source=source,
            body=self._block((*head, *loop.body), names),
        )

    def _declare(self, variables: Sequence[Local], names: dict[_Key, str], mutable: bool) -> None:
        for variable in variables:
            name = variable.name
            taken = {
                own for key, own in names.items() if key in self._mutable or self._left[key] > 0
            }
            while name in taken and name != "_":
                name += "'"
            names[variable.key] = name
            self._mutable |= {variable.key} if mutable else set()


def _uses(tree: object) -> Counter[_Key]:
    return Counter(x.key for x in ir.walk(tree) if isinstance(x, Local) and x.version)


def _is_block(part: object) -> bool:
    return type(part) is tuple and all(isinstance(x, ir.Statement) for x in part)


def _declares(statement: ir.Assign, new: Sequence[Local], uses: Counter[_Key]) -> bool:
    """Whether an assignment gives their first values to just these variables."""
    return _uses(statement.target).keys() == {x.key for x in new} and all(
        uses[x.key] == 1 for x in new
    )


def _scopes(node: ir.Node) -> Iterator[object]:
    """The outermost parts of a statement that can declare variables of their own."""
    if isinstance(node, ir.For):
        yield (node.target, *node.body)
        yield from _scopes(node.source)
    elif isinstance(node, ir.Lambda):
        yield node
    else:
        yield from (part for part in vars(node).values() if _is_block(part))
        yield from (
            x
            for part in ir.children(node)
            if not isinstance(part, ir.Statement)
            for x in _scopes(part)
        )
