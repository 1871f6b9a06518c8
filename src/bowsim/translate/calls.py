"""Calls of definitions, primitives, constructors and function values."""

import ast
import dataclasses
import functools
import inspect
from collections.abc import Mapping
from typing import Any

from bowsim.core.claim import ClaimMark, premise
from bowsim.core.dims import Dim, One
from bowsim.core.folds import fold, largest, product, total
from bowsim.core.marks import DefinitionMark, PrimitiveMark, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import signature_of
from bowsim.core.statements import Domain, exists, forall
from bowsim.core.structures import well_formed
from bowsim.core.types import (
    DIMENSION_HEADS,
    RATIONAL,
    STATEMENT,
    Con,
    Form,
    Kind,
    Type,
    Var,
    describe,
    is_dimension,
    is_structure,
    substitute,
    type_of,
    variables_in,
)
from bowsim.core.vectors import Vec
from bowsim.numbers.formats import FloatFormat
from bowsim.translate.arguments import Argument, bind_syntax, function_value, match_arguments
from bowsim.translate.builtins import BUILTINS
from bowsim.translate.coercions import coerce, from_python, promote
from bowsim.translate.contracts import contracts_hold
from bowsim.translate.declarations import Callee, Primitive
from bowsim.translate.instances import need_default, need_equality
from bowsim.translate.iteration import generated
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.source import is_checked, is_helper, is_users_function, without_cache
from bowsim.translate.tree import (
    Apply,
    Build,
    Call,
    Clause,
    Convert,
    Expr,
    Lambda,
    Literal,
    Quantifier,
    Static,
)
from bowsim.translate.typerules import (
    FORMAT,
    PROPOSITION,
    abstract_parent,
    arguments_of,
    as_result,
    has_head,
    holds_functions,
    is_integer,
    is_static,
    normalise,
)


def call_global(scope: Scope, target: Any, node: ast.Call) -> Expr:
    """A call of a function or class that the body knows by name."""
    if isinstance(target, Numbers):
        return call_value(scope, from_python(target), node)
    if inspect.isroutine(target) or isinstance(target, type):
        if target in BUILTINS:
            return BUILTINS[target](scope, node)
        if target in (FloatFormat, FloatFormat.named):
            return _fixed_format(scope, target, node)
    if isinstance(target, type):
        return _construct(scope, target, node)
    if target is premise:
        raise UnsupportedError("premise(…) stands on a line of its own, in a claim")
    if target is functools.reduce and len(node.args) == 3 and not node.keywords:
        step, items, start = node.args
        return call_marked(scope, fold, None, {"step": step, "start": start, "items": items})
    target = without_cache(target)
    if not isinstance(mark_of(target), DefinitionMark | PrimitiveMark) and not is_helper(target):
        raise UnsupportedError(_unmarked(target, ast.unparse(node.func)))
    given = bind_syntax(scope, target, node)
    if target in (total, product, largest):
        return _fold_of_scalars(scope, target, node)
    if target in (forall, exists):
        return _quantify(scope, target is forall, given)
    if target is well_formed:
        return _well_formed(scope, given["structure"])
    return call_marked(scope, target, None, given)


def call_marked(
    scope: Scope, target: Any, owner: type | None, given: Mapping[str, Argument]
) -> Expr:
    """A call of a definition, a method or a primitive."""
    mark = mark_of(target)
    if isinstance(mark, PrimitiveMark):
        return call(scope, primitive_of(target, mark, owner), given)
    signature = signature_of(target, owner)
    if is_static(signature.result):
        parameters = {name: normalise(t) for name, t in signature.parameters.items()}
        return call(scope, Primitive("", "", parameters, normalise(signature.result)), given)
    return call(scope, scope.body.declarations.function(target, owner), given)


def call(scope: Scope, callee: Callee, given: Mapping[str, Argument]) -> Expr:
    """A call of anything with a signature. One whose type says its value leaves no trace."""
    checked = not isinstance(callee, Primitive) and is_checked(callee.origin.target)
    bindings, arguments = match_arguments(scope, callee.parameters, given, checked)
    result = _instantiate(callee.result, bindings)
    if is_static(result):
        return Static(result)
    if not isinstance(callee, Primitive):
        scope.use(callee)
    _refuse_late_binding(scope, given, result)
    for lean_class, variable in callee.needs:
        if lean_class == "DecidableEq":
            need_equality(scope, bindings[variable])
        elif lean_class == "Inhabited":
            need_default(scope, bindings[variable])
        else:
            scope.need(lean_class, bindings[variable])
    return Call(result, callee, bindings, arguments)


def call_value(scope: Scope, function: Expr, node: ast.Call) -> Expr:
    """A call of a function value or a number system."""
    values = [scope.infer(argument) for argument in node.args]
    *inputs, output = arguments_of(function.type) or (function.type,)
    if has_head(function.type, Numbers) and len(values) == 1 and not node.keywords:
        if not (is_integer(values[0].type) or values[0].type in (RATIONAL, output)):
            found = describe(values[0].type)
            raise UnsupportedError(f"a number system converts an int or a Fraction, not {found}")
        return promote(values[0], output)
    if not has_head(function.type, Form.FUNCTION):
        raise UnsupportedError(f"{describe(function.type)} cannot be called")
    if node.keywords or len(values) != len(inputs):
        raise UnsupportedError(f"this function takes {len(inputs)} arguments, by position")
    return Apply(output, function, tuple(map(coerce, values, inputs)))


