"""Checking an instance when its constructor ends, whichever constructor a subclass gives it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

_Check = Callable[[Any], object]


def check_instances(cls: Any, check: _Check) -> None:
    """Have the ``__init__`` that cls has now end with ``check(self)``, if it is the outermost."""
    build = cls.__init__
    if _is_checking(build):
        return

    @wraps(build)
    def initialise(self: Any, /, *args: Any, **kwargs: Any) -> None:
        build(self, *args, **kwargs)
        outermost = type(self).__init__
        if outermost is initialise or not _is_checking(outermost):
            check(self)

    vars(initialise)["checking"] = initialise  # itself, since ``wraps`` would copy a flag
    cls.__init__ = initialise


def check_subclasses(cls: Any, check: _Check) -> None:
    """Have ``check(self)`` follow the constructor of every subclass from outside the library."""
    own = vars(cls).get("__init_subclass__")

    def extended(subclass: Any, /, **options: Any) -> None:
        (own.__get__(None, subclass) if own else super(cls, subclass).__init_subclass__)(**options)
        if "__init_subclass__" in vars(subclass):  # which need not call this one
            check_subclasses(subclass, check)
        if not subclass.__module__.startswith("bowsim."):
            before_each_instance(subclass, lambda built: check_instances(built, check))

    cls.__init_subclass__ = classmethod(extended)


def before_each_instance(cls: Any, hook: Callable[[type], object]) -> None:
    """Call ``hook`` on a class whenever it is to be instantiated.

    A class is not complete when it is created: ``@dataclass`` writes its ``__init__`` afterwards.
    """
    if not isinstance(own := vars(cls).get("__new__"), _New):
        cls.__new__ = own = _New(own)
    own.hooks.append(hook)


def forget_hooks(cls: Any) -> None:
    """Undo ``before_each_instance``, for a class that is now known to be complete."""
    if isinstance(new := vars(cls).get("__new__"), _New):
        new.hooks.clear()


def has_own_new(cls: type) -> bool:
    """Whether the author of a class, or of an ancestor, wrote a ``__new__``."""
    found = (vars(home).get("__new__") for home in cls.__mro__[:-1])
    return any(new.own if isinstance(new, _New) else new for new in found)


def _is_checking(constructor: object) -> bool:
    return getattr(constructor, "checking", None) is constructor


class _New:
    """A ``__new__`` that calls hooks first, and leaves the class the signature that it had."""

    def __init__(self, own: Any) -> None:
        self.own = own
        self.hooks: list[Callable[[type], object]] = []

    def __get__(self, instance: object, owner: Any) -> Callable[..., Any]:
        def new(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
            for hook in self.hooks:
                hook(cls)
            home = next(c for c in cls.__mro__ if vars(c).get("__new__") is self)
            make = self.own or super(home, cls).__new__
            return make(cls) if make is object.__new__ else make(cls, *args, **kwargs)

        vars(new)["__wrapped__"] = owner.__init__
        return new
