"""A generator of well-typed programs as source text, with arguments to call them on."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum
from random import Random

from support import forms
from support.forms import ANNOTATIONS, COPIES, LEAVES, LIKELY, NAMES

_HOLE = re.compile(r"<([!&]?)(\w+)(?:\|([\w:,]+))?>")
_OF_VECTORS = re.compile(r"\bv\b|scalar|vector")
_PURE, _COMPOUND = (
    x.strip().split("\n\n") for x in (forms.PURE_STATEMENTS, forms.COMPOUND_STATEMENTS)
)
_INNER_NAMES = ["go", "step", "by", "do"]


class Style(Enum):
    PURE = "has no loop and changes nothing, and so has a pure definition"
    PLAIN = "is ordinary Python, which must be exported"
    RISKY = "shares values, and has effects inside expressions"


@dataclass(frozen=True)
class Scope:
    """The variables by type, those that may not be changed, and the forms that apply only here."""

    kinds: dict
    fixed: frozenset = frozenset()
    leave: str = ""
    in_loop: bool = False
    calls: tuple = ()

    def binding(self, kinds, *, fixed):
        held = self.fixed | kinds.keys() if fixed else self.fixed - kinds.keys()
        return replace(self, kinds=self.kinds | kinds, fixed=held)

    def hiding(self, names):
        return replace(self, kinds={x: t for x, t in self.kinds.items() if x not in names})

    def without_walrus(self):
        """Python's grammar forbids `:=` in most parts of a comprehension."""
        return replace(self, fixed=self.fixed | set(self.of("int")))

    def of(self, kind, *, free=False):
        return [x for x, t in self.kinds.items() if t == kind and not (free and x in self.fixed)]


@dataclass
class Program:
    """The source of the function `name` and its helpers, and of the arguments of some calls."""

    name: str
    style: Style
    source: str
    calls: list = field(default_factory=list)


def _pairs(text):
    return dict(pair.split(":") for pair in text.split(",")) if text else {}


def _indented(lines):
    return [f"    {line}" for line in lines]