def primitive_of(target: Any, mark: PrimitiveMark, owner: type | None) -> Primitive:
    """The signature of a primitive."""
    signature = signature_of(target, owner)
    parameters = {name: normalise(t) for name, t in signature.parameters.items()}
    variables = {v.name: v for t in parameters.values() for v in variables_in(t)}
    needs = tuple((need.split()[0], variables[need.split()[1]]) for need in mark.needs)
    result = as_result(normalise(signature.result))
    return Primitive(target.__name__, str(mark.lean), parameters, result, needs)


def _instantiate(t: Type, bindings: Mapping[Var, Type]) -> Type:
    for variable in variables_in(t):
        if variable not in bindings:
            name = "the float format" if variable == FORMAT else variable.name
            raise UnsupportedError(f"the arguments of this call do not say what {name} is")
    return substitute(t, bindings)


def _construct(scope: Scope, cls: type, node: ast.Call) -> Expr:
    if cls in DIMENSION_HEADS:
        given = {} if cls is One else bind_syntax(scope, cls, node)
        parts = tuple(scope.infer(x).type for x in given.values() if isinstance(x, ast.expr))
        if not all(map(is_dimension, parts)):
            raise UnsupportedError(f"{cls.__name__} is built from dimensions")
        return Static(Con(cls, parts))
    if not is_structure(type_of(cls)):
        hint = "" if cls.__module__ == "builtins" else "; a structure is a frozen dataclass"
        if issubclass(cls, Dim | Vec | Mat):
            hint = "; a dimension is a parameter, and vec, mat and stack build the rest"
        raise UnsupportedError(f"{cls.__name__}(…) is not in the subset{hint}")
    given = bind_syntax(scope, cls, node)
    if abstract_parent(cls):
        return call(scope, scope.body.declarations.subclass(cls), given)
    structure = scope.body.declarations.structure(cls)
    scope.use(structure)
    bindings, values = match_arguments(scope, structure.fields, given, is_checked(cls))
    _refuse_late_binding(scope, given, structure.type)
    return Build(_instantiate(structure.type, bindings), structure, values)


def _fixed_format(scope: Scope, target: Any, node: ast.Call) -> Expr:
    given = dict(zip(("p", "q", "overflow"), node.args, strict=False))
    given.update({str(word.arg): word.value for word in node.keywords})
    values = {name: scope.infer(x) for name, x in given.items()}
    fixed: dict[str, Any] = {name: x.value for name, x in values.items() if isinstance(x, Literal)}
    if len(fixed) < len(values):
        raise UnsupportedError("a format is a parameter, or is made from constants")
    try:
        return from_python(target(**fixed) if target is FloatFormat else target(*fixed.values()))
    except (ValueError, TypeError) as error:
        raise UnsupportedError(str(error)) from error


def _fold_of_scalars(scope: Scope, target: Any, node: ast.Call) -> Expr:
    source = generated(scope, [*node.args, *(word.value for word in node.keywords)][0])
    listed = primitive_of(target, PrimitiveMark(lean=f"{target.__name__}Of"), None)
    whole = call(scope, listed, dict.fromkeys(listed.parameters, source.as_list()))
    if source.dimension is None:
        return whole
    index = source.clauses[0].variable
    term = Lambda(Con(Form.FUNCTION, (index.type, whole.type)), (index,), source.element)
    size = Var("N", Kind.DIMENSION)
    term_type = Con(Form.FUNCTION, (Con(Form.INDEX, (size,)), listed.result))
    indexed = Primitive(listed.name, listed.name, {"n": size, "term": term_type}, listed.result)
    return call(scope, indexed, {"n": Static(source.dimension), "term": term})


def _quantify(scope: Scope, universal: bool, given: Mapping[str, Argument]) -> Expr:
    domain = _inferred(scope, given["domain"])
    if not has_head(domain.type, Domain):
        raise UnsupportedError("forall and exists take an infinite domain; else use all or any")
    item = Var("T", Kind.ANY)
    declared = Con(Form.FUNCTION, (item, STATEMENT))
    body = function_value(scope, given["body"], declared, {item: domain.type.args[0]})
    if not isinstance(body, Lambda):
        raise UnsupportedError("the body of forall or exists is a lambda")
    return Quantifier(STATEMENT, universal, (Clause(body.parameters[0], domain),), body.body)


def _well_formed(scope: Scope, given: Argument) -> Expr:
    holds = contracts_hold(scope, _inferred(scope, given))
    return Convert(STATEMENT, holds or Literal(PROPOSITION, True))


def _inferred(scope: Scope, given: Argument) -> Expr:
    return scope.infer(given) if isinstance(given, ast.expr) else given


def _refuse_late_binding(scope: Scope, given: Mapping[str, Argument], result: Type) -> None:
    lambdas = [x for x in given.values() if isinstance(x, ast.Lambda)]
    names = {n.id for x in lambdas for n in ast.walk(x) if isinstance(n, ast.Name)}
    if holds_functions(result) and (captured := sorted(names & scope.looping)):
        raise UnsupportedError(
            f"a stored lambda would see only the last value of the loop variable {captured[0]}"
        )


def _unmarked(target: Any, name: str) -> str:
    if isinstance(mark_of(target), ClaimMark):
        return f"{name} is a claim, which a definition or another claim cannot call"
    if inspect.ismethod(target) and dataclasses.is_dataclass(target.__self__):
        return f"{name} is a class method; make it a @staticmethod"
    if is_users_function(target):
        return f"{name} needs a type for each parameter and for its result"
    return f"{name} is not in the exportable subset; wrap it in a @definition(opaque=True)"
