"""What programs and proofs can depend on, in the form in which tests/released/ keeps it."""

import dataclasses
import importlib
import inspect
import re

PACKAGES = "constructions fast files floats similarity.problems solving testing variables".split()
TAUGHT = ["bowsim.files.model", "bowsim.floats.rounding"]  # by the docs, though not in __all__
JSON_COMMANDS = [
    "export claims.py --out lean --documents documents.txt --vocabulary 3",
    "run model.json input.json --trace --compare float64",
    "pairs documents.txt",
    "pairs documents.txt --by inner --least",
    "solve documents.txt --problem max-ip --threshold 1",
    "precision --problem ov --rows 2 --columns 2 --format p1q2",
    "compile table.json --format p2q4 --out compiled.json --positions",
    "check claims.py",
    "blueprint claims.py --out site --no-lean",
]

_OPERATORS = [f"__{name}__" for name in "add call float getitem iter len mul neg sub".split()]
_COMMENT = re.compile(r"/-.*?-/|--[^\n]*", re.DOTALL)
_COMMAND = re.compile(
    r"^(?:@\[[^\n]*?\]\s*)?(?:(?:protected|noncomputable|partial|scoped|public) )*"
    r"(import|namespace|section|mutual|end|def|theorem|abbrev|structure|class|inductive|instance)\b"
    r"(?: +([^\s:({\[]+))?",
    re.MULTILINE,
)


def parameters(value):
    """Such as "x,n=2,*,key=…". A default that is no plain literal is written as "…"."""
    try:
        signature = inspect.signature(value)
    except (TypeError, ValueError):
        return None
    words, named_only = [], False
    for each in signature.parameters.values():
        if each.kind is each.KEYWORD_ONLY and not named_only:
            words.append("*")
        named_only |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        plain = type(each.default) in (bool, int, str, type(None)) and {*", "}.isdisjoint(
            str(each.default)
        )
        default = "" if each.default is each.empty else f"={repr(each.default) if plain else '…'}"
        words.append(f"{stars}{each.name}{default}")
    return ",".join(words)


def members(cls):
    """A class's public attributes, with the parameters of those that are methods."""
    found = (
        dict.fromkeys(f.name for f in dataclasses.fields(cls))
        if dataclasses.is_dataclass(cls)
        else {}
    )
    for base in cls.__mro__:
        for name in vars(base) if base.__module__.startswith("bowsim") else ():
            value = getattr(cls, name, None)
            found[name] = parameters(value) if inspect.isroutine(value) and name[0] != "_" else None
    return {name: found[name] for name in sorted(found) if name[0] != "_" or name in _OPERATORS}


def python_surface():
    """Each public name, and each member of a public class, with its parameters."""
    found, seen = {}, set()
    for path in ["bowsim", *(f"bowsim.{name}" for name in PACKAGES), *TAUGHT]:
        module = importlib.import_module(path)
        own = [n for n, v in vars(module).items() if getattr(v, "__module__", None) == path]
        names = found[path] = {}
        for name in sorted(getattr(module, "__all__", own)):
            if name.startswith("_"):
                continue
            value = getattr(module, name)
            has_parameters = inspect.isclass(value) or inspect.isroutine(value)
            names[name] = parameters(value) if has_parameters else None
            if inspect.isclass(value) and value not in seen:
                seen.add(value)
                names |= {f"{name}.{member}": words for member, words in members(value).items()}
    return found


def command_surface(command, name="bowsim"):
    """Each command's flags. One that takes a value ends in "=", and one that is needed in "!"."""
    found = {
        name: [
            (flag + "=" * (not each.is_flag) if flag.startswith("-") else "ARGUMENT")
            + "!" * each.required
            for each in command.params
            for flag in each.opts
        ]
    }
    for word, inner in getattr(command, "commands", {}).items():
        found |= command_surface(inner, f"{name} {word}")
    return found


def json_keys(data, prefix=""):
    """The path of every key, with the items of a list taken together."""
    if isinstance(data, list):
        return set().union(*(json_keys(item, prefix) for item in data))
    if not isinstance(data, dict):
        return set()
    return {prefix + key for key in data}.union(
        *(json_keys(data[k], f"{prefix}{k}.") for k in data)
    )


def lean_surface(*roots):
    """Each module's imports, and the full names that it declares, read from its text."""
    found = {}
    for root in roots:
        for path in sorted([*root.glob("*.lean"), *root.glob("[A-Z]*/**/*.lean")]):
            imports, names, scopes = [], [], []
            for word, name in _COMMAND.findall(_COMMENT.sub("", path.read_text("utf-8"))):
                if word == "import":
                    imports.append(name)
                elif word in ("namespace", "section", "mutual"):
                    scopes += [f"{part}." * (word == "namespace") for part in name.split(".")]
                elif word == "end":
                    del scopes[-1 - name.count(".") :]
                elif name:
                    names.append(("".join(scopes) + name).rpartition("_root_.")[2])
            found[".".join(path.relative_to(root).with_suffix("").parts)] = imports, names
    return found