class _Writer:
    def __init__(self, random, style):
        self.random, self.style = random, style
        self.has_vector = style is Style.PURE or random.random() < 0.1
        self.rules = forms.PURE if style is Style.PURE else forms.EXPRESSIONS
        self.kinds = [x for x in ["int", "int", "bool", "text", *self.rules] if self.allows(x)]

    def allows(self, form):
        return self.has_vector or not _OF_VECTORS.search(form)

    def dares(self, chance=0.3):
        return self.style is Style.RISKY and self.random.random() < chance

    def choose(self, options, scope):
        """A form whose variables there are, with their names in their places."""
        while True:
            form = self.random.choice(options)
            if not self.allows(form) or (form[0] == "?" and not self.dares(0.8)):
                continue
            if "any" in form:
                kind = self.random.choice([*scope.kinds.values(), self.random.choice(self.kinds)])
                if not self.allows(kind) or ("elif <any>" in form and kind in ("scalar", "vector")):
                    continue
                form = re.sub(r"(?<=[<!&:])any\b", kind, form)
            found = {t: scope.of(t, free=True) for t in re.findall(r"<&(\w+)>", form)}
            if all(found.values()):
                for kind, names in found.items():
                    form = form.replace(f"<&{kind}>", self.random.choice(names))
                return form.lstrip("?")

    def named(self, form, taken=()):
        """A form with a name for each `$x`, and those names."""
        words = set(re.findall(r"\w+", _HOLE.sub("", re.sub(r"\$\w", "", form))))
        slots = sorted(set(re.findall(r"\$(\w)", form)))
        free = [x for x in NAMES if x not in taken and x not in words]
        free += [f"extra{len(taken)}_{k}" for k in range(len(slots) - len(free))]
        bound = dict(zip(slots, self.random.sample(free, len(slots)), strict=True))
        if "def $f" in form:
            bound["f"] = f"{self.random.choice(_INNER_NAMES)}{self.random.randrange(9999)}"
        return re.sub(r"\$(\w)", lambda slot: bound[slot[1]], form), bound

    def expression(self, kind, scope, depth, *, fresh=False):
        fresh = fresh and kind in COPIES and not self.dares(0.15)
        if kind in LIKELY:
            form, depth = self.choose(LIKELY[kind], scope), min(depth, 2)
        elif depth <= 0 or self.random.random() < 0.25 or kind == "groups":
            if (own := scope.of(kind)) and self.random.random() < 0.8:
                name = self.random.choice(own)
                return COPIES[kind].replace("@", name) if fresh else name
            varies = kind in forms.VARYING and self.random.random() < 0.8
            form = self.choose((forms.VARYING if varies else LEAVES)[kind], scope)
        else:
            either = f"<{'!' * fresh}{kind}>"
            calls = scope.calls * 20 if kind == "int" else ()
            options = [*self.rules[kind], *calls, f"{either} if <bool> else {either}"]
            form = self.choose(options, scope)
        form, bound = self.named(form)

        def fill(hole):
            given = {bound[slot]: t for slot, t in _pairs(hole[3]).items()}
            # In a comprehension, a name that a later clause binds has no value yet.
            inner = scope.hiding(bound.values()).binding(given, fixed=True) if given else scope
            inner = inner.without_walrus() if bound else inner
            return self.expression(hole[2], inner, depth - 1, fresh=hole[1] == "!")

        return f"({_HOLE.sub(fill, form)})"

    def line(self, form, scope, bound=None):
        def fill(hole):
            given = {bound[slot]: t for slot, t in _pairs(hole[3]).items()}
            depth = self.random.choice([1, 2, 3] if self.style is Style.PURE else [0, 1, 1, 2])
            inner = scope.binding(given, fixed=True)
            inner = inner.without_walrus() if re.search(r"\S for |lambda", form) else inner
            return self.expression(hole[2], inner, depth, fresh=hole[1] == "!")

        return _HOLE.sub(fill, form)

    def statement(self, scope, depth, kept):
        """Some lines, and the scope after them. The variables in `kept` keep their types."""
        options = _PURE if depth else _PURE[:4]
        if self.style is not Style.PURE:
            jumps = ["if <bool>:\n    break", "if <bool>:\n    continue"] * 8 * scope.in_loop
            options = [*options * 2, *forms.SIMPLE_STATEMENTS, *jumps]
            options = _COMPOUND if depth and self.random.random() < 0.5 else options
        form, _, declared = self.choose(options, scope).partition("  # ")
        form, bound = self.named(form, kept)
        outer, lines, held = scope.hiding(bound.values()), [], frozenset()
        for text in form.split("\n"):
            margin, hole = text[: -len(text.lstrip())], _HOLE.fullmatch(text.lstrip())
            is_inner = margin and form.startswith("def ")
            scope = replace(outer, leave="return <int>", in_loop=False) if is_inner else outer
            if hole and hole[2] in ("block", "loop"):
                given = {bound[slot]: t for slot, t in _pairs(hole[3]).items()}
                inner = scope.binding(given, fixed=not self.dares(0.7))
                in_loop = scope.in_loop or hole[2] == "loop"
                inner = replace(inner, fixed=inner.fixed | held, in_loop=in_loop)
                more = self.block(inner, depth - 1, {*kept, *inner.kinds, *bound.values()})[0]
            else:
                more = [self.line(scope.leave if hole else text.lstrip(), scope, bound)]
            if text.startswith(("for ", "match ")) and not self.dares():
                held = frozenset(re.findall(r"\w+", more[0]))
            lines += [margin + line for line in more]
        new = {bound[slot]: t for slot, t in _pairs(declared).items()}
        return lines, outer.binding(new, fixed=False)

    def block(self, scope, depth, kept, count=None):
        lines = []
        for _ in range(count or self.random.randint(1, 2)):
            more, scope = self.statement(scope, depth, kept)
            lines += more
        return lines, scope

    def helpers(self, name):
        """Two functions that call each other, and the first changes a list that it is given."""
        first, second = f"{name}_even", f"{name}_odd"
        calls = (f"{second}(n - 1, <text>)", f"{first}(n - 1, <!list>)")
        lines, has_vector, self.has_vector = [], self.has_vector, False
        for own, kind in [(first, "list"), (second, "text")]:
            scope = Scope({"n": "int", "x": kind}, frozenset("n"), "return <int>")
            lines += [f"def {own}(n: int, x: {ANNOTATIONS[kind]}) -> int:", "    if n <= 0:"]
            lines.append(f"        {self.line(scope.leave, scope)}")
            body, scope = self.block(replace(scope, calls=calls), 1, scope.kinds)
            last = self.line(f"return <int> + {self.random.choice(calls)}", scope)
            lines += [*_indented([*body, last]), "", ""]
        self.has_vector = has_vector
        return lines, (f"{first}(<int> % 3, <!list>)", f"{second}(<int> % 3, <text>)")

    def program(self, name):
        random, is_pure = self.random, self.style is Style.PURE
        names = random.sample(NAMES, random.randint(1, 4) + 2 * (not is_pure))
        kinds = {x: random.choice(self.kinds) for x in names}
        lines, calls, own = [], (), []
        if not is_pure:
            kinds |= {names[0]: "int", names[1]: random.choice(["list", "list", *COPIES])}
            own = [x for x in names if random.random() < 0.5 and kinds[x] != "groups"][:-1]
            if random.random() < 0.2:
                lines, calls = self.helpers(name)
        given = {x: t for x, t in kinds.items() if x not in own}
        # What a call shows: its result, every variable, and the arguments that it has changed.
        result = random.choice([t for t in self.kinds if t != "groups"])
        shown = {x: t for x, t in kinds.items() if not is_pure and (x in own or t not in COPIES)}
        parts = [COPIES.get(t, "@").replace("@", x) for x, t in shown.items()]
        annotation = ", ".join(ANNOTATIONS[t] for t in [result, *shown.values()])
        scope = Scope(given, leave=f"return {', '.join([f'<!{result}>', *parts])}", calls=calls)
        body = [self.line(f"{x} = <!{kinds[x]}>", scope) for x in own]
        scope, kept = scope.binding(kinds, fixed=False), {} if is_pure else kinds
        more, scope = self.block(scope, 2 - is_pure, kept, random.randint(1, 3))
        parameters = [f"{x}: {ANNOTATIONS[t]}" for x, t in given.items()]
        parameters = ", ".join(["v: bs.Vec[N, S]"] * self.has_vector + parameters)
        lines += ["@bs.definition"] * (self.has_vector or random.random() < 0.2)
        lines.append(
            f"def {name}({parameters}) -> {f'tuple[{annotation}]' if shown else annotation}:"
        )
        lines += _indented([*body, *more, self.line(scope.leave, scope)])
        return Program(
            name, self.style, "\n".join(lines), [self.arguments(given) for _ in range(4)]
        )

    def arguments(self, kinds):
        """The source of the arguments of one call, in the program's module."""
        random, size = self.random, self.random.randint(1, 3)
        numbers = random.choice(["bs.RATIONALS", "bs.FloatFormat(2, 4)", "bs.FloatFormat(8, 8)"])

        def some(kind, count=None):
            count = random.choice([0, 2, 3, 3, 4, 5]) if count is None else count
            return f"[{', '.join(value(kind) for _ in range(count))}]"

        def value(kind):
            match kind:
                case "int" if random.random() < 0.05:
                    return str(random.randint(-(2**70), 2**70))
                case "int":
                    return str(random.randint(-4, 9))
                case "bool":
                    return str(random.random() < 0.5)
                case "rat":
                    return f"Fraction({random.randint(-12, 12)}, {random.choice([1, 2, 2, 3, 8])})"
                case "text":
                    return repr("".join(random.choices('aaébß1 \\"\nİ😀', k=random.randint(0, 4))))
                case "maybe":
                    return random.choice(["None", "0", value("int")])
                case "colour":
                    return f"Colour({random.randrange(3)})"
                case "shape":
                    return random.choice(["Circle({})", "Box({}, 'é')"]).format(value("int"))
                case "tree":
                    return f"reduce(inserted, {some('int')}, None)"
                case "pair":
                    return f"({value('int')}, {value('rat')})"
                case "span":
                    return f"Span(*{some('int', 2)})"
                case "scalar":
                    return f"{numbers}({value('rat')})"
                case "vector":
                    return f"bs.vector({some('scalar', size)}, {numbers})"
                case "words" | "grid":
                    return some("text" if kind == "words" else "list")
                case "table":
                    return f"dict(zip({random.sample(['a', 'é', '', 'b'], 4)}, {some('int')}))"
                case "counter":
                    return f"Counter({value('text')})"
                case "groups":
                    return f"defaultdict(list, enumerate({some('list', random.randrange(3))}))"
            return f"{ANNOTATIONS[kind].partition('[')[0]}({some('int')})"

        return f"[{', '.join(map(value, ['vector'] * self.has_vector + [*kinds.values()]))}]"


def program(number):
    """The program with this number, which is always the same."""
    style = [Style.PURE, Style.PLAIN, Style.RISKY, Style.PLAIN, Style.RISKY][number % 5]
    return _Writer(Random(number), style).program(f"f{number}")
