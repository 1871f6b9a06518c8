"""What a row can ask of a type variable: the Lean classes, and the types that truly have them."""

from bowsim.core import types as ty
from bowsim.core.types import Type, Var

Needs = tuple[tuple[str, Var], ...]


def comparable(*variables: Var) -> Needs:
    """Their ``==`` is Lean's ``=``, so they can be searched for, and be keys."""
    return tuple(("DecidableEq", variable) for variable in variables)


def ordered(*variables: Var) -> Needs:
    """They have ``<``."""
    return tuple(("Py.Ord", variable) for variable in variables)


def inhabited(*variables: Var) -> Needs:
    """Lean has a value of each, for its total functions to give where Python raises."""
    return tuple(("Inhabited", variable) for variable in variables)


def meets(need: str, t: Type) -> bool:
    """Whether Lean's instance of the class ``need`` at t means what Python does."""
    match need, t:
        case "Py.Ord", ty.ListType(_, ty.Listing.RANGE | ty.Listing.ITERABLE):
            return False
        case "Py.Ord", ty.ListType() | ty.TupleType():
            return all(meets(need, part) for part in ty.parts(t))
        case "Py.Ord", _:
            return t in (ty.INT, ty.BOOL, ty.RATIONAL, ty.TEXT, ty.NEVER) or isinstance(t, Var)
        case "DecidableEq", _:
            return not any(isinstance(part, ty.SetType | ty.DictType) for part in ty.within(t))
        case "Py.Equality", ty.DictType(_, value, lookup):
            return lookup is not ty.DictKind.COUNTER and meets(need, value)
        case "Py.Equality", ty.ListType() | ty.TupleType() | ty.OptionType():
            return all(meets(need, part) for part in ty.parts(t))
        case "Py.Equality", _:
            return isinstance(t, ty.SetType) or meets("DecidableEq", t)
    return True
